//! Splits by the surface area heuristic, over bins along all three axes.

use super::prim_ref::{CenterBounds, PARALLEL_PRIMS, PrimRef, Split, center_bounds, partition};
use crate::accel::primitive::LEAF_LANES;
use crate::math::lanes::{Floats, Ints, LANES, gather};
use crate::math::parallel;
use fearless_simd::{f32x4, f32x8, i32x4, i32x16, mask32x4, mask32x8, prelude::*};
use fearless_simd_macros::simd;
use std::hint::black_box;

/// Ranges with more primitives than this are binned from a sample.
const SAMPLED_PRIMS: usize = 1024;

#[inline(always)]
pub(super) fn split<S: Simd>(simd: S, prims: &mut [PrimRef]) -> Split {
    // The planes between these numbers of bins, on three axes, just fill whole vectors.
    match prims.len() {
        ..=40 => split_binned::<S, 6, 16>(simd, prims),
        41..=400 => split_binned::<S, 11, 32>(simd, prims),
        _ => split_binned::<S, 22, 64>(simd, prims),
    }
}

/// Maps a doubled centre to its bin on each axis.
#[derive(Clone, Copy)]
struct Binning<S: Simd> {
    low: f32x4<S>,
    scale: f32x4<S>,
}

/// Per axis and bin, the joined box in the layout of a [`PrimRef`], with the sum of weights in the last lane.
type Bins<S, const BINS: usize> = [[f32x8<S>; BINS]; 3];

#[inline(always)]
fn join<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    mask32x8::from_bitmask(a.simd, 1 << 7).select(a + b, a.min(b))
}

#[inline(always)]
fn empty<S: Simd>(simd: S) -> f32x8<S> {
    const FAR: f32 = f32::INFINITY;
    f32x8::load_array(simd, [FAR, FAR, FAR, FAR, FAR, FAR, FAR, 0.0])
}

#[simd]
fn split_binned<S: Simd, const BINS: usize, const PLANES: usize>(simd: S, prims: &mut [PrimRef]) -> Split {
    let CenterBounds { low, high } = center_bounds(simd, prims);
    let binning = Binning { low, scale: (BINS as f32 * 0.9999) / (high - low).max(1e-30) };
    let bins = if prims.len() > PARALLEL_PRIMS { fill_in_parallel(simd, prims, binning) } else { fill(prims, binning) };
    let (axis, last_low_bin) = cheapest::<S, BINS, PLANES>(simd, &bins);
    Split { axis, count: partition_by_bin(prims, binning, axis, last_low_bin) }
}

#[inline(always)]
fn partition_by_bin<S: Simd>(prims: &mut [PrimRef], binning: Binning<S>, axis: usize, last_low_bin: usize) -> usize {
    let low = binning.low[axis];
    let scale = binning.scale[axis];
    let end = (last_low_bin + 1) as f32;
    partition(binning.low.simd, prims, move |prim| (prim.center_on(axis) - low) * scale < end)
}

#[simd]
fn fill_in_parallel<S: Simd, const BINS: usize>(simd: S, prims: &[PrimRef], binning: Binning<S>) -> Bins<S, BINS> {
    if prims.len() <= PARALLEL_PRIMS {
        return fill(prims, binning);
    }
    let (left, right) = prims.split_at(prims.len() / 2);
    let (mut bins, more): (Bins<S, BINS>, Bins<S, BINS>) =
        parallel::join(|| fill_in_parallel(simd, left, binning), || fill_in_parallel(simd, right, binning));
    for (bin, other) in bins.as_flattened_mut().iter_mut().zip(more.as_flattened()) {
        *bin = join(*bin, *other);
    }
    bins
}

#[inline(always)]
fn fill<S: Simd, const BINS: usize>(prims: &[PrimRef], binning: Binning<S>) -> Bins<S, BINS> {
    let simd = binning.low.simd;
    let mut bins = [[empty(simd); BINS]; 3];
    let low = Floats::block_splat(binning.low);
    let scale = Floats::block_splat(binning.scale);
    let last_bin = BINS as u32 - 1;
    // Neighbours tend to fall in the same bins and wait on each other, so the four of a step are taken far apart.
    let quarter = prims.len() / 4;
    // In a large range every seventh primitive finds as good a plane, and reinsertion mends what that misses.
    let stride = if prims.len() > SAMPLED_PRIMS { 7 } else { 1 };
    for index in (0..quarter).step_by(stride) {
        let four = [&prims[index], &prims[index + quarter], &prims[index + 2 * quarter], &prims[index + 3 * quarter]];
        let first_pair = four[0].center(simd).combine(four[1].center(simd));
        let second_pair = four[2].center(simd).combine(four[3].center(simd));
        let positions = (first_pair.combine(second_pair) - low) * scale;
        let places = positions.to_int::<i32x16<S>>().cast_unsigned().min(last_bin).to_array();
        // Through memory, the places cost a load each and not a shuffle.
        for (prim, place) in four.into_iter().zip(black_box(&places).as_chunks::<4>().0) {
            add(&mut bins, prim.lanes(simd), place);
        }
    }
    for prim in &prims[4 * quarter..] {
        let position = (prim.center(simd) - binning.low) * binning.scale;
        let place = position.to_int::<i32x4<S>>().cast_unsigned().min(last_bin);
        add(&mut bins, prim.lanes(simd), place.as_slice());
    }
    bins
}

#[inline(always)]
fn add<S: Simd, const BINS: usize>(bins: &mut Bins<S, BINS>, prim: f32x8<S>, place: &[u32]) {
    for (row, &bin) in bins.iter_mut().zip(place) {
        let bin = &mut row[bin as usize];
        *bin = join(*bin, prim);
    }
}

/// The axis of the cheapest plane between bins, and the last bin below it.
#[inline(always)]
fn cheapest<S: Simd, const BINS: usize, const PLANES: usize>(simd: S, bins: &Bins<S, BINS>) -> (usize, usize) {
    // Per plane: the negated size and the weight of the box below it, and then of the box above.
    let mut sides = [[[0.0; 4]; 2]; PLANES];
    for (row, sides) in bins.iter().zip(sides.chunks_exact_mut(BINS - 1)) {
        let mut below = empty(simd);
        let mut above = empty(simd);
        for step in 0..BINS - 1 {
            below = join(below, row[step]);
            above = join(above, row[BINS - 1 - step]);
            sides[step][0] = size_and_weight(below);
            sides[BINS - 2 - step][1] = size_and_weight(above);
        }
    }
    // A plane's number rides in the low bits of its cost, so that one minimum finds both.
    const NUMBER_BITS: u32 = 0x3f;
    let mut least = Floats::splat(simd, f32::MAX).to_bits() & !NUMBER_BITS;
    for first in (0..PLANES).step_by(LANES) {
        let [low_x, low_y, low_z, low_weight, high_x, high_y, high_z, high_weight] =
            gather::<S, 8>(simd, |lane| bytemuck::cast_ref(&sides[first + lane]));
        let cost = side_cost([low_x, low_y, low_z], low_weight) + side_cost([high_x, high_y, high_z], high_weight);
        let numbered = cost.to_bits() & !NUMBER_BITS | Ints::from_fn(simd, |lane| (first + lane) as u32);
        let has_both_sides = low_weight.min(high_weight).simd_gt(0.0);
        least = has_both_sides.select(numbered.min(least), least);
    }
    let plane = (least.reduce_min() & NUMBER_BITS) as usize;
    (plane / (BINS - 1), plane % (BINS - 1))
}

#[inline(always)]
fn size_and_weight<S: Simd>(bin: f32x8<S>) -> [f32; 4] {
    let (min, negated_max) = bin.split();
    mask32x4::from_bitmask(bin.simd, 1 << 3).select(negated_max, min + negated_max).to_array()
}

/// Area times the number of leaves: a leaf costs the same however full it is.
#[inline(always)]
fn side_cost<S: Simd>([x, y, z]: [Floats<S>; 3], weight: Floats<S>) -> Floats<S> {
    let half_area = x * y + (x + y) * z;
    let leaves = (weight * (1.0 / LEAF_LANES as f32)).ceil();
    half_area * leaves
}
