//! The nodes of a binary tree, and the plan of its cheapest collapse to eight lanes (Ylitie et al. 2017).

use super::layout::{BvhRecord, WIDTH, WideNode};
use super::prim_ref::PrimRef;
use crate::accel::primitive::LEAF_LANES;
use crate::math::Aabb;
use crate::math::intrinsics::permute;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*, u32x8};
use glam::Vec3A;

const NO_PRIMITIVE: u32 = u32::MAX;

/// An interior node or a leaf. Its first eight numbers are laid out like a [`PrimRef`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BinaryNode {
    pub min: [f32; 3],
    /// As a leaf or as one wide node, with all below it: the sum of the areas.
    cost: f32,
    pub negated_max: [f32; 3],
    /// Likewise, the lines that it takes.
    pub lines: u32,
    /// A leaf's primitives, padded with `NO_PRIMITIVE`; or the bytes of an [`InteriorNode`].
    contents: [u32; LEAF_LANES],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct InteriorNode {
    /// The axis, added to `InteriorNode::MARK`, which no primitive's number reaches.
    marked_axis: u32,
    /// Where the low and high children are, counted from this node.
    offsets: [i32; 2],
    /// For 1 to 8 lanes, four bits each: how many of them the low child gets, or 0 if this is one wide node.
    plan: u32,
}

impl InteriorNode {
    const MARK: u32 = 1 << 31;

    #[inline(always)]
    pub fn axis(&self) -> usize {
        (self.marked_axis - Self::MARK) as usize
    }

    /// The indices of its children, given its own.
    #[inline(always)]
    pub fn children(&self, own: usize) -> [usize; 2] {
        self.offsets.map(|offset| own.wrapping_add_signed(offset as isize))
    }
}

impl BinaryNode {
    #[inline(always)]
    pub fn interior(&self) -> Option<&InteriorNode> {
        (InteriorNode::MARK..NO_PRIMITIVE).contains(&self.contents[0]).then(|| bytemuck::cast_ref(&self.contents))
    }

    /// The node, and how its children share some lanes of a wide node; or `None` if it is better off whole in one.
    #[inline(always)]
    pub fn opened(&self, lanes: usize) -> Option<(&InteriorNode, [usize; 2])> {
        let interior = self.interior()?;
        let low_lanes = (interior.plan >> (4 * (lanes - 1)) & 7) as usize;
        (low_lanes > 0).then_some((interior, [low_lanes, lanes - low_lanes]))
    }

    /// The numbers of a leaf's primitives, which are of one kind.
    #[inline(always)]
    pub fn primitives(&self) -> impl Iterator<Item = usize> {
        self.contents.into_iter().take_while(|&number| number != NO_PRIMITIVE).map(|number| number as usize)
    }

    /// Of a leaf that is not empty.
    #[inline(always)]
    pub fn first_primitive(&self) -> usize {
        self.contents[0] as usize
    }

    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        Aabb { min: self.min.into(), max: -Vec3A::from(self.negated_max) }
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, subtree: &SubtreePlan<S>, contents: [u32; LEAF_LANES]) {
        subtree.bounds.store_slice(&mut bytemuck::cast_mut::<_, [f32; 12]>(self)[..8]);
        self.cost = subtree.costs[0];
        self.lines = subtree.lines[0];
        self.contents = contents;
    }
}

/// What a node needs to know of a child. Lane `n` of `costs` and `lines` is for its best collapse into `n + 1` lanes.
#[derive(Clone, Copy)]
pub(super) struct SubtreePlan<S: Simd> {
    bounds: f32x8<S>,
    pub costs: f32x8<S>,
    lines: u32x8<S>,
}

/// `unit` scales the group to a size of 1, so that areas neither overflow nor vanish.
#[inline(always)]
fn area<S: Simd>(bounds: f32x8<S>, unit: f32) -> f32 {
    let (min, negated_max) = bounds.split();
    let size = (min + negated_max) * unit;
    size[0] * size[1] + (size[0] + size[1]) * size[2]
}

impl<S: Simd> SubtreePlan<S> {
    /// Writes a leaf, which takes `lines` lines and costs as much as a node.
    #[inline(always)]
    pub fn leaf(simd: S, prims: &[PrimRef], lines: usize, unit: f32, node: &mut BinaryNode) -> Self {
        let mut bounds = f32x8::splat(simd, f32::INFINITY);
        let mut contents = [NO_PRIMITIVE; LEAF_LANES];
        for (prim, number) in prims.iter().zip(&mut contents) {
            bounds = bounds.min(prim.lanes(simd));
            *number = prim.primitive();
        }
        let costs = f32x8::splat(simd, area(bounds, unit));
        let leaf = Self { bounds, costs, lines: u32x8::splat(simd, lines as u32) };
        node.store(&leaf, contents);
        leaf
    }

    /// Writes an interior node, having found for every number of lanes the cheapest way for its children to share them.
    #[inline(always)]
    pub fn interior(low: Self, high: Self, axis: usize, offsets: [i32; 2], unit: f32, node: &mut BinaryNode) -> Self {
        let simd = low.costs.simd;
        let lane = u32x8::from_fn(simd, |lane| lane as u32);
        // The low child's share rides in the low bits of the cost, so that one minimum finds both.
        let mut opened_costs = u32x8::splat(simd, u32::MAX);
        for share in 1..WIDTH as u32 {
            let high_costs = f32x8::from_bits(permute(high.costs.to_bits(), lane - share));
            let costs = (high_costs + low.costs[share as usize - 1]).to_bits() & !7 | share;
            opened_costs = lane.simd_ge(share).select(costs.min(opened_costs), opened_costs);
        }
        let share = opened_costs & 7;
        let opened_lines = permute(low.lines, share - 1) + permute(high.lines, lane - share);

        // The other choice is a wide node of its own, whose children share all eight lanes.
        let bounds = low.bounds.min(high.bounds);
        let whole_cost = area(bounds, unit) + f32::from_bits(opened_costs[WIDTH - 1]);
        let whole_costs = u32x8::splat(simd, whole_cost.to_bits());
        let whole_lines = u32x8::splat(simd, WideNode::LINES as u32 + opened_lines[WIDTH - 1]);

        let is_opened = lane.simd_gt(0) & (opened_costs.simd_le(whole_costs | 7) | lane.simd_eq(WIDTH as u32 - 1));
        let plan = (is_opened.select(share, u32x8::splat(simd, 0)) << (lane * 4)).reduce_sum();
        let subtree = Self {
            bounds,
            costs: f32x8::from_bits(is_opened.select(opened_costs, whole_costs)),
            lines: is_opened.select(opened_lines, whole_lines),
        };
        node.store(
            &subtree,
            bytemuck::cast(InteriorNode { marked_axis: InteriorNode::MARK + axis as u32, offsets, plan }),
        );
        subtree
    }

    /// Reads back a subtree that has been written.
    #[inline(always)]
    pub fn stored(simd: S, nodes: &[BinaryNode], index: usize) -> Self {
        let mut costs = [0.0; WIDTH];
        let mut lines = [0; WIDTH];
        for lane in 0..WIDTH {
            (costs[lane], lines[lane]) = collapsed(nodes, index, lane + 1);
        }
        Self {
            bounds: PrimRef::new(nodes[index].bounds(), 0, 0.0).lanes(simd),
            costs: f32x8::load_array(simd, costs),
            lines: u32x8::load_array(simd, lines),
        }
    }
}

/// The cost and the lines of a subtree that is given some lanes.
fn collapsed(nodes: &[BinaryNode], index: usize, lanes: usize) -> (f32, u32) {
    let node = &nodes[index];
    let Some((interior, [low_lanes, high_lanes])) = node.opened(lanes) else { return (node.cost, node.lines) };
    let [low, high] = interior.children(index);
    let (low_cost, low_lines) = collapsed(nodes, low, low_lanes);
    let (high_cost, high_lines) = collapsed(nodes, high, high_lanes);
    (low_cost + high_cost, low_lines + high_lines)
}
