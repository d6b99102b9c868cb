//! What every decoder relies on.

use crate::math::check_memory;
use crate::{Error, ErrorKind, Result, limits};
use image::{DynamicImage, ImageDecoder, ImageError};
use std::io;

/// Refuses an image that is empty or too large, before memory is taken for it.
pub fn check_size(width: u64, height: u64, bytes_per_pixel: usize) -> Result<()> {
    let area = width.saturating_mul(height);
    if area == 0 {
        return Err(Error::malformed("the image has no pixels"));
    }
    limits::TEXTURE_PIXELS.check(area)?;
    check_memory(area.saturating_mul(bytes_per_pixel as u64))?;
    Ok(())
}

/// Runs one of the `image` crate's decoders.
pub fn run_decoder(decoder: Box<dyn ImageDecoder + '_>) -> Result<DynamicImage> {
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into(), decoder.color_type().bytes_per_pixel().into())?;
    DynamicImage::from_decoder(decoder).map_err(decoder_error)
}

pub fn decoder_error(error: ImageError) -> Error {
    let kind = match error {
        ImageError::IoError(cause) => return read_error(cause),
        ImageError::Unsupported(_) => ErrorKind::Unsupported,
        ImageError::Limits(_) => ErrorKind::Limit,
        _ => ErrorKind::Malformed,
    };
    Error::of_kind(kind, error)
}

/// Decoders also report a file that ends early as an I/O error, but then the system has given no code.
pub fn read_error(error: io::Error) -> Error {
    let kind = if error.raw_os_error().is_some() { ErrorKind::Io } else { ErrorKind::Malformed };
    Error::of_kind(kind, error)
}
