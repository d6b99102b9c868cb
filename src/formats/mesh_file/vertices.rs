//! What the writers of OBJ and PLY share.

use crate::mesh::Mesh;
use glam::DVec3;

/// Vertices or faces that one task encodes.
pub const RECORDS_PER_TASK: usize = 1 << 13;

/// Whether a mesh lies so far out that its file's coordinates need double precision.
pub fn needs_double_precision(mesh: &Mesh) -> bool {
    mesh.origin.abs().max_element() > 2.0 * mesh.bounds().size().max_element()
}

/// A vertex in the file's coordinates.
#[inline]
pub fn file_position(mesh: &Mesh, vertex: usize) -> DVec3 {
    mesh.origin + mesh.positions[vertex].as_dvec3()
}
