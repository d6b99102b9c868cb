//! The ways in which a picture can be stored.

use crate::picture::Tone;
use crate::{Error, Result};
use std::path::Path;

/// A format that pictures can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Tone-mapped sRGB, with straight alpha.
    Png,
    /// Tone-mapped sRGB. It has no alpha, so a transparent background is black.
    Jpeg,
    /// Linear radiance in 32-bit floats, with premultiplied alpha and any further layers.
    Exr,
}

impl Format {
    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("jpg" | "jpeg") => Ok(Self::Jpeg),
            Some("exr") => Ok(Self::Exr),
            _ => Err(Error::invalid("unknown picture format: the name must end in .png, .jpg or .exr").in_file(path)),
        }
    }
}

/// How a picture is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Encoding {
    /// Exposure, and the curve for formats of limited range.
    pub tone: Tone,
    /// Whether a PNG file has 16 bits per channel.
    pub sixteen_bit: bool,
}
