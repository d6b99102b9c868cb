//! The octree: a cube is split into eight for as long as that spares rays work.

use super::cost::NODE_COST;
use super::node::CHILDREN;
use super::node_split::{NodeSplit, max_depth};
use super::region::CellRegion;
use super::split_plane::SplitPlane;
use crate::accel::cells::input::BuildInput;

const DEFAULT_LEAF_SIZE: u32 = 12;

/// The octants of a region, unless it is best left as a leaf.
pub(super) fn split(input: &BuildInput, region: &CellRegion) -> Option<NodeSplit> {
    let max_depth = max_depth(input.options.max_depth.map(|levels| levels.saturating_mul(3)));
    let is_small = region.weight <= input.options.leaf_size.unwrap_or(DEFAULT_LEAF_SIZE) as f32;
    let side = region.bounds.size().max_element();
    if is_small || region.depth >= max_depth || side < 4.0 * region.padding {
        return None;
    }

    let center = region.bounds.center();
    let mut split = NodeSplit::default();
    for number in 1..CHILDREN {
        let axis = number.ilog2() as usize;
        let plane = SplitPlane::across(axis, center[axis], false);
        split.planes[number] = Some(plane);
        let parent = if number == 1 { Some(region) } else { split.region_of(number).map(|region| &*region) };
        if let Some(parent) = parent {
            let halves = parent.split(input.group, &plane)?;
            split.set_halves(number, halves);
        }
    }

    // An octant has a quarter of the surface.
    let cost = split.regions.iter().flatten().map(|octant| octant.weight).sum::<f32>() / 4.0 + 4.0 * NODE_COST;
    // The first splits of a tangle of long triangles gain nothing on their own.
    let may_pay_later = region.weight > 64.0 && cost < 1.5 * region.weight;
    (cost < region.weight || may_pay_later).then_some(split)
}
