//! The loop that collapses edges.
//!
//! It works in rounds instead of with a heap: all costs are brought up to date in parallel, and then the cheapest
//! edges that do not touch each other are collapsed in the order of memory.

use super::candidates::{BLOCKED, FaceCosts, cheapest};
use super::collapse::EdgeCollapse;
use super::cost::{Contraction, QuadricMetric, VertexKind};
use super::fitting::OriginalVertex;
use super::interpolation::WedgeValues;
use crate::math::parallel;
use crate::mesh::{HalfEdgeId, HalfEdgeMesh, Mesh, VertexId};
use glam::{DVec3, Vec2, Vec3};

/// The fewest faces that are worth a task.
const GRAIN: usize = 1 << 9;
/// Costs are means, which the largest errors exceed, but not by more than this factor.
const MOST_ERROR_PER_COST: f64 = 8.0;

/// What the current round has done to a vertex, from the least on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum VertexChange {
    None,
    NeighborMoved,
    Moved,
}

/// A vertex that has gone, and the one that it went into.
struct VertexMerge {
    removed: VertexId,
    kept: VertexId,
}

pub(super) struct Simplifier {
    surface: HalfEdgeMesh,
    metric: QuadricMetric,
    /// Of each face, before any collapse.
    original_normals: Vec<Vec3>,
    changes: Vec<VertexChange>,
    /// In order.
    merges: Vec<VertexMerge>,
    highest_cost: f32,
}

impl Simplifier {
    /// `center` is a point in the middle of the surface.
    pub fn new(surface: HalfEdgeMesh, center: DVec3) -> Self {
        let (metric, original_normals) = QuadricMetric::new(&surface, center);
        let changes = vec![VertexChange::Moved; surface.positions.len()];
        Self { surface, metric, original_normals, changes, merges: Vec::new(), highest_cost: 0.0 }
    }

    pub fn into_mesh(self) -> Mesh {
        self.surface.into_mesh()
    }

    /// Every vertex, by its number. To be called before any collapse.
    pub fn sample_surface(&self) -> Vec<OriginalVertex> {
        let sample = |vertex: VertexId| {
            let face = self.surface.vertex_half_edges[vertex].face();
            OriginalVertex {
                position: self.surface.position(vertex),
                normal: self.original_normals[face],
                near: vertex,
            }
        };
        self.surface.vertices().map(sample).collect()
    }

    /// Moves the smooth vertices so that the surface passes closer to those that [`Self::sample_surface`] gave.
    pub fn fit_to(&mut self, mut samples: Vec<OriginalVertex>) {
        for merge in self.merges.iter().rev() {
            samples[merge.removed].near = samples[merge.kept].near;
        }
        let most_distance = MOST_ERROR_PER_COST * f64::from(self.highest_cost);
        let is_smooth = |&vertex: &VertexId| self.metric.kind(vertex) == VertexKind::Smooth;
        let free: Vec<_> = self.surface.vertices().filter(is_smooth).collect();
        let positions = self.surface.fitted_positions(&free, &samples, most_distance);
        for (vertex, position) in free.into_iter().zip(positions) {
            let folds_over = self.surface.outgoing(vertex).any(|corner| self.would_fold_over(corner, position));
            if !folds_over {
                self.surface.positions[vertex] = position;
            }
        }
    }

    /// Collapses edges until no more than `target` faces are left, or no more may be collapsed.
    pub fn reduce_to(&mut self, target: usize) {
        let mut table: Vec<_> = self.surface.faces().map(|face| FaceCosts { face, costs: [BLOCKED; 3] }).collect();
        while table.len() > target {
            parallel::for_each_mut(&mut table, GRAIN, |_, row| self.update_costs(row));
            self.changes.fill(VertexChange::None);
            let candidates = cheapest(&table, table.len() - target);
            if candidates.is_empty() {
                return;
            }
            self.collapse_candidates(&candidates, &mut table, target);
            table.retain(|row| self.surface.has_face(row.face));
        }
    }

    fn update_costs(&self, row: &mut FaceCosts) {
        for (half_edge, cost) in row.face.sides().into_iter().zip(&mut row.costs) {
            let is_stale = match self.change_at(half_edge) {
                VertexChange::None => false,
                // Its cost is the same, but what stood in its way may have gone.
                VertexChange::NeighborMoved => *cost == BLOCKED,
                VertexChange::Moved => true,
            };
            if is_stale {
                *cost = self.cost(half_edge);
            }
        }
    }

    /// Only one half of each edge is ever tried.
    fn cost(&self, half_edge: HalfEdgeId) -> f32 {
        if !self.surface.is_canonical(half_edge) {
            return BLOCKED;
        }
        self.metric.best_contraction(&self.surface, half_edge).map_or(BLOCKED, |contraction| contraction.cost)
    }

    /// The most that has happened to an end of a half-edge.
    fn change_at(&self, half_edge: HalfEdgeId) -> VertexChange {
        let at_tail = self.changes[self.surface.tail(half_edge)];
        let at_head = self.changes[self.surface.head(half_edge)];
        at_tail.max(at_head)
    }

    fn collapse_candidates(&mut self, candidates: &[u32], table: &mut [FaceCosts], target: usize) {
        let mut faces = table.len();
        for &candidate in candidates {
            if faces <= target {
                return;
            }
            let row = &mut table[candidate as usize / 3];
            let place = candidate as usize % 3;
            let half_edge = row.face.sides()[place];
            let has_its_cost =
                self.surface.has_half_edge(half_edge) && self.change_at(half_edge) != VertexChange::Moved;
            if has_its_cost && let Some(removed_faces) = self.try_collapse(half_edge) {
                faces -= removed_faces;
            }
            row.costs[place] = BLOCKED;
        }
    }

    /// Returns how many faces have gone, or `None` if the edge may not be collapsed.
    fn try_collapse(&mut self, half_edge: HalfEdgeId) -> Option<usize> {
        let Contraction { kept, position, cost } = self.metric.best_contraction(&self.surface, half_edge)?;
        let collapse = self.surface.prepare_collapse(half_edge, kept)?;
        if self.would_join_cuts(&collapse) {
            return None;
        }
        let wedges = self.surface.wedges_after(&collapse)?;
        let kept_wedge = wedges[0];
        let kept_moves = position != self.surface.position(kept);
        let values =
            if kept_moves { self.surface.values_under(&collapse, position.as_dvec3()) } else { WedgeValues::default() };

        let would_harm = |corner: HalfEdgeId, wedge: u32| {
            collapse.keeps_face_of(corner)
                && (self.would_fold_over(corner, position) || self.would_mirror_texture(corner, wedge, values.uv))
        };
        if collapse.removed_star.iter().zip(&wedges).any(|(&corner, &wedge)| would_harm(corner, wedge)) {
            return None;
        }
        if kept_moves && collapse.kept_star.iter().any(|&corner| would_harm(corner, kept_wedge)) {
            return None;
        }

        self.surface.collapse(&collapse, position, &wedges);
        self.surface.set_values(kept_wedge, values);
        self.record_merge(collapse.removed, kept);
        self.highest_cost = self.highest_cost.max(cost);
        Some(collapse.halves().count())
    }

    #[inline]
    fn would_fold_over(&self, corner: HalfEdgeId, position: Vec3) -> bool {
        self.surface.would_fold_over(corner, position.as_dvec3(), self.original_normals[corner.face()])
    }

    /// For a corner that takes on a wedge, whose texture coordinates may change too.
    #[inline]
    fn would_mirror_texture(&self, corner: HalfEdgeId, wedge: u32, new_uv: Option<Vec2>) -> bool {
        let Some(&wedge_uv) = self.surface.attributes.uvs.get(wedge as usize) else { return false };
        self.surface.would_mirror_texture(corner, new_uv.unwrap_or(wedge_uv))
    }

    /// Whether a collapse might make an edge that lies on one across a cut, and so joins what was apart.
    fn would_join_cuts(&self, collapse: &EdgeCollapse) -> bool {
        if self.surface.cut_vertices.is_empty() {
            return false;
        }
        for neighbor in self.surface.neighbors(collapse.removed) {
            let is_apex = collapse.halves().any(|half| self.surface.apex(half) == neighbor);
            let gains_edge = neighbor != collapse.kept && !is_apex;
            if gains_edge && self.may_be_joined_across_cut(collapse.kept, neighbor) {
                return true;
            }
        }
        false
    }

    /// Whether an edge may lie between the places of two vertices already, by way of a copy of one of them.
    fn may_be_joined_across_cut(&self, a: VertexId, b: VertexId) -> bool {
        let is_on_cut = |vertex| self.metric.kind(vertex) == VertexKind::OnCut;
        match (is_on_cut(a), is_on_cut(b)) {
            (false, false) => false,
            (false, true) => self.has_neighbor_at(a, self.surface.position(b)),
            (true, false) => self.has_neighbor_at(b, self.surface.position(a)),
            (true, true) => true,
        }
    }

    fn has_neighbor_at(&self, vertex: VertexId, position: Vec3) -> bool {
        self.surface.neighbors(vertex).any(|neighbor| self.surface.position(neighbor) == position)
    }

    fn record_merge(&mut self, removed: VertexId, kept: VertexId) {
        self.merges.push(VertexMerge { removed, kept });
        self.metric.merge(removed, kept);
        for neighbor in self.surface.neighbors(kept) {
            self.changes[neighbor] = self.changes[neighbor].max(VertexChange::NeighborMoved);
        }
        self.changes[kept] = VertexChange::Moved;
    }
}
