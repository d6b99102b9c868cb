//! What all formats do with materials and their images.

use super::errors::in_context;
use crate::formats::Files;
use crate::picture::Bitmap;
use crate::scene::{Material, Pbr, Relief, Surface, Texture};
use crate::{Error, Result, limits};
use glam::Vec3;
use std::sync::Arc;

/// Turns the failure to load a model's image into a warning, which `locate` gives its file and line.
/// Only an image that is over the limit stops the load.
pub fn image_or_warning(
    image: Result<Arc<Bitmap>>,
    files: &Files,
    locate: &dyn Fn(Error) -> Error,
) -> Result<Option<Arc<Bitmap>>> {
    match image {
        Ok(image) => Ok(Some(image)),
        Err(error) if error.message() == limits::TEXTURE_PIXELS.exceeded().message() => Err(error),
        Err(error) => {
            files.warn(locate(in_context("a plain value stands in for a texture", &error)));
            Ok(None)
        }
    }
}

/// `Diffuse`, which is much cheaper to shade, if nothing more is asked for.
pub fn simplest_surface(pbr: Pbr) -> Surface {
    let is_opaque_dielectric = pbr.metallic.value == 0.0 && pbr.transmission.value == 0.0;
    let is_diffuse = is_opaque_dielectric && pbr.specular == 0.0 && !pbr.has_further_layers();
    if is_diffuse { Surface::Diffuse } else { Surface::Pbr(Box::new(pbr)) }
}

/// Clamps to 0..1, with 0 for NaN.
pub fn fraction(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// Phong's lobe matches a microfacet one of alpha^2 = 2 / (Ns + 2) (Walter et al. 2007). `Ns` ends at 1000.
pub fn phong_roughness(exponent: f32) -> f32 {
    if exponent >= 1000.0 { 0.0 } else { (2.0 / (exponent + 2.0)).sqrt().sqrt() }
}

/// The material of faces that have vertex colours and nothing else.
pub fn vertex_color_material() -> Material {
    Material { color: Vec3::ONE.into(), vertex_colors: true, ..Material::default() }
}

/// Whether a material has normal maps or anisotropy.
pub fn needs_tangents(material: &Material) -> bool {
    let is_anisotropic = matches!(&material.surface, Surface::Pbr(pbr) if pbr.anisotropy.strength.value > 0.0);
    is_anisotropic || tangent_space_map(material).is_some()
}

/// The texture that a material's tangents are made for: its normal map, or else its coat's, or else its directions of
/// anisotropy.
pub fn tangent_space_map(material: &Material) -> Option<&Texture> {
    let base = normal_map(material.relief.as_ref());
    let Surface::Pbr(pbr) = &material.surface else { return base };
    base.or(normal_map(pbr.coat_relief.as_ref())).or(pbr.anisotropy.directions.as_ref())
}

fn normal_map(relief: Option<&Relief>) -> Option<&Texture> {
    if let Some(Relief::Normals { map, .. }) = relief { Some(map) } else { None }
}
