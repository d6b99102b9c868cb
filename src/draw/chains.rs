//! Chaining segments into polylines, along which dashes run on and a plotter's pen stays down.

use super::tolerance::TOLERANCE;
use foldhash::{HashMap, HashSet};
use glam::{DVec2, I64Vec2};
use smallvec::SmallVec;

/// Looking at every spoke of a huge fan, for each of them, would take quadratic time.
const MOST_CHOICES: usize = 8;

/// Joins segments that share an end, going on as straight as possible. Repeated segments are drawn once.
pub(super) fn join(segments: &[[DVec2; 2]]) -> Vec<Vec<DVec2>> {
    let mut graph = SegmentGraph::new(segments);
    let mut polylines = Vec::new();
    for segment in 0..segments.len() {
        if graph.is_unused[segment] {
            polylines.push(graph.take_polyline_through(segment));
        }
    }
    polylines
}

/// The nearest point of a fine grid. Ends that share it count as one.
fn snap(point: DVec2) -> I64Vec2 {
    (point / TOLERANCE + 0.5).as_i64vec2()
}

/// The end of a segment that is not at a point.
fn far_end([from, to]: [DVec2; 2], point: I64Vec2) -> DVec2 {
    if snap(from) == point { to } else { from }
}

struct SegmentGraph<'a> {
    segments: &'a [[DVec2; 2]],
    segments_at: HashMap<I64Vec2, SmallVec<u32, 4>>,
    is_unused: Vec<bool>,
}

impl<'a> SegmentGraph<'a> {
    /// Leaves out the segments that have no length or that repeat an earlier one.
    fn new(segments: &'a [[DVec2; 2]]) -> Self {
        let mut graph = Self { segments, segments_at: HashMap::default(), is_unused: vec![false; segments.len()] };
        let mut seen = HashSet::default();
        for (index, segment) in segments.iter().enumerate() {
            let [from, to] = segment.map(snap);
            if from == to || seen.contains(&[to, from]) || !seen.insert([from, to]) {
                continue;
            }
            graph.is_unused[index] = true;
            for end in [from, to] {
                graph.segments_at.entry(end).or_default().push(index as u32);
            }
        }
        graph
    }

    fn take_polyline_through(&mut self, segment: usize) -> Vec<DVec2> {
        self.is_unused[segment] = false;
        let mut points = self.segments[segment].to_vec();
        for _both_ends in 0..2 {
            while let [.., before, end] = points[..]
                && let Some(next) = self.take_straightest(before, end)
            {
                points.push(next);
            }
            points.reverse();
        }
        points
    }

    /// Uses up a segment that goes on from `end`, and returns its other end.
    fn take_straightest(&mut self, before: DVec2, end: DVec2) -> Option<DVec2> {
        let joint = snap(end);
        let choices = self.segments_at.get_mut(&joint)?;
        while choices.last().is_some_and(|&last| !self.is_unused[last as usize]) {
            choices.pop();
        }
        let straightness = |segment: usize| {
            let direction = (far_end(self.segments[segment], joint) - end).normalize();
            direction.dot(end - before)
        };
        let latest = choices.iter().rev().take(MOST_CHOICES).map(|&segment| segment as usize);
        let unused = latest.filter(|&segment| self.is_unused[segment]);
        let straightest = unused.max_by(|&a, &b| straightness(a).total_cmp(&straightness(b)))?;
        self.is_unused[straightest] = false;
        Some(far_end(self.segments[straightest], joint))
    }
}
