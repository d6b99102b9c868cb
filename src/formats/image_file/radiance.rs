//! Radiance pictures. The `image` crate decodes the scan lines, but takes only the commonest header.

use super::primaries::{ColorSpace, convert_colors};
use super::reading::{decoder_error, read_error, run_decoder};
use crate::formats::input::{self, InputStream};
use crate::{Error, Result};
use bstr::ByteSlice;
use glam::{DVec2, DVec3, Mat3};
use image::DynamicImage;
use image::codecs::hdr::HdrDecoder;
use image::metadata::Orientation;
use std::io::{BufRead, Cursor, Read};

/// XYZE is in lumens and RGBE in watts, with this many of the one to the other.
const WHITE_EFFICACY: f64 = 179.0;

pub fn decode(mut stream: InputStream) -> Result<DynamicImage> {
    let header = RadianceHeader::read(&mut stream)?;
    let resolution = Resolution::parse(&read_line(&mut stream)?)?;

    let mut plain_file = format!("#?RADIANCE\n\n-Y {} +X {}\n", resolution.lines, resolution.line_length).into_bytes();
    stream.read_to_end(&mut plain_file).map_err(read_error)?;
    let decoder = HdrDecoder::new(input::stream(Cursor::new(plain_file))).map_err(decoder_error)?;
    let mut pixels = run_decoder(Box::new(decoder))?.into_rgb32f();

    convert_colors(&mut pixels, 3, header.to_radiance());
    let mut image = DynamicImage::from(pixels);
    image.apply_orientation(resolution.orientation);
    Ok(image)
}

struct RadianceHeader {
    is_xyz: bool,
    space: ColorSpace,
    /// What each channel has been multiplied by: the product of all `EXPOSURE` and `COLORCORR` lines.
    gains: DVec3,
}

impl RadianceHeader {
    fn read(stream: &mut InputStream) -> Result<Self> {
        let mut header = Self { is_xyz: false, space: ColorSpace::REC_709, gains: DVec3::ONE };
        loop {
            let line = read_line(stream)?;
            if line.is_empty() {
                return Ok(header);
            }
            // An indented line is the history of another picture, from which this one was made.
            if let Some((name, value)) = line.split_once_str("=") {
                header.set(name, value.trim_ascii())?;
            }
        }
    }

    fn set(&mut self, name: &[u8], value: &[u8]) -> Result<()> {
        let numbers: Vec<f64> = value.fields().map_while(|word| word.to_str().ok()?.parse().ok()).collect();
        match (name, &numbers[..]) {
            (b"FORMAT", _) => self.is_xyz = is_xyz_format(value)?,
            (b"EXPOSURE", &[gain]) => self.add_gains(DVec3::splat(gain)),
            (b"COLORCORR", &[red, green, blue]) => self.add_gains(DVec3::new(red, green, blue)),
            (b"PRIMARIES", &[rx, ry, gx, gy, bx, by, wx, wy]) => {
                let space = ColorSpace::new([rx, ry, gx, gy, bx, by], DVec2::new(wx, wy));
                if space.is_usable() {
                    self.space = space;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Some programs write `EXPOSURE=0` for none.
    fn add_gains(&mut self, gains: DVec3) {
        if gains.is_finite() && gains.min_element() > 0.0 {
            self.gains *= gains;
        }
    }

    /// From stored values to radiance in Rec. 709.
    fn to_radiance(&self) -> Mat3 {
        let space = if self.is_xyz { ColorSpace::XYZ } else { self.space };
        let gains = if self.is_xyz { self.gains * WHITE_EFFICACY } else { self.gains };
        space.to_rec_709(space.white) * Mat3::from_diagonal(gains.recip().as_vec3())
    }
}

fn is_xyz_format(format: &[u8]) -> Result<bool> {
    match format {
        b"32-bit_rle_rgbe" => Ok(false),
        b"32-bit_rle_xyze" => Ok(true),
        _ => Err(Error::unsupported("a Radiance picture must have the format 32-bit_rle_rgbe or 32-bit_rle_xyze")),
    }
}

/// A line such as `-Y 512 +X 1024`: the axis across the scan lines, and then the one along them. +Y is up.
struct Resolution {
    lines: u32,
    line_length: u32,
    orientation: Orientation,
}

impl Resolution {
    fn parse(line: &[u8]) -> Result<Self> {
        let parsed = line.to_str().ok().and_then(Self::from_words);
        parsed.ok_or_else(|| Error::malformed("the header is not followed by a size, such as `-Y 512 +X 1024`"))
    }

    fn from_words(line: &str) -> Option<Self> {
        let mut words = line.split_ascii_whitespace();
        let across = words.next()?;
        let lines = words.next()?.parse().ok()?;
        let along = words.next()?;
        let line_length = words.next()?.parse().ok()?;
        let orientation = match (across, along) {
            ("-Y", "+X") => Orientation::NoTransforms,
            ("-Y", "-X") => Orientation::FlipHorizontal,
            ("+Y", "-X") => Orientation::Rotate180,
            ("+Y", "+X") => Orientation::FlipVertical,
            ("+X", "-Y") => Orientation::Rotate90FlipH,
            ("-X", "-Y") => Orientation::Rotate90,
            ("-X", "+Y") => Orientation::Rotate270FlipH,
            ("+X", "+Y") => Orientation::Rotate270,
            _ => return None,
        };
        Some(Self { lines, line_length, orientation })
    }
}

fn read_line(stream: &mut InputStream) -> Result<Vec<u8>> {
    let mut line = Vec::new();
    stream.read_until(b'\n', &mut line).map_err(read_error)?;
    if line.pop() != Some(b'\n') {
        return Err(Error::malformed("the file ends before the header of a Radiance picture does"));
    }
    line.pop_if(|last| *last == b'\r');
    Ok(line)
}
