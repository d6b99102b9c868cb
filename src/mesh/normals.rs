//! Vertex normals, and the sides that they point to.

use super::Mesh;
use crate::math::{as_key, parallel};
use glam::{DVec3, Vec3, Vec4};
use rayon::slice::ParallelSliceMut;
use std::f32::consts::{FRAC_PI_2, PI};

/// Triangles are weighted in parallel this many at a time, and then summed in order.
const BATCH: usize = 1 << 16;
/// The fewest triangles or vertices that are worth a task.
const GRAIN: usize = 1 << 10;
/// Normals whose sum is shorter than this share of their weight have cancelled.
const CANCELLED: f32 = 1e-4;

/// The smoothing group of each vertex, if it has one.
type GroupOf<'a> = &'a (dyn Fn(usize) -> Option<u32> + Sync);

/// What the vertices that share a normal have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SmoothingKey {
    x: u32,
    y: u32,
    z: u32,
    group: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct KeyedVertex {
    key: SmoothingKey,
    vertex: u32,
}

impl Mesh {
    /// Gives each vertex the mean normal of the faces that meet at its position, each weighted by its angle there,
    /// so that the way in which polygons were cut does not show. Where normals cancel, the result is zero.
    ///
    /// If a triangle names a vertex that does not exist, which [`Self::validate`] reports, nothing changes.
    pub fn smooth_normals(&mut self) {
        if self.has_valid_indices() {
            self.smooth_normals_in_groups(|_| Some(0));
        }
    }

    /// Swaps the front and the back of every face.
    pub fn flip(&mut self) {
        self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        self.normals.iter_mut().for_each(|normal| *normal = -*normal);
        self.tangents.iter_mut().for_each(|tangent| tangent.w = -tangent.w);
    }

    /// Makes the side that a face's normals point to its front.
    pub fn wind_by_normals(&mut self) {
        let Self { positions, normals, triangles, .. } = self;
        if normals.is_empty() {
            return;
        }
        parallel::for_each_mut(triangles, 16 * GRAIN, |_, triangle| {
            let at_corners =
                |values: &[Vec3]| triangle.map(|vertex| values.get(vertex as usize).copied().unwrap_or_default());
            let [a, b, c] = at_corners(positions);
            if (b - a).cross(c - a).dot(at_corners(normals).iter().sum()) < 0.0 {
                triangle.swap(1, 2);
            }
        });
    }

    /// Smooths over vertices of equal position and group. A vertex with no group keeps its normal.
    pub(crate) fn smooth_normals_in_groups(&mut self, group_of: impl Fn(usize) -> Option<u32> + Sync) {
        self.set_angle_weighted_normals(&group_of);
    }

    fn set_angle_weighted_normals(&mut self, group_of: GroupOf) {
        let representatives = self.representatives(group_of);
        let sums = self.sum_weighted_normals(&representatives);
        self.normals.resize(self.positions.len(), Vec3::ZERO);
        parallel::for_each_mut(&mut self.normals, GRAIN, |vertex, normal| {
            if group_of(vertex).is_some() {
                *normal = mean_normal(sums[representatives[vertex] as usize]);
            }
        });
    }

    /// For each vertex, the first that has its position and group.
    fn representatives(&self, group_of: GroupOf) -> Vec<u32> {
        let mut sorted = Vec::with_capacity(self.positions.len());
        for (vertex, position) in self.positions.iter().enumerate() {
            if let Some(group) = group_of(vertex) {
                let [x, y, z] = as_key(position.to_array());
                sorted.push(KeyedVertex { key: SmoothingKey { x, y, z, group }, vertex: vertex as u32 });
            }
        }
        sorted.par_sort_unstable();
        let mut representatives: Vec<u32> = (0..self.positions.len() as u32).collect();
        for run in sorted.chunk_by(|a, b| a.key == b.key) {
            for member in run {
                representatives[member.vertex as usize] = run[0].vertex;
            }
        }
        representatives
    }

    /// At each representative, the sum of the [`weighted_normals`] of the corners that it stands for.
    fn sum_weighted_normals(&self, representatives: &[u32]) -> Vec<Vec4> {
        let mut sums = vec![Vec4::ZERO; self.positions.len()];
        let mut weighted = Vec::new();
        for batch in self.triangles.chunks(BATCH) {
            weighted.resize(batch.len(), [Vec4::ZERO; 3]);
            parallel::for_each_mut(&mut weighted, GRAIN, |face, normals| {
                let corners = batch[face].map(|vertex| self.positions[vertex as usize]);
                *normals = weighted_normals(corners);
            });
            for (&vertex, &normal) in batch.as_flattened().iter().zip(weighted.as_flattened()) {
                sums[representatives[vertex as usize] as usize] += normal;
            }
        }
        sums
    }
}

/// For each corner, the face's unit normal and a 1, times the angle there.
fn weighted_normals(corners: [Vec3; 3]) -> [Vec4; 3] {
    let [a, b, c] = corners.map(DVec3::from);
    let cross = (b - a).cross(c - a);
    let Some(normal) = cross.try_normalize() else { return [Vec4::ZERO; 3] };
    let double_area = cross.length();
    let angle_between = |first: DVec3, second: DVec3| {
        let cotangent = first.dot(second) / double_area;
        FRAC_PI_2 - libm::atanf(cotangent as f32)
    };
    let at_a = angle_between(b - a, c - a);
    let at_b = angle_between(a - b, c - b);
    let at_c = (PI - at_a - at_b).max(0.0);
    [at_a, at_b, at_c].map(|angle| normal.as_vec3().extend(1.0) * angle)
}

/// The direction of a sum of [`weighted_normals`], or zero if they cancel.
fn mean_normal(sum: Vec4) -> Vec3 {
    let direction = sum.truncate();
    let length = direction.length();
    if length > CANCELLED * sum.w { direction / length } else { Vec3::ZERO }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cube_corner_points_along_its_diagonal_however_its_faces_are_cut() {
        let o = Vec3::ZERO;
        let [x, y, z] = Vec3::AXES;
        let corners = [[o, x, x + y], [-o, x + y, y], [o, y, z], [o, z, x]];
        let mut mesh = Mesh::new(corners.concat(), (0..4).map(|face| [0, 1, 2].map(|i| 3 * face + i)).collect());
        mesh.smooth_normals();
        for vertex in [0, 3, 6, 9] {
            assert!(mesh.normals[vertex].abs_diff_eq(Vec3::ONE.normalize(), 1e-6), "{}", mesh.normals[vertex]);
        }
    }

    #[test]
    fn the_normals_of_a_quad_and_its_reverse_cancel() {
        let positions = vec![Vec3::ZERO, Vec3::X * 3.0, Vec3::new(3.0, 1.0, 0.5), Vec3::new(0.0, 1.0, 0.5)];
        let mut mesh = Mesh::new(positions, vec![[0, 1, 2], [0, 2, 3], [1, 0, 3], [1, 3, 2]]);
        mesh.smooth_normals();
        assert_eq!(mesh.normals, [Vec3::ZERO; 4]);
    }
}
