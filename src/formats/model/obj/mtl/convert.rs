//! From MTL's Phong model to a physical material.

use super::images::MapImages;
use super::material::{DARK, Exporter, MtlMaterial};
use super::texture_map::{MapKind, TextureMap};
use crate::formats::model::map_image::{BUMP_HEIGHT, Channel, MapImage, NEARLY_OPAQUE, Recipe, ValueRange};
use crate::formats::model::materials::simplest_surface;
use crate::formats::model::mtl_anisotropy::MtlAnisotropy;
use crate::formats::model::obj::vertex_colors::VertexColors;
use crate::scene::{Alpha, Glass, Material, Pbr, Relief, Surface, Texture, Textured};
use bstr::ByteSlice;
use glam::Vec3;
use std::sync::Arc;

/// Programs give unpainted vertices a grey at least this light.
const UNPAINTED_GREY: f32 = 0.75;

/// What the model says about a material's faces.
#[derive(Clone, Copy)]
pub struct Usage {
    /// For a model that would otherwise vanish.
    pub ignores_opacity: bool,
    pub has_uvs: bool,
    pub vertex_colors: VertexColors,
}

pub fn to_material<'a>(mtl: &'a MtlMaterial, images: &'a MapImages<'a>, usage: Usage) -> Material {
    let converter = MtlConverter { mtl, images, usage };
    let vertex_factor = converter.factor_on_vertex_colors();
    let mut color = vertex_factor.map_or_else(|| converter.color(), Textured::from);
    let surface = if mtl.is_glass() {
        converter.glass(&mut color.value)
    } else {
        let mut pbr = converter.pbr();
        if mtl.is_mirror() {
            color = mtl.specular().into();
            pbr.metallic = 1.0.into();
            pbr.roughness = mtl.roughness().filter(|&roughness| roughness < 1.0).unwrap_or(0.0).into();
        }
        converter.apply_anisotropy(&mut pbr);
        simplest_surface(pbr)
    };
    let opacity = converter.opacity();
    Material {
        name: mtl.name.to_str_lossy().into_owned(),
        surface,
        color,
        vertex_colors: vertex_factor.is_some(),
        emission: converter.emission(),
        relief: converter.relief(),
        alpha: if opacity == 1.0.into() { Alpha::Opaque } else { Alpha::Blend },
        opacity,
        ..Material::default()
    }
}

/// A map whose image could be read.
struct LoadedMap<'a> {
    map: &'a TextureMap,
    image: &'a MapImage,
}

impl LoadedMap<'_> {
    fn as_stored(&self) -> Texture {
        self.map.texture(Arc::clone(&self.image.bitmap))
    }

    fn baked(&self, recipe: Recipe) -> Texture {
        self.map.texture(self.image.baked(recipe))
    }

    /// Its colours times `factor`. A gain over `largest_gain` is clipped texel by texel.
    fn color(&self, factor: Vec3, largest_gain: f32) -> Textured<Vec3> {
        let range = self.map.range;
        if range.is_factor(largest_gain) {
            return Textured { value: (factor * range.gain).min(Vec3::MAX), texture: Some(self.as_stored()) };
        }
        Textured { value: factor, texture: Some(self.baked(Recipe::Color([range; 3]))) }
    }

    /// Its numbers, from the channel that it names or else from `default`.
    fn scalar(&self, default: Channel) -> Textured<f32> {
        self.channel(self.map.channel.unwrap_or(default), self.map.range)
    }

    fn channel(&self, channel: Channel, range: ValueRange) -> Textured<f32> {
        if range.is_factor(1.0)
            && let Some(channel) = self.image.stored_channel(channel)
        {
            return Textured { value: range.gain, texture: Some(Texture { channel, ..self.as_stored() }) };
        }
        Textured { value: 1.0, texture: Some(self.baked(Recipe::Scalar(channel, range))) }
    }
}

struct MtlConverter<'a> {
    mtl: &'a MtlMaterial,
    images: &'a MapImages<'a>,
    usage: Usage,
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
        let pane = Pbr {
            transmission: transmission.into(),
            roughness: roughness.into(),
            specular: 1.0,
            specular_texture: None,
            ..self.pbr()
        };
        Surface::Pbr(Box::new(pane))
    }

    /// The opaque part of the material.
    fn pbr(&self) -> Pbr {
        let mtl = self.mtl;
        let (specular, specular_color) = self.highlight();
        let transmission = mtl.transmission();
        Pbr {
            metallic: self.packed_scalar(MapKind::Metallic, Channel::BLUE).unwrap_or(mtl.metallic().into()),
            specular: specular.value,
            specular_texture: specular.texture,
            specular_color,
            roughness: self.roughness(),
            ior: mtl.ior(),
            transmission: transmission.unwrap_or(0.0).into(),
            volume: transmission.is_some().then_some(Vec3::ZERO),
            coat: mtl.extra_scalar("Pc").unwrap_or(0.0).into(),
            coat_roughness: mtl.extra_scalar("Pcr").unwrap_or(0.0).into(),
            sheen: self.sheen(),
            ..Pbr::default()
        }
    }

    /// `Ps` is the weight of a white sheen, and an image replaces it.
    fn sheen(&self) -> Textured<Vec3> {
        match self.loaded_map(MapKind::Sheen) {
            Some(loaded) => loaded.color(Vec3::ONE, 1.0),
            None => Vec3::splat(self.mtl.extra_scalar("Ps").unwrap_or(0.0)).into(),
        }
    }

    fn apply_anisotropy(&self, pbr: &mut Pbr) {
        let Some(amount) = self.mtl.extra_scalar("aniso").filter(|&amount| amount > 0.0) else { return };
        // The strength is one number, so a map of roughness counts as its middle.
        let share = if pbr.roughness.texture.is_some() { 0.5 } else { 1.0 };
        let turns = self.mtl.extra_scalar("anisor").unwrap_or(0.0);
        let stated = MtlAnisotropy { roughness: share * pbr.roughness.value, amount, turns };
        pbr.anisotropy = stated.anisotropy();
        pbr.roughness.value *= stated.roughness_factor();
    }

    /// A map of roughness or metalness. One image for both has them in glTF's channels.
    fn packed_scalar(&self, kind: MapKind, gltf_channel: Channel) -> Option<Textured<f32>> {
        let loaded = self.loaded_map(kind)?;
        let is_packed = self.share_a_file(MapKind::Roughness, MapKind::Metallic);
        Some(loaded.scalar(if is_packed { gltf_channel } else { Channel::Luminance }))
    }

    fn share_a_file(&self, first: MapKind, second: MapKind) -> bool {
        matches!([first, second].map(|kind| self.mtl.map(kind)), [Some(first), Some(second)] if first.file == second.file)
    }

    fn roughness(&self) -> Textured<f32> {
        if let Some(loaded) = self.loaded_map(MapKind::Shininess)
            && let Some(exponent) = self.mtl.values.shininess
        {
            let channel = loaded.map.channel.unwrap_or(Channel::Luminance);
            let recipe = Recipe::Roughness(channel, loaded.map.range, exponent as f32);
            return Textured { value: 1.0, texture: Some(loaded.baked(recipe)) };
        }
        self.packed_scalar(MapKind::Roughness, Channel::GREEN).unwrap_or(self.mtl.roughness().unwrap_or(0.5).into())
    }

    /// The strength and the colour of the highlight.
    fn highlight(&self) -> (Textured<f32>, Textured<Vec3>) {
        let specular = self.mtl.specular();
        let strength = self.highlight_strength();
        let loaded = self.loaded_map(MapKind::Specular);
        // Blender's `Ks` and its map are one plain number, which goes on past 0.5 to twice the usual reflectance.
        match loaded {
            Some(loaded) if self.mtl.is_from_blender() => (loaded.scalar(Channel::Luminance), Vec3::splat(2.0).into()),
            None if self.mtl.is_from_blender() => (strength.into(), (2.0 * specular).max(Vec3::ONE).into()),
            Some(loaded) => (strength.into(), loaded.color(hue(specular), 1.0)),
            None => (strength.into(), hue(specular).into()),
        }
    }

    fn highlight_strength(&self) -> f32 {
        let mtl = self.mtl;
        let is_physical = mtl.extra_scalar("Pr").is_some() || self.loaded_map(MapKind::Roughness).is_some();
        let has_exact_specular = mtl.exporter != Exporter::Other && mtl.values.specular.is_some();
        if is_physical && !has_exact_specular {
            return 1.0;
        }
        // Scanners write `Ks 1 1 1` with `Ns 0`, for no highlight.
        if !is_physical && mtl.roughness().is_some_and(|roughness| roughness > 0.9) {
            return 0.0;
        }
        // Beside a map, a `Ks` that is black or absent means that the map alone counts.
        if mtl.specular() == Vec3::ZERO && mtl.has_map(MapKind::Specular) {
            return 1.0;
        }
        // 0.5 is the usual figure for plastic and paint.
        (2.0 * mtl.specular().max_element()).min(1.0)
    }

    /// What multiplies the vertex colours, if they count. Like an image they replace `Kd`, where exporters put a
    /// default or the same colour again, and `Kd` only tints greys.
    fn factor_on_vertex_colors(&self) -> Option<Vec3> {
        // A scan that has both holds the same colours twice.
        if self.loaded_map(MapKind::Color).is_some() {
            return None;
        }
        let diffuse = self.color().value;
        match self.usage.vertex_colors {
            VertexColors::Absent => None,
            _ if diffuse == Vec3::ONE => Some(Vec3::ONE),
            VertexColors::OneGrey(grey) if diffuse.abs_diff_eq(Vec3::splat(grey), 0.005) => Some(Vec3::ONE),
            VertexColors::OneGrey(UNPAINTED_GREY..) => None,
            _ if self.mtl.exporter == Exporter::Raywright => Some(diffuse),
            VertexColors::OneGrey(_) | VertexColors::Greys if is_tint(diffuse) => Some(diffuse),
            _ => Some(Vec3::ONE),
        }
    }

    /// An image replaces `Kd`, which exporters leave at 0, at a default grey or at the image's mean. `Kd` only tints a
    /// grey image.
    fn color(&self) -> Textured<Vec3> {
        let diffuse = self.mtl.diffuse();
        let Some(loaded) = self.loaded_map(MapKind::Color) else {
            let is_placeholder = self.mtl.has_map(MapKind::Color) && (diffuse == Vec3::ZERO || diffuse == Vec3::ONE);
            return if is_placeholder { Material::default().color } else { diffuse.into() };
        };
        let factor = if loaded.image.looks_grey && is_tint(diffuse) { diffuse } else { Vec3::ONE };
        loaded.color(factor, 1.0)
    }

    fn emission(&self) -> Textured<Vec3> {
        let radiance = self.mtl.emission();
        match self.loaded_map(MapKind::Emission) {
            Some(loaded) => loaded.color(if radiance == Vec3::ZERO { Vec3::ONE } else { radiance }, f32::MAX),
            // Without its image, the whole surface would glow.
            None if self.mtl.has_map(MapKind::Emission) => Vec3::ZERO.into(),
            None => radiance.into(),
        }
    }

    fn opacity(&self) -> Textured<f32> {
        // The opacity of glass has become its transmission. Only an image cuts out a pane, and nothing a solid.
        if self.mtl.is_glass() {
            return self.alpha_of_color().filter(|_| !self.mtl.refracts()).unwrap_or(1.0.into());
        }
        let stated = self.mtl.opacity();
        // Beside a map, `d 0` means that the map alone counts.
        let is_placeholder = stated == 0.0 && (self.usage.ignores_opacity || self.mtl.has_map(MapKind::Opacity));
        let mut opacity = self.opacity_map().or_else(|| self.alpha_of_color()).unwrap_or(1.0.into());
        if !is_placeholder {
            opacity.value *= stated;
        }
        opacity
    }

    /// The colour map's own image cuts nothing out, unless it has an alpha or a channel is named.
    fn opacity_map(&self) -> Option<Textured<f32>> {
        let loaded = self.loaded_map(MapKind::Opacity)?;
        if *loaded.image.alpha_range().start() < 1.0 {
            return Some(loaded.scalar(Channel::ALPHA));
        }
        let is_only_color = loaded.map.channel.is_none() && self.share_a_file(MapKind::Color, MapKind::Opacity);
        (!is_only_color).then(|| loaded.scalar(Channel::Luminance))
    }

    /// An alpha that is 0 all over is a channel that nobody filled in.
    fn alpha_of_color(&self) -> Option<Textured<f32>> {
        let loaded = self.loaded_map(MapKind::Color).filter(|_| self.usage.has_uvs)?;
        let alpha = loaded.image.alpha_range();
        let cuts_out = *alpha.start() < NEARLY_OPAQUE && *alpha.end() > 0.0;
        cuts_out.then(|| loaded.channel(Channel::ALPHA, ValueRange::UNIT))
    }

    fn relief(&self) -> Option<Relief> {
        let kinds = [MapKind::Normals, MapKind::Bump, MapKind::Displacement];
        let loaded = kinds.into_iter().find_map(|kind| self.loaded_map(kind))?;
        let LoadedMap { map, image } = loaded;
        let strength = map.bump_multiplier.clamp(-1e3, 1e3);
        if strength == 0.0 {
            return None;
        }
        if image.holds_normals || (map.kind == MapKind::Normals && !image.looks_grey) {
            return Some(Relief::Normals { map: loaded.as_stored(), strength });
        }
        let heights = loaded.channel(map.channel.unwrap_or(Channel::Luminance), ValueRange::UNIT);
        let height = strength * map.range.gain.clamp(-1e3, 1e3) * BUMP_HEIGHT;
        Some(Relief::Bump { map: heights.texture?, strength: height * image.bitmap.size().x as f32 })
    }
}

fn is_tint(color: Vec3) -> bool {
    color.max_element() - color.min_element() > 0.05
}

/// A colour at full brightness. Programs disagree on whether a dark `Tf` is clear or opaque, but not on its hue.
fn hue(color: Vec3) -> Vec3 {
    if color.max_element() < DARK { Vec3::ONE } else { color / color.max_element() }
}
