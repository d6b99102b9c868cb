//! From MTL's Phong model to a physical material.

use super::images::{MapImage, MapImages};
use super::material::{DARK, MtlMaterial};
use super::texture_map::{MapKind, TextureMap};
use crate::formats::model::materials::simplest_surface;
use crate::scene::{Alpha, Glass, Material, Pbr, Relief, Surface, Texture, Textured};
use bstr::ByteSlice;
use glam::Vec3;

/// With `-bm 1`, a height map's white stands this share of the image's width above its black.
const BUMP_HEIGHT: f32 = 1.0 / 256.0;
const RED_CHANNEL: usize = 0;
const ALPHA_CHANNEL: usize = 3;

/// `ignores_opacity` is for a model that would otherwise vanish.
pub fn to_material<'a>(mtl: &'a MtlMaterial, images: &'a MapImages<'a>, ignores_opacity: bool) -> Material {
    let converter = MtlConverter { mtl, images };
    let mut color = converter.color();
    let surface = if mtl.is_glass() {
        converter.glass(&mut color.value)
    } else {
        let mut pbr = converter.pbr();
        if !ignores_opacity {
            pbr.opacity = converter.opacity();
        }
        if pbr.opacity != 1.0.into() {
            pbr.alpha = Alpha::Blend;
        }
        if mtl.is_mirror() {
            color = mtl.specular().into();
            pbr.metallic = 1.0.into();
            pbr.roughness = mtl.roughness().filter(|&roughness| roughness < 1.0).unwrap_or(0.0).into();
        }
        simplest_surface(pbr)
    };
    let name = mtl.name.to_str_lossy().into_owned();
    Material { name, surface, color, emission: converter.emission(), ..Material::default() }
}

/// A map whose image could be read.
struct LoadedMap<'a> {
    map: &'a TextureMap,
    image: &'a MapImage,
}

impl LoadedMap<'_> {
    fn texture(&self) -> Texture {
        self.map.texture(&self.image.bitmap)
    }
}

struct MtlConverter<'a> {
    mtl: &'a MtlMaterial,
    images: &'a MapImages<'a>,
}

impl<'a> MtlConverter<'a> {
    fn loaded_map(&self, kind: MapKind) -> Option<LoadedMap<'a>> {
        let map = self.mtl.map(kind)?;
        Some(LoadedMap { map, image: self.images.get(self.mtl, map)? })
    }

    /// Solid or thin glass, whose tint replaces as much of `color` as is clear.
    fn glass(&self, color: &mut Vec3) -> Surface {
        // `Ns` only sizes the highlight on a glass, and does not frost it.
        let roughness = self.mtl.extra_scalar("Pr").unwrap_or(0.0);
        let filter = self.mtl.extra_color("Tf").map_or(Vec3::ONE, hue);
        let tint = filter * hue(*color);
        if self.mtl.refracts() {
            *color = tint;
            return Surface::Glass(Glass { ior: self.mtl.ior(), roughness, ..Glass::default() });
        }
        let transmission = 1.0 - self.mtl.opacity();
        *color = color.lerp(tint, transmission);
        let pane =
            Pbr { transmission: transmission.into(), roughness: roughness.into(), specular: 1.0.into(), ..self.pbr() };
        Surface::Pbr(Box::new(pane))
    }

    /// The opaque part of the material.
    fn pbr(&self) -> Pbr {
        let mtl = self.mtl;
        let roughness = self.mapped_scalar(MapKind::Roughness, mtl.roughness().unwrap_or(0.5));
        let transmission = mtl.transmission();
        Pbr {
            metallic: self.mapped_scalar(MapKind::Metallic, mtl.metallic()),
            specular: self.specular(&roughness).into(),
            roughness,
            ior: mtl.ior(),
            transmission: transmission.unwrap_or(0.0).into(),
            volume: transmission.is_some().then_some(Vec3::ZERO),
            coat: mtl.extra_scalar("Pc").unwrap_or(0.0).into(),
            coat_roughness: mtl.extra_scalar("Pcr").unwrap_or(0.0).into(),
            relief: self.relief(),
            ..Pbr::default()
        }
    }

    /// A map, or else a constant.
    fn mapped_scalar(&self, kind: MapKind, constant: f32) -> Textured<f32> {
        match self.loaded_map(kind) {
            Some(loaded) => Textured { value: loaded.map.gain.min(1.0), texture: Some(loaded.texture()) },
            None => constant.into(),
        }
    }

    /// The strength of the highlight.
    fn specular(&self, roughness: &Textured<f32>) -> f32 {
        let mtl = self.mtl;
        let is_physical = mtl.extra_scalar("Pr").is_some() || roughness.texture.is_some();
        let has_blender_specular = mtl.is_from_blender && mtl.values.specular.is_some();
        if is_physical && !has_blender_specular {
            return 1.0;
        }
        // Scanners write `Ks 1 1 1` with `Ns 0`, for no highlight.
        if !is_physical && roughness.value > 0.9 {
            return 0.0;
        }
        // 0.5 is the usual figure for plastic and paint.
        (2.0 * mtl.specular().max_element()).min(1.0)
    }

    /// An image replaces `Kd`, which exporters leave at 0, at a default grey or at the image's mean. `Kd` only tints a
    /// grey image.
    fn color(&self) -> Textured<Vec3> {
        let diffuse = self.mtl.diffuse();
        let Some(loaded) = self.loaded_map(MapKind::Color) else {
            let is_placeholder = self.mtl.has_map(MapKind::Color) && (diffuse == Vec3::ZERO || diffuse == Vec3::ONE);
            return if is_placeholder { Material::default().color } else { diffuse.into() };
        };
        let is_tint = loaded.image.is_grey && diffuse.max_element() - diffuse.min_element() > 0.05;
        let value = if is_tint { diffuse } else { Vec3::ONE };
        Textured { value: (value * loaded.map.gain).saturate(), texture: Some(loaded.texture()) }
    }

    fn emission(&self) -> Textured<Vec3> {
        let radiance = self.mtl.emission();
        match self.loaded_map(MapKind::Emission) {
            Some(loaded) => {
                let value = if radiance == Vec3::ZERO { Vec3::ONE } else { radiance };
                Textured { value: (value * loaded.map.gain).min(Vec3::MAX), texture: Some(loaded.texture()) }
            }
            // Without its image, the whole surface would glow.
            None if self.mtl.has_map(MapKind::Emission) => Vec3::ZERO.into(),
            None => radiance.into(),
        }
    }

    fn opacity(&self) -> Textured<f32> {
        let opacity = self.mtl.opacity();
        if !self.mtl.has_map(MapKind::Opacity) {
            return opacity.into();
        }
        // Beside a map, `d 0` means that the map alone counts.
        let value = if opacity > 0.0 { opacity } else { 1.0 };
        Textured { value, texture: self.opacity_texture() }
    }

    /// The colour map's own image cuts nothing out, unless it has an alpha or a channel is named.
    fn opacity_texture(&self) -> Option<Texture> {
        let loaded = self.loaded_map(MapKind::Opacity)?;
        let is_also_the_color = self.mtl.map(MapKind::Color).is_some_and(|color| color.file == loaded.map.file);
        let channel = match loaded.map.channel {
            Some(channel) => channel,
            None if loaded.image.uses_alpha() => ALPHA_CHANNEL,
            None if is_also_the_color => return None,
            None => RED_CHANNEL,
        };
        Some(Texture { channel, ..loaded.texture() })
    }

    fn relief(&self) -> Option<Relief> {
        let loaded = self.loaded_map(MapKind::Normals).or(self.loaded_map(MapKind::Bump))?;
        let strength = loaded.map.bump_multiplier.clamp(-1e3, 1e3);
        if strength == 0.0 {
            return None;
        }
        let image = loaded.image;
        let map = loaded.texture();
        if image.holds_normals || (loaded.map.kind == MapKind::Normals && !image.is_grey) {
            Some(Relief::Normals { map, strength })
        } else {
            Some(Relief::Bump { map, strength: strength * BUMP_HEIGHT * image.bitmap.size().x as f32 })
        }
    }
}

/// A colour at full brightness. Programs disagree on whether a dark `Tf` is clear or opaque, but not on its hue.
fn hue(color: Vec3) -> Vec3 {
    if color.max_element() < DARK { Vec3::ONE } else { color / color.max_element() }
}
