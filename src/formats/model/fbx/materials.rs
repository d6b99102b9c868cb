//! From FBX's materials to the scene's. ufbx gives the physical ones of several programs the same names.

use super::textures::{Images, decode_images, file_texture, lay_out};
use crate::Result;
use crate::formats::Files;
use crate::formats::model::corners::UvNames;
use crate::formats::model::map_image::{BUMP_HEIGHT, Channel, MapImage, NEARLY_OPAQUE, Recipe, ValueRange};
use crate::formats::model::materials::{fraction, phong_roughness, simplest_surface};
use crate::scene::{Alpha, Material, MaterialId, Pbr, Relief, Scene, Texture, Textured};
use glam::{DVec3, Vec3};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use ufbx::{MaterialMap, ShaderType};

/// No factor or colour is taken to be larger, so that their products are finite.
const LARGEST_VALUE: f64 = 1e9;

/// What an FBX material has become.
pub struct BoundMaterial {
    pub id: MaterialId,
    pub uv_names: UvNames,
}

/// Those in use, by their places in the file's list.
pub struct FbxMaterials(BTreeMap<usize, BoundMaterial>);

impl FbxMaterials {
    pub fn add_to_scene(
        scene: &mut Scene,
        fbx: &ufbx::SceneRoot,
        used: &BTreeSet<usize>,
        path: &Path,
        files: &Files,
    ) -> Result<Self> {
        // A first round with no images tells which are wanted.
        let wanted = used.iter().flat_map(|&index| convert(&fbx.materials[index], &Images::new()).wanted).collect();
        let images = decode_images(fbx, wanted, path, files)?;
        let mut bound = BTreeMap::new();
        for &index in used {
            let Converted { material, uv_names, .. } = convert(&fbx.materials[index], &images);
            bound.insert(index, BoundMaterial { id: scene.add_material(material), uv_names });
        }
        Ok(Self(bound))
    }

    pub fn get(&self, index: usize) -> &BoundMaterial {
        &self.0[&index]
    }
}

struct Converted {
    material: Material,
    uv_names: UvNames,
    wanted: Vec<usize>,
}

fn convert(fbx: &ufbx::Material, images: &Images) -> Converted {
    let mut converter = Converter { fbx, images, uv_names: UvNames::default(), wanted: Vec::new() };
    let material = converter.material();
    Converted { material, uv_names: converter.uv_names, wanted: converter.wanted }
}

struct Converter<'a> {
    fbx: &'a ufbx::Material,
    images: &'a Images,
    uv_names: UvNames,
    wanted: Vec<usize>,
}

impl<'a> Converter<'a> {
    /// The base colour goes first, so that it has the first set of UVs.
    fn material(&mut self) -> Material {
        let maps = &self.fbx.pbr;
        let mut color = self.color(&maps.base_color, &maps.base_factor, 0.8);
        color.value = color.value.min(Vec3::ONE);
        let pbr = if self.fbx.features.pbr.enabled { self.physical() } else { self.phong() };
        let opacity = self.opacity();
        Material {
            name: self.fbx.element.name.to_string(),
            surface: simplest_surface(pbr),
            color,
            emission: self.color(&maps.emission_color, &maps.emission_factor, 0.0),
            relief: self.relief(),
            alpha: if opacity == 1.0.into() { Alpha::Opaque } else { Alpha::Blend },
            opacity,
            ..Material::default()
        }
    }

    fn physical(&mut self) -> Pbr {
        let maps = &self.fbx.pbr;
        let roughness = match self.texture(&maps.glossiness) {
            Some((texture, image)) => {
                let inverse = image.baked(Recipe::Scalar(Channel::Luminance, ValueRange { base: 1.0, gain: -1.0 }));
                Textured { value: 1.0, texture: Some(Texture { pattern: Texture::new(inverse).pattern, ..texture }) }
            }
            None => self.fraction(&maps.roughness, 1.0 - number(&maps.glossiness, 0.5)),
        };
        let transmission = self.fraction(&maps.transmission_factor, 0.0);
        let is_solid = transmission.value > 0.0 && !self.fbx.features.thin_walled.enabled;
        let mut sheen = self.color(&maps.sheen_color, &maps.sheen_factor, 0.0);
        sheen.value = sheen.value.min(Vec3::ONE);
        Pbr {
            metallic: self.fraction(&maps.metalness, 0.0),
            roughness,
            ior: number(&maps.specular_ior, 1.5).max(1.0),
            specular: fraction(number(&maps.specular_factor, 1.0)),
            transmission,
            volume: is_solid.then_some(Vec3::ZERO),
            coat: self.fraction(&maps.coat_factor, 0.0),
            coat_roughness: self.fraction(&maps.coat_roughness, 0.0),
            sheen,
            sheen_roughness: self.fraction(&maps.sheen_roughness, 0.3),
            ..Pbr::default()
        }
    }

    /// As in MTL, a specular colour of 0.5 is a full highlight.
    fn phong(&mut self) -> Pbr {
        let maps = &self.fbx.fbx;
        let exponent = number(&maps.specular_exponent, 20.0);
        if self.fbx.shader_type == ShaderType::FbxLambert || exponent <= 1.0 {
            return Pbr { specular: 0.0, ..Pbr::default() };
        }
        let Textured { value, texture } = self.color(&maps.specular_color, &maps.specular_factor, 0.0);
        let strength = value.max_element();
        Pbr {
            metallic: 0.0.into(),
            roughness: phong_roughness(exponent).into(),
            specular: fraction(2.0 * strength),
            specular_color: Textured { value: if strength > 0.0 { value / strength } else { Vec3::ONE }, texture },
            ..Pbr::default()
        }
    }

    fn opacity(&mut self) -> Textured<f32> {
        let (maps, old_maps) = (&self.fbx.pbr, &self.fbx.fbx);
        let mut masks = [&maps.opacity, &old_maps.transparency_color, &old_maps.transparency_factor].into_iter();
        if let Some(mask) = masks.find(|map| file_texture(map).is_some()) {
            let file_of = |map| file_texture(map).map(|texture| texture.file_index);
            let is_base_color = file_of(mask) == file_of(&maps.base_color);
            let texture = self.texture(mask).and_then(|(texture, image)| {
                if *image.alpha_range().start() < NEARLY_OPAQUE {
                    return Some(Texture { channel: 3, ..texture });
                }
                (!is_base_color).then_some(Texture { channel: Texture::LUMINANCE, ..texture })
            });
            return Textured { value: 1.0, texture };
        }
        if self.fbx.features.pbr.enabled {
            return fraction(number(&maps.opacity, 1.0)).into();
        }
        // Programs disagree on the factor and the colour, so most also write the result.
        let transparency = number(&old_maps.transparency_factor, 1.0) * rgb(&old_maps.transparency_color, 0.0);
        let stated = ufbx::find_prop(&self.fbx.element.props, "Opacity").map(|opacity| opacity.value_vec4.x as f32);
        let opacity = fraction(stated.unwrap_or(1.0 - transparency.element_sum() / 3.0));
        // Some write full transparency where they mean none.
        (if opacity == 0.0 { 1.0 } else { opacity }).into()
    }

    /// Programs put normals and heights in each other's places, so the image's colours tell which it is.
    fn relief(&mut self) -> Option<Relief> {
        let old_maps = &self.fbx.fbx;
        let maps = [&self.fbx.pbr.normal_map, &old_maps.normal_map, &old_maps.bump];
        let (texture, image) = self.texture(maps.into_iter().find(|map| file_texture(map).is_some())?)?;
        let factor = number(&old_maps.bump_factor, 1.0).min(1e3);
        let strength = if factor > 0.0 { factor } else { 1.0 };
        if image.holds_normals {
            return Some(Relief::Normals { map: texture, strength });
        }
        let map = Texture { channel: Texture::LUMINANCE, ..texture };
        Some(Relief::Bump { map, strength: strength * BUMP_HEIGHT * image.bitmap.size().x as f32 })
    }

    /// An image replaces the colour, and the factor scales either.
    fn color(&mut self, color: &MaterialMap, factor: &MaterialMap, default: f32) -> Textured<Vec3> {
        let factor = number(factor, 1.0);
        let texture = if factor > 0.0 { self.texture(color).map(|(texture, _)| texture) } else { None };
        let value = match &texture {
            Some(_) => Vec3::ONE,
            // Beside an image that is lost, the colour is whatever the exporter left there.
            None if file_texture(color).is_some() => Vec3::splat(default),
            None => rgb(color, default),
        };
        Textured { value: value * factor, texture }
    }

    fn fraction(&mut self, map: &MaterialMap, default: f32) -> Textured<f32> {
        match self.texture(map) {
            Some((texture, _)) => Textured { value: 1.0, texture: Some(texture) },
            None => fraction(number(map, default)).into(),
        }
    }

    fn texture(&mut self, map: &MaterialMap) -> Option<(Texture, &'a MapImage)> {
        let fbx = file_texture(map)?;
        self.wanted.push(fbx.file_index as usize);
        let image = self.images.get(&(fbx.file_index as usize))?;
        let uv_set = self.uv_names.claim(&fbx.uv_set)?;
        Some((Texture { uv_set, ..lay_out(fbx, Arc::clone(&image.bitmap)) }, image))
    }
}

fn number(map: &MaterialMap, default: f32) -> f32 {
    rgb(map, default).x
}

fn rgb(map: &MaterialMap, default: f32) -> Vec3 {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let value = if map.value_components == 1 { DVec3::splat(x) } else { DVec3::new(x, y, z) };
    if !map.has_value || value.is_nan() {
        return Vec3::splat(default);
    }
    value.clamp(DVec3::ZERO, DVec3::splat(LARGEST_VALUE)).as_vec3()
}
