//! The `[environment]` and `[[lights]]` tables.

use super::diagnostic::Diagnostic;
use super::table::{Keys, table};
use super::values::{Angle, Choice, Color, File, NonNegative, Number, Positive};
use crate::formats::Files;
use crate::scene::{Environment, Falloff, Light, PunctualLight, Sky, SkyPreset, SpotCone};
use glam::DVec3;

table! {
    /// Light from all around: one of `color`, `image` and `preset`.
    EnvironmentTable checked by check {
        /// One radiance in all directions.
        color: Color,
        /// An equirectangular image, usually .hdr or .exr: +Y is the top row, -Z the edges, +Z the centre.
        image: File,
        /// A built-in sky. Default: "studio".
        preset: Choice<SkyPreset>,
        /// A factor on the radiance. Default: 1.
        strength: NonNegative,
        /// Degrees about +Y. Default: 0.
        rotate: Number,
    }
}

impl EnvironmentTable {
    fn check(&self, keys: &mut Keys) {
        if keys.has("image") {
            keys.forbid("an environment with an `image`", &["color", "preset"]);
        } else if keys.has("preset") {
            keys.forbid("an environment with a `preset`", &["color"]);
        }
    }

    pub fn load(&self, files: &Files) -> Result<Environment, Diagnostic> {
        let sky = match (&self.image, self.color) {
            (Some(path), _) => Sky::Image(files.image(&path.value).map_err(|error| path.location.blame(error))?),
            (None, Some(color)) => Sky::Color(color),
            (None, None) => self.preset.unwrap_or_default().sky(),
        };
        Ok(Environment {
            sky,
            strength: self.strength.unwrap_or(1.0) as f32,
            rotate: self.rotate.unwrap_or(0.0) as f32,
        })
    }
}

#[derive(Clone, Copy, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LightType {
    /// Light from far away
    Sun,
    /// Light from a point, alike in all directions
    Point,
    /// Light from a point, within a cone
    Spot,
}

table! {
    /// A light that is not a mesh. No ray sees it directly.
    LightTable checked by check {
        /// The kind of light.
        r#type: Choice<LightType>,
        /// Sun and spot: the way that the light travels.
        direction: DVec3,
        /// Sun: the light on a surface that faces it.
        irradiance: Color,
        /// Sun: its diameter in degrees; above 0 it softens shadows. Default: 0.
        angle: Angle,
        /// Point and spot: where it is. Default: the origin of its node.
        position: DVec3,
        /// Point and spot: the light per steradian.
        intensity: Color,
        /// Point and spot: the distance at which the light has faded out. Default: no limit.
        range: Positive,
        /// Spot: a point to aim at, instead of `direction`.
        at: DVec3,
        /// Spot: degrees from the axis at which the light starts to fade. Default: three quarters of `outer`.
        inner: Angle,
        /// Spot: degrees from the axis at which it is gone. Default: 45.
        outer: Angle,
        /// Spot: how it fades from `inner` to `outer`. Default: "smooth".
        falloff: Choice<Falloff>,
    }
}

impl LightTable {
    fn check(&self, keys: &mut Keys) {
        const SPOT_OPTIONS: &[&str] = &["position", "range", "inner", "outer", "falloff"];
        let has_target = keys.has("at");
        let mut expect = |owner: &str, required: &[&str], optional: &[&str]| {
            keys.require(owner, required);
            keys.allow_only(owner, &Self::keys(), &[&["type"], required, optional]);
        };
        match self.r#type {
            Some(LightType::Sun) => expect("a sun", &["direction", "irradiance"], &["angle"]),
            Some(LightType::Point) => expect("a point light", &["intensity"], &["position", "range"]),
            Some(LightType::Spot) if has_target => expect("a spot light with `at`", &["intensity", "at"], SPOT_OPTIONS),
            Some(LightType::Spot) => expect("a spot light", &["intensity", "direction"], SPOT_OPTIONS),
            None => return keys.require("a light", &["type"]),
        }
        if self.direction().is_some_and(|direction| direction.try_normalize().is_none()) {
            keys.report(if has_target { "at" } else { "direction" }, "the light's direction has no length");
        }
        if self.angle == Some(180.0) {
            keys.report("angle", "a sun's `angle` must be under 180");
        }
        if self.outer() == 0.0 || self.inner.is_some_and(|inner| inner > self.outer()) {
            keys.report("outer", "a spot light's `outer` must be above 0 and at least `inner`");
        }
    }

    fn direction(&self) -> Option<DVec3> {
        let towards_target = self.at.map(|at| at - self.position.unwrap_or_default());
        self.direction.or(towards_target)
    }

    fn outer(&self) -> f64 {
        self.outer.unwrap_or(45.0)
    }

    /// `None` if a key is lacking, which has been reported.
    fn build(&self) -> Option<Light> {
        let position = self.position.unwrap_or_default();
        let range = self.range.map(|range| range as f32);
        Some(match self.r#type? {
            LightType::Sun => Light::Sun {
                direction: self.direction?,
                irradiance: self.irradiance?,
                angle: self.angle.unwrap_or(0.0) as f32,
            },
            LightType::Point => PunctualLight { position, intensity: self.intensity?, range, cone: None }.into(),
            LightType::Spot => {
                let cone = SpotCone {
                    direction: self.direction()?,
                    inner: self.inner.unwrap_or(0.75 * self.outer()) as f32,
                    outer: self.outer() as f32,
                    falloff: self.falloff.unwrap_or_default(),
                };
                PunctualLight { position, intensity: self.intensity?, range, cone: Some(cone) }.into()
            }
        })
    }
}

/// The lights of a list that may be absent, but for the faulty ones.
pub fn build_lights(tables: Option<&[LightTable]>) -> Vec<Light> {
    tables.unwrap_or_default().iter().filter_map(LightTable::build).collect()
}
