//! The `vertex`, `face`, `tristrips` and `material` elements, under the names that programs give their properties.

use super::body::PlyBody;
use super::colors::ColorProperties;
use super::header::{PlyElement, PlyProperty};
use crate::formats::model::errors::vertex_out_of_range;
use crate::formats::model::polygons::{Faces, Vertices};
use crate::formats::model::vertices::{finite_uv, unit_normal};
use crate::{Error, Result};
use glam::{DVec2, Vec2, Vec4};

const NORMAL_NAMES: [[&str; 3]; 2] = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];
const UV_NAMES: [[&str; 2]; 4] = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
/// The index between one triangle strip and the next.
const STRIP_RESTART: f64 = -1.0;

pub fn read_vertices(vertices: &mut Vertices, element: &PlyElement, body: &mut PlyBody) -> Result<()> {
    let Some(position) = element.find_all(&[["x", "y", "z"]]) else {
        return Err(Error::malformed("the vertices need the properties x, y and z"));
    };
    let normal = element.find_all(&NORMAL_NAMES);
    let uv = element.find_all(&UV_NAMES);
    let color = ColorProperties::find(element);
    let material = element.find("material_index");
    body.read_element(element, |record| {
        vertices.positions.push(record.scalars(position).into());
        if let Some(normal) = normal {
            vertices.normals.push(unit_normal(record.scalars(normal).into()));
        }
        if let Some(uv) = uv {
            vertices.uvs.push(narrow_uv(record.scalars(uv)));
        }
        if let Some(color) = &color {
            vertices.colors.push(color.read(record));
        }
        if let Some(material) = material {
            vertices.materials.push(record.scalar(material) as u32);
        }
        Ok(())
    })?;
    if let Some(color) = color {
        color.normalize(&mut vertices.colors);
    }
    Ok(())
}

/// Gives vertices and faces that have no colours those of their materials.
pub fn apply_materials(vertices: &mut Vertices, faces: &mut Faces, materials: &[Vec4]) {
    if vertices.colors.is_empty() {
        vertices.colors = colors_by_index(&vertices.materials, materials);
    }
    if faces.colors.is_empty() {
        faces.colors = colors_by_index(&faces.materials, materials);
    }
}

/// Adds a `face` or `tristrips` element.
pub fn read_faces(faces: &mut Faces, element: &PlyElement, body: &mut PlyBody, vertex_count: u64) -> Result<()> {
    let named = element.find("vertex_indices").or(element.find("vertex_index"));
    let is_other_list = |property: &PlyProperty| property.count_type.is_some() && property.name != "texcoord";
    let indices = named.or(element.properties.iter().position(is_other_list));
    let Some(indices) = indices else {
        if element.count == 0 {
            return Ok(());
        }
        return Err(Error::malformed("the faces need the property vertex_indices"));
    };
    let uvs = element.find("texcoord");
    let texture = element.find("texnumber");
    let color = ColorProperties::find(element);
    let material = element.find("material_index");
    let earlier_colors = faces.colors.len();
    let has_strips = element.name == "tristrips";
    let is_valid = |index| (0.0..vertex_count as f64).contains(&index) || (has_strips && index == STRIP_RESTART);
    body.read_element(element, |record| {
        let indices = record.list(indices);
        if let Some(&index) = indices.iter().find(|&&index| !is_valid(index)) {
            return Err(vertex_out_of_range(index, vertex_count));
        }
        if has_strips {
            add_strips(faces, indices);
            return Ok(());
        }
        faces.add_polygon(indices);
        if let Some(uvs) = uvs {
            let pairs = record.list(uvs).as_chunks().0;
            faces.uvs.extend(pairs.iter().copied().map(narrow_uv));
            faces.uvs.resize(faces.corners.len(), Vec2::ZERO);
        }
        if let Some(color) = &color {
            faces.colors.push(color.read(record));
        }
        if let Some(texture) = texture {
            faces.textures.push(record.scalar(texture) as u32);
        }
        if let Some(material) = material {
            faces.materials.push(record.scalar(material) as u32);
        }
        Ok(())
    })?;
    if let Some(color) = color {
        color.normalize(&mut faces.colors[earlier_colors..]);
    }
    Ok(())
}

fn add_strips(faces: &mut Faces, indices: &[f64]) {
    for strip in indices.split(|&index| index == STRIP_RESTART) {
        for (step, &[a, b, c]) in strip.array_windows().enumerate() {
            let triangle = if step % 2 == 0 { [a, b, c] } else { [b, a, c] };
            faces.add_polygon(&triangle);
        }
    }
}

/// The colours of a `material` element, in sRGB.
pub fn read_material_colors(element: &PlyElement, body: &mut PlyBody) -> Result<Vec<Vec4>> {
    let color = ColorProperties::find(element);
    let mut colors = Vec::new();
    body.read_element(element, |record| {
        colors.extend(color.as_ref().map(|color| color.read(record)));
        Ok(())
    })?;
    if let Some(color) = color {
        color.normalize(&mut colors);
    }
    Ok(colors)
}

/// The colours that indices into the materials stand for, or none if one has no material.
fn colors_by_index(indices: &[u32], materials: &[Vec4]) -> Vec<Vec4> {
    let colors: Option<Vec<Vec4>> = indices.iter().map(|&index| materials.get(index as usize).copied()).collect();
    colors.unwrap_or_default()
}

#[inline]
fn narrow_uv(uv: [f64; 2]) -> Vec2 {
    finite_uv(DVec2::from(uv).as_vec2())
}
