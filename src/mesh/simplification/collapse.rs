//! Collapsing an edge of a half-edge mesh into one of its ends.

use crate::mesh::{HalfEdgeId, HalfEdgeMesh, VertexId};
use glam::Vec3;
use smallvec::SmallVec;

/// Edges at vertices with more faces than this wait until others have gone, or a huge fan would take quadratic time.
const MOST_FACES: usize = 64;

/// The half-edges that leave a vertex.
type Star = SmallVec<HalfEdgeId, 16>;

/// A wedge for each half-edge of a [`Star`].
pub(super) type StarWedges = SmallVec<u32, 16>;

/// An edge that is to shrink to a point, and what lies around it.
pub(super) struct EdgeCollapse {
    half_edge: HalfEdgeId,
    twin: Option<HalfEdgeId>,
    pub removed: VertexId,
    pub kept: VertexId,
    pub removed_star: Star,
    pub kept_star: Star,
}

impl EdgeCollapse {
    /// The halves of the edge, whose faces vanish.
    pub fn halves(&self) -> impl Iterator<Item = HalfEdgeId> + use<> {
        std::iter::once(self.half_edge).chain(self.twin)
    }

    /// The corners at both ends.
    pub fn corners(&self) -> impl Iterator<Item = HalfEdgeId> {
        self.removed_star.iter().chain(&self.kept_star).copied()
    }

    /// Whether a corner's face is still there afterwards.
    pub fn keeps_face_of(&self, corner: HalfEdgeId) -> bool {
        self.halves().all(|half| half.face() != corner.face())
    }

    fn surviving_corners(&self) -> impl Iterator<Item = HalfEdgeId> {
        self.corners().filter(|&corner| self.keeps_face_of(corner))
    }
}

impl HalfEdgeMesh {
    /// Whether an edge is a boundary, a seam, or lies between two materials.
    #[inline]
    pub(super) fn is_feature_edge(&self, half_edge: HalfEdgeId) -> bool {
        let Some(twin) = self.twin(half_edge) else { return true };
        let slot = |half: HalfEdgeId| self.attributes.slot(half.face().index());
        self.is_seam(half_edge, twin) || slot(half_edge) != slot(twin)
    }

    /// The collapse of an edge into the end `kept`, unless it would change how the surface or its features connect.
    pub(super) fn prepare_collapse(&self, half_edge: HalfEdgeId, kept: VertexId) -> Option<EdgeCollapse> {
        let removed = if self.tail(half_edge) == kept { self.head(half_edge) } else { self.tail(half_edge) };
        let collapse = EdgeCollapse {
            half_edge,
            twin: self.twin(half_edge),
            removed,
            kept,
            removed_star: self.small_star(removed)?,
            kept_star: self.small_star(kept)?,
        };
        let is_legal = self.meets_link_condition(&collapse) && !self.merges_feature_edges(&collapse);
        is_legal.then_some(collapse)
    }

    fn small_star(&self, vertex: VertexId) -> Option<Star> {
        let star: Star = self.outgoing(vertex).take(MOST_FACES + 1).collect();
        (star.len() <= MOST_FACES).then_some(star)
    }

    /// The ends have no neighbours in common but those of the edge's faces (Dey et al., 1999).
    fn meets_link_condition(&self, collapse: &EdgeCollapse) -> bool {
        if let Some(twin) = collapse.twin {
            let would_degenerate = match (self.is_on_boundary(collapse.removed), self.is_on_boundary(collapse.kept)) {
                // The surface would be pinched at the new vertex.
                (true, true) => true,
                // A tetrahedron would be pressed flat.
                (false, false) => collapse.corners().count() <= 6,
                _ => false,
            };
            if would_degenerate || self.apex(collapse.half_edge) == self.apex(twin) {
                return false;
            }
        }
        let removed_ring: SmallVec<VertexId, 16> = self.neighbors(collapse.removed).collect();
        let shared = self.neighbors(collapse.kept).filter(|neighbor| removed_ring.contains(neighbor)).count();
        shared == collapse.halves().count()
    }

    /// Whether the other two edges of a vanishing face, which become one, are both features.
    fn merges_feature_edges(&self, collapse: &EdgeCollapse) -> bool {
        collapse.halves().any(|half| self.is_feature_edge(half.next()) && self.is_feature_edge(half.previous()))
    }

    /// The wedges that the corners at the removed end take on, unless one of them has none or a choice of two.
    pub(super) fn wedges_after(&self, collapse: &EdgeCollapse) -> Option<StarWedges> {
        collapse.removed_star.iter().map(|&corner| self.wedge_after(collapse, corner)).collect()
    }

    /// The wedge at the kept end that is on the same side of any seam as a corner at the removed end.
    fn wedge_after(&self, collapse: &EdgeCollapse, corner: HalfEdgeId) -> Option<u32> {
        let mut found = None;
        for half in collapse.halves() {
            let leaves_removed = self.tail(half) == collapse.removed;
            let at_removed = if leaves_removed { half } else { half.next() };
            let at_kept = if leaves_removed { half.next() } else { half };
            if self.wedge(at_removed) != self.wedge(corner) {
                continue;
            }
            let wedge = self.wedge(at_kept);
            if found.is_some_and(|other| other != wedge) {
                return None;
            }
            found = Some(wedge);
        }
        found
    }

    /// Removes the edge's faces and one of its ends, and moves the other. `wedges` come from [`Self::wedges_after`].
    pub(super) fn collapse(&mut self, collapse: &EdgeCollapse, position: Vec3, wedges: &[u32]) {
        for (&corner, &wedge) in collapse.removed_star.iter().zip(wedges) {
            self.tails[corner] = collapse.kept;
            self.attributes.triangles[corner.face()][corner.place()] = wedge;
        }
        for half in collapse.halves() {
            self.remove_face(half);
        }
        let on_boundary = collapse.surviving_corners().find(|&corner| self.twin(corner).is_none());
        let first = on_boundary.or_else(|| collapse.surviving_corners().next());
        self.vertex_half_edges[collapse.kept] = first.unwrap_or(HalfEdgeId::NONE);
        self.vertex_half_edges[collapse.removed] = HalfEdgeId::NONE;
        self.positions[collapse.kept] = position;
        debug_assert_eq!(self.outgoing(collapse.kept).count(), collapse.surviving_corners().count());
    }

    /// Removes the face of a half-edge that has shrunk to nothing, and joins what lay across its other two sides.
    fn remove_face(&mut self, half_edge: HalfEdgeId) {
        let apex = self.apex(half_edge);
        let from_apex = self.twins[half_edge.next()];
        let to_apex = self.twins[half_edge.previous()];
        if from_apex != HalfEdgeId::NONE {
            self.twins[from_apex] = to_apex;
        }
        if to_apex != HalfEdgeId::NONE {
            self.twins[to_apex] = from_apex;
        }
        if self.vertex_half_edges[apex] == half_edge.previous() {
            self.vertex_half_edges[apex] = from_apex;
        }
        for side in half_edge.face().sides() {
            self.tails[side] = VertexId::NONE;
        }
    }
}
