//! Stage: gives the rays that leave the scene the background, or the sky's light.

use crate::math::Vectors;
use crate::math::lanes::only;
use crate::render::wavefront::{HitBatch, SampleRadiance};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

#[simd]
pub(super) fn add_sky<S: Simd>(simd: S, batch: &HitBatch, radiance: &mut SampleRadiance) {
    let context = batch.context;
    let may_see_backdrop = context.tracks_coverage() && (batch.is_from_camera || batch.scene.materials.any_transmits);
    if !may_see_backdrop && batch.scene.lights.sky.is_black() {
        return;
    }
    for misses in batch.blocks(&batch.classified.misses) {
        let paths = misses.paths(simd);
        let direction = misses.rays(simd).direction;
        let sees_backdrop = paths.sees_background;
        if !may_see_backdrop || !sees_backdrop.any_true() {
            let sky = context.clamp(context.sky_radiance(&paths, direction), paths.depth);
            radiance.add_block(&misses.block, paths.slot, sky);
            continue;
        }

        let background = context.background(&paths, direction);
        let mut arriving = background.radiance;
        if !sees_backdrop.all_true() {
            let sky = context.clamp(context.sky_radiance(&paths, direction), paths.depth);
            arriving = Vectors::select(sees_backdrop, arriving, sky);
        }
        radiance.add_block(&misses.block, paths.slot, arriving);
        radiance.uncover_block(&misses.block, paths.slot, only(sees_backdrop, background.transparency));
    }
}
