//! Stage: gives the rays that leave the scene the background, or the sky's light.

use crate::render::wavefront::{HitBatch, SampleRadiance};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

#[simd]
pub(super) fn add_sky<S: Simd>(simd: S, batch: &HitBatch, radiance: &mut SampleRadiance) {
    let context = batch.context;
    let misses = &batch.classified.misses;
    if !batch.is_from_camera && batch.scene.lights.sky.is_black() {
        return;
    }
    if batch.is_from_camera && context.tracks_coverage() {
        for &ray in misses {
            radiance.set_alpha(batch.paths[ray as usize].slot, 0.0);
        }
    }
    for misses in batch.blocks(misses) {
        let paths = misses.paths(simd);
        let direction = misses.rays(simd).direction;
        let arriving = if batch.is_from_camera {
            context.background(direction)
        } else {
            context.clamp(context.sky_radiance(&paths, direction), paths.bounces)
        };
        radiance.add_block(&misses.block, paths.slot, arriving);
    }
}
