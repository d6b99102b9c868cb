//! Disney's principled BSDF (Burley 2012 and 2015), as our `pbr` material.

use crate::Result;
use crate::formats::import::microfacets::set_alphas;
use crate::formats::import::mitsuba::importer::Importer;
use crate::formats::import::mitsuba::plugin::Plugin;
use crate::formats::import::mitsuba::records::{Input, Passage, Surface, UvLayout, luminance};
use crate::formats::import::value::{Table, table};
use glam::DVec3;

/// What the surface reflects head on with a `specular` of 1.
const FULL_SPECULAR: f64 = 0.08;
/// The strength of a `clearcoat` of 1.
const FULL_COAT: f64 = 0.25;
/// Our sheen of this colour reflects about as much in all as a `sheen` of 1.
const FULL_SHEEN: f64 = 0.1;

/// The values of a BSDF, with any texture taken for its usual value.
struct Usual {
    ior: f64,
    roughness: f64,
    metallic: f64,
}

impl Usual {
    /// The factor on one channel of the colour that makes our material reflect as much in all as Disney's.
    ///
    /// Disney's diffuse lobe loses nothing to the specular one, and its metal scatters light only once. The constants are
    /// fitted to spheres in even light.
    fn gain(&self, color: f64) -> f64 {
        let head_on = (self.ior - 1.0) / (self.ior + 1.0) * (self.ior - 1.0) / (self.ior + 1.0);
        let passed = if head_on > 0.0 { 1.0 / (1.025 + head_on) } else { 1.0 };
        let multiple_scattering = 1.67 * libm::pow(self.roughness, 3.6);
        let metal = self.metallic / (1.0 + multiple_scattering);
        // Ours reflects `linear * c + quadratic * c * c` of a colour `c`, and Disney's `wanted * c`.
        let wanted = metal + (1.0 - self.metallic);
        let linear = metal + (1.0 - self.metallic) * passed;
        let quadratic = metal * multiple_scattering;
        2.0 * wanted / (linear + (linear * linear + 4.0 * quadratic * wanted * color).sqrt())
    }
}

/// Our plain metal scatters light once, as Disney's does.
fn as_bare_metal(pbr: &Table) -> Table {
    let kept = pbr.entries().filter(|(key, _)| matches!(*key, "roughness" | "anisotropy" | "anisotropy_rotation"));
    kept.fold(table! { "type" => "metal" }, |metal, (key, value)| metal.with(key, value.clone()))
}

impl Importer<'_, '_> {
    pub(super) fn principled(&mut self, bsdf: Plugin, layout: UvLayout) -> Result<Surface> {
        bsdf.ignore(&["main_specular_sampling_rate", "clearcoat_sampling_rate", "diffuse_reflectance_sampling_rate"]);
        bsdf.ignore(&[
            "specular_reflectance_sampling_rate",
            "specular_transmittance_sampling_rate",
            "diffuse_transmittance_sampling_rate",
        ]);
        let is_thin = bsdf.kind() == "principledthin";
        let mut color = self.input(bsdf, "base_color", 0.5, layout)?;
        let ior = self.principled_ior(bsdf)?;
        // Without an `opacity`, it would be cut out by the alpha of its image.
        let mut table = table! { "type" => "pbr", "ior" => ior, "opacity" => 1.0 };
        if ior == 1.0 {
            table.set("specular", 0.0);
        }
        let roughness = self.input(bsdf, "roughness", 0.5, layout)?;
        let mut usual = Usual { ior, roughness: roughness.usual_number(), metallic: 0.0 };
        self.set_principled_roughness(&mut table, bsdf, roughness)?;
        self.set_tints(&mut table, bsdf, &color, layout)?;
        if self.constant_number(bsdf, "flatness", 0.0)? > 0.0 {
            self.warn(bsdf, format!("`flatness` of {bsdf} is ignored"));
        }
        if is_thin {
            table.set("thin", true);
            // It runs from 0 to 2.
            let share = self.input(bsdf, "diff_trans", 0.0, layout)?.times(DVec3::splat(0.5));
            table.set("diffuse_transmission", self.fraction_key(share, bsdf));
        } else {
            let metallic = self.input(bsdf, "metallic", 0.0, layout)?;
            usual.metallic = metallic.usual_number();
            table.set("metallic", self.fraction_key(metallic, bsdf));
            self.set_clearcoat(&mut table, bsdf, layout)?;
        }
        let transmission = self.input(bsdf, "spec_trans", 0.0, layout)?;
        let transmits = transmission.factor != DVec3::ZERO;
        if transmits {
            if !is_thin && color.as_color().is_some() {
                // Light is tinted by the square root of the colour at each crossing.
                color.factor = color.factor.lerp(color.factor.map(f64::sqrt), transmission.usual_number());
            }
            table.set("transmission", self.fraction_key(transmission, bsdf));
        } else if table.get("metallic") == Some(&1.0.into()) && table.get("coat").is_none() {
            table = as_bare_metal(&table);
        } else {
            let gain = color.usual_color().map(|channel| usual.gain(channel));
            let is_constant = color.as_color().is_some();
            color = color.times(gain);
            if is_constant {
                color.factor = color.factor.min(DVec3::ONE);
            }
        }
        self.set_color(&mut table, color, bsdf);
        let passage = match (is_thin, transmits) {
            (true, _) => Passage::Wall,
            (false, true) => Passage::Solid,
            (false, false) => Passage::Opaque,
        };
        Ok(Surface::new(table, passage))
    }

    fn principled_ior(&mut self, bsdf: Plugin) -> Result<f64> {
        if bsdf.has("eta") || bsdf.kind() == "principledthin" {
            return self.constant_number(bsdf, "eta", 1.5);
        }
        let head_on = FULL_SPECULAR * self.constant_number(bsdf, "specular", 0.5)?;
        Ok(2.0 / (1.0 - head_on.min(0.9).sqrt()) - 1.0)
    }

    fn set_principled_roughness(&mut self, table: &mut Table, bsdf: Plugin, roughness: Input) -> Result<()> {
        let anisotropic = self.constant_number(bsdf, "anisotropic", 0.0)?.min(1.0);
        if let Some(roughness) = roughness.as_number().filter(|_| anisotropic > 0.0) {
            let aspect = (1.0 - 0.9 * anisotropic).sqrt();
            set_alphas(table, [roughness * roughness / aspect, roughness * roughness * aspect]);
            return Ok(());
        }
        if anisotropic > 0.0 {
            self.warn(bsdf, format!("`anisotropic` of {bsdf} is ignored, since its roughness is a texture"));
        }
        table.set("roughness", self.fraction_key(roughness, bsdf));
        Ok(())
    }

    /// Sets the specular colour and the sheen, which lean towards the hue of the base.
    fn set_tints(&mut self, table: &mut Table, bsdf: Plugin, base: &Input, layout: UvLayout) -> Result<()> {
        let specular_tint = self.constant_number(bsdf, "spec_tint", 0.0)?.min(1.0);
        let sheen_tint = self.constant_number(bsdf, "sheen_tint", 0.0)?.min(1.0);
        let sheen = self.input(bsdf, "sheen", 0.0, layout)?;
        let has_sheen = sheen.factor != DVec3::ZERO;
        if base.as_color().is_none() && (specular_tint > 0.0 || has_sheen && sheen_tint > 0.0) {
            self.warn(bsdf, format!("the tints of {bsdf} are ignored, since its colour is a texture"));
        }
        let hue = base
            .as_color()
            .filter(|&color| luminance(color) > 0.0)
            .map_or(DVec3::ONE, |color| color / luminance(color));
        if specular_tint > 0.0 {
            table.set("specular_color", DVec3::ONE.lerp(hue, specular_tint));
        }
        if has_sheen {
            let color = (DVec3::ONE.lerp(hue, sheen_tint) * FULL_SHEEN).min(DVec3::ONE);
            table.set("sheen", self.color_key(sheen.times(color), bsdf));
        }
        Ok(())
    }

    fn set_clearcoat(&mut self, table: &mut Table, bsdf: Plugin, layout: UvLayout) -> Result<()> {
        let coat = self.input(bsdf, "clearcoat", 0.0, layout)?.times(DVec3::splat(FULL_COAT));
        let gloss = self.input(bsdf, "clearcoat_gloss", 0.0, layout)?;
        if coat.factor != DVec3::ZERO {
            table.set("coat", self.fraction_key(coat, bsdf));
            table.set("coat_roughness", self.curve_key(gloss, |gloss| (0.1 - 0.099 * gloss).sqrt(), bsdf));
        }
        Ok(())
    }
}
