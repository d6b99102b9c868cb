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
        /// The distance at which the light is gone. Within it, `1 - (distance / range)^4` of the light is left.
        range: Option<f32>,
    },
    /// Light from a point, within a cone.
    Spot {
        /// Where it is.
        position: DVec3,
        /// The cone's axis.
        direction: DVec3,
        /// Per steradian, within `inner`.
        intensity: Vec3,
        /// As for a point light.
        range: Option<f32>,
        /// Degrees from the axis at which the light starts to fade.
        inner: f32,
        /// Degrees from the axis at which it is gone.
        outer: f32,
        /// How it fades between the two.
        falloff: Falloff,
    },
}

/// How a spot light fades, where `t` runs with the cosine from 0 at its outer angle to 1 at its inner one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Falloff {
    /// A smooth step
    #[default]
    Smooth,
    /// The square of t, as in glTF
    Squared,
}

impl Light {
    pub(super) fn validate(&self) -> Result<()> {
        if let Self::Point { range: Some(range), .. } | Self::Spot { range: Some(range), .. } = *self {
            ranges::positive("range", range)?;
        }
        match *self {
            Self::Sun { direction, irradiance, angle } => {
                ranges::direction("direction", direction)?;
                ranges::color("irradiance", irradiance)?;
                ranges::angle("angle", angle)
            }
            Self::Point { position, intensity, range: _ } => {
                ranges::point("position", position)?;
                ranges::color("intensity", intensity)
            }
            Self::Spot { position, direction, intensity, range: _, inner, outer, falloff: _ } => {
                ranges::point("position", position)?;
                ranges::direction("direction", direction)?;
                ranges::color("intensity", intensity)?;
                ranges::angle("inner", inner)?;
                ranges::angle("outer", outer)?;
                ranges::require(outer > 0.0 && outer >= inner, "outer", "above 0 and at least `inner`", &outer)
            }
        }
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
