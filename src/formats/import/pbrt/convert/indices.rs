//! Indices of refraction, of glasses and of metals.

use super::colors::named_color;
use super::converter::Converter;
use super::named_indices::{Refraction, named_glass, named_index};
use super::records::{Usage, cut};
use crate::Result;
use crate::formats::import::dipole::diffuse_fresnel;
use crate::formats::import::metals;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::pbrt::parameters::ParameterType;
use crate::formats::import::spectrum::{SampledSpectrum, surface_color};
use crate::formats::import::value::{Table, table};
use glam::DVec3;

/// The wavelengths that define the Abbe number: Fraunhofer's F, d and C lines.
const FRAUNHOFER_LINES: [f64; 3] = [486.1, 587.6, 656.3];

impl Converter<'_, '_> {
    pub(super) fn refraction(&mut self, material: &Declaration, name: &str, default: f64) -> Result<Refraction> {
        let plain = |ior: f64| Refraction { ior, dispersion: 0.0 };
        let refraction = match material.parameters.find(name, ParameterType::COLORS) {
            None => plain(self.constant(material, name, Usage::Number, default)?.x),
            Some(given) => match given.texts.first() {
                Some(known) if let Some(glass) = named_glass(known) => glass,
                known
                    if given.kind == ParameterType::Spectrum && known.and_then(|name| named_color(name)).is_none() =>
                {
                    measured_refraction(&self.sampled_spectrum(given)?)
                }
                _ => plain(self.color_or(material, name, default)?.y),
            },
        };
        // pbrt takes an index of 0 for 1.
        Ok(if refraction.ior > 1e-3 { refraction } else { plain(1.0) })
    }

    /// The keys of a metal's colour. `prefix` comes before `eta` and `k`.
    pub(super) fn conductor_index(&mut self, material: &Declaration, prefix: &str) -> Result<Table> {
        if material.parameters.has("reflectance") {
            let reflectance = self.signal(material, "reflectance", Usage::Color, 1.0)?;
            return Ok(match reflectance.as_constant() {
                Some(color) => table! { "eta" => 1.0, "k" => fit_k(DVec3::ONE, color) },
                None => table! { "color" => self.surface_color(reflectance, material) },
            });
        }
        let names = ["eta", "k"].map(|name| format!("{prefix}{name}"));
        let spectra = names.each_ref().map(|name| material.parameters.find(name, &[ParameterType::Spectrum]));
        let symbols = [0, 1].map(|part| match spectra[part].and_then(|given| given.texts.first()) {
            Some(name) => name.strip_prefix("metal-")?.strip_suffix(["-eta", "-k"][part]),
            None => (!material.parameters.has(&names[part])).then_some("Cu"),
        });
        if let Some(keys) = symbols[0].filter(|_| symbols[0] == symbols[1]).and_then(metals::named) {
            return Ok(keys);
        }
        if let [Some(eta), Some(k)] = spectra
            && !self.is_v3()
            && eta.texts.iter().chain(&k.texts).all(|name| named_color(name).is_none())
        {
            return Ok(measured_conductor(&self.sampled_spectrum(eta)?, &self.sampled_spectrum(k)?));
        }
        let mut part = |name: &str, copper: &str| match named_index(copper) {
            Some(color) if !material.parameters.has(name) => Ok(color),
            _ => self.constant(material, name, Usage::Color, 1.0),
        };
        let eta = part(&names[0], "metal-Cu-eta")?.max(DVec3::splat(1e-3));
        Ok(table! { "eta" => eta, "k" => part(&names[1], "metal-Cu-k")? })
    }
}

/// The share of diffuse light within a dielectric that its surface sends back.
pub fn inner_reflectance(ior: f64) -> f64 {
    diffuse_fresnel(ior).clamp(0.0, 0.98)
}

fn measured_refraction(spectrum: &SampledSpectrum) -> Refraction {
    let [blue, ior, red] = FRAUNHOFER_LINES.map(|nanometres| spectrum.held_at(nanometres));
    let dispersion = if ior > 1.0 { 20.0 * (blue - red) / (ior - 1.0) } else { 0.0 };
    Refraction { ior, dispersion: dispersion.clamp(0.0, 20.0) }
}

/// Reflectance is far from linear in the index, so the mean of `k` would give the wrong colour.
fn measured_conductor(eta: &SampledSpectrum, k: &SampledSpectrum) -> Table {
    let reflectance = surface_color(&|nanometres| {
        let [eta, k] = [eta, k].map(|spectrum| spectrum.held_at(nanometres).max(0.0));
        ((eta - 1.0) * (eta - 1.0) + k * k) / ((eta + 1.0) * (eta + 1.0) + k * k)
    });
    let eta = cut(surface_color(&|nanometres| eta.held_at(nanometres))).max(DVec3::splat(0.02));
    table! { "eta" => eta, "k" => fit_k(eta, reflectance) }
}

/// The `k` that gives a reflectance head on.
fn fit_k(eta: DVec3, reflectance: DVec3) -> DVec3 {
    let reflectance = cut(reflectance).min(DVec3::splat(0.9999));
    let square = (reflectance * (eta + 1.0) * (eta + 1.0) - (eta - 1.0) * (eta - 1.0)) / (1.0 - reflectance);
    cut(square).map(f64::sqrt)
}
