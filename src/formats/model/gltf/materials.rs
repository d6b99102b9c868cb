//! glTF materials and their extensions.

use super::document::GltfDocument;
use super::primitive::has_vertex_colors;
use super::textures::{TextureBinder, decode_images};
use crate::formats::model::materials::simplest_surface;
use crate::scene::{Alpha, Material, MaterialId, Pbr, Relief, Scene, Textured};
use crate::{Error, Result};
use glam::{Vec3, Vec4};
use gltf::json::extensions::material::PbrSpecularGlossiness;
use gltf::json::material::{AlphaMode, PbrMetallicRoughness};
use gltf::json::mesh::Primitive;
use gltf::json::texture::Info;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use serde::Deserialize;
use std::collections::BTreeMap;

const RED: usize = 0;
const GREEN: usize = 1;
const BLUE: usize = 2;
const ALPHA: usize = 3;

/// What a glTF material has become.
#[derive(Clone, Copy)]
pub struct BoundMaterial {
    pub id: MaterialId,
    /// The set of texture coordinates that it wants of a mesh.
    pub uv_set: u32,
}

/// By index in the file. Those that are not in use are absent.
pub struct GltfMaterials(Vec<Option<BoundMaterial>>);

impl GltfMaterials {
    /// Adds the materials of some primitives, in the file's order, decoding their images in parallel.
    pub fn add_to_scene(scene: &mut Scene, document: &GltfDocument, primitives: &[&Primitive]) -> Result<Self> {
        // For each material in use, whether any of its primitives has vertex colours.
        let mut used = BTreeMap::new();
        for primitive in primitives {
            if let Some(index) = primitive.material {
                *used.entry(index).or_insert(false) |= has_vertex_colors(primitive);
            }
        }
        // A first round with no images tells which are wanted.
        let mut wanted_images = Vec::new();
        for &index in used.keys() {
            let mut textures = TextureBinder::new(document, &[]);
            convert_named(document, index, &mut textures)?;
            wanted_images.extend(textures.wanted_images);
        }
        let images = decode_images(document, wanted_images)?;

        let mut materials = vec![None; document.root.materials.len()];
        for (&index, &vertex_colors) in &used {
            let mut textures = TextureBinder::new(document, &images);
            let material = convert_named(document, index, &mut textures)?;
            let id = scene.add_material(Material { vertex_colors, ..material });
            materials[index.value()] = Some(BoundMaterial { id, uv_set: textures.uv_set.unwrap_or(0) });
        }
        Ok(Self(materials))
    }

    pub fn of_primitive(&self, primitive: &Primitive) -> Option<BoundMaterial> {
        *self.0.get(primitive.material?.value())?
    }
}

fn convert_named(
    document: &GltfDocument,
    index: Index<json::Material>,
    textures: &mut TextureBinder,
) -> Result<Material> {
    let json = document.get(index)?;
    let name = json.name.clone().unwrap_or_else(|| format!("material {index}"));
    let in_material = |error: Error| error.reworded(|message| format!("material {index}: {message}"));
    let material = convert(json, textures).map_err(in_material)?;
    if textures.mixes_uv_sets {
        let message = format!("{name:?} uses two sets of UVs, and its textures on the second are left out");
        document.warn(Error::unsupported(message));
    }
    Ok(Material { name, ..material })
}

/// The order of the steps matters, since the first texture picks the set of UVs.
fn convert(json: &json::Material, textures: &mut TextureBinder) -> Result<Material> {
    let core = &json.pbr_metallic_roughness;
    let extensions = json.extensions.as_ref();
    let specular_glossiness = extensions.and_then(|all| all.pbr_specular_glossiness.as_ref());
    let is_unlit = extensions.is_some_and(|all| all.unlit.is_some());

    let BaseColor { mut color, opacity } = match specular_glossiness {
        Some(extension) => base_color(extension.diffuse_factor.0, &extension.diffuse_texture, textures)?,
        None => base_color(core.base_color_factor.0, &core.base_color_texture, textures)?,
    };
    let mut pbr = match specular_glossiness {
        _ if is_unlit => Pbr { specular: 0.0.into(), ..Pbr::default() },
        Some(extension) => from_specular_glossiness(extension, &mut color),
        None => from_metallic_roughness(core, textures)?,
    };
    if !is_unlit {
        pbr.relief = normal_map(json, textures)?;
        if let Some(extensions) = extensions {
            apply_extensions(&mut pbr, extensions, textures)?;
        }
    }
    pbr.alpha = alpha_mode(json);
    pbr.opacity = if pbr.alpha == Alpha::Opaque { 1.0.into() } else { opacity };
    Ok(Material {
        surface: simplest_surface(pbr),
        color,
        emission: emission(json, textures)?,
        emits_both_ways: json.double_sided,
        ..Material::default()
    })
}

struct BaseColor {
    color: Textured<Vec3>,
    opacity: Textured<f32>,
}

fn base_color(factor: [f32; 4], info: &Option<Info>, textures: &mut TextureBinder) -> Result<BaseColor> {
    let factor = Vec4::from(factor).clamp(Vec4::ZERO, Vec4::ONE);
    let texture = textures.texture(info, ALPHA)?;
    let alpha_texture = texture.clone().filter(|texture| texture.bitmap.has_alpha());
    let is_image_lost = info.is_some() && texture.is_none();
    let brightest = if is_image_lost { Material::default().color.value } else { Vec3::ONE };
    Ok(BaseColor {
        color: Textured { value: factor.truncate().min(brightest), texture },
        opacity: Textured { value: factor.w, texture: alpha_texture },
    })
}

fn from_metallic_roughness(json: &PbrMetallicRoughness, textures: &mut TextureBinder) -> Result<Pbr> {
    let info = &json.metallic_roughness_texture;
    let mut metallic = textured_fraction(json.metallic_factor.0, info, BLUE, textures)?;
    // Without its image, the whole surface would be metal.
    if info.is_some() && metallic.texture.is_none() {
        metallic.value = 0.0;
    }
    let roughness = textured_fraction(json.roughness_factor.0, info, GREEN, textures)?;
    Ok(Pbr { metallic, roughness, ..Pbr::default() })
}

/// Approximates the retired specular-glossiness model, from its factors alone. A metal takes its specular colour.
fn from_specular_glossiness(json: &PbrSpecularGlossiness, color: &mut Textured<Vec3>) -> Pbr {
    let glossiness = fraction(json.glossiness_factor.0);
    if json.specular_glossiness_texture.is_some() {
        return Pbr { roughness: (1.0 - glossiness / 2.0).into(), ..Pbr::default() };
    }
    let specular = Vec3::from(json.specular_factor.0).saturate();
    let is_metal = color.texture.is_none() && specular.max_element() > color.value.max_element().max(0.3);
    if is_metal {
        color.value = specular;
    }
    Pbr {
        metallic: f32::from(is_metal).into(),
        roughness: (1.0 - glossiness).into(),
        specular: fraction(specular.max_element() / 0.04).into(),
        ..Pbr::default()
    }
}

fn normal_map(json: &json::Material, textures: &mut TextureBinder) -> Result<Option<Relief>> {
    let Some(info) = &json.normal_texture else { return Ok(None) };
    let strength = info.scale.clamp(-1e3, 1e3);
    Ok(textures.normal_texture(info)?.map(|map| Relief::Normals { map, strength }))
}

/// `KHR_materials_clearcoat`, which the crate has no type for.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Clearcoat {
    clearcoat_factor: f32,
    clearcoat_texture: Option<Info>,
    clearcoat_roughness_factor: f32,
    clearcoat_roughness_texture: Option<Info>,
}

fn apply_extensions(
    pbr: &mut Pbr,
    extensions: &json::extensions::material::Material,
    textures: &mut TextureBinder,
) -> Result<()> {
    if let Some(extension) = &extensions.ior {
        // The specification lets 0 stand for infinity.
        pbr.ior = if extension.ior.0 == 0.0 { 1e3 } else { extension.ior.0.clamp(1.0, 1e3) };
    }
    if let Some(extension) = &extensions.specular {
        let tint = Vec3::from(extension.specular_color_factor.0).max_element();
        pbr.specular = fraction(extension.specular_factor.0 * tint).into();
    }
    if let Some(extension) = &extensions.transmission {
        let factor = extension.transmission_factor.0;
        pbr.transmission = textured_fraction(factor, &extension.transmission_texture, RED, textures)?;
    }
    if let Some(volume) = &extensions.volume
        && volume.thickness_factor.0 > 0.0
    {
        let transmittance = Vec3::from(volume.attenuation_color.0).clamp(Vec3::splat(1e-6), Vec3::ONE);
        pbr.volume = Some(transmittance.map(libm::logf).abs() / volume.attenuation_distance.0.max(1e-12));
    }
    if let Some(extension) = extensions.others.get("KHR_materials_clearcoat") {
        let coat = Clearcoat::deserialize(extension).map_err(Error::malformed)?;
        pbr.coat = textured_fraction(coat.clearcoat_factor, &coat.clearcoat_texture, RED, textures)?;
        pbr.coat_roughness =
            textured_fraction(coat.clearcoat_roughness_factor, &coat.clearcoat_roughness_texture, GREEN, textures)?;
    }
    Ok(())
}

fn alpha_mode(json: &json::Material) -> Alpha {
    match json.alpha_mode {
        Checked::Valid(AlphaMode::Mask) => Alpha::Mask(json.alpha_cutoff.unwrap_or_default().0),
        Checked::Valid(AlphaMode::Blend) => Alpha::Blend,
        _ => Alpha::Opaque,
    }
}

fn emission(json: &json::Material, textures: &mut TextureBinder) -> Result<Textured<Vec3>> {
    let extension = json.extensions.as_ref().and_then(|all| all.emissive_strength.as_ref());
    let strength = extension.map_or(1.0, |extension| extension.emissive_strength.0);
    let radiance = (Vec3::from(json.emissive_factor.0) * strength).max(Vec3::ZERO).min(Vec3::MAX);
    let texture = if radiance == Vec3::ZERO { None } else { textures.texture(&json.emissive_texture, RED)? };
    // Without its image, the whole surface would glow.
    let is_image_lost = json.emissive_texture.is_some() && texture.is_none();
    Ok(Textured { value: if is_image_lost { Vec3::ZERO } else { radiance }, texture })
}

/// A factor from 0 to 1 and one channel of a texture, which is not looked at if the factor is 0.
fn textured_fraction(
    factor: f32,
    info: &Option<Info>,
    channel: usize,
    textures: &mut TextureBinder,
) -> Result<Textured<f32>> {
    let value = fraction(factor);
    let texture = if value > 0.0 { textures.texture(info, channel)? } else { None };
    Ok(Textured { value, texture })
}

/// Clamps to 0..1, with 0 for NaN.
fn fraction(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}
