//! Sixteen rays made ready for slab and triangle tests at once. It is what [`LocalRay`] and [`ShearedRay`] do for one.
//!
//! [`LocalRay`]: crate::accel::local_ray::LocalRay
//! [`ShearedRay`]: crate::accel::triangle4::ShearedRay

use super::layout::SlabRay;
use crate::accel::local_ray::LEAST_DIRECTION;
use crate::accel::ray::{Ray, RayBatch};
use crate::accel::triangle::Shear;
use crate::math::intrinsics::prefetch;
use crate::math::lanes::{Floats, Ints, LANES, Mask, gather, to_records};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

/// The class of a ray that misses everything.
pub(super) const UNTRACEABLE: u32 = 32;

#[derive(Clone, Copy)]
pub(super) struct RayPrecalc<S: Simd> {
    pub origin: [Floats<S>; 3],
    pub slab: SlabRay<Floats<S>>,
    pub shear: Shear<Floats<S>>,
    pub tmin: Floats<S>,
    pub tmax: Floats<S>,
    /// The direction's three signs, plus 8 times its longest axis; or `UNTRACEABLE`.
    pub class: Ints<S>,
}

impl<S: Simd> RayPrecalc<S> {
    #[inline(always)]
    pub fn new<'a>(simd: S, ray: impl Fn(usize) -> &'a Ray) -> Self {
        let [ox, oy, oz, dx, dy, dz, tmin, tmax] = gather(simd, |lane| bytemuck::cast_ref(ray(lane)));
        let origin = [ox, oy, oz];
        let direction = [dx, dy, dz];
        let size = [dx.abs(), dy.abs(), dz.abs()];

        let mut is_traceable = tmin.simd_lt(tmax) & size[0].max(size[1]).max(size[2]).simd_ge(f32::MIN_POSITIVE);
        let mut slab = SlabRay { scale: origin, offset: origin };
        let mut signs = Ints::splat(simd, 0);
        for (axis, size) in size.into_iter().enumerate() {
            let least = origin[axis].abs().max(1.0) * LEAST_DIRECTION;
            slab.scale[axis] = 1.0 / size.max(least).copysign(direction[axis]);
            slab.offset[axis] = -origin[axis] * slab.scale[axis];
            is_traceable &= origin[axis].abs().simd_lt(f32::INFINITY) & size.simd_lt(f32::INFINITY);
            signs |= direction[axis].to_bits() >> 31 << axis as u32;
        }

        let x_is_longest = size[0].simd_ge(size[1].max(size[2]));
        let y_beats_z = size[1].simd_ge(size[2]);
        let permuted_origin = longest_axis_last(origin, x_is_longest, y_beats_z);
        let permuted_direction = longest_axis_last(direction, x_is_longest, y_beats_z);
        let class = x_is_longest.select(signs, y_beats_z.select(signs + 8, signs + 16));
        Self {
            origin,
            slab,
            shear: Shear::new(permuted_origin, permuted_direction, 1.0 / permuted_direction[2]),
            tmin: tmin.max(0.0),
            tmax: tmax.min(f32::MAX),
            class: is_traceable.select(class, Ints::splat(simd, UNTRACEABLE)),
        }
    }
}

/// Rotates a vector's axes into the order of the triangle test.
#[inline(always)]
fn longest_axis_last<S: Simd>([x, y, z]: [Floats<S>; 3], x_is_longest: Mask<S>, y_beats_z: Mask<S>) -> [Floats<S>; 3] {
    [
        x_is_longest.select(y, y_beats_z.select(z, x)),
        x_is_longest.select(z, y_beats_z.select(x, y)),
        x_is_longest.select(x, y_beats_z.select(y, z)),
    ]
}

/// One lane of a [`RayPrecalc`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct PreparedRay {
    pub slab_scale: [f32; 3],
    pub slab_offset: [f32; 3],
    pub tmin: f32,
    pub tmax: f32,
    pub shear_origin: [f32; 3],
    pub shear_factors: [f32; 3],
    pub class: u32,
    /// The ray's index in the batch.
    pub index: u32,
}

/// The rays that have no slot in the stream yet. They are prepared sixteen at a time.
pub(super) struct PendingRays<'a> {
    unprepared: &'a [u32],
    prepared: [PreparedRay; LANES],
    next: usize,
    count: usize,
}

impl<'a> PendingRays<'a> {
    pub fn new(indices: &'a [u32]) -> Self {
        Self { unprepared: indices, prepared: Zeroable::zeroed(), next: 0, count: 0 }
    }

    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S, batch: &RayBatch) -> Option<&PreparedRay> {
        if self.next == self.count {
            if self.unprepared.is_empty() {
                return None;
            }
            prepare(simd, self, batch);
        }
        self.next += 1;
        Some(&self.prepared[(self.next - 1) % LANES])
    }
}

#[simd]
fn prepare<S: Simd>(simd: S, pending: &mut PendingRays, batch: &RayBatch) {
    let (taken, rest) = pending.unprepared.split_at(pending.unprepared.len().min(LANES));
    let padded = || std::array::from_fn(|lane| taken[lane.min(taken.len() - 1)]);
    let indices: [u32; LANES] = taken.try_into().unwrap_or_else(|_| padded());
    let RayPrecalc { slab, shear, tmin, tmax, class, .. } =
        RayPrecalc::new(simd, |lane| &batch.rays[indices[lane] as usize]);
    // In the order of `PreparedRay`.
    #[rustfmt::skip]
    let fields = [
        slab.scale[0], slab.scale[1], slab.scale[2],
        slab.offset[0], slab.offset[1], slab.offset[2],
        tmin, tmax,
        shear.origin[0], shear.origin[1], shear.origin[2],
        shear.factors[0], shear.factors[1], shear.factors[2],
        class.bitcast(), Ints::load_array(simd, indices).bitcast(),
    ];
    pending.unprepared = rest;
    pending.next = 0;
    pending.count = taken.len();
    pending.prepared = bytemuck::cast(to_records(fields));
    for lane in (0..LANES).step_by(2) {
        let ahead = indices[0] as usize + 2 * LANES + lane;
        prefetch(batch.rays.as_ptr().wrapping_add(ahead));
        prefetch(batch.hits.as_ptr().wrapping_add(ahead));
    }
}
