//! Finding the points in a box.

use crate::math::DAabb;
use glam::DVec3;

const LEAF_POINTS: usize = 8;

/// Numbered points in a balanced tree: the middle point of each range splits the rest along its axis.
pub struct KdTree(Vec<Entry>);

struct Entry {
    point: DVec3,
    number: usize,
    axis: usize,
}

impl KdTree {
    /// The points are numbered from 0.
    pub fn new(points: impl Iterator<Item = DVec3>) -> Self {
        let mut entries: Vec<_> = points.enumerate().map(|(number, point)| Entry { point, number, axis: 0 }).collect();
        sort(&mut entries);
        Self(entries)
    }

    /// Visits the number of each point within a box.
    pub fn visit(&self, bounds: DAabb, visit: &mut dyn FnMut(usize)) {
        search(&self.0, bounds, visit);
    }
}

fn sort(entries: &mut [Entry]) {
    if entries.len() <= LEAF_POINTS {
        return;
    }
    let axis = DAabb::around(entries.iter().map(|entry| entry.point)).size().max_position();
    let by_axis = |a: &Entry, b: &Entry| a.point[axis].total_cmp(&b.point[axis]);
    let (low, middle, high) = entries.select_nth_unstable_by(entries.len() / 2, by_axis);
    middle.axis = axis;
    sort(low);
    sort(high);
}

fn search(entries: &[Entry], bounds: DAabb, visit: &mut dyn FnMut(usize)) {
    let mut test = |entry: &Entry| {
        if bounds.contains(DAabb { min: entry.point, max: entry.point }) {
            visit(entry.number);
        }
    };
    if entries.len() <= LEAF_POINTS {
        return entries.iter().for_each(test);
    }
    let middle = entries.len() / 2;
    let Entry { point, axis, .. } = entries[middle];
    test(&entries[middle]);
    if bounds.min[axis] <= point[axis] {
        search(&entries[..middle], bounds, visit);
    }
    if bounds.max[axis] >= point[axis] {
        search(&entries[middle + 1..], bounds, visit);
    }
}
