//! glTF textures, samplers and images.

use super::document::{GltfDocument, UriTarget};
use super::extensions::BASIS;
use super::parse::{parse_extension, parse_index};
use crate::formats::model::access::FileUse;
use crate::formats::model::errors::{in_context, quoted};
use crate::formats::model::materials::{fraction, image_or_warning};
use crate::math::parallel;
use crate::picture::Bitmap;
use crate::scene::{Relief, Texture, TextureFilter, Textured, UvSet, Wrap};
use crate::{Error, Result};
use glam::{Affine2, Vec2};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::NormalTexture;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use std::sync::Arc;

pub const RED: usize = 0;
pub const GREEN: usize = 1;
pub const BLUE: usize = 2;
pub const ALPHA: usize = 3;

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
    match document.resolve(uri, FileUse::Image)? {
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
    /// The `n` of the `TEXCOORD_n` that becomes each of the mesh's two sets.
    pub uv_sets: [Option<u32>; 2],
    /// Whether a texture has asked for a third.
    pub lacks_uv_set: bool,
}

impl<'a> TextureBinder<'a> {
    pub fn new(document: &'a GltfDocument, images: &'a [Option<Arc<Bitmap>>]) -> Self {
        Self { document, images, wanted_images: Vec::new(), uv_sets: [None; 2], lacks_uv_set: false }
    }

    /// `channel` is the one that counts where the texture gives a single number.
    pub fn texture(&mut self, info: &Option<Info>, channel: usize) -> Result<Option<Texture>> {
        let Some(info) = info else { return Ok(None) };
        let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.as_ref());
        let texture = self.bind(info.index, info.tex_coord, transform)?;
        Ok(texture.map(|texture| Texture { channel, ..texture }))
    }

    /// A factor from 0 to 1 and one channel of a texture, which is not looked at if the factor is 0.
    pub fn fraction(&mut self, factor: f32, info: &Option<Info>, channel: usize) -> Result<Textured<f32>> {
        let value = fraction(factor);
        let texture = if value > 0.0 { self.texture(info, channel)? } else { None };
        Ok(Textured { value, texture })
    }

    pub fn normal_map(&mut self, info: &Option<NormalTexture>) -> Result<Option<Relief>> {
        let Some(info) = info else { return Ok(None) };
        // The crate leaves the transform of this one as JSON.
        let transform = info.extensions.as_ref().and_then(|all| all.others.get("KHR_texture_transform"));
        let transform = transform.map(parse_extension::<TextureTransform>).transpose()?;
        let map = self.bind(info.index, info.tex_coord, transform.as_ref())?;
        Ok(map.map(|map| Relief::Normals { map, strength: info.scale.clamp(-1e3, 1e3) }))
    }

    fn bind(
        &mut self,
        index: Index<json::Texture>,
        tex_coord: u32,
        transform: Option<&TextureTransform>,
    ) -> Result<Option<Texture>> {
        let tex_coord = transform.and_then(|transform| transform.tex_coord).unwrap_or(tex_coord);
        let Some(uv_set) = self.claim_uv_set(tex_coord) else { return Ok(None) };
        let json = self.document.get(index)?;
        let image = image_of(json).value();
        if image == NO_IMAGE {
            self.document.warn(without_image(index, json));
            return Ok(None);
        }
        self.wanted_images.push(image as u32);
        let Some(Some(bitmap)) = self.images.get(image) else { return Ok(None) };

        let mut texture = Texture::new(Arc::clone(bitmap));
        texture.uv_set = uv_set;
        texture.transform = transform.map_or(Affine2::IDENTITY, uv_transform);
        if let Some(sampler) = json.sampler {
            let sampler = self.document.get(sampler)?;
            texture.wrap = [wrap_mode(sampler.wrap_s), wrap_mode(sampler.wrap_t)];
            // A pixel's samples already average the texels within it, which is what `minFilter` stands for.
            if sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)) {
                texture.filter = TextureFilter::Nearest;
            }
        }
        Ok(Some(texture))
    }

    fn claim_uv_set(&mut self, tex_coord: u32) -> Option<UvSet> {
        for (claimed, uv_set) in self.uv_sets.iter_mut().zip([UvSet::First, UvSet::Second]) {
            if *claimed.get_or_insert(tex_coord) == tex_coord {
                return Some(uv_set);
            }
        }
        self.lacks_uv_set = true;
        None
    }
}

fn without_image(index: Index<json::Texture>, texture: &json::Texture) -> Error {
    let cause = match texture.extensions.as_ref().and_then(|all| all.others.keys().next()) {
        Some(extension) => format!("needs {}", quoted(extension.as_bytes())),
        None => "has no image".to_owned(),
    };
    Error::unsupported(format!("a plain value stands in for texture {index}, which {cause}"))
}

/// The image of `EXT_texture_webp`, or else the plain one, or else that of Basis Universal, which has lost the most.
fn image_of(texture: &json::Texture) -> Index<json::Image> {
    let source_in = |extension: &str| parse_index(&texture.extensions.as_ref()?.others.get(extension)?["source"]);
    let plain = Some(texture.source).filter(|source| source.value() != NO_IMAGE);
    source_in("EXT_texture_webp").or(plain).or_else(|| source_in(BASIS)).unwrap_or(texture.source)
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
