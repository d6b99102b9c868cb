//! How noisy each pixel really is.
//!
//! The spread of a pixel's samples overstates the error of their mean, since they are stratified, and one sample has
//! no spread at all. So the given variance is only a bound, which is scaled to the roughness that the picture shows.

use super::pixels::{CHANNELS, DIRECTIONS, Features, Signal, TINY, VARIANCE, brightness, may_mix};
use super::planes::{Planes, Row, disc};
use crate::math::lanes::{Floats, only};
use crate::math::{Isa, with_simd};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::IVec2;

/// Roughness is averaged this far.
const RADIUS: i32 = 3;
/// What is rougher than this many times its variance is detail.
const ROUGHEST: f32 = 3.0;
/// A pixel whose samples have all missed a rare light seems to be certain. So its variance is at least this much of
/// that next to it,
const NEAR_SHARE: f32 = 0.4;
/// and this much of that within [`RADIUS`], if light is rare there.
const WIDE_SHARE: f32 = 0.65;

/// How roughness becomes the scale of a variance. The filters' tolerances are fitted to these.
#[derive(Clone, Copy)]
pub(super) struct Calibration {
    gain: f32,
    largest_scale: f32,
}

impl Calibration {
    pub fn new(samples: u32, has_variance: bool) -> Self {
        Self {
            // Without a measured variance, more of the roughness is detail.
            gain: if has_variance && samples > 1 { 0.44 } else { 0.29 },
            // Stratification gains more, the more samples there are.
            largest_scale: 0.38 / (samples as f32).sqrt().sqrt(),
        }
    }

    /// The signal with better variances.
    pub fn apply(self, isa: Isa, signal: &Signal, features: &Features) -> Signal {
        let size = signal.size;
        let roughness = Planes::from_rows(size, &|row| with_simd!(isa, simd => measure(simd, signal, features, row)));
        let window = disc(RADIUS);
        Planes::from_rows(size, &|row| {
            with_simd!(isa, simd => rescale(simd, self, signal, features, &roughness, &window, row));
        })
    }
}

/// For each direction, the square of the second difference over its variance.
#[simd]
fn measure<S: Simd>(simd: S, signal: &Signal, features: &Features, row: &mut Row<4>) {
    let zero = Floats::splat(simd, 0.0);
    for place in row.blocks() {
        let own = signal.load(simd, place);
        let own_features = features.load(simd, place);
        let mut roughness = [zero; 4];
        for (roughness, direction) in roughness.iter_mut().zip(DIRECTIONS) {
            let before = signal.load(simd, place - direction);
            let after = signal.load(simd, place + direction);
            let has_before = may_mix(&own_features, &features.load(simd, place - direction));
            let has_after = may_mix(&own_features, &features.load(simd, place + direction));
            let mut square = zero;
            for channel in 0..CHANNELS {
                let bend =
                    only(has_before, before[channel] - own[channel]) + only(has_after, after[channel] - own[channel]);
                square += bend * bend;
            }
            let variance = own[VARIANCE] * 4.0 + only(has_before, before[VARIANCE]) + only(has_after, after[VARIANCE]);
            *roughness = (square / (variance + TINY)).min(ROUGHEST);
        }
        row.store(place, roughness);
    }
}

#[simd]
fn rescale<S: Simd>(
    simd: S,
    Calibration { gain, largest_scale }: Calibration,
    signal: &Signal,
    features: &Features,
    roughness: &Planes<4>,
    window: &[IVec2],
    row: &mut Row<{ CHANNELS + 1 }>,
) {
    let zero = Floats::splat(simd, 0.0);
    let one = Floats::splat(simd, 1.0);
    for place in row.blocks() {
        let own_features = features.load(simd, place);
        let mut sums = [zero; 4];
        let mut count = zero;
        let mut wide_variance = zero;
        let mut wide_square = zero;
        let mut near_variance = zero;
        let mut near_count = zero;
        for &offset in window {
            let counts = may_mix(&own_features, &features.load(simd, place + offset));
            for (sum, value) in sums.iter_mut().zip(roughness.load(simd, place + offset)) {
                *sum += only(counts, value);
            }
            let other = signal.load(simd, place + offset);
            count += only(counts, one);
            wide_variance += only(counts, other[VARIANCE]);
            wide_square += only(counts, brightness(&other));
            if offset.length_squared() <= 2 {
                near_variance += only(counts, other[VARIANCE]);
                near_count += only(counts, one);
            }
        }
        let smoothest = sums[0].min(sums[1]).min(sums[2].min(sums[3]));
        let scale = (smoothest / count * gain).min(largest_scale);
        // It is 1 where the little light that was found came from single samples.
        let sparseness = (wide_variance / (wide_square + TINY)).min(1.0);
        let near = near_variance / near_count * NEAR_SHARE;
        let wide = wide_variance / count * sparseness * sparseness * WIDE_SHARE;
        let mut own = signal.load(simd, place);
        own[VARIANCE] = own[VARIANCE].max(near).max(wide) * scale;
        row.store(place, own);
    }
}
