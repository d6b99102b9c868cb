//! Choosing, dropping and repeating the vertices and faces of a valid mesh, with their attributes.

use super::Mesh;
use foldhash::{HashMap, HashMapExt};
use glam::Vec3;

/// The chosen entries of an attribute, which stays empty if it is.
pub(super) fn gather<T: Copy>(values: &[T], chosen: &[u32]) -> Vec<T> {
    if values.is_empty() {
        return Vec::new();
    }
    chosen.iter().map(|&index| values[index as usize]).collect()
}

impl Mesh {
    /// Replaces the vertices by the chosen ones, and leaves the triangles to the caller.
    pub(super) fn select_vertices(&mut self, chosen: &[u32]) {
        self.positions = gather(&self.positions, chosen);
        self.normals = gather(&self.normals, chosen);
        self.uvs = gather(&self.uvs, chosen);
        self.second_uvs = gather(&self.second_uvs, chosen);
        self.tangents = gather(&self.tangents, chosen);
        self.colors = gather(&self.colors, chosen);
    }

    /// Asks of each face in order whether it stays, and returns how many have gone.
    pub(super) fn retain_faces(&mut self, mut stays: impl FnMut(&Self, usize) -> bool) -> usize {
        let count = self.triangles.len();
        let kept: Vec<u32> = (0..count as u32).filter(|&face| stays(self, face as usize)).collect();
        self.triangles = gather(&self.triangles, &kept);
        self.slots = gather(&self.slots, &kept);
        count - kept.len()
    }

    /// Drops the faces of a list that is in ascending order.
    pub(crate) fn remove_faces(&mut self, faces: &[u32]) {
        if !faces.is_empty() {
            let mut faces = faces.iter().peekable();
            self.retain_faces(|_, face| faces.next_if(|&&next| next as usize == face).is_none());
        }
    }

    /// Repeats the vertices whose corners have different labels. Returns the label of each vertex that is in use.
    pub(super) fn split_vertices(&mut self, corner_labels: &[u32]) -> Vec<Option<u32>> {
        let mut label_of = vec![None; self.positions.len()];
        let mut originals: Vec<u32> = (0..self.positions.len() as u32).collect();
        let mut copies = HashMap::new();
        for (vertex, &label) in self.triangles.as_flattened_mut().iter_mut().zip(corner_labels) {
            let first_label = *label_of[*vertex as usize].get_or_insert(label);
            if label == first_label {
                continue;
            }
            *vertex = *copies.entry((*vertex, label)).or_insert_with(|| {
                originals.push(*vertex);
                label_of.push(Some(label));
                originals.len() as u32 - 1
            });
        }
        self.select_vertices(&originals);
        label_of
    }

    /// A copy with the same attributes whose corners are at new places, given triangle by triangle.
    pub(super) fn with_corners(&self, corners: impl IntoIterator<Item = Vec3>) -> Self {
        let mut mesh = self.clone();
        for (&vertex, position) in self.triangles.as_flattened().iter().zip(corners) {
            mesh.positions[vertex as usize] = position;
        }
        mesh
    }
}
