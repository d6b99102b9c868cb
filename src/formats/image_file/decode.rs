//! Decoding images of any format. Textures, skies and compared images all come this way.

use super::reading::{decoder_error, read_error, run_decoder};
use super::{exr_picture, ktx2, pfm, radiance, tiff_input};
use crate::formats::input::{self, InputStream};
use crate::formats::output::has_extension;
use crate::{Error, Result};
use image::{DynamicImage, ImageFormat, ImageReader};
use std::ffi::OsStr;
use std::io::{BufRead, Cursor};
use std::path::Path;

/// Decodes an image in its own bit depth. Its content tells the format, or else its extension.
///
/// Floats are linear Rec. 709 with premultiplied alpha, and integers are as stored, with straight alpha. Of an EXR
/// file with several layers or views, the main one is read.
pub fn decode_image(path: &Path) -> Result<DynamicImage> {
    input::length_of_regular_file(path).map_err(|error| Error::io(path, error))?;
    let stream = input::open(path).map_err(|error| Error::io(path, error))?;
    decode_named(stream, path)
}

/// Like [`decode_image`], for a file that is open.
pub fn decode_named(stream: InputStream, path: &Path) -> Result<DynamicImage> {
    let extension = path.extension().filter(|extension| !extension.is_empty());
    decode(stream, extension).map_err(|error| error.in_file(path))
}

/// Decodes an image whose content tells its format.
pub fn decode_bytes(bytes: &[u8]) -> Result<DynamicImage> {
    // TGA has no signature, but few values are allowed for its kinds of palette and image.
    let may_be_tga = matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]);
    decode(input::stream(Cursor::new(bytes)), may_be_tga.then_some(OsStr::new("tga")))
}

/// Whether the extension is that of a format which can be read.
pub fn is_image(path: &Path) -> bool {
    let is_read = |format| matches!(format, ImageFormat::OpenExr | ImageFormat::Tiff) || format.reading_enabled();
    ImageFormat::from_path(path).is_ok_and(is_read) || has_extension(path, "pfm")
}

fn decode(mut stream: InputStream, extension: Option<&OsStr>) -> Result<DynamicImage> {
    let start = stream.fill_buf().map_err(read_error)?;
    if pfm::has_signature(start) {
        return pfm::decode(stream);
    }
    if ktx2::has_signature(start) {
        return ktx2::decode(stream);
    }
    let Some(format) = format_by_content(start).or(extension.and_then(ImageFormat::from_extension)) else {
        return Err(unknown_format(extension));
    };
    match format {
        ImageFormat::OpenExr => exr_picture::decode(stream),
        ImageFormat::Hdr => radiance::decode(stream),
        ImageFormat::Tiff => tiff_input::decode(stream),
        _ => {
            let mut reader = ImageReader::with_format(stream, format);
            reader.no_limits();
            run_decoder(Box::new(reader.into_decoder().map_err(decoder_error)?))
        }
    }
}

pub(super) fn format_by_content(start: &[u8]) -> Option<ImageFormat> {
    match start {
        // Any program's name may follow.
        [b'#', b'?', ..] => Some(ImageFormat::Hdr),
        // BigTIFF.
        [b'I', b'I', 43, 0, ..] | [b'M', b'M', 0, 43, ..] => Some(ImageFormat::Tiff),
        _ => image::guess_format(start).ok(),
    }
}

fn unknown_format(extension: Option<&OsStr>) -> Error {
    let named = extension.map(|extension| format!(" `.{}`", extension.display())).unwrap_or_default();
    let known = "PNG, JPEG, TGA, BMP, GIF, TIFF, WebP, PNM, PFM, KTX2, Radiance HDR and OpenEXR";
    Error::unsupported(format!("unknown image format{named}; the known ones are {known}"))
}
