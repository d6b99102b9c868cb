//! Pearson's test of a sampler against its pdf.

use crate::math::Vectors;
use crate::math::lanes::{Floats, LANES};
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

/// Cells that expect fewer samples than this are pooled.
const LEAST_EXPECTED: f64 = 10.0;

/// Fails if counts are too far from what is expected.
pub fn assert_fits(name: &str, counts: &[f64], expected: &[f64]) {
    let mut cells = Vec::new();
    let mut pooled_count = LEAST_EXPECTED;
    let mut pooled_expected = LEAST_EXPECTED;
    for (&count, &expected) in counts.iter().zip(expected) {
        if expected < LEAST_EXPECTED {
            pooled_count += count;
            pooled_expected += expected;
        } else {
            cells.push((count, expected));
        }
    }
    assert!(cells.len() >= 10, "{name}: too few cells to tell");
    cells.push((pooled_count, pooled_expected));
    let statistic: f64 = cells.iter().map(|(count, expected)| (count - expected).powi(2) / expected).sum();
    let freedom = cells.len() as f64;
    assert!(statistic < freedom + 5.0 * (2.0 * freedom).sqrt(), "{name}: chi-square {statistic:.0} on {freedom} cells");
}

/// Steps in height and in angle cut the sphere into `SIDE` by `SIDE` cells of equal area.
const SIDE: usize = 24;
const SAMPLES: usize = 1 << 16;

/// Tests a sampler of directions. `sample` turns three uniform numbers into a direction, or zero where it fails.
pub fn assert_directions_fit<S: Simd>(
    simd: S,
    name: &str,
    sample: &dyn Fn([Floats<S>; 3]) -> Vectors<S>,
    pdf: &dyn Fn(Vectors<S>) -> Floats<S>,
) {
    assert_fits(name, &histogram(simd, sample), &integrate(simd, pdf));
}

fn histogram<S: Simd>(simd: S, sample: &dyn Fn([Floats<S>; 3]) -> Vectors<S>) -> Vec<f64> {
    let step = |unit: f32| ((unit * SIDE as f32) as usize).min(SIDE - 1);
    let mut counts = vec![0.0; SIDE * SIDE];
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..SAMPLES / LANES {
        let directions = sample([0; 3].map(|_| Floats::from_fn(simd, |_| rng.f32())));
        for direction in (0..LANES).filter_map(|lane| directions.lane(lane).try_normalize()) {
            let row = step(direction.z * 0.5 + 0.5);
            let column = step((direction.y.atan2(direction.x) / TAU).rem_euclid(1.0));
            counts[row * SIDE + column] += 1.0;
        }
    }
    counts
}

/// The samples that each cell should get.
fn integrate<S: Simd>(simd: S, pdf: &dyn Fn(Vectors<S>) -> Floats<S>) -> Vec<f64> {
    const FINE: usize = SIDE * 2 * LANES;
    let solid_angle = 2.0 * std::f64::consts::TAU / (FINE * FINE) as f64;
    let mut expected = vec![0.0; SIDE * SIDE];
    for row in 0..FINE {
        let z = (row as f32 + 0.5) / FINE as f32 * 2.0 - 1.0;
        for first in (0..FINE).step_by(LANES) {
            let mut directions = Vectors::splat(simd, Vec3::ZERO);
            for lane in 0..LANES {
                let across = Vec2::from_angle(((first + lane) as f32 + 0.5) / FINE as f32 * TAU);
                directions.set_lane(lane, (across * (1.0 - z * z).sqrt()).extend(z));
            }
            let cell = row * SIDE / FINE * SIDE + first * SIDE / FINE;
            expected[cell] += f64::from(pdf(directions).reduce_sum()) * solid_angle * SAMPLES as f64;
        }
    }
    expected
}
