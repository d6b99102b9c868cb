//! Builds a binary tree over a group's primitives, from the top down and in parallel.

use super::binary_node::{BinaryNode, SubtreePlan};
use super::layout::NodeTag;
use super::prim_ref::{PARALLEL_PRIMS, PrimRef, Split};
use super::reinsert::TreeTop;
use super::splitter::Splitter;
use crate::Result;
use crate::accel::primitive::{LEAF_LANES, PrimitiveKind};
use crate::accel::{Group, Options};
use crate::math::{Aabb, Isa, Pages, parallel, with_simd};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

/// Below this level, ranges are halved as they lie, so no input makes a tree more than 28 levels deeper.
const DEFAULT_MAX_DEPTH: u32 = 64;
/// The halves of a range with more primitives than this are built in parallel.
const PARALLEL_SUBTREE: usize = 2048;
/// A few triangles that would fit one leaf are tried apart if one has this many times the mean primitive's area.
/// Few can, which bounds the memory that it costs. In a group of `TINY_GROUP` primitives or fewer, all are tried.
const WORTH_SPLITTING: f64 = 16.0;
const TINY_GROUP: usize = 256;

pub(super) struct BinaryTree {
    /// The root comes first. There are gaps where halves were built in parallel.
    pub nodes: Pages<BinaryNode>,
    pub bounds: Aabb,
}

impl BinaryTree {
    pub fn new(group: &Group, prims: &mut [PrimRef], splitter: &Splitter, options: &Options, isa: Isa) -> Result<Self> {
        let Extent { bounds, total_area } = Extent::of(prims);
        let unit = 1.0 / bounds.size().max_element().max(1e-30);
        let large_area = WORTH_SPLITTING * total_area / prims.len() as f64;
        let builder = BinaryBuilder {
            group,
            splitter,
            leaf_size: options.leaf_size.map_or(LEAF_LANES, |size| size as usize).clamp(1, LEAF_LANES) as f32,
            max_depth: options.max_depth.unwrap_or(DEFAULT_MAX_DEPTH),
            unit,
            large_area: if prims.len() <= TINY_GROUP { 0.0 } else { large_area as f32 },
        };
        let top_size = splitter.nodes_to_reinsert(prims.len());
        let mut nodes = Pages::sparse(2 * prims.len().max(1))?;
        let task = BuildTask { prims, nodes: &mut nodes, first: 0, depth: 0 };
        with_simd!(isa, simd => _ = build(simd, &builder, task));
        if top_size > 0 {
            let mut top = TreeTop::new(&nodes, top_size);
            top.optimize();
            with_simd!(isa, simd => _ = write_back(simd, &top, top.root, unit, &mut nodes));
        }
        Ok(Self { nodes, bounds })
    }

    /// The lines that the wide tree takes.
    pub fn lines(&self) -> usize {
        self.nodes[0].lines as usize
    }
}

/// The box around some primitives, and the sum of the half areas of their own.
#[derive(Clone, Copy)]
struct Extent {
    bounds: Aabb,
    total_area: f64,
}

impl Extent {
    const EMPTY: Self = Self { bounds: Aabb::EMPTY, total_area: 0.0 };

    fn of(prims: &[PrimRef]) -> Self {
        let of_one = |prim: &PrimRef| Self { bounds: prim.bounds(), total_area: prim.bounds().half_area().into() };
        let of_chunk = |chunk: &[PrimRef]| chunk.iter().map(of_one).fold(Self::EMPTY, Self::join);
        parallel::map_each(prims.chunks(PARALLEL_PRIMS), of_chunk).into_iter().fold(Self::EMPTY, Self::join)
    }

    #[inline]
    fn join(self, other: Self) -> Self {
        Self { bounds: self.bounds.join(other.bounds), total_area: self.total_area + other.total_area }
    }
}

struct BinaryBuilder<'a> {
    group: &'a Group<'a>,
    splitter: &'a Splitter,
    leaf_size: f32,
    max_depth: u32,
    /// Scales the group to a size of 1, so that areas neither overflow nor vanish.
    unit: f32,
    /// See `WORTH_SPLITTING`.
    large_area: f32,
}

impl BinaryBuilder<'_> {
    #[inline(always)]
    fn fits_leaf(&self, prims: &[PrimRef]) -> bool {
        prims.len() <= 1
            || (prims.len() <= LEAF_LANES && prims.iter().map(|prim| prim.weight).sum::<f32>() <= self.leaf_size)
    }

    /// Whether primitives that fit a leaf are not even tried apart.
    #[inline(always)]
    fn stay_together(&self, prims: &[PrimRef]) -> bool {
        prims.len() <= 1 || prims.iter().all(|prim| prim.bounds().half_area() < self.large_area)
    }

    #[inline(always)]
    fn leaf_lines(&self, prims: &[PrimRef]) -> usize {
        let kind = prims.first().map_or(PrimitiveKind::Triangle, |prim| self.group.kind(prim.primitive() as usize));
        NodeTag::of_leaf(kind).lines()
    }

    /// A split that leaves neither side empty.
    #[inline(always)]
    fn split<S: Simd>(&self, simd: S, prims: &mut [PrimRef], first: usize, depth: u32) -> Split {
        let half = prims.len() / 2;
        if depth >= self.max_depth {
            return Split { axis: 0, count: half };
        }
        let split = self.splitter.split(simd, prims, first);
        if (1..prims.len()).contains(&split.count) { split } else { Split { count: half, ..split } }
    }
}

/// Primitives, and the nodes that their tree may use.
struct BuildTask<'a> {
    prims: &'a mut [PrimRef],
    nodes: &'a mut [BinaryNode],
    /// The place of the first primitive among the group's.
    first: usize,
    depth: u32,
}

/// Returns the subtree, and how many nodes it spans.
#[simd]
fn build<S: Simd>(simd: S, builder: &BinaryBuilder, task: BuildTask) -> (SubtreePlan<S>, usize) {
    let BuildTask { prims, nodes, first, depth } = task;
    let (own, below) = nodes.split_first_mut().expect("a task has the nodes for its tree");
    let mut as_leaf = None;
    if builder.fits_leaf(prims) {
        let leaf = SubtreePlan::leaf(simd, prims, builder.leaf_lines(prims), builder.unit, own);
        if builder.stay_together(prims) {
            return (leaf, 1);
        }
        as_leaf = Some((leaf, *own));
    }

    let Split { axis, count } = builder.split(simd, prims, first, depth);
    let is_large = prims.len() > PARALLEL_SUBTREE;
    let (low_prims, high_prims) = prims.split_at_mut(count);
    let middle = first + count;
    let depth = depth + 1;
    let (low, low_span, high, high_span);
    if is_large {
        // The high half cannot wait to learn what the low half takes, so it leaves it the most that it can need.
        low_span = 2 * count - 1;
        let (low_nodes, high_nodes) = below.split_at_mut(low_span);
        let low_task = BuildTask { prims: low_prims, nodes: low_nodes, first, depth };
        let high_task = BuildTask { prims: high_prims, nodes: high_nodes, first: middle, depth };
        ((low, _), (high, high_span)) =
            parallel::join(|| build(simd, builder, low_task), || build(simd, builder, high_task));
    } else {
        (low, low_span) = build(simd, builder, BuildTask { prims: low_prims, nodes: below, first, depth });
        let high_task = BuildTask { prims: high_prims, nodes: &mut below[low_span..], first: middle, depth };
        (high, high_span) = build(simd, builder, high_task);
    }

    let interior = SubtreePlan::interior(low, high, axis, [1, 1 + low_span as i32], builder.unit, own);
    if let Some((leaf, leaf_node)) = as_leaf
        && leaf.costs[0] <= interior.costs[1]
    {
        *own = leaf_node;
        return (leaf, 1);
    }
    (interior, 1 + low_span + high_span)
}

/// Stores the interior nodes of a rearranged top, and plans their collapse anew.
#[simd]
fn write_back<S: Simd>(simd: S, top: &TreeTop, index: usize, unit: f32, nodes: &mut [BinaryNode]) -> SubtreePlan<S> {
    let own = top.nodes[index].stored_at;
    let Some(mut children) = top.nodes[index].children else { return SubtreePlan::stored(simd, nodes, own) };
    let apart = top.nodes[children[1]].bounds.center() - top.nodes[children[0]].bounds.center();
    let axis = apart.abs().max_position();
    if apart[axis] < 0.0 {
        children.swap(0, 1);
    }
    let low = write_back(simd, top, children[0], unit, nodes);
    let high = write_back(simd, top, children[1], unit, nodes);
    let offsets = children.map(|child| top.nodes[child].stored_at as i32 - own as i32);
    SubtreePlan::interior(low, high, axis, offsets, unit, &mut nodes[own])
}
