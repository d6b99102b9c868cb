//! From one glTF material and its extensions to the scene's.

use super::extensions::unapplied_layers;
use super::glossiness::RoughnessMaps;
use super::parse::parse_extension;
use super::textures::TextureBinder;
use crate::Result;
use crate::formats::model::materials::simplest_surface;
use crate::scene::{Alpha, Material, Pbr, Relief, Textured};
use glam::{Vec3, Vec4};
use gltf::json;
use gltf::json::extensions::material::{Material as Extensions, PbrSpecularGlossiness, Specular};
use gltf::json::material::{AlphaMode, NormalTexture, PbrMetallicRoughness};
use gltf::json::texture::Info;
use gltf::json::validation::Checked;
use serde::Deserialize;

const RED: usize = 0;
const GREEN: usize = 1;
const BLUE: usize = 2;
const ALPHA: usize = 3;

/// Stands for the infinite index of refraction under which the specular colour is the reflectance head on.
const INFINITE_IOR: f32 = 1e4;
/// What plastic reflects head on.
const PLASTIC_F0: f32 = 0.04;

pub struct MaterialConverter<'a> {
    pub textures: TextureBinder<'a>,
    roughness_maps: &'a mut RoughnessMaps,
    /// What the material asks for and does not get, as a warning would name it.
    pub left_out: Vec<String>,
}

struct BaseColor {
    color: Textured<Vec3>,
    opacity: Textured<f32>,
}

/// `KHR_materials_clearcoat`, which the crate has no type for.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Clearcoat {
    clearcoat_factor: f32,
    clearcoat_texture: Option<Info>,
    clearcoat_roughness_factor: f32,
    clearcoat_roughness_texture: Option<Info>,
    clearcoat_normal_texture: Option<Info>,
}

impl<'a> MaterialConverter<'a> {
    pub fn new(textures: TextureBinder<'a>, roughness_maps: &'a mut RoughnessMaps) -> Self {
        Self { textures, roughness_maps, left_out: Vec::new() }
    }

    /// The base colour goes first, so that it has the first set of UVs, which is the one that mesh files keep.
    pub fn convert(&mut self, json: &json::Material) -> Result<Material> {
        let core = &json.pbr_metallic_roughness;
        let extensions = json.extensions.as_ref();
        let specular_glossiness = extensions.and_then(|all| all.pbr_specular_glossiness.as_ref());
        let unlit = extensions.is_some_and(|all| all.unlit.is_some());

        let BaseColor { color, opacity } = match specular_glossiness {
            Some(extension) => self.base_color(extension.diffuse_factor.0, &extension.diffuse_texture)?,
            None => self.base_color(core.base_color_factor.0, &core.base_color_texture)?,
        };
        let mut pbr = match specular_glossiness {
            _ if unlit => Pbr { specular: 0.0, ..Pbr::default() },
            Some(extension) => self.specular_glossiness(extension)?,
            None => self.metallic_roughness(core)?,
        };
        let mut emission = Vec3::ZERO.into();
        if !unlit {
            pbr.relief = self.normal_map(json)?;
            emission = self.emission(json)?;
            if let Some(extensions) = extensions {
                self.apply_extensions(&mut pbr, extensions, json.normal_texture.as_ref())?;
            }
        }
        pbr.alpha = alpha_mode(json);
        pbr.opacity = if pbr.alpha == Alpha::Opaque { 1.0.into() } else { opacity };

        self.left_out.extend(unapplied_layers(json));
        if self.textures.lacks_uv_set {
            self.left_out.push("a texture on a third set of UVs".to_owned());
        }
        Ok(Material {
            surface: simplest_surface(pbr),
            color,
            emission,
            emits_both_ways: json.double_sided,
            single_sided: !json.double_sided,
            unlit,
            ..Material::default()
        })
    }

    fn base_color(&mut self, factor: [f32; 4], info: &Option<Info>) -> Result<BaseColor> {
        let factor = Vec4::from(factor).clamp(Vec4::ZERO, Vec4::ONE);
        let texture = self.textures.texture(info, ALPHA)?;
        let alpha_texture = texture.clone().filter(|texture| texture.bitmap.has_alpha());
        let is_image_lost = info.is_some() && texture.is_none();
        let brightest = if is_image_lost { Material::default().color.value } else { Vec3::ONE };
        Ok(BaseColor {
            color: Textured { value: factor.truncate().min(brightest), texture },
            opacity: Textured { value: factor.w, texture: alpha_texture },
        })
    }

    fn metallic_roughness(&mut self, json: &PbrMetallicRoughness) -> Result<Pbr> {
        let info = &json.metallic_roughness_texture;
        let mut metallic = self.textured_fraction(json.metallic_factor.0, info, BLUE)?;
        // Without its image, the whole surface would be metal.
        if info.is_some() && metallic.texture.is_none() {
            metallic.value = 0.0;
        }
        let roughness = self.textured_fraction(json.roughness_factor.0, info, GREEN)?;
        Ok(Pbr { metallic, roughness, ..Pbr::default() })
    }

    /// The lossless conversion that `KHR_materials_specular` describes.
    fn specular_glossiness(&mut self, json: &PbrSpecularGlossiness) -> Result<Pbr> {
        let info = &json.specular_glossiness_texture;
        let factor = Vec3::from(json.specular_factor.0).saturate();
        let specular_color = self.specular_color(factor, info, INFINITE_IOR)?;
        let mut glossiness = fraction(json.glossiness_factor.0);
        // Without its image, the whole surface would be polished.
        if info.is_some() && specular_color.texture.is_none() {
            glossiness /= 2.0;
        }
        let roughness = self.roughness_maps.roughness(glossiness, specular_color.texture.as_ref())?;
        Ok(Pbr { ior: INFINITE_IOR, specular_color, roughness, ..Pbr::default() })
    }

    fn specular_color(&mut self, factor: Vec3, info: &Option<Info>, ior: f32) -> Result<Textured<Vec3>> {
        let texture = self.textures.texture(info, RED)?;
        // Without its image, the whole surface might be chrome.
        let is_image_lost = info.is_some() && texture.is_none();
        let as_plastic = PLASTIC_F0 * ((ior + 1.0) / (ior - 1.0)).powi(2);
        let strongest = if is_image_lost { as_plastic.min(f32::MAX) } else { f32::MAX };
        Ok(Textured { value: factor.clamp(Vec3::ZERO, Vec3::splat(strongest)), texture })
    }

    fn normal_map(&mut self, json: &json::Material) -> Result<Option<Relief>> {
        let Some(info) = &json.normal_texture else { return Ok(None) };
        let strength = info.scale.clamp(-1e3, 1e3);
        Ok(self.textures.normal_texture(info)?.map(|map| Relief::Normals { map, strength }))
    }

    fn apply_extensions(
        &mut self,
        pbr: &mut Pbr,
        extensions: &Extensions,
        base_normals: Option<&NormalTexture>,
    ) -> Result<()> {
        if let Some(extension) = &extensions.ior {
            pbr.ior = if extension.ior.0 == 0.0 { INFINITE_IOR } else { extension.ior.0.clamp(1.0, INFINITE_IOR) };
        }
        if let Some(extension) = &extensions.transmission {
            let factor = extension.transmission_factor.0;
            pbr.transmission = self.textured_fraction(factor, &extension.transmission_texture, RED)?;
        }
        if let Some(volume) = &extensions.volume
            && volume.thickness_factor.0 > 0.0
        {
            let transmittance = Vec3::from(volume.attenuation_color.0).clamp(Vec3::splat(1e-6), Vec3::ONE);
            pbr.volume = Some(transmittance.map(libm::logf).abs() / volume.attenuation_distance.0.max(1e-12));
        }
        if let Some(extension) = &extensions.specular {
            self.apply_specular(pbr, extension)?;
        }
        if let Some(extension) = extensions.others.get("KHR_materials_clearcoat") {
            self.apply_clearcoat(pbr, &parse_extension(extension)?, base_normals)?;
        }
        Ok(())
    }

    fn apply_specular(&mut self, pbr: &mut Pbr, json: &Specular) -> Result<()> {
        let specular = self.textured_fraction(json.specular_factor.0, &json.specular_texture, ALPHA)?;
        let factor = json.specular_color_factor.0.into();
        pbr.specular_color = self.specular_color(factor, &json.specular_color_texture, pbr.ior)?;
        let is_plain = specular == 1.0.into() && pbr.specular_color == Vec3::ONE.into();
        pbr.specular = specular.value;
        pbr.specular_texture = specular.texture;
        if pbr.transmission.value > 0.0 && !is_plain {
            self.left_out.push("KHR_materials_specular on glass".to_owned());
        }
        Ok(())
    }

    fn apply_clearcoat(&mut self, pbr: &mut Pbr, json: &Clearcoat, base_normals: Option<&NormalTexture>) -> Result<()> {
        pbr.coat = self.textured_fraction(json.clearcoat_factor, &json.clearcoat_texture, RED)?;
        if pbr.coat.value == 0.0 {
            return Ok(());
        }
        let roughness = json.clearcoat_roughness_factor;
        pbr.coat_roughness = self.textured_fraction(roughness, &json.clearcoat_roughness_texture, GREEN)?;
        if json.clearcoat_normal_texture.as_ref().map(|info| info.index) != base_normals.map(|info| info.index) {
            self.left_out.push("the separate normal of KHR_materials_clearcoat".to_owned());
        }
        if pbr.transmission.value > 0.0 {
            self.left_out.push("KHR_materials_clearcoat on glass".to_owned());
        }
        Ok(())
    }

    fn emission(&mut self, json: &json::Material) -> Result<Textured<Vec3>> {
        let extension = json.extensions.as_ref().and_then(|all| all.emissive_strength.as_ref());
        let strength = extension.map_or(1.0, |extension| extension.emissive_strength.0);
        let radiance = (Vec3::from(json.emissive_factor.0) * strength).max(Vec3::ZERO).min(Vec3::MAX);
        let texture = if radiance == Vec3::ZERO { None } else { self.textures.texture(&json.emissive_texture, RED)? };
        // Without its image, the whole surface would glow.
        let is_image_lost = json.emissive_texture.is_some() && texture.is_none();
        Ok(Textured { value: if is_image_lost { Vec3::ZERO } else { radiance }, texture })
    }

    /// A factor from 0 to 1 and one channel of a texture, which is not looked at if the factor is 0.
    fn textured_fraction(&mut self, factor: f32, info: &Option<Info>, channel: usize) -> Result<Textured<f32>> {
        let value = fraction(factor);
        let texture = if value > 0.0 { self.textures.texture(info, channel)? } else { None };
        Ok(Textured { value, texture })
    }
}

fn alpha_mode(json: &json::Material) -> Alpha {
    match json.alpha_mode {
        Checked::Valid(AlphaMode::Mask) => Alpha::Mask(json.alpha_cutoff.unwrap_or_default().0),
        Checked::Valid(AlphaMode::Blend) => Alpha::Blend,
        _ => Alpha::Opaque,
    }
}

/// Clamps to 0..1, with 0 for NaN.
fn fraction(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}
