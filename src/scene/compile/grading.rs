//! Cuts a mesh so that no triangle is much larger than its distance from a point. The surface stays the same.
//!
//! Whether an edge is halved depends on that edge alone. So neighbours agree, across seams too, and no crack opens.

use crate::mesh::Mesh;
use foldhash::HashMap;
use glam::{DAffine3, DVec3};
use std::ops::{Add, Mul};

/// A quad takes a few hundred. A mesh that would take more than this is left as it is.
const MOST_CUTS: usize = 1 << 20;
/// A mesh is given a new origin if its own is this many times `finest` from the centre.
const FAR_ORIGIN: f64 = 16.0;

/// How fine a mesh is to be, and where.
pub(super) struct Grading {
    /// From the coordinates of the mesh's file.
    pub to_world: DAffine3,
    /// In the world.
    pub center: DVec3,
    /// No edge shorter than this in the world is cut.
    pub finest: f64,
}

impl Grading {
    /// The mesh, cut and with its origin at the centre; `None` if it needs neither.
    ///
    /// One piece of each triangle keeps its number, and the others are added at the end.
    pub fn apply(&self, mesh: &Mesh) -> Option<Mesh> {
        let positions: Vec<DVec3> = mesh.positions.iter().map(|position| mesh.origin + position.as_dvec3()).collect();
        let is_coarse = mesh.triangles.iter().any(|&triangle| self.edge_to_cut(&positions, triangle).is_some());
        let origin = self.origin_for(mesh);
        let shift = self.to_world.transform_vector3(origin - mesh.origin);
        if !is_coarse && shift.length() < FAR_ORIGIN * self.finest {
            return None;
        }

        let mut cutter = Cutter { mesh: mesh.clone(), positions, midpoints: HashMap::default() };
        let mut triangle = 0;
        while triangle < cutter.mesh.triangles.len() {
            match self.edge_to_cut(&cutter.positions, cutter.mesh.triangles[triangle]) {
                Some(edge) => cutter.bisect(triangle, edge),
                None => triangle += 1,
            }
            if cutter.mesh.triangles.len() > mesh.triangles.len() + MOST_CUTS {
                return None;
            }
        }
        let positions = cutter.positions.iter().map(|position| (position - origin).as_vec3()).collect();
        let graded = Mesh { origin, positions, ..cutter.mesh };
        graded.validate().is_ok().then_some(graded)
    }

    /// The point of the mesh's box that is nearest the centre.
    fn origin_for(&self, mesh: &Mesh) -> DVec3 {
        let bounds = mesh.bounds();
        let center = self.to_world.inverse().transform_point3(self.center);
        if center.is_finite() { center.clamp(bounds.min, bounds.max) } else { mesh.origin }
    }

    /// The corner at which the longest edge starts, of those that are too long.
    fn edge_to_cut(&self, positions: &[DVec3], triangle: [u32; 3]) -> Option<usize> {
        let corners = triangle.map(|vertex| self.to_world.transform_point3(positions[vertex as usize]));
        let mut longest = self.finest;
        let mut edge = None;
        for corner in 0..3 {
            let start = corners[corner];
            let end = corners[(corner + 1) % 3];
            let length = start.distance(end);
            if length > longest && length > start.midpoint(end).distance(self.center) {
                longest = length;
                edge = Some(corner);
            }
        }
        edge
    }
}

/// A mesh that is being cut. Its own positions are stale.
struct Cutter {
    mesh: Mesh,
    /// In the coordinates of its file.
    positions: Vec<DVec3>,
    /// The vertex in the middle of each edge that has been cut, by its ends in order.
    midpoints: HashMap<[u32; 2], u32>,
}

impl Cutter {
    fn bisect(&mut self, triangle: usize, edge: usize) {
        let mut vertices = self.mesh.triangles[triangle];
        vertices.rotate_left(edge);
        let [start, end, apex] = vertices;
        let middle = self.midpoint([start.min(end), start.max(end)]);
        self.mesh.triangles[triangle] = [start, middle, apex];
        self.mesh.triangles.push([middle, end, apex]);
        if let Some(&slot) = self.mesh.slots.get(triangle) {
            self.mesh.slots.push(slot);
        }
    }

    fn midpoint(&mut self, ends: [u32; 2]) -> u32 {
        *self.midpoints.entry(ends).or_insert_with(|| {
            let Mesh { origin: _, positions: _, triangles: _, normals, uvs, second_uvs, tangents, colors, slots: _ } =
                &mut self.mesh;
            // Normals are not made unit again, or shading would change.
            push_mean(normals, ends);
            push_mean(uvs, ends);
            push_mean(second_uvs, ends);
            push_mean(tangents, ends);
            push_mean(colors, ends);
            let [start, end] = ends.map(|vertex| self.positions[vertex as usize]);
            self.positions.push(start.midpoint(end));
            self.positions.len() as u32 - 1
        })
    }
}

/// Adds the mean of two values to an attribute, unless the mesh lacks it.
fn push_mean<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(values: &mut Vec<T>, ends: [u32; 2]) {
    if !values.is_empty() {
        let [start, end] = ends.map(|vertex| values[vertex as usize] * 0.5);
        values.push(start + end);
    }
}
