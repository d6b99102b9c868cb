//! MTL, the material libraries of OBJ files.

mod convert;
mod images;
mod libraries;
mod material;
mod parse;
mod texture_map;

use super::layout::ObjLayout;
use super::vertex_colors::VertexColors;
use super::vertex_data::VertexList;
use crate::Result;
use crate::formats::Files;
use crate::formats::model::materials::vertex_color_material;
use crate::formats::model::resolver::FileResolver;
use crate::math::parallel;
use crate::scene::Material;
use bstr::ByteSlice;
use convert::Usage;
use images::MapImages;
use libraries::MtlLibraries;
use material::MtlMaterial;
use std::path::Path;

/// The material for each of the names that an OBJ file's faces use. The empty name has none.
pub fn load_materials(
    model: &Path,
    layout: &ObjLayout,
    names: &[&[u8]],
    vertex_colors: &[VertexColors],
    files: &Files,
) -> Result<Vec<Option<Material>>> {
    if names.iter().all(|name| name.is_empty()) && layout.libraries.is_empty() {
        return Ok(vec![None; names.len()]);
    }
    let resolver = FileResolver::new(model, files);
    let libraries = MtlLibraries::read(model, layout, &resolver, files);
    libraries.warn_of_undefined(names);
    let definitions: Vec<Option<&MtlMaterial>> = names.iter().map(|name| libraries.get(name)).collect();
    let images = MapImages::load(definitions.iter().flatten().copied(), &resolver, files)?;

    // Some programs write `d 0` for opaque. Taken at their word, the whole model would vanish.
    let ignores_opacity = definitions.iter().all(|definition| definition.is_some_and(MtlMaterial::is_invisible));
    let has_uvs = !layout.list(VertexList::Uvs).is_empty();
    // Converting may read a whole image, to see whether it uses its alpha.
    Ok(parallel::map(names.len(), 1, |slot| {
        let usage = Usage { ignores_opacity, has_uvs, vertex_colors: vertex_colors[slot] };
        match definitions[slot] {
            Some(definition) => Some(convert::to_material(definition, &images, usage)),
            None if names[slot].is_empty() => None,
            None => Some(stand_in(names[slot], layout.has_colors)),
        }
    }))
}

/// The material for a name that no library defines.
fn stand_in(name: &[u8], has_colors: bool) -> Material {
    let plain = if has_colors { vertex_color_material() } else { Material::default() };
    Material { name: name.to_str_lossy().into_owned(), ..plain }
}
