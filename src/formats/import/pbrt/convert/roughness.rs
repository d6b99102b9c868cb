//! From pbrt's roughnesses to ours, which is the root of the microfacets' alpha.

use super::converter::Converter;
use super::records::{Signal, Usage};
use crate::Result;
use crate::formats::import::microfacets::set_alphas;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::pbrt::parameters::quoted;
use crate::formats::import::value::Table;

/// How a material gives its roughness.
#[derive(Clone, Copy)]
pub struct RoughnessKeys {
    /// It comes before `roughness`, `uroughness` and `vroughness`.
    pub prefix: &'static str,
    pub default: f64,
    /// From roughness to alpha, unless `remaproughness` is off.
    pub remap: fn(f64) -> f64,
}

impl RoughnessKeys {
    pub const V4: Self = Self { prefix: "", default: 0.0, remap: f64::sqrt };
    /// In these alone, pbrt-v3 takes 0 as polished.
    pub const V3_GLASS: Self =
        Self { prefix: "", default: 0.0, remap: |roughness| if roughness > 0.0 { v3_alpha(roughness) } else { 0.0 } };

    pub const fn v3(default: f64) -> Self {
        Self { prefix: "", default, remap: v3_alpha }
    }

    pub const fn after(prefix: &'static str) -> Self {
        Self { prefix, ..Self::V4 }
    }
}

/// pbrt-v3's fitted curve, which never reaches 0.
fn v3_alpha(roughness: f64) -> f64 {
    let x = libm::log(roughness.max(1e-3));
    1.62142 + x * (0.819955 + x * (0.1734 + x * (0.0171201 + x * 0.000640711)))
}

enum Roughness {
    /// Along `u` and `v`.
    Alphas([f64; 2]),
    /// Ours.
    Textured(Signal),
}

impl Converter<'_, '_> {
    /// For a metal or a `pbr` material, which may be brushed.
    pub(super) fn set_roughness(
        &mut self,
        table: &mut Table,
        material: &Declaration,
        keys: RoughnessKeys,
    ) -> Result<()> {
        match self.roughness(material, keys)? {
            Roughness::Alphas(alphas) => set_alphas(table, alphas),
            Roughness::Textured(signal) => table.set("roughness", self.albedo(signal)),
        }
        Ok(())
    }

    pub(super) fn isotropic_roughness(&mut self, material: &Declaration, keys: RoughnessKeys) -> Result<Signal> {
        Ok(match self.roughness(material, keys)? {
            Roughness::Textured(signal) => signal,
            Roughness::Alphas([alpha_u, alpha_v]) => {
                if alpha_u != alpha_v {
                    let kind = quoted(&material.kind);
                    self.warn(material.source, format!("the two roughnesses of {kind} are replaced by their mean"));
                }
                alpha_u.sqrt().midpoint(alpha_v.sqrt()).into()
            }
        })
    }

    /// For a key that takes no texture.
    pub(super) fn plain_roughness(&mut self, material: &Declaration, keys: RoughnessKeys) -> Result<f64> {
        let roughness = self.isotropic_roughness(material, keys)?;
        Ok(self.flattened(&roughness, material, "roughness").x.min(1.0))
    }

    fn roughness(&mut self, material: &Declaration, keys: RoughnessKeys) -> Result<Roughness> {
        let given = &material.parameters;
        let is_remapped = given.bool_or("remaproughness", true);
        let alpha =
            |roughness: f64| if is_remapped { (keys.remap)(roughness.max(0.0)) } else { roughness }.clamp(0.0, 1.0);
        let [both, u, v] = ["", "u", "v"].map(|axis| format!("{}{axis}roughness", keys.prefix));
        let along_u = self.signal(material, given.name_or(&u, &both), Usage::Number, keys.default)?;
        let along_v = self.signal(material, given.name_or(&v, &both), Usage::Number, keys.default)?;
        given.ignore(&[&both]);
        if let (Some(u), Some(v)) = (along_u.as_constant(), along_v.as_constant()) {
            return Ok(Roughness::Alphas([alpha(u.x), alpha(v.x)]));
        }
        let tables = [&along_u, &along_v].map(|signal| signal.texture.as_ref().map(|texture| &texture.table));
        let mean = if tables[0] == tables[1] && along_u.factor == along_v.factor {
            along_u
        } else {
            self.warn(material.source, "two roughnesses with a texture among them are replaced by their mean");
            self.mix([along_u, along_v], 0.5.into(), material)
        };
        Ok(Roughness::Textured(self.mapped(mean, |roughness| alpha(roughness).sqrt())))
    }
}
