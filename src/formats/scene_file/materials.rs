//! The `[materials]` tables.

use super::diagnostic::Diagnostic;
use super::table::{Keys, table};
use super::textures::{Channel, ImageForm, OrImage};
use super::values::{Choice, Color, Fraction, NonNegative, Number, Positive, Whole};
use crate::formats::Files;
use crate::math::parallel;
use crate::scene::{Alpha, Glass, Material, Pbr, Relief, Surface, Texture, Textured};
use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MaterialType {
    /// Matte, alike on both sides
    #[default]
    Diffuse,
    /// Polished or rough metal, alike on both sides
    Metal,
    /// Solid glass
    Glass,
    /// glTF's metallic-roughness model: plastic, paint, and anything with maps or cut-outs
    Pbr,
    /// Shows the background, darkened where the scene shades it
    ShadowCatcher,
    /// Shows its colour as it is, whatever the light
    Unlit,
}

table! {
    /// What a surface is made of.
    MaterialTable checked by check {
        /// Default: "diffuse".
        r#type: Choice<MaterialType>,
        /// A colour or an image. Default: 0.8, and 1 for glass.
        color: OrImage<Color>,
        /// Whether the mesh's vertex colours multiply `color`. Default: false.
        vertex_colors: bool,
        /// Radiance from the front side: a colour or an image. Default: 0.
        emission: OrImage<Color>,
        /// A factor on `emission`. Default: 1.
        emission_strength: NonNegative,
        /// Whether the back side emits too. Default: false.
        emits_both_ways: bool,
        /// Whether the camera sees through the back of its faces. Default: false.
        single_sided: bool,
        /// Metal, glass and pbr: 0 is polished. Only pbr takes an image. Default: 0, and 0.5 for pbr.
        roughness: OrImage<Fraction>,
        /// Glass and pbr: the index of refraction. Default: 1.5.
        ior: Positive,
        /// Glass and pbr: after a distance d inside, exp(-absorption * d) of the light is left. Default: 0.
        absorption: Color,
        /// Glass and pbr: where solids overlap, the highest fills the space, and of equals the smallest. Default: 0.
        priority: Whole<0>,
        /// Pbr: 0 for a dielectric, 1 for a metal. Default: 0.
        metallic: OrImage<Fraction>,
        /// Pbr: a factor on the dielectric's reflection. Default: 1.
        specular: OrImage<Fraction>,
        /// Pbr: a factor on what the dielectric reflects head on: a colour or an image. Default: 1.
        specular_color: OrImage<Color>,
        /// Pbr: the share of the dielectric that is glass. Default: 0.
        transmission: OrImage<Fraction>,
        /// Pbr: whether transmitted light meets a thin wall, which does not bend it. Default: false.
        thin: bool,
        /// Pbr: the strength of a clear coat. Default: 0.
        coat: OrImage<Fraction>,
        /// Pbr: the coat's roughness. Default: 0.
        coat_roughness: OrImage<Fraction>,
        /// Pbr: a tangent-space normal map, with green pointing up the image.
        normal_map: ImageForm,
        /// Pbr: a height map.
        bump_map: ImageForm,
        /// Pbr: a factor on the tilt that the normal or bump map gives. Default: 1.
        relief_strength: Number,
        /// Pbr and unlit: 0 cuts the surface out. Default: the alpha of the `color` image, or 1.
        opacity: OrImage<Fraction>,
        /// Pbr and unlit: cuts out all that is less opaque than this, and makes the rest solid.
        alpha_cutoff: Fraction,
    }
}

/// Builds the materials in order, decoding their images in parallel.
pub fn load(tables: &[(String, MaterialTable)], files: &Files) -> Vec<Result<Material, Diagnostic>> {
    parallel::map_slice(tables, 1, |(name, table)| table.load(name, files))
}

impl MaterialTable {
    fn check(&self, keys: &mut Keys) {
        const COMMON: &[&str] = &["type", "color", "vertex_colors", "single_sided"];
        const EMISSION: &[&str] = &["emission", "emission_strength", "emits_both_ways"];
        if matches!(self.color, Some(OrImage::Plain(color)) if color.max_element() > 2.0) {
            keys.report("color", "a surface's `color` runs from 0 to 1; write 8-bit codes as \"#rrggbb\"");
        }
        // An unknown type has been reported, and says nothing of which keys apply.
        if keys.has("type") && self.r#type.is_none() {
            return;
        }
        let kind = self.r#type.unwrap_or_default();
        let emission = if kind == MaterialType::Unlit { &[] } else { EMISSION };
        let mut allow = |owner: &str, own: &[&str]| keys.allow_only(owner, &Self::keys(), &[COMMON, emission, own]);
        match kind {
            MaterialType::Diffuse => allow("a diffuse material", &[]),
            MaterialType::Metal => allow("a metal", &["roughness"]),
            MaterialType::Glass => allow("glass", &["roughness", "ior", "absorption", "priority"]),
            MaterialType::ShadowCatcher => allow("a shadow catcher", &[]),
            MaterialType::Unlit => allow("an unlit material", &["opacity", "alpha_cutoff"]),
            MaterialType::Pbr => self.check_pbr(keys),
        }
        let has_plain_roughness = matches!(kind, MaterialType::Metal | MaterialType::Glass);
        if has_plain_roughness && matches!(self.roughness, Some(OrImage::Image(_))) {
            keys.report("roughness", "only a `pbr` material takes an image for `roughness`");
        }
    }

    fn check_pbr(&self, keys: &mut Keys) {
        if keys.has("normal_map") {
            keys.forbid("a material with a `normal_map`", &["bump_map"]);
        }
        if self.thin == Some(true) {
            keys.forbid("a `thin` material", &["absorption", "priority"]);
        }
    }

    fn load(&self, name: &str, files: &Files) -> Result<Material, Diagnostic> {
        let kind = self.r#type.unwrap_or_default();
        let color = colors(&self.color, if kind == MaterialType::Glass { 1.0 } else { 0.8 }, files)?;
        let mut emission = colors(&self.emission, 0.0, files)?;
        emission.value = (emission.value * self.emission_strength.unwrap_or(1.0) as f32).min(Vec3::MAX);
        let roughness = numbers(&self.roughness, 0.0, files)?.value;
        let glass = Glass {
            ior: self.ior.unwrap_or(1.5) as f32,
            roughness,
            absorption: self.absorption.unwrap_or_default(),
            priority: self.priority.unwrap_or(0).try_into().unwrap_or(i32::MAX),
        };
        let surface = match kind {
            MaterialType::Diffuse => Surface::Diffuse,
            MaterialType::Metal => Surface::Metal { roughness },
            MaterialType::Glass => Surface::Glass(glass),
            MaterialType::Pbr | MaterialType::Unlit => Surface::Pbr(Box::new(self.pbr(glass, &color, files)?)),
            MaterialType::ShadowCatcher => Surface::ShadowCatcher,
        };
        Ok(Material {
            name: name.to_owned(),
            surface,
            color,
            vertex_colors: self.vertex_colors == Some(true),
            emission,
            emits_both_ways: self.emits_both_ways == Some(true),
            single_sided: self.single_sided == Some(true),
            unlit: kind == MaterialType::Unlit,
        })
    }

    fn pbr(&self, glass: Glass, color: &Textured<Vec3>, files: &Files) -> Result<Pbr, Diagnostic> {
        let strength = self.relief_strength.unwrap_or(1.0) as f32;
        let relief = match (&self.normal_map, &self.bump_map) {
            (Some(image), _) => Some(Relief::Normals { map: image.load(files)?, strength }),
            (None, Some(image)) => Some(Relief::Bump { map: image.load(files)?, strength }),
            (None, None) => None,
        };
        let opacity = self.opacity(color, files)?;
        let alpha = match self.alpha_cutoff {
            Some(cutoff) => Alpha::Mask(cutoff as f32),
            None if opacity == 1.0.into() => Alpha::Opaque,
            None => Alpha::Blend,
        };
        let is_thin = self.thin == Some(true);
        let specular = numbers(&self.specular, 1.0, files)?;
        Ok(Pbr {
            metallic: numbers(&self.metallic, 0.0, files)?,
            roughness: numbers(&self.roughness, 0.5, files)?,
            ior: glass.ior,
            specular: specular.value,
            specular_texture: specular.texture,
            specular_color: colors(&self.specular_color, 1.0, files)?,
            transmission: numbers(&self.transmission, 0.0, files)?,
            volume: if is_thin { None } else { Some(glass.absorption) },
            priority: glass.priority,
            coat: numbers(&self.coat, 0.0, files)?,
            coat_roughness: numbers(&self.coat_roughness, 0.0, files)?,
            relief,
            alpha,
            opacity,
        })
    }

    fn opacity(&self, color: &Textured<Vec3>, files: &Files) -> Result<Textured<f32>, Diagnostic> {
        let mut opacity = numbers(&self.opacity, 1.0, files)?;
        match &self.opacity {
            None => opacity.texture = alpha_channel(color),
            Some(OrImage::Image(image)) if image.channel.is_none() => {
                opacity.texture = alpha_channel(&opacity).or(opacity.texture);
            }
            Some(_) => {}
        }
        Ok(opacity)
    }
}

/// A value's texture, read from its alpha, if it has one.
fn alpha_channel<T>(value: &Textured<T>) -> Option<Texture> {
    let texture = value.texture.as_ref()?;
    texture.bitmap.has_alpha().then(|| Texture { channel: Channel::Alpha as usize, ..texture.clone() })
}

fn colors(given: &Option<OrImage<Vec3>>, default: f32, files: &Files) -> Result<Textured<Vec3>, Diagnostic> {
    Ok(match given {
        None => Vec3::splat(default).into(),
        Some(OrImage::Plain(color)) => (*color).into(),
        Some(OrImage::Image(image)) => Textured { value: image.factor(), texture: Some(image.load(files)?) },
    })
}

fn numbers(given: &Option<OrImage<f64>>, default: f32, files: &Files) -> Result<Textured<f32>, Diagnostic> {
    Ok(match given {
        None => default.into(),
        Some(OrImage::Plain(number)) => (*number as f32).into(),
        Some(OrImage::Image(image)) => Textured { value: image.factor().x, texture: Some(image.load(files)?) },
    })
}
