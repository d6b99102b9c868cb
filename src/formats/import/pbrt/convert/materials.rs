//! The materials of pbrt-v4, and what all materials share.

use super::converter::Converter;
use super::indices::inner_reflectance;
use super::memo::mean_scale;
use super::records::{Signal, Usage, cut};
use super::roughness::RoughnessKeys;
use super::upsampling::Coat;
use crate::Result;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::value::{Table, Value, table};
use glam::DVec3;

/// The `type` of one of our materials.
pub fn type_of(material: &Table) -> &str {
    if let Some(Value::Text(kind)) = material.get("type") { kind } else { "diffuse" }
}

/// That of a shape with none.
pub fn default_material() -> Table {
    table! { "color" => 0.5 }
}

impl Converter<'_, '_> {
    /// One of the scene's, without what a shape adds to it.
    pub(super) fn declared_material(&mut self, index: usize) -> Result<Table> {
        if let Some(table) = self.materials.get(&index, &mut self.placement) {
            return Ok(table);
        }
        let mark = self.placement.mark();
        let material = &self.scene.materials.all[index];
        let table = self.nested(material.source, |converter| converter.material(material))?;
        self.materials.insert(index, self.placement.remember(mark, table.clone()));
        self.note_textures(index);
        Ok(table)
    }

    /// Comes after any parts of a material have been built.
    pub(super) fn note_textures(&mut self, index: usize) {
        let materials = &self.scene.materials;
        let Declaration { parameters, moment, .. } = &materials.all[index];
        let names = ["materials", "namedmaterial1", "namedmaterial2"].into_iter().flat_map(|key| parameters.texts(key));
        let mut parts = names.filter_map(|name| materials.names.find(name, *moment));
        let has_textures = parameters.has_textures() || parameters.has("normalmap");
        if has_textures || parts.any(|part| self.textured_materials.contains(&part)) {
            self.textured_materials.insert(index);
        }
    }

    pub(super) fn material(&mut self, material: &Declaration) -> Result<Table> {
        let mut table = match material.kind.as_str() {
            "interface" | "none" | "" => table! { "type" => "invisible" },
            "diffuse" => table! { "color" => self.diffuse_color(material, Coat::NONE)? },
            "conductor" => self.conductor(material, "metal", RoughnessKeys::V4)?,
            "coatedconductor" => {
                let base = self.conductor(material, "coated-metal", RoughnessKeys::after("conductor."))?;
                self.coated(base, material, "interface.")?
            }
            "coateddiffuse" => {
                let coat = self.coat_over_diffuse(material)?;
                let color = self.diffuse_color(material, coat)?;
                self.coated(table! { "type" => "coated-diffuse", "color" => color }, material, "")?
            }
            "dielectric" => self.dielectric(material, "eta", RoughnessKeys::V4)?,
            "thindielectric" => {
                table! { "type" => "glass", "thin" => true, "ior" => self.refraction(material, "eta", 1.5)?.ior }
            }
            "diffusetransmission" => self.diffuse_transmission(material)?,
            "subsurface" | "kdsubsurface" => self.subsurface(material)?,
            "hair" => self.hair(material)?,
            "mix" => self.mixed_material(material)?,
            _ => self.old_material(material)?,
        };
        if !matches!(type_of(&table), "invisible" | "mix") {
            self.set_relief(&mut table, material)?;
        }
        // Otherwise the alpha of its colour's image would cut it out.
        if type_of(&table) == "pbr" && table.get("opacity").is_none() {
            table.set("opacity", 1.0);
        }
        material.report_unused("material", &mut self.builder.sources);
        Ok(table)
    }

    pub(super) fn reflectance(&mut self, material: &Declaration, name: &str, default: f64) -> Result<Value> {
        let signal = self.signal(material, name, Usage::Color, default)?;
        Ok(self.surface_color(signal, material))
    }

    fn diffuse_color(&mut self, material: &Declaration, coat: Coat) -> Result<Value> {
        let signal = self.signal(material, "reflectance", Usage::Color, 0.5)?;
        let matching =
            signal.as_constant().map(|color| self.illuminant.matching_albedo(cut(color).min(DVec3::ONE), coat));
        Ok(self.surface_color(matching.map_or(signal, Signal::from), material))
    }

    fn coat_over_diffuse(&mut self, material: &Declaration) -> Result<Coat> {
        let ior = self.refraction(material, "eta", 1.5)?.ior.clamp(1.0, 4.0);
        let thickness = self.constant(material, "thickness", Usage::Number, 0.01)?.x;
        // Diffuse light crosses the coat on a slant, about twice as far, both up and down.
        let returned = inner_reflectance(ior) * libm::exp(-4.0 * thickness);
        // pbrt counts the meetings with both sides.
        Ok(Coat { returned, bounces: (material.parameters.number_or("maxdepth", 10.0) / 2.0).ceil().max(1.0) })
    }

    /// `kind` is our type.
    pub(super) fn conductor(&mut self, material: &Declaration, kind: &str, keys: RoughnessKeys) -> Result<Table> {
        let mut table = table! { "type" => kind }.with_all(self.conductor_index(material, keys.prefix)?);
        self.set_roughness(&mut table, material, keys)?;
        Ok(table)
    }

    fn coated(&mut self, mut table: Table, material: &Declaration, prefix: &'static str) -> Result<Table> {
        material.parameters.ignore(&["maxdepth", "nsamples", "g"]);
        let ior = self.refraction(material, &format!("{prefix}eta"), 1.5)?.ior;
        table.set("coat_ior", self.dense_ior(ior, material));
        let roughness = self.isotropic_roughness(material, RoughnessKeys::after(prefix))?;
        table.set("coat_roughness", self.albedo(roughness));
        // The coat is a medium of density 1.
        let thickness = self.constant(material, "thickness", Usage::Number, 0.01)?;
        let albedo = self.constant(material, "albedo", Usage::Color, 0.0)?;
        if albedo.max_element() > 0.0 {
            self.warn(material.source, "light that a coat's `albedo` scatters goes straight on instead");
        }
        Ok(table.with("coat_absorption", self.value((thickness * (1.0 - albedo)).into())))
    }

    /// For the keys that run from 1 to 4.
    pub(super) fn dense_ior(&mut self, ior: f64, material: &Declaration) -> f64 {
        let limited = ior.clamp(1.0, 4.0);
        if limited != ior {
            self.warn(material.source, format!("an index of {ior} is replaced by {limited}"));
        }
        limited
    }

    pub(super) fn dielectric(&mut self, material: &Declaration, index: &str, keys: RoughnessKeys) -> Result<Table> {
        let refraction = self.refraction(material, index, 1.5)?;
        let mut table = table! { "type" => "glass", "ior" => refraction.ior, "fixed_ratio" => true };
        if refraction.dispersion > 0.0 {
            table.set("dispersion", refraction.dispersion);
        }
        Ok(table.with("roughness", self.plain_roughness(material, keys)?))
    }

    fn hair(&mut self, material: &Declaration) -> Result<Table> {
        let given = &material.parameters;
        let mut table = table! { "type" => "hair" };
        let color = given.name_or("reflectance", "color");
        if given.has("sigma_a") {
            table.set("absorption", self.constant(material, "sigma_a", Usage::Color, 0.0)?);
        } else if given.has(color) {
            table.set("color", self.reflectance(material, color, 0.5)?);
        } else if given.has("eumelanin") || given.has("pheomelanin") {
            for pigment in ["eumelanin", "pheomelanin"] {
                table.set(pigment, self.constant(material, pigment, Usage::Number, 0.0)?.x);
            }
        }
        table.set("roughness", self.constant(material, "beta_m", Usage::Number, 0.3)?.x.min(1.0));
        table.set("radial_roughness", self.constant(material, "beta_n", Usage::Number, 0.3)?.x.min(1.0));
        let tilt = given.number_or("alpha", 2.0);
        if tilt.abs() > 15.0 {
            self.warn(material.source, "the `alpha` of hair is limited to 15 degrees");
        }
        let ior = self.refraction(material, "eta", 1.55)?.ior;
        Ok(table.with("tilt", tilt.clamp(-15.0, 15.0)).with("ior", self.dense_ior(ior, material)))
    }

    fn mixed_material(&mut self, mix: &Declaration) -> Result<Table> {
        let given = &mix.parameters;
        // pbrt-v3's amount is a colour, and is the share of the first.
        let (names, amount) =
            match (given.texts("materials"), given.text("namedmaterial1"), given.text("namedmaterial2")) {
                ([first, second], ..) => ([first.as_str(), second], self.signal(mix, "amount", Usage::Number, 0.5)?),
                (_, Some(first), Some(second)) => {
                    let amount = self.signal(mix, "amount", Usage::Color, 0.5)?;
                    if amount.factor.min_element() != amount.factor.max_element() {
                        self.warn(mix.source, "a mix of materials by a colour is a mix by its mean");
                    }
                    ([second, first], amount.into_number())
                }
                _ => return self.malformed(mix.source, "a `mix` needs the names of two `materials`"),
            };
        let materials = [self.part_of_mix(names[0], mix)?, self.part_of_mix(names[1], mix)?];
        Ok(table! { "type" => "mix", "materials" => materials, "amount" => self.albedo(amount) })
    }

    fn part_of_mix(&mut self, name: &str, mix: &Declaration) -> Result<Value> {
        let materials = &self.scene.materials;
        let Some(index) = materials.names.find(name, mix.moment) else {
            self.report_undefined("material", name, mix.source)?;
            return Ok(self.builder.material(name, default_material(), mix.source).into());
        };
        let table = self.declared_material(index)?;
        let table = if type_of(&table) == "invisible" {
            table! { "opacity" => 0.0 }
        } else {
            table
        };
        Ok(self.builder.material(name, table, materials.all[index].source).into())
    }

    fn set_relief(&mut self, table: &mut Table, material: &Declaration) -> Result<()> {
        let given = &material.parameters;
        if let Some(name) = given.text("normalmap") {
            // pbrt does not use both either.
            given.ignore(&["displacement"]);
            table.set("normal_map", table! { "image" => Value::File(name.into()) });
            return Ok(());
        }
        let heights = self.signal(material, given.name_or("bumpmap", "displacement"), Usage::Height, 0.0)?;
        if heights.as_constant().is_none() {
            let scale = mean_scale(self.placement.read());
            // Within a product, an image's heights are in the mesh's units and not in texels.
            let colors = [self.part(Signal { factor: DVec3::ONE, ..heights }), 1.0.into()];
            table.set("bump_map", table! { "type" => "product", "colors" => colors });
            table.set("relief_strength", heights.factor.x / if scale > 1e-8 { scale } else { 1.0 });
        }
        Ok(())
    }
}
