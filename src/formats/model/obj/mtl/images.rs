//! Finds and decodes the images of texture maps.

use super::material::MtlMaterial;
use super::texture_map::TextureMap;
use crate::Result;
use crate::formats::Files;
use crate::formats::model::access::FileUse;
use crate::formats::model::map_image::MapImage;
use crate::formats::model::materials::image_or_warning;
use crate::formats::model::resolver::FileResolver;
use crate::math::parallel;
use std::collections::BTreeMap;
use std::path::Path;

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
            let path = resolver.resolve(name.file, name.library, FileUse::Image);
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
