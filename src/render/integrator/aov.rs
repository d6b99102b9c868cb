//! Stage: notes what camera rays have met, for the film's layers. The camera sees through a shadow catcher.

use crate::render::bsdf::BsdfKind;
use crate::render::film::{Aov, CenterHit, layer_id};
use crate::render::wavefront::{HitBatch, SurfaceInteraction};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

#[simd]
pub(super) fn record<S: Simd>(simd: S, batch: &HitBatch, aovs: &mut [Aov]) {
    for kind in BsdfKind::ALL {
        for hits in batch.blocks(&batch.classified.by_bsdf[kind as usize]) {
            let surface = SurfaceInteraction::new(simd, &hits, kind.flags());
            for lane in 0..hits.block.count {
                let hit = hits.hit(lane);
                aovs[hits.path(lane).slot as usize] = Aov {
                    albedo: surface.color.lane(lane),
                    normal: surface.shading_normal.lane(lane),
                    depth: batch.context.camera.depth(-surface.wo.lane(lane), hit.t),
                    object: layer_id(hit.path) as f32,
                    material: layer_id(hits.whole_material_index(lane) as u64) as f32,
                };
            }
        }
    }
}

/// What the rays through the centres of pixels have met, by slot.
pub(super) fn center_hits(batch: &HitBatch) -> Vec<CenterHit> {
    let origin = batch.scene.world.survey().origin();
    let mut center_hits = vec![CenterHit::MISS; batch.ids.count()];
    for &index in batch.classified.by_bsdf.iter().flatten() {
        let index = index as usize;
        let ray = &batch.rays[index];
        let hit = &batch.hits[index];
        let placement = batch.classified.placement(batch.scene, index, hit);
        center_hits[batch.paths[index].slot as usize] = CenterHit {
            depth: batch.context.camera.depth(ray.direction, hit.t),
            object: layer_id(hit.path) as f32,
            material: layer_id(batch.scene.material_index(placement, hit) as u64) as f32,
            position: origin + ray.origin.as_dvec3() + ray.direction.as_dvec3() * f64::from(hit.t),
        };
    }
    center_hits
}
