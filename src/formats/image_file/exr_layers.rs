//! Finding the picture among the parts, layers and views of an OpenEXR file.

use crate::{Error, Result};
use exr::meta::header::Header;
use exr::prelude::Text;
use std::collections::BTreeMap;

/// What renderers and compositors call the finished picture, in lower case.
const MAIN_NAMES: [&str; 9] = ["combined", "beauty", "rgba", "rgb", "color", "image", "finalimage", "main", "c"];
/// The views of a stereo file that does not list its own. The first is the default.
const STEREO_VIEWS: [&str; 2] = ["left", "right"];
/// An error lists no more channels than this.
const MOST_NAMES_SHOWN: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum ColorModel {
    Rgb,
    /// Red and green alone, as in a map of vectors.
    RedGreen,
    Xyz,
    /// Y, RY and BY.
    LuminanceChroma,
    Grey,
}

/// The channels that make the picture, as indices into their part's list.
pub struct MainLayer {
    pub part: usize,
    pub model: ColorModel,
    /// A grey channel is here three times.
    pub color: [usize; 3],
    pub alpha: Option<usize>,
}

pub fn find_main_layer(parts: &[Header]) -> Result<MainLayer> {
    if parts.iter().all(|part| part.deep) {
        return Err(Error::unsupported("deep images cannot be read"));
    }
    let layers = layers_of_default_view(parts);
    let mut pictures: Vec<(&Layer, MainLayer)> = Vec::new();
    for layer in &layers {
        pictures.extend(layer.as_picture().map(|picture| (layer, picture)));
    }
    let best = pictures.iter().map(|(layer, picture)| layer.rank(picture.model)).min();
    pictures.retain(|(layer, picture)| Some(layer.rank(picture.model)) == best);
    // Among layers that only their names tell apart, the first would be a guess.
    let is_guess = pictures.len() > 1 && matches!(best, Some(Rank::OtherColor | Rank::OtherGrey));
    match pictures.into_iter().next() {
        Some((_, picture)) if !is_guess => Ok(picture),
        _ => Err(unclear(parts)),
    }
}

/// How surely a layer is the picture. The first is the surest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Channels with no layer's name, in a part with a main name or none.
    PlainMainColor,
    MainColor,
    PlainColor,
    PlainLuminance,
    OtherColor,
    OtherGrey,
}

/// The channels of a part whose names differ only after the last dot. All names are in lower case.
struct Layer {
    part: usize,
    part_name: String,
    name: String,
    /// Their names after the last dot, and their indices.
    channels: Vec<(String, usize)>,
}

impl Layer {
    fn find(&self, names: &[&str]) -> Option<usize> {
        self.channels.iter().find(|(name, _)| names.contains(&name.as_str())).map(|&(_, index)| index)
    }

    fn as_picture(&self) -> Option<MainLayer> {
        let alpha = self.find(&["a", "alpha"]);
        let picture = |model, color| Some(MainLayer { part: self.part, model, color, alpha });
        let red = self.find(&["r", "red"]);
        let green = self.find(&["g", "green"]);
        if let (Some(red), Some(green)) = (red, green) {
            return match self.find(&["b", "blue"]) {
                Some(blue) => picture(ColorModel::Rgb, [red, green, blue]),
                None => picture(ColorModel::RedGreen, [red, green, green]),
            };
        }
        if let Some(y) = self.find(&["y"]) {
            if let (Some(ry), Some(by)) = (self.find(&["ry"]), self.find(&["by"])) {
                return picture(ColorModel::LuminanceChroma, [y, ry, by]);
            }
            return match (self.find(&["x"]), self.find(&["z"])) {
                (Some(x), Some(z)) => picture(ColorModel::Xyz, [x, y, z]),
                (Some(x), None) => picture(ColorModel::RedGreen, [x, y, y]),
                (None, _) => picture(ColorModel::Grey, [y; 3]),
            };
        }
        match self.channels[..] {
            [(_, only)] => Some(MainLayer { part: self.part, model: ColorModel::Grey, color: [only; 3], alpha: None }),
            [(_, first), (_, second)] if alpha == Some(first) => picture(ColorModel::Grey, [second; 3]),
            [(_, first), (_, second)] if alpha == Some(second) => picture(ColorModel::Grey, [first; 3]),
            _ => None,
        }
    }

    fn rank(&self, model: ColorModel) -> Rank {
        let is_plain = self.name.is_empty();
        let name = if is_plain { &self.part_name } else { &self.name };
        let is_main =
            name.is_empty() || name.split(['.', '_']).next_back().is_some_and(|last| MAIN_NAMES.contains(&last));
        match model {
            ColorModel::Grey if is_plain && self.find(&["y"]).is_some() => Rank::PlainLuminance,
            // In a layer, these are normals, positions or motion.
            ColorModel::Xyz | ColorModel::RedGreen if !is_plain => Rank::OtherGrey,
            ColorModel::Grey => Rank::OtherGrey,
            _ if is_plain && is_main => Rank::PlainMainColor,
            _ if is_main => Rank::MainColor,
            _ if is_plain => Rank::PlainColor,
            _ => Rank::OtherColor,
        }
    }
}

fn layers_of_default_view(parts: &[Header]) -> Vec<Layer> {
    let default_part_view = parts.iter().find_map(|part| part.own_attributes.view_name.as_ref());
    let mut layers: Vec<Layer> = Vec::new();
    for (part, header) in parts.iter().enumerate() {
        let attributes = &header.own_attributes;
        let is_other_view = attributes.view_name.as_ref().is_some_and(|view| Some(view) != default_part_view);
        if header.deep || is_other_view {
            continue;
        }
        let views: Vec<String> = match &attributes.multi_view_names {
            Some(views) => views.iter().map(lower_case).collect(),
            None => STEREO_VIEWS.map(String::from).into(),
        };
        let part_name = attributes.layer_name.as_ref().map(lower_case).unwrap_or_default();
        let part_name = without_view(&part_name, &views).0;
        let mut part_layers = BTreeMap::<String, Vec<(String, usize)>>::new();
        for (index, channel) in header.channels.list.iter().enumerate() {
            let full_name = lower_case(&channel.name);
            let (path, name) = full_name.rsplit_once('.').unwrap_or(("", &full_name));
            let (layer, view) = without_view(path, &views);
            // A part that names its view has no other.
            if view == 0 || attributes.view_name.is_some() {
                part_layers.entry(layer.into()).or_default().push((name.into(), index));
            }
        }
        for (name, channels) in part_layers {
            layers.push(Layer { part, part_name: part_name.into(), name, channels });
        }
    }
    layers
}

/// Splits the name of a view off the end of a layer's, and gives the view's number. With none, that is 0.
fn without_view<'a>(path: &'a str, views: &[String]) -> (&'a str, usize) {
    let (layer, last) = path.rsplit_once('.').unwrap_or(("", path));
    match views.iter().position(|view| view == last) {
        Some(view) => (layer, view),
        None => (path, 0),
    }
}

fn lower_case(text: &Text) -> String {
    text.to_string().to_ascii_lowercase()
}

fn unclear(parts: &[Header]) -> Error {
    let channels = parts.iter().flat_map(|part| &part.channels.list);
    let names: Vec<String> = channels.take(MOST_NAMES_SHOWN).map(|channel| channel.name.to_string()).collect();
    Error::unsupported(format!("it is not clear which of these channels are the picture: {}", names.join(", ")))
}
