//! Cameras that show the whole of a scene's subject.

use crate::Result;
use crate::math::DAabb;
use crate::scene::compile::survey::Survey;
use crate::scene::description::camera::{Camera, Projection};
use crate::scene::description::graph::Scene;
use crate::scene::description::view::View;
use crate::scene::measurement::subject::Subject;
use glam::{DMat3, DVec2, DVec3, UVec2};

/// The share of the picture's width or height that a framed scene takes.
pub(super) const FILL: f64 = 0.84;
/// The sides of a turntable that are tried. The margin covers what lies between them.
const TURNTABLE_SIDES: u32 = 24;

/// How to frame a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    /// The side to look from. By default a three-quarter view, which is higher for things that lie flat.
    pub view: Option<View>,
    /// The vertical field of view, in degrees.
    pub fov: f64,
    /// Whether rays are parallel.
    pub is_orthographic: bool,
    /// Whether the scene must stay in the picture while the camera circles the upright through its `at`.
    pub turns: bool,
}

impl Default for Framing {
    /// A three-quarter view through a long lens, which distorts little.
    fn default() -> Self {
        Self { view: None, fov: 28.0, is_orthographic: false, turns: false }
    }
}

impl Framing {
    /// The nearest camera that shows every vertex with a margin, in a picture of the scene's `settings.size`.
    ///
    /// What cannot be seen does not count, nor do stray specks far from the rest, nor a wide ground under it. A `view`
    /// or `fov` that makes no sense gives a camera that [`Camera::validate`] refuses.
    pub fn camera(&self, survey: &Survey) -> Camera {
        self.camera_for(&mut Subject::of(survey), survey.scene().settings.size)
    }

    pub(super) fn camera_for(&self, subject: &mut Subject, picture: UVec2) -> Camera {
        let bounds = subject.bounds;
        let view = self.view.unwrap_or(view_suiting(bounds));
        let size = bounds.size().length();
        let DMat3 { y_axis: up, z_axis: back, .. } = view.axes();
        if bounds.is_empty() || !size.is_normal() {
            return Camera::looking(back * 5.0, DVec3::ZERO);
        }

        let picture = picture.as_dvec2();
        let filled = FILL * DVec2::new(picture.x / picture.y, 1.0);
        let slopes = filled * if self.is_orthographic { 0.0 } else { libm::tan(self.fov.to_radians() / 2.0) };
        let mut fitter = Fitter { subject, middle: bounds.center(), slopes };
        let Fit { at, half_size, nearest } = if self.turns { fitter.turntable(view) } else { fitter.still(view) };

        let distance = if self.is_orthographic {
            nearest + size
        } else {
            (half_size / slopes).max_element().max(nearest + size / 100.0)
        };
        let projection = if self.is_orthographic {
            let height = (2.0 * (half_size / filled).max_element()).max(size * 1e-3);
            Projection::Orthographic { height: tidy(height, height) }
        } else {
            Projection::Perspective { fov: self.fov }
        };

        let tidy_point = |point: DVec3| point.map(|value| tidy(value, size));
        let up = if back.y.abs() > 0.999 || up.y < 0.0 { up.map(|value| tidy(value, 1.0)) } else { DVec3::Y };
        Camera { up, projection, ..Camera::looking(tidy_point(at + back * distance), tidy_point(at)) }
    }
}

/// A three-quarter view of a box, from higher up the flatter it is.
fn view_suiting(bounds: DAabb) -> View {
    let size = bounds.size();
    // `max` also turns the NaN of a box with no size into 0.
    let flatness = (1.0 - 3.0 * size.y / size.x.min(size.z)).max(0.0);
    View { elevation: View::THREE_QUARTER.elevation + 20.0 * flatness, ..View::THREE_QUARTER }
}

/// What a camera must show.
struct Fit {
    /// The point to look at.
    at: DVec3,
    /// Half the view's width and height there.
    half_size: DVec2,
    /// How far the scene comes from there towards the viewer.
    nearest: f64,
}

/// The sides of a view, each moved in until it touches the scene, as distances from a point in the scene's middle.
struct Sides {
    /// To the left and downwards.
    low: DVec2,
    /// To the right and upwards.
    high: DVec2,
    /// Towards the viewer.
    nearest: f64,
}

struct Fitter<'a, 'b> {
    subject: &'b mut Subject<'a>,
    middle: DVec3,
    /// How fast the view widens and grows taller with distance.
    slopes: DVec2,
}

impl Fitter<'_, '_> {
    fn still(&mut self, view: View) -> Fit {
        let Sides { low, high, nearest } = self.sides(view);
        let shift = view.axes() * ((high - low) / 2.0).extend(0.0);
        Fit { at: self.middle + shift, half_size: (high + low) / 2.0, nearest }
    }

    fn turntable(&mut self, view: View) -> Fit {
        let mut fit = Fit { at: self.middle, half_size: DVec2::ZERO, nearest: 0.0 };
        for side in 0..TURNTABLE_SIDES {
            let azimuth = 360.0 * f64::from(side) / f64::from(TURNTABLE_SIDES);
            let sides = self.sides(View { azimuth, ..view });
            fit.half_size = fit.half_size.max(sides.low).max(sides.high);
            fit.nearest = sides.nearest.max(fit.nearest);
        }
        fit
    }

    fn sides(&mut self, view: View) -> Sides {
        let axes = view.axes();
        let slopes = self.slopes;
        let mut touch = |normal: DVec3| self.subject.along(axes * normal) - self.middle.dot(axes * normal);
        let left = touch(DVec3::new(-1.0, 0.0, slopes.x));
        let bottom = touch(DVec3::new(0.0, -1.0, slopes.y));
        let right = touch(DVec3::new(1.0, 0.0, slopes.x));
        let top = touch(DVec3::new(0.0, 1.0, slopes.y));
        Sides { low: DVec2::new(left, bottom), high: DVec2::new(right, top), nearest: touch(DVec3::Z) }
    }
}

impl Scene {
    /// The scene's own camera, or else one that frames it.
    pub fn camera_or_framing(&self) -> Result<Camera> {
        let camera = match self.camera {
            Some(own) => own,
            None => Framing::default().camera(&Survey::new(self)?),
        };
        camera.validate()?;
        Ok(camera)
    }
}

/// Rounds to the decimal place of a ten-thousandth of `scale`, so that the number is short in a scene file.
pub(super) fn tidy(value: f64, scale: f64) -> f64 {
    let place = libm::log10(scale).floor() - 4.0;
    // Whole powers of ten are exact, so this gives the double nearest to the decimal.
    let power = libm::pow(10.0, place.abs());
    0.0 + if place < 0.0 { (value * power).round() / power } else { (value / power).round() * power }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::description::transforms::turn;
    use crate::scene::measurement::tests::{every_triangle, random_scene};
    use fastrand::Rng;

    /// How far towards the picture's edge the outermost vertex is, from 0 to 1.
    fn outermost(survey: &Survey, camera: &Camera) -> f64 {
        let into_view = camera.axes().transpose();
        let from_middle = every_triangle(survey).into_iter().flatten().map(|point| {
            let seen = into_view * (point - camera.from);
            assert!(seen.z > 0.0);
            let depth = if matches!(camera.projection, Projection::Perspective { .. }) { seen.z } else { 1.0 };
            (seen.x * 0.75).abs().max(seen.y.abs()) / camera.half_height() / depth
        });
        from_middle.fold(0.0, f64::max)
    }

    #[test]
    fn a_turntable_keeps_the_scene_in_the_picture() {
        let scene = random_scene(&mut Rng::with_seed(1));
        let survey = Survey::new(&scene).unwrap();
        let camera = Framing { turns: true, ..Framing::default() }.camera(&survey);
        for degrees in [0.0, 50.0, 101.0, 170.0, 233.0, 300.0] {
            let from = camera.at + turn(DVec3::Y, degrees) * (camera.from - camera.at);
            assert!(outermost(&survey, &Camera { from, ..camera }) < 0.9);
        }
    }

    #[test]
    fn framing_shows_every_vertex_and_wastes_no_room() {
        for (seed, (_, view)) in (0..).zip(View::NAMED.into_iter().chain(View::NAMED)) {
            let scene = random_scene(&mut Rng::with_seed(seed));
            let is_orthographic = seed % 2 == 1;
            let survey = Survey::new(&scene).unwrap();
            let camera = Framing { view: Some(view), is_orthographic, ..Framing::default() }.camera(&survey);
            let farthest = outermost(&survey, &camera);
            assert!((0.8..0.9).contains(&farthest), "seed {seed}: {farthest}");
        }
    }
}
