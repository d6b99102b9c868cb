//! Portable float maps: four words of text, and then rows of floats from the bottom up.

use super::reading::read_error;
use crate::formats::input::InputStream;
use crate::{Error, Result, limits};
use image::{DynamicImage, Rgb, Rgb32FImage};
use std::io::Read;

pub fn has_signature(start: &[u8]) -> bool {
    matches!(start, [b'P', b'F' | b'f', space, ..] if space.is_ascii_whitespace())
}

pub fn decode(mut stream: InputStream) -> Result<DynamicImage> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map_err(read_error)?;
    let mut rest = &bytes[..];
    let channels = if word::<String>(&mut rest)? == "PF" { 3 } else { 1 };
    let width: u32 = word(&mut rest)?;
    let height: u32 = word(&mut rest)?;
    // Its sign gives the byte order.
    let scale: f32 = word(&mut rest)?;
    let pixels = u64::from(width) * u64::from(height);
    limits::TEXTURE_PIXELS.check(pixels)?;
    if pixels == 0 || !scale.is_normal() {
        return Err(Error::malformed("the header of the PFM image has a size or a scale of 0"));
    }
    // The header's last line may end in one byte or two.
    let start = rest.len().checked_sub(pixels as usize * channels * 4).filter(|&start| start > 0);
    let start = start.ok_or_else(|| Error::malformed("the PFM image ends too soon"))?;
    let (numbers, _) = rest[if start == 2 && rest.starts_with(b"\r\n") { 2 } else { 1 }..].as_chunks::<4>();
    let number = |index: usize| {
        scale.abs() * if scale < 0.0 { f32::from_le_bytes(numbers[index]) } else { f32::from_be_bytes(numbers[index]) }
    };
    let pixel = |x: u32, y: u32| {
        let first = ((height - 1 - y) as usize * width as usize + x as usize) * channels;
        Rgb([0, 1, 2].map(|channel| number(first + channel % channels)))
    };
    Ok(Rgb32FImage::from_fn(width, height, pixel).into())
}

/// Takes the next word of the header, and leaves the space after it.
fn word<T: std::str::FromStr>(rest: &mut &[u8]) -> Result<T> {
    *rest = rest.trim_ascii_start();
    let word = rest.split_off(..rest.iter().position(u8::is_ascii_whitespace).unwrap_or(0)).unwrap_or_default();
    let parsed = str::from_utf8(word).ok().and_then(|word| word.parse().ok());
    parsed.ok_or_else(|| Error::malformed("the header of the PFM image needs a width, a height and a scale"))
}

#[cfg(test)]
mod tests {
    use crate::formats::image_file::decode::decode_bytes;

    #[test]
    fn rows_go_upwards_in_either_byte_order() {
        let grey = [&b"Pf\n1 2\n-2.0\n"[..], [1.0, 2.0].map(f32::to_le_bytes).as_flattened()].concat();
        assert_eq!(decode_bytes(&grey).unwrap().into_rgb32f().into_raw(), [4.0, 4.0, 4.0, 2.0, 2.0, 2.0]);
        let color = [&b"PF\r\n1 1\r\n1\r\n"[..], [1.0, 2.0, 3.0].map(f32::to_be_bytes).as_flattened()].concat();
        assert_eq!(decode_bytes(&color).unwrap().into_rgb32f().into_raw(), [1.0, 2.0, 3.0]);
        assert!((3..grey.len()).all(|length| decode_bytes(&grey[..length]).is_err()));
    }
}
