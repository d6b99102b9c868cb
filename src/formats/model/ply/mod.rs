//! PLY, as text or binary of either byte order.

mod body;
mod elements;
mod header;

use super::materials::image_or_warning;
use super::resolver::{FileResolver, folder_of};
use super::single_mesh::scene_of_mesh;
use super::triangulator::Triangulator;
use super::vertices::{decode_colors, set_used_positions};
use crate::formats::Files;
use crate::math::parallel;
use crate::mesh::Mesh;
use crate::scene::{Material, Scene, Texture, Textured};
use crate::{Result, limits};
use body::PlyBody;
use elements::{PlyFaces, PlyVertices};
use glam::Vec3;
use header::PlyHeader;
use std::path::Path;

pub fn load(path: &Path, files: &Files) -> Result<Scene> {
    let bytes = files.read_text(path)?;
    let header = PlyHeader::parse(&bytes)?;
    let vertex_count = header.count("vertex");
    limits::TRIANGLES.check(header.count("face"))?;
    limits::VERTICES.check(vertex_count)?;

    let mut body = PlyBody::new(&bytes, &header);
    let mut vertices = PlyVertices::default();
    let mut faces = PlyFaces::default();
    for element in header.elements() {
        match element.name.as_str() {
            "vertex" => vertices.read(element, &mut body)?,
            "face" | "tristrips" => faces.read(element, &mut body, vertex_count)?,
            _ => body.read_element(element, |_| Ok(()))?,
        }
    }
    let vertices = vertices.with_attributes_of(&mut faces);
    let mesh = triangulate(vertices, &faces, header.texture_files.len(), path, files)?;
    let slots = materials(&header.texture_files, path, files)?;
    Ok(scene_of_mesh(path, mesh, slots))
}

/// Makes the mesh, with a slot for each texture.
fn triangulate(
    vertices: PlyVertices,
    faces: &PlyFaces,
    texture_count: usize,
    path: &Path,
    files: &Files,
) -> Result<Mesh> {
    let PlyVertices { positions, normals, uvs, colors } = vertices;
    let mut triangulator = Triangulator::default();
    let mut slots = Vec::new();
    for face in 0..faces.count() {
        triangulator.add(faces.polygon(face), &positions);
        if texture_count > 1 {
            let slot = faces.texture(face).min(texture_count as u32 - 1);
            slots.resize(triangulator.triangles.len(), slot);
        }
    }
    limits::TRIANGLES.check(triangulator.triangles.len() as u64)?;
    let triangles = triangulator.finish(path, files)?;
    let mut mesh = Mesh { triangles, slots, normals, uvs, colors, ..Mesh::default() };
    set_used_positions(&mut mesh, positions);
    decode_colors(&mut mesh.colors, Vec3::ONE);
    Ok(mesh)
}

/// A material for each texture, or one empty slot.
fn materials(texture_files: &[&[u8]], path: &Path, files: &Files) -> Result<Vec<Option<Material>>> {
    if texture_files.is_empty() {
        return Ok(vec![None]);
    }
    let resolver = FileResolver::default();
    let materials = parallel::map_slice(texture_files, 1, |name| textured_material(name, &resolver, path, files));
    materials.into_iter().collect()
}

fn textured_material(name: &[u8], resolver: &FileResolver, path: &Path, files: &Files) -> Result<Option<Material>> {
    let image = resolver.resolve(name, &[folder_of(path)]).and_then(|found| files.image(&found));
    let Some(image) = image_or_warning(image, files, &|warning| warning.in_file(path))? else { return Ok(None) };
    let color = Textured { value: Vec3::ONE, texture: Some(Texture::new(image)) };
    Ok(Some(Material { color, ..Material::default() }))
}
