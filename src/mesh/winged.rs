//! The winged-edge structure, in which each edge knows both of its faces.

use super::{EdgeId, FaceId, HalfEdgeId, HalfEdgeMesh, Mesh, VertexId};
use glam::Vec3;
use std::iter::successors;

/// One face of an edge, and the edges before and after it, counter-clockwise around that face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wing {
    /// The face.
    pub face: FaceId,
    /// The edge before.
    pub previous: EdgeId,
    /// The edge after.
    pub next: EdgeId,
}

impl Wing {
    /// The right wing of a boundary edge.
    const NONE: Self = Self { face: FaceId::NONE, previous: EdgeId::NONE, next: EdgeId::NONE };
}

#[derive(Clone, Copy, Debug)]
pub(super) struct WingedEdge {
    tail: VertexId,
    head: VertexId,
    /// The face that runs from tail to head.
    left: Wing,
    right: Wing,
}

/// Edges that know their two vertices, their two faces and the four edges next to them.
///
/// It is for questions about edges, such as which of them are creases or silhouettes. Like [`HalfEdgeMesh`], it
/// joins equal positions, winds faces alike and cuts what is no manifold.
///
/// ```
/// use raywright::glam::Vec3;
/// use raywright::mesh::{Mesh, WingedMesh};
///
/// let square = Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::new(1.0, 1.0, 0.0), Vec3::Y], vec![[0, 1, 2], [0, 2, 3]]);
/// let surface = WingedMesh::new(&square);
/// assert_eq!(surface.edges().filter(|&edge| surface.right(edge).is_none()).count(), 4);
/// assert_eq!(surface.to_mesh(), square);
/// ```
#[derive(Clone, Debug)]
pub struct WingedMesh<'a> {
    /// Holds the attributes.
    source: &'a Mesh,
    positions: Vec<Vec3>,
    edges: Vec<WingedEdge>,
    /// The first edge at each vertex: at a boundary, the one from which the others follow.
    vertex_edges: Vec<EdgeId>,
    /// The edge that leaves each face's first corner.
    face_edges: Vec<EdgeId>,
    /// The faces whose winding was reversed to orient the surface.
    is_flipped: Vec<bool>,
}

impl<'a> WingedMesh<'a> {
    /// Finds the edges of a mesh. If a triangle names a vertex that does not exist, which [`Mesh::validate`] reports,
    /// the surface is empty.
    pub fn new(mesh: &'a Mesh) -> Self {
        let manifold = HalfEdgeMesh::new(Mesh::new(mesh.positions.clone(), mesh.triangles.clone()));
        let mut edge_of = vec![EdgeId::NONE; manifold.tails.len()];
        for (half_edge, edge) in manifold.edges().zip(EdgeId::all(edge_of.len())) {
            edge_of[half_edge] = edge;
            if let Some(twin) = manifold.twin(half_edge) {
                edge_of[twin] = edge;
            }
        }
        let wing = |half_edge: HalfEdgeId| Wing {
            face: half_edge.face(),
            previous: edge_of[half_edge.previous()],
            next: edge_of[half_edge.next()],
        };
        let winged_edge = |half_edge| WingedEdge {
            tail: manifold.tail(half_edge),
            head: manifold.head(half_edge),
            left: wing(half_edge),
            right: manifold.twin(half_edge).map_or(Wing::NONE, wing),
        };
        Self {
            source: mesh,
            edges: manifold.edges().map(winged_edge).collect(),
            vertex_edges: manifold.vertex_half_edges.iter().map(|&half_edge| edge_of[half_edge]).collect(),
            face_edges: edge_of.iter().copied().step_by(3).collect(),
            positions: manifold.positions,
            is_flipped: manifold.is_flipped,
        }
    }

    /// The indexed mesh that it was built from.
    pub fn to_mesh(&self) -> Mesh {
        self.source.with_corners(self.faces().flat_map(|face| {
            let [a, b, c] = self.corners(face).map(|vertex| self.positions[vertex]);
            if self.is_flipped[face] { [a, c, b] } else { [a, b, c] }
        }))
    }

    /// Every vertex.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = VertexId> + use<> {
        VertexId::all(self.positions.len())
    }

    /// Every edge.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = EdgeId> + use<> {
        EdgeId::all(self.edges.len())
    }

    /// Every face.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = FaceId> + use<> {
        FaceId::all(self.face_edges.len())
    }

    /// Where a vertex is, relative to the mesh's origin.
    pub fn position(&self, vertex: VertexId) -> Vec3 {
        self.positions[vertex]
    }

    /// An edge's tail and head.
    pub fn ends(&self, edge: EdgeId) -> [VertexId; 2] {
        let WingedEdge { tail, head, .. } = self.edges[edge];
        [tail, head]
    }

    /// The face to the left, going from tail to head.
    pub fn left(&self, edge: EdgeId) -> Wing {
        self.edges[edge].left
    }

    /// The face to the right, which a boundary lacks.
    pub fn right(&self, edge: EdgeId) -> Option<Wing> {
        let right = self.edges[edge].right;
        right.face.to_option().map(|_| right)
    }

    /// A face's edges, counter-clockwise.
    pub fn edges_of(&self, face: FaceId) -> [EdgeId; 3] {
        let first = self.face_edges[face];
        let WingedEdge { left, right, .. } = self.edges[first];
        let wing = if left.face == face { left } else { right };
        [first, wing.next, wing.previous]
    }

    /// A face's vertices, wound like those of its neighbours.
    pub fn corners(&self, face: FaceId) -> [VertexId; 3] {
        self.edges_of(face).map(|edge| {
            let WingedEdge { tail, head, left, .. } = self.edges[edge];
            if left.face == face { tail } else { head }
        })
    }

    /// The edges at a vertex, counter-clockwise.
    pub fn edges_at(&self, vertex: VertexId) -> impl Iterator<Item = EdgeId> {
        let first = self.vertex_edges[vertex];
        successors(Some(first), move |&edge| {
            let WingedEdge { tail, left, right, .. } = self.edges[edge];
            let next = if tail == vertex { left.previous } else { right.previous };
            if next == first { None } else { next.to_option() }
        })
    }

    /// Checks the structure's invariants.
    pub fn is_sound(&self) -> bool {
        let mut wings = 0;
        for edge in self.edges() {
            for wing in [Some(self.left(edge)), self.right(edge)].into_iter().flatten() {
                if !self.agrees_with_its_face(edge, wing) {
                    return false;
                }
                wings += 1;
            }
        }
        let degrees: usize = self.vertices().map(|vertex| self.degree(vertex)).sum();
        wings == 3 * self.faces().len() && degrees == 2 * self.edges.len()
    }

    fn agrees_with_its_face(&self, edge: EdgeId, wing: Wing) -> bool {
        let [a, b, c] = self.edges_of(wing.face);
        [[a, b, c], [b, c, a], [c, a, b]].contains(&[wing.previous, edge, wing.next])
    }

    /// How many of the edges that are found around a vertex do end at it.
    fn degree(&self, vertex: VertexId) -> usize {
        self.edges_at(vertex).filter(|&edge| self.ends(edge).contains(&vertex)).count()
    }
}
