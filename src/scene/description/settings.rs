//! How a scene is to be rendered.

use super::ranges;
use crate::picture::Tone;
use crate::{Error, Result, accel, limits};
use glam::{UVec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How samples are spread over a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum PixelFilter {
    /// Evenly over the pixel's square
    Box,
    /// A Gaussian with a standard deviation of half a pixel
    #[default]
    Gaussian,
    /// Falls evenly to nothing at the centres of the next pixels
    Tent,
}

/// How light is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Integrator {
    /// Samples lights through glass, sends photons for caustics, and learns where light hides
    #[default]
    Guided,
    /// Plain path tracing, to check the other against. Suns and point lights cast no caustics and pass no glass
    Path,
}

/// What the camera sees where it meets nothing. It does not change the lighting.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Background {
    /// The environment that lights the scene.
    #[default]
    Environment,
    /// A backdrop of one radiance.
    Color(Vec3),
    /// Nothing: the picture gets an alpha channel.
    Transparent,
}

/// The `[render]` table of a scene file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Width and height in pixels.
    pub size: UVec2,
    /// Samples per pixel.
    pub samples: u32,
    /// Scattering events along a path: 0 shows emitters only, 1 is direct light.
    pub bounces: u32,
    /// How many events on glass a path may have before they count as `bounces`, so that a stack of panes stays clear.
    /// It is 0 wherever a scene file or a flag gives `bounces`: see [`Self::with_bounces`].
    pub glass_bounces: u32,
    /// How samples are spread over a pixel.
    pub filter: PixelFilter,
    /// How light is found.
    pub integrator: Integrator,
    /// Another seed gives independent noise.
    pub seed: u64,
    /// The most radiance that light may add to one sample after two or more bounces. It removes fireflies, and
    /// darkens the picture by what they carried.
    pub clamp: Option<f32>,
    /// What the camera sees where it meets nothing.
    pub background: Background,
    /// Whether the shadows on shadow catchers fade out towards the picture's edges, so that none is cut off.
    pub fade_shadows: bool,
    /// Whether the faces of a smooth mesh shadow each other as they are, and not as the curved surface that its normals
    /// describe. A ray that a shading normal sends under an opaque face then ends.
    pub flat_shadows: bool,
    /// Exposure and tone curve.
    pub tone: Tone,
    /// The acceleration structure, which changes the time taken but not the picture.
    pub accel: accel::Options,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: UVec2::new(800, 600),
            samples: 64,
            bounces: 8,
            glass_bounces: 128,
            filter: PixelFilter::default(),
            integrator: Integrator::default(),
            seed: 0,
            clamp: None,
            background: Background::default(),
            fade_shadows: false,
            flat_shadows: false,
            tone: Tone::default(),
            accel: accel::Options::default(),
        }
    }
}

impl Settings {
    /// With at most this many scattering events along a path, those on glass included.
    #[must_use]
    pub fn with_bounces(self, bounces: u32) -> Self {
        Self { bounces, glass_bounces: 0, ..self }
    }

    /// Checks that the settings describe a picture within the limits.
    pub fn validate(&self) -> Result<()> {
        limits::check_picture_size(self.size)?;
        limits::SAMPLES.check(self.samples.into())?;
        limits::BOUNCES.check(self.bounces.max(self.glass_bounces).into())?;
        if let Background::Color(color) = self.background {
            ranges::color("background", color)?;
        }
        let fault = if self.size.min_element() == 0 {
            "the picture's `size` must be at least 1 by 1"
        } else if self.samples == 0 {
            "`samples` must be at least 1"
        } else if !self.clamp.is_none_or(|clamp| clamp > 0.0) {
            "`clamp` must be above 0"
        } else if !self.tone.is_valid() {
            "`exposure` must be a number from -100 to 100"
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
    }
}
