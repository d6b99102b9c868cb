//! From the colours and spectra of parameters to linear Rec. 709.

use super::converter::Converter;
use super::records::cut;
use crate::Result;
use crate::formats::image_file::primaries::{ColorSpace, D65};
use crate::formats::import::pbrt::declaration::{Declaration, RgbSpace};
use crate::formats::import::pbrt::parameters::{Parameter, ParameterType};
use crate::formats::import::spectrum::{SampledSpectrum, light_color, surface_color};
use crate::scene::{planck, xyz_to_rec709};
use glam::{DVec2, DVec3};

/// Wien's constant, in nanometres times kelvin.
const WIEN: f64 = 2.897_772e6;

/// The CIE xy chromaticities of the lights that pbrt knows by name.
const ILLUMINANTS: [(&str, [f64; 2]); 16] = [
    ("stdillum-A", [0.4476, 0.4074]),
    ("stdillum-D50", [0.3457, 0.3585]),
    ("stdillum-D65", [0.3127, 0.3290]),
    ("stdillum-F1", [0.3131, 0.3373]),
    ("stdillum-F2", [0.3721, 0.3753]),
    ("stdillum-F3", [0.4091, 0.3943]),
    ("stdillum-F4", [0.4402, 0.4033]),
    ("stdillum-F5", [0.3138, 0.3453]),
    ("stdillum-F6", [0.3779, 0.3883]),
    ("stdillum-F7", [0.3129, 0.3293]),
    ("stdillum-F8", [0.3459, 0.3587]),
    ("stdillum-F9", [0.3742, 0.3728]),
    ("stdillum-F10", [0.3461, 0.3590]),
    ("stdillum-F11", [0.3805, 0.3771]),
    ("stdillum-F12", [0.4369, 0.4044]),
    ("illum-acesD60", [0.32168, 0.33767]),
];

impl Converter<'_, '_> {
    /// A reflectance, a coefficient or an index.
    pub(super) fn color(&mut self, owner: &Declaration, name: &str) -> Result<Option<DVec3>> {
        let Some(given) = owner.parameters.find(name, ParameterType::COLORS) else { return Ok(None) };
        let color = match given.kind {
            ParameterType::Rgb => surface_rgb(DVec3::from_slice(&given.numbers), owner.rgb_space),
            // pbrt-v3 treats all spectra alike.
            _ => self.spectral_color(given, if self.is_v3() { light_color } else { surface_color })?,
        };
        Ok(Some(cut(color)))
    }

    pub(super) fn color_or(&mut self, owner: &Declaration, name: &str, default: f64) -> Result<DVec3> {
        Ok(self.color(owner, name)?.unwrap_or(DVec3::splat(default)))
    }

    /// The colour of a light, which by default is the white of its colour space.
    pub(super) fn emission(&mut self, owner: &Declaration, name: &str) -> Result<DVec3> {
        let color = match owner.parameters.find(name, ParameterType::COLORS) {
            None => light_rgb(DVec3::ONE, owner.rgb_space),
            Some(given) if given.kind == ParameterType::Rgb => {
                light_rgb(DVec3::from_slice(&given.numbers), owner.rgb_space)
            }
            Some(given) => {
                let color = self.spectral_color(given, light_color)?;
                // pbrt-v4 takes only the hue of a spectrum.
                let is_hue = !self.is_v3() && given.kind != ParameterType::Xyz;
                if is_hue { color / luminance(color) } else { color }
            }
        };
        Ok(cut(self.white_balance * color))
    }

    fn spectral_color(&mut self, given: &Parameter, integrate: fn(&dyn Fn(f64) -> f64) -> DVec3) -> Result<DVec3> {
        if let Some(color) = given.texts.first().and_then(|name| named_color(name)) {
            return Ok(color);
        }
        Ok(match given.kind {
            ParameterType::Xyz => xyz_to_rec709(DVec3::from_slice(&given.numbers)),
            // pbrt-v3 has a factor after the temperature.
            ParameterType::Blackbody => integrate(&blackbody(given.numbers[0])) * given.numbers.get(1).unwrap_or(&1.0),
            _ => {
                let spectrum = self.sampled_spectrum(given)?;
                let holds_ends = self.is_v3();
                integrate(&|nanometres| if holds_ends { spectrum.held_at(nanometres) } else { spectrum.at(nanometres) })
            }
        })
    }

    /// From a `spectrum` parameter's numbers, or from the file that it names.
    pub(super) fn sampled_spectrum(&mut self, given: &Parameter) -> Result<SampledSpectrum> {
        let sources = &self.builder.sources;
        let blame = |error| sources.blame(given.source, error);
        let Some(name) = given.texts.first() else {
            let mut samples = given.numbers.as_chunks::<2>().0.to_vec();
            samples.sort_by(|one, other| one[0].total_cmp(&other[0]));
            return SampledSpectrum::new(samples.as_flattened()).map_err(blame);
        };
        if let Some(spectrum) = self.spectrum_files.get(name) {
            return Ok(spectrum.clone());
        }
        let path = sources.resolve(name);
        let text = sources.files.read_text(&path).map_err(blame)?;
        let spectrum = SampledSpectrum::parse(&text).map_err(|error| blame(error.in_file(&path)))?;
        self.spectrum_files.insert(name.clone(), spectrum.clone());
        Ok(spectrum)
    }
}

/// The colour of a spectrum that pbrt knows by name.
pub fn named_color(name: &str) -> Option<DVec3> {
    let illuminant = ILLUMINANTS.iter().find(|(known, _)| *known == name).map(|&(_, xy)| DVec2::from(xy));
    let of_light = illuminant.map(|xy| xyz_to_rec709(xy.extend(1.0 - xy.x - xy.y) / xy.y));
    of_light.or_else(|| super::named_indices::named_index(name))
}

/// A black body's spectrum, with a peak of 1.
pub fn blackbody(kelvin: f64) -> impl Fn(f64) -> f64 {
    let kelvin = kelvin.clamp(100.0, 1e6);
    let peak = planck(WIEN / kelvin, kelvin);
    move |nanometres| planck(nanometres, kelvin) / peak
}

/// Equal channels stay grey, as they do in a surface under any light.
pub fn surface_rgb(rgb: DVec3, space: RgbSpace) -> DVec3 {
    primaries(space).map_or(rgb, |space| space.to_rec_709(space.white).as_dmat3() * rgb)
}

/// The white of the space keeps its tint.
pub fn light_rgb(rgb: DVec3, space: RgbSpace) -> DVec3 {
    primaries(space).map_or(rgb, |space| space.to_rec_709(D65).as_dmat3() * rgb)
}

/// `None` for our own.
fn primaries(space: RgbSpace) -> Option<ColorSpace> {
    ColorSpace::of_interop_id(match space {
        RgbSpace::Srgb => return None,
        RgbSpace::DciP3 => b"lin_p3d65_scene",
        RgbSpace::Rec2020 => b"lin_rec2020_scene",
        RgbSpace::Aces => b"lin_ap0_scene",
    })
}

pub fn luminance(color: DVec3) -> f64 {
    color.dot(DVec3::new(0.2126, 0.7152, 0.0722))
}
