//! Images laid over surfaces.

use super::ranges;
use crate::picture::{Bitmap, ValueRange};
use crate::{Error, Result};
use glam::{Affine2, Vec2, Vec3, Vec4};
use std::sync::Arc;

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

/// The two texels around a coordinate along one axis.
struct Neighbors {
    texels: [u32; 2],
    /// That of the second.
    weight: f32,
}

impl Neighbors {
    /// One of the two, drawn by its weight with a number in `[0, 1)`.
    #[inline(always)]
    fn sample(&self, u: f32) -> u32 {
        self.texels[usize::from(u < self.weight)]
    }
}

impl Wrap {
    #[inline(always)]
    fn neighbors(self, coordinate: f32, size: u32) -> Neighbors {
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

/// An image, and how it is laid over texture coordinates. It is filtered bilinearly.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// The image, which textures may share.
    pub bitmap: Arc<Bitmap>,
    /// From a mesh's coordinates to the image's, both with (0, 0) at the bottom left.
    pub transform: Affine2,
    /// Along `u` and along `v`.
    pub wrap: [Wrap; 2],
    /// Where one number is wanted, the channel that holds it: 0 to 3 for red, green, blue and alpha.
    pub channel: usize,
}

impl Texture {
    /// The image, repeated.
    pub fn new(bitmap: Arc<Bitmap>) -> Self {
        Self { bitmap, transform: Affine2::IDENTITY, wrap: [Wrap::Repeat; 2], channel: 0 }
    }

    /// The linear colour and alpha at a mesh's texture coordinates.
    #[inline]
    pub fn color(&self, uv: Vec2) -> Vec4 {
        self.filter(uv, true)
    }

    /// The stored numbers at a mesh's texture coordinates, with no sRGB decoding.
    #[inline]
    pub fn data(&self, uv: Vec2) -> Vec4 {
        self.filter(uv, false)
    }

    /// Where one of the four texels around a place is stored. Two numbers in `[0, 1)` draw it by its weight.
    #[inline(always)]
    pub(crate) fn draw_texel(&self, uv: Vec2, draws: Vec2) -> usize {
        let [columns, rows] = self.around(uv);
        let index = self.bitmap.index(columns.sample(draws.x), rows.sample(draws.y));
        self.bitmap.prefetch(index);
        index
    }

    /// The columns and the rows around a mesh's texture coordinates.
    #[inline(always)]
    fn around(&self, uv: Vec2) -> [Neighbors; 2] {
        let size = self.bitmap.size();
        let uv = self.transform.transform_point2(uv);
        [self.wrap[0].neighbors(uv.x, size.x), self.wrap[1].neighbors(1.0 - uv.y, size.y)]
    }

    #[inline(always)]
    fn filter(&self, uv: Vec2, is_color: bool) -> Vec4 {
        let [columns, rows] = self.around(uv);
        self.bitmap.blend(columns.texels, rows.texels, [columns.weight, rows.weight], is_color)
    }

    /// `field` is the material's field that holds the texture.
    pub(super) fn validate(&self, field: &str, sign: TexelSign) -> Result<()> {
        let Self { bitmap, transform, wrap: _, channel } = self;
        if *channel > 3 {
            let message = format!("the texture of `{field}` must have a `channel` from 0 to 3, not {channel}");
            return Err(Error::invalid(message));
        }
        if !transform.is_finite() {
            return Err(Error::invalid(format!("the texture of `{field}` has a NaN or infinite `transform`")));
        }
        check_bitmap(field, bitmap, sign)
    }
}

/// Heights and normals may be negative. Light, colours and shares may not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TexelSign {
    Any,
    NonNegative,
}

/// It reads no texels, since a bitmap knows the range of its values.
pub(super) fn check_bitmap(field: &str, bitmap: &Bitmap, sign: TexelSign) -> Result<()> {
    let fault = match bitmap.range() {
        _ if bitmap.size().min_element() == 0 => "no texels",
        ValueRange::Any => "a texel that is NaN or infinite",
        ValueRange::Finite if sign == TexelSign::NonNegative => "a negative texel",
        ValueRange::Finite | ValueRange::NonNegative => return Ok(()),
    };
    Err(Error::invalid(format!("the image of `{field}` has {fault}")))
}

/// A value that an image may multiply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Textured<T> {
    /// The value, or the factor on the image.
    pub value: T,
    /// The image.
    pub texture: Option<Texture>,
}

impl<T> From<T> for Textured<T> {
    fn from(value: T) -> Self {
        Self { value, texture: None }
    }
}

impl<T> Textured<T> {
    fn validate_texture(&self, field: &str) -> Result<()> {
        match &self.texture {
            Some(texture) => texture.validate(field, TexelSign::NonNegative),
            None => Ok(()),
        }
    }
}

impl Textured<Vec3> {
    /// The colour at a mesh's texture coordinates.
    #[inline]
    pub fn at(&self, uv: Vec2) -> Vec3 {
        self.texture.as_ref().map_or(self.value, |texture| self.value * texture.color(uv).truncate())
    }

    pub(super) fn validate(&self, field: &str) -> Result<()> {
        ranges::color(field, self.value)?;
        self.validate_texture(field)
    }
}

impl Textured<f32> {
    /// The number at a mesh's texture coordinates. A channel past the last reads as 0.
    #[inline]
    pub fn at(&self, uv: Vec2) -> f32 {
        let Some(texture) = &self.texture else { return self.value };
        let channels = texture.data(uv).to_array();
        self.value * channels.get(texture.channel).unwrap_or(&0.0)
    }

    pub(super) fn validate(&self, field: &str) -> Result<()> {
        ranges::non_negative(field, self.value)?;
        self.validate_texture(field)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::uvec2;

    #[test]
    fn an_empty_image_is_black_under_every_wrap() {
        for size in [uvec2(0, 0), uvec2(5, 0), uvec2(0, 5), uvec2(u32::MAX, u32::MAX)] {
            for wrap in [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp] {
                let bitmap = Arc::new(Bitmap::from_fn(size, |_, _| Vec3::ONE));
                let texture = Texture { wrap: [wrap; 2], ..Texture::new(bitmap) };
                assert_eq!(texture.color(Vec2::new(0.9, -7.3)), Vec4::W);
            }
        }
    }

    #[test]
    fn a_channel_past_the_last_reads_as_zero() {
        let white = Texture::new(Arc::new(Bitmap::from_fn(uvec2(1, 1), |_, _| Vec3::ONE)));
        let read =
            |channel| Textured { value: 0.5, texture: Some(Texture { channel, ..white.clone() }) }.at(Vec2::ZERO);
        assert_eq!([3, 4, usize::MAX].map(read), [0.5, 0.0, 0.0]);
    }
}
