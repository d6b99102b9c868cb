//! The BSDFs that only Mitsuba 0.6 has.

use super::basic::{is_rough, mirror};
use super::ior::BK7;
use super::{Context, nested};
use crate::Result;
use crate::formats::import::microfacets::set_alphas;
use crate::formats::import::mitsuba::importer::Importer;
use crate::formats::import::mitsuba::plugin::Plugin;
use crate::formats::import::mitsuba::records::{Input, Passage, Surface, UvLayout};
use crate::formats::import::value::{Value, table};
use glam::DVec3;

impl<'a> Importer<'a, '_> {
    pub(super) fn coating(&mut self, bsdf: Plugin<'a>, context: Context<'a>) -> Result<Surface> {
        let mut surface = self.surface(nested(bsdf)?, context)?;
        let table = &mut surface.table;
        match table.get("type") {
            None => {
                table.set("type", "coated-diffuse");
                if is_rough(bsdf) {
                    self.set_distribution(table, bsdf)?;
                }
            }
            Some(kind) if *kind == Value::from("metal") => {
                table.set("type", "coated-metal");
                let is_coat_beckmann = is_rough(bsdf) && bsdf.text("distribution")? != Some("ggx");
                if table.remove("distribution").is_some() || is_coat_beckmann {
                    self.warn(bsdf, "a coated metal cannot have Beckmann's distribution: GGX takes its place");
                }
            }
            Some(_) => {
                self.replace(bsdf, "only a diffuse surface or a conductor can be coated, so it is left out");
                return Ok(surface);
            }
        }
        self.set_coat(table, bsdf, BK7, context.layout)?;
        let thickness = bsdf.number("thickness", 1.0)?.max(0.0);
        table.set("coat_absorption", self.constant_or(bsdf, "sigma_a", 0.0)? * thickness);
        Ok(surface)
    }

    /// Phong's and Ward's models: a diffuse lobe plus a glossy one, which a mix gives if each is made up for its share.
    pub(super) fn glossy(&mut self, bsdf: Plugin, context: Context) -> Result<Surface> {
        self.replace(bsdf, "a blend of a diffuse surface and a rough mirror takes its place");
        let mut table = mirror().with("distribution", "beckmann");
        if bsdf.kind() == "phong" {
            // A lobe about the mirror direction is as wide as one about the half vector with four times the exponent.
            let exponent = 4.0 * self.constant_number(bsdf, "exponent", 30.0)?;
            set_alphas(&mut table, [(2.0 / (exponent + 2.0)).sqrt(); 2]);
        } else {
            set_alphas(&mut table, self.alphas(bsdf)?);
        }
        let diffuse = self.input(bsdf, "diffuse_reflectance", 0.5, context.layout)?;
        let specular = self.input(bsdf, "specular_reflectance", 0.2, context.layout)?;
        // Mitsuba scales both down if they could reflect more than all the light.
        let [most_diffuse, most_specular] = [&diffuse, &specular].map(|lobe| lobe.factor.max_element());
        let total = (most_diffuse + most_specular).max(f64::MIN_POSITIVE);
        let scaled = |lobe: Input, most: f64| lobe.times(DVec3::splat(total.min(1.0) / most.max(f64::MIN_POSITIVE)));
        let matte = self.opaque(table! {}, scaled(diffuse, most_diffuse), bsdf);
        let glossy = self.opaque(table, scaled(specular, most_specular), bsdf);
        let parts = [self.finish_surface(matte, bsdf, context)?, self.finish_surface(glossy, bsdf, context)?];
        Ok(self.mix(parts, Input::grey(most_specular / total), bsdf))
    }

    pub(super) fn diffuse_transmitter(&mut self, bsdf: Plugin, layout: UvLayout) -> Result<Surface> {
        let name = if bsdf.has("transmittance") { "transmittance" } else { "diffuse_transmittance" };
        let color = self.input(bsdf, name, 0.5, layout)?;
        let mut table = table! { "type" => "pbr", "specular" => 0.0, "diffuse_transmission" => 1.0, "thin" => true };
        self.set_color(&mut table, color, bsdf);
        Ok(Surface::new(table, Passage::Wall))
    }
}
