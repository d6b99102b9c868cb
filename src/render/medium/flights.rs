//! Takes rays through one medium each: those in even media by closed forms, and the rest by tracking.

use super::coefficients::Coefficients;
use super::homogeneous::{FreeFlight, visible_length};
use super::tracking::{Flight, Outcome, track};
use super::transmittance;
use crate::math::Vectors;
use crate::math::lanes::{Floats, LANES};
use crate::math::record::{Record, record};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

record! {
    struct EvenFlight / EvenFlightLanes {
        sigma_t: Vec3,
        sigma_s: Vec3,
        throughput: Vec3,
        length: f32,
        u_distance: f32,
        u_color: f32,
    }
}

/// Finds the outcome of each flight.
#[inline(never)]
#[simd]
pub(crate) fn fly<S: Simd>(simd: S, flights: &[Flight], outcomes: &mut Vec<Outcome>) {
    outcomes.resize(flights.len(), Outcome::default());
    let (in_grids, even): (Vec<u32>, Vec<u32>) =
        (0..flights.len() as u32).partition(|&index| flights[index as usize].volume.density_grid.is_some());
    track(simd, flights, &in_grids, outcomes);
    for indices in even.chunks(LANES) {
        fly_evenly(simd, flights, indices, outcomes);
    }
}

#[inline(always)]
fn fly_evenly<S: Simd>(simd: S, flights: &[Flight], indices: &[u32], outcomes: &mut [Outcome]) {
    let mut records = [EvenFlight::default(); LANES];
    let mut any_glows = false;
    for (record, &index) in records.iter_mut().zip(indices) {
        let Flight { coefficients, throughput, length, u: [u_distance, u_color], .. } = flights[index as usize];
        let Coefficients { sigma_t, sigma_s, emission, .. } = coefficients;
        *record = EvenFlight { sigma_t, sigma_s, throughput, length, u_distance, u_color, ..Default::default() };
        any_glows |= emission != Vec3::ZERO;
    }
    let EvenFlightLanes { sigma_t, sigma_s, throughput, length, u_distance, u_color } =
        EvenFlight::gather(simd, |lane| &records[lane]);

    let may_scatter = throughput.sum().simd_gt(0.0);
    let mut distance = Floats::splat(simd, f32::INFINITY);
    let mut factor = transmittance(sigma_t, length);
    if may_scatter.any_true() {
        let free_flight = FreeFlight::new(sigma_t, sigma_s, throughput);
        distance = may_scatter.select(free_flight.sample([u_distance, u_color]), distance);
        factor =
            Vectors::select(may_scatter, free_flight.weight(distance.min(length), distance.simd_lt(length)), factor);
    }
    let mut visible = Vectors::splat(simd, Vec3::ZERO);
    if any_glows {
        let Vectors { x, y, z } = sigma_t;
        visible = Vectors::new(visible_length(x, length), visible_length(y, length), visible_length(z, length));
    }
    for (lane, &index) in indices.iter().enumerate().take(LANES) {
        outcomes[index as usize] = Outcome {
            factor: factor.lane(lane),
            glow: flights[index as usize].coefficients.emission * visible.lane(lane),
            distance: (distance[lane] < length[lane]).then_some(distance[lane]),
            density: 1.0,
        };
    }
}
