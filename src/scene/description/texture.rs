//! Images laid over surfaces.

use super::ranges;
use crate::mesh::Mesh;
use crate::picture::{Bitmap, ValueRange};
use crate::{Error, Result};
use glam::{Affine2, Mat2, Vec2, Vec3, Vec4};
use schemars::JsonSchema;
use serde::Deserialize;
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

/// One of a mesh's two sets of texture coordinates. Where it has no second set, the first serves for both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UvSet {
    /// [`Mesh::uvs`].
    #[default]
    First,
    /// [`Mesh::second_uvs`].
    Second,
}

impl UvSet {
    /// The set's value at each vertex, or none at all.
    pub(crate) fn of(self, mesh: &Mesh) -> &[Vec2] {
        if self == Self::Second && !mesh.second_uvs.is_empty() { &mesh.second_uvs } else { &mesh.uvs }
    }
}

/// The texture coordinates of a point in both sets. One `Vec2` stands for the same in each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uvs {
    /// In the first set.
    pub first: Vec2,
    /// In the second.
    pub second: Vec2,
}

impl Uvs {
    /// Those in one set.
    #[inline(always)]
    pub fn get(self, set: UvSet) -> Vec2 {
        match set {
            UvSet::First => self.first,
            UvSet::Second => self.second,
        }
    }
}

impl From<Vec2> for Uvs {
    #[inline(always)]
    fn from(uv: Vec2) -> Self {
        Self { first: uv, second: uv }
    }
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

    /// The nearer one, in the place of both.
    #[inline(always)]
    fn nearest(&self) -> Self {
        Self { texels: [self.texels[usize::from(self.weight >= 0.5)]; 2], weight: 0.0 }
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

/// An image, and how it is laid over texture coordinates.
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
    /// What lies between texels.
    pub filter: TextureFilter,
    /// The coordinates that it is laid over.
    pub uv_set: UvSet,
}

impl Texture {
    /// The image, repeated.
    pub fn new(bitmap: Arc<Bitmap>) -> Self {
        Self {
            bitmap,
            transform: Affine2::IDENTITY,
            wrap: [Wrap::Repeat; 2],
            channel: 0,
            filter: TextureFilter::Bilinear,
            uv_set: UvSet::First,
        }
    }

    /// The image's `u` and `v` among the mesh's, as unit columns: what `transform` turns and mirrors, but not what it
    /// stretches.
    #[inline]
    pub(crate) fn axes(&self) -> Mat2 {
        let matrix = self.transform.matrix2;
        let handedness = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        // The image's `v` grows fastest across the lines along which only its `u` changes.
        let along_v = matrix.row(1).normalize_or(Vec2::Y);
        Mat2::from_cols(along_v.perp() * -handedness, along_v)
    }

    /// The linear colour and alpha at a mesh's texture coordinates.
    #[inline]
    pub fn color(&self, uv: impl Into<Uvs>) -> Vec4 {
        self.look_up(uv.into(), true)
    }

    /// The stored numbers at a mesh's texture coordinates, with no sRGB decoding.
    #[inline]
    pub fn data(&self, uv: impl Into<Uvs>) -> Vec4 {
        self.look_up(uv.into(), false)
    }

    /// Where one of the four texels around a place is stored. Two numbers in `[0, 1)` draw it by its weight.
    #[inline(always)]
    pub(crate) fn draw_texel(&self, uv: Uvs, draws: Vec2) -> usize {
        let [columns, rows] = self.around(uv);
        let index = self.bitmap.index(columns.sample(draws.x), rows.sample(draws.y));
        self.bitmap.prefetch(index);
        index
    }

    /// The columns and the rows around a mesh's texture coordinates.
    #[inline(always)]
    fn around(&self, uv: Uvs) -> [Neighbors; 2] {
        let size = self.bitmap.size();
        let uv = self.transform.transform_point2(uv.get(self.uv_set));
        let columns = self.wrap[0].neighbors(uv.x, size.x);
        let rows = self.wrap[1].neighbors(1.0 - uv.y, size.y);
        match self.filter {
            TextureFilter::Bilinear => [columns, rows],
            TextureFilter::Nearest => [columns.nearest(), rows.nearest()],
        }
    }

    #[inline(always)]
    fn look_up(&self, uv: Uvs, is_color: bool) -> Vec4 {
        let [columns, rows] = self.around(uv);
        self.bitmap.blend(columns.texels, rows.texels, [columns.weight, rows.weight], is_color)
    }

    /// `field` is the material's field that holds the texture.
    /// The stored number in the texture's own channel. A channel past the last reads as 0.
    #[inline]
    pub(super) fn number(&self, uv: impl Into<Uvs>) -> f32 {
        self.data(uv).to_array().get(self.channel).copied().unwrap_or(0.0)
    }

    pub(super) fn validate(&self, field: &str, sign: TexelSign) -> Result<()> {
        let Self { bitmap, transform, wrap: _, channel, filter: _, uv_set: _ } = self;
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
    pub fn at(&self, uv: impl Into<Uvs>) -> Vec3 {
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
    pub fn at(&self, uv: impl Into<Uvs>) -> f32 {
        self.texture.as_ref().map_or(self.value, |texture| self.value * texture.number(uv))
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
