//! Materials that let diffuse light through.

use super::converter::Converter;
use super::indices::inner_reflectance;
use super::records::{Signal, Usage, cut};
use super::roughness::RoughnessKeys;
use crate::Result;
use crate::formats::import::dipole::slab_reflectance;
use crate::formats::import::measured_media::{self, MeasuredMedium};
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::value::{Table, table};
use glam::DVec3;

/// The coefficients of a `subsurface` that gives none: whole milk.
const DEFAULT_MEDIUM: MeasuredMedium =
    MeasuredMedium { sigma_s: DVec3::new(2.55, 3.21, 3.77), sigma_a: DVec3::new(0.0011, 0.0024, 0.014) };

impl Converter<'_, '_> {
    pub(super) fn diffuse_transmission(&mut self, material: &Declaration) -> Result<Table> {
        let scale = material.parameters.number_or("scale", 1.0);
        let reflected = self.signal(material, "reflectance", Usage::Color, 0.25)?.scaled(scale);
        let transmitted = self.signal(material, "transmittance", Usage::Color, 0.25)?.scaled(scale);
        Ok(self.leaf(reflected, transmitted).with("specular", 0.0))
    }

    /// A `pbr` material splits its diffuse light in two shares, so each colour is divided by its own.
    pub(super) fn leaf(&mut self, reflected: Signal, transmitted: Signal) -> Table {
        let [front, back] = [&reflected, &transmitted].map(|signal| cut(signal.factor).max_element().min(1.0));
        let share = if back > 0.0 { back / (front + back) } else { 0.0 };
        let mut color = |signal: Signal, share: f64| {
            let factor = (signal.factor.min(DVec3::ONE) / share.max(1e-6)).min(DVec3::splat(2.0));
            self.value(Signal { factor, ..signal })
        };
        table! {
            "type" => "pbr",
            "color" => color(reflected, 1.0 - share),
            "diffuse_transmission" => share,
            "diffuse_transmission_color" => color(transmitted, share),
        }
    }

    pub(super) fn subsurface(&mut self, material: &Declaration) -> Result<Table> {
        let given = &material.parameters;
        let ior = self.dense_ior(given.number_or("eta", 1.33), material);
        let scale = given.number_or("scale", 1.0);
        let forwardness = given.number_or("g", 0.0).clamp(-0.999, 0.999);
        let color_name = given.name_or("reflectance", "Kd");
        let has_coefficients = ["name", "sigma_a", "sigma_s"].iter().any(|name| given.has(name));
        let mut table = table! { "type" => "subsurface", "ior" => ior };
        let distance = if material.kind == "kdsubsurface" || given.has(color_name) && !has_coefficients {
            table.set("color", self.reflectance(material, color_name, 0.5)?);
            self.constant(material, "mfp", Usage::Color, 1.0)? * scale
        } else {
            let MeasuredMedium { sigma_s, sigma_a } = self.reduced_coefficients(material, forwardness)?;
            let sigma_t = (sigma_s + sigma_a).max(DVec3::splat(1e-12));
            table.set("color", (sigma_s / sigma_t).map(|albedo| slab_reflectance(albedo, inner_reflectance(ior))));
            1.0 / (sigma_t * scale)
        };
        table.set("distance", cut(distance).clamp(DVec3::splat(1e-12), DVec3::splat(1e12)));
        let keys = if self.is_v3() { RoughnessKeys::V3_GLASS } else { RoughnessKeys::V4 };
        Ok(table.with("roughness", self.plain_roughness(material, keys)?))
    }

    /// Those of an isotropic medium that looks the same.
    fn reduced_coefficients(&mut self, material: &Declaration, forwardness: f64) -> Result<MeasuredMedium> {
        if let Some(name) = material.parameters.text("name") {
            match measured_media::named(name) {
                Some(medium) => return Ok(medium),
                None => self.report_undefined("measured medium", name, material.source)?,
            }
        }
        let mut coefficient = |name: &str, default: DVec3| {
            if material.parameters.has(name) { self.constant(material, name, Usage::Color, 1.0) } else { Ok(default) }
        };
        Ok(MeasuredMedium {
            sigma_s: coefficient("sigma_s", DEFAULT_MEDIUM.sigma_s)? * (1.0 - forwardness),
            sigma_a: coefficient("sigma_a", DEFAULT_MEDIUM.sigma_a)?,
        })
    }
}
