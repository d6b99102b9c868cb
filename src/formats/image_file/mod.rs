//! Picture files: writing PNG, JPEG and OpenEXR, and reading those and more.

pub(super) mod decode;
pub(super) mod exr;
mod exr_blocks;
pub(super) mod exr_input;
mod exr_layers;
mod exr_picture;
mod format;
pub(crate) mod further_parts;
mod ktx2;
mod pfm;
pub(super) mod png;
pub(super) mod primaries;
mod radiance;
mod reading;
mod tiff_color;
mod tiff_input;

pub use decode::decode_image as load;
pub(crate) use decode::is_image;
pub use format::{Encoding, Format};
pub use png::save_animation;

use super::output::{OutputFile, check_writable, write_atomically};
use crate::picture::{Picture, Tone};
use crate::{Error, Result};
use image::codecs::jpeg::JpegEncoder;
use std::io;
use std::path::Path;

/// High enough that a render's fine noise shows no blocks.
const JPEG_QUALITY: u8 = 95;

/// Fails now if [`save`] could not write to `path` later, and says which format it would write.
pub fn check_output(path: &Path) -> Result<Format> {
    let format = Format::of(path)?;
    check_writable(path)?;
    Ok(format)
}

/// Writes a picture atomically, in the format that the extension names. A picture is refused if it is empty, or if its
/// pixels, layers or backdrop do not match its size.
pub fn save(path: &Path, picture: &Picture, encoding: Encoding) -> Result<()> {
    let format = Format::of(path)?;
    picture.validate().map_err(|error| error.in_file(path))?;
    write_atomically(path, |file| match format {
        Format::Png => png::write(file, picture, encoding),
        Format::Jpeg => write_jpeg(file, picture, encoding.tone),
        Format::Exr => exr::write_picture(file, picture, encoding.tone.gain()),
    })
}

fn write_jpeg(file: &mut OutputFile, picture: &Picture, tone: Tone) -> io::Result<()> {
    let mut encoder = JpegEncoder::new_with_quality(file, JPEG_QUALITY);
    encoder.encode_image(&picture.to_rgb8(tone)).map_err(|error| match error {
        image::ImageError::IoError(cause) => cause,
        refusal => io::Error::other(Error::invalid(refusal)),
    })
}

#[cfg(test)]
mod tests;
