//! The point of a mesh that lies farthest in a direction.

use crate::math::DAabb;
use crate::mesh::Mesh;
use glam::{DVec3, Vec3};

/// A mesh's points are sorted into a tree once they have been scanned this often.
const SCANS_BEFORE_SORTING: u32 = 40;
const LEAF_POINTS: usize = 16;

/// The largest dot product of `direction` with a point of a box.
pub(super) fn box_support(bounds: DAabb, direction: DVec3) -> f64 {
    if bounds.is_empty() {
        f64::NEG_INFINITY
    } else {
        (bounds.min * direction).max(bounds.max * direction).element_sum()
    }
}

/// The positions that a mesh's triangles use.
pub(super) struct PointTree {
    points: Vec<Vec3>,
    /// Once sorted, a balanced tree over halves of `points`: the children of box `n` are `2n + 1` and `2n + 2`.
    boxes: Vec<DAabb>,
    scans: u32,
}

struct Subtree<'a> {
    points: &'a [Vec3],
    index: usize,
    /// The support of its box.
    bound: f64,
}

impl PointTree {
    pub fn new(mesh: &Mesh) -> Self {
        Self::of_triangles(mesh, &|_| true)
    }

    /// Of the triangles whose indices are picked.
    pub fn of_triangles(mesh: &Mesh, is_picked: &impl Fn(usize) -> bool) -> Self {
        let mut is_used = vec![false; mesh.positions.len()];
        for (index, triangle) in mesh.triangles.iter().enumerate() {
            if is_picked(index) {
                for &vertex in triangle {
                    is_used[vertex as usize] = true;
                }
            }
        }
        let points = mesh.positions.iter().zip(is_used).filter_map(|(&point, is_used)| is_used.then_some(point));
        Self { points: points.collect(), boxes: Vec::new(), scans: 0 }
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

    fn sort(points: &mut [Vec3], index: usize, boxes: &mut [DAabb]) {
        boxes[index] = DAabb::around(points.iter().map(|point| point.as_dvec3()));
        if points.len() > LEAF_POINTS {
            let axis = boxes[index].size().max_position();
            let middle = points.len() / 2;
            points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]));
            Self::sort(&mut points[..middle], 2 * index + 1, boxes);
            Self::sort(&mut points[middle..], 2 * index + 2, boxes);
        }
    }

    fn search(&self, points: &[Vec3], index: usize, direction: DVec3, floor: f64) -> f64 {
        if self.boxes.is_empty() || points.len() <= LEAF_POINTS {
            return points.iter().map(|point| point.as_dvec3().dot(direction)).fold(f64::NEG_INFINITY, f64::max);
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
