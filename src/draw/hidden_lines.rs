//! Hidden-line removal: each segment is clipped against every facet that may lie in front of it.

use super::facets::{Facet, bounds, edge_planes};
use super::occlusion::{GRAIN, Occluders, may_hide};
use super::tolerance::TOLERANCE;
use crate::math::{DAabb, Side, parallel};
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

/// A span beside a hidden one is hidden too if it has fewer pixels than this.
const SHORTEST_VISIBLE: f64 = 25.0 * TOLERANCE;
/// The planes of edges allow for rounding alone: a silhouette may stand out from the face before it by a mere sliver.
const EDGE_TOLERANCE: f64 = 1e-6;

/// A part of a segment that is all visible or all hidden.
pub(super) struct LineSpan {
    pub ends: [DVec2; 2],
    pub is_hidden: bool,
}

/// The spans of one segment, in order.
pub(super) type LineSpans = SmallVec<LineSpan, 1>;

/// A part of a segment, in pixels from its start.
#[derive(Clone, Copy)]
struct LineInterval {
    start: f64,
    end: f64,
}

type LineIntervals = SmallVec<LineInterval, 4>;

/// A segment in picture space, with its direction and length on the page.
struct PictureSegment {
    ends: [DVec3; 2],
    start: DVec2,
    direction: DVec2,
    length: f64,
}

/// Divides each segment into its visible and hidden spans.
pub(super) fn divide_all(segments: &[[DVec3; 2]], occluders: &Occluders) -> Vec<LineSpans> {
    parallel::map_slice(segments, GRAIN, |&ends| PictureSegment::new(ends).divide(occluders))
}

impl PictureSegment {
    fn new(ends: [DVec3; 2]) -> Self {
        let (direction, length) = (ends[1] - ends[0]).truncate().normalize_and_length();
        Self { ends, start: ends[0].truncate(), direction, length }
    }

    fn divide(&self, occluders: &Occluders) -> LineSpans {
        let mut spans = LineSpans::new();
        let mut add_span = |start: f64, end: f64, is_hidden: bool| {
            if start < end {
                spans.push(LineSpan { ends: [self.point_at(start), self.point_at(end)], is_hidden });
            }
        };
        let mut hidden_start = 0.0;
        for visible in self.visible_intervals(occluders) {
            add_span(hidden_start, visible.start, true);
            add_span(visible.start, visible.end, false);
            hidden_start = visible.end;
        }
        add_span(hidden_start, self.length, true);
        spans
    }

    /// The far end is given exactly, so that it meets the next segment.
    fn point_at(&self, distance: f64) -> DVec2 {
        if distance >= self.length { self.ends[1].truncate() } else { self.start + self.direction * distance }
    }

    /// In order.
    fn visible_intervals(&self, occluders: &Occluders) -> LineIntervals {
        let own_bounds = bounds(&self.ends);
        let may_occlude = |aabb: &DAabb| may_hide(aabb, &own_bounds) && self.line_touches(aabb);
        let mut visible = LineIntervals::new();
        visible.push(LineInterval { start: 0.0, end: self.length });
        let mut query = occluders.bvh.query(&self.ends);
        while !visible.is_empty()
            && let Some(facet) = query.next(may_occlude)
        {
            if let Some(hidden) = self.interval_hidden_by(&occluders.facets[facet]) {
                visible = subtract(&visible, hidden);
            }
        }
        visible
    }

    /// Whether its line, however far it is extended, meets a box on the page.
    #[inline]
    fn line_touches(&self, aabb: &DAabb) -> bool {
        let normal = self.direction.perp();
        let half_width = aabb.size().truncate().dot(normal.abs()) / 2.0;
        let distance = (aabb.center().truncate() - self.start).dot(normal).abs();
        distance <= half_width + TOLERANCE
    }

    /// A facet hides no line that lies in its plane, such as its own edges, but does hide one straight behind those.
    fn interval_hidden_by(&self, facet: &Facet) -> Option<LineInterval> {
        let reaches_behind = |ends: &[DVec3; 2]| matches!(facet.plane.side(ends, TOLERANCE), Side::Front | Side::Both);
        if !reaches_behind(&self.ends) {
            return None;
        }
        let mut covered = self.ends;
        for plane in edge_planes(&facet.corners) {
            covered = plane.clip_segment(covered, EDGE_TOLERANCE)?;
        }
        if !reaches_behind(&covered) {
            return None;
        }
        let hidden = facet.plane.clip_segment(covered, TOLERANCE)?;
        let [start, end] = hidden.map(|point| (point.truncate() - self.start).dot(self.direction));
        Some(LineInterval { start, end })
    }
}

fn subtract(visible: &[LineInterval], hidden: LineInterval) -> LineIntervals {
    let mut rest = LineIntervals::new();
    for &LineInterval { start, end } in visible {
        let before = LineInterval { start, end: end.min(hidden.start) };
        let after = LineInterval { start: start.max(hidden.end), end };
        for part in [before, after] {
            if part.end - part.start >= SHORTEST_VISIBLE {
                rest.push(part);
            }
        }
    }
    rest
}
