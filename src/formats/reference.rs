//! The reference of a regression test: an OpenEXR file that any viewer opens.
//!
//! Version 1 has the channels `R`, `G`, `B` and perhaps `A`, exactly as `render` writes them; `variance.R`, `.G` and
//! `.B`; and a header as JSON in one text attribute. People keep references for years, so a new layout takes a new
//! version, and [`Reference::read`] goes on reading this one.

use super::image_file::exr::{OutputChannel, picture_channels, write_channels};
use super::image_file::exr_input::{self, FlatLayer};
use super::write_atomically;
use crate::picture::{Estimate, Picture, ToneCurve};
use crate::{Error, Result, limits};
use exr::prelude::{AttributeValue, Compression, FlatSamples, LayerAttributes, Text};
use glam::{UVec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fmt::Display;
use std::num::NonZeroU32;
use std::path::Path;

const VERSION: u32 = 1;
/// There is only one, because the `exr` crate would write several in a different order on each run.
const ATTRIBUTE: &str = "raywright:reference";
const VARIANCE_CHANNELS: [&str; 3] = ["variance.R", "variance.G", "variance.B"];

#[derive(Serialize, Deserialize)]
struct ReferenceHeader {
    version: u32,
    samples: NonZeroU32,
    tone_curve: ToneCurve,
}

/// What a scene is expected to look like.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// Radiance and its variance, with the scene's exposure applied.
    pub estimate: Estimate,
    /// The scene's tone curve, which is not applied.
    pub curve: ToneCurve,
}

impl Reference {
    /// Writes the file atomically.
    pub fn write(&self, path: &Path) -> Result<()> {
        let header = self.checked_header().map_err(|error| error.in_file(path))?;
        let header = json!(header).to_string();
        let mut attributes = LayerAttributes::default();
        attributes.other.insert(ATTRIBUTE.into(), AttributeValue::Text(header.as_str().into()));

        let Estimate { picture, variance, .. } = &self.estimate;
        let mut channels = picture_channels(picture, 1.0);
        for (component, name) in VARIANCE_CHANNELS.into_iter().enumerate() {
            channels.push(OutputChannel::new(name, move |pixel| variance[pixel][component]));
        }
        write_atomically(path, |file| write_channels(file, picture.size, channels, Compression::ZIP16, attributes))
    }

    fn checked_header(&self) -> Result<ReferenceHeader> {
        let Estimate { picture, variance, samples } = &self.estimate;
        picture.validate()?;
        if variance.len() != picture.pixels.len() {
            return Err(Error::invalid("a reference needs one variance for each pixel"));
        }
        let samples = NonZeroU32::new(*samples).ok_or_else(|| Error::invalid("a reference needs a sample"))?;
        Ok(ReferenceHeader { version: VERSION, samples, tone_curve: self.curve })
    }

    /// Reads a file of this or any earlier version.
    pub fn read(path: &Path) -> Result<Self> {
        read_reference(path).map_err(|error| error.in_file(path))
    }
}

fn read_reference(path: &Path) -> Result<Reference> {
    let header = read_header(path)?;
    let layer = exr_input::read_first_layer(path).map_err(unusable)?;
    let picture = read_picture(&layer)?;
    let variance = read_vectors(&layer, VARIANCE_CHANNELS)?.collect();
    let estimate = Estimate { picture, variance, samples: header.samples.get() };
    if !estimate.is_sound() {
        return Err(damaged("it holds values that are not finite"));
    }
    Ok(Reference { estimate, curve: header.tone_curve })
}

/// Checks all that can be checked before memory is set aside for pixels.
fn read_header(path: &Path) -> Result<ReferenceHeader> {
    let parts = exr_input::read_headers(path).map_err(unusable)?;
    let [part] = parts.as_slice() else { return Err(damaged("it has several parts")) };
    exr_input::check_size(part)?;
    let Some(AttributeValue::Text(text)) = part.own_attributes.other.get(&Text::from(ATTRIBUTE)) else {
        return Err(damaged("it is a plain picture, without the noise of its pixels"));
    };
    let header: Value = serde_json::from_slice(text.as_slice()).map_err(damaged)?;
    if let Some(version) = header["version"].as_u64()
        && version > VERSION.into()
    {
        return Err(Error::unsupported(format!("a reference of version {version} needs a later release of raywright")));
    }
    let header = ReferenceHeader::deserialize(header).map_err(damaged)?;
    limits::SAMPLES.check(header.samples.get().into())?;
    Ok(header)
}

fn read_picture(layer: &FlatLayer) -> Result<Picture> {
    let mut pixels: Vec<Vec4> = read_vectors(layer, ["R", "G", "B"])?.map(|color| color.extend(1.0)).collect();
    let alpha = find_channel(layer, "A");
    if let Some(alpha) = alpha {
        for (pixel, alpha) in pixels.iter_mut().zip(alpha.values_as_f32()) {
            pixel.w = alpha;
        }
    }
    let size = UVec2::new(layer.size.width() as u32, layer.size.height() as u32);
    Ok(Picture { size, pixels, has_alpha: alpha.is_some(), ..Picture::default() })
}

/// Three channels, as a vector for each pixel.
fn read_vectors<'a>(layer: &'a FlatLayer, names: [&str; 3]) -> Result<impl Iterator<Item = Vec3> + use<'a>> {
    let [Some(x), Some(y), Some(z)] = names.map(|name| find_channel(layer, name)) else {
        return Err(damaged(format!("it lacks one of the channels {}", names.join(", "))));
    };
    let value = |channel: &FlatSamples, pixel| channel.value_by_flat_index(pixel).to_f32();
    Ok((0..layer.size.area()).map(move |pixel| Vec3::new(value(x, pixel), value(y, pixel), value(z, pixel))))
}

fn find_channel<'a>(layer: &'a FlatLayer, name: &str) -> Option<&'a FlatSamples> {
    let channel = layer.channel_data.list.iter().find(|channel| channel.name.eq(name))?;
    Some(&channel.sample_data)
}

fn damaged(reason: impl Display) -> Error {
    unusable(Error::malformed(reason))
}

fn unusable(error: Error) -> Error {
    error
        .reworded(|reason| format!("not a usable reference ({reason}); restore it, or store a new one with `--update`"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    fn reference(pixels: usize, variances: usize, samples: u32) -> Reference {
        let picture = Picture { size: UVec2::new(2, 1), pixels: vec![Vec4::ONE; pixels], ..Picture::default() };
        let estimate = Estimate { picture, variance: vec![Vec3::Y; variances], samples };
        Reference { estimate, curve: ToneCurve::Agx }
    }

    #[test]
    fn only_a_reference_whose_parts_agree_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.exr");
        for faulty in [reference(1, 1, 4), reference(2, 1, 4), reference(2, 2, 0)] {
            assert_eq!(faulty.write(&path).unwrap_err().kind(), ErrorKind::Invalid);
        }
        assert_eq!(Reference::read(&path).unwrap_err().kind(), ErrorKind::Io);
        reference(2, 2, 4).write(&path).unwrap();
        assert_eq!(Reference::read(&path).unwrap(), reference(2, 2, 4));
        std::fs::write(&path, "some text").unwrap();
        assert_eq!(Reference::read(&path).unwrap_err().kind(), ErrorKind::Malformed);
    }
}
