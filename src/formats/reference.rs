//! The reference of a regression test: an OpenEXR file that any viewer opens.
//!
//! It has the channels `R`, `G`, `B` and perhaps `A`, exactly as `render` writes them; `variance.R`, `.G` and
//! `.B`; and a header as JSON in one text attribute. Version 2 adds the seed and the sampling version
//! to that. People keep references for years, so [`Reference::read`] reads every version.

use super::image_file::exr::{OutputChannel, picture_channels, write_channels};
use super::image_file::exr_input::ExrFile;
use super::{input, write_atomically};
use crate::picture::{Estimate, Picture, ToneCurve};
use crate::{Error, ErrorKind, Result, limits};
use exr::meta::header::Header;
use exr::prelude::{AttributeValue, Compression, LayerAttributes, Text};
use glam::{UVec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fmt::Display;
use std::num::NonZeroU32;
use std::path::Path;

const VERSION: u32 = 2;
/// There is only one, because the `exr` crate would write several in a different order on each run.
const ATTRIBUTE: &str = "raywright:reference";
const VARIANCE_CHANNELS: [&str; 3] = ["variance.R", "variance.G", "variance.B"];

#[derive(Serialize, Deserialize)]
struct ReferenceHeader {
    version: u32,
    samples: NonZeroU32,
    tone_curve: ToneCurve,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sampling_version: Option<u32>,
}

/// What fixes a render's noise. Two renders of one scene that agree in it have the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// The seed of the render's settings.
    pub seed: u64,
    /// The release's [`SAMPLING_VERSION`](crate::render::SAMPLING_VERSION).
    pub version: u32,
}

/// What a scene is expected to look like.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// Radiance and its variance, with the scene's exposure applied.
    pub estimate: Estimate,
    /// The scene's tone curve, which is not applied.
    pub curve: ToneCurve,
    /// A file of version 1 does not say.
    pub sampling: Option<Sampling>,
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
        Ok(ReferenceHeader {
            version: if self.sampling.is_some() { VERSION } else { 1 },
            samples,
            tone_curve: self.curve,
            seed: self.sampling.map(|sampling| sampling.seed),
            sampling_version: self.sampling.map(|sampling| sampling.version),
        })
    }

    /// Reads a file of this or any earlier version.
    pub fn read(path: &Path) -> Result<Self> {
        read_reference(path).map_err(|error| error.in_file(path))
    }
}

fn read_reference(path: &Path) -> Result<Reference> {
    let stream = input::open(path).map_err(|error| unusable(Error::of_kind(ErrorKind::Io, error)))?;
    let file = ExrFile::open(stream).map_err(unusable)?;
    let [part] = file.parts() else { return Err(damaged("it has several parts")) };
    let header = read_header(part)?;
    let size = UVec2::new(part.layer_size.width() as u32, part.layer_size.height() as u32);
    let alpha = find_channel(part, "A");
    let mut channels = [find_vector(part, ["R", "G", "B"])?, find_vector(part, VARIANCE_CHANNELS)?].concat();
    channels.extend(alpha);

    let values = file.read(0, &channels).map_err(unusable)?;
    let records = values.chunks_exact(channels.len());
    let pixel = |record: &[f32]| Vec3::from_slice(record).extend(record.get(6).copied().unwrap_or(1.0));
    let pixels: Vec<Vec4> = records.clone().map(pixel).collect();
    let picture = Picture { size, pixels, has_alpha: alpha.is_some(), ..Picture::default() };
    let variance = records.map(|record| Vec3::from_slice(&record[3..])).collect();
    let estimate = Estimate { picture, variance, samples: header.samples.get() };
    if !estimate.is_sound() {
        return Err(damaged("it holds values that are not finite"));
    }
    let sampling = header.seed.zip(header.sampling_version).map(|(seed, version)| Sampling { seed, version });
    Ok(Reference { estimate, curve: header.tone_curve, sampling })
}

/// Checks all that can be checked before memory is set aside for pixels.
fn read_header(part: &Header) -> Result<ReferenceHeader> {
    limits::PICTURE_PIXELS.check(part.layer_size.area() as u64)?;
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

/// The indices of three channels.
fn find_vector(part: &Header, names: [&str; 3]) -> Result<[usize; 3]> {
    let [Some(x), Some(y), Some(z)] = names.map(|name| find_channel(part, name)) else {
        return Err(damaged(format!("it lacks one of the channels {}", names.join(", "))));
    };
    Ok([x, y, z])
}

fn find_channel(part: &Header, name: &str) -> Option<usize> {
    part.channels.list.iter().position(|channel| channel.name.eq(name))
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

    fn reference(pixels: usize, variances: usize, samples: u32) -> Reference {
        let picture = Picture { size: UVec2::new(2, 1), pixels: vec![Vec4::ONE; pixels], ..Picture::default() };
        let estimate = Estimate { picture, variance: vec![Vec3::Y; variances], samples };
        Reference { estimate, curve: ToneCurve::Agx, sampling: Some(Sampling { seed: u64::MAX, version: 2 }) }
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
