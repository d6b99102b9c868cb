//! What the three levels of one node make of a region.

use super::node::{CHILDREN, NodePlanes};
use super::region::CellRegion;

/// Levels of planes, of which a node holds three.
const DEFAULT_MAX_DEPTH: u32 = 72;
/// No knob makes a tree deeper than this, so that the builder's recursion is bounded.
const DEEPEST: u32 = 192;

/// The levels of planes that a tree may have, given those that were asked for.
pub(super) fn max_depth(wanted: Option<u32>) -> u32 {
    wanted.unwrap_or(DEFAULT_MAX_DEPTH).min(DEEPEST)
}

#[derive(Default)]
pub(super) struct NodeSplit {
    pub planes: NodePlanes,
    /// The regions between the planes that hold anything. A region that is yet to be split waits in the place of the
    /// first child that may come of it.
    pub regions: [Option<CellRegion>; CHILDREN],
}

impl NodeSplit {
    /// The region that the plane with some number would split, if that holds anything.
    pub fn region_of(&mut self, number: usize) -> Option<&mut CellRegion> {
        self.regions[first_child(number)].as_mut()
    }

    /// Replaces the region of the plane with some number by its halves.
    pub fn set_halves(&mut self, number: usize, [low, high]: [Option<CellRegion>; 2]) {
        self.regions[first_child(2 * number)] = low;
        self.regions[first_child(2 * number + 1)] = high;
    }
}

/// The lowest child under a number of the node's heap.
fn first_child(number: usize) -> usize {
    let children_under_it = CHILDREN >> number.ilog2();
    number * children_under_it - CHILDREN
}
