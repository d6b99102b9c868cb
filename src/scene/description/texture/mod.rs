//! Images and patterns laid over surfaces.

mod noise;
mod site;
mod texels;

pub use noise::Noise;
pub use site::{Mapping, TexturePoint, TextureSite, UvSet, Uvs};
pub use texels::{TextureEncoding, TextureFilter, Wrap};

use super::ranges;
use crate::picture::color::luminance;
use crate::picture::{Bitmap, ValueRange};
use crate::{Error, Result, limits};
use glam::{Affine2, Mat2, Vec2, Vec3, Vec3A, Vec4};
use site::project;
use std::sync::Arc;
use texels::Neighbors;

/// Keeps the borders of a checker's cells off the faces of tidy models.
const CHECKER_SHIFT: f32 = 1e-4;

/// An image or a pattern, and how it is laid over a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// What it shows.
    pub pattern: Pattern,
    /// What it is laid over.
    pub mapping: Mapping,
    /// From a mesh's texture coordinates to the pattern's, both with (0, 0) at the bottom left.
    pub transform: Affine2,
    /// Along an image's `u` and along its `v`.
    pub wrap: [Wrap; 2],
    /// Where one number is wanted, the channel that holds it: 0 to 3 for red, green, blue and alpha, or else
    /// [`Self::MEAN`] or [`Self::LUMINANCE`].
    pub channel: usize,
    /// What lies between an image's texels.
    pub filter: TextureFilter,
    /// What an image's integers stand for.
    pub encoding: TextureEncoding,
    /// The coordinates that it is laid over.
    pub uv_set: UvSet,
}

/// What a texture shows. Checkers, noise and gradients are greys from 0 to 1, which a mix gives colours.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pattern {
    /// An image, which textures may share.
    Image(Arc<Bitmap>),
    /// Unit cells of 0 and 1 by turns. The one whose lowest corner is the origin is 0.
    Checker,
    /// Clouds about a unit across, with finer ones upon them.
    Noise(Noise),
    /// From 0 where the first coordinate is 0, to 1 where it is 1.
    Gradient,
    /// From 0 at the origin, to 1 at a distance of 1.
    RadialGradient,
    /// A blend of other textures, each of which has its own mapping.
    Mix(Arc<TextureMix>),
    /// One texture times another.
    Product(Arc<[Textured<Vec3>; 2]>),
}

/// A ramp of colours or textures.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureMix {
    /// Two or more, spread evenly from 0 to 1.
    pub colors: Vec<Textured<Vec3>>,
    /// The place on the ramp.
    pub amount: Textured<f32>,
}

impl From<Pattern> for Texture {
    /// The pattern over the first texture coordinates, repeated.
    fn from(pattern: Pattern) -> Self {
        Self {
            pattern,
            mapping: Mapping::Uv,
            transform: Affine2::IDENTITY,
            wrap: [Wrap::Repeat; 2],
            channel: 0,
            filter: TextureFilter::Bilinear,
            encoding: TextureEncoding::Auto,
            uv_set: UvSet::First,
        }
    }
}

/// The number in one [`Texture::channel`] of a texel. A channel past the last reads as 0.
#[inline(always)]
pub(crate) fn channel_of(texel: Vec4, channel: usize) -> f32 {
    match channel {
        ..4 => texel[channel],
        Texture::MEAN => texel.truncate().element_sum() / 3.0,
        Texture::LUMINANCE => luminance(texel.truncate()),
        _ => 0.0,
    }
}

impl Texture {
    /// The `channel` that is the mean of red, green and blue.
    pub const MEAN: usize = 4;
    /// The `channel` that is their luminance.
    pub const LUMINANCE: usize = 5;

    /// The image, repeated.
    pub fn new(bitmap: Arc<Bitmap>) -> Self {
        Pattern::Image(bitmap).into()
    }

    /// Its image, if it is one that lies over texture coordinates, as all those of model files do.
    #[inline(always)]
    pub fn bitmap(&self) -> Option<&Arc<Bitmap>> {
        match (&self.pattern, &self.mapping) {
            (Pattern::Image(bitmap), Mapping::Uv) => Some(bitmap),
            _ => None,
        }
    }

    /// Every image that it or its parts show, at each use.
    pub fn images(&self) -> Vec<&Arc<Bitmap>> {
        match &self.pattern {
            Pattern::Image(bitmap) => vec![bitmap],
            _ => self.parts().into_iter().flat_map(Self::images).collect(),
        }
    }

    /// The textures that it mixes or multiplies.
    fn parts(&self) -> Vec<&Self> {
        let (colors, amount) = match &self.pattern {
            Pattern::Mix(mix) => (&mix.colors[..], mix.amount.texture.as_ref()),
            Pattern::Product(factors) => (&factors[..], None),
            _ => return Vec::new(),
        };
        colors.iter().filter_map(|color| color.texture.as_ref()).chain(amount).collect()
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

    /// The linear colour and alpha at a place.
    #[inline]
    pub fn color(&self, site: impl TextureSite) -> Vec4 {
        self.look_up(site, true)
    }

    /// The stored numbers at a place, with no sRGB decoding unless its `encoding` asks for it.
    #[inline]
    pub fn data(&self, site: impl TextureSite) -> Vec4 {
        self.look_up(site, false)
    }

    /// The stored number in the texture's own channel. A channel past the last reads as 0.
    #[inline]
    pub(crate) fn number(&self, site: impl TextureSite) -> f32 {
        channel_of(self.data(site), self.channel)
    }

    /// Where one of the four texels around a place is stored in its [`Self::bitmap`]. Two numbers in `[0, 1)` draw it
    /// by its weight.
    #[inline(always)]
    pub(crate) fn draw_texel(&self, bitmap: &Bitmap, uv: Uvs, draws: Vec2) -> usize {
        let [columns, rows] = self.around(bitmap, self.place(uv));
        let index = bitmap.index(columns.sample(draws.x), rows.sample(draws.y));
        bitmap.prefetch(index);
        index
    }

    /// For a normal map that needs no texture coordinates, where it tilts the normal to, in the mesh's space.
    pub(crate) fn projected_tilt(&self, point: &TexturePoint) -> Vec3A {
        let tilt = |place: Vec3, [right, up]: [Vec3A; 2]| {
            let local = self.pattern_at(place, point, false).truncate() * 2.0 - 1.0;
            (right.normalize_or_zero() * local.x + up.normalize_or_zero() * local.y) / local.z.max(0.01)
        };
        match &self.mapping {
            Mapping::Uv => Vec3A::ZERO,
            Mapping::Position(to) => tilt(to.transform_point3(point.position), [to.matrix3.row(0), to.matrix3.row(1)]),
            Mapping::Planes(to) => project(to, point).map(|on| tilt(on.place.extend(0.0), on.axes) * on.weight).sum(),
        }
    }

    #[inline(always)]
    fn place(&self, uv: Uvs) -> Vec2 {
        self.transform.transform_point2(uv.get(self.uv_set))
    }

    /// The columns and the rows around a place in an image.
    #[inline(always)]
    fn around(&self, bitmap: &Bitmap, place: Vec2) -> [Neighbors; 2] {
        let size = bitmap.size();
        let columns = self.wrap[0].neighbors(place.x, size.x);
        let rows = self.wrap[1].neighbors(1.0 - place.y, size.y);
        match self.filter {
            TextureFilter::Bilinear => [columns, rows],
            TextureFilter::Nearest => [columns.nearest(), rows.nearest()],
        }
    }

    #[inline(always)]
    fn look_up(&self, site: impl TextureSite, is_color: bool) -> Vec4 {
        match self.bitmap() {
            Some(bitmap) => self.blend(bitmap, self.place(site.uvs()), is_color),
            None => self.evaluate(site, is_color),
        }
    }

    #[inline(always)]
    fn blend(&self, bitmap: &Bitmap, place: Vec2, is_color: bool) -> Vec4 {
        let [columns, rows] = self.around(bitmap, place);
        bitmap.blend(columns.texels, rows.texels, [columns.weight, rows.weight], self.encoding.is_srgb(is_color))
    }

    #[inline(never)]
    fn evaluate(&self, site: impl TextureSite, is_color: bool) -> Vec4 {
        let at = |place: Vec3| self.pattern_at(place, site, is_color);
        match &self.mapping {
            Mapping::Uv => at(self.place(site.uvs()).extend(0.0)),
            Mapping::Position(to_texture) => at(to_texture.transform_point3(site.point().position)),
            Mapping::Planes(to_texture) => {
                project(to_texture, &site.point()).map(|on| at(on.place.extend(0.0)) * on.weight).sum()
            }
        }
    }

    fn pattern_at(&self, place: Vec3, site: impl TextureSite, is_color: bool) -> Vec4 {
        let grey = |value: f32| Vec3::splat(value).extend(1.0);
        let part = |part: &Textured<Vec3>| {
            part.texture.as_ref().map_or(Vec4::ONE, |texture| texture.look_up(site, is_color)) * part.value.extend(1.0)
        };
        match &self.pattern {
            Pattern::Image(bitmap) => self.blend(bitmap, place.truncate(), is_color),
            Pattern::Checker => {
                // Unlike `floor`, a cast is no library call. It is a cell off below zero.
                let place = place + CHECKER_SHIFT;
                let cell = place.as_ivec3();
                let too_high = cell.as_vec3().cmpgt(place).bitmask().count_ones();
                grey((((cell.x ^ cell.y ^ cell.z) as u32 ^ too_high) & 1) as f32)
            }
            Pattern::Noise(noise) => grey(noise.at(place)),
            Pattern::Gradient => grey(place.x.clamp(0.0, 1.0)),
            Pattern::RadialGradient => grey(place.length().min(1.0)),
            Pattern::Mix(mix) => {
                let steps = mix.colors.len().saturating_sub(1);
                let place = mix.amount.at(site).clamp(0.0, 1.0) * steps as f32;
                let share = place - (place as usize) as f32;
                match mix.colors.get(place as usize..).unwrap_or_default() {
                    [] => Vec4::W,
                    [low, high, ..] if share > 0.0 => part(low).lerp(part(high), share),
                    [only, ..] => part(only),
                }
            }
            Pattern::Product(factors) => part(&factors[0]) * part(&factors[1]),
        }
    }

    /// `field` is the material's field that holds the texture.
    pub(super) fn validate(&self, field: &str, sign: TexelSign) -> Result<()> {
        self.validate_counting(field, sign, &mut 0)
    }

    /// The count ends the walk before shared parts could multiply its time, or deep ones use up the stack.
    fn validate_counting(&self, field: &str, sign: TexelSign, count: &mut u64) -> Result<()> {
        let Self { pattern, mapping, transform, wrap: _, channel, filter: _, encoding: _, uv_set: _ } = self;
        *count += 1;
        limits::TEXTURE_PARTS.check(*count)?;
        if *channel > Self::LUMINANCE {
            let message = format!("the texture of `{field}` must have a `channel` from 0 to 5, not {channel}");
            return Err(Error::invalid(message));
        }
        if !transform.is_finite() || matches!(mapping, Mapping::Position(to) | Mapping::Planes(to) if !to.is_finite()) {
            return Err(Error::invalid(format!("the texture of `{field}` has a NaN or infinite `transform`")));
        }
        match pattern {
            Pattern::Image(bitmap) => check_bitmap(field, bitmap, sign)?,
            Pattern::Noise(noise) => noise.validate()?,
            Pattern::Mix(mix) => {
                ranges::require(mix.colors.len() >= 2, "colors", "two or more", &mix.colors.len())?;
                ranges::finite("amount", mix.amount.value)?;
                mix.colors.iter().try_for_each(|color| ranges::color(field, color.value))?;
            }
            Pattern::Product(factors) => factors.iter().try_for_each(|factor| ranges::color(field, factor.value))?,
            Pattern::Checker | Pattern::Gradient | Pattern::RadialGradient => {}
        }
        self.parts().into_iter().try_for_each(|part| part.validate_counting(field, sign, count))
    }
}

/// A texture that tilts the shading normal.
#[derive(Clone, Debug, PartialEq)]
pub enum Relief {
    /// A tangent-space normal map, with green pointing up the image.
    Normals {
        /// The image.
        map: Texture,
        /// A factor on the tilt.
        strength: f32,
    },
    /// A height map.
    Bump {
        /// The heights.
        map: Texture,
        /// The height from black to white: in texels if the map has a [`Texture::bitmap`], and else in the mesh's units.
        strength: f32,
    },
}

impl Relief {
    /// Its texture.
    pub fn map(&self) -> &Texture {
        let (Self::Normals { map, .. } | Self::Bump { map, .. }) = self;
        map
    }

    pub(super) fn validate(&self, field: &str) -> Result<()> {
        let (Self::Normals { map, strength } | Self::Bump { map, strength }) = self;
        map.validate(field, TexelSign::Any)?;
        ranges::finite(&format!("{field}.strength"), *strength)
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

/// A value that a texture may multiply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Textured<T> {
    /// The value, or the factor on the texture.
    pub value: T,
    /// The image or pattern.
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
    /// The colour at a place.
    #[inline]
    pub fn at(&self, site: impl TextureSite) -> Vec3 {
        self.texture.as_ref().map_or(self.value, |texture| self.value * texture.color(site).truncate())
    }

    pub(super) fn validate(&self, field: &str) -> Result<()> {
        ranges::color(field, self.value)?;
        self.validate_texture(field)
    }
}

impl Textured<f32> {
    /// The number at a place. A channel past the last reads as 0.
    #[inline]
    pub fn at(&self, site: impl TextureSite) -> f32 {
        let Some(texture) = &self.texture else { return self.value };
        self.value * texture.number(site)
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
        assert_eq!([3, 6, usize::MAX].map(read), [0.5, 0.0, 0.0]);
    }
}
