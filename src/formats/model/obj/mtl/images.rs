//! The images of texture maps, and what their texels say about how they are meant.

use super::material::MtlMaterial;
use super::texture_map::TextureMap;
use crate::Result;
use crate::formats::Files;
use crate::formats::model::materials::image_or_warning;
use crate::formats::model::resolver::{FileResolver, folder_of};
use crate::math::parallel;
use crate::picture::Bitmap;
use glam::Vec3;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// An image is judged by a grid of texels with this many to a side.
const SAMPLES_PER_SIDE: u32 = 23;

/// An image, and what a sample of its texels says about it.
pub struct MapImage {
    pub bitmap: Arc<Bitmap>,
    pub is_grey: bool,
    /// Whether it has the colours of a tangent-space normal map.
    pub holds_normals: bool,
    uses_alpha: OnceLock<bool>,
}

impl MapImage {
    fn new(bitmap: Arc<Bitmap>) -> Self {
        let size = bitmap.size();
        // An atlas may be mostly blank, so only texels that have a hue count.
        let mut colored = 0;
        let mut like_normals = 0;
        for row in 0..SAMPLES_PER_SIDE {
            for column in 0..SAMPLES_PER_SIDE {
                let texel = bitmap.data(cell_centre(column, size.x), cell_centre(row, size.y)).truncate();
                if !is_grey(texel) {
                    colored += 1;
                    like_normals += u32::from(is_encoded_normal(texel));
                }
            }
        }
        let holds_normals = 4 * like_normals > 3 * colored;
        Self { bitmap, is_grey: colored == 0, holds_normals, uses_alpha: OnceLock::new() }
    }

    /// Whether it has an alpha channel that is not white all over.
    pub fn uses_alpha(&self) -> bool {
        let size = self.bitmap.size();
        let is_clear_in_row = |y: u32| (0..size.x).any(|x| self.bitmap.data(x, y).w < 1.0);
        self.bitmap.has_alpha() && *self.uses_alpha.get_or_init(|| (0..size.y).any(is_clear_in_row))
    }
}

/// The texel in the middle of a cell of the grid, along a side of this length.
fn cell_centre(cell: u32, length: u32) -> u32 {
    (u64::from(2 * cell + 1) * u64::from(length) / u64::from(2 * SAMPLES_PER_SIDE)) as u32
}

fn is_grey(texel: Vec3) -> bool {
    texel.max_element() - texel.min_element() < 0.03
}

fn is_encoded_normal(texel: Vec3) -> bool {
    let length = (texel * 2.0 - 1.0).length();
    texel.z > 0.5 && (length - 1.0).abs() < 0.25
}

/// An image as a library names it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ImageName<'a> {
    library: &'a Path,
    file: &'a [u8],
}

impl<'a> ImageName<'a> {
    fn new(material: &'a MtlMaterial, map: &'a TextureMap) -> Self {
        Self { library: &material.library, file: &map.file }
    }
}

/// The images of the materials in use.
pub struct MapImages<'a> {
    /// In ascending order.
    names: Vec<ImageName<'a>>,
    /// For each name, unless it could not be read.
    images: Vec<Option<MapImage>>,
}

impl<'a> MapImages<'a> {
    /// Finds and decodes them in parallel.
    pub fn load(
        materials: impl Iterator<Item = &'a MtlMaterial>,
        model_folder: &Path,
        resolver: &FileResolver,
        files: &Files,
    ) -> Result<Self> {
        let mut first_lines = BTreeMap::new();
        for material in materials {
            for map in material.maps_in_use() {
                first_lines.entry(ImageName::new(material, map)).or_insert(map.line);
            }
        }
        let names: Vec<ImageName> = first_lines.keys().copied().collect();
        let load = |name: &ImageName<'a>| {
            let path = resolver.resolve(name.file, &[folder_of(name.library), model_folder]);
            let image = path.and_then(|path| files.image(&path));
            let line = first_lines[name];
            let image = image_or_warning(image, files, &|warning| warning.in_file(name.library).at_line(line))?;
            Ok(image.map(MapImage::new))
        };
        let images = parallel::map_slice(&names, 1, load).into_iter().collect::<Result<_>>()?;
        Ok(Self { names, images })
    }

    /// The image of one of a material's maps, if it could be read.
    pub fn get(&self, material: &'a MtlMaterial, map: &'a TextureMap) -> Option<&MapImage> {
        let index = self.names.binary_search(&ImageName::new(material, map)).ok()?;
        self.images[index].as_ref()
    }
}
