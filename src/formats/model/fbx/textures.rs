//! FBX's textures, and their images, embedded or not.

use super::pose::affine;
use crate::Result;
use crate::formats::Files;
use crate::formats::model::access::FileUse;
use crate::formats::model::errors::{in_context, quoted};
use crate::formats::model::map_image::MapImage;
use crate::formats::model::materials::image_or_warning;
use crate::formats::model::resolver::FileResolver;
use crate::math::parallel;
use crate::picture::Bitmap;
use crate::scene::{Texture, Wrap};
use glam::{Affine2, DAffine2};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

/// Images by their places in the list of the file's `texture_files`.
pub type Images = BTreeMap<usize, MapImage>;

/// The texture that shows an image for a map. Of layers, that is the lowest.
pub fn file_texture(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    let texture = map.texture.as_deref().filter(|_| map.texture_enabled)?;
    texture.file_textures.iter().map(|texture| &**texture).find(|texture| texture.has_file)
}

/// Decodes some images in parallel, and leaves out those that cannot be read.
pub fn decode_images(fbx: &ufbx::SceneRoot, wanted: BTreeSet<usize>, path: &Path, files: &Files) -> Result<Images> {
    let resolver = FileResolver::new(path, files);
    let wanted = Vec::from_iter(wanted);
    let decoded = parallel::map_slice(&wanted, 1, |&index| {
        let image = decode(&fbx.texture_files[index], &resolver, path, files);
        Ok(image_or_warning(image, files, &|warning| warning.in_file(path))?.map(|image| (index, MapImage::new(image))))
    });
    decoded.into_iter().filter_map(Result::transpose).collect()
}

fn decode(file: &ufbx::TextureFile, resolver: &FileResolver, path: &Path, files: &Files) -> Result<Arc<Bitmap>> {
    let (relative, absolute): (&[u8], &[u8]) = (&file.raw_relative_filename, &file.raw_absolute_filename);
    let name = if relative.is_empty() { absolute } else { relative };
    if !file.content.is_empty() {
        return files.embedded_image(&file.content, path).map_err(|error| in_context(&quoted(name), &error));
    }
    let find = |name| resolver.resolve(name, path, FileUse::Image);
    files.image(&find(name).or_else(|error| find(absolute).or(Err(error)))?)
}

/// An image, laid out as a texture says.
pub fn lay_out(fbx: &ufbx::Texture, bitmap: Arc<Bitmap>) -> Texture {
    let mut texture = Texture::new(bitmap);
    let wrap = |mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
    texture.wrap = [wrap(fbx.wrap_u), wrap(fbx.wrap_v)];
    if fbx.has_uv_transform {
        // Whatever its name, this is the matrix by which a scaling of 2 shows the image twice, as exporters mean it.
        let matrix = affine(&fbx.texture_to_uv);
        let [x, y, offset] = [matrix.x_axis, matrix.y_axis, matrix.translation].map(|column| column.truncate());
        let transform = DAffine2::from_cols(x, y, offset).as_affine2();
        texture.transform = if transform.is_finite() { transform } else { Affine2::IDENTITY };
    }
    texture
}
