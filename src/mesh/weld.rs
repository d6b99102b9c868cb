//! Joining equal vertices.

use super::Mesh;
use crate::math::as_key;
use foldhash::{HashMap, HashMapExt};
use std::hash::Hash;

/// Vertices sorted into classes of equal ones, which are numbered in the order of their first members.
pub(crate) struct Welding {
    /// The class of each vertex that a triangle uses.
    pub class_of: Vec<u32>,
    /// The first vertex of each class.
    pub firsts: Vec<u32>,
}

impl Welding {
    /// Seams vanish in this numbering. The mesh's indices must be in range.
    pub fn by_position(mesh: &Mesh) -> Self {
        Self::by(mesh, |vertex| as_key(mesh.positions[vertex].to_array()))
    }

    fn by<Key: Hash + Eq>(mesh: &Mesh, key: impl Fn(usize) -> Key) -> Self {
        const UNUSED: u32 = u32::MAX;
        let mut class_of = vec![UNUSED; mesh.positions.len()];
        for &vertex in mesh.triangles.as_flattened() {
            class_of[vertex as usize] = 0;
        }
        let mut classes = HashMap::with_capacity(class_of.len());
        let mut firsts = Vec::new();
        for (vertex, class) in class_of.iter_mut().enumerate() {
            if *class == UNUSED {
                continue;
            }
            *class = *classes.entry(key(vertex)).or_insert_with(|| {
                firsts.push(vertex as u32);
                firsts.len() as u32 - 1
            });
        }
        Self { class_of, firsts }
    }

    /// Splits the classes in which an attribute differs.
    fn refined<T: Copy + Into<[f32; N]>, const N: usize>(self, mesh: &Mesh, attribute: &[T]) -> Self {
        let are_all_apart = self.firsts.len() == attribute.len();
        if attribute.is_empty() || are_all_apart {
            return self;
        }
        Self::by(mesh, |vertex| (self.class_of[vertex], as_key(attribute[vertex].into())))
    }
}

impl Mesh {
    /// Joins the vertices that are equal in position and in every attribute, and drops the unused ones.
    ///
    /// If an index is out of range or an attribute has the wrong length, which [`Self::validate`] reports, nothing
    /// changes.
    pub fn weld(&mut self) {
        if !self.has_valid_indices() || !self.has_valid_attribute_lengths() {
            return;
        }
        let welding = Welding::by_position(self)
            .refined::<_, 2>(self, &self.uvs)
            .refined::<_, 2>(self, &self.second_uvs)
            .refined::<_, 3>(self, &self.normals)
            .refined::<_, 4>(self, &self.tangents)
            .refined::<_, 4>(self, &self.colors);
        for vertex in self.triangles.as_flattened_mut() {
            *vertex = welding.class_of[*vertex as usize];
        }
        self.select_vertices(&welding.firsts);
    }
}
