//! The triangle-neighbour structure, which any mesh has, manifold or not.

use super::disjoint_sets::{DisjointSets, Labels};
use super::indexed::are_distinct;
use super::selection::gather;
use super::weld::Welding;
use super::{FaceId, HalfEdgeId, Mesh, VertexId};
use glam::{DVec3, Vec3};
use std::iter::successors;

/// Triangles that know which triangles lie across their edges.
///
/// Vertices with equal positions are one vertex here, so seams do not part the surface. The sides that lie on one
/// edge form a ring: of one at a boundary, of two inside a manifold, and of more where sheets meet. A face with
/// two corners at one vertex is *collapsed*, and has no neighbours.
///
/// ```
/// use raywright::glam::Vec3;
/// use raywright::mesh::{FaceId, Mesh, NeighborMesh};
///
/// let square = Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::new(1.0, 1.0, 0.0), Vec3::Y], vec![[0, 1, 2], [0, 2, 3]]);
/// let surface = NeighborMesh::new(&square);
/// assert!(surface.neighbors(FaceId(0)).eq([FaceId(1)]));
/// assert_eq!(surface.to_mesh(), square);
/// ```
#[derive(Clone, Debug)]
pub struct NeighborMesh<'a> {
    /// Holds the attributes.
    pub(super) source: &'a Mesh,
    pub(super) positions: Vec<Vec3>,
    /// The vertex at which each half-edge starts.
    pub(super) tails: Vec<VertexId>,
    /// The next half-edge in the ring of those on one edge.
    pub(super) siblings: Vec<HalfEdgeId>,
}

impl<'a> NeighborMesh<'a> {
    /// Finds the neighbours in a mesh. If a triangle names a vertex that does not exist, which [`Mesh::validate`]
    /// reports, the surface is empty.
    pub fn new(mesh: &'a Mesh) -> Self {
        if !mesh.has_valid_indices() {
            return Self { source: mesh, positions: Vec::new(), tails: Vec::new(), siblings: Vec::new() };
        }
        let welding = Welding::by_position(mesh);
        let positions = gather(&mesh.positions, &welding.firsts);
        let corners = mesh.triangles.as_flattened();
        let tails = corners.iter().map(|&vertex| VertexId(welding.class_of[vertex as usize])).collect();
        drop(welding);
        let siblings = HalfEdgeId::all(corners.len()).collect();
        let mut surface = Self { source: mesh, positions, tails, siblings };
        surface.link_siblings();
        surface
    }

    /// Sorts the half-edges by their lower vertex and then by their higher one, so that those of an edge end up
    /// together. Unlike a search around each vertex, that stays quick on a huge fan.
    fn link_siblings(&mut self) {
        let (mut keys, starts) = self.bucket_by_lower_vertex();
        for range in starts.windows(2) {
            let bucket = &mut keys[range[0] as usize..range[1] as usize];
            bucket.sort_unstable();
            for ring in bucket.chunk_by(|a, b| a >> 32 == b >> 32) {
                let mut previous = HalfEdgeId(ring[ring.len() - 1] as u32);
                for &key in ring {
                    let half_edge = HalfEdgeId(key as u32);
                    self.siblings[previous] = half_edge;
                    previous = half_edge;
                }
            }
        }
    }

    /// A counting sort. Returns the [`pair_key`] of each half-edge's higher vertex and its own number, and where each
    /// vertex's bucket of those starts.
    fn bucket_by_lower_vertex(&self) -> (Vec<u64>, Vec<u32>) {
        let mut starts = vec![0_u32; self.positions.len() + 1];
        for face in self.proper_faces() {
            for half_edge in face.sides() {
                let [lower, _] = self.sorted_ends(half_edge);
                starts[lower] += 1;
            }
        }
        for vertex in 1..starts.len() {
            starts[vertex] += starts[vertex - 1];
        }
        let mut keys = vec![0; self.tails.len()];
        for face in self.proper_faces() {
            for half_edge in face.sides() {
                let [lower, higher] = self.sorted_ends(half_edge);
                starts[lower] -= 1;
                keys[starts[lower] as usize] = pair_key(higher.0, half_edge.0);
            }
        }
        (keys, starts)
    }

    #[inline]
    fn sorted_ends(&self, half_edge: HalfEdgeId) -> [VertexId; 2] {
        let [tail, head] = self.ends(half_edge);
        [tail.min(head), tail.max(head)]
    }

    /// The indexed mesh that it was built from.
    pub fn to_mesh(&self) -> Mesh {
        self.source.with_corners(self.tails.iter().map(|&vertex| self.positions[vertex]))
    }

    /// Every vertex.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = VertexId> + use<> {
        VertexId::all(self.positions.len())
    }

    /// Every face.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = FaceId> + use<> {
        FaceId::all(self.tails.len() / 3)
    }

    /// The faces that are not collapsed.
    pub fn proper_faces(&self) -> impl Iterator<Item = FaceId> {
        self.faces().filter(|&face| are_distinct(self.corners(face)))
    }

    /// One side of every edge.
    pub fn edges(&self) -> impl Iterator<Item = HalfEdgeId> {
        // A ring rises, and falls once.
        self.proper_faces().flat_map(FaceId::sides).filter(|&side| self.siblings[side] <= side)
    }

    /// Where a vertex is, relative to the mesh's origin.
    #[inline]
    pub fn position(&self, vertex: VertexId) -> Vec3 {
        self.positions[vertex]
    }

    /// A face's vertices.
    #[inline]
    pub fn corners(&self, face: FaceId) -> [VertexId; 3] {
        face.sides().map(|side| self.tails[side])
    }

    /// Where a face's corners are.
    #[inline]
    pub(super) fn triangle(&self, face: FaceId) -> [DVec3; 3] {
        self.corners(face).map(|vertex| self.positions[vertex].as_dvec3())
    }

    /// The vertices at which a side starts and ends.
    #[inline]
    pub fn ends(&self, side: HalfEdgeId) -> [VertexId; 2] {
        [self.tails[side], self.tails[side.next()]]
    }

    /// All sides on the same edge, from this one on.
    #[inline]
    pub fn ring(&self, side: HalfEdgeId) -> impl Iterator<Item = HalfEdgeId> {
        successors(Some(side), move |&current| {
            let next = self.siblings[current];
            if next == side { None } else { Some(next) }
        })
    }

    /// The other side on the same edge, if there is exactly one.
    #[inline]
    pub fn mate(&self, side: HalfEdgeId) -> Option<HalfEdgeId> {
        let sibling = self.siblings[side];
        let is_pair = sibling != side && self.siblings[sibling] == side;
        is_pair.then_some(sibling)
    }

    /// Whether two sides on one edge run against each other, as they do when their faces are wound alike.
    #[inline]
    pub fn are_opposed(&self, side: HalfEdgeId, other: HalfEdgeId) -> bool {
        self.tails[side] != self.tails[other]
    }

    /// The faces that share an edge with a face.
    pub fn neighbors(&self, face: FaceId) -> impl Iterator<Item = FaceId> {
        face.sides().into_iter().flat_map(|side| self.ring(side).skip(1)).map(HalfEdgeId::face)
    }

    /// For each face, the number of its component: of the faces that can be reached from it across edges.
    pub fn components(&self) -> Vec<u32> {
        let mut components = DisjointSets::new(self.faces().len());
        for half_edge in self.half_edges() {
            let sibling = self.siblings[half_edge];
            if sibling > half_edge {
                components.merge(half_edge.face().0, sibling.face().0);
            }
        }
        components.into_labels().of
    }

    /// Sorts the corners into fans: those at one vertex that are connected across the siblings that `joins`.
    pub(super) fn fans(&self, joins: impl Fn(HalfEdgeId, HalfEdgeId) -> bool) -> Labels {
        let mut fans = DisjointSets::new(self.tails.len());
        for half_edge in self.half_edges() {
            let sibling = self.siblings[half_edge];
            if sibling <= half_edge || !joins(half_edge, sibling) {
                continue;
            }
            if self.are_opposed(half_edge, sibling) {
                fans.merge(half_edge.0, sibling.next().0);
                fans.merge(half_edge.next().0, sibling.0);
            } else {
                fans.merge(half_edge.0, sibling.0);
                fans.merge(half_edge.next().0, sibling.next().0);
            }
        }
        fans.into_labels()
    }

    /// Every half-edge, those of collapsed faces too.
    pub(super) fn half_edges(&self) -> impl Iterator<Item = HalfEdgeId> + use<> {
        HalfEdgeId::all(self.tails.len())
    }

    /// Checks the structure's invariants.
    pub fn is_sound(&self) -> bool {
        self.siblings_form_rings() && self.each_edge_has_one_ring()
    }

    fn siblings_form_rings(&self) -> bool {
        let mut is_reached = vec![false; self.siblings.len()];
        for half_edge in self.half_edges() {
            let sibling = self.siblings[half_edge];
            if self.sorted_ends(half_edge) != self.sorted_ends(sibling) {
                return false;
            }
            is_reached[sibling] = true;
        }
        !is_reached.contains(&false)
    }

    fn each_edge_has_one_ring(&self) -> bool {
        let mut edges = Vec::new();
        for half_edge in self.edges() {
            let [lower, higher] = self.sorted_ends(half_edge);
            edges.push(pair_key(lower.0, higher.0));
        }
        edges.sort_unstable();
        edges.windows(2).all(|pair| pair[0] != pair[1])
    }
}

/// Two numbers as one, which sorts by the first and then by the second.
#[inline]
pub(super) fn pair_key(major: u32, minor: u32) -> u64 {
    u64::from(major) << 32 | u64::from(minor)
}
