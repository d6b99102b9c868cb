//! Cameras that are spread evenly around a scene.

use super::framing::FILL;
use crate::scene::compile::survey::Survey;
use crate::scene::description::camera::{Camera, Projection};
use crate::scene::description::view::View;
use crate::scene::measurement::subject::Subject;
use crate::{Error, Result, limits};
use glam::{DQuat, DVec3};

/// In degrees. Turning by it again and again leaves the fewest gaps.
const GOLDEN_ANGLE: f64 = 137.507_764_050_037_85;
/// The directions in which a subject is measured. The picture's margin covers what lies between them.
const MEASURED_SIDES: u32 = 128;

/// A number of views, on a Fibonacci spiral that gives each an equal share of a band of the sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    /// How many there are.
    pub count: u32,
    /// The band's lower and upper edge, in degrees above the horizon. If they are equal, the views are a ring.
    pub elevations: [f64; 2],
}

impl Spread {
    /// Views from every side, below too.
    pub fn all_around(count: u32) -> Self {
        Self { count, elevations: [-90.0, 90.0] }
    }

    /// Views from above the horizon.
    pub fn above(count: u32) -> Self {
        Self { count, elevations: [0.0, 90.0] }
    }

    /// Checks the count and the band.
    pub fn validate(&self) -> Result<()> {
        limits::FRAMES.check(self.count.into())?;
        let [low, high] = self.elevations;
        if self.count == 0 {
            Err(Error::invalid("there must be at least one view"))
        } else if -90.0 <= low && low <= high && high <= 90.0 {
            Ok(())
        } else {
            Err(Error::invalid("the elevations of views run from -90 to 90, the lower one first"))
        }
    }

    /// Cameras like this one, as far from the point that it looks at. Its `up` is the pole of the sphere.
    pub fn cameras(&self, like: &Camera) -> Result<Vec<Camera>> {
        self.validate()?;
        like.validate()?;
        let tilt = DQuat::from_rotation_arc(DVec3::Y, like.up.normalize_or(DVec3::Y));
        let distance = like.from.distance(like.at);
        let camera = |view: View| {
            let axes = view.axes();
            Camera { from: like.at + tilt * axes.z_axis * distance, up: tilt * axes.y_axis, ..*like }
        };
        Ok(self.views().map(camera).collect())
    }

    /// From the top down.
    fn views(self) -> impl Iterator<Item = View> {
        let count = f64::from(self.count);
        let [low, high] = self.elevations.map(|degrees| libm::sin(degrees.to_radians()));
        let step = if low == high { 360.0 / count } else { GOLDEN_ANGLE };
        (0..self.count).map(f64::from).map(move |index| {
            // Equal steps in height cut a sphere into equal areas.
            let height = high + (low - high) * (index + 0.5) / count;
            View { azimuth: step * index % 360.0, elevation: libm::asin(height).to_degrees() }
        })
    }
}

/// A camera with the lens of another, from whose distance the subject fits the picture from every side.
pub(crate) fn framed_from_every_side(lens: &Camera, survey: &Survey) -> Camera {
    let mut subject = Subject::of(survey);
    let middle = subject.bounds.center();
    let sides = Spread::all_around(MEASURED_SIDES).views().map(|view| view.axes().z_axis);
    let radius = sides.map(|side| subject.along(side) - middle.dot(side)).fold(0.0, f64::max);
    if !radius.is_normal() {
        return *lens;
    }
    let size = survey.scene().settings.size.as_dvec2();
    let filled = FILL * (size.x / size.y).min(1.0);
    let (distance, projection) = match lens.projection {
        Projection::Perspective { .. } => {
            let slope = filled * lens.half_height();
            (radius * (1.0 + slope * slope).sqrt() / slope, lens.projection)
        }
        Projection::Orthographic { .. } => (2.0 * radius, Projection::Orthographic { height: 2.0 * radius / filled }),
        Projection::Panoramic => (2.0 * radius, lens.projection),
    };
    let from = middle + View::THREE_QUARTER.axes().z_axis * distance;
    Camera { projection, aperture: lens.aperture, is_mirrored: lens.is_mirrored, ..Camera::looking(from, middle) }
}
