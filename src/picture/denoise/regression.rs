//! Weighted first-order regression: around each pixel, the signal is fitted by a linear function of position, albedo
//! and normal. Unlike an average, that keeps gradients, bumps and the blend of two surfaces along an edge.
//!
//! The weights come from a smoothed guide, so they hardly depend on the noise that they average. That keeps the mean:
//! a firefly, which the guide lacks, is spread over its neighbours like any other light.

use super::pixels::{
    ALBEDO, CHANNELS, CLASS, EdgeStopping, FeatureLanes, Features, NORMAL, Signal, SignalLanes, TINY, VARIANCE,
    brightness, squared_difference,
};
use super::planes::{Planes, Row, disc};
use crate::math::lanes::Floats;
use crate::math::{Isa, with_simd};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::IVec2;

const RADIUS: i32 = 5;
/// Of albedo, normal and position, and last the constant.
const TERMS: usize = 9;
const CONSTANT: usize = TERMS - 1;
const POSITION: usize = CLASS;

/// The fit explains differences of albedo, so they cost no weight.
const EDGES: EdgeStopping = EdgeStopping { albedo: 0.0, normal: 2.0 };
/// How fast weights fall with the squared distance in pixels.
const FALLOFF: f32 = 0.025;
/// The squared difference of two guides that noise explains: over the sum of their variances, and further over the
/// lesser of the noisy pixels' variances.
const GUIDE_TOLERANCE: f32 = 42.0;
const NOISE_TOLERANCE: f32 = 7.5;
/// The penalties on the squares of the slopes, for a pixel that is all noise.
const ALBEDO_RIDGE: f32 = 0.065;
const NORMAL_RIDGE: f32 = 0.02;
const POSITION_RIDGE: f32 = 14.0;
/// What every slope has besides, over the sum of the weights.
const LEAST_RIDGE: f32 = 0.0006;

type Terms<S> = [Floats<S>; TERMS];

/// What a fit reads.
pub(super) struct Regression<'a> {
    pub noisy: &'a Signal,
    pub guide: &'a Signal,
    pub features: &'a Features,
}

impl Regression<'_> {
    /// Once `is_cancelled` says so, the remaining rows are left empty.
    pub fn filter(&self, isa: Isa, is_cancelled: &(dyn Fn() -> bool + Sync)) -> Signal {
        let window = disc(RADIUS);
        Planes::from_rows(self.noisy.size, &|row| {
            if !is_cancelled() {
                with_simd!(isa, simd => filter_row(simd, self, &window, row));
            }
        })
    }
}

#[simd]
fn filter_row<S: Simd>(simd: S, input: &Regression, window: &[IVec2], row: &mut Row<{ CHANNELS + 1 }>) {
    let zero = Floats::splat(simd, 0.0);
    let mut weights = vec![zero; window.len()];
    let mut terms = vec![[zero; TERMS]; window.len()];
    for place in row.blocks() {
        let own = input.noisy.load(simd, place);
        let own_guide = input.guide.load(simd, place);
        let own_features = input.features.load(simd, place);

        // Weigh the neighbours.
        for (tap, &offset) in window.iter().enumerate() {
            let guide = input.guide.load(simd, place + offset);
            let features = input.features.load(simd, place + offset);
            let noise = own[VARIANCE].min(input.noisy.load(simd, place + offset)[VARIANCE]);
            let tolerance = (own_guide[VARIANCE] + guide[VARIANCE]) * GUIDE_TOLERANCE + noise * NOISE_TOLERANCE;
            let difference = squared_difference(&own_guide, &guide) / (tolerance + TINY);
            weights[tap] =
                EDGES.weight(&own_features, &features, difference + offset.length_squared() as f32 * FALLOFF);
            terms[tap] = terms_of(simd, &own_features, &features, offset);
        }

        // Fit. Only the value at the pixel itself is wanted, and that is a weighted sum of the neighbours.
        let mut matrix = normal_matrix(simd, &weights, &terms);
        add_ridge(&mut matrix, &own, &own_guide);
        let solution = solve_for_constant(simd, matrix);
        let mut fitted = own;
        fitted[VARIANCE] = zero;
        for (tap, &offset) in window.iter().enumerate() {
            let mut share = zero;
            for term in 0..TERMS {
                share += solution[term] * terms[tap][term];
            }
            share *= weights[tap];
            let other = input.noisy.load(simd, place + offset);
            for channel in 0..CHANNELS {
                fitted[channel] += share * (other[channel] - own[channel]);
            }
            fitted[VARIANCE] += share * share * other[VARIANCE];
        }
        row.store(place, fitted);
    }
}

#[inline(always)]
fn terms_of<S: Simd>(simd: S, own: &FeatureLanes<S>, other: &FeatureLanes<S>, offset: IVec2) -> Terms<S> {
    let mut terms = [Floats::splat(simd, 1.0); TERMS];
    for feature in 0..CLASS {
        terms[feature] = other[feature] - own[feature];
    }
    terms[POSITION] = Floats::splat(simd, offset.x as f32);
    terms[POSITION + 1] = Floats::splat(simd, offset.y as f32);
    terms
}

/// The upper triangle of the normal equations' matrix.
#[inline(always)]
fn normal_matrix<S: Simd>(simd: S, weights: &[Floats<S>], terms: &[Terms<S>]) -> [Terms<S>; TERMS] {
    let mut matrix = [[Floats::splat(simd, 0.0); TERMS]; TERMS];
    for (&weight, terms) in weights.iter().zip(terms) {
        for row in 0..TERMS {
            let weighted = weight * terms[row];
            for column in row..TERMS {
                matrix[row][column] += weighted * terms[column];
            }
        }
    }
    matrix
}

/// Holds back the slopes, the more so the noisier the pixel is for its brightness.
#[inline(always)]
fn add_ridge<S: Simd>(matrix: &mut [Terms<S>; TERMS], noisy: &SignalLanes<S>, guide: &SignalLanes<S>) {
    let relative_variance = noisy[VARIANCE] / (brightness(guide) + noisy[VARIANCE] + TINY);
    let least = matrix[CONSTANT][CONSTANT] * LEAST_RIDGE;
    for (terms, ridge) in
        [(ALBEDO..NORMAL, ALBEDO_RIDGE), (NORMAL..POSITION, NORMAL_RIDGE), (POSITION..CONSTANT, POSITION_RIDGE)]
    {
        for term in terms {
            matrix[term][term] += relative_variance * ridge + least;
        }
    }
}

/// The last column of a symmetric matrix's inverse, by Gaussian elimination. The ridge keeps every pivot positive.
#[inline(always)]
fn solve_for_constant<S: Simd>(simd: S, mut matrix: [Terms<S>; TERMS]) -> Terms<S> {
    for pivot in 0..CONSTANT {
        let pivot_row = matrix[pivot];
        for row in pivot + 1..TERMS {
            let factor = pivot_row[row] / pivot_row[pivot];
            for column in row..TERMS {
                matrix[row][column] -= factor * pivot_row[column];
            }
        }
    }
    let mut solution = [Floats::splat(simd, 0.0); TERMS];
    solution[CONSTANT] = Floats::splat(simd, 1.0);
    for row in (0..TERMS).rev() {
        for column in row + 1..TERMS {
            solution[row] -= matrix[row][column] * solution[column];
        }
        solution[row] /= matrix[row][row];
    }
    solution
}
