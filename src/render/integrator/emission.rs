//! Stage: adds the light of the lamps that rays have hit, weighed against sampling them.

use crate::math::lanes::{LANES, only};
use crate::math::record::{Record, record};
use crate::render::lights::{LightSampleContext, SeenTriangles, emitting_side};
use crate::render::sampling::power_heuristic;
use crate::render::wavefront::{HitBatch, HitBlock, SampleRadiance};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

record! {
    #[repr(align(64))]
    struct EmitterHit / EmitterHitLanes {
        corners: [Vec3; 3],
        emission: Vec3,
        /// See [`emitting_side`].
        side: f32,
        distance: f32,
        /// With which the light tree would have picked the triangle at the path's last vertex.
        pmf: f32,
    }
}

#[simd]
pub(super) fn add_lamps<S: Simd>(simd: S, batch: &HitBatch, radiance: &mut SampleRadiance) {
    for hits in batch.blocks(&batch.classified.emitters) {
        let mut records = [EmitterHit::default(); LANES];
        for (lane, record) in records.iter_mut().enumerate().take(hits.block.count) {
            *record = emitter_hit(simd, &hits, lane);
        }
        let emitters = EmitterHit::gather(simd, |lane| &records[lane]);
        let paths = hits.paths(simd);
        let rays = hits.rays(simd);

        let triangles = SeenTriangles::new(rays.origin, emitters.corners);
        let cos_light = -rays.direction.dot(triangles.normal);
        let light_pdf = only(emitters.pmf.simd_gt(0.0), emitters.pmf * triangles.pdf(emitters.distance, cos_light));
        let is_emitting_side = (cos_light * emitters.side).simd_ge(0.0);
        let mis_weight = only(is_emitting_side, power_heuristic(paths.pdf, light_pdf));
        let arriving = batch.context.clamp(paths.throughput * emitters.emission * mis_weight, paths.depth);
        radiance.add_block(&hits.block, paths.slot, arriving);
    }
}

#[inline(always)]
fn emitter_hit<S: Simd>(simd: S, hits: &HitBlock, lane: usize) -> EmitterHit {
    let hit = hits.hit(lane);
    let path = hits.path(lane);
    let point = hits.point(lane);
    let material = hits.material(lane);
    let transform = &hits.placement(lane).transform;

    let mut pmf = 0.0;
    if !path.is_delta()
        && !material.unlit
        && let Some(tree) = &hits.batch.scene.lights.lamps
    {
        let origin = hits.batch.rays[hits.block.index(lane)].origin;
        pmf = tree.pmf(simd, hit.path, hit.triangle, LightSampleContext::new(origin, path.normal));
    }
    let to_world = transform.affine();
    EmitterHit {
        corners: point.corners().map(|corner| to_world.transform_point3a(corner).into()),
        emission: point.emission(material),
        side: emitting_side(material, transform.handedness),
        distance: hit.t,
        pmf,
        ..Default::default()
    }
}
