//! Hashes that stand in for random numbers.

use crate::math::lanes::{Floats, Ints};
use fearless_simd::prelude::*;
use glam::UVec2;
use std::ops::{BitXor, Shr};

/// A bijective hash (Wellons's `lowbias32`), for any type that can multiply with wrapping.
#[inline(always)]
fn lowbias32<T: Copy + BitXor<Output = T> + Shr<u32, Output = T>>(bits: T, times: impl Fn(T, u32) -> T) -> T {
    let bits = times(bits ^ bits >> 16, 0x7feb_352d);
    let bits = times(bits ^ bits >> 15, 0x846c_a68b);
    bits ^ bits >> 16
}

#[inline(always)]
pub(crate) fn mix(bits: u32) -> u32 {
    lowbias32(bits, u32::wrapping_mul)
}

#[inline(always)]
pub(crate) fn mix_lanes<S: Simd>(bits: Ints<S>) -> Ints<S> {
    lowbias32(
        bits,
        #[inline(always)]
        |bits, factor| bits * factor,
    )
}

/// Numbers in `[0, 1)` from the highest bits.
#[inline(always)]
pub(crate) fn to_uniform<S: Simd>(bits: Ints<S>) -> Floats<S> {
    (bits >> 8).cast_signed().to_float::<Floats<S>>() * (1.0 / (1 << 24) as f32)
}

/// A number in `[0, 1)` that is a hash of some words.
#[inline(always)]
pub(crate) fn uniform<const N: usize>(words: [u32; N]) -> f32 {
    let mut bits = 0x9e37_79b9;
    for word in words {
        bits = mix(bits ^ word);
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Different for every pixel, whatever the size of the picture.
#[inline(always)]
pub(crate) fn pixel_key(pixel: UVec2, seed: u64) -> u32 {
    let seed = mix(seed as u32 ^ mix((seed >> 32) as u32 ^ 0x85eb_ca6b));
    mix(mix(pixel.y << 16 | pixel.x) ^ seed)
}
