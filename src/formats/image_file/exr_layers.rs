//! Finding the picture in other renderers' EXR files, whose channels are not always `R`, `G` and `B`.

use super::decode::decode_image;
use super::exr_input;
use crate::formats::output::has_extension;
use crate::{Error, Result};
use exr::meta::header::Header;
use image::{DynamicImage, Rgba, Rgba32FImage};
use std::path::Path;

/// Decodes a finished picture in its own bit depth. An EXR file without plain red, green and blue is read from its
/// `Combined` layer (Blender's name), its only layer of colour, or its one grey channel.
pub fn load(path: &Path) -> Result<DynamicImage> {
    if has_extension(path, "exr")
        && let Ok(parts) = exr_input::read_headers(path)
        && !parts.iter().any(has_plain_red)
        && let Some(first) = parts.first()
    {
        return read_main_layer(path, first).map_err(|error| error.in_file(path));
    }
    decode_image(path)
}

fn has_plain_red(part: &Header) -> bool {
    part.channels.list.iter().any(|channel| channel.name.eq("R"))
}

/// Indices into a part's list of channels.
struct MainChannels {
    color: [usize; 3],
    alpha: Option<usize>,
}

impl MainChannels {
    fn find(names: &[String]) -> Option<Self> {
        let index = |wanted: &str| names.iter().position(|name| name == wanted);
        let not_alpha: Vec<&String> = names.iter().filter(|name| *name != "A").collect();
        if let [grey] = not_alpha[..] {
            return Some(Self { color: [index(grey)?; 3], alpha: index("A") });
        }
        let layer = main_layer(names)?;
        let in_layer = |channel: &str| index(&format!("{layer}.{channel}"));
        Some(Self { color: [in_layer("R")?, in_layer("G")?, in_layer("B")?], alpha: in_layer("A") })
    }
}

fn main_layer(names: &[String]) -> Option<&str> {
    let layers: Vec<&str> = names.iter().filter_map(|name| name.strip_suffix(".R")).collect();
    match layers[..] {
        [only] => Some(only),
        _ => layers.into_iter().find(|layer| layer.ends_with("Combined")),
    }
}

fn read_main_layer(path: &Path, part: &Header) -> Result<DynamicImage> {
    let names: Vec<String> = part.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let Some(main) = MainChannels::find(&names) else {
        let names = names.join(", ");
        return Err(Error::unsupported(format!("it is not clear which of these channels are the picture: {names}")));
    };
    exr_input::check_size(part)?;
    if part.deep {
        return Err(Error::unsupported("deep images cannot be read"));
    }
    let layer = exr_input::read_first_layer(path)?;
    let size = layer.size;
    let pixel = |x: u32, y: u32| {
        let index = y as usize * size.width() + x as usize;
        let value = |channel: usize| layer.channel_data.list[channel].sample_data.value_by_flat_index(index).to_f32();
        let [red, green, blue] = main.color.map(value);
        Rgba([red, green, blue, main.alpha.map_or(1.0, value)])
    };
    Ok(Rgba32FImage::from_fn(size.width() as u32, size.height() as u32, pixel).into())
}
