//! Stage: starts a path at the camera for each sample.

use crate::accel::RayLanes;
use crate::math::lanes::{Floats, LANES, first_lanes};
use crate::render::wavefront::{PathState, PathStateLanes, RayQueue, RenderContext, SampleIds};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

/// The samples are those that `ids` has been assigned.
#[simd]
pub(super) fn camera_rays<S: Simd>(
    simd: S,
    context: &RenderContext,
    ids: &mut SampleIds,
    queue: &mut RayQueue<PathState>,
) {
    if context.needs_times() && !ids.are_centers {
        ids.draw_times(simd);
    }
    queue.clear();
    for first in (0..ids.count()).step_by(LANES) {
        let paths = PathStateLanes::starting(simd, ids, first);
        let columns = Floats::from_slice(simd, &ids.columns[first..][..LANES]);
        let rows = Floats::from_slice(simd, &ids.rows[first..][..LANES]);
        let rays = if ids.are_centers {
            context.camera.through_centers([columns, rows])
        } else {
            context.camera.sample([columns, rows], &paths.sampler(), ids.times_of(paths.slot))
        };
        let [tmin, tmax] = context.camera.clip(rays.direction);
        let rays = RayLanes { origin: rays.origin, direction: rays.direction, tmin, tmax };
        queue.push(first_lanes(simd, ids.count() - first), &rays, &paths);
    }
}
