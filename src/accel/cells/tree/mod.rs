//! Trees of planes. All are built by splitting a `region` into up to eight, for one `node`; they differ in the planes.
//!
//! An `octree` splits at the centre, a `kd` tree where the surface area heuristic says, and a `bsp` tree also along
//! the faces and edges of triangles, which makes its cells `polytope`s and not boxes.

mod bsp;
mod build;
mod cost;
mod kd;
mod node;
mod node_split;
mod octree;
mod polytope;
mod region;
mod split_plane;

pub(super) use build::build;
pub(super) use node::{AxialNode, ObliqueNode};
pub(super) use region::CellRegion;
