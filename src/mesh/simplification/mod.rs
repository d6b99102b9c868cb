//! Simplification by edge collapse, in the order of the quadric error (Garland and Heckbert, 1997).
//!
//! A *feature edge* is on a boundary, on a seam in the attributes, or between two materials. The curves that such
//! edges form are kept.

mod candidates;
mod collapse;
mod cost;
mod fitting;
mod foldover;
mod interpolation;
mod quadric;
mod simplifier;

use super::{HalfEdgeMesh, Mesh};
use crate::{Error, Result};
use simplifier::Simplifier;

/// Where a mesh had hard edges in its normals, the simplified one has them above this angle.
const CREASE_DEGREES: f32 = 40.0;

/// Reduces a mesh to at most `triangles`, or warns that it cannot.
///
/// The genus, the boundaries, seams in texture coordinates or colours and the borders between materials are kept,
/// and no face is flipped. A mesh that had normals gets new ones. A mesh that is no manifold is cut, with a
/// warning, and the vertices on the cuts stay where they are.
pub fn simplify(mesh: &Mesh, triangles: usize, warn: &mut dyn FnMut(Error)) -> Result<Mesh> {
    mesh.validate()?;
    if mesh.triangles.len() <= triangles {
        return Ok(mesh.clone());
    }
    let center = mesh.bounds().center() - mesh.origin;
    let mut simplifier = Simplifier::new(HalfEdgeMesh::for_editing(mesh, warn), center);
    let samples = simplifier.sample_surface();
    simplifier.reduce_to(triangles);
    simplifier.fit_to(samples);

    let mut coarser = simplifier.into_mesh();
    coarser.weld();
    if coarser.triangles.len() > triangles {
        warn(Error::conflict(format!(
            "stopped at {} triangles, since any fewer would flip a face or change the topology, a boundary or a seam",
            coarser.triangles.len()
        )));
    }
    if mesh.has_normals() {
        coarser.crease_normals(if mesh.has_hard_edges() { CREASE_DEGREES } else { 180.0 });
    }
    // Positions near the largest `f32` can overflow where a vertex moves.
    coarser.validate().map_err(|error| error.reworded(|fault| format!("after simplification, {fault}")))?;
    Ok(coarser)
}
