//! Decoded images, kept in their own bit depth, for textures and skies.

use super::color::srgb_to_linear;
use crate::limits;
use crate::math::check_memory;
use crate::math::intrinsics::prefetch;
use glam::{UVec2, Vec4};
use image::{ColorType, DynamicImage};
use std::sync::LazyLock;

static LINEAR_OF_8_BITS: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| srgb_to_linear(code as f32 / 255.0)));
static LINEAR_OF_16_BITS: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..=u16::MAX).map(|code| srgb_to_linear(f32::from(code) / 65535.0)).collect());

/// An image in memory, row by row from the top. One with no texels has a size of 0 by 0, and reads as black.
#[derive(Clone, PartialEq)]
pub struct Bitmap {
    size: UVec2,
    /// 1 for grey, 2 for grey and alpha, 3 for RGB or 4 for RGBA.
    channels: usize,
    /// Never empty, so that look-ups need no test for that.
    values: Values,
    range: ValueRange,
}

/// What is known of all of a bitmap's values, so that checking a scene need not read them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ValueRange {
    /// Finite, and 0 or more.
    NonNegative,
    Finite,
    Any,
}

impl ValueRange {
    fn of(values: &[f32]) -> Self {
        // With no early exit, the loop is vectorised.
        let mut is_finite = true;
        let mut is_non_negative = true;
        for &value in values {
            is_finite &= value.is_finite();
            is_non_negative &= value >= 0.0;
        }
        if !is_finite {
            Self::Any
        } else if is_non_negative {
            Self::NonNegative
        } else {
            Self::Finite
        }
    }
}

#[derive(Clone, PartialEq)]
enum Values {
    Bytes(Vec<u8>),
    Words(Vec<u16>),
    Floats(Vec<f32>),
}

impl Bitmap {
    /// An image of linear colours, given by column and row.
    ///
    /// A size over [`limits::TEXTURE_PIXELS`] or the machine's memory gives one with no texels, which no scene accepts.
    pub fn from_fn(size: UVec2, color: impl Fn(u32, u32) -> glam::Vec3) -> Self {
        if !Self::can_hold(size) {
            return Self::empty();
        }
        image::Rgb32FImage::from_fn(size.x, size.y, |x, y| color(x, y).to_array().into()).into()
    }

    fn can_hold(size: UVec2) -> bool {
        let texels = size.as_u64vec2().element_product();
        (1..=limits::TEXTURE_PIXELS.most).contains(&texels)
            && check_memory(texels * size_of::<[f32; 3]>() as u64).is_ok()
    }

    fn empty() -> Self {
        Self { size: UVec2::ZERO, channels: 1, values: Values::Bytes(vec![0]), range: ValueRange::NonNegative }
    }

    /// Takes over an image's memory without reading it, so the range of floats is not known.
    pub(super) fn unscanned(image: DynamicImage) -> Self {
        let size = UVec2::new(image.width(), image.height());
        if size.min_element() == 0 {
            return Self::empty();
        }
        let color = image.color();
        let values = match color {
            ColorType::L8 | ColorType::La8 | ColorType::Rgb8 | ColorType::Rgba8 => Values::Bytes(image.into_bytes()),
            ColorType::L16 => Values::Words(image.into_luma16().into_raw()),
            ColorType::La16 => Values::Words(image.into_luma_alpha16().into_raw()),
            ColorType::Rgb16 => Values::Words(image.into_rgb16().into_raw()),
            ColorType::Rgba16 => Values::Words(image.into_rgba16().into_raw()),
            ColorType::Rgb32F => Values::Floats(image.into_rgb32f().into_raw()),
            _ => Values::Floats(image.into_rgba32f().into_raw()),
        };
        let range = if matches!(values, Values::Floats(_)) { ValueRange::Any } else { ValueRange::NonNegative };
        Self { size, channels: color.channel_count().into(), values, range }
    }

    fn scanned(mut self) -> Self {
        if let Values::Floats(values) = &self.values {
            self.range = ValueRange::of(values);
        }
        self
    }

    /// Width and height.
    #[inline]
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Whether the image has an alpha channel.
    pub fn has_alpha(&self) -> bool {
        self.channels.is_multiple_of(2)
    }

    /// The values as they lie in memory.
    pub(crate) fn bytes(&self) -> &[u8] {
        match &self.values {
            Values::Bytes(values) => values,
            Values::Words(values) => bytemuck::cast_slice(values),
            Values::Floats(values) => bytemuck::cast_slice(values),
        }
    }

    pub(crate) fn range(&self) -> ValueRange {
        self.range
    }

    /// Sets NaN, infinite and negative values to 0, and returns how many there were.
    pub(crate) fn zero_bad_values(&mut self) -> usize {
        let mut count = 0;
        if let Values::Floats(values) = &mut self.values
            && self.range != ValueRange::NonNegative
        {
            for value in values {
                if !(0.0..f32::INFINITY).contains(value) {
                    *value = 0.0;
                    count += 1;
                }
            }
        }
        self.range = ValueRange::NonNegative;
        count
    }

    /// A texel as linear colour and alpha: integers are read as sRGB, floats as they are. Beyond the image's edges,
    /// the nearest texel repeats.
    #[inline]
    pub fn color(&self, x: u32, y: u32) -> Vec4 {
        self.texels([self.nearest_index(x, y)], true)[0]
    }

    /// Like [`Self::color`], as plain numbers such as a normal or a roughness: integers are scaled to 0..1.
    #[inline]
    pub fn data(&self, x: u32, y: u32) -> Vec4 {
        self.texels([self.nearest_index(x, y)], false)[0]
    }

    #[inline(always)]
    fn nearest_index(&self, x: u32, y: u32) -> usize {
        let last = self.size.saturating_sub(UVec2::ONE);
        self.index(x.min(last.x), y.min(last.y))
    }

    /// Where a texel is stored.
    #[inline(always)]
    pub(crate) fn index(&self, x: u32, y: u32) -> usize {
        (y as usize * self.size.x as usize + x as usize) * self.channels
    }

    /// The bilinear blend of the texels in two columns and two rows, by the weights of the second of each.
    #[inline(always)]
    pub(crate) fn blend(
        &self,
        [left, right]: [u32; 2],
        [top, bottom]: [u32; 2],
        [across, down]: [f32; 2],
        is_color: bool,
    ) -> Vec4 {
        let indices =
            [self.index(left, top), self.index(right, top), self.index(left, bottom), self.index(right, bottom)];
        let [a, b, c, d] = self.texels(indices, is_color);
        let upper = a + (b - a) * across;
        let lower = c + (d - c) * across;
        upper + (lower - upper) * down
    }

    /// Starts to fetch a texel.
    #[inline(always)]
    pub(crate) fn prefetch(&self, index: usize) {
        match &self.values {
            Values::Bytes(values) => prefetch(values.as_ptr().wrapping_add(index)),
            Values::Words(values) => prefetch(values.as_ptr().wrapping_add(index)),
            Values::Floats(values) => prefetch(values.as_ptr().wrapping_add(index)),
        }
    }

    /// Several texels, with one choice of format for them all.
    #[inline(always)]
    pub(crate) fn texels<const N: usize>(&self, indices: [usize; N], is_color: bool) -> [Vec4; N] {
        let byte = |code: u8| f32::from(code) / 255.0;
        let word = |code: u16| f32::from(code) / 65535.0;
        match (&self.values, is_color) {
            (Values::Bytes(values), true) => {
                let linear = &*LINEAR_OF_8_BITS;
                self.decode(values, indices, |code| linear[usize::from(code)], byte)
            }
            (Values::Words(values), true) => {
                self.decode(values, indices, |code| LINEAR_OF_16_BITS[usize::from(code)], word)
            }
            (Values::Bytes(values), false) => self.decode(values, indices, byte, byte),
            (Values::Words(values), false) => self.decode(values, indices, word, word),
            (Values::Floats(values), _) => self.decode(values, indices, |value| value, |value| value),
        }
    }

    #[inline(always)]
    fn decode<T: Copy, const N: usize>(
        &self,
        values: &[T],
        indices: [usize; N],
        color: impl Fn(T) -> f32,
        alpha: impl Fn(T) -> f32,
    ) -> [Vec4; N] {
        let mut texels = [Vec4::ZERO; N];
        for (texel, index) in texels.iter_mut().zip(indices) {
            *texel = match values[index..index + self.channels] {
                [r, g, b] => Vec4::new(color(r), color(g), color(b), 1.0),
                [r, g, b, a] => Vec4::new(color(r), color(g), color(b), alpha(a)),
                [grey, a] => Vec4::splat(color(grey)).with_w(alpha(a)),
                ref grey => Vec4::splat(color(grey[0])).with_w(1.0),
            };
        }
        texels
    }
}

impl<T: Into<DynamicImage>> From<T> for Bitmap {
    fn from(image: T) -> Self {
        Self::unscanned(image.into()).scanned()
    }
}

impl std::fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Bitmap({}x{})", self.size.x, self.size.y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{Vec3, uvec2};

    #[test]
    fn the_nearest_texel_repeats_beyond_the_edges() {
        let bitmap = Bitmap::from_fn(uvec2(3, 2), |x, y| Vec3::new(x as f32, y as f32, 0.0));
        assert_eq!(bitmap.color(3, 0), bitmap.color(2, 0));
        assert_eq!(bitmap.data(u32::MAX, u32::MAX), bitmap.data(2, 1));
        assert_eq!(Bitmap::from(image::RgbImage::new(4, 0)).color(1, 1), Vec4::W);
    }
}
