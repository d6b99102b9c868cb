//! glTF textures, samplers and images.

use super::document::{GltfDocument, UriTarget};
use crate::formats::model::errors::in_context;
use crate::formats::model::materials::image_or_warning;
use crate::math::parallel;
use crate::picture::Bitmap;
use crate::scene::{Texture, Wrap};
use crate::{Error, Result};
use glam::{Affine2, Vec2};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::NormalTexture;
use gltf::json::texture::{Info, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use serde::Deserialize;
use std::sync::Arc;

/// How the crate marks a texture that has no source.
const NO_IMAGE: usize = u32::MAX as usize;

/// Decodes some images in parallel. The result has a place for each image of the file.
pub fn decode_images(document: &GltfDocument, mut wanted: Vec<u32>) -> Result<Vec<Option<Arc<Bitmap>>>> {
    wanted.sort_unstable();
    wanted.dedup();
    let decoded = parallel::map_slice(&wanted, 1, |&index| decode_or_warn(document, Index::new(index)));
    let mut images = vec![None; document.root.images.len()];
    for (index, image) in wanted.into_iter().zip(decoded) {
        // An index past the end has given an error.
        let image = image?;
        images[index as usize] = image;
    }
    Ok(images)
}

fn decode_or_warn(document: &GltfDocument, index: Index<json::Image>) -> Result<Option<Arc<Bitmap>>> {
    let image = decode(document, document.get(index)?);
    let locate = |warning: Error| in_context(&format!("image {index}"), &warning).in_file(document.path);
    image_or_warning(image, document.files, &locate)
}

fn decode(document: &GltfDocument, image: &json::Image) -> Result<Arc<Bitmap>> {
    let files = document.files;
    if let Some(view) = image.buffer_view {
        return files.embedded_image(document.view_bytes(view)?, document.path);
    }
    let Some(uri) = &image.uri else { return Err(Error::malformed("it has no data")) };
    match document.resolve(uri)? {
        UriTarget::Data(bytes) => files.embedded_image(&bytes, document.path),
        UriTarget::File(path) => files.image(&path),
    }
}

/// Looks up the textures of one material, and notes what they ask for.
pub struct TextureBinder<'a> {
    document: &'a GltfDocument<'a>,
    /// Those that are decoded so far, by index.
    images: &'a [Option<Arc<Bitmap>>],
    pub wanted_images: Vec<u32>,
    /// That of the first texture, since a mesh keeps one set.
    pub uv_set: Option<u32>,
    pub mixes_uv_sets: bool,
}

impl<'a> TextureBinder<'a> {
    pub fn new(document: &'a GltfDocument, images: &'a [Option<Arc<Bitmap>>]) -> Self {
        Self { document, images, wanted_images: Vec::new(), uv_set: None, mixes_uv_sets: false }
    }

    /// `channel` is the one that counts where the texture gives a single number.
    pub fn texture(&mut self, info: &Option<Info>, channel: usize) -> Result<Option<Texture>> {
        let Some(info) = info else { return Ok(None) };
        let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.as_ref());
        let texture = self.bind(info.index, info.tex_coord, transform)?;
        Ok(texture.map(|texture| Texture { channel, ..texture }))
    }

    pub fn normal_texture(&mut self, info: &NormalTexture) -> Result<Option<Texture>> {
        // The crate leaves the transform of this one as JSON.
        let transform = info.extensions.as_ref().and_then(|all| all.others.get("KHR_texture_transform"));
        let transform = transform.map(TextureTransform::deserialize).transpose().map_err(Error::malformed)?;
        self.bind(info.index, info.tex_coord, transform.as_ref())
    }

    fn bind(
        &mut self,
        index: Index<json::Texture>,
        uv_set: u32,
        transform: Option<&TextureTransform>,
    ) -> Result<Option<Texture>> {
        let uv_set = transform.and_then(|transform| transform.tex_coord).unwrap_or(uv_set);
        if *self.uv_set.get_or_insert(uv_set) != uv_set {
            self.mixes_uv_sets = true;
            return Ok(None);
        }
        let json = self.document.get(index)?;
        let image = image_of(json).value();
        if image == NO_IMAGE {
            let message = format!("a plain value stands in for texture {index}, which has no image of a known kind");
            self.document.warn(Error::unsupported(message));
            return Ok(None);
        }
        self.wanted_images.push(image as u32);
        let Some(Some(bitmap)) = self.images.get(image) else { return Ok(None) };

        let mut texture = Texture::new(Arc::clone(bitmap));
        texture.wrap = self.wrap_modes(json)?;
        texture.transform = transform.map_or(Affine2::IDENTITY, uv_transform);
        Ok(Some(texture))
    }

    fn wrap_modes(&self, texture: &json::Texture) -> Result<[Wrap; 2]> {
        let Some(sampler) = texture.sampler else { return Ok([Wrap::Repeat; 2]) };
        let sampler = self.document.get(sampler)?;
        Ok([wrap_mode(sampler.wrap_s), wrap_mode(sampler.wrap_t)])
    }
}

/// The image of `EXT_texture_webp`, or else the plain one.
fn image_of(texture: &json::Texture) -> Index<json::Image> {
    let webp = texture.extensions.as_ref().and_then(|all| all.others.get("EXT_texture_webp"));
    match webp.and_then(|webp| webp["source"].as_u64()) {
        Some(image) => Index::new(image as u32),
        None => texture.source,
    }
}

/// glTF's `v` runs down the image, and ours up. Rotation follows the extension's example and its viewers, which
/// turn the other way from its sample code.
fn uv_transform(json: &TextureTransform) -> Affine2 {
    let flip = Affine2::from_translation(Vec2::Y) * Affine2::from_scale(Vec2::new(1.0, -1.0));
    let transform = Affine2::from_scale_angle_translation(json.scale.0.into(), -json.rotation.0, json.offset.0.into());
    let flipped = flip * transform * flip;
    if flipped.is_finite() { flipped } else { Affine2::IDENTITY }
}

fn wrap_mode(mode: Checked<WrappingMode>) -> Wrap {
    match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}
