//! Where an edge should collapse to, and the error of that.

use super::quadric::Quadric;
use crate::math::area_vector;
use crate::mesh::{HalfEdgeId, HalfEdgeMesh, VertexId};
use foldhash::HashMap;
use glam::{DVec3, Vec3};

/// How much more it counts to move a feature than to move the surface.
const FEATURE_WEIGHT: f64 = 4.0;

/// How a vertex may move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum VertexKind {
    /// It is on no feature edge, and may go anywhere.
    Smooth,
    /// One feature curve runs through it, and it may only merge into a neighbour on that.
    OnFeature,
    /// Feature curves end or meet at it, so it stays.
    Corner,
    /// It stays, so that no gap opens.
    OnCut,
}

/// The best way to collapse an edge.
pub(super) struct Contraction {
    pub kept: VertexId,
    pub position: Vec3,
    pub cost: f32,
}

/// What each vertex has come to stand for.
pub(super) struct QuadricMetric {
    /// Quadrics are taken about this point, to keep their sums precise.
    center: DVec3,
    /// The distance from each vertex to its share of the original faces.
    face_quadrics: Vec<Quadric>,
    /// The same for the feature edges, of the vertices that are on some.
    feature_quadrics: HashMap<VertexId, Quadric>,
    kinds: Vec<VertexKind>,
}

impl QuadricMetric {
    /// Also returns each face's unit normal, or zero if it has no area.
    pub fn new(surface: &HalfEdgeMesh, center: DVec3) -> (Self, Vec<Vec3>) {
        let vertices = surface.positions.len();
        let mut metric = Self {
            center,
            face_quadrics: vec![Quadric::default(); vertices],
            feature_quadrics: HashMap::default(),
            kinds: vec![VertexKind::Smooth; vertices],
        };
        let normals = metric.add_faces(surface);
        metric.add_feature_edges(surface);
        for cut in &surface.cut_vertices {
            metric.kinds[cut.vertex] = VertexKind::OnCut;
        }
        (metric, normals)
    }

    fn add_faces(&mut self, surface: &HalfEdgeMesh) -> Vec<Vec3> {
        let mut normals = Vec::with_capacity(surface.tails.len() / 3);
        for face in surface.faces() {
            let triangle = surface.triangle(face.sides()[0]);
            let (normal, area) = area_vector(&triangle).normalize_and_length();
            for (corner, point) in face.sides().into_iter().zip(triangle) {
                self.face_quadrics[surface.tail(corner)] += Quadric::of_plane(point - self.center, normal, area);
            }
            normals.push(if area > 0.0 { normal.as_vec3() } else { Vec3::ZERO });
        }
        normals
    }

    fn add_feature_edges(&mut self, surface: &HalfEdgeMesh) {
        let mut feature_degrees = vec![0_u8; self.kinds.len()];
        for half_edge in surface.edges().filter(|&half_edge| surface.is_feature_edge(half_edge)) {
            let [tail, head, _] = surface.triangle(half_edge);
            let (direction, length) = (head - tail).normalize_and_length();
            let quadric = Quadric::of_line(tail - self.center, direction, length);
            for vertex in [surface.tail(half_edge), surface.head(half_edge)] {
                *self.feature_quadrics.entry(vertex).or_default() += quadric;
                feature_degrees[vertex] = feature_degrees[vertex].saturating_add(1);
            }
        }
        for (kind, degree) in self.kinds.iter_mut().zip(feature_degrees) {
            *kind = match degree {
                0 => VertexKind::Smooth,
                2 => VertexKind::OnFeature,
                _ => VertexKind::Corner,
            };
        }
    }

    #[inline]
    pub fn kind(&self, vertex: VertexId) -> VertexKind {
        self.kinds[vertex]
    }

    /// `None` if neither end may go.
    pub fn best_contraction(&self, surface: &HalfEdgeMesh, half_edge: HalfEdgeId) -> Option<Contraction> {
        let tail = surface.tail(half_edge);
        let head = surface.head(half_edge);
        if let Some(position) = self.optimal_position(surface, tail, head) {
            return Some(Contraction { kept: tail, position, cost: self.cost(tail, head, position) });
        }
        let into_tail = self.contraction_into_end(surface, half_edge, tail, head);
        let into_head = self.contraction_into_end(surface, half_edge, head, tail);
        [into_tail, into_head].into_iter().flatten().min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// The point of least error, if both ends are free to go there and it is near them.
    #[inline]
    fn optimal_position(&self, surface: &HalfEdgeMesh, tail: VertexId, head: VertexId) -> Option<Vec3> {
        if self.kinds[tail] != VertexKind::Smooth || self.kinds[head] != VertexKind::Smooth {
            return None;
        }
        let quadric = self.face_quadrics[tail] + self.face_quadrics[head];
        let position = (quadric.minimum() + self.center).as_vec3();
        let from = surface.position(tail);
        let to = surface.position(head);
        // Planes that are nearly parallel may meet far away, where a vertex would stand out as a spike.
        let is_near = position.distance_squared(from.midpoint(to)) <= from.distance_squared(to);
        is_near.then_some(position)
    }

    /// The contraction in which the end `kept` stays where it is.
    #[inline]
    fn contraction_into_end(
        &self,
        surface: &HalfEdgeMesh,
        half_edge: HalfEdgeId,
        kept: VertexId,
        removed: VertexId,
    ) -> Option<Contraction> {
        let may_be_removed = match self.kinds[removed] {
            VertexKind::Smooth => true,
            VertexKind::OnFeature => surface.is_feature_edge(half_edge),
            VertexKind::Corner | VertexKind::OnCut => false,
        };
        if !may_be_removed {
            return None;
        }
        let position = surface.position(kept);
        Some(Contraction { kept, position, cost: self.cost(kept, removed, position) })
    }

    /// The worse of the errors for the two ends. Their sum would let a large flat region swallow a small detail.
    fn cost(&self, kept: VertexId, removed: VertexId, position: Vec3) -> f32 {
        let point = position.as_dvec3() - self.center;
        let mut error = self.face_quadrics[kept].error(point).max(self.face_quadrics[removed].error(point));
        if self.kinds[removed] == VertexKind::OnFeature {
            error = error.max(FEATURE_WEIGHT * self.feature_quadrics[&removed].error(point));
        }
        // The root keeps the costs of tiny and huge meshes within the range of `f32`.
        error.sqrt() as f32
    }

    /// Lets one vertex stand for all that another did.
    pub fn merge(&mut self, removed: VertexId, kept: VertexId) {
        self.face_quadrics[kept] = self.face_quadrics[kept] + self.face_quadrics[removed];
        if self.kinds[removed] == VertexKind::OnFeature {
            let inherited = self.feature_quadrics[&removed];
            *self.feature_quadrics.entry(kept).or_default() += inherited;
        }
    }
}
