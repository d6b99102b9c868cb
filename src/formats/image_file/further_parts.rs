//! What a file holds besides the picture that [`load`](super::load) gives: channels, frames and pages.

use super::decode::format_by_content;
use super::exr_input::ExrFile;
use super::exr_layers::find_main_layer;
use super::reading::{decoder_error, read_error};
use super::tiff_input;
use crate::formats::input;
use crate::{Error, Result};
use exr::meta::header::Header;
use exr::prelude::{ChannelDescription, IntegerBounds, SampleType};
use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::{AnimationDecoder, DynamicImage, Frames, ImageFormat, ImageResult, Rgb32FImage};
use std::collections::BTreeMap;
use std::io::BufRead;
use std::path::Path;

/// One channel of an EXR file, over its data window.
pub struct Channel {
    /// Whether it is one of those that make the picture.
    pub is_of_picture: bool,
    window: IntegerBounds,
    is_integer: bool,
    bits: Vec<u32>,
}

impl Channel {
    pub fn has_window_of(&self, other: &Self) -> bool {
        self.window == other.window
    }

    /// How many pixels differ from those of a channel with the same window. Unlike in a picture, a NaN equals a NaN.
    pub fn count_differences(&self, other: &Self) -> u64 {
        let differs = |&(own, its): &(f64, f64)| own != its && !(own.is_nan() && its.is_nan());
        self.values().zip(other.values()).filter(differs).count() as u64
    }

    pub fn to_grey_image(&self) -> DynamicImage {
        let size = self.window.size;
        let values = self.values().flat_map(|value| [value as f32; 3]).collect();
        let image = Rgb32FImage::from_raw(size.width() as u32, size.height() as u32, values);
        image.expect("the values cover the window").into()
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        self.bits.iter().map(|&bits| if self.is_integer { bits.into() } else { f32::from_bits(bits).into() })
    }
}

/// Every channel of every part of an EXR file, by name. Other formats have none.
pub fn channels(path: &Path) -> Result<BTreeMap<String, Channel>> {
    read_channels(path).map_err(|error| error.in_file(path))
}

/// The frames of an animation or the pages of a TIFF file, from the second on.
pub fn further_frames(path: &Path) -> Result<impl Iterator<Item = Result<DynamicImage>>> {
    let frames = open_frames(path).map_err(|error| error.in_file(path))?;
    Ok(frames.map(move |frame| frame.map_err(|error| error.in_file(path))))
}

/// The first frame of an animated PNG whose picture is a stand-in for viewers that cannot play it.
pub fn separate_first_frame(path: &Path) -> Result<Option<DynamicImage>> {
    read_separate_first_frame(path).map_err(|error| error.in_file(path))
}

fn read_separate_first_frame(path: &Path) -> Result<Option<DynamicImage>> {
    let open = || input::open(path).map_err(read_error);
    let Ok(reader) = png::Decoder::new(open()?).read_info() else { return Ok(None) };
    // A picture that is a frame has that frame's header before it.
    if reader.info().frame_control.is_some() {
        return Ok(None);
    }
    let frames = animation(open()?, Some(ImageFormat::Png)).map_err(decoder_error)?;
    let first = frames.and_then(|mut frames| frames.next()).transpose().map_err(decoder_error)?;
    Ok(first.map(|frame| frame.into_buffer().into()))
}

fn format_of(path: &Path) -> Result<Option<ImageFormat>> {
    let mut stream = input::open(path).map_err(read_error)?;
    Ok(format_by_content(stream.fill_buf().map_err(read_error)?))
}

fn read_channels(path: &Path) -> Result<BTreeMap<String, Channel>> {
    let mut channels = BTreeMap::new();
    if format_of(path)? != Some(ImageFormat::OpenExr) {
        return Ok(channels);
    }
    let open = || ExrFile::open(input::open(path).map_err(read_error)?);
    let parts = open()?.parts().to_vec();
    let picture = find_main_layer(&parts).ok();
    for (part, header) in parts.iter().enumerate() {
        let list = &header.channels.list;
        let values = open()?.read_exactly(part, &Vec::from_iter(0..list.len()))?;
        for (index, description) in list.iter().enumerate() {
            let is_of_picture = picture.as_ref().is_some_and(|layer| {
                layer.part == part && (layer.color.contains(&index) || layer.alpha == Some(index))
            });
            let channel = Channel {
                is_of_picture,
                window: header.data_window(),
                is_integer: description.sample_type == SampleType::U32,
                bits: values.iter().skip(index).step_by(list.len()).map(|value| value.to_bits()).collect(),
            };
            let name = channel_name(description, header, parts.len());
            if channels.insert(name.clone(), channel).is_some() {
                return Err(Error::malformed(format!("two channels are called {name:?}")));
            }
        }
    }
    Ok(channels)
}

/// The same for a layer that has a part of its own as for one that shares its part.
fn channel_name(channel: &ChannelDescription, part: &Header, part_count: usize) -> String {
    let name = channel.name.to_string();
    match &part.own_attributes.layer_name {
        Some(layer) if part_count > 1 && !name.starts_with(&format!("{layer}.")) => format!("{layer}.{name}"),
        _ => name,
    }
}

fn open_frames(path: &Path) -> Result<Box<dyn Iterator<Item = Result<DynamicImage>>>> {
    let format = format_of(path)?;
    if format == Some(ImageFormat::Tiff) {
        return Ok(Box::new(tiff_input::further_pages(input::read(path)?)?));
    }
    let stream = input::open(path).map_err(read_error)?;
    let Some(frames) = animation(stream, format).map_err(decoder_error)? else {
        return Ok(Box::new(std::iter::empty()));
    };
    let images = frames.map(|frame| Ok(frame.map_err(decoder_error)?.into_buffer().into()));
    // Unlike `skip`, this keeps an error of the first frame.
    Ok(Box::new(images.enumerate().filter_map(|(index, image)| (index > 0 || image.is_err()).then_some(image))))
}

fn animation(stream: input::InputStream<'static>, format: Option<ImageFormat>) -> ImageResult<Option<Frames<'static>>> {
    Ok(match format {
        Some(ImageFormat::Gif) => Some(GifDecoder::new(stream)?.into_frames()),
        Some(ImageFormat::Png) => {
            let decoder = PngDecoder::new(stream)?;
            if decoder.is_apng()? { Some(decoder.apng()?.into_frames()) } else { None }
        }
        Some(ImageFormat::WebP) => {
            let decoder = WebPDecoder::new(stream)?;
            decoder.has_animation().then(|| decoder.into_frames())
        }
        _ => None,
    })
}
