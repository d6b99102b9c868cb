//! Has tobj parse one chunk, and cuts its polygons into triangles.

use super::faces::FaceVertex;
use super::layout::{ObjChunk, ObjLayout};
use super::standalone::{CleanLines, StandaloneChunk};
use super::statements::StatementError;
use crate::Error;
use crate::formats::model::triangulator::Triangulator;
use crate::formats::model::vertices::{finite_uv, unit_normal};
use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};
use std::io::Read;

/// The triangles of one chunk, over vertices of its own.
pub struct ChunkMesh {
    /// What each vertex is in the whole file.
    pub vertices: Vec<FaceVertex>,
    /// tobj's values for each vertex.
    values: tobj::Mesh,
    pub triangles: Vec<[u32; 3]>,
    /// Those that have no area.
    pub flat_faces: Vec<u32>,
    /// Each triangle's material.
    pub materials: Vec<u32>,
    pub non_finite_faces: usize,
    /// Where the first face is that names a `vt` or `vn` which does not exist.
    pub first_dangling_face: Option<usize>,
}

impl ChunkMesh {
    pub fn read(layout: &ObjLayout, chunk: &ObjChunk) -> Result<Self, StatementError> {
        let standalone = StandaloneChunk::new(layout, chunk)?;
        let mut parsed = parse(&standalone.vertex_text(layout, CleanLines::Trust)?, &standalone.face_text);
        if parsed.is_err() {
            parsed = parse(&standalone.vertex_text(layout, CleanLines::Check)?, &standalone.face_text);
        }
        match parsed {
            Ok(values) => Ok(Self::triangulate(&standalone, values)),
            Err(error) => Err(StatementError { offset: chunk.range.start, error: Error::malformed(error) }),
        }
    }

    fn triangulate(standalone: &StandaloneChunk, mut values: tobj::Mesh) -> Self {
        let indices = std::mem::take(&mut values.indices);
        let positions: &[DVec3] = bytemuck::cast_slice(&values.positions);
        let mut vertices = vec![FaceVertex::default(); positions.len()];
        for (&vertex, &corner) in indices.iter().zip(&standalone.corners) {
            vertices[vertex as usize] = corner;
        }

        let mut triangulator = Triangulator::default();
        let mut materials = Vec::new();
        let mut start = 0;
        for (face, &material) in standalone.materials.iter().enumerate() {
            // tobj lists no sizes if all faces are triangles.
            let size = values.face_arities.get(face).map_or(3, |&size| size as usize);
            triangulator.add(&indices[start..start + size], positions);
            materials.resize(triangulator.triangles.len(), material);
            start += size;
        }
        Self {
            vertices,
            values,
            triangles: triangulator.triangles,
            flat_faces: triangulator.flat_faces,
            materials,
            non_finite_faces: triangulator.non_finite_faces,
            first_dangling_face: standalone.first_dangling_face,
        }
    }

    pub fn position(&self, vertex: usize) -> DVec3 {
        DVec3::from_slice(&self.values.positions[3 * vertex..])
    }

    pub fn uv(&self, vertex: usize) -> Option<Vec2> {
        let uv = *self.values.texcoords.as_chunks().0.get(vertex)?;
        Some(finite_uv(DVec2::from(uv).as_vec2()))
    }

    pub fn normal(&self, vertex: usize) -> Option<Vec3> {
        let normal = *self.values.normals.as_chunks().0.get(vertex)?;
        Some(unit_normal(DVec3::from(normal)))
    }

    /// The colour as the file has it, or NaN.
    pub fn color(&self, vertex: usize) -> Option<Vec4> {
        let color = *self.values.vertex_color.as_chunks().0.get(vertex)?;
        Some(DVec3::from(color).as_vec3().extend(1.0))
    }
}

fn parse(vertex_text: &[u8], face_text: &[u8]) -> Result<tobj::Mesh, tobj::LoadError> {
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let mut text = vertex_text.chain(face_text);
    let (mut models, _) = tobj::load_obj_buf(&mut text, &options, |_| Ok(Default::default()))?;
    Ok(models.pop().map(|model| model.mesh).unwrap_or_default())
}
