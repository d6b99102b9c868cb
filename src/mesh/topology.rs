//! Counting what a mesh is made of.

use super::disjoint_sets::{DisjointSets, Labels};
use super::winged::WingedEdge;
use super::{EdgeId, FaceId, HalfEdgeId, Mesh, NeighborMesh, VertexId};
use crate::math::parallel;
use glam::Vec3;
use serde::Serialize;

/// How many offenders of each kind are listed.
const EXAMPLES: usize = 5;

/// The topology of any mesh, counted over used vertices with equal positions joined.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Topology {
    /// Distinct positions.
    pub vertices: usize,
    /// Pairs of vertices that a face joins.
    pub edges: usize,
    /// Triangles with three distinct vertices.
    pub faces: usize,
    /// Sets of faces that are connected across edges.
    pub components: usize,
    /// Edges with one face.
    pub boundary_edges: usize,
    /// Connected runs of boundary edges.
    pub boundary_loops: usize,
    /// Edges with three faces or more.
    pub non_manifold_edges: usize,
    /// Vertices at which faces meet that no edges there connect, as in a bow tie.
    pub non_manifold_vertices: usize,
    /// Edges whose two faces are wound against each other.
    pub misoriented_edges: usize,
    /// The Euler characteristic: vertices - edges + faces.
    pub euler: i64,
    /// The number of handles over all components, if the mesh is an orientable manifold.
    pub genus: Option<i64>,
    /// Whether there are no boundary edges.
    pub closed: bool,
    /// Whether faces could be turned over so that no edge is misoriented.
    pub orientable: bool,
    /// The volume, if the mesh encloses one. It is negative if the mesh is inside out.
    pub volume: Option<f64>,
    /// The first few faults of each kind.
    pub offenders: Offenders,
    /// The size of the geometry in each structure.
    pub bytes: Footprint,
}

/// Places where a mesh is not a closed, oriented manifold, in its file's coordinates.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Offenders {
    /// The ends of edges with one face.
    pub boundary_edges: Vec<[[f64; 3]; 2]>,
    /// The ends of edges with three faces or more.
    pub non_manifold_edges: Vec<[[f64; 3]; 2]>,
    /// The ends of edges whose faces are wound against each other.
    pub misoriented_edges: Vec<[[f64; 3]; 2]>,
    /// Vertices at which separate fans meet.
    pub non_manifold_vertices: Vec<[f64; 3]>,
}

/// The bytes that positions and connectivity take, without attributes and without the repeats of any cuts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Footprint {
    /// As three positions per triangle.
    pub loose_triangles: usize,
    /// In a [`Mesh`].
    pub indexed: usize,
    /// In a [`NeighborMesh`].
    pub triangle_neighbor: usize,
    /// In a [`WingedMesh`](super::WingedMesh).
    pub winged_edge: usize,
    /// In a [`HalfEdgeMesh`](super::HalfEdgeMesh).
    pub half_edge: usize,
}

impl Footprint {
    fn of(vertices: usize, edges: usize, faces: usize) -> Self {
        let positions = vertices * size_of::<Vec3>();
        let indexed = positions + 3 * faces * size_of::<VertexId>();
        let triangle_neighbor = indexed + 3 * faces * size_of::<HalfEdgeId>();
        Self {
            loose_triangles: 3 * faces * size_of::<Vec3>(),
            indexed,
            triangle_neighbor,
            winged_edge: positions + edges * size_of::<WingedEdge>() + (vertices + faces) * size_of::<EdgeId>(),
            half_edge: triangle_neighbor + vertices * size_of::<HalfEdgeId>(),
        }
    }
}

impl Topology {
    /// Counts a mesh. If a triangle names a vertex that does not exist, which [`Mesh::validate`] reports, the counts
    /// are those of an empty mesh.
    pub fn of(mesh: &Mesh) -> Self {
        let surface = NeighborMesh::new(mesh);
        let mut topology = Self::default();
        let face_pass = || (surface.orientation(), count_components(&surface));
        let vertex_and_edge_pass = || {
            let fans = surface.fans(|_, _| true);
            topology.count_vertices(&surface, &fans);
            topology.count_edges(&surface, &fans)
        };
        let ((orientation, components), is_watertight) = parallel::join(face_pass, vertex_and_edge_pass);

        topology.faces = surface.proper_faces().count();
        topology.components = components;
        topology.orientable = orientation.is_consistent;
        topology.closed = topology.boundary_edges == 0;
        topology.euler = topology.vertices as i64 - topology.edges as i64 + topology.faces as i64;
        topology.genus = topology.genus_from_counts();
        topology.bytes = Footprint::of(topology.vertices, topology.edges, topology.faces);
        if is_watertight
            && topology.orientable
            && let Some(apex) = surface.positions.first()
        {
            topology.volume = Some(orientation.volume(&surface, surface.faces(), apex.as_dvec3()));
        }
        topology
    }

    /// From V - E + F = 2(C - G) - B.
    fn genus_from_counts(&self) -> Option<i64> {
        let is_manifold = self.non_manifold_edges == 0 && self.non_manifold_vertices == 0;
        if !is_manifold || !self.orientable {
            return None;
        }
        Some(self.components as i64 - (self.euler + self.boundary_loops as i64) / 2)
    }

    fn count_vertices(&mut self, surface: &NeighborMesh, fans: &Labels) {
        let mut first_fans = vec![None; surface.vertices().len()];
        let mut has_several_fans = vec![false; first_fans.len()];
        for corner in surface.proper_faces().flat_map(FaceId::sides) {
            let vertex = surface.tails[corner];
            let fan = fans.of[corner];
            let first_fan = *first_fans[vertex].get_or_insert(fan);
            has_several_fans[vertex] |= fan != first_fan;
        }
        self.vertices = first_fans.iter().flatten().count();
        for vertex in surface.vertices().filter(|&vertex| has_several_fans[vertex]) {
            self.non_manifold_vertices += 1;
            if self.non_manifold_vertices <= EXAMPLES {
                self.offenders.non_manifold_vertices.push(file_coordinates(surface, vertex));
            }
        }
    }

    /// Returns whether every edge has an even number of faces, so that there is an inside.
    fn count_edges(&mut self, surface: &NeighborMesh, fans: &Labels) -> bool {
        let mut boundary_links = Vec::new();
        let mut is_watertight = true;
        for half_edge in surface.edges() {
            let record = |count: &mut usize, examples: &mut Vec<[[f64; 3]; 2]>| {
                *count += 1;
                if *count <= EXAMPLES {
                    examples.push(surface.ends(half_edge).map(|vertex| file_coordinates(surface, vertex)));
                }
            };
            self.edges += 1;
            let faces = surface.ring(half_edge).count();
            is_watertight &= faces.is_multiple_of(2);
            match faces {
                1 => {
                    boundary_links.push([fans.of[half_edge], fans.of[half_edge.next()]]);
                    record(&mut self.boundary_edges, &mut self.offenders.boundary_edges);
                }
                2 if surface.are_opposed(half_edge, surface.siblings[half_edge]) => {}
                2 => record(&mut self.misoriented_edges, &mut self.offenders.misoriented_edges),
                _ => record(&mut self.non_manifold_edges, &mut self.offenders.non_manifold_edges),
            }
        }
        self.boundary_loops = count_loops(&boundary_links, fans.count);
        is_watertight
    }
}

fn file_coordinates(surface: &NeighborMesh, vertex: VertexId) -> [f64; 3] {
    (surface.source.origin + surface.position(vertex).as_dvec3()).to_array()
}

fn count_components(surface: &NeighborMesh) -> usize {
    let components = surface.components();
    count_distinct(surface.proper_faces().map(|face| components[face]), components.len())
}

/// The number of connected sets among boundary edges, each of which is given by the fans at its ends.
fn count_loops(links: &[[u32; 2]], fans: usize) -> usize {
    let mut loops = DisjointSets::new(fans);
    for &[tail, head] in links {
        loops.merge(tail, head);
    }
    let loops = loops.into_labels();
    count_distinct(links.iter().map(|&[tail, _]| loops.of[tail as usize]), loops.count)
}

/// How many different labels there are, all of which are below `limit`.
fn count_distinct(labels: impl Iterator<Item = u32>, limit: usize) -> usize {
    let mut is_seen = vec![false; limit];
    let mut count = 0;
    for label in labels {
        count += usize::from(!is_seen[label as usize]);
        is_seen[label as usize] = true;
    }
    count
}
