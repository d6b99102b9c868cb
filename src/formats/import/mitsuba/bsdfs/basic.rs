//! Diffuse surfaces, conductors, dielectrics, plastic and hair.

use super::Context;
use super::ior::{AIR, AMBER, BK7, POLYPROPYLENE, ior, relative_ior};
use crate::Result;
use crate::formats::import::metals;
use crate::formats::import::microfacets::set_alphas;
use crate::formats::import::mitsuba::importer::Importer;
use crate::formats::import::mitsuba::plugin::Plugin;
use crate::formats::import::mitsuba::records::{Input, Passage, Role, Surface, UvLayout};
use crate::formats::import::value::{Table, Value, table};
use glam::DVec3;

const DEFAULT_ALPHA: f64 = 0.1;
/// The last is for the BSDFs of other programs that read this format.
const DIFFUSE_NAMES: [&str; 3] = ["reflectance", "diffuse_reflectance", "base_color"];

/// A metal that reflects all light at all angles, but for its `color`.
pub fn mirror() -> Table {
    table! { "type" => "metal", "eta" => 0.0, "k" => 1.0 }
}

pub fn is_rough(bsdf: Plugin) -> bool {
    bsdf.kind().starts_with("rough") || bsdf.kind() == "pplastic"
}

impl Importer<'_, '_> {
    pub(super) fn diffuse(&mut self, bsdf: Plugin, layout: UvLayout) -> Result<Surface> {
        if bsdf.kind() == "roughdiffuse" {
            self.replace(bsdf, "a smooth one takes its place");
        }
        let name = DIFFUSE_NAMES.into_iter().find(|name| bsdf.has(name)).unwrap_or("reflectance");
        let color = self.input(bsdf, name, 0.5, layout)?;
        Ok(self.opaque(table! {}, color, bsdf))
    }

    pub(super) fn opaque(&mut self, mut table: Table, color: Input, owner: Plugin) -> Surface {
        self.set_color(&mut table, color, owner);
        Surface::new(table, Passage::Opaque)
    }

    pub(super) fn conductor(&mut self, bsdf: Plugin, layout: UvLayout) -> Result<Surface> {
        let mut table = self.metal(bsdf)?;
        if is_rough(bsdf) {
            self.set_distribution(&mut table, bsdf)?;
            match self.textured_roughness(bsdf, layout)? {
                Some(roughness) => table.set("roughness", roughness),
                None => set_alphas(&mut table, self.alphas(bsdf)?),
            }
        }
        let color = self.input(bsdf, "specular_reflectance", 1.0, layout)?;
        Ok(self.opaque(table, color, bsdf))
    }

    /// A table with the conductor's index.
    fn metal(&mut self, bsdf: Plugin) -> Result<Table> {
        let outside = ior(bsdf, "ext_eta", AIR)?;
        let symbol = bsdf.text("material")?.unwrap_or(if bsdf.is_legacy() { "Cu" } else { "none" });
        if bsdf.has("eta") || bsdf.has("k") {
            if bsdf.is_legacy() && bsdf.has("eta") != bsdf.has("k") && !symbol.eq_ignore_ascii_case("none") {
                self.warn(bsdf, format!("{bsdf} cannot take just `eta` or `k` from a named metal: a mirror's is used"));
            }
            let outside = if bsdf.is_legacy() { outside } else { 1.0 };
            let eta = self.constant_or(bsdf, "eta", 0.0)? / outside;
            return Ok(mirror().with("eta", eta).with("k", self.constant_or(bsdf, "k", 1.0)? / outside));
        }
        if symbol.eq_ignore_ascii_case("none") {
            return Ok(mirror());
        }
        if (outside - 1.0).abs() > 0.01 {
            self.warn(bsdf, "`extEta` is ignored for a named metal");
        }
        let Some(index) = metals::named(symbol) else {
            self.warn(bsdf, format!("the conductor `{symbol}` is unknown: chromium takes its place"));
            return Ok(table! { "type" => "metal", "metal" => "chromium" });
        };
        Ok(table! { "type" => "metal" }.with_all(index))
    }

    pub(super) fn set_distribution(&mut self, table: &mut Table, bsdf: Plugin) -> Result<()> {
        // Phong's is given by the alpha of the Beckmann distribution that it is closest to.
        if bsdf.choice("distribution", &["beckmann", "ggx", "phong", "as"])? != "ggx" {
            table.set("distribution", "beckmann");
        }
        Ok(())
    }

    pub(super) fn alphas(&mut self, bsdf: Plugin) -> Result<[f64; 2]> {
        let alpha = self.constant_number(bsdf, "alpha", DEFAULT_ALPHA)?;
        let alphas = [self.constant_number(bsdf, "alpha_u", alpha)?, self.constant_number(bsdf, "alpha_v", alpha)?];
        if alphas.iter().any(|&alpha| alpha > 1.0) {
            self.warn(bsdf, format!("{bsdf} has an alpha over 1, which is cut to 1"));
        }
        Ok(alphas)
    }

    /// `None` if no alpha is a texture.
    fn textured_roughness(&mut self, bsdf: Plugin, layout: UvLayout) -> Result<Option<Value>> {
        for name in ["alpha", "alpha_u", "alpha_v"] {
            let alpha = self.input(bsdf, name, DEFAULT_ALPHA, layout)?;
            if alpha.as_number().is_none() {
                if name != "alpha" {
                    bsdf.ignore(&["alpha_v"]);
                    self.warn(bsdf, format!("`{name}` of {bsdf} is a texture, so it is used for both directions"));
                }
                return Ok(Some(self.curve_key(alpha, f64::sqrt, bsdf)));
            }
        }
        Ok(None)
    }

    /// The roughness of a material that has the same in all directions.
    fn isotropic_roughness(&mut self, bsdf: Plugin) -> Result<f64> {
        let [alpha_u, alpha_v] = self.alphas(bsdf)?;
        if alpha_u != alpha_v {
            self.warn(bsdf, format!("{bsdf} cannot be anisotropic: the geometric mean of its alphas is used"));
        }
        Ok((alpha_u * alpha_v).sqrt().sqrt().min(1.0))
    }

    pub(super) fn dielectric(&mut self, bsdf: Plugin, layout: UvLayout) -> Result<Surface> {
        let is_thin = bsdf.kind() == "thindielectric";
        let ior = relative_ior(bsdf, BK7)?;
        let mut table = table! { "type" => "glass", "ior" => ior };
        table.set(if is_thin { "thin" } else { "fixed_ratio" }, true);
        if is_rough(bsdf)
            && let Some(roughness) = self.textured_roughness(bsdf, layout)?
        {
            bsdf.ignore(&["distribution"]);
            self.warn(bsdf, format!("{bsdf} with a textured roughness is approximated, by our `pbr` material"));
            table = table! { "type" => "pbr", "ior" => ior, "transmission" => 1.0, "roughness" => roughness, "opacity" => 1.0 };
        } else if is_rough(bsdf) {
            self.set_distribution(&mut table, bsdf)?;
            table.set("roughness", self.isotropic_roughness(bsdf)?);
        }
        if self.input(bsdf, "specular_reflectance", 1.0, layout)?.as_color() != Some(DVec3::ONE) {
            self.warn(bsdf, format!("`specular_reflectance` of {bsdf} is ignored: it reflects as real glass does"));
        }
        let color = self.input(bsdf, "specular_transmittance", 1.0, layout)?;
        self.set_color(&mut table, color, bsdf);
        Ok(Surface::new(table, if is_thin { Passage::Wall } else { Passage::Solid }))
    }

    /// Sets the index and the roughness of a varnish.
    pub(super) fn set_coat(
        &mut self,
        table: &mut Table,
        bsdf: Plugin,
        default_ior: f64,
        layout: UvLayout,
    ) -> Result<()> {
        let ior = relative_ior(bsdf, default_ior)?;
        if !(0.999..=4.0).contains(&ior) {
            self.warn(bsdf, format!("the index of {bsdf} is brought into the range from 1 to 4"));
        }
        table.set("coat_ior", ior.clamp(1.0, 4.0));
        if is_rough(bsdf) {
            match self.textured_roughness(bsdf, layout)? {
                Some(roughness) => table.set("coat_roughness", roughness),
                None => table.set("coat_roughness", self.isotropic_roughness(bsdf)?),
            }
        }
        Ok(())
    }

    pub(super) fn plastic(&mut self, bsdf: Plugin, context: Context) -> Result<Surface> {
        if bsdf.kind() == "pplastic" {
            self.replace(bsdf, "a `roughplastic` takes its place");
        }
        let mut table = table! { "type" => "coated-diffuse", "keeps_color" => !bsdf.flag("nonlinear", false)? };
        self.set_coat(&mut table, bsdf, POLYPROPYLENE, context.layout)?;
        if is_rough(bsdf) {
            self.set_distribution(&mut table, bsdf)?;
        }
        let color = self.input(bsdf, "diffuse_reflectance", 0.5, context.layout)?;
        let coated = self.opaque(table, color.clone(), bsdf);
        let coated = self.finish_surface(coated, bsdf, context)?;
        let gloss = self.input(bsdf, "specular_reflectance", 1.0, context.layout)?;
        if gloss.as_color() == Some(DVec3::ONE) {
            return Ok(coated);
        }
        self.warn(bsdf, format!("`specular_reflectance` of {bsdf} is approximated, by a blend with a matte surface"));
        // About this much of a base's light gets in and out through a varnish of index 1.5.
        let matte = self.opaque(table! {}, color.times(DVec3::splat(0.91)), bsdf);
        let matte = self.finish_surface(matte, bsdf, context)?;
        Ok(self.mix([matte, coated], gloss, bsdf))
    }

    pub(super) fn hair(&mut self, bsdf: Plugin) -> Result<Surface> {
        let mut table = table! {
            "type" => "hair",
            "roughness" => bsdf.number("longitudinal_roughness", 0.3)?.clamp(0.0, 1.0),
            "radial_roughness" => bsdf.number("azimuthal_roughness", 0.3)?.clamp(0.0, 1.0),
            "tilt" => bsdf.number("scale_tilt", 2.0)?.clamp(-15.0, 15.0),
            "ior" => relative_ior(bsdf, AMBER)?.clamp(1.0, 4.0),
        };
        let scale = bsdf.number("scale", 1.0)?.max(0.0);
        if let Some(sigma_a) = self.constant(bsdf, "sigma_a", Role::Surface)? {
            table.set("absorption", sigma_a * scale);
        } else {
            table.set("eumelanin", self.constant_number(bsdf, "eumelanin", 1.3)?);
            table.set("pheomelanin", self.constant_number(bsdf, "pheomelanin", 0.2)?);
        }
        Ok(Surface::new(table, Passage::Opaque))
    }
}
