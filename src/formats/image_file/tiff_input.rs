//! TIFF files. The `tiff` crate decompresses their samples, and [`super::tiff_color`] says what those mean.

use super::reading::{check_size, read_error};
use super::tiff_color::{TiffColor, TiffDecoder, tiff_error};
use crate::formats::input::{self, InputStream};
use crate::{Error, Result};
use exr::prelude::f16;
use glam::{UVec2, Vec4};
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer};
use std::io::{Cursor, Read};
use tiff::decoder::{ChunkType, DecodingResult, Limits};
use tiff::tags::{PhotometricInterpretation, Tag, Type};

pub fn decode(mut stream: InputStream) -> Result<DynamicImage> {
    let mut file = Vec::new();
    stream.read_to_end(&mut file).map_err(read_error)?;
    decode_first_page(&mut file)
}

/// The pages after the first, each decoded when it is asked for.
pub fn further_pages(mut file: Vec<u8>) -> Result<impl Iterator<Item = Result<DynamicImage>>> {
    let mut decoder = open(&file)?;
    let mut directories = Vec::new();
    while decoder.more_images() {
        decoder.next_image().map_err(tiff_error)?;
        directories.extend(decoder.ifd_pointer());
    }
    drop(decoder);
    Ok(directories.into_iter().map(move |directory| {
        set_first_directory(&mut file, directory.0);
        decode_first_page(&mut file)
    }))
}

fn set_first_directory(file: &mut [u8], offset: u64) {
    let is_big_tiff = file[2..4].contains(&43);
    let length = if is_big_tiff { 8 } else { 4 };
    let mut bytes = offset.to_le_bytes()[..length].to_vec();
    if file.starts_with(b"MM") {
        bytes.reverse();
    }
    file[length..2 * length].copy_from_slice(&bytes);
}

fn decode_first_page(file: &mut [u8]) -> Result<DynamicImage> {
    let mut decoder = open(file)?;
    let color = TiffColor::read(&mut decoder)?;
    let orientation = decoder.find_tag_unsigned(Tag::Orientation).ok().flatten().and_then(Orientation::from_exif);
    let layout = ChunkLayout::read(&mut decoder, &color)?;
    let directory = decoder.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
    drop(decoder);

    // The crate hands over every sample of a grey image as it is stored, where it would refuse a palette, for one.
    let grey = PhotometricInterpretation::BlackIsZero.to_u16();
    set_tag(file, directory, Tag::PhotometricInterpretation, grey.into());
    // It often fails on a tile that overhangs the image, if that is planar or has LZW compression.
    set_tag(file, directory, Tag::ImageWidth, layout.stored_size.x);
    set_tag(file, directory, Tag::ImageLength, layout.stored_size.y);

    let mut image = read_pixels(&mut open(file)?, &layout, &color)?;
    if let Some(orientation) = orientation {
        image.apply_orientation(orientation);
    }
    Ok(image)
}

fn open(file: &[u8]) -> Result<TiffDecoder<'_>> {
    let decoder = TiffDecoder::new(input::stream(Cursor::new(file))).map_err(tiff_error)?;
    // Sizes are checked against our own limits.
    let mut limits = Limits::default();
    limits.decoding_buffer_size = usize::MAX;
    limits.intermediate_buffer_size = file.len();
    Ok(decoder.with_limits(limits))
}

/// Changes the one number of a tag that the directory is known to have.
fn set_tag(file: &mut [u8], directory: usize, tag: Tag, value: u32) {
    let is_big_endian = file.starts_with(b"MM");
    let short = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
    let long = if is_big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
    let is_big_tiff = file[2..4] == short(43);
    let count_bytes = if is_big_tiff { 8 } else { 2 };
    let value_bytes = if is_big_tiff { 8 } else { 4 };
    // An entry is a tag, a type, a count and a value.
    let mut entries = file[directory + count_bytes..].chunks_exact_mut(4 + 2 * value_bytes);
    if let Some(entry) = entries.find(|entry| entry[..2] == short(tag.to_u16())) {
        entry[2..4].copy_from_slice(&short(Type::LONG.to_u16()));
        entry[4 + value_bytes..][..4].copy_from_slice(&long(value));
    }
}

/// How an image is cut into strips or tiles.
struct ChunkLayout {
    size: UVec2,
    chunk_size: UVec2,
    /// With the padding of tiles.
    stored_size: UVec2,
}

impl ChunkLayout {
    fn read(decoder: &mut TiffDecoder, color: &TiffColor) -> Result<Self> {
        let size = UVec2::from(decoder.dimensions().map_err(tiff_error)?);
        let is_tiled = decoder.get_chunk_type() == ChunkType::Tile;
        let stated = UVec2::from(decoder.chunk_dimensions());
        let chunk_size = if is_tiled { stated } else { stated.min(size) };
        check_size(size.x.into(), size.y.into(), 1)?;
        check_size(chunk_size.x.into(), chunk_size.y.into(), color.samples * color.bits.div_ceil(8))?;
        let padded = UVec2::new(size.x.next_multiple_of(chunk_size.x), size.y.next_multiple_of(chunk_size.y));
        Ok(Self { size, chunk_size, stored_size: if is_tiled { padded } else { size } })
    }
}

fn read_pixels(decoder: &mut TiffDecoder, layout: &ChunkLayout, color: &TiffColor) -> Result<DynamicImage> {
    let ChunkLayout { size, chunk_size, .. } = *layout;
    let mut output = Output::new(size, color)?;
    let across = size.x.div_ceil(chunk_size.x);
    let chunks_per_plane = across * size.y.div_ceil(chunk_size.y);
    let plane_count = if color.is_planar { color.samples } else { 1 };
    check_size(chunk_size.x.into(), 1, color.samples * size_of::<f32>())?;
    let mut samples = vec![0.0; chunk_size.x as usize * color.samples];
    let mut pixels = Vec::new();
    for chunk in 0..chunks_per_plane {
        let mut planes = Vec::new();
        for plane in 0..plane_count as u32 {
            planes.push(decoder.read_chunk(plane * chunks_per_plane + chunk).map_err(tiff_error)?);
        }
        let corner = UVec2::new(chunk % across, chunk / across) * chunk_size;
        let extent = chunk_size.min(size - corner);
        for row in 0..extent.y {
            for (index, plane) in planes.iter().enumerate() {
                let line = Line { row: row as usize, length: samples.len() / plane_count, bits: color.bits };
                line.normalize(plane, &mut samples[index..], plane_count)?;
            }
            pixels.clear();
            let visible = &samples[..extent.x as usize * color.samples];
            pixels.extend(visible.chunks_exact(color.samples).map(|pixel| color.to_rgba(pixel)));
            output.store(corner + UVec2::new(0, row), &pixels);
        }
    }
    Ok(output.into_image())
}

/// One row of a strip or a tile, in one plane.
struct Line {
    row: usize,
    /// In samples.
    length: usize,
    bits: usize,
}

impl Line {
    /// Writes the samples to every `stride`th target, with integers scaled so that their largest is 1.
    fn normalize(&self, chunk: &DecodingResult, targets: &mut [f32], stride: usize) -> Result<()> {
        let targets = targets.iter_mut().step_by(stride);
        match chunk {
            DecodingResult::U8(bytes) if self.bits < 8 => self.unpack(bytes, targets),
            DecodingResult::U8(values) => self.copy(values, targets, |value| f32::from(value) / 255.0),
            DecodingResult::U16(values) => self.copy(values, targets, |value| f32::from(value) / 65535.0),
            DecodingResult::U32(values) => self.copy(values, targets, |value| value as f32 / u32::MAX as f32),
            DecodingResult::I8(values) => self.copy(values, targets, |value| f32::from(value) / 127.0),
            DecodingResult::I16(values) => self.copy(values, targets, |value| f32::from(value) / 32767.0),
            DecodingResult::I32(values) => self.copy(values, targets, |value| value as f32 / i32::MAX as f32),
            DecodingResult::F16(values) => self.copy(values, targets, f16::to_f32_const),
            DecodingResult::F32(values) => self.copy(values, targets, |value| value),
            DecodingResult::F64(values) => self.copy(values, targets, |value| value as f32),
            DecodingResult::U64(_) | DecodingResult::I64(_) => {
                Err(Error::unsupported("64-bit integers cannot be read"))
            }
        }
    }

    fn copy<T: Copy>(&self, chunk: &[T], targets: Targets, widen: impl Fn(T) -> f32) -> Result<()> {
        for (&value, target) in self.within(chunk, self.length)?.iter().zip(targets) {
            *target = widen(value);
        }
        Ok(())
    }

    /// Samples of 1, 2 or 4 bits fill each byte from the top, and each row starts a new one.
    fn unpack(&self, chunk: &[u8], targets: Targets) -> Result<()> {
        let bytes = self.within(chunk, (self.length * self.bits).div_ceil(8))?;
        let largest = (1 << self.bits) - 1;
        for (index, target) in targets.enumerate() {
            let bit = index * self.bits;
            let code = (bytes[bit / 8] >> (8 - self.bits - bit % 8)) & largest;
            *target = f32::from(code) / f32::from(largest);
        }
        Ok(())
    }

    fn within<'a, T>(&self, chunk: &'a [T], row_length: usize) -> Result<&'a [T]> {
        let row = chunk.get(self.row * row_length..(self.row + 1) * row_length);
        row.ok_or_else(|| Error::malformed("the tags of the image contradict each other"))
    }
}

type Targets<'a> = std::iter::StepBy<std::slice::IterMut<'a, f32>>;

/// The image, in the least depth that holds the file's.
struct Output {
    size: UVec2,
    /// Which components of a pixel are kept.
    components: &'static [usize],
    values: Values,
}

enum Values {
    Bytes(Vec<u8>),
    Words(Vec<u16>),
    Floats(Vec<f32>),
}

impl Output {
    fn new(size: UVec2, color: &TiffColor) -> Result<Self> {
        // The `image` crate has no grey floats.
        let components: &[usize] = match (color.is_grey() && !color.is_float, color.has_alpha()) {
            (true, false) => &[0],
            (true, true) => &[0, 3],
            (false, false) => &[0, 1, 2],
            (false, true) => &[0, 1, 2, 3],
        };
        let value_bytes = if color.is_float { 4 } else { color.bits.div_ceil(8).min(2) };
        check_size(size.x.into(), size.y.into(), components.len() * value_bytes)?;
        let length = size.x as usize * size.y as usize * components.len();
        let values = match value_bytes {
            1 => Values::Bytes(vec![0; length]),
            2 => Values::Words(vec![0; length]),
            _ => Values::Floats(vec![0.0; length]),
        };
        Ok(Self { size, components, values })
    }

    /// Stores a run of pixels along a row.
    fn store(&mut self, first: UVec2, pixels: &[Vec4]) {
        fn narrow_into<T>(targets: &mut [T], pixels: &[Vec4], components: &[usize], narrow: impl Fn(f32) -> T) {
            for (pixel, target) in pixels.iter().zip(targets.chunks_exact_mut(components.len())) {
                for (&component, value) in components.iter().zip(target) {
                    *value = narrow(pixel[component]);
                }
            }
        }
        let kept = self.components;
        let start = (first.y as usize * self.size.x as usize + first.x as usize) * kept.len();
        match &mut self.values {
            Values::Bytes(values) => narrow_into(&mut values[start..], pixels, kept, |unit| (unit * 255.0 + 0.5) as u8),
            Values::Words(values) => {
                narrow_into(&mut values[start..], pixels, kept, |unit| (unit * 65535.0 + 0.5) as u16);
            }
            Values::Floats(values) => narrow_into(&mut values[start..], pixels, kept, |value| value),
        }
    }

    fn into_image(self) -> DynamicImage {
        use DynamicImage::*;
        let [width, height] = self.size.to_array();
        let image = match (self.values, self.components.len()) {
            (Values::Bytes(values), 1) => ImageBuffer::from_raw(width, height, values).map(ImageLuma8),
            (Values::Bytes(values), 2) => ImageBuffer::from_raw(width, height, values).map(ImageLumaA8),
            (Values::Bytes(values), 3) => ImageBuffer::from_raw(width, height, values).map(ImageRgb8),
            (Values::Bytes(values), _) => ImageBuffer::from_raw(width, height, values).map(ImageRgba8),
            (Values::Words(values), 1) => ImageBuffer::from_raw(width, height, values).map(ImageLuma16),
            (Values::Words(values), 2) => ImageBuffer::from_raw(width, height, values).map(ImageLumaA16),
            (Values::Words(values), 3) => ImageBuffer::from_raw(width, height, values).map(ImageRgb16),
            (Values::Words(values), _) => ImageBuffer::from_raw(width, height, values).map(ImageRgba16),
            (Values::Floats(values), 3) => ImageBuffer::from_raw(width, height, values).map(ImageRgb32F),
            (Values::Floats(values), _) => ImageBuffer::from_raw(width, height, values).map(ImageRgba32F),
        };
        image.expect("the values were sized for the image")
    }
}
