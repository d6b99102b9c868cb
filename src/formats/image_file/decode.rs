//! Decoding images of any format.

use crate::formats::input::{self, InputStream};
use crate::math::check_memory;
use crate::{Error, ErrorKind, Result, limits};
use image::error::ImageFormatHint;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use std::ffi::OsStr;
use std::io::{self, Cursor};
use std::path::Path;

/// Decodes an image in its own bit depth. Its content tells the format, or else its extension.
pub fn decode_image(path: &Path) -> Result<DynamicImage> {
    input::length_of_regular_file(path).map_err(|error| Error::io(path, error))?;
    let stream = input::open(path).map_err(|error| Error::io(path, error))?;
    let extension = path.extension().filter(|extension| !extension.is_empty());
    decode(stream, extension).map_err(|error| error.in_file(path))
}

/// Decodes an image whose content tells its format.
pub fn decode_bytes(bytes: &[u8]) -> Result<DynamicImage> {
    decode(input::stream(Cursor::new(bytes)), None)
}

fn decode(stream: InputStream, extension: Option<&OsStr>) -> Result<DynamicImage> {
    let decoder = open_decoder(stream, extension).map_err(with_kind)?;
    let (width, height) = decoder.dimensions();
    if width == 0 || height == 0 {
        return Err(Error::malformed("the image has no pixels"));
    }
    limits::TEXTURE_PIXELS.check(u64::from(width) * u64::from(height))?;
    check_memory(decoder.total_bytes())?;
    DynamicImage::from_decoder(decoder).map_err(with_kind)
}

fn open_decoder<'a>(
    stream: InputStream<'a>,
    extension: Option<&OsStr>,
) -> Result<impl ImageDecoder + use<'a>, ImageError> {
    let mut reader = ImageReader::new(stream);
    if let Some(format) = extension.and_then(ImageFormat::from_extension) {
        reader.set_format(format);
    }
    let mut reader = reader.with_guessed_format()?;
    reader.no_limits();
    reader.into_decoder().map_err(|error| match (&error, extension) {
        (ImageError::Unsupported(cause), Some(extension)) if cause.format_hint() == ImageFormatHint::Unknown => {
            ImageError::Unsupported(ImageFormatHint::PathExtension(extension.into()).into())
        }
        _ => error,
    })
}

fn with_kind(error: ImageError) -> Error {
    let kind = match &error {
        ImageError::IoError(cause) => kind_of_read_error(cause),
        ImageError::Unsupported(_) => ErrorKind::Unsupported,
        ImageError::Limits(_) => ErrorKind::Limit,
        _ => ErrorKind::Malformed,
    };
    Error::of_kind(kind, error)
}

/// Decoders also report a file that ends early as an I/O error, but then the system has given no code.
pub(super) fn kind_of_read_error(error: &io::Error) -> ErrorKind {
    if error.raw_os_error().is_some() { ErrorKind::Io } else { ErrorKind::Malformed }
}
