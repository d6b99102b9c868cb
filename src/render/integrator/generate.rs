//! Stage: starts a path at the camera for each sample.

use crate::math::Vectors;
use crate::math::lanes::{Floats, Ints, LANES, Mask, first_lanes};
use crate::render::medium::MediumStacks;
use crate::render::wavefront::{
    PathState, PathStateLanes, RayLanes, RayQueue, RenderContext, SampleIds, SampleRequest,
};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

#[simd]
pub(super) fn camera_rays<S: Simd>(
    simd: S,
    context: &RenderContext,
    requests: &[SampleRequest],
    ids: &mut SampleIds,
    queue: &mut RayQueue<PathState>,
) {
    ids.assign(requests, context.settings.seed);
    queue.clear();
    for first in (0..ids.count()).step_by(LANES) {
        let paths = PathStateLanes {
            throughput: Vectors::splat(simd, Vec3::ONE),
            slot: Ints::from_fn(simd, |lane| (first + lane) as u32),
            normal: Vectors::splat(simd, Vec3::ZERO),
            pdf: Floats::splat(simd, f32::INFINITY),
            eta_scale: Floats::splat(simd, 1.0),
            depth: Ints::splat(simd, 0),
            bounces: Ints::splat(simd, 0),
            pixel_key: Ints::from_slice(simd, &ids.pixel_keys[first..][..LANES]),
            reversed_index: Ints::from_slice(simd, &ids.numbers[first..][..LANES]).reverse_bits(),
            medium: Ints::splat(simd, MediumStacks::AIR),
            sees_background: Mask::splat(simd, true),
        };
        let columns = Floats::from_slice(simd, &ids.columns[first..][..LANES]);
        let rows = Floats::from_slice(simd, &ids.rows[first..][..LANES]);
        let rays = context.camera.sample([columns, rows], &paths.sampler());
        let [tmin, tmax] = context.camera.clip(rays.direction);
        let rays = RayLanes { origin: rays.origin, direction: rays.direction, tmin, tmax };
        queue.push(first_lanes(simd, ids.count() - first), &rays, &paths);
    }
}
