//! The materials that only pbrt-v3 has. Most are sums of lobes, for which the layers of `pbr` stand in.

use super::converter::Converter;
use super::records::{Signal, Usage, cut};
use super::roughness::RoughnessKeys;
use crate::Result;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::value::{Table, table};
use glam::{DVec3, FloatExt};

/// What a `pbr` material of the default index reflects head on.
const DIELECTRIC_REFLECTANCE: f64 = 0.04;
/// With this `k`, a metal reflects all light at every angle.
const PERFECT_K: f64 = 1000.0;

impl Converter<'_, '_> {
    pub(super) fn old_material(&mut self, material: &Declaration) -> Result<Table> {
        Ok(match material.kind.as_str() {
            "matte" => {
                if material.parameters.number("sigma").is_some_and(|sigma| sigma != 0.0) {
                    self.warn(material.source, "the `sigma` of `matte` is ignored, so it is Lambertian");
                }
                table! { "color" => self.reflectance(material, "Kd", 0.5)? }
            }
            "mirror" => {
                let color = self.reflectance(material, "Kr", 0.9)?;
                table! { "type" => "metal", "color" => color, "eta" => 1.0, "k" => PERFECT_K }
            }
            "metal" => self.conductor(material, "metal", RoughnessKeys::v3(0.01))?,
            "glass" => self.old_glass(material)?,
            "plastic" => {
                let base = table! { "type" => "pbr", "color" => self.reflectance(material, "Kd", 0.25)? };
                let gloss = self.signal(material, "Ks", Usage::Color, 0.25)?;
                self.glossy(base, gloss, material)?
            }
            "substrate" => self.substrate(material)?,
            "translucent" => self.translucent(material)?,
            "uber" => self.uber(material)?,
            "disney" => self.disney(material)?,
            _ => {
                material.report_unsupported("material", "it is replaced by grey plastic", &mut self.builder.sources);
                table! { "type" => "coated-diffuse", "color" => 0.5, "coat_roughness" => 0.3 }
            }
        })
    }

    fn old_glass(&mut self, material: &Declaration) -> Result<Table> {
        let table = self.dielectric(material, material.parameters.name_or("eta", "index"), RoughnessKeys::V3_GLASS)?;
        let reflected = self.signal(material, "Kr", Usage::Color, 1.0)?;
        let transmitted = self.signal(material, "Kt", Usage::Color, 1.0)?;
        if reflected.as_constant() != Some(DVec3::ONE) {
            self.warn(material.source, "the `Kr` of `glass` is ignored, so it reflects as real glass does");
        }
        Ok(table.with("color", self.albedo(transmitted)))
    }

    /// Adds a dielectric's reflection, times `gloss`.
    fn glossy(&mut self, mut table: Table, gloss: Signal, material: &Declaration) -> Result<Table> {
        self.set_specular(&mut table, gloss);
        self.set_roughness(&mut table, material, RoughnessKeys::v3(0.1))?;
        Ok(table)
    }

    fn set_specular(&mut self, table: &mut Table, gloss: Signal) {
        let Some(color) = gloss.as_constant().map(cut) else {
            return table.set("specular", self.albedo(gloss.into_number()));
        };
        let strength = color.max_element().min(1.0);
        table.set("specular", strength);
        if strength > 0.0 && color != DVec3::splat(strength) {
            table.set("specular_color", color / strength);
        }
    }

    fn substrate(&mut self, material: &Declaration) -> Result<Table> {
        let head_on = self.signal(material, "Ks", Usage::Color, 0.5)?;
        let mut table = table! {
            "type" => "pbr",
            "color" => self.reflectance(material, "Kd", 0.5)?,
            "specular_color" => self.value(head_on.scaled(1.0 / DIELECTRIC_REFLECTANCE)),
        };
        self.set_roughness(&mut table, material, RoughnessKeys::v3(0.1))?;
        Ok(table)
    }

    fn translucent(&mut self, material: &Declaration) -> Result<Table> {
        let color = self.signal(material, "Kd", Usage::Color, 0.25)?;
        let gloss = self.signal(material, "Ks", Usage::Color, 0.25)?;
        let reflect = self.signal(material, "reflect", Usage::Color, 0.5)?;
        let transmit = self.signal(material, "transmit", Usage::Color, 0.5)?;
        if !gloss.is_zero() && !transmit.is_zero() {
            self.warn(material.source, "the `Ks` of `translucent` only reflects, and lets no light through");
        }
        let gloss = self.product(gloss, reflect.clone(), material);
        let reflected = self.product(color.clone(), reflect, material);
        let transmitted = self.product(color, transmit, material);
        let leaf = self.leaf(reflected, transmitted);
        self.glossy(leaf, gloss, material)
    }

    fn uber(&mut self, material: &Declaration) -> Result<Table> {
        let ior = self.refraction(material, material.parameters.name_or("eta", "index"), 1.5)?.ior;
        let mut color = self.signal(material, "Kd", Usage::Color, 0.25)?;
        let gloss = self.signal(material, "Ks", Usage::Color, 0.25)?;
        let mirror = self.signal(material, "Kr", Usage::Color, 0.0)?;
        let transmitted = self.constant(material, "Kt", Usage::Color, 0.0)?;
        let mut table = table! { "type" => "pbr", "ior" => ior };
        if transmitted != DVec3::ZERO {
            self.warn(material.source, "the `Kd` and `Kt` of `uber` share one colour and one roughness");
            let sum = cut(color.typical()) + transmitted;
            table.set("transmission", transmitted.element_sum() / sum.element_sum());
            color = sum.into();
        }
        table.set("color", self.albedo(color));
        let opacity = self.signal(material, "opacity", Usage::Color, 1.0)?.into_number();
        if opacity.as_constant() != Some(DVec3::ONE) {
            table.set("opacity", self.albedo(opacity));
        }
        if gloss.is_zero() {
            material.parameters.ignore(&["roughness", "uroughness", "vroughness", "remaproughness"]);
            self.set_specular(&mut table, mirror);
            return Ok(table.with("roughness", 0.0));
        }
        if !mirror.is_zero() {
            table.set("coat", self.albedo(mirror.into_number()));
        }
        self.glossy(table, gloss, material)
    }

    fn disney(&mut self, material: &Declaration) -> Result<Table> {
        let given = &material.parameters;
        let color = self.signal(material, "color", Usage::Color, 0.5)?;
        let hue = cut(color.typical()) / color.typical().max_element().max(1e-6);
        let tinted = |name: &str, default: f64| DVec3::ONE.lerp(hue, given.number_or(name, default).clamp(0.0, 1.0));
        let mut table = table! {
            "type" => "pbr",
            "color" => self.albedo(color),
            "ior" => self.refraction(material, "eta", 1.5)?.ior,
            "specular_color" => tinted("speculartint", 0.0),
        };
        let shares = [("metallic", "metallic"), ("roughness", "roughness"), ("anisotropic", "anisotropy")];
        for (name, key) in shares.into_iter().chain([("spectrans", "transmission")]).filter(|(name, _)| given.has(name))
        {
            let share = self.signal(material, name, Usage::Number, 0.0)?;
            table.set(key, self.albedo(share));
        }
        // Disney's coat and sheen are far fainter than ours.
        let coat = self.signal(material, "clearcoat", Usage::Number, 0.0)?.scaled(0.25);
        let gloss = self.constant(material, "clearcoatgloss", Usage::Number, 1.0)?.x.min(1.0);
        let sheen = self.signal(material, "sheen", Usage::Number, 0.0)?.scaled(0.25 * tinted("sheentint", 0.5));
        table.set("coat", self.albedo(coat));
        table.set("coat_roughness", 0.1.lerp(0.001, gloss).sqrt());
        table.set("sheen", self.part(sheen));
        if given.bool_or("thin", false) {
            let share = self.signal(material, "difftrans", Usage::Number, 1.0)?.scaled(0.5);
            table.set("thin", true);
            table.set("diffuse_transmission", self.albedo(share));
        }
        Ok(table)
    }
}
