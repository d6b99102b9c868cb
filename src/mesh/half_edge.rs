//! The half-edge structure: an oriented manifold that can be edited.

use super::indexed::are_distinct;
use super::orientation::flip_faces;
use super::{FaceId, HalfEdgeId, Mesh, NeighborMesh, VertexId};
use crate::Error;
use glam::{DVec3, Vec3};
use std::iter::successors;

/// Directed sides that know their twins, on an oriented manifold with or without a boundary.
///
/// All faces are triangles, so a half-edge's face and successor follow from its number and are not stored.
///
/// Any mesh can be held. Equal positions are joined and faces are wound alike. What is still no oriented manifold
/// is cut: such an edge becomes a boundary of each of its faces, and a vertex is repeated for each fan around it.
/// [`Self::into_mesh`] undoes all of that.
///
/// ```
/// use raywright::glam::Vec3;
/// use raywright::mesh::{HalfEdgeMesh, Mesh, VertexId};
///
/// let square = Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::new(1.0, 1.0, 0.0), Vec3::Y], vec![[0, 1, 2], [0, 2, 3]]);
/// let surface = HalfEdgeMesh::new(square.clone());
/// assert!(surface.neighbors(VertexId(0)).eq([1, 2, 3].map(VertexId)));
/// assert_eq!(surface.into_mesh(), square);
/// ```
#[derive(Clone, Debug)]
pub struct HalfEdgeMesh {
    pub(super) positions: Vec<Vec3>,
    /// The first half-edge out of each vertex, which has no twin at a boundary. `NONE` once the vertex is removed.
    pub(super) vertex_half_edges: Vec<HalfEdgeId>,
    /// The vertex at which each half-edge starts. `NONE` once its face is removed.
    pub(super) tails: Vec<VertexId>,
    pub(super) twins: Vec<HalfEdgeId>,
    /// The vertices of this mesh are *wedges*: the corners at one place that have the same attributes.
    /// Its triangles follow the half-edges; its positions are out of date until it is handed back.
    pub(super) attributes: Mesh,
    /// The faces whose winding was reversed to orient the surface.
    pub(super) is_flipped: Vec<bool>,
    /// In order, so that the copies of one vertex are together.
    pub(super) cut_vertices: Vec<CutVertex>,
}

/// A vertex at which the mesh was cut to make it a manifold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CutVertex {
    /// The first vertex at the same place, which may be this one.
    pub original: VertexId,
    pub vertex: VertexId,
}

impl CutVertex {
    fn original(vertex: VertexId) -> Self {
        Self { original: vertex, vertex }
    }
}

impl HalfEdgeMesh {
    /// Takes in a mesh. If a triangle names a vertex that does not exist, which [`Mesh::validate`] reports, the
    /// surface is empty.
    pub fn new(mut mesh: Mesh) -> Self {
        let mut surface = NeighborMesh::new(&mesh);
        let mut is_flipped = vec![false; surface.faces().len()];
        if has_misoriented_edge(&surface) {
            is_flipped = surface.orientation().turned;
            flip_faces(&mut mesh.triangles, &is_flipped);
            surface = NeighborMesh::new(&mesh);
        }
        let (twins, cut_vertices) = pair_twins(&surface);
        let NeighborMesh { positions, tails, .. } = surface;
        let vertex_half_edges = vec![HalfEdgeId::NONE; positions.len()];
        let mut manifold =
            Self { positions, vertex_half_edges, tails, twins, attributes: mesh, is_flipped, cut_vertices };
        manifold.give_each_fan_a_vertex();
        manifold
    }

    fn give_each_fan_a_vertex(&mut self) {
        let mut is_claimed = vec![false; self.tails.len()];
        // Open fans go first, since they must be walked from the boundary.
        for is_open in [true, false] {
            for first in HalfEdgeId::all(self.tails.len()) {
                if is_claimed[first] || self.twin(first).is_none() != is_open {
                    continue;
                }
                let mut vertex = self.tails[first];
                if self.has_vertex(vertex) {
                    vertex = self.duplicate_vertex(vertex);
                }
                self.vertex_half_edges[vertex] = first;
                for half_edge in fan(&self.twins, first) {
                    self.tails[half_edge] = vertex;
                    is_claimed[half_edge] = true;
                }
            }
        }
        self.cut_vertices.sort_unstable();
        self.cut_vertices.dedup();
    }

    fn duplicate_vertex(&mut self, original: VertexId) -> VertexId {
        let vertex = VertexId(self.positions.len() as u32);
        self.positions.push(self.positions[original]);
        self.vertex_half_edges.push(HalfEdgeId::NONE);
        self.cut_vertices.push(CutVertex::original(original));
        self.cut_vertices.push(CutVertex { original, vertex });
        vertex
    }

    /// The surface of a valid mesh alone, to be reshaped: without the normals, which would no longer fit, and without
    /// seams that nothing differs across. It warns if the mesh has to be cut.
    pub(super) fn for_editing(mesh: &Mesh, warn: &mut dyn FnMut(Error)) -> Self {
        let mut bare = Mesh { normals: Vec::new(), tangents: Vec::new(), ..mesh.clone() };
        bare.retain_faces(|mesh, face| are_distinct(mesh.corners(face)));
        bare.weld();
        let surface = Self::new(bare);
        if let Some(first) = surface.cut_vertices.first() {
            let count = surface.cut_vertices.iter().filter(|cut| cut.original == cut.vertex).count();
            let place = (mesh.origin + surface.point(first.original)).as_vec3();
            warn(Error::invalid(format!(
                "the mesh is not an orientable manifold, so it was cut at {count} of its vertices, the first at {place}"
            )));
        }
        surface
    }

    /// The indexed mesh, with each face wound as it was given.
    pub fn into_mesh(self) -> Mesh {
        let mut mesh = self.attributes;
        let mut has_lost_faces = false;
        for (&wedge, tail) in mesh.triangles.as_flattened().iter().zip(&self.tails) {
            match tail.to_option() {
                Some(vertex) => mesh.positions[wedge as usize] = self.positions[vertex],
                None => has_lost_faces = true,
            }
        }
        flip_faces(&mut mesh.triangles, &self.is_flipped);
        if has_lost_faces {
            mesh.retain_faces(|_, face| self.tails[3 * face] != VertexId::NONE);
        }
        mesh
    }

    /// Every vertex.
    pub fn vertices(&self) -> impl Iterator<Item = VertexId> {
        VertexId::all(self.positions.len()).filter(|&vertex| self.has_vertex(vertex))
    }

    /// Every face.
    pub fn faces(&self) -> impl Iterator<Item = FaceId> {
        FaceId::all(self.is_flipped.len()).filter(|&face| self.has_face(face))
    }

    /// One half of every edge.
    pub fn edges(&self) -> impl Iterator<Item = HalfEdgeId> {
        HalfEdgeId::all(self.tails.len()).filter(|&side| self.is_canonical(side))
    }

    #[inline]
    fn has_vertex(&self, vertex: VertexId) -> bool {
        self.vertex_half_edges[vertex] != HalfEdgeId::NONE
    }

    /// Whether a face has not been removed.
    #[inline]
    pub(super) fn has_face(&self, face: FaceId) -> bool {
        self.has_half_edge(face.sides()[0])
    }

    #[inline]
    pub(super) fn has_half_edge(&self, half_edge: HalfEdgeId) -> bool {
        self.tails[half_edge] != VertexId::NONE
    }

    /// Whether a half-edge is the one that stands for its edge.
    #[inline]
    pub(super) fn is_canonical(&self, half_edge: HalfEdgeId) -> bool {
        half_edge < self.twins[half_edge] && self.has_half_edge(half_edge)
    }

    /// Where a vertex is, relative to the mesh's origin.
    #[inline]
    pub fn position(&self, vertex: VertexId) -> Vec3 {
        self.positions[vertex]
    }

    /// A vertex's position in double precision.
    #[inline]
    pub(super) fn point(&self, vertex: VertexId) -> DVec3 {
        self.positions[vertex].as_dvec3()
    }

    /// Where the corner at which a half-edge starts is, and the next two.
    #[inline]
    pub(super) fn triangle(&self, corner: HalfEdgeId) -> [DVec3; 3] {
        [self.point(self.tail(corner)), self.point(self.head(corner)), self.point(self.apex(corner))]
    }

    /// The vertex at which a half-edge starts.
    #[inline]
    pub fn tail(&self, side: HalfEdgeId) -> VertexId {
        self.tails[side]
    }

    /// The vertex at which a half-edge ends.
    #[inline]
    pub fn head(&self, side: HalfEdgeId) -> VertexId {
        self.tails[side.next()]
    }

    /// The vertex of a half-edge's face that is not on it.
    #[inline]
    pub fn apex(&self, side: HalfEdgeId) -> VertexId {
        self.tails[side.previous()]
    }

    /// The other half of the edge, which a boundary lacks.
    #[inline]
    pub fn twin(&self, side: HalfEdgeId) -> Option<HalfEdgeId> {
        self.twins[side].to_option()
    }

    /// Whether a vertex is on a boundary.
    #[inline]
    pub fn is_on_boundary(&self, vertex: VertexId) -> bool {
        self.twin(self.vertex_half_edges[vertex]).is_none()
    }

    /// The half-edges that start at a vertex, counter-clockwise: one for each face there.
    #[inline]
    pub fn outgoing(&self, vertex: VertexId) -> impl Iterator<Item = HalfEdgeId> {
        fan(&self.twins, self.vertex_half_edges[vertex])
    }

    /// The vertices that share an edge with a vertex, counter-clockwise, and from boundary to boundary if it is on one.
    #[inline]
    pub fn neighbors(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> {
        let first = self.is_on_boundary(vertex).then(|| self.head(self.vertex_half_edges[vertex]));
        first.into_iter().chain(self.outgoing(vertex).map(|side| self.apex(side)))
    }

    /// The wedge at the corner where a half-edge starts.
    #[inline]
    pub(super) fn wedge(&self, corner: HalfEdgeId) -> u32 {
        self.attributes.triangles.as_flattened()[corner.index()]
    }

    /// The wedges at the corner where a half-edge starts, and at the next two.
    pub(super) fn wedges(&self, corner: HalfEdgeId) -> [usize; 3] {
        [corner, corner.next(), corner.previous()].map(|corner| self.wedge(corner) as usize)
    }

    /// Whether vertex attributes jump between two twins.
    #[inline]
    pub(super) fn is_seam(&self, half_edge: HalfEdgeId, twin: HalfEdgeId) -> bool {
        self.wedge(half_edge) != self.wedge(twin.next()) || self.wedge(half_edge.next()) != self.wedge(twin)
    }

    /// Checks the structure's invariants.
    pub fn is_sound(&self) -> bool {
        self.twins_are_mutual() && self.fans_cover_all_corners()
    }

    fn twins_are_mutual(&self) -> bool {
        self.faces().flat_map(FaceId::sides).all(|half_edge| match self.twin(half_edge) {
            Some(twin) => self.twin(twin) == Some(half_edge) && self.tail(twin) == self.head(half_edge),
            None => true,
        })
    }

    fn fans_cover_all_corners(&self) -> bool {
        let mut corners = 0;
        for vertex in self.vertices() {
            for half_edge in self.outgoing(vertex) {
                if self.tail(half_edge) != vertex || self.head(half_edge) == vertex {
                    return false;
                }
                corners += 1;
            }
        }
        corners == 3 * self.faces().count()
    }
}

/// The half-edges around the tail of `first`, until they come round or reach a boundary.
#[inline]
fn fan(twins: &[HalfEdgeId], first: HalfEdgeId) -> impl Iterator<Item = HalfEdgeId> {
    successors(Some(first), move |half_edge| {
        let next = twins[half_edge.previous().index()];
        if next == first { None } else { next.to_option() }
    })
}

fn has_misoriented_edge(surface: &NeighborMesh) -> bool {
    let is_misoriented = |half_edge| surface.mate(half_edge).is_some_and(|mate| !surface.are_opposed(half_edge, mate));
    surface.edges().any(is_misoriented)
}

/// The twin of each half-edge, and the ends of the edges that are cut because their half-edges are no opposed pair.
fn pair_twins(surface: &NeighborMesh) -> (Vec<HalfEdgeId>, Vec<CutVertex>) {
    let mut twins = vec![HalfEdgeId::NONE; surface.tails.len()];
    let mut cut_vertices = Vec::new();
    for half_edge in surface.half_edges() {
        if let Some(mate) = surface.mate(half_edge)
            && surface.are_opposed(half_edge, mate)
        {
            twins[half_edge] = mate;
        } else if surface.siblings[half_edge] != half_edge {
            cut_vertices.extend(surface.ends(half_edge).map(CutVertex::original));
        }
    }
    (twins, cut_vertices)
}
