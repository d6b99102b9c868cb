//! From material tables to materials.

use super::colors::tinted;
use super::context::ParseContext;
use super::diagnostic::Diagnostic;
use super::form::Located;
use super::material_types::MaterialType;
use super::materials::MaterialTable;
use super::media;
use super::texture_loader::TextureLoader;
use super::textures::{Channel, OrTexture, TextureUse};
use crate::math::parallel;
use crate::scene::{
    Alpha, Anisotropy, Coating, ComplexIor, Conductor, Glass, Hair, Iridescence, Material, MaterialMix, NamedMetal,
    Pattern, Pbr, Relief, Scene, Subsurface, Surface, Texture, Textured, VoxelGrid,
};
use glam::Vec3;
use std::sync::Arc;

/// The `eumelanin` of hair that is given no colour at all.
const BROWN: f32 = 1.3;

pub type NamedMaterials = [(String, Located<MaterialTable>)];

/// Builds the materials in order, decoding their images in parallel. They have no media yet.
pub fn load(tables: &NamedMaterials, textures: &TextureLoader) -> Vec<Result<Material, Diagnostic>> {
    parallel::map_slice(tables, 1, |(name, table)| load_one(name, &table.value, textures))
}

pub fn load_one(name: &str, table: &MaterialTable, textures: &TextureLoader) -> Result<Material, Diagnostic> {
    MaterialLoader { table, textures }.load(name)
}

/// Gives a scene's materials their media, and reports any that the library then refuses.
pub fn finish(scene: &mut Scene, tables: &NamedMaterials, grids: &[Arc<VoxelGrid>], context: &mut ParseContext) {
    for (material, (_, table)) in scene.materials.iter_mut().zip(tables) {
        material.medium = table.value.medium.as_ref().and_then(|medium| media::build(medium, grids, context));
        if let Err(error) = material.validate() {
            context.report_value(table.location, error);
        }
    }
}

/// Reports a cycle of mixes and backs, or a material that cannot be a part of another.
pub fn check_parts(scene: &Scene, tables: &NamedMaterials, context: &mut ParseContext) {
    if let Err((id, error)) = scene.check_material_parts() {
        let (name, Located { value: table, location }) = &tables[id.index()];
        let mention = table.materials.as_ref().map(|parts| parts.location);
        let mention = mention.or(table.back.as_ref().map(|back| back.location));
        let error = error.reworded(|message| format!("in the material `{name}`, {message}"));
        context.report_value(mention.unwrap_or(*location), error);
    }
}

struct MaterialLoader<'a> {
    table: &'a MaterialTable,
    textures: &'a TextureLoader<'a>,
}

impl MaterialLoader<'_> {
    fn load(&self, name: &str) -> Result<Material, Diagnostic> {
        let Self { table, textures } = self;
        let is_a_tint = table.kind() == MaterialType::Glass || self.complex_ior().is_some();
        let color = textures.colors(&table.color, if is_a_tint { 1.0 } else { 0.8 })?;
        let mut emission = textures.colors(&table.emission, if table.temperature.is_some() { 1.0 } else { 0.0 })?;
        emission.value = tinted(emission.value * number(table.emission_strength, 1.0), table.temperature);
        let opacity = self.opacity(&color)?;
        let alpha = match table.alpha_cutoff {
            Some(cutoff) => Alpha::Mask(cutoff as f32),
            None if opacity == 1.0.into() => Alpha::Opaque,
            None => Alpha::Blend,
        };
        Ok(Material {
            name: name.to_owned(),
            surface: self.surface(&color)?,
            distribution: table.distribution.unwrap_or_default(),
            color,
            vertex_colors: table.vertex_colors == Some(true),
            emission,
            emits_both_ways: table.emits_both_ways == Some(true),
            single_sided: table.single_sided == Some(true),
            unlit: table.kind() == MaterialType::Unlit,
            relief: self.relief(&table.normal_map, &table.bump_map, table.relief_strength)?,
            relief_shadowing: table.relief_shadowing == Some(true),
            alpha,
            opacity,
            back: table.back.as_ref().map(|back| back.value),
            medium: None,
        })
    }

    fn surface(&self, color: &Textured<Vec3>) -> Result<Surface, Diagnostic> {
        Ok(match self.table.kind() {
            MaterialType::Diffuse => Surface::Diffuse,
            MaterialType::Metal => self.metal(None)?,
            MaterialType::Glass => Surface::Glass(glass(self.table)),
            MaterialType::Pbr | MaterialType::Unlit => Surface::Pbr(Box::new(self.pbr(color)?)),
            MaterialType::CoatedDiffuse => Surface::CoatedDiffuse(Box::new(self.coating()?)),
            MaterialType::CoatedMetal => self.metal(Some(self.coating()?))?,
            MaterialType::Subsurface => Surface::Subsurface(self.subsurface()),
            MaterialType::Hair => Surface::Hair(self.hair()),
            MaterialType::Mix => self.mix()?,
            MaterialType::Invisible => Surface::Invisible,
            MaterialType::ShadowCatcher => Surface::ShadowCatcher,
        })
    }

    fn complex_ior(&self) -> Option<ComplexIor> {
        let given = self.table.eta.zip(self.table.k).map(|(eta, k)| ComplexIor { eta, k });
        self.table.metal.map(NamedMetal::ior).or(given)
    }

    /// The plainest surface that says the same.
    fn metal(&self, coating: Option<Coating>) -> Result<Surface, Diagnostic> {
        let roughness = self.textures.numbers(&self.table.roughness, 0.0)?;
        let plain = Conductor { roughness: roughness.value.into(), ..Conductor::default() };
        let conductor = Conductor { ior: self.complex_ior(), roughness, anisotropy: self.anisotropy()?, coating };
        if conductor == plain {
            return Ok(Surface::Metal { roughness: plain.roughness.value });
        }
        Ok(Surface::Conductor(Box::new(conductor)))
    }

    fn anisotropy(&self) -> Result<Anisotropy, Diagnostic> {
        let Self { table, textures } = self;
        Ok(Anisotropy {
            strength: textures.numbers(&table.anisotropy, 0.0)?,
            rotation: number(table.anisotropy_rotation, 0.0),
            directions: textures.map(&table.anisotropy_map)?,
        })
    }

    fn coating(&self) -> Result<Coating, Diagnostic> {
        let Self { table, textures } = self;
        Ok(Coating {
            ior: number(table.coat_ior, Coating::default().ior),
            roughness: textures.numbers(&table.coat_roughness, 0.0)?,
            absorption: table.coat_absorption.unwrap_or_default(),
            keeps_color: table.keeps_color == Some(true),
        })
    }

    fn pbr(&self, color: &Textured<Vec3>) -> Result<Pbr, Diagnostic> {
        let Self { table, textures } = self;
        let glass = glass(self.table);
        let specular = textures.numbers(&table.specular, 1.0)?;
        let diffuse_transmission_color = match &table.diffuse_transmission_color {
            None if table.diffuse_transmission.is_some() => color.clone(),
            given => textures.colors(given, 1.0)?,
        };
        Ok(Pbr {
            metallic: textures.numbers(&table.metallic, 0.0)?,
            roughness: textures.numbers(&table.roughness, 0.5)?,
            ior: glass.ior,
            specular: specular.value,
            specular_texture: specular.texture,
            specular_color: textures.colors(&table.specular_color, 1.0)?,
            transmission: textures.numbers(&table.transmission, 0.0)?,
            volume: if table.thin == Some(true) { None } else { Some(glass.absorption) },
            priority: glass.priority,
            dispersion: glass.dispersion,
            coat: textures.numbers(&table.coat, 0.0)?,
            coat_roughness: textures.numbers(&table.coat_roughness, 0.0)?,
            coat_relief: self.relief(&table.coat_normal_map, &table.coat_bump_map, table.coat_relief_strength)?,
            sheen: textures.colors(&table.sheen, 0.0)?,
            sheen_roughness: textures.numbers(&table.sheen_roughness, 0.5)?,
            anisotropy: self.anisotropy()?,
            iridescence: self.iridescence()?,
            diffuse_transmission: textures.numbers(&table.diffuse_transmission, 0.0)?,
            diffuse_transmission_color,
            retroreflection: textures.numbers(&table.retroreflection, 0.0)?,
        })
    }

    fn iridescence(&self) -> Result<Iridescence, Diagnostic> {
        let Self { table, textures } = self;
        let defaults = Iridescence::default();
        Ok(Iridescence {
            strength: textures.numbers(&table.iridescence, 0.0)?,
            ior: number(table.iridescence_ior, defaults.ior),
            thickness: table.iridescence_thickness.map_or(defaults.thickness, |range| range.map(|end| end as f32)),
            thickness_texture: textures.map(&table.iridescence_thickness_map)?,
        })
    }

    fn subsurface(&self) -> Subsurface {
        let defaults = Subsurface::default();
        Subsurface {
            distance: self.table.distance.unwrap_or(defaults.distance),
            ior: number(self.table.ior, defaults.ior),
            roughness: plain_roughness(self.table, defaults.roughness),
        }
    }

    fn hair(&self) -> Hair {
        let table = self.table;
        let defaults = Hair::default();
        let has_color = table.color.is_some() || table.vertex_colors == Some(true);
        let eumelanin = number(table.eumelanin, if table.pheomelanin.is_some() { 0.0 } else { BROWN });
        let pigments = Hair::absorption_of(eumelanin, number(table.pheomelanin, 0.0));
        Hair {
            absorption: (!has_color).then_some(table.absorption.unwrap_or(pigments)),
            roughness: plain_roughness(self.table, defaults.roughness),
            radial_roughness: number(table.radial_roughness, defaults.radial_roughness),
            ior: number(table.ior, defaults.ior),
            tilt: number(table.tilt, defaults.tilt),
        }
    }

    fn mix(&self) -> Result<Surface, Diagnostic> {
        let amount = self.textures.numbers(&self.table.amount, 0.5)?;
        Ok(match self.table.materials.as_ref().map(|parts| &parts.value[..]) {
            Some(&[first, second]) => Surface::Mix(Box::new(MaterialMix { materials: [first, second], amount })),
            // It has been reported.
            _ => Surface::Diffuse,
        })
    }

    fn relief(
        &self,
        normal_map: &Option<TextureUse>,
        bump_map: &Option<TextureUse>,
        strength: Option<f64>,
    ) -> Result<Option<Relief>, Diagnostic> {
        if let Some(map) = self.textures.map(normal_map)? {
            return Ok(Some(Relief::Normals { map, strength: number(strength, 1.0) }));
        }
        let Some(bump_map) = bump_map else { return Ok(None) };
        let heights = self.textures.load(bump_map)?;
        let strength = number(strength, heights.bump_strength());
        Ok(heights.color.texture.map(|map| Relief::Bump { map, strength }))
    }

    fn opacity(&self, color: &Textured<Vec3>) -> Result<Textured<f32>, Diagnostic> {
        let Self { table, textures } = self;
        let uses_alpha =
            matches!(table.kind(), MaterialType::Pbr | MaterialType::Unlit) || table.alpha_cutoff.is_some();
        let mut opacity = textures.numbers(&table.opacity, 1.0)?;
        match &table.opacity {
            None if uses_alpha => opacity.texture = alpha_channel(color),
            Some(OrTexture::Texture(given)) if textures.table(given).channel.is_none() => {
                opacity.texture = alpha_channel(&opacity).or(opacity.texture);
            }
            _ => {}
        }
        Ok(opacity)
    }
}

pub fn glass(table: &MaterialTable) -> Glass {
    Glass {
        ior: number(table.ior, Glass::default().ior),
        roughness: plain_roughness(table, 0.0),
        absorption: table.absorption.unwrap_or_default(),
        priority: table.priority.unwrap_or(0).try_into().unwrap_or(i32::MAX),
        dispersion: number(table.dispersion, 0.0),
        has_fixed_ratio: table.fixed_ratio == Some(true),
        is_thin: table.thin == Some(true),
    }
}

fn plain_roughness(table: &MaterialTable, default: f32) -> f32 {
    if let Some(OrTexture::Plain(roughness)) = table.roughness { roughness as f32 } else { default }
}

fn number(given: Option<f64>, default: f32) -> f32 {
    given.map_or(default, |value| value as f32)
}

/// A value's image, read from its alpha, if it has one.
fn alpha_channel<T>(value: &Textured<T>) -> Option<Texture> {
    let texture = value.texture.as_ref()?;
    let has_alpha = matches!(&texture.pattern, Pattern::Image(bitmap) if bitmap.has_alpha());
    has_alpha.then(|| Texture { channel: Channel::Alpha as usize, ..texture.clone() })
}
