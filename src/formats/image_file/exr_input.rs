//! Reading the headers and channels of OpenEXR files.
//!
//! The `exr` crate parses and decompresses. Its readers of whole images refuse subsampled channels, and would keep
//! every layer of a file in memory, so the blocks are gathered here.

use super::exr_blocks::{check_sampling, decompress, exr_error, has_line};
use super::reading::{check_size, read_error};
use crate::formats::input::InputStream;
use crate::{Error, Result};
use exr::block::chunk::{Chunk, CompressedBlock, TileCoordinates};
use exr::io::PeekRead;
use exr::meta::header::Header;
use exr::prelude::{Compression, IntegerBounds, MetaData, SampleType, Vec2, f16};
use std::io::{Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

/// A file whose headers have been read.
pub struct ExrFile<'a> {
    stream: InputStream<'a>,
    meta: MetaData,
}

impl<'a> ExrFile<'a> {
    pub fn open(mut stream: InputStream<'a>) -> Result<Self> {
        let meta = MetaData::read_from_buffered(&mut stream, false).map_err(exr_error)?;
        Ok(Self { stream, meta })
    }

    /// The header of each part.
    pub fn parts(&self) -> &[Header] {
        &self.meta.headers
    }

    /// Some channels of a part, by their indices in its list, as interleaved floats over its data window.
    pub fn read(self, part: usize, channels: &[usize]) -> Result<Vec<f32>> {
        self.read_as(part, channels, SampleType::U32)
    }

    /// Like [`Self::read`], but the floats of an integer channel hold its bits, so that large ids stay apart.
    pub fn read_exactly(self, part: usize, channels: &[usize]) -> Result<Vec<f32>> {
        self.read_as(part, channels, SampleType::F32)
    }

    fn read_as(mut self, part: usize, channels: &[usize], integers_as: SampleType) -> Result<Vec<f32>> {
        let header = &self.meta.headers[part];
        check_part(header, channels.len())?;
        let tables = MetaData::read_offset_tables(&mut PeekRead::new(&mut self.stream), &self.meta.headers);
        let offsets = tables.map_err(exr_error)?.swap_remove(part);
        let mut pending = Vec::new();
        for (block, offset) in header.blocks_increasing_y_order().zip(offsets) {
            if block.location.is_largest_resolution_level() {
                pending.push(BlockLocation { offset, coordinates: block.location });
            }
        }

        let is_compressed = header.compression != Compression::Uncompressed;
        let threads = if is_compressed { rayon::current_num_threads().min(pending.len()) } else { 1 };
        let reader = PartReader {
            meta: &self.meta,
            part,
            channels,
            integers_as,
            input: Mutex::new(BlockQueue { stream: self.stream, pending: pending.into_iter() }),
            values: Mutex::new(vec![0.0; header.layer_size.area() * channels.len()]),
        };
        reader.read_on_threads(threads)?;

        let mut values = reader.values.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (slot, &channel) in channels.iter().enumerate() {
            let sampling = header.channels.list[channel].sampling;
            if sampling != Vec2(1, 1) {
                interpolate(&mut values[slot..], channels.len(), header.layer_size, sampling);
            }
        }
        Ok(values)
    }
}

fn check_part(header: &Header, channel_count: usize) -> Result<()> {
    if header.deep {
        return Err(Error::unsupported("deep images cannot be read"));
    }
    let size = header.layer_size;
    check_size(size.width() as u64, size.height() as u64, channel_count * size_of::<f32>())?;
    let block = header.max_block_pixel_size();
    check_size(block.width() as u64, block.height() as u64, header.channels.bytes_per_pixel)?;
    check_sampling(header)
}

struct BlockLocation {
    offset: u64,
    coordinates: TileCoordinates,
}

/// The blocks that no thread has taken yet.
struct BlockQueue<'a> {
    stream: InputStream<'a>,
    pending: std::vec::IntoIter<BlockLocation>,
}

struct PartReader<'a, 's> {
    meta: &'a MetaData,
    part: usize,
    channels: &'a [usize],
    integers_as: SampleType,
    input: Mutex<BlockQueue<'s>>,
    values: Mutex<Vec<f32>>,
}

impl PartReader<'_, '_> {
    fn header(&self) -> &Header {
        &self.meta.headers[self.part]
    }

    /// These are not rayon's threads, which may all be waiting for this very image.
    fn read_on_threads(&self, threads: usize) -> Result<()> {
        std::thread::scope(|scope| {
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, || self.read_blocks()).ok();
            let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
            let mut outcome = self.read_blocks();
            for helper in helpers {
                outcome = outcome.and(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            outcome
        })
    }

    fn read_blocks(&self) -> Result<()> {
        while let Some((bounds, compressed)) = self.next_block()? {
            let lines = decompress(self.header(), compressed, bounds)?;
            self.store(&lines, bounds);
        }
        Ok(())
    }

    /// A block's place in the data window, and its bytes.
    fn next_block(&self) -> Result<Option<(IntegerBounds, Vec<u8>)>> {
        let mut input = self.input.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(BlockLocation { offset, coordinates }) = input.pending.next() else { return Ok(None) };
        if !(1..=i64::MAX as u64).contains(&offset) {
            return Err(Error::malformed("some pixels are missing: the file was not written to its end"));
        }
        input.stream.seek(SeekFrom::Start(offset)).map_err(read_error)?;
        let chunk = Chunk::read(&mut input.stream, self.meta).map_err(exr_error)?;
        let found = self.header().get_block_data_indices(&chunk.compressed_block).ok();
        let is_expected = chunk.layer_index == self.part && found == Some(coordinates);
        let compressed = match chunk.compressed_block {
            CompressedBlock::ScanLine(block) if is_expected => block.compressed_pixels_le,
            CompressedBlock::Tile(block) if is_expected => block.compressed_pixels_le,
            _ => return Err(Error::malformed("a block of pixels is not where the file's table says")),
        };
        let bounds = self.header().get_absolute_block_pixel_coordinates(coordinates).map_err(exr_error)?;
        Ok(Some((bounds, compressed)))
    }

    /// Puts a block's samples at the pixels that they were taken at.
    fn store(&self, mut lines: &[u8], bounds: IntegerBounds) {
        let header = self.header();
        let stride = self.channels.len();
        let mut values = self.values.lock().unwrap_or_else(PoisonError::into_inner);
        for y in bounds.position.y()..bounds.end().y() {
            let first_pixel = y as usize * header.layer_size.width() + bounds.position.x() as usize;
            for (index, channel) in header.channels.list.iter().enumerate() {
                if !has_line(channel, y) {
                    continue;
                }
                let length = bounds.size.width() / channel.sampling.x() * channel.sample_type.bytes_per_sample();
                let (line, rest) = lines.split_at(length);
                lines = rest;
                let sample_type =
                    if channel.sample_type == SampleType::U32 { self.integers_as } else { channel.sample_type };
                for slot in (0..stride).filter(|&slot| self.channels[slot] == index) {
                    let targets = &mut values[first_pixel * stride + slot..];
                    widen(line, sample_type, targets, stride * channel.sampling.x());
                }
            }
        }
    }
}

/// Writes a line of samples to every `stride`th target.
fn widen(line: &[u8], sample_type: SampleType, targets: &mut [f32], stride: usize) {
    let targets = targets.iter_mut().step_by(stride);
    match sample_type {
        SampleType::F16 => {
            for (&sample, target) in line.as_chunks().0.iter().zip(targets) {
                *target = f16::from_ne_bytes(sample).to_f32_const();
            }
        }
        SampleType::F32 => {
            for (&sample, target) in line.as_chunks().0.iter().zip(targets) {
                *target = f32::from_ne_bytes(sample);
            }
        }
        SampleType::U32 => {
            for (&sample, target) in line.as_chunks().0.iter().zip(targets) {
                *target = u32::from_ne_bytes(sample) as f32;
            }
        }
    }
}

/// Fills in the pixels of a channel that has samples only in even columns, even rows or both.
fn interpolate(values: &mut [f32], stride: usize, size: Vec2<usize>, sampling: Vec2<usize>) {
    let neighbours = |at: usize, length: usize, step: usize| match at % step {
        0 => [at, at],
        _ if at + 1 == length => [at - 1, at - 1],
        _ => [at - 1, at + 1],
    };
    let index = |x: usize, y: usize| (y * size.width() + x) * stride;
    for y in 0..size.height() {
        let rows = neighbours(y, size.height(), sampling.y());
        for x in 0..size.width() {
            let [left, right] = neighbours(x, size.width(), sampling.x());
            let [upper, lower] = rows.map(|row| values[index(left, row)].midpoint(values[index(right, row)]));
            values[index(x, y)] = upper.midpoint(lower);
        }
    }
}
