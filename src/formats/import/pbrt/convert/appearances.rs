//! The material of one shape: the declared one, with the shape's cut-outs, emission and medium.

use super::converter::{AppearanceKey, Converter};
use super::images::with_green_inverted;
use super::materials::{default_material, type_of};
use super::records::{ShapeMaterial, Signal, Usage};
use super::shapes::has_mirrored_uvs;
use crate::Result;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::pbrt::description::{Appearance, MaterialChoice, Shape};
use crate::formats::import::pbrt::parameters::Parameters;
use crate::formats::import::value::{Table, Value, table};

/// pbrt-v3 cuts a surface out only where its alpha is 0.
const V3_ALPHA_CUTOFF: f64 = 1e-4;

impl Converter<'_, '_> {
    /// `None` if the shape cannot be seen in any way.
    pub(super) fn shape_material(&mut self, shape: &Shape) -> Result<Option<ShapeMaterial>> {
        let Appearance { area_light, inside, outside, .. } = &*shape.appearance;
        let index = self.material_index(shape)?;
        let has_power = area_light.as_ref().is_some_and(|light| light.parameters.has("power"));
        let depends_on_faces = has_power || outside.is_some() && outside != inside;
        if depends_on_faces || !shape.parameters.0.is_empty() {
            return self.build_shape_material(index, shape);
        }
        let key = AppearanceKey {
            material: index,
            area_light: area_light.as_ref().map(|light| light.moment),
            inside: inside.clone(),
            outside: outside.clone(),
        };
        if let Some(material) = self.shape_materials.get(&key, &mut self.placement) {
            return Ok(material);
        }
        let mark = self.placement.mark();
        let material = self.build_shape_material(index, shape)?;
        if !material.as_ref().is_some_and(|material| material.has_normal_map) {
            self.shape_materials.insert(key, self.placement.remember(mark, material.clone()));
        }
        Ok(material)
    }

    /// `index` is that of its declared material.
    fn build_shape_material(&mut self, index: Option<usize>, shape: &Shape) -> Result<Option<ShapeMaterial>> {
        let own = Declaration {
            parameters: shape.parameters.clone(),
            moment: shape.moment,
            source: shape.source,
            ..Declaration::default()
        };
        let alpha = self.signal(&own, "alpha", Usage::Number, 1.0)?;
        let declared = index.map(|index| &self.scene.materials.all[index]);
        let mut table = self.overridden_material(index, shape)?;
        let light = shape.appearance.area_light.as_deref();
        if light.is_some() && type_of(&table) == "invisible" && self.is_v3() {
            self.warn(shape.source, "a lamp with no material is black, and casts shadows");
            table = table! { "color" => 0.0 };
        }
        let flips = self.set_medium(&mut table, shape)?;
        let has_normal_map = table.get("normal_map").is_some();
        // pbrt takes green to point along the normal crossed with `u`, and we along `v`.
        if let Some(Value::Table(image)) = table.get("normal_map")
            && has_mirrored_uvs(shape)
        {
            table.set("normal_map", with_green_inverted(image));
        }

        let mut is_hidden_from_camera = false;
        if type_of(&table) == "invisible" {
            if light.is_some() {
                self.warn(shape.source, "an `interface` gives no light");
            }
            if table.get("medium").is_none() {
                return Ok(None);
            }
        } else if alpha.is_zero() {
            let Some(light) = light else { return Ok(None) };
            self.warn(shape.source, "a lamp with an `alpha` of 0 is hidden from the camera, but not from other rays");
            is_hidden_from_camera = true;
            table = table! { "color" => 0.0 };
            self.set_emission(&mut table, light, shape)?;
        } else {
            self.set_opacity(&mut table, alpha, shape);
            light.map_or(Ok(()), |light| self.set_emission(&mut table, light, shape))?;
        }

        let hint = declared.map_or("default", |given| if given.name.is_empty() { &given.kind } else { &given.name });
        let needs_uvs = own.parameters.has_textures()
            || index.is_some_and(|index| self.textured_materials.contains(&index))
            || light.is_some_and(|light| light.parameters.has("filename"));
        let is_glass =
            type_of(&table) == "glass" && ["thin", "medium", "emission"].iter().all(|key| table.get(key).is_none());
        let name = self.builder.material(hint, table, declared.map_or(shape.source, |given| given.source));
        Ok(Some(ShapeMaterial { name, flips, is_hidden_from_camera, needs_uvs, is_glass, has_normal_map }))
    }

    /// `None` for the default.
    fn material_index(&mut self, shape: &Shape) -> Result<Option<usize>> {
        match &shape.appearance.material {
            MaterialChoice::Default => Ok(None),
            MaterialChoice::Declared(index) => Ok(Some(*index)),
            MaterialChoice::Named(reference) => {
                match self.scene.materials.names.find(&reference.name, reference.moment) {
                    None => self.report_undefined("material", &reference.name, shape.source).map(|()| None),
                    found => Ok(found),
                }
            }
        }
    }

    /// In pbrt-v3, a shape's parameters come before those of its material.
    fn overridden_material(&mut self, index: Option<usize>, shape: &Shape) -> Result<Table> {
        if !self.is_v3() || shape.parameters.unused().next().is_none() {
            return index.map_or(Ok(default_material()), |index| self.declared_material(index));
        }
        let mut material = match index {
            Some(index) => self.scene.materials.all[index].clone(),
            None => Declaration { kind: "matte".into(), source: shape.source, ..Declaration::default() },
        };
        let overrides = Parameters(shape.parameters.unused().cloned().collect());
        if overrides.has_textures() {
            material.moment = shape.moment;
        }
        material.parameters.0.retain(|given| !overrides.has(&given.name));
        material.parameters.0.extend(overrides.0);
        let table = self.material(&material)?;
        if let Some(index) = index {
            self.note_textures(index);
        }
        shape.parameters.ignore_all();
        Ok(table)
    }

    fn set_opacity(&mut self, table: &mut Table, mut alpha: Signal, shape: &Shape) {
        if alpha.as_constant().is_some_and(|alpha| alpha.x >= 1.0 || self.is_v3()) {
            return;
        }
        if let Some(texture) = alpha.texture.as_mut().filter(|texture| texture.table.get("channel").is_none()) {
            texture.table.set("channel", "red");
        }
        if table.get("opacity").is_some_and(|opacity| *opacity != Value::Number(1.0)) {
            self.warn(shape.source, "a shape's `alpha` replaces the `opacity` of its material");
        }
        table.set("opacity", self.albedo(alpha));
        if self.is_v3() {
            table.set("alpha_cutoff", V3_ALPHA_CUTOFF);
        }
    }
}
