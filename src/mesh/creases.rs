//! Smooth normals that keep sharp edges sharp.

use super::weld::Welding;
use super::{FaceId, Mesh, NeighborMesh};
use crate::math::{area_vector, parallel};
use glam::Vec3;

/// The fewest faces that are worth a task.
const GRAIN: usize = 1 << 10;
/// Normals at one position differ by more than rounding if the cosine between them is below this.
const HARD_EDGE_COSINE: f32 = 0.999;

impl Mesh {
    /// Replaces the normals by ones that are smooth across the edges where faces meet at up to `degrees`.
    /// Vertices are repeated along the sharper edges, and tangents are dropped.
    ///
    /// The angle is clamped to between 0 and 180, and NaN makes every edge sharp. If an index is out of range, or the
    /// texture coordinates or colours have the wrong length, which [`Self::validate`] reports, nothing changes.
    pub fn crease_normals(&mut self, degrees: f32) {
        if !(self.has_valid_indices() && self.fits(&self.uvs) && self.fits(&self.colors)) {
            return;
        }
        let corner_fans = smooth_fans(&NeighborMesh::new(self), degrees);
        self.normals = Vec::new();
        self.tangents = Vec::new();
        let fan_of = self.split_vertices(&corner_fans);
        self.smooth_normals_in_groups(|vertex| fan_of[vertex]);
    }

    /// Whether any face is shaded by vertex normals.
    pub(super) fn has_normals(&self) -> bool {
        self.normals.iter().any(|&normal| normal != Vec3::ZERO)
    }

    /// Whether the normals jump anywhere, by more than rounding.
    pub(super) fn has_hard_edges(&self) -> bool {
        let Welding { class_of, firsts } = Welding::by_position(self);
        for (&class, normal) in class_of.iter().zip(&self.normals) {
            // An unused vertex has no class.
            if let Some(&first) = firsts.get(class as usize)
                && normal.dot(self.normals[first as usize]) < HARD_EDGE_COSINE
            {
                return true;
            }
        }
        false
    }
}

/// For each corner, the number of its fan: of the corners at its vertex that no crease parts it from.
fn smooth_fans(surface: &NeighborMesh, degrees: f32) -> Vec<u32> {
    let normals = parallel::map(surface.faces().len(), GRAIN, |face| {
        let triangle = surface.triangle(FaceId(face as u32));
        area_vector(&triangle).normalize_or_zero().as_vec3()
    });
    // The allowance keeps edges of exactly that angle smooth, however they round.
    let least_cosine = libm::cosf(degrees.clamp(0.0, 180.0).to_radians()) - 1e-6;
    let fans = surface.fans(|half_edge, sibling| {
        let dihedral_cosine = normals[half_edge.face()].dot(normals[sibling.face()]);
        surface.are_opposed(half_edge, sibling) && dihedral_cosine >= least_cosine
    });
    fans.of
}
