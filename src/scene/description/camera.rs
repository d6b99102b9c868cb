//! Where a scene is seen from.

use super::ranges::fits_f32;
use crate::{Error, Result};
use glam::{DMat3, DVec2, DVec3, UVec2};

/// The largest aperture, in focus distances, for which a ray's squared length fits in `f32`.
const WIDEST_LENS: f64 = 1e18;
/// In heights of the picture: enough for one row at the edge of the largest.
const MOST_SHIFT: f64 = 1e5;
/// In radians. A smaller roll comes from rounding a rotation in a file.
const LEAST_ROLL: f64 = 1e-4;

/// How points map to the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Rays fan out from the camera.
    Perspective {
        /// The vertical field of view, in degrees.
        fov: f64,
    },
    /// Rays are parallel, and start on the plane through the camera.
    Orthographic {
        /// The height of the view, in scene units.
        height: f64,
    },
    /// All around, as an equirectangular image with `at` in its middle.
    Panoramic,
}

/// A camera with a thin lens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Its position.
    pub from: DVec3,
    /// A point that it looks at.
    pub at: DVec3,
    /// The direction that is up in the picture.
    pub up: DVec3,
    /// How points map to the picture.
    pub projection: Projection,
    /// The radius of the lens, in scene units.
    pub aperture: f64,
    /// The distance that is sharp; by default that of `at`.
    pub focus: Option<f64>,
    /// The camera sees nothing at less than this depth. What it cuts off still casts shadows and is reflected.
    pub near: f64,
    /// Nor does it see anything at more than this one, which may be infinite.
    pub far: f64,
    /// How far the middle of the picture lies to the right of the camera's axis and above it, in heights of the picture.
    pub shift: DVec2,
    /// Whether left and right are swapped in the picture, as for a scene in left-handed space.
    pub is_mirrored: bool,
}

/// The map between pixels and the camera's plane at a depth of 1. Rays go through it one way, and drawings the other.
pub(crate) struct Viewport {
    /// Where the camera's axis meets the picture, in pixels from the top left.
    pub center: DVec2,
    /// In pixels.
    half_rows: f64,
    half_height: f64,
    /// If not, the map is the same at every depth.
    pub is_perspective: bool,
}

impl Viewport {
    pub fn units_per_pixel(&self) -> f64 {
        self.half_height / self.half_rows
    }

    pub fn pixels_per_unit(&self) -> f64 {
        self.half_rows / self.half_height
    }
}

impl Camera {
    /// An upright pinhole camera with a field of view of 40 degrees.
    pub fn looking(from: DVec3, at: DVec3) -> Self {
        let projection = Projection::Perspective { fov: 40.0 };
        Self {
            from,
            at,
            up: DVec3::Y,
            projection,
            aperture: 0.0,
            focus: None,
            near: 0.0,
            far: f64::INFINITY,
            shift: DVec2::ZERO,
            is_mirrored: false,
        }
    }

    /// The same view with +Y as its `up`, unless it is rolled. A turntable turns about `up`.
    #[must_use]
    pub(crate) fn upright(self) -> Self {
        let upright = Self { up: DVec3::Y, ..self };
        if upright.axes().abs_diff_eq(self.axes(), LEAST_ROLL) { upright } else { self }
    }

    /// Unit vectors to the right, upwards and forwards, as columns. A view along `up` gets a fixed roll.
    pub fn axes(&self) -> DMat3 {
        let forward = (self.at - self.from).normalize();
        let candidates = [self.up, DVec3::NEG_Z].map(|up| forward.cross(up.normalize_or_zero()));
        let across = candidates.into_iter().find(|across| across.length() > 1e-9);
        let right = across.unwrap_or(forward.cross(DVec3::Y)).normalize();
        DMat3::from_cols(if self.is_mirrored { -right } else { right }, right.cross(forward), forward)
    }

    /// Half the height of the view: at a distance of 1 in perspective, everywhere if orthographic, and in radians if panoramic.
    pub fn half_height(&self) -> f64 {
        match self.projection {
            Projection::Perspective { fov } => libm::tan(fov.to_radians() / 2.0),
            Projection::Orthographic { height } => height / 2.0,
            Projection::Panoramic => std::f64::consts::FRAC_PI_2,
        }
    }

    /// How the view lies over a picture of some size.
    pub(crate) fn viewport(&self, size: UVec2) -> Viewport {
        let is_perspective = !matches!(self.projection, Projection::Orthographic { .. });
        let rows = f64::from(size.y);
        let center = size.as_dvec2() / 2.0 + self.shift * DVec2::new(-rows, rows);
        Viewport { center, half_rows: rows / 2.0, half_height: self.half_height(), is_perspective }
    }

    /// Checks that the camera can form a picture.
    pub fn validate(&self) -> Result<()> {
        let is_positive = |value: f64| value > 0.0 && fits_f32(value);
        let focus = self.focus.unwrap_or(self.from.distance(self.at));
        let fault = match self.projection {
            _ if ![self.from, self.at, self.up].iter().all(|point| point.as_vec3().is_finite()) => {
                "is not at a finite place"
            }
            _ if (self.at - self.from).try_normalize().is_none() => "is on its own target: `from` equals `at`",
            Projection::Perspective { fov } if !(fov > 0.0 && fov < 180.0) => "needs a `fov` between 0 and 180",
            Projection::Orthographic { height } if !is_positive(height) => "needs a `height` above 0",
            Projection::Panoramic if self.aperture != 0.0 => "is panoramic, and so has no `aperture`",
            Projection::Panoramic if self.shift != DVec2::ZERO => "is panoramic, and so has no `shift`",
            _ if !self.shift.abs().cmple(DVec2::splat(MOST_SHIFT)).all() => "needs a `shift` from -100000 to 100000",
            _ if !(self.aperture == 0.0 || is_positive(self.aperture)) => "needs an `aperture` of 0 or more",
            _ if !self.focus.is_none_or(is_positive) => "needs a `focus` above 0",
            _ if self.aperture > focus * WIDEST_LENS => "has an `aperture` that is too wide for its `focus`",
            _ if !(self.near == 0.0 || is_positive(self.near)) => "needs a `near` of 0 or more",
            _ if self.far.is_nan() || self.far <= self.near => "needs a `far` that is more than its `near`",
            _ => return Ok(()),
        };
        Err(Error::invalid(format!("the camera {fault}")))
    }
}
