//! PLY, as text or binary of either byte order.

mod body;
mod colors;
mod elements;
mod header;

use super::access::FileUse;
use super::materials::image_or_warning;
use super::point_cloud::scene_of_points;
use super::polygons::{Faces, Vertices, triangulate};
use super::resolver::FileResolver;
use super::single_mesh::scene_of_mesh;
use super::unicode::with_plain_spaces;
use super::vertices::decode_colors;
use crate::formats::Files;
use crate::math::parallel;
use crate::scene::{Material, Scene, Texture, Textured};
use crate::{Error, Result, limits};
use body::PlyBody;
use bstr::ByteSlice;
use elements::{apply_materials, read_faces, read_material_colors, read_vertices};
use glam::Vec3;
use header::{Encoding, PlyHeader};

use std::path::Path;

/// The elements that are read. Others are skipped.
const ELEMENT_NAMES: [&str; 4] = ["vertex", "face", "tristrips", "material"];

pub fn load(path: &Path, files: &Files) -> Result<Scene> {
    let mut bytes = files.read_text(path)?;
    let mut header = PlyHeader::parse(&bytes)?;
    if header.encoding == Encoding::Ascii {
        bytes = with_plain_spaces(bytes);
        header = PlyHeader::parse(&bytes)?;
    }
    let (vertices, faces) = read_body(&bytes, &header)?;
    if faces.count() == 0 {
        return scene_of_points(vertices.positions, vertices.colors, path, files);
    }
    // Without coordinates, a texture would give every face the colour of its corner.
    let texture_files = if vertices.uvs.is_empty() { &[][..] } else { &header.texture_files };
    let mut mesh = triangulate(vertices, &faces, texture_files.len(), path, files)?;
    decode_colors(&mut mesh.colors, Vec3::ONE);
    let slots = materials(texture_files, path, files)?;
    Ok(scene_of_mesh(path, mesh, slots))
}

fn read_body(bytes: &[u8], header: &PlyHeader) -> Result<(Vertices, Faces)> {
    let vertex_count = header.count("vertex");
    limits::TRIANGLES.check(header.count("face"))?;
    limits::VERTICES.check(vertex_count)?;

    let mut body = PlyBody::new(bytes, header);
    let mut vertices = Vertices::default();
    let mut faces = Faces::default();
    let mut material_colors = Vec::new();
    let last_needed = header.elements.iter().rposition(|element| ELEMENT_NAMES.contains(&element.name.as_str()));
    for element in &header.elements[..last_needed.map_or(0, |last| last + 1)] {
        match element.name.as_str() {
            "vertex" if !vertices.positions.is_empty() => {
                return Err(Error::malformed("there are two `vertex` elements"));
            }
            "vertex" => read_vertices(&mut vertices, element, &mut body)?,
            "face" | "tristrips" => read_faces(&mut faces, element, &mut body, vertex_count)?,
            "material" => material_colors = read_material_colors(element, &mut body)?,
            _ => body.read_element(element, |_| Ok(()))?,
        }
    }
    apply_materials(&mut vertices, &mut faces, &material_colors);
    Ok((vertices.with_attributes_of(&mut faces), faces))
}

/// A material for each texture, or one empty slot.
fn materials(texture_files: &[Vec<u8>], path: &Path, files: &Files) -> Result<Vec<Option<Material>>> {
    if texture_files.is_empty() {
        return Ok(vec![None]);
    }
    let resolver = FileResolver::new(path, files);
    let materials = parallel::map_slice(texture_files, 1, |name| textured_material(name, &resolver, path, files));
    materials.into_iter().collect()
}

fn textured_material(name: &[u8], resolver: &FileResolver, path: &Path, files: &Files) -> Result<Option<Material>> {
    // MeshLab's placeholder for the model's own name.
    let name = name.replace("<this>", path.file_stem().unwrap_or_default().as_encoded_bytes());
    let image = resolver.resolve(&name, path, FileUse::Image).and_then(|found| files.image(&found));
    let Some(image) = image_or_warning(image, files, &|warning| warning.in_file(path))? else { return Ok(None) };
    let color = Textured { value: Vec3::ONE, texture: Some(Texture::new(image)) };
    Ok(Some(Material { color, ..Material::default() }))
}
