//! Merges the meshes of chunks into one, in file order, sharing every vertex that the file shares.

use super::chunk_mesh::ChunkMesh;
use super::faces::{ABSENT, FaceVertex};
use super::layout::ObjLayout;
use super::statements::StatementError;
use super::vertex_colors::VertexColors;
use super::vertex_data::VertexList;
use crate::formats::files::lock;
use crate::formats::model::triangulator::drop_needless_faces;
use crate::formats::model::vertices::{decode_colors, drop_unused_vertices, keep_used, set_positions};
use crate::math::parallel;
use crate::mesh::Mesh;
use crate::scene::Material;
use crate::{Error, Result, limits};
use foldhash::HashMap;
use glam::{DVec3, Vec3};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

const UNSEEN: u32 = u32::MAX;

/// Reads chunks on all cores. They are started in order, and each is merged as soon as those before it are, so few
/// are in memory at once.
pub fn read_chunks(layout: &ObjLayout) -> Result<MergedMesh> {
    let next_chunk = AtomicUsize::new(0);
    let queue = Mutex::new(MergeQueue::new(layout));
    let workers = rayon::current_num_threads().min(layout.chunks.len());
    parallel::tasks(workers, &|_| {
        loop {
            let index = next_chunk.fetch_add(1, Ordering::Relaxed);
            let Some(chunk) = layout.chunks.get(index) else { return };
            let mesh = ChunkMesh::read(layout, chunk);
            let mut queue = lock(&queue);
            queue.submit(index, mesh);
            if queue.error.is_some() {
                return;
            }
        }
    });
    let queue = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
    match queue.error {
        Some(error) => Err(error),
        None => Ok(queue.mesh.without_needless_faces()),
    }
}

/// Holds chunks that are ready before their turn.
struct MergeQueue<'a> {
    text: &'a [u8],
    mesh: MergedMesh,
    merged_count: usize,
    /// The chunks from `merged_count` on.
    waiting: VecDeque<Option<Result<ChunkMesh, StatementError>>>,
    /// The first in the file. Nothing is merged after it.
    error: Option<Error>,
}

impl<'a> MergeQueue<'a> {
    fn new(layout: &ObjLayout<'a>) -> Self {
        let mesh = MergedMesh::new(layout);
        Self { text: layout.text, mesh, merged_count: 0, waiting: VecDeque::new(), error: None }
    }

    fn submit(&mut self, index: usize, chunk: Result<ChunkMesh, StatementError>) {
        let place = index - self.merged_count;
        while self.waiting.len() <= place {
            self.waiting.push_back(None);
        }
        self.waiting[place] = Some(chunk);
        while self.error.is_none()
            && let Some(chunk) = self.waiting.front_mut().and_then(Option::take)
        {
            self.waiting.pop_front();
            self.merged_count += 1;
            self.error = self.merge(chunk).err();
        }
    }

    fn merge(&mut self, chunk: Result<ChunkMesh, StatementError>) -> Result<()> {
        self.mesh.add(&chunk.map_err(|error| error.with_line(self.text))?);
        limits::TRIANGLES.check(self.mesh.triangle_count() as u64)
    }
}

/// What tells apart the vertices of one position. The fields are those of [`FaceVertex`].
#[derive(Clone, Copy, PartialEq)]
struct AttributeIndices {
    uv: u32,
    normal: u32,
}

impl AttributeIndices {
    /// A number for the smoothing group, if the vertex is in one and has no normal of its own.
    fn smoothing_group(self) -> Option<u32> {
        (self.normal > ABSENT).then_some(self.normal)
    }
}

/// A mesh under construction.
pub struct MergedMesh {
    mesh: Mesh,
    positions: Vec<DVec3>,
    /// The triangles that have no area.
    flat_faces: Vec<u32>,
    /// For each of the file's positions, the first vertex that was made of it. Most have no other.
    first_vertices: Vec<u32>,
    other_vertices: HashMap<FaceVertex, u32>,
    /// For each vertex, if the file has UVs, normals or smoothing groups.
    attributes: Option<Vec<AttributeIndices>>,
    slot_of_material: Vec<u32>,
    /// The material of each slot, in order of first use.
    pub slot_materials: Vec<u32>,
    pub non_finite_faces: usize,
    pub first_dangling_face: Option<usize>,
}

impl MergedMesh {
    fn new(layout: &ObjLayout) -> Self {
        let position_count = layout.list(VertexList::Positions).len();
        let has_uvs = !layout.list(VertexList::Uvs).is_empty();
        let has_normals = !layout.list(VertexList::Normals).is_empty();
        Self {
            mesh: Mesh::default(),
            positions: Vec::with_capacity(position_count),
            flat_faces: Vec::new(),
            first_vertices: vec![UNSEEN; position_count],
            other_vertices: HashMap::default(),
            attributes: (has_uvs || has_normals || layout.has_smoothing_groups).then(Vec::new),
            slot_of_material: vec![UNSEEN; layout.material_names.len()],
            slot_materials: Vec::new(),
            non_finite_faces: 0,
            first_dangling_face: None,
        }
    }

    pub fn triangle_count(&self) -> usize {
        self.mesh.triangles.len()
    }

    /// No more chunks can be added after this.
    fn without_needless_faces(mut self) -> Self {
        if drop_needless_faces(&mut self.mesh, &self.flat_faces, &self.positions) {
            let used = drop_unused_vertices(&mut self.mesh, &mut self.positions);
            if let Some(attributes) = &mut self.attributes {
                keep_used(attributes, &used);
            }
        }
        self
    }

    fn add(&mut self, chunk: &ChunkMesh) {
        let first_face = self.triangle_count() as u32;
        self.flat_faces.extend(chunk.flat_faces.iter().map(|face| first_face + face));
        let mut merged_vertices = vec![UNSEEN; chunk.vertices.len()];
        for (triangle, &material) in chunk.triangles.iter().zip(&chunk.materials) {
            let triangle = triangle.map(|local| {
                let vertex = &mut merged_vertices[local as usize];
                if *vertex == UNSEEN {
                    *vertex = self.find_or_add_vertex(chunk, local as usize);
                }
                *vertex
            });
            self.push_slot(material);
            self.mesh.triangles.push(triangle);
        }
        self.non_finite_faces += chunk.non_finite_faces;
        self.first_dangling_face = self.first_dangling_face.or(chunk.first_dangling_face);
    }

    fn find_or_add_vertex(&mut self, chunk: &ChunkMesh, local: usize) -> u32 {
        let corner = chunk.vertices[local];
        let indices = AttributeIndices { uv: corner.uv, normal: corner.normal };
        let new = self.positions.len() as u32;
        let first = &mut self.first_vertices[corner.position as usize];
        let vertex = if *first == UNSEEN {
            *first = new;
            new
        } else if self.attributes.as_ref().is_none_or(|attributes| attributes[*first as usize] == indices) {
            *first
        } else {
            *self.other_vertices.entry(corner).or_insert(new)
        };
        if vertex == new {
            self.positions.push(chunk.position(local));
            self.mesh.uvs.extend(chunk.uv(local));
            self.mesh.normals.extend(chunk.normal(local));
            self.mesh.colors.extend(chunk.color(local));
            if let Some(attributes) = &mut self.attributes {
                attributes.push(indices);
            }
        }
        vertex
    }

    /// Gives the next triangle its slot. None are stored until there are two.
    fn push_slot(&mut self, material: u32) {
        let slot = &mut self.slot_of_material[material as usize];
        if *slot == UNSEEN {
            *slot = self.slot_materials.len() as u32;
            self.slot_materials.push(material);
        }
        if self.slot_materials.len() > 1 {
            self.mesh.slots.resize(self.mesh.triangles.len(), 0);
            self.mesh.slots.push(*slot);
        }
    }

    /// For each slot.
    pub fn vertex_colors(&self) -> Vec<VertexColors> {
        VertexColors::of_slots(&self.mesh, self.slot_materials.len())
    }

    pub fn into_mesh(self) -> Mesh {
        let Self { mut mesh, positions, attributes, first_vertices, other_vertices, .. } = self;
        // Each of these is freed before the next step takes memory.
        drop(first_vertices);
        drop(other_vertices);
        set_positions(&mut mesh, &positions);
        drop(positions);

        decode_colors(&mut mesh.colors, Material::default().color.value);
        let attributes = attributes.unwrap_or_default();
        if attributes.iter().any(|indices| indices.smoothing_group().is_some()) {
            mesh.smooth_normals_in_groups(|vertex| attributes[vertex].smoothing_group());
        }
        if attributes.iter().all(|indices| indices.uv == ABSENT) {
            mesh.uvs.clear();
        }
        if mesh.normals.iter().all(|&normal| normal == Vec3::ZERO) {
            mesh.normals.clear();
        }
        mesh.triangles.shrink_to_fit();
        mesh.slots.shrink_to_fit();
        mesh.uvs.shrink_to_fit();
        mesh.normals.shrink_to_fit();
        mesh.colors.shrink_to_fit();
        mesh
    }
}
