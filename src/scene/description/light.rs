//! Lights that are not meshes. A mesh becomes a lamp through its material's emission.

use super::ranges;
use super::texture::{TexelSign, check_bitmap};
use crate::Result;
use crate::picture::Bitmap;
use glam::{DVec3, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::Arc;

/// A light in a node's space. No ray sees it directly. Scaling the node moves it, but leaves its strength alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Light {
    /// Light from far away.
    Sun {
        /// The way that the light travels.
        direction: DVec3,
        /// On a surface that faces the sun.
        irradiance: Vec3,
        /// The sun's diameter in degrees, under 180; above 0 it softens shadows.
        angle: f32,
    },
    /// Light from a point, alike in all directions.
    Point {
        /// Where it is.
        position: DVec3,
        /// Per steradian.
        intensity: Vec3,
    },
    /// Light from a point, within a cone.
    Spot {
        /// Where it is.
        position: DVec3,
        /// The cone's axis.
        direction: DVec3,
        /// Per steradian, within `inner`.
        intensity: Vec3,
        /// Degrees from the axis at which the light starts to fade.
        inner: f32,
        /// Degrees from the axis at which it is gone.
        outer: f32,
    },
    /// Light from a point, with more choices than the two above have.
    Punctual(PunctualLight),
}

/// Any light from a point. More fields may come, so end a literal in `..Default::default()`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PunctualLight {
    /// Where it is.
    pub position: DVec3,
    /// Per steradian, within the cone's `inner` angle.
    pub intensity: Vec3,
    /// The distance at which the light is gone. Within it, `1 - (distance / range)^4` of the light is left.
    pub range: Option<f32>,
    /// Without one, it shines alike in all directions.
    pub cone: Option<SpotCone>,
    /// A measured pattern, which multiplies `intensity`.
    pub beam: Option<Beam>,
}

/// A [`LightProfile`](super::light_profile::LightProfile), and the way that its lamp is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beam {
    /// Its position in the scene's `profiles`.
    pub profile: u32,
    /// Where the profile's vertical angle is 0. For a lamp on a ceiling, that is down.
    pub direction: DVec3,
    /// Where its horizontal angle is 0. Seen from behind the lamp, that angle grows counter-clockwise.
    pub across: DVec3,
}

/// The directions that a spot light shines in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpotCone {
    /// Its axis.
    pub direction: DVec3,
    /// Degrees from the axis at which the light starts to fade.
    pub inner: f32,
    /// Degrees from the axis at which it is gone.
    pub outer: f32,
    /// How it fades between the two.
    pub falloff: Falloff,
}

/// How a spot light fades, where `t` runs with the cosine from 0 at its outer angle to 1 at its inner one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Falloff {
    /// A smooth step
    #[default]
    Smooth,
    /// The square of t, as in glTF
    Squared,
    /// Evenly with the angle, as in Mitsuba
    Linear,
}

impl From<PunctualLight> for Light {
    /// The plainest variant that says the same.
    fn from(light: PunctualLight) -> Self {
        let PunctualLight { position, intensity, range, cone, beam } = light;
        match cone {
            _ if beam.is_some() => Self::Punctual(light),
            None if range.is_none() => Self::Point { position, intensity },
            Some(SpotCone { direction, inner, outer, falloff: Falloff::Smooth }) if range.is_none() => {
                Self::Spot { position, direction, intensity, inner, outer }
            }
            _ => Self::Punctual(light),
        }
    }
}

impl Light {
    /// Any light but a sun, in one form.
    pub fn as_punctual(&self) -> Option<PunctualLight> {
        match *self {
            Self::Sun { .. } => None,
            Self::Point { position, intensity } => Some(PunctualLight { position, intensity, ..Default::default() }),
            Self::Spot { position, direction, intensity, inner, outer } => {
                let cone = SpotCone { direction, inner, outer, falloff: Falloff::Smooth };
                Some(PunctualLight { position, intensity, cone: Some(cone), ..Default::default() })
            }
            Self::Punctual(light) => Some(light),
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        if let Self::Sun { direction, irradiance, angle } = *self {
            ranges::direction("direction", direction)?;
            ranges::color("irradiance", irradiance)?;
            ranges::angle("angle", angle)?;
        }
        self.as_punctual().map_or(Ok(()), |light| light.validate())
    }
}

impl PunctualLight {
    fn validate(&self) -> Result<()> {
        let Self { position, intensity, range, cone, beam } = *self;
        if let Some(Beam { profile: _, direction, across }) = beam {
            ranges::direction("direction", direction)?;
            let is_across = direction.cross(across).try_normalize().is_some();
            ranges::require(is_across, "across", "a finite vector that is not along `direction`", &across)?;
        }
        ranges::point("position", position)?;
        ranges::color("intensity", intensity)?;
        if let Some(range) = range {
            ranges::positive("range", range)?;
        }
        let Some(SpotCone { direction, inner, outer, falloff: _ }) = cone else { return Ok(()) };
        ranges::direction("direction", direction)?;
        ranges::angle("inner", inner)?;
        ranges::angle("outer", outer)?;
        ranges::require(outer > 0.0 && outer >= inner, "outer", "above 0 and at least `inner`", &outer)
    }
}

/// What surrounds the scene.
#[derive(Clone, Debug, PartialEq)]
pub enum Sky {
    /// One radiance in all directions.
    Color(Vec3),
    /// An equirectangular image: +Y is the top row, -Z the edges, +X a quarter of the way across.
    Image(Arc<Bitmap>),
}

/// Light from all around.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// Its colour or image.
    pub sky: Sky,
    /// A factor on the sky's radiance.
    pub strength: f32,
    /// Degrees about +Y.
    pub rotate: f32,
}

impl Environment {
    pub(in crate::scene) fn validate(&self) -> Result<()> {
        let Self { sky, strength, rotate } = self;
        ranges::non_negative("strength", *strength)?;
        match sky {
            Sky::Color(color) => {
                ranges::color("sky", *color)?;
                let radiance = *color * *strength;
                ranges::require(radiance.is_finite(), "strength", "low enough to leave the sky finite", strength)?;
            }
            Sky::Image(bitmap) => check_bitmap("sky", bitmap, TexelSign::NonNegative)?,
        }
        ranges::finite("rotate", *rotate)
    }
}

impl From<Sky> for Environment {
    fn from(sky: Sky) -> Self {
        Self { sky, strength: 1.0, rotate: 0.0 }
    }
}
