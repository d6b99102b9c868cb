//! Smooths along edges.
//!
//! How much of a pixel a surface covers is noisy too. Albedo and normal share that noise, so the filters that they
//! guide keep it, as ragged outlines.

use super::pixels::{ABSENT, CHANNELS, CLASS, DIRECTIONS, Features, TINY, falloff, squared_distance};
use super::planes::{Planes, Row, disc};
use crate::math::lanes::Floats;
use crate::math::{Isa, with_simd};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::IVec2;

/// With one sample, the squared bend along an edge that is taken for noise, over the squared contrast across it.
const TOLERANCE: f32 = 0.07;
/// With one sample, the weight of each neighbour along a clean edge.
const STRENGTH: f32 = 8.0;

/// After the bend in each direction comes the contrast.
const CONTRAST: usize = DIRECTIONS.len();
type Shape = Planes<{ CONTRAST + 1 }>;

struct Smoothing {
    tolerance: f32,
    strength: f32,
}

/// The more samples there are, the straighter an edge must be, and the less it is smoothed.
pub(super) fn antialias(isa: Isa, colors: &Planes<CHANNELS>, features: &Features, samples: u32) -> Planes<CHANNELS> {
    let shape = Planes::from_rows(colors.size, &|row| with_simd!(isa, simd => measure(simd, colors, features, row)));
    let tolerance = TOLERANCE / (samples as f32).sqrt().sqrt();
    let strength = STRENGTH / samples as f32;
    let window = disc(1);
    Planes::from_rows(colors.size, &|row| {
        with_simd!(isa, simd => smooth(simd, colors, features, &shape, &window, Smoothing { tolerance, strength }, row));
    })
}

#[simd]
fn measure<S: Simd>(simd: S, colors: &Planes<CHANNELS>, features: &Features, row: &mut Row<{ CONTRAST + 1 }>) {
    for place in row.blocks() {
        let own = colors.load(simd, place);
        let mut shape = [Floats::splat(simd, 0.0); CONTRAST + 1];
        for (index, direction) in DIRECTIONS.into_iter().enumerate() {
            let before = neighbour(simd, colors, features, place, -direction);
            let after = neighbour(simd, colors, features, place, direction);
            for channel in 0..CHANNELS {
                let bend = (before[channel] - own[channel]) + (after[channel] - own[channel]);
                shape[index] += bend * bend;
            }
            shape[CONTRAST] += squared_distance(&before, &after);
        }
        row.store(place, shape);
    }
}

#[simd]
fn smooth<S: Simd>(
    simd: S,
    colors: &Planes<CHANNELS>,
    features: &Features,
    shape: &Shape,
    window: &[IVec2],
    Smoothing { tolerance, strength }: Smoothing,
    row: &mut Row<CHANNELS>,
) {
    let zero = Floats::splat(simd, 0.0);
    for place in row.blocks() {
        let mut around = [zero; CONTRAST + 1];
        for &offset in window {
            for (sum, value) in around.iter_mut().zip(shape.load(simd, place + offset)) {
                *sum += value;
            }
        }
        let mut own = colors.load(simd, place);
        let mut sums = [zero; CHANNELS];
        let mut total = Floats::splat(simd, 1.0);
        for (index, direction) in DIRECTIONS.into_iter().enumerate() {
            let weight = falloff(around[index] / (around[CONTRAST] * tolerance + TINY)) * strength;
            for offset in [-direction, direction] {
                let other = neighbour(simd, colors, features, place, offset);
                for channel in 0..CHANNELS {
                    sums[channel] += weight * (other[channel] - own[channel]);
                }
                total += weight;
            }
        }
        for channel in 0..CHANNELS {
            own[channel] += sums[channel] / total;
        }
        row.store(place, own);
    }
}

/// Outside the picture, a pixel stands in for its neighbour.
#[inline(always)]
fn neighbour<S: Simd>(
    simd: S,
    colors: &Planes<CHANNELS>,
    features: &Features,
    place: IVec2,
    offset: IVec2,
) -> [Floats<S>; CHANNELS] {
    let is_inside = features.load(simd, place + offset)[CLASS].simd_gt(ABSENT);
    let mut channels = colors.load(simd, place);
    for (channel, other) in channels.iter_mut().zip(colors.load(simd, place + offset)) {
        *channel = is_inside.select(other, *channel);
    }
    channels
}
