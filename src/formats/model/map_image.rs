//! The image of a texture map: what its texels say about how it is meant, and the images that are made from it.

use super::materials::phong_roughness;
use super::vertices::is_grey;
use crate::formats::files::lock;
use crate::picture::Bitmap;
use crate::picture::color::{linear_to_srgb, luminance};
use glam::Vec3;
use image::{ImageBuffer, Luma, Rgb};
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock};

/// An image is judged by a grid of texels with this many to a side.
const SAMPLES_PER_SIDE: u32 = 23;
/// At a strength of 1, a height map's white stands this share of the image's width above its black.
pub const BUMP_HEIGHT: f32 = 1.0 / 256.0;
/// An alpha that is nowhere lower is the rounding of a paint program, and not worth a cut-out.
pub const NEARLY_OPAQUE: f32 = 0.98;

/// Where a map of one number has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    /// 0 to 3 for red, green, blue and alpha.
    Stored(usize),
    Luminance,
}

impl Channel {
    pub const GREEN: Self = Self::Stored(1);
    pub const BLUE: Self = Self::Stored(2);
    pub const ALPHA: Self = Self::Stored(3);
}

/// A map's value is `base + gain * texel`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueRange {
    pub base: f32,
    pub gain: f32,
}

impl ValueRange {
    pub const UNIT: Self = Self { base: 0.0, gain: 1.0 };

    /// Whether it only scales values, by no more than `largest_gain`.
    pub fn is_factor(self, largest_gain: f32) -> bool {
        self.base == 0.0 && (0.0..=largest_gain).contains(&self.gain)
    }

    pub fn apply(self, texel: f32) -> f32 {
        (self.base + self.gain * texel).clamp(0.0, 1.0)
    }
}

/// What a model can ask of an image, and a texture cannot do as it is looked up.
#[derive(Clone, Copy, PartialEq)]
pub enum Recipe {
    /// With a range each for red, green and blue.
    Color([ValueRange; 3]),
    /// The same for the stored numbers, with no sRGB decoding.
    #[cfg(feature = "usd")]
    Data([ValueRange; 3]),
    Scalar(Channel, ValueRange),
    /// The roughness of a Phong exponent that the map multiplies.
    Roughness(Channel, ValueRange, f32),
}

pub struct MapImage {
    pub bitmap: Arc<Bitmap>,
    /// Whether a sample of its texels has no hue.
    pub looks_grey: bool,
    /// Whether it has the colours of a tangent-space normal map.
    pub holds_normals: bool,
    is_grey: OnceLock<bool>,
    alpha_range: OnceLock<RangeInclusive<f32>>,
    baked: Mutex<Vec<(Recipe, Arc<Bitmap>)>>,
}

impl MapImage {
    pub fn new(bitmap: Arc<Bitmap>) -> Self {
        let size = bitmap.size();
        // An atlas may be mostly blank, so only texels that have a hue count.
        let mut colored = 0;
        let mut like_normals = 0;
        for row in 0..SAMPLES_PER_SIDE {
            for column in 0..SAMPLES_PER_SIDE {
                let texel = bitmap.data(cell_centre(column, size.x), cell_centre(row, size.y)).truncate();
                if !is_grey(texel) {
                    colored += 1;
                    like_normals += u32::from(is_encoded_normal(texel));
                }
            }
        }
        Self {
            bitmap,
            looks_grey: colored == 0,
            holds_normals: 4 * like_normals > 3 * colored,
            is_grey: OnceLock::new(),
            alpha_range: OnceLock::new(),
            baked: Mutex::default(),
        }
    }

    /// The least and the greatest alpha of its texels.
    pub fn alpha_range(&self) -> &RangeInclusive<f32> {
        self.alpha_range.get_or_init(|| {
            if !self.bitmap.has_alpha() {
                return 1.0..=1.0;
            }
            let mut least = f32::MAX;
            let mut greatest = 0.0_f32;
            for y in 0..self.bitmap.size().y {
                for x in 0..self.bitmap.size().x {
                    let alpha = self.bitmap.data(x, y).w;
                    least = least.min(alpha);
                    greatest = greatest.max(alpha);
                }
            }
            least..=greatest
        })
    }

    /// Where a channel is stored, if it is. Any colour channel holds the luminance of a grey image.
    pub fn stored_channel(&self, channel: Channel) -> Option<usize> {
        let size = self.bitmap.size();
        let is_grey_row = |y: u32| (0..size.x).all(|x| is_grey(self.bitmap.data(x, y).truncate()));
        match channel {
            Channel::Stored(index) => Some(index),
            Channel::Luminance => self.is_grey.get_or_init(|| (0..size.y).all(is_grey_row)).then_some(0),
        }
    }

    /// Makes an image from this one, or shares the one that was made before.
    pub fn baked(&self, recipe: Recipe) -> Arc<Bitmap> {
        let mut baked = lock(&self.baked);
        if let Some((_, bitmap)) = baked.iter().find(|(earlier, _)| *earlier == recipe) {
            return Arc::clone(bitmap);
        }
        let bitmap = Arc::new(match recipe {
            Recipe::Color(ranges) => {
                self.bake_rgb(&|x, y, channel| linear_to_srgb(ranges[channel].apply(self.bitmap.color(x, y)[channel])))
            }
            #[cfg(feature = "usd")]
            Recipe::Data(ranges) => {
                self.bake_rgb(&|x, y, channel| ranges[channel].apply(self.bitmap.data(x, y)[channel]))
            }
            Recipe::Scalar(channel, range) => self.bake_scalar(channel, &|texel| range.apply(texel)),
            Recipe::Roughness(channel, range, exponent) => {
                self.bake_scalar(channel, &|texel| phong_roughness(exponent * range.apply(texel)))
            }
        });
        baked.push((recipe, Arc::clone(&bitmap)));
        bitmap
    }

    fn bake_rgb(&self, value: &dyn Fn(u32, u32, usize) -> f32) -> Bitmap {
        let size = self.bitmap.size();
        let texel = |x, y| Rgb([0, 1, 2].map(|channel| sixteen_bits(value(x, y, channel))));
        ImageBuffer::from_fn(size.x, size.y, texel).into()
    }

    fn bake_scalar(&self, channel: Channel, value: &dyn Fn(f32) -> f32) -> Bitmap {
        let size = self.bitmap.size();
        let stored = |x, y| match channel {
            Channel::Stored(index) => self.bitmap.data(x, y)[index],
            Channel::Luminance => luminance(self.bitmap.data(x, y).truncate()),
        };
        ImageBuffer::from_fn(size.x, size.y, |x, y| Luma([sixteen_bits(value(stored(x, y)))])).into()
    }
}

fn sixteen_bits(unit: f32) -> u16 {
    (unit * 65535.0 + 0.5) as u16
}

/// The texel in the middle of a cell of the grid, along a side of this length.
fn cell_centre(cell: u32, length: u32) -> u32 {
    (u64::from(2 * cell + 1) * u64::from(length) / u64::from(2 * SAMPLES_PER_SIDE)) as u32
}

fn is_encoded_normal(texel: Vec3) -> bool {
    let length = (texel * 2.0 - 1.0).length();
    texel.z > 0.5 && (length - 1.0).abs() < 0.25
}
