//! What is to be gathered from the graph: triangles for rays, or lamps for the light tree.

use crate::scene::description::graph::{MaterialId, MeshId, NodeId};

/// Something that a node holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Content {
    /// With the material that it inherits, if [`Interest::inherit`] tells materials apart.
    Mesh(MeshId, Option<MaterialId>),
    Lights(NodeId),
}

/// What is to be gathered from the graph.
pub(crate) trait Interest {
    /// The number of items in some content. Content with none is left out.
    fn size(&self, content: Content) -> u64;
    /// What is passed down of a node's material. Nodes are stored once for each value that they get.
    fn inherit(&self, material: MaterialId) -> Option<MaterialId>;
}
