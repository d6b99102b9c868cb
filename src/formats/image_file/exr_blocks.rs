//! Decompressing a block of an OpenEXR file with the `exr` crate, which expects every channel at every pixel.

use super::reading::read_error;
use crate::{Error, Result};
use exr::meta::BlockDescription;
use exr::meta::attribute::ChannelList;
use exr::meta::header::Header;
use exr::prelude::{ChannelDescription, Compression, IntegerBounds, SampleType, Text, Vec2};

/// B44 packs squares of this many halves to a side.
const B44_SIDE: usize = 4;

/// Has the `exr` crate check all of a header but its sampling, and checks that.
pub fn check_sampling(header: &Header) -> Result<()> {
    let window = header.data_window();
    let mut unsampled = header.clone();
    for channel in &mut unsampled.channels.list {
        let Vec2(across @ 1..=2, down @ 1..=2) = std::mem::replace(&mut channel.sampling, Vec2(1, 1)) else {
            return Err(Error::unsupported("channels must have a sample at every pixel, or at every second one"));
        };
        let fits_across = window.position.x() % across as i32 == 0 && window.size.x().is_multiple_of(across);
        let fits_down = window.position.y() % down as i32 == 0 && window.size.y().is_multiple_of(down);
        let is_subsampled_tile = across * down > 1 && header.blocks != BlockDescription::ScanLines;
        if !fits_across || !fits_down || is_subsampled_tile {
            return Err(Error::malformed("a subsampled channel does not fit the data window"));
        }
    }
    unsampled.validate(false, &mut false, false).map_err(exr_error)
}

/// Whether a channel has samples in a row of pixels.
pub fn has_line(channel: &ChannelDescription, y: i32) -> bool {
    y % channel.sampling.y() as i32 == 0
}

/// For each row of a block, a line of each channel that has one there, in native byte order.
pub fn decompress(header: &Header, compressed: Vec<u8>, bounds: IntegerBounds) -> Result<Vec<u8>> {
    let mut length = 0;
    for channel in &header.channels.list {
        let rows = (bounds.position.y()..bounds.end().y()).filter(|&y| has_line(channel, y)).count();
        length += rows * bounds.size.width() / channel.sampling.x() * channel.sample_type.bytes_per_sample();
    }
    let area = bounds.size.area();
    if length == area * header.channels.bytes_per_pixel {
        return run_decompressor(header, compressed, bounds);
    }
    let is_b44 = matches!(header.compression, Compression::B44 | Compression::B44A);
    if is_b44 && compressed.len() != length {
        return decompress_b44(header, &compressed, bounds);
    }
    if length == 0 || !length.is_multiple_of(area) {
        return Err(Error::unsupported("subsampled channels can be read only as luminance and chroma"));
    }
    // The other decompressors follow each channel's sampling, and take only the block's length from this figure.
    let mut header = header.clone();
    header.channels.bytes_per_pixel = length / area;
    run_decompressor(&header, compressed, bounds)
}

fn run_decompressor(header: &Header, compressed: Vec<u8>, bounds: IntegerBounds) -> Result<Vec<u8>> {
    header.compression.decompress_image_section_from_le(header, compressed, bounds, false).map_err(exr_error)
}

/// B44 stores one channel after another, so each can be decompressed as an image of its own.
fn decompress_b44(header: &Header, mut compressed: &[u8], bounds: IntegerBounds) -> Result<Vec<u8>> {
    let mut planes = Vec::new();
    for channel in &header.channels.list {
        planes.push(B44Plane::take(&mut compressed, channel, bounds.size)?);
    }
    let mut lines = Vec::new();
    for y in 0..bounds.size.height() {
        for (channel, plane) in header.channels.list.iter().zip(&planes) {
            if has_line(channel, y as i32) {
                let start = y / channel.sampling.y() * plane.row_bytes;
                let length = bounds.size.width() / channel.sampling.x() * channel.sample_type.bytes_per_sample();
                lines.extend_from_slice(&plane.samples[start..start + length]);
            }
        }
    }
    Ok(lines)
}

/// One channel of a block, padded to whole squares.
struct B44Plane {
    samples: Vec<u8>,
    row_bytes: usize,
}

impl B44Plane {
    /// Reads it off the front of `compressed`.
    fn take(compressed: &mut &[u8], channel: &ChannelDescription, block_size: Vec2<usize>) -> Result<Self> {
        let mut size = channel.subsampled_resolution(block_size);
        // Only halves are packed.
        let mut length = size.area() * channel.sample_type.bytes_per_sample();
        if channel.sample_type == SampleType::F16 {
            size = Vec2(size.x().next_multiple_of(B44_SIDE), size.y().next_multiple_of(B44_SIDE));
            length = 0;
            for _ in 0..size.area() / B44_SIDE.pow(2) {
                let is_flat = compressed.get(length + 2).is_some_and(|&shift| shift >> 2 >= 13);
                length += if is_flat { 3 } else { 14 };
            }
        }
        let packed =
            compressed.split_off(..length).ok_or_else(|| Error::malformed("a block of pixels is too short"))?;

        let mut header = Header::new(Text::default(), size, Default::default());
        let unsampled = ChannelDescription { sampling: Vec2(1, 1), ..channel.clone() };
        header.channels = ChannelList::new([unsampled].into_iter().collect());
        header.compression = Compression::B44A;
        header.blocks = BlockDescription::ScanLines;
        let samples = run_decompressor(&header, packed.to_vec(), IntegerBounds::from_dimensions(size))?;
        Ok(Self { samples, row_bytes: size.width() * channel.sample_type.bytes_per_sample() })
    }
}

pub fn exr_error(error: exr::error::Error) -> Error {
    match error {
        exr::error::Error::Io(cause) => read_error(cause),
        exr::error::Error::NotSupported(_) => Error::unsupported(error),
        // This is all that the crate says of a method that is newer than it is.
        exr::error::Error::Invalid(message) if message.contains("compression attribute") => {
            Error::unsupported("the compression is unknown: save the file with ZIP, PIZ or DWA")
        }
        _ => Error::malformed(error),
    }
}
