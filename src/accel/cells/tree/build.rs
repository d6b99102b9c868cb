//! Builds a tree from the top down, a node at a time.

use super::cost::{NODE_COST, PLANE_COST};
use super::node::{AxialNode, CHILDREN, NodePlanes, ObliqueNode};
use super::node_split::{NodeSplit, max_depth};
use super::region::CellRegion;
use super::split_plane::SplitPlane;
use super::{bsp, kd, octree};
use crate::accel::Structure;
use crate::accel::cells::arena::Arena;
use crate::accel::cells::input::BuildInput;
use crate::accel::cells::reference::{CellRef, CellTag, EMPTY};
use crate::accel::primitive::LEAF_LANES;
use crate::math::{parallel, with_simd};

/// The children of a region with more fragments than this are built in parallel.
const PARALLEL_SUBTREE: usize = 1 << 12;

/// Builds the tree of a region.
pub(in crate::accel::cells) fn build(input: &BuildInput, region: CellRegion, arena: &mut Arena) -> CellRef {
    subtree(input, region, 0, arena)
}

/// `depth` counts the nodes above the region.
fn subtree(input: &BuildInput, region: CellRegion, depth: u32, arena: &mut Arena) -> CellRef {
    let is_octree = input.options.structure == Structure::Octree;
    let is_large = region.fragments.len() > PARALLEL_SUBTREE;
    let area = region.half_area();
    let padding = region.padding;
    let split = if is_octree { octree::split(input, &region) } else { split_by_cost(input, &region) };
    let Some(NodeSplit { planes, regions }) = split else {
        arena.counts.depth = arena.counts.depth.max(depth);
        return arena.leaf(input, &region.fragments, |fragment| fragment.primitive, area);
    };
    drop(region);

    let children = if is_large {
        children_in_parallel(input, regions, depth + 1, arena)
    } else {
        regions.map(|region| child(input, region, depth + 1, arena))
    };
    count_node(arena, &planes, area);
    if let Some(node) = AxialNode::new(&planes, padding, children) {
        arena.axial.push(node);
        let tag = if is_octree { CellTag::Octants } else { CellTag::Axial };
        tag.reference(arena.axial.len() - 1)
    } else {
        arena.oblique.push(ObliqueNode::new(&planes, padding, children));
        CellTag::Oblique.reference(arena.oblique.len() - 1)
    }
}

fn child(input: &BuildInput, region: Option<CellRegion>, depth: u32, arena: &mut Arena) -> CellRef {
    region.map_or(EMPTY, |region| subtree(input, region, depth, arena))
}

fn children_in_parallel(
    input: &BuildInput,
    regions: [Option<CellRegion>; CHILDREN],
    depth: u32,
    arena: &mut Arena,
) -> [CellRef; CHILDREN] {
    let built = parallel::map_each(regions, |region| {
        let mut part = Arena::default();
        let root = child(input, region, depth, &mut part);
        (part, root)
    });
    let mut children = [EMPTY; CHILDREN];
    for (child, (part, root)) in children.iter_mut().zip(built) {
        *child = arena.append(part).apply(root);
    }
    children
}

fn count_node(arena: &mut Arena, planes: &NodePlanes, area: f64) {
    arena.counts.nodes += 1;
    arena.counts.cost += area;
    for plane in planes.iter().flatten() {
        arena.counts.planes += 1;
        arena.counts.oblique_planes += u64::from(plane.axis().is_none());
    }
}

/// Splits a region of a kd-tree or BSP tree up to three levels deep, unless it is best left as a leaf.
fn split_by_cost(input: &BuildInput, region: &CellRegion) -> Option<NodeSplit> {
    let (plane, halves) = halve(input, region, true)?;
    let mut split = NodeSplit::default();
    split.planes[1] = Some(plane);
    split.set_halves(1, halves);
    for number in 2..CHILDREN {
        let Some(region) = split.region_of(number) else { continue };
        let Some((plane, halves)) = halve(input, region, false) else {
            region.is_final = true;
            continue;
        };
        split.planes[number] = Some(plane);
        split.set_halves(number, halves);
    }
    Some(split)
}

/// The best plane for a region, as a node's first or as a later one, and the halves that it makes.
fn halve(input: &BuildInput, region: &CellRegion, is_first: bool) -> Option<(SplitPlane, [Option<CellRegion>; 2])> {
    let leaf_size = input.options.leaf_size.map_or(LEAF_LANES as f32, |size| size as f32);
    // The later planes of a node cost a ray nothing, so even a small leaf may use them to shed empty space.
    let is_small = region.weight <= leaf_size;
    if region.is_final || region.depth >= max_depth(input.options.max_depth) || (is_small && is_first) {
        return None;
    }
    let step_cost = if is_first { NODE_COST } else { PLANE_COST };
    let plane = with_simd!(input.isa, simd => match &region.polytope {
        Some(polytope) => bsp::choose(simd, input, region, polytope, step_cost),
        None => kd::choose(simd, input.group, region, step_cost),
    })?;
    let halves = region.split(input.group, &plane)?;
    let sheds_empty_space = halves.iter().any(Option::is_none);
    (!is_small || sheds_empty_space).then_some((plane, halves))
}
