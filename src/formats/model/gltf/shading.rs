//! From one glTF material and its extensions to the scene's.

use super::extensions::unapplied_layers;
use super::glossiness::RoughnessMaps;
use super::layers;
use super::textures::{ALPHA, BLUE, GREEN, RED, TextureBinder};
use crate::Result;
use crate::formats::model::materials::{fraction, simplest_surface, tangent_space_map};
use crate::scene::{Alpha, Material, Pbr, Surface, Texture, Textured};
use glam::{Mat2, Vec2, Vec3, Vec4};
use gltf::json;
use gltf::json::extensions::material::{Material as Extensions, PbrSpecularGlossiness, Specular};
use gltf::json::material::{AlphaMode, PbrMetallicRoughness};
use gltf::json::texture::Info;
use gltf::json::validation::Checked;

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
        let mut relief = None;
        if !unlit {
            relief = self.textures.normal_map(&json.normal_texture)?;
            emission = self.emission(json)?;
            if let Some(extensions) = extensions {
                self.apply_extensions(&mut pbr, extensions)?;
            }
        }
        let alpha = alpha_mode(json);

        self.left_out.extend(unapplied_layers(json));
        if self.textures.lacks_uv_set {
            self.left_out.push("a texture on a third set of UVs".to_owned());
        }
        let mut material = Material {
            surface: simplest_surface(pbr),
            color,
            emission,
            emits_both_ways: json.double_sided,
            single_sided: !json.double_sided,
            unlit,
            relief,
            alpha,
            opacity: if alpha == Alpha::Opaque { 1.0.into() } else { opacity },
            ..Material::default()
        };
        turn_anisotropy_with_normal_map(&mut material);
        Ok(material)
    }

    fn base_color(&mut self, factor: [f32; 4], info: &Option<Info>) -> Result<BaseColor> {
        let factor = Vec4::from(factor).clamp(Vec4::ZERO, Vec4::ONE);
        let texture = self.textures.texture(info, ALPHA)?;
        let alpha_texture = texture.clone().filter(|texture| texture.bitmap().is_some_and(|bitmap| bitmap.has_alpha()));
        let is_image_lost = info.is_some() && texture.is_none();
        let brightest = if is_image_lost { Material::default().color.value } else { Vec3::ONE };
        Ok(BaseColor {
            color: Textured { value: factor.truncate().min(brightest), texture },
            opacity: Textured { value: factor.w, texture: alpha_texture },
        })
    }

    fn metallic_roughness(&mut self, json: &PbrMetallicRoughness) -> Result<Pbr> {
        let info = &json.metallic_roughness_texture;
        let mut metallic = self.textures.fraction(json.metallic_factor.0, info, BLUE)?;
        // Without its image, the whole surface would be metal.
        if info.is_some() && metallic.texture.is_none() {
            metallic.value = 0.0;
        }
        let roughness = self.textures.fraction(json.roughness_factor.0, info, GREEN)?;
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

    fn apply_extensions(&mut self, pbr: &mut Pbr, extensions: &Extensions) -> Result<()> {
        if let Some(extension) = &extensions.ior {
            pbr.ior = if extension.ior.0 == 0.0 { INFINITE_IOR } else { extension.ior.0.clamp(1.0, INFINITE_IOR) };
        }
        if let Some(extension) = &extensions.transmission {
            let factor = extension.transmission_factor.0;
            pbr.transmission = self.textures.fraction(factor, &extension.transmission_texture, RED)?;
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
        layers::apply(pbr, &extensions.others, &mut self.textures)
    }

    fn apply_specular(&mut self, pbr: &mut Pbr, json: &Specular) -> Result<()> {
        let specular = self.textures.fraction(json.specular_factor.0, &json.specular_texture, ALPHA)?;
        let factor = json.specular_color_factor.0.into();
        pbr.specular_color = self.specular_color(factor, &json.specular_color_texture, pbr.ior)?;
        pbr.specular = specular.value;
        pbr.specular_texture = specular.texture;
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
}

fn alpha_mode(json: &json::Material) -> Alpha {
    match json.alpha_mode {
        Checked::Valid(AlphaMode::Mask) => Alpha::Mask(json.alpha_cutoff.unwrap_or_default().0),
        Checked::Valid(AlphaMode::Blend) => Alpha::Blend,
        _ => Alpha::Opaque,
    }
}

/// Anisotropy lies in the tangent space of the normal map, whose transform may turn or mirror that against the mesh's.
/// A map of directions has a transform of its own for this.
fn turn_anisotropy_with_normal_map(material: &mut Material) {
    let axes = tangent_space_map(material).map_or(Mat2::IDENTITY, Texture::axes);
    let Surface::Pbr(pbr) = &mut material.surface else { return };
    let anisotropy = &mut pbr.anisotropy;
    if axes != Mat2::IDENTITY && anisotropy.strength.value > 0.0 && anisotropy.directions.is_none() {
        let angle = anisotropy.rotation.to_radians();
        let direction = axes * Vec2::new(libm::cosf(angle), libm::sinf(angle));
        anisotropy.rotation = libm::atan2f(direction.y, direction.x).to_degrees();
    }
}
