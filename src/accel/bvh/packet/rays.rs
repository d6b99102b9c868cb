//! A packet's rays in one group's space.

use crate::accel::Ray;
use crate::accel::bvh::precalc::RayPrecalc;
use crate::math::lanes::{Floats, LANES, Mask};
use fearless_simd::prelude::*;

pub(super) const VECTORS: usize = 4;
/// One ray per bit of a mask.
pub(in crate::accel::bvh) const PACKET: usize = VECTORS * LANES;

/// A number for each ray of a packet.
pub(super) type PerRay<S> = [Floats<S>; VECTORS];

pub(super) struct RayPacket<'a, S: Simd> {
    pub rays: &'a [Ray; PACKET],
    pub precalc: [RayPrecalc<S>; VECTORS],
    /// With `path`, as in a `LocalRay`.
    pub entry_t: PerRay<S>,
    pub path: u64,
    /// How many instances the rays are in.
    pub depth: u32,
}

#[inline(always)]
pub(super) fn precalculate<S: Simd>(simd: S, rays: &[Ray; PACKET]) -> [RayPrecalc<S>; VECTORS] {
    [
        RayPrecalc::new(simd, |lane| &rays[lane]),
        RayPrecalc::new(simd, |lane| &rays[LANES + lane]),
        RayPrecalc::new(simd, |lane| &rays[2 * LANES + lane]),
        RayPrecalc::new(simd, |lane| &rays[3 * LANES + lane]),
    ]
}

/// One vector's part of a mask of rays.
#[inline(always)]
pub(super) fn vector_mask<S: Simd>(simd: S, rays: u64, vector: usize) -> Mask<S> {
    Mask::from_bitmask(simd, rays >> (vector * LANES) & 0xffff)
}
