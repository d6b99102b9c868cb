//! A material as its library has it, and what its values mean as programs really fill them in.

use super::texture_map::{MapKind, TextureMap};
use crate::formats::model::materials::phong_roughness;
use crate::scene::Material;
use glam::{DVec3, Vec3};
use std::path::Path;
use std::sync::Arc;

/// A `Kd` under this is a way of saying that a mirror or a glass has no diffuse part.
pub const DARK: f32 = 0.1;

/// The program that wrote a library, where that changes its meaning.
#[derive(Clone, Copy, PartialEq)]
pub enum Exporter {
    /// It stores its own physical parameters under Phong's names, in a way that can be undone.
    Blender,
    /// Its `Kd` is a factor on vertex colours, and its `Ks` counts beside `Pr`.
    Raywright,
    Other,
}

impl Exporter {
    /// By a library's first comment.
    pub fn of(library: &[u8]) -> Self {
        let text = library.trim_ascii_start();
        if text.starts_with(b"# Blender") {
            Self::Blender
        } else if text.starts_with(b"# raywright") {
            Self::Raywright
        } else {
            Self::Other
        }
    }
}

/// What follows a `newmtl` statement.
pub struct MtlMaterial {
    pub name: Vec<u8>,
    pub values: tobj::Material,
    pub maps: Vec<TextureMap>,
    pub library: Arc<Path>,
    pub exporter: Exporter,
}

impl MtlMaterial {
    pub fn is_from_blender(&self) -> bool {
        self.exporter == Exporter::Blender
    }

    /// The map of a kind, unless it has no effect.
    pub fn map(&self, kind: MapKind) -> Option<&TextureMap> {
        let last = |kind| self.maps.iter().rfind(|map| map.kind == kind);
        match kind {
            MapKind::Roughness if self.is_from_blender() => last(kind).or(last(MapKind::Shininess)),
            MapKind::Metallic if self.is_from_blender() => last(kind).or(last(MapKind::Reflection)),
            MapKind::Shininess if !self.is_shininess_mapped() => None,
            MapKind::Specular if self.illum() < 2 => None,
            MapKind::Bump if last(MapKind::Normals).is_some() => None,
            MapKind::Displacement if last(MapKind::Normals).or(last(MapKind::Bump)).is_some() => None,
            _ => last(kind),
        }
    }

    /// Whether a `map_Ns` would multiply `Ns`, as the specification has it.
    fn is_shininess_mapped(&self) -> bool {
        let is_physical =
            self.is_from_blender() || self.extra_scalar("Pr").is_some() || self.has_map(MapKind::Roughness);
        !is_physical && self.values.shininess.is_some_and(|exponent| exponent > 1.0)
    }

    pub fn has_map(&self, kind: MapKind) -> bool {
        self.map(kind).is_some()
    }

    pub fn maps_in_use(&self) -> impl Iterator<Item = &TextureMap> {
        use MapKind::*;
        let kinds =
            [Color, Specular, Emission, Opacity, Roughness, Shininess, Metallic, Sheen, Normals, Bump, Displacement];
        kinds.into_iter().filter_map(|kind| self.map(kind))
    }

    /// The numbers, each from 0 to 1, of a statement that tobj has no field for.
    pub fn extra_color(&self, keyword: &str) -> Option<Vec3> {
        let words = self.values.unknown_param.get(keyword)?.split(' ');
        let mut numbers = words.filter_map(|word| word.parse().ok());
        let red = numbers.next()?;
        let green = numbers.next().unwrap_or(red);
        let blue = numbers.next().unwrap_or(red);
        Some(Vec3::new(red, green, blue).saturate())
    }

    /// Like [`Self::extra_color`], for a statement of one number.
    pub fn extra_scalar(&self, keyword: &str) -> Option<f32> {
        self.extra_color(keyword).map(|numbers| numbers.x)
    }

    /// The illumination model.
    pub fn illum(&self) -> u8 {
        self.values.illumination_model.unwrap_or(2)
    }

    pub fn diffuse(&self) -> Vec3 {
        self.values.diffuse.map_or(Material::default().color.value, reflectance)
    }

    pub fn specular(&self) -> Vec3 {
        match self.values.specular {
            Some(specular) if self.illum() >= 2 => reflectance(specular),
            _ => Vec3::ZERO,
        }
    }

    pub fn emission(&self) -> Vec3 {
        self.values.emissive.map_or(Vec3::ZERO, non_negative)
    }

    /// `d`, or else 1 - `Tr`. MeshLab writes `Tr 1` for opaque, and others `Tr 0`.
    pub fn opacity(&self) -> f32 {
        if let Some(dissolve) = self.values.dissolve {
            return dissolve.clamp(0.0, 1.0) as f32;
        }
        match self.extra_scalar("Tr") {
            Some(transparency) if transparency < 1.0 => 1.0 - transparency,
            Some(_) => 1.0,
            None => self.maya_opacity().unwrap_or(1.0),
        }
    }

    /// Maya writes neither `d` nor `Tr`, but 1 - transparency as `Tf`. Others write `Tf 0` for opaque.
    fn maya_opacity(&self) -> Option<f32> {
        let opacity = self.extra_color("Tf")?.max_element();
        (self.illum() == 4 && opacity > 0.0 && !self.is_from_blender()).then_some(opacity)
    }

    pub fn ior(&self) -> f32 {
        self.stated_ior().map_or(1.5, |ior| ior.min(10.0) as f32)
    }

    /// Many programs write `Ni 1` or `Ni 0` when they have nothing to say.
    fn stated_ior(&self) -> Option<f64> {
        self.values.optical_density.filter(|&ior| ior > 1.001)
    }

    /// `Pr`, or else what `Ns` comes to.
    pub fn roughness(&self) -> Option<f32> {
        if let Some(roughness) = self.extra_scalar("Pr") {
            return Some(roughness);
        }
        let exponent = self.values.shininess?.max(0.0) as f32;
        if self.is_from_blender() {
            return Some(1.0 - (exponent / 1000.0).min(1.0).sqrt());
        }
        Some(phong_roughness(exponent))
    }

    /// `Pm`, or else the `Ka` of one of Blender's metals.
    pub fn metallic(&self) -> f32 {
        if let Some(metallic) = self.extra_scalar("Pm") {
            return metallic;
        }
        match self.values.ambient {
            Some(ambient) if self.is_from_blender() && matches!(self.illum(), 3 | 6) => reflectance(ambient).x,
            _ => 0.0,
        }
    }

    /// Blender's transmission, which it stores as `Tf`.
    pub fn transmission(&self) -> Option<f32> {
        if self.is_from_blender() { self.extra_color("Tf").map(Vec3::max_element) } else { None }
    }

    /// Whether nothing would be seen of it.
    pub fn is_invisible(&self) -> bool {
        self.opacity() == 0.0 && !self.has_map(MapKind::Opacity) && !self.is_glass()
    }

    /// Whether the illumination model is one with refraction.
    pub fn refracts(&self) -> bool {
        matches!(self.illum(), 6 | 7)
    }

    /// Whether it is meant as glass. `illum` alone does not say: Maya writes 4 for everything, and Blender 9 for alpha.
    pub fn is_glass(&self) -> bool {
        if self.is_from_blender() || self.has_map(MapKind::Opacity) {
            return false;
        }
        let is_clear = matches!(self.illum(), 4 | 6 | 7 | 9) && self.opacity() < 1.0;
        let bends_light = self.refracts() && self.stated_ior().is_some();
        let has_no_diffuse = self.diffuse().max_element() < DARK && !self.has_map(MapKind::Color);
        is_clear || (bends_light && has_no_diffuse)
    }

    /// Whether it is a mirror: ray-traced reflection that outshines the diffuse colour.
    pub fn is_mirror(&self) -> bool {
        if self.is_from_blender() || self.extra_scalar("Pm").is_some() || self.has_map(MapKind::Color) {
            return false;
        }
        matches!(self.illum(), 3 | 5 | 8) && self.specular().max_element() > 2.0 * self.diffuse().max_element()
    }
}

fn non_negative(color: [f64; 3]) -> Vec3 {
    DVec3::from(color).as_vec3().max(Vec3::ZERO)
}

fn reflectance(color: [f64; 3]) -> Vec3 {
    non_negative(color).min(Vec3::ONE)
}
