//! Mending the faults that exporters and scanners leave in meshes.

mod kd_tree;
mod nesting;
mod repeats;
mod seams;
mod shells;

use super::flat_faces::needless_flat_faces;
use super::indexed::are_distinct;
use super::orientation::flip_faces;
use super::{Mesh, NeighborMesh};
use crate::Result;
use crate::math::area_vector;
use glam::DVec3;
use shells::OrientedSurface;

/// What [`repair`] has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Repairs {
    /// Vertices that were joined to others, or that no face used.
    pub welded_vertices: usize,
    /// Faces that had no area, and closed no gap.
    pub degenerate_faces: usize,
    /// Faces with the same corners as an earlier one, in either order.
    pub repeated_faces: usize,
    /// Faces that were turned over.
    pub turned_faces: usize,
}

/// Welds vertices that are equal but for rounding, drops degenerate and repeated faces, and winds the rest alike and
/// outwards.
///
/// A sheet has no outside, and follows the most of its area. The wall of a cavity in a solid keeps facing the cavity,
/// and solids that touch each keep their own wall. A mesh that is closed and faces outwards keeps all its faces.
pub fn repair(mesh: &mut Mesh) -> Result<Repairs> {
    mesh.validate()?;
    let vertices_before = mesh.positions.len();
    seams::close_seams(mesh);
    let mut degenerate_faces = mesh.retain_faces(|mesh, face| are_distinct(mesh.corners(face)));
    let repeated_faces = repeats::drop_needless_repeats(mesh);
    degenerate_faces += drop_flat_faces(mesh);
    let is_flipped = orient_outwards(&NeighborMesh::new(mesh));
    flip_faces(&mut mesh.triangles, &is_flipped);
    flip_backward_normals(mesh, &is_flipped);
    mesh.weld();
    Ok(Repairs {
        welded_vertices: vertices_before.saturating_sub(mesh.positions.len()),
        degenerate_faces,
        repeated_faces,
        turned_faces: is_flipped.iter().filter(|&&is_flipped| is_flipped).count(),
    })
}

/// Drops the faces without area that close no gap, and returns their number.
fn drop_flat_faces(mesh: &mut Mesh) -> usize {
    let is_flat = |&face: &u32| face_area_vector(mesh, face as usize) == DVec3::ZERO;
    let flat_faces: Vec<u32> = (0..mesh.triangles.len() as u32).filter(is_flat).collect();
    let position = |vertex: usize| mesh.positions[vertex].as_dvec3();
    let needless = needless_flat_faces(&mesh.triangles, &flat_faces, mesh.positions.len(), &position);
    mesh.remove_faces(&needless);
    needless.len()
}

fn face_area_vector(mesh: &Mesh, face: usize) -> DVec3 {
    area_vector(&mesh.corners(face).map(DVec3::from))
}

/// Reverses those normals of the flipped faces that now point backwards.
fn flip_backward_normals(mesh: &mut Mesh, is_flipped: &[bool]) {
    const FORWARD: u32 = 0;
    const BACKWARD: u32 = 1;
    if mesh.normals.is_empty() || !is_flipped.contains(&true) {
        return;
    }
    let mut corner_labels = Vec::with_capacity(3 * mesh.triangles.len());
    for (face, triangle) in mesh.triangles.iter().enumerate() {
        let front = face_area_vector(mesh, face);
        for &vertex in triangle {
            let is_backward = is_flipped[face] && mesh.normals[vertex as usize].as_dvec3().dot(front) < 0.0;
            corner_labels.push(if is_backward { BACKWARD } else { FORWARD });
        }
    }
    for (vertex, label) in mesh.split_vertices(&corner_labels).into_iter().enumerate() {
        if label == Some(BACKWARD) {
            mesh.normals[vertex] *= -1.0;
            if let Some(tangent) = mesh.tangents.get_mut(vertex) {
                tangent.w *= -1.0;
            }
        }
    }
}

/// For each face, whether to flip it so that all face outwards.
fn orient_outwards(surface: &NeighborMesh) -> Vec<bool> {
    let mut oriented = OrientedSurface { surface, orientation: surface.orientation() };
    oriented.oppose_sides_of_walls();
    let shells = oriented.shells();
    let is_turned = nesting::shells_to_turn(&oriented, &shells);
    let mut is_flipped = oriented.orientation.turned;
    for (shell, is_turned) in shells.iter().zip(is_turned) {
        for &face in &shell.faces {
            is_flipped[face] ^= is_turned;
        }
    }
    is_flipped
}
