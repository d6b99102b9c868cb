//! A pass of the edge-avoiding à-trous wavelet filter: each pixel is averaged with eight others, a step away, as far
//! as noise explains their differences. The variance is carried along, so later passes are more careful.

use super::pixels::{CHANNELS, EdgeStopping, Features, Signal, TINY, VARIANCE, squared_difference};
use super::planes::{Planes, Row, disc};
use crate::math::lanes::Floats;
use crate::math::{Isa, with_simd};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::IVec2;

#[derive(Clone, Copy)]
pub(super) struct Wavelet {
    pub edges: EdgeStopping,
    /// The squared difference that noise explains, over a pixel's variance.
    pub tolerance: f32,
    /// That variance counts for at most this many times the other pixel's. At 1, two pixels give each other the same
    /// weight, which keeps the light. With more, a stray bright pixel yields to its calmer neighbours.
    pub asymmetry: f32,
    /// How fast weights fall with the squared number of steps.
    pub falloff: f32,
    /// The pixels between taps.
    pub step: i32,
}

impl Wavelet {
    pub fn filter(self, isa: Isa, signal: &Signal, features: &Features) -> Signal {
        let taps = disc(1);
        Planes::from_rows(signal.size, &|row| {
            with_simd!(isa, simd => filter_row(simd, self, signal, features, &taps, row));
        })
    }
}

#[simd]
fn filter_row<S: Simd>(
    simd: S,
    wavelet: Wavelet,
    signal: &Signal,
    features: &Features,
    taps: &[IVec2],
    row: &mut Row<{ CHANNELS + 1 }>,
) {
    let zero = Floats::splat(simd, 0.0);
    for place in row.blocks() {
        let mut own = signal.load(simd, place);
        let own_features = features.load(simd, place);
        let mut sums = [zero; CHANNELS + 1];
        let mut total = zero;
        for &tap in taps {
            let other_place = place + tap * wavelet.step;
            let other = signal.load(simd, other_place);
            let variance = own[VARIANCE].min((other[VARIANCE] + TINY) * wavelet.asymmetry);
            let difference = squared_difference(&own, &other) / (variance * wavelet.tolerance + TINY);
            let distance = difference + tap.length_squared() as f32 * wavelet.falloff;
            let weight = wavelet.edges.weight(&own_features, &features.load(simd, other_place), distance);
            for channel in 0..CHANNELS {
                sums[channel] += weight * (other[channel] - own[channel]);
            }
            sums[VARIANCE] += weight * weight * other[VARIANCE];
            total += weight;
        }
        for channel in 0..CHANNELS {
            own[channel] += sums[channel] / total;
        }
        own[VARIANCE] = sums[VARIANCE] / (total * total);
        row.store(place, own);
    }
}
