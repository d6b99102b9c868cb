//! What the samples of a TIFF image mean, by its tags. Sections are those of TIFF 6.0.

use super::reading::read_error;
use crate::formats::input::InputStream;
use crate::{Error, ErrorKind, Result};
use glam::{Vec3, Vec4};
use tiff::TiffError;
use tiff::decoder::ifd::Value;
use tiff::tags::{CompressionMethod, ExtraSamples, PhotometricInterpretation, SampleFormat, Tag};

const YCBCR_COEFFICIENTS: Tag = Tag::Unknown(529);
const REFERENCE_BLACK_WHITE: Tag = Tag::Unknown(532);

pub type TiffDecoder<'a> = tiff::decoder::Decoder<InputStream<'a>>;

pub struct TiffColor {
    /// To a pixel.
    pub samples: usize,
    /// To a sample.
    pub bits: usize,
    pub is_float: bool,
    /// Whether each sample of a pixel is in a plane of its own.
    pub is_planar: bool,
    model: ColorModel,
    alpha: Option<AlphaSample>,
}

enum ColorModel {
    WhiteIsZero,
    BlackIsZero,
    Rgb,
    Palette(Vec<Vec3>),
    Cmyk,
    YCbCr(YCbCr),
}

#[derive(Clone, Copy)]
struct AlphaSample {
    index: usize,
    is_premultiplied: bool,
}

impl TiffColor {
    pub fn read(decoder: &mut TiffDecoder) -> Result<Self> {
        let samples = usize::from(first_number(decoder, Tag::SamplesPerPixel, 1)?);
        let bits = usize::from(first_number(decoder, Tag::BitsPerSample, 1)?);
        if !matches!(bits, 1 | 2 | 4 | 8 | 16 | 32 | 64) {
            return Err(Error::unsupported(format!("samples of {bits} bits cannot be read")));
        }
        if first_number(decoder, Tag::FillOrder, 1)? != 1 {
            return Err(Error::unsupported("bytes that are filled from their lowest bit cannot be read"));
        }
        let model = ColorModel::read(decoder, bits)?;
        if samples < model.samples() {
            return Err(Error::malformed(format!("pixels of {samples} samples are too few for their colours")));
        }
        let alpha = AlphaSample::find(&numbers(decoder, Tag::ExtraSamples)?, model.samples(), samples);
        let is_float = first_number(decoder, Tag::SampleFormat, 1)? == SampleFormat::IEEEFP.to_u16();
        let is_planar = first_number(decoder, Tag::PlanarConfiguration, 1)? == 2;
        Ok(Self { samples, bits, is_float, is_planar, model, alpha })
    }

    pub fn is_grey(&self) -> bool {
        matches!(self.model, ColorModel::WhiteIsZero | ColorModel::BlackIsZero)
    }

    pub fn has_alpha(&self) -> bool {
        self.alpha.is_some()
    }

    /// A pixel from its samples, which run to 1. As in other formats, floats come premultiplied and integers do not.
    #[inline]
    pub fn to_rgba(&self, samples: &[f32]) -> Vec4 {
        let color = match &self.model {
            ColorModel::WhiteIsZero => Vec3::splat(1.0 - samples[0]),
            ColorModel::BlackIsZero => Vec3::splat(samples[0]),
            ColorModel::Rgb => Vec3::from_slice(samples),
            ColorModel::Palette(colors) => {
                let last = colors.len() - 1;
                colors[((samples[0] * last as f32 + 0.5) as usize).min(last)]
            }
            ColorModel::Cmyk => (1.0 - Vec3::from_slice(samples)) * (1.0 - samples[3]),
            ColorModel::YCbCr(encoding) => encoding.to_rgb(Vec3::from_slice(samples)),
        };
        let Some(AlphaSample { index, is_premultiplied }) = self.alpha else { return color.extend(1.0) };
        let alpha = samples[index];
        match (self.is_float, is_premultiplied) {
            (true, false) => (color * alpha).extend(alpha),
            (false, true) if alpha > 0.0 => (color / alpha).extend(alpha),
            _ => color.extend(alpha),
        }
    }
}

impl ColorModel {
    fn read(decoder: &mut TiffDecoder, bits: usize) -> Result<Self> {
        use PhotometricInterpretation as Stated;
        match Stated::from_u16(first_number(decoder, Tag::PhotometricInterpretation, 1)?) {
            Some(Stated::WhiteIsZero) => Ok(Self::WhiteIsZero),
            Some(Stated::BlackIsZero | Stated::TransparencyMask) => Ok(Self::BlackIsZero),
            Some(Stated::RGB) => Ok(Self::Rgb),
            Some(Stated::RGBPalette) => read_palette(decoder, bits).map(Self::Palette),
            Some(Stated::CMYK) => Ok(Self::Cmyk),
            Some(Stated::YCbCr) => YCbCr::read(decoder, bits).map(Self::YCbCr),
            _ => Err(Error::unsupported("L*a*b* colours cannot be read: save the image as RGB")),
        }
    }

    fn samples(&self) -> usize {
        match self {
            Self::WhiteIsZero | Self::BlackIsZero | Self::Palette(_) => 1,
            Self::Rgb | Self::YCbCr(_) => 3,
            Self::Cmyk => 4,
        }
    }
}

impl AlphaSample {
    /// `extras` tells what the last samples of a pixel are.
    fn find(extras: &[u16], color_samples: usize, samples: usize) -> Option<Self> {
        // Older programs add alpha without saying so.
        if extras.is_empty() && samples == color_samples + 1 {
            return Some(Self { index: color_samples, is_premultiplied: false });
        }
        let associated = ExtraSamples::AssociatedAlpha.to_u16();
        let unassociated = ExtraSamples::UnassociatedAlpha.to_u16();
        let extra = extras.iter().position(|&kind| kind == associated || kind == unassociated)?;
        let index = samples.checked_sub(extras.len())? + extra;
        Some(Self { index, is_premultiplied: extras[extra] == associated })
    }
}

/// The map holds all reds, then all greens, then all blues (section 5).
fn read_palette(decoder: &mut TiffDecoder, bits: usize) -> Result<Vec<Vec3>> {
    let map = numbers(decoder, Tag::ColorMap)?;
    if bits > 16 || map.len() != 3 << bits {
        return Err(Error::malformed("the palette does not have a colour for each index"));
    }
    // Programs make 16 bits of 8 by a factor of 257 or of 256, and old ones not at all.
    let shift = if map.iter().all(|&value| value < 256) { 0 } else { 8 };
    let count = map.len() / 3;
    let channel = |channel: usize, index: usize| f32::from(map[channel * count + index] >> shift) / 255.0;
    Ok((0..count).map(|index| Vec3::new(channel(0, index), channel(1, index), channel(2, index))).collect())
}

/// Luma and two colour differences (sections 20 and 21).
struct YCbCr {
    /// The shares of red, green and blue in luma.
    weights: Vec3,
    /// The samples that stand for 0.
    zero: Vec3,
    /// From samples to luma of 0 to 1, and differences of about -0.5 to 0.5.
    scale: Vec3,
}

impl YCbCr {
    fn read(decoder: &mut TiffDecoder, bits: usize) -> Result<Self> {
        let largest = (u64::MAX >> (64 - bits)) as f32;
        let middle = (largest + 1.0) / 2.0;
        let zero = Vec3::new(0.0, middle, middle) / largest;
        let mut encoding = Self { weights: Vec3::new(0.299, 0.587, 0.114), zero, scale: Vec3::ONE };
        // JPEG has fixed weights and ranges, and its decoder undoes subsampling.
        if first_number(decoder, Tag::Compression, 1)? == CompressionMethod::ModernJPEG.to_u16() {
            return Ok(encoding);
        }
        if numbers(decoder, Tag::ChromaSubsampling)? != [1, 1] {
            return Err(Error::unsupported("subsampled YCbCr can be read only with JPEG compression: save it as RGB"));
        }
        if let Some(weights) = rationals(decoder, YCBCR_COEFFICIENTS) {
            encoding.weights = Vec3::from(weights);
        }
        if let Some([y_black, y_white, cb_black, cb_white, cr_black, cr_white]) =
            rationals(decoder, REFERENCE_BLACK_WHITE)
        {
            let black = Vec3::new(y_black, cb_black, cr_black);
            let white = Vec3::new(y_white, cb_white, cr_white);
            encoding.zero = black / largest;
            encoding.scale = Vec3::new(largest, middle - 1.0, middle - 1.0) / (white - black);
        }
        Ok(encoding)
    }

    #[inline]
    fn to_rgb(&self, samples: Vec3) -> Vec3 {
        let [luma, cb, cr] = ((samples - self.zero) * self.scale).to_array();
        let red = luma + cr * (2.0 - 2.0 * self.weights.x);
        let blue = luma + cb * (2.0 - 2.0 * self.weights.z);
        let green = (luma - self.weights.x * red - self.weights.z * blue) / self.weights.y;
        Vec3::new(red, green, blue)
    }
}

/// The values of a tag, which are none if it is absent.
fn numbers(decoder: &mut TiffDecoder, tag: Tag) -> Result<Vec<u16>> {
    Ok(decoder.find_tag_unsigned_vec(tag).map_err(tiff_error)?.unwrap_or_default())
}

fn first_number(decoder: &mut TiffDecoder, tag: Tag, default: u16) -> Result<u16> {
    Ok(numbers(decoder, tag)?.first().copied().unwrap_or(default))
}

fn rationals<const N: usize>(decoder: &mut TiffDecoder, tag: Tag) -> Option<[f32; N]> {
    let Value::List(values) = decoder.find_tag(tag).ok()?? else { return None };
    let mut numbers = [0.0; N];
    for (index, number) in numbers.iter_mut().enumerate() {
        let &Value::Rational(numerator, denominator @ 1..) = values.get(index)? else { return None };
        *number = numerator as f32 / denominator as f32;
    }
    Some(numbers)
}

pub fn tiff_error(error: TiffError) -> Error {
    match error {
        TiffError::IoError(cause) => read_error(cause),
        TiffError::UnsupportedError(_) => Error::unsupported(error),
        TiffError::LimitsExceeded => Error::of_kind(ErrorKind::Limit, error),
        _ => Error::malformed(error),
    }
}
