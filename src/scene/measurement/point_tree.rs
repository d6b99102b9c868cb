//! The point of a mesh, or of some spheres or curves, that lies farthest in a direction.

use crate::math::{DAabb, parallel};
use crate::mesh::Mesh;
use crate::scene::description::exact::ExactShape;
use crate::scene::description::graph::SceneMesh;
use glam::{DVec3, Vec4};
use std::ops::Range;

/// A mesh's points are sorted into a tree once they have been scanned this often.
const SCANS_BEFORE_SORTING: u32 = 40;
const LEAF_POINTS: usize = 16;
const POINTS_PER_TASK: usize = 1 << 16;

/// The largest dot product of `direction` with a point of a box.
pub(super) fn box_support(bounds: DAabb, direction: DVec3) -> f64 {
    if bounds.is_empty() {
        f64::NEG_INFINITY
    } else {
        (bounds.min * direction).max(bounds.max * direction).element_sum()
    }
}

/// The box around a centre and a radius.
pub(super) fn ball_bounds(ball: Vec4) -> DAabb {
    let center = ball.truncate().as_dvec3();
    DAabb { min: center - f64::from(ball.w), max: center + f64::from(ball.w) }
}

/// The positions that a mesh's triangles use, or the balls whose hull is that of its spheres or curves.
pub(super) struct PointTree {
    /// Each has a radius, which is 0 for a vertex.
    points: Vec<Vec4>,
    /// Once sorted, a balanced tree over halves of `points`: the children of box `n` are `2n + 1` and `2n + 2`.
    boxes: Vec<DAabb>,
    scans: u32,
}

struct Subtree<'a> {
    points: &'a [Vec4],
    index: usize,
    /// The support of its box.
    bound: f64,
}

impl PointTree {
    pub fn new(stored: &SceneMesh) -> Self {
        Self::of_picked(stored, &|_| true)
    }

    /// Of the triangles, spheres or segments whose indices are picked.
    pub fn of_picked(stored: &SceneMesh, is_picked: &impl Fn(usize) -> bool) -> Self {
        let points = match &stored.exact {
            Some(exact) => Self::balls(exact, is_picked),
            None => Self::vertices(&stored.mesh, is_picked),
        };
        Self { points, boxes: Vec::new(), scans: 0 }
    }

    fn balls(exact: &ExactShape, is_picked: &impl Fn(usize) -> bool) -> Vec<Vec4> {
        let mut balls = Vec::with_capacity(exact.points().len());
        for end in (0..exact.len()).filter(|&index| is_picked(index)).flat_map(|index| exact.ends(index)) {
            if balls.last() != Some(&end) {
                balls.push(end);
            }
        }
        balls
    }

    fn vertices(mesh: &Mesh, is_picked: &impl Fn(usize) -> bool) -> Vec<Vec4> {
        let mut is_used = vec![false; mesh.positions.len()];
        for (index, triangle) in mesh.triangles.iter().enumerate() {
            if is_picked(index) {
                for &vertex in triangle {
                    is_used[vertex as usize] = true;
                }
            }
        }
        mesh.positions.iter().zip(is_used).filter_map(|(point, is_used)| is_used.then_some(point.extend(0.0))).collect()
    }

    /// The largest dot product, or any lower number if that is not above `floor`.
    pub fn support(&mut self, direction: DVec3, floor: f64) -> f64 {
        self.scans = self.scans.saturating_add(1);
        if self.scans == SCANS_BEFORE_SORTING {
            self.boxes = vec![DAabb::EMPTY; 2 * self.points.len().div_ceil(LEAF_POINTS).next_power_of_two()];
            Self::sort(&mut self.points, 0, &mut self.boxes);
        }
        self.search(&self.points, 0, direction, floor)
    }

    fn sort(points: &mut [Vec4], index: usize, boxes: &mut [DAabb]) {
        boxes[index] = points.iter().copied().map(ball_bounds).fold(DAabb::EMPTY, DAabb::join);
        if points.len() > LEAF_POINTS {
            let axis = boxes[index].size().max_position();
            let middle = points.len() / 2;
            points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]));
            Self::sort(&mut points[..middle], 2 * index + 1, boxes);
            Self::sort(&mut points[middle..], 2 * index + 2, boxes);
        }
    }

    fn search(&self, points: &[Vec4], index: usize, direction: DVec3, floor: f64) -> f64 {
        if self.boxes.is_empty() || points.len() <= LEAF_POINTS {
            let length = direction.length();
            let reach = |point: &Vec4| point.truncate().as_dvec3().dot(direction) + f64::from(point.w) * length;
            let scan = |run: Range<usize>| points[run].iter().map(reach).fold(f64::NEG_INFINITY, f64::max);
            if points.len() <= POINTS_PER_TASK {
                return scan(0..points.len());
            }
            return parallel::map_ranges(points.len(), POINTS_PER_TASK, scan)
                .into_iter()
                .fold(f64::NEG_INFINITY, f64::max);
        }
        let subtree =
            |points, index: usize| Subtree { points, index, bound: box_support(self.boxes[index], direction) };
        let (low, high) = points.split_at(points.len() / 2);
        let mut halves = [subtree(low, 2 * index + 1), subtree(high, 2 * index + 2)];
        if halves[1].bound.total_cmp(&halves[0].bound).is_gt() {
            halves.reverse();
        }
        let mut best = f64::NEG_INFINITY;
        for half in halves {
            let floor = best.max(floor);
            if half.bound > floor {
                best = best.max(self.search(half.points, half.index, direction, floor));
            }
        }
        best
    }
}
