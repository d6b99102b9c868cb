//! The two classic splits. Both cut across the axis on which the primitives' centres spread the most.

use super::prim_ref::{CenterBounds, PARALLEL_PRIMS, PrimRef, Split, center_bounds, partition};
use crate::accel::primitive::LEAF_LANES;
use crate::accel::triangle::longest_axis;
use fearless_simd::prelude::*;
use glam::{Vec3A, Vec4};
use std::ops::Range;

/// Halves the space that the centres span.
#[inline(always)]
pub(super) fn split_at_midpoint<S: Simd>(simd: S, prims: &mut [PrimRef]) -> Split {
    let centers = center_bounds(simd, prims);
    let axis = widest_axis(centers);
    let middle = centers.low[axis].midpoint(centers.high[axis]);
    Split { axis, count: partition(simd, prims, move |prim| prim.center_on(axis) < middle) }
}

/// Halves the number of primitives.
#[inline(always)]
pub(super) fn split_at_median<S: Simd>(simd: S, prims: &mut [PrimRef]) -> Split {
    let axis = widest_axis(center_bounds(simd, prims));
    // Rounded to whole leaves, so that all but one of them are full.
    let half = prims.len() / 2;
    let count = if prims.len() > LEAF_LANES { half.next_multiple_of(LEAF_LANES) } else { half };
    let unsorted = if prims.len() > PARALLEL_PRIMS { bracket(simd, prims, axis, count) } else { 0..prims.len() };
    let rank = count - unsorted.start;
    select_nth(&mut prims[unsorted], axis, rank);
    Split { axis, count }
}

#[inline(always)]
fn widest_axis<S: Simd>(centers: CenterBounds<S>) -> usize {
    let spread = (centers.high - centers.low).to_array();
    longest_axis(Vec3A::from_vec4(Vec4::from_array(spread)))
}

/// Not generic, so that all instruction sets share one copy of the selection.
fn select_nth(prims: &mut [PrimRef], axis: usize, rank: usize) {
    prims.select_nth_unstable_by(rank, |a, b| a.center_on(axis).total_cmp(&b.center_on(axis)));
}

/// Partitions in parallel around two centres that a sample puts just below and above the median (Floyd and Rivest
/// 1975), and returns the range that holds the primitive of some rank.
#[inline(always)]
fn bracket<S: Simd>(simd: S, prims: &mut [PrimRef], axis: usize, rank: usize) -> Range<usize> {
    let [low, high] = pivots_around_median(prims, axis);
    let start = partition(simd, prims, move |prim| prim.center_on(axis) < low);
    let end = start + partition(simd, &mut prims[start..], move |prim| prim.center_on(axis) <= high);
    if rank < start {
        0..start
    } else if rank < end {
        start..end
    } else {
        end..prims.len()
    }
}

fn pivots_around_median(prims: &[PrimRef], axis: usize) -> [f32; 2] {
    let mut sample: Vec<_> = prims.iter().step_by(prims.len() / 1024).map(|prim| prim.center_on(axis)).collect();
    sample.sort_unstable_by(f32::total_cmp);
    [sample[sample.len() * 15 / 32], sample[sample.len() * 17 / 32]]
}
