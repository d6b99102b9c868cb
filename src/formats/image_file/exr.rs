//! OpenEXR files of 32-bit floats, written a few rows at a time from the caller's own buffers.

use crate::Error;
use crate::formats::output::OutputFile;
use crate::picture::Picture;
use exr::block::UncompressedBlock;
use exr::block::lines::LineRefMut;
use exr::block::writer::ChunksWriter;
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{ChannelDescription, Compression, LayerAttributes, LineOrder, SampleType, Text};
use glam::UVec2;
use std::io;

/// A channel that is to be written.
pub struct OutputChannel<'a> {
    name: &'a str,
    /// Its value at the index of a pixel.
    value: Box<dyn Fn(usize) -> f32 + 'a>,
}

impl<'a> OutputChannel<'a> {
    pub fn new(name: &'a str, value: impl Fn(usize) -> f32 + 'a) -> Self {
        Self { name, value: Box::new(value) }
    }

    fn description(&self) -> io::Result<ChannelDescription> {
        match Text::new_or_none(self.name) {
            Some(name) => Ok(ChannelDescription::named(name, SampleType::F32)),
            None => Err(io::Error::other(Error::invalid("a channel's name is not Latin-1"))),
        }
    }
}

pub(super) fn write_picture(file: &mut OutputFile, picture: &Picture, gain: f32) -> io::Result<()> {
    // The low bits of a render are noise, so compression saves little and can take longer than rendering did.
    let channels = picture_channels(picture, gain);
    write_channels(file, picture.size, channels, Compression::Uncompressed, LayerAttributes::default())
}

/// Every channel of a picture, with its colours multiplied by `gain`.
pub fn picture_channels(picture: &Picture, gain: f32) -> Vec<OutputChannel<'_>> {
    let mut channels = Vec::new();
    for (component, name) in ["R", "G", "B"].into_iter().enumerate() {
        channels.push(OutputChannel::new(name, move |pixel| picture.pixels[pixel][component] * gain));
    }
    if picture.has_alpha {
        channels.push(OutputChannel::new("A", |pixel| picture.pixels[pixel].w));
    }
    for layer in &picture.layers {
        channels.push(OutputChannel::new(&layer.name, |pixel| layer.values[pixel]));
    }
    channels
}

/// Writes scan lines from the top, so that the bytes are the same on every run.
pub fn write_channels(
    file: &mut OutputFile,
    size: UVec2,
    channels: Vec<OutputChannel>,
    compression: Compression,
    attributes: LayerAttributes,
) -> io::Result<()> {
    let channels = sorted_by_name(channels);
    let descriptions = channels.iter().map(OutputChannel::description).collect::<io::Result<_>>()?;
    let width = size.x as usize;
    let header = Header::new(Text::default(), (width, size.y as usize), descriptions)
        .with_encoding(compression, BlockDescription::ScanLines, LineOrder::Increasing)
        .with_attributes(attributes);

    let fill_line = |line: LineRefMut| {
        let channel = &channels[line.location.channel];
        let first_pixel = line.location.position.y() * width;
        let (samples, _) = line.value.as_chunks_mut();
        for (x, sample) in samples.iter_mut().enumerate() {
            *sample = (channel.value)(first_pixel + x).to_ne_bytes();
        }
    };
    let written = exr::block::write(file, [header].into_iter().collect(), true, |meta, writer| {
        let list = &meta.headers[0].channels;
        let fill_block = |block| UncompressedBlock::collect_block_data_from_lines(list, block, fill_line);
        let mut compressor = writer.sequential_blocks_compressor(&meta);
        for (index, block) in meta.collect_ordered_block_data(fill_block) {
            compressor.compress_block(index, block)?;
        }
        Ok(())
    });
    written.map_err(|error| match error {
        exr::error::Error::Io(cause) => cause,
        refusal => io::Error::other(Error::invalid(refusal)),
    })
}

/// The order that the format demands. For so few, insertion is as fast as a full sort and far less code.
fn sorted_by_name(channels: Vec<OutputChannel>) -> Vec<OutputChannel> {
    let mut sorted: Vec<OutputChannel> = Vec::new();
    for channel in channels {
        let index = sorted.partition_point(|other| other.name <= channel.name);
        sorted.insert(index, channel);
    }
    sorted
}
