//! The `vertex`, `face`, `tristrips` and `material` elements, under the names that programs give their properties.

use super::body::PlyBody;
use super::colors::{ColorProperties, faces_have_the_colors};
use super::header::{PlyElement, PlyProperty};
use crate::formats::model::errors::vertex_out_of_range;
use crate::formats::model::vertices::{finite_uv, unit_normal};
use crate::{Error, Result};
use foldhash::HashMap;
use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};
use std::ops::Range;

const NORMAL_NAMES: [[&str; 3]; 2] = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];
const UV_NAMES: [[&str; 2]; 4] = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
/// The index between one triangle strip and the next.
const STRIP_RESTART: f64 = -1.0;

/// The attributes of the vertices. Those that a file lacks are empty.
#[derive(Default)]
pub struct PlyVertices {
    pub positions: Vec<DVec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// In sRGB.
    pub colors: Vec<Vec4>,
    pub materials: Vec<u32>,
}

/// What makes two corners one vertex.
#[derive(PartialEq, Eq, Hash)]
struct SplitKey {
    vertex: usize,
    uv_bits: Option<[u32; 2]>,
    color_bits: Option<[u32; 4]>,
}

impl PlyVertices {
    pub fn read(&mut self, element: &PlyElement, body: &mut PlyBody) -> Result<()> {
        let Some(position) = element.find_all(&[["x", "y", "z"]]) else {
            return Err(Error::malformed("the vertices need the properties x, y and z"));
        };
        let normal = element.find_all(&NORMAL_NAMES);
        let uv = element.find_all(&UV_NAMES);
        let color = ColorProperties::find(element);
        let material = element.find("material_index");
        body.read_element(element, |record| {
            self.positions.push(record.scalars(position).into());
            if let Some(normal) = normal {
                self.normals.push(unit_normal(record.scalars(normal).into()));
            }
            if let Some(uv) = uv {
                self.uvs.push(narrow_uv(record.scalars(uv)));
            }
            if let Some(color) = &color {
                self.colors.push(color.read(record));
            }
            if let Some(material) = material {
                self.materials.push(record.scalar(material) as u32);
            }
            Ok(())
        })?;
        if let Some(color) = color {
            color.normalize(&mut self.colors);
        }
        Ok(())
    }

    /// Gives vertices and faces that have no colours those of their materials.
    pub fn apply_materials(&mut self, faces: &mut PlyFaces, materials: &[Vec4]) {
        if self.colors.is_empty() {
            self.colors = colors_by_index(&self.materials, materials);
        }
        if faces.colors.is_empty() {
            faces.colors = colors_by_index(&faces.materials, materials);
        }
    }

    /// Moves the UVs and colours of faces onto vertices, which are split where those differ.
    pub fn with_attributes_of(self, faces: &mut PlyFaces) -> Self {
        if faces.colors.len() != faces.count() || !faces_have_the_colors(&self.colors, &faces.colors) {
            faces.colors.clear();
        }
        if faces.uvs.len() != faces.corners.len() {
            faces.uvs.clear();
        }
        if faces.colors.is_empty() && faces.uvs.is_empty() {
            return self;
        }
        let mut split = Self::default();
        let mut new_vertices = HashMap::default();
        for face in 0..faces.count() {
            for corner in faces.corner_range(face) {
                let vertex = faces.corners[corner] as usize;
                let uv = faces.uvs.get(corner).or(self.uvs.get(vertex)).copied();
                let color = faces.colors.get(face).or(self.colors.get(vertex)).copied();
                let key = SplitKey { vertex, uv_bits: uv.map(bytemuck::cast), color_bits: color.map(bytemuck::cast) };
                faces.corners[corner] = *new_vertices.entry(key).or_insert_with(|| {
                    split.positions.push(self.positions[vertex]);
                    split.normals.extend(self.normals.get(vertex));
                    split.uvs.extend(uv);
                    split.colors.extend(color);
                    split.positions.len() as u32 - 1
                });
            }
        }
        split
    }
}

/// Polygons, which may come before their vertices.
#[derive(Default)]
pub struct PlyFaces {
    /// The vertex of each corner.
    corners: Vec<u32>,
    /// Where each face's corners end.
    ends: Vec<usize>,
    /// For each corner.
    uvs: Vec<Vec2>,
    /// For each face.
    colors: Vec<Vec4>,
    /// For each face.
    textures: Vec<u32>,
    /// For each face.
    materials: Vec<u32>,
}

impl PlyFaces {
    /// Adds a `face` or `tristrips` element.
    pub fn read(&mut self, element: &PlyElement, body: &mut PlyBody, vertex_count: u64) -> Result<()> {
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
        let earlier_colors = self.colors.len();
        let has_strips = element.name == "tristrips";
        let is_valid = |index| (0.0..vertex_count as f64).contains(&index) || (has_strips && index == STRIP_RESTART);
        body.read_element(element, |record| {
            let indices = record.list(indices);
            if let Some(&index) = indices.iter().find(|&&index| !is_valid(index)) {
                return Err(vertex_out_of_range(index, vertex_count));
            }
            if has_strips {
                self.add_strips(indices);
                return Ok(());
            }
            self.add_polygon(indices);
            if let Some(uvs) = uvs {
                let pairs = record.list(uvs).as_chunks().0;
                self.uvs.extend(pairs.iter().copied().map(narrow_uv));
                self.uvs.resize(self.corners.len(), Vec2::ZERO);
            }
            if let Some(color) = &color {
                self.colors.push(color.read(record));
            }
            if let Some(texture) = texture {
                self.textures.push(record.scalar(texture) as u32);
            }
            if let Some(material) = material {
                self.materials.push(record.scalar(material) as u32);
            }
            Ok(())
        })?;
        if let Some(color) = color {
            color.normalize(&mut self.colors[earlier_colors..]);
        }
        Ok(())
    }

    fn add_polygon(&mut self, polygon: &[f64]) {
        self.corners.extend(polygon.iter().map(|&index| index as u32));
        self.ends.push(self.corners.len());
    }

    fn add_strips(&mut self, indices: &[f64]) {
        for strip in indices.split(|&index| index == STRIP_RESTART) {
            for (step, &[a, b, c]) in strip.array_windows().enumerate() {
                let triangle = if step % 2 == 0 { [a, b, c] } else { [b, a, c] };
                self.add_polygon(&triangle);
            }
        }
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// A face's vertices.
    #[inline]
    pub fn polygon(&self, face: usize) -> &[u32] {
        &self.corners[self.corner_range(face)]
    }

    /// Which of the header's textures a face asks for.
    pub fn texture(&self, face: usize) -> u32 {
        self.textures.get(face).copied().unwrap_or(0)
    }

    #[inline]
    fn corner_range(&self, face: usize) -> Range<usize> {
        let start = if face == 0 { 0 } else { self.ends[face - 1] };
        start..self.ends[face]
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
