//! What builders see of a primitive: its box.

use crate::Result;
use crate::accel::Group;
use crate::math::{Aabb, Pages, parallel};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x4, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3A;

/// Ranges with more primitives than this are worked on by several threads.
pub(super) const PARALLEL_PRIMS: usize = 1 << 15;

/// Set in a primitive's number, so that its bits are a normal float. Arithmetic on subnormal ones is slow.
const NORMAL_BIT: u32 = 1 << 30;

/// A box in eight lanes, with the high corner negated so that one minimum joins two boxes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct PrimRef {
    min: [f32; 3],
    number: u32,
    negated_max: [f32; 3],
    /// The lanes of a leaf that it takes.
    pub weight: f32,
}

impl PrimRef {
    #[inline(always)]
    pub fn new(bounds: Aabb, number: usize, weight: f32) -> Self {
        let number = f32::from_bits(number as u32 | NORMAL_BIT);
        bytemuck::cast([bounds.min.extend(number), (-bounds.max).extend(weight)])
    }

    /// The padded boxes of all of a group's primitives.
    pub fn of_group(group: &Group) -> Result<Pages<Self>> {
        let mut prims = Pages::dense(group.primitive_count())?;
        parallel::for_each(prims.chunks_mut(PARALLEL_PRIMS).enumerate(), |(chunk, prims)| {
            let mut reader = group.reader();
            for (prim, primitive) in prims.iter_mut().zip(chunk * PARALLEL_PRIMS..) {
                *prim = Self::new(reader.padded_bounds(primitive), primitive, group.kind(primitive).weight());
            }
        });
        Ok(prims)
    }

    /// The primitive's number in its group.
    #[inline(always)]
    pub fn primitive(&self) -> u32 {
        self.number & !NORMAL_BIT
    }

    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        let [min, negated_max]: [glam::Vec4; 2] = bytemuck::cast(*self);
        Aabb { min: Vec3A::from_vec4(min), max: -Vec3A::from_vec4(negated_max) }
    }

    #[inline(always)]
    pub fn lanes<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, bytemuck::cast_ref(self))
    }

    /// Twice the centre, in the first three lanes.
    #[inline(always)]
    pub fn center<S: Simd>(&self, simd: S) -> f32x4<S> {
        let [min, negated_max]: &[[f32; 4]; 2] = bytemuck::cast_ref(self);
        f32x4::load_array_ref(simd, min) - f32x4::load_array_ref(simd, negated_max)
    }

    /// Twice the centre along one axis.
    #[inline(always)]
    pub fn center_on(&self, axis: usize) -> f32 {
        let numbers: &[f32; 8] = bytemuck::cast_ref(self);
        numbers[axis % 4] - numbers[axis % 4 + 4]
    }
}

/// How a range of primitives has been divided.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub axis: usize,
    /// The size of the low side, which comes first.
    pub count: usize,
}

/// The box around primitives' doubled centres.
#[derive(Clone, Copy)]
pub(super) struct CenterBounds<S: Simd> {
    pub low: f32x4<S>,
    pub high: f32x4<S>,
}

#[simd]
pub(super) fn center_bounds<S: Simd>(simd: S, prims: &[PrimRef]) -> CenterBounds<S> {
    if prims.len() > PARALLEL_PRIMS {
        let (left, right) = prims.split_at(prims.len() / 2);
        let (left, right) = parallel::join(|| center_bounds(simd, left), || center_bounds(simd, right));
        return CenterBounds { low: left.low.min(right.low), high: left.high.max(right.high) };
    }
    let mut low = f32x4::splat(simd, f32::INFINITY);
    let mut high = f32x4::splat(simd, f32::NEG_INFINITY);
    for prim in prims {
        let center = prim.center(simd);
        low = low.min(center);
        high = high.max(center);
    }
    CenterBounds { low, high }
}

/// Moves the primitives that are low before the others, and returns how many there are.
#[simd]
pub(super) fn partition<S: Simd>(
    simd: S,
    prims: &mut [PrimRef],
    is_low: impl Fn(&PrimRef) -> bool + Copy + Sync,
) -> usize {
    if prims.len() > PARALLEL_PRIMS {
        return partition_halves(prims, &move |half| partition(simd, half, is_low));
    }
    // Always swapping leaves no branch to mispredict.
    let mut count = 0;
    for index in 0..prims.len() {
        let prim = prims[index];
        let goes_low = is_low(&prims[index]);
        prims[index] = prims[count];
        prims[count] = prim;
        count += usize::from(goes_low);
    }
    count
}

/// Partitions two halves in parallel, and merges the results.
fn partition_halves(prims: &mut [PrimRef], partition: &(dyn Fn(&mut [PrimRef]) -> usize + Sync)) -> usize {
    let (left, right) = prims.split_at_mut(prims.len() / 2);
    let (low_in_left, low_in_right) = parallel::join(|| partition(left), || partition(right));
    // The left's high primitives and the right's low ones are in each other's way.
    let misplaced = low_in_right.min(left.len() - low_in_left);
    let high = left[low_in_left..][..misplaced].chunks_mut(PARALLEL_PRIMS);
    let low = right[low_in_right - misplaced..low_in_right].chunks_mut(PARALLEL_PRIMS);
    parallel::for_each(high.zip(low), |(high, low)| high.swap_with_slice(low));
    low_in_left + low_in_right
}
