//! Stage: dims the paths that have just gone through coloured glass.

use crate::accel::Hit;
use crate::math::Vectors;
use crate::math::lanes::{Floats, LANES};
use crate::render::medium::{MediumStacks, transmittance};
use crate::render::wavefront::{PathState, RayQueue};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

#[simd]
pub(super) fn attenuate<S: Simd>(simd: S, stacks: &MediumStacks, queue: &mut RayQueue<PathState>, hits: &[Hit]) {
    for (hits, first) in hits.chunks(LANES).zip((0..).step_by(LANES)) {
        let block = first..first + hits.len();
        let paths = &queue.payloads()[block.clone()];
        if paths.iter().all(|path| path.medium == MediumStacks::AIR) {
            continue;
        }
        let mut absorption = Vectors::splat(simd, Vec3::ZERO);
        let mut distance = Floats::splat(simd, 0.0);
        for (lane, (path, hit)) in paths.iter().zip(hits).enumerate() {
            // A ray that meets nothing has left its medium through an opening.
            if hit.is_hit() {
                absorption.set_lane(lane, stacks.filling(path.medium).absorption);
                distance[lane] = hit.t - queue.rays()[first + lane].tmin;
            }
        }
        let left = transmittance(absorption, distance);
        for (lane, path) in queue.payloads_mut()[block].iter_mut().enumerate() {
            path.throughput *= left.lane(lane);
        }
    }
}
