//! What all formats do with materials and their images.

use super::errors::in_context;
use crate::formats::Files;
use crate::picture::Bitmap;
use crate::scene::{Alpha, Material, Pbr, Relief, Surface};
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
    let has_no_layers = pbr.metallic.value == 0.0 && pbr.transmission.value == 0.0 && pbr.coat.value == 0.0;
    let is_diffuse = pbr.specular == 0.0 && has_no_layers && pbr.relief.is_none() && pbr.alpha == Alpha::Opaque;
    if is_diffuse { Surface::Diffuse } else { Surface::Pbr(Box::new(pbr)) }
}

/// The material of faces that have vertex colours and nothing else.
pub fn vertex_color_material() -> Material {
    Material { color: Vec3::ONE.into(), vertex_colors: true, ..Material::default() }
}

/// Whether a material needs tangents.
pub fn has_normal_map(material: &Material) -> bool {
    let Surface::Pbr(pbr) = &material.surface else { return false };
    matches!(pbr.relief, Some(Relief::Normals { .. }))
}
