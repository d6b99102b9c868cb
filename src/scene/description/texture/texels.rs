//! Which texels of an image lie around a place.

use schemars::JsonSchema;
use serde::Deserialize;

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The texels of the edge.
    Clamp,
}

/// What lies between the centres of an image's texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TextureFilter {
    /// A blend of the four texels around
    #[default]
    Bilinear,
    /// The nearest texel, as for pixel art and palettes
    Nearest,
}

/// What the integers of an image stand for. Floats, and alpha, are always linear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TextureEncoding {
    /// sRGB where a colour is wanted, and linear where numbers are
    #[default]
    Auto,
    /// sRGB
    Srgb,
    /// In proportion to the values
    Linear,
}

impl TextureEncoding {
    #[inline(always)]
    pub(crate) fn is_srgb(self, is_color: bool) -> bool {
        (self == Self::Srgb) | (is_color & (self == Self::Auto))
    }
}

/// The two texels around a coordinate along one axis.
pub(super) struct Neighbors {
    pub texels: [u32; 2],
    /// That of the second.
    pub weight: f32,
}

impl Neighbors {
    /// One of the two, drawn by its weight with a number in `[0, 1)`.
    #[inline(always)]
    pub fn sample(&self, u: f32) -> u32 {
        self.texels[usize::from(u < self.weight)]
    }

    /// The nearer one, in the place of both.
    #[inline(always)]
    pub fn nearest(&self) -> Self {
        Self { texels: [self.texels[usize::from(self.weight >= 0.5)]; 2], weight: 0.0 }
    }
}

impl Wrap {
    #[inline(always)]
    pub(super) fn neighbors(self, coordinate: f32, size: u32) -> Neighbors {
        // Casts stand in for `floor`, which is a library call on the baseline instruction set.
        let fraction = |value: f32| value - (value as i32 as f32) + f32::from(value < 0.0);
        let unit = match self {
            Self::Repeat => fraction(coordinate),
            Self::Mirror => 1.0 - (2.0 * fraction(coordinate / 2.0) - 1.0).abs(),
            Self::Clamp => coordinate,
        };
        let place = unit.clamp(0.0, 1.0) * size as f32 + 0.5;
        let next = (place as i32 as u32).min(size);
        let last = size.saturating_sub(1);
        let before_start = if self == Self::Repeat { last } else { 0 };
        let after_end = if self == Self::Repeat { 0 } else { last };
        let first = if next == 0 { before_start } else { next - 1 };
        let second = if next == size { after_end } else { next };
        Neighbors { texels: [first, second], weight: place - next as f32 }
    }
}
