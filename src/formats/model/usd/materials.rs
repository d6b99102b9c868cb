//! From `UsdPreviewSurface` to the scene's materials.

use super::assets::Assets;
use super::shaders::{Input, PreviewSurface, UvTexture};
use crate::Result;
use crate::formats::model::map_image::{Channel, MapImage, Recipe, ValueRange};
use crate::formats::model::materials::{fraction, image_or_warning, simplest_surface};
use crate::math::parallel;
use crate::picture::Bitmap;
use crate::scene::{Alpha, Material, MaterialId, Pbr, Relief, Scene, Texture, TextureEncoding, Textured};
use glam::{Vec3, Vec4};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Makes the materials that so far have only names, decoding their images in parallel.
pub fn convert_all(scene: &mut Scene, surfaces: &[(MaterialId, PreviewSurface)], assets: &Assets) -> Result<()> {
    let textures = surfaces.iter().flat_map(|(_, surface)| textures(surface));
    let ids = Vec::from_iter(textures.map(|texture| texture.image.as_str()).collect::<BTreeSet<_>>());
    let decoded = parallel::map_slice(&ids, 1, |&id| {
        let image = image_or_warning(assets.image(id), assets.files, &|warning| warning.in_file(assets.model))?;
        Ok(image.map(|image| (id, MapImage::new(image))))
    });
    let images = Images(decoded.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?);
    for (id, surface) in surfaces {
        let name = std::mem::take(&mut scene[*id].name);
        scene[*id] = Material { name, ..images.material(surface) };
    }
    Ok(())
}

fn textures(surface: &PreviewSurface) -> impl Iterator<Item = &UvTexture> {
    let inputs = [
        &surface.diffuse_color,
        &surface.emissive_color,
        surface.specular_color.as_ref().unwrap_or(&surface.metallic),
        &surface.roughness,
        &surface.clearcoat,
        &surface.clearcoat_roughness,
        &surface.opacity,
        &surface.normal,
    ];
    inputs.into_iter().filter_map(|input| input.texture.as_ref())
}

/// Those that could be read, by the ids of their assets.
struct Images<'a>(BTreeMap<&'a str, MapImage>);

impl Images<'_> {
    fn material(&self, surface: &PreviewSurface) -> Material {
        let mut pbr = Pbr {
            roughness: self.scalar(&surface.roughness),
            coat: self.scalar(&surface.clearcoat),
            coat_roughness: self.scalar(&surface.clearcoat_roughness),
            ..Pbr::default()
        };
        if let Some(specular_color) = &surface.specular_color {
            // It is the reflectance head on, and ours is a factor on that.
            let amplitude = (pbr.ior - 1.0) / (pbr.ior + 1.0);
            pbr.metallic = 0.0.into();
            pbr.specular_color = self.color(specular_color);
            pbr.specular_color.value /= amplitude * amplitude;
        } else {
            pbr.metallic = self.scalar(&surface.metallic);
            pbr.ior = surface.ior.max(1.0);
        }
        let vertex_colors = surface.diffuse_color.primvar.is_some();
        let mut color = if vertex_colors { Vec3::ONE.into() } else { self.color(&surface.diffuse_color) };
        color.value = color.value.min(Vec3::ONE);
        let opacity = self.scalar(&surface.opacity);
        let alpha = match surface.opacity_threshold {
            _ if opacity == 1.0.into() => Alpha::Opaque,
            threshold if threshold > 0.0 => Alpha::Mask(threshold),
            _ => Alpha::Blend,
        };
        Material {
            surface: simplest_surface(pbr),
            color,
            vertex_colors,
            emission: self.color(&surface.emissive_color),
            relief: self.normal_map(&surface.normal),
            alpha,
            opacity,
            ..Material::default()
        }
    }

    fn get<'a>(&'a self, input: &'a Input) -> Option<(&'a UvTexture, &'a MapImage)> {
        let texture = input.texture.as_ref()?;
        Some((texture, self.0.get(texture.image.as_str())?))
    }

    fn color(&self, input: &Input) -> Textured<Vec3> {
        let Some((usd, image)) = self.get(input) else { return input.value.truncate().max(Vec3::ZERO).into() };
        if let Some(channel) = usd.channel {
            let grey = image.baked(Recipe::Scalar(Channel::Stored(channel), range(usd.scale, usd.bias, channel)));
            return Textured { value: Vec3::ONE, texture: Some(lay_out(usd, grey)) };
        }
        if usd.bias.truncate() == Vec3::ZERO {
            let texture = Some(lay_out(usd, Arc::clone(&image.bitmap)));
            return Textured { value: usd.scale.truncate().max(Vec3::ZERO), texture };
        }
        let ranges = [0, 1, 2].map(|channel| range(usd.scale, usd.bias, channel));
        let recipe = if usd.encoding == TextureEncoding::Linear { Recipe::Data(ranges) } else { Recipe::Color(ranges) };
        Textured { value: Vec3::ONE, texture: Some(lay_out(usd, image.baked(recipe))) }
    }

    fn scalar(&self, input: &Input) -> Textured<f32> {
        let Some((usd, image)) = self.get(input) else { return fraction(input.value.x).into() };
        let channel = usd.channel.unwrap_or(0);
        let range = range(usd.scale, usd.bias, channel);
        if channel == 3 && !image.bitmap.has_alpha() {
            return range.apply(1.0).into();
        }
        if range.is_factor(1.0) {
            let texture = Texture { channel, ..lay_out(usd, Arc::clone(&image.bitmap)) };
            return Textured { value: range.gain, texture: Some(texture) };
        }
        let baked = lay_out(usd, image.baked(Recipe::Scalar(Channel::Stored(channel), range)));
        Textured { value: 1.0, texture: Some(Texture { encoding: TextureEncoding::Linear, ..baked }) }
    }

    fn normal_map(&self, input: &Input) -> Option<Relief> {
        let (usd, image) = self.get(input)?;
        // Ours are stored from 0 to 1. Many files leave out the scale and bias that say so of theirs.
        let is_unsaid = usd.scale.truncate() == Vec3::ONE && usd.bias.truncate() == Vec3::ZERO;
        let ranges = [0, 1, 2].map(|channel| range(usd.scale / 2.0, (usd.bias + 1.0) / 2.0, channel));
        let is_as_stored = is_unsaid || ranges == [ValueRange::UNIT; 3];
        let bitmap = if is_as_stored { Arc::clone(&image.bitmap) } else { image.baked(Recipe::Data(ranges)) };
        Some(Relief::Normals {
            map: Texture { encoding: TextureEncoding::Linear, ..lay_out(usd, bitmap) },
            strength: 1.0,
        })
    }
}

fn range(scale: Vec4, bias: Vec4, channel: usize) -> ValueRange {
    ValueRange { base: bias[channel], gain: scale[channel] }
}

fn lay_out(usd: &UvTexture, bitmap: Arc<Bitmap>) -> Texture {
    let &UvTexture { transform, wrap, encoding, uv_set, .. } = usd;
    Texture { transform, wrap, encoding, uv_set, ..Texture::new(bitmap) }
}
