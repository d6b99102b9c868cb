//! Which material a prim has: one that is bound to it or above it, or else one of its display colour.

use super::primvars::Primvar;
use super::shaders::{PreviewSurface, ShaderReader};
use super::values::{Reader, damaged, name_of, word};
use crate::formats::model::corners::UvNames;
use crate::formats::model::materials::{fraction, vertex_color_material};
use crate::scene::{Alpha, Material, MaterialId};
use crate::{Error, Result};
use glam::DVec4;
use openusd::sdf;
use openusd::usd::Prim;
use std::collections::HashMap;

pub const DISPLAY_COLOR: &str = "primvars:displayColor";
pub const DISPLAY_OPACITY: &str = "primvars:displayOpacity";
/// In the order in which they count. A preview's material is the likeliest to have a `UsdPreviewSurface`.
const BINDINGS: [&str; 3] = ["material:binding:preview", "material:binding", "material:binding:full"];

/// What a prim hands down. Numbers are kept as bits, so that it can be a key.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Appearance {
    pub material: Option<MaterialId>,
    is_stronger_than_descendants: bool,
    color: Option<[u64; 4]>,
    opacity: Option<[u64; 4]>,
}

impl Appearance {
    pub fn color(&self) -> Option<DVec4> {
        self.color.map(bytemuck::cast)
    }

    pub fn color_or_grey(&self) -> DVec4 {
        self.color().unwrap_or_else(default_grey)
    }

    pub fn opacity(&self) -> Option<DVec4> {
        self.opacity.map(bytemuck::cast)
    }
}

fn default_grey() -> DVec4 {
    Material::default().color.value.extend(1.0).as_dvec4()
}

/// The primvars that a bound material reads.
#[derive(Default)]
pub struct Needs {
    pub uv_names: UvNames,
    /// The one that is its colour, and what stands in where a mesh lacks that.
    pub color: Option<(String, DVec4)>,
}

pub struct Bindings<'a> {
    reader: &'a Reader,
    pub materials: Vec<Material>,
    pub surfaces: Vec<(MaterialId, PreviewSurface)>,
    needs: HashMap<MaterialId, Needs>,
    by_path: HashMap<sdf::Path, Option<MaterialId>>,
    by_display_color: HashMap<Appearance, MaterialId>,
    /// Without and with opacity.
    with_vertex_colors: [Option<MaterialId>; 2],
}

impl<'a> Bindings<'a> {
    pub fn new(reader: &'a Reader) -> Self {
        Self {
            reader,
            materials: Vec::new(),
            surfaces: Vec::new(),
            needs: HashMap::new(),
            by_path: HashMap::new(),
            by_display_color: HashMap::new(),
            with_vertex_colors: [None; 2],
        }
    }

    /// A prim's own appearance, given its parent's.
    pub fn appearance(&mut self, prim: &Prim, inherited: Appearance) -> Result<Appearance> {
        let names = prim.authored_property_names().map_err(damaged)?;
        let has = |wanted: &str| names.iter().any(|name| *name == wanted);
        let mut own = inherited;
        for (name, value) in [(DISPLAY_COLOR, &mut own.color), (DISPLAY_OPACITY, &mut own.opacity)] {
            if has(name) {
                *value = Primvar::read_constant(self.reader, prim, name)?.map(bytemuck::cast).or(*value);
            }
        }
        if names.iter().any(|name| name.starts_with("material:binding:collection:")) {
            self.reader.warn(Error::unsupported("materials that are bound to collections are left out"));
        }
        for name in BINDINGS.into_iter().filter(|name| has(name) && !inherited.is_stronger_than_descendants) {
            let binding = prim.relationship(name);
            let Some(target) = binding.forwarded_targets().map_err(damaged)?.into_iter().next() else { continue };
            let Some(material) = self.material(&target)? else { continue };
            let strength = word(binding.get_metadata("bindMaterialAs").map_err(damaged)?);
            own.material = Some(material);
            own.is_stronger_than_descendants = strength == "strongerThanDescendants";
            break;
        }
        Ok(own)
    }

    /// The appearance of the parent of a prim that the walk has jumped to.
    pub fn inherited_by(&mut self, prim: &Prim) -> Result<Appearance> {
        let above: Vec<sdf::Path> = prim.path().strict_ancestors_below_root().collect();
        let mut appearance = Appearance::default();
        for path in above.iter().rev() {
            appearance = self.appearance(&self.reader.prim(path)?, appearance)?;
        }
        Ok(appearance)
    }

    fn material(&mut self, path: &sdf::Path) -> Result<Option<MaterialId>> {
        let prim = self.reader.prim(path)?;
        // All instances share a material that lies within them.
        let shared = prim.prim_in_prototype().map_err(damaged)?;
        let key = shared.as_ref().unwrap_or(&prim).path();
        if !self.by_path.contains_key(key) {
            let id = if prim.is_valid().map_err(damaged)? { Some(self.read_material(&prim)?) } else { None };
            if id.is_none() {
                self.reader.warn(Error::malformed(format!("the material <{path}> is bound, but is not on the stage")));
            }
            self.by_path.insert(key.clone(), id);
        }
        Ok(self.by_path[key])
    }

    fn read_material(&mut self, prim: &Prim) -> Result<MaterialId> {
        let id = self.add(Material { name: name_of(prim), ..vertex_color_material() });
        let mut shaders = ShaderReader::new(self.reader);
        let color = if let Some(surface) = shaders.preview_surface(prim)? {
            let color =
                surface.diffuse_color.primvar.clone().map(|name| (name, surface.diffuse_color.value.as_dvec4()));
            self.surfaces.push((id, surface));
            color
        } else {
            self.reader.warn(Error::unsupported("display colours stand in for materials with no UsdPreviewSurface"));
            Some((DISPLAY_COLOR.to_owned(), default_grey()))
        };
        self.needs.insert(id, Needs { uv_names: shaders.uv_names, color });
        Ok(id)
    }

    /// For the material of an [`Appearance`].
    pub fn needs(&self, id: MaterialId) -> &Needs {
        &self.needs[&id]
    }

    /// A sphere or the like has no vertices to hold a colour.
    pub fn shape_material(&mut self, appearance: Appearance) -> Option<MaterialId> {
        let bound = appearance.material.filter(|&id| self.needs(id).color.is_none());
        bound.or_else(|| self.display_material(appearance))
    }

    /// The material of a display colour and opacity that are the same all over.
    pub fn display_material(&mut self, appearance: Appearance) -> Option<MaterialId> {
        appearance.color.or(appearance.opacity)?;
        if !self.by_display_color.contains_key(&appearance) {
            let opacity = appearance.opacity().map_or(1.0, |opacity| fraction(opacity.x as f32));
            let id = self.add(Material {
                name: "displayColor".to_owned(),
                color: appearance.color_or_grey().as_vec4().truncate().map(fraction).into(),
                alpha: if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque },
                opacity: opacity.into(),
                ..Material::default()
            });
            self.by_display_color.insert(appearance, id);
        }
        Some(self.by_display_color[&appearance])
    }

    pub fn vertex_color_material(&mut self, has_opacity: bool) -> MaterialId {
        let alpha = if has_opacity { Alpha::Blend } else { Alpha::Opaque };
        let material = Material { name: "displayColor".to_owned(), alpha, ..vertex_color_material() };
        let id = self.with_vertex_colors[usize::from(has_opacity)].unwrap_or_else(|| self.add(material));
        self.with_vertex_colors[usize::from(has_opacity)] = Some(id);
        id
    }

    fn add(&mut self, material: Material) -> MaterialId {
        self.materials.push(material);
        MaterialId(self.materials.len() as u32 - 1)
    }
}
