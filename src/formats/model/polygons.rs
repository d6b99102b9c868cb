//! Lists of vertices and of the polygons between them, as PLY and OFF have them.

use super::triangulator::{Triangulator, check_faces_left};
use super::vertices::{is_grey, set_used_positions};
use crate::formats::Files;
use crate::mesh::Mesh;
use crate::{Result, limits};
use foldhash::HashMap;
use glam::{DVec3, Vec2, Vec3, Vec4};
use std::ops::Range;
use std::path::Path;

/// The attributes of the vertices. Those that a file lacks are empty.
#[derive(Default)]
pub struct Vertices {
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

impl Vertices {
    /// Moves the UVs and colours of faces onto vertices, which are split where those differ.
    pub fn with_attributes_of(self, faces: &mut Faces) -> Self {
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
pub struct Faces {
    /// The vertex of each corner.
    pub corners: Vec<u32>,
    /// Where each face's corners end.
    ends: Vec<usize>,
    /// For each corner.
    pub uvs: Vec<Vec2>,
    /// For each face.
    pub colors: Vec<Vec4>,
    /// For each face.
    pub textures: Vec<u32>,
    /// For each face.
    pub materials: Vec<u32>,
}

impl Faces {
    pub fn add_polygon(&mut self, polygon: &[f64]) {
        self.corners.extend(polygon.iter().map(|&index| index as u32));
        self.ends.push(self.corners.len());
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

/// Makes the mesh, with a slot for each texture. Its colours are still sRGB.
pub fn triangulate(
    vertices: Vertices,
    faces: &Faces,
    texture_count: usize,
    path: &Path,
    files: &Files,
) -> Result<Mesh> {
    let Vertices { positions, normals, uvs, colors, .. } = vertices;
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
    let mut mesh = Mesh { slots, normals, uvs, colors, ..Mesh::default() };
    let non_finite_faces = triangulator.non_finite_faces;
    triangulator.finish(&mut mesh, &positions);
    check_faces_left(mesh.triangles.len(), non_finite_faces, path, files)?;
    set_used_positions(&mut mesh, positions);
    Ok(mesh)
}

/// Programs fill in the colours that nobody set with one default, which is grey or white.
fn faces_have_the_colors(vertex_colors: &[Vec4], face_colors: &[Vec4]) -> bool {
    let is_uniform = |colors: &[Vec4]| colors.iter().all(|color| *color == colors[0]);
    let [Some(vertex), Some(face)] = [vertex_colors.first(), face_colors.first()] else {
        return vertex_colors.is_empty();
    };
    let only_faces_have_a_hue = is_grey(vertex.truncate()) && !is_grey(face.truncate());
    is_uniform(vertex_colors) && (only_faces_have_a_hue || !is_uniform(face_colors))
}
