//! Stage: gives the rays that leave the scene the background, or the sky's light.

use crate::math::Vectors;
use crate::math::lanes::{Floats, only};
use crate::render::learned::brightness;
use crate::render::lights::LightKind;
use crate::render::wavefront::{
    ChainLanes, FoundLight, HitBatch, HitBlock, PathStateLanes, SampleRadiance, has, history,
};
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
            let sky = sky_light(simd, &misses, &paths, direction);
            radiance.add_block(&misses.block, paths.slot, sky);
            continue;
        }

        let background = context.background(&paths, direction);
        let mut arriving = background.radiance;
        if !sees_backdrop.all_true() {
            let sky = sky_light(simd, &misses, &paths, direction);
            arriving = Vectors::select(sees_backdrop, arriving, sky);
        }
        radiance.add_block(&misses.block, paths.slot, arriving);
        radiance.uncover_block(&misses.block, paths.slot, only(sees_backdrop, background.transparency));
    }
}

#[inline(always)]
fn sky_light<S: Simd>(simd: S, misses: &HitBlock, paths: &PathStateLanes<S>, direction: Vectors<S>) -> Vectors<S> {
    let context = misses.batch.context;
    if !has(paths.history, history::IS_CAUSTIC | history::IS_STRAIGHT).any_true() {
        return context.clamp(context.sky_radiance(paths, direction), paths.depth);
    }
    let sky = context.scene.lights.sky.eval(simd, direction);
    let light = FoundLight {
        distance: Floats::splat(simd, f32::INFINITY),
        pdf: sky.pdf,
        brightness: brightness(LightKind::Sky, sky.radiance, sky.pdf),
    };
    let weight = ChainLanes::of(simd, misses).weigh(misses, paths, &light);
    context.clamp(paths.throughput * sky.radiance * weight, paths.depth)
}
