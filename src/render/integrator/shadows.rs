//! Stage: traces the shadow rays, and adds the light of those that are free.

use crate::accel::{Hit, HitFilter, Query, RayBatch, Tracer};
use crate::render::medium::MediumStacks;
use crate::render::sampling::Dimension;
use crate::render::sampling::hash::uniform;
use crate::render::wavefront::{
    ProbeStart, RayQueue, RenderContext, SampleIds, SampleRadiance, ShadowPayload, ShadowRays,
};
use std::cell::Cell;

/// What clear glass does to a shadow ray.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GlassShadows {
    /// It stops it. Scattered rays find the light that comes through.
    Opaque,
    /// It is left to a probe, unless something else stops it.
    Probed,
    /// It mostly lets it pass, for a shadow catcher, which has no such rays.
    Clear,
}

/// Empties the queues, and returns how many rays they held.
pub(super) fn trace(
    context: &RenderContext,
    tracer: &mut Tracer,
    ids: &SampleIds,
    shadow_rays: &mut ShadowRays,
    glass: GlassShadows,
    radiance: &mut SampleRadiance,
) -> usize {
    let mut count = 0;
    let scene = context.scene;
    let glass = if scene.materials.any_transmits { glass } else { GlassShadows::Opaque };
    let has_gaps = scene.materials.any_is_cut_out || !context.cutaway.is_empty();
    let ShadowRays { queues, hits, behind_glass, in_solids, .. } = shadow_rays;
    for (((queue, behind_glass), in_solids), index) in queues.iter_mut().zip(behind_glass).zip(in_solids).zip(0..) {
        behind_glass.clear();
        if queue.is_empty() {
            continue;
        }
        let payloads = queue.payloads();
        // A ray that is not stopped has been offered all the glass on its way, by every structure.
        let has_met_glass = vec![Cell::new(false); if glass == GlassShadows::Probed { payloads.len() } else { 0 }];
        let stops = |ray: usize, hit: &Hit| {
            if glass == GlassShadows::Probed && scene.transmits(hit) {
                has_met_glass[ray].set(true);
                return false;
            }
            if glass != GlassShadows::Clear && !has_gaps {
                return true;
            }
            let payload = &payloads[ray];
            let rng_bits = ids.rng_bits(payload.slot(), Dimension::ShadowAlphaTest(index), payload.depth());
            if glass == GlassShadows::Clear
                && uniform([!rng_bits, hit.path as u32, hit.triangle]) < scene.clear_transmittance(hit)
            {
                return false;
            }
            scene.alpha_test(hit, false, rng_bits) && !context.is_cut_away(&queue.rays()[ray], hit)
        };
        let filter = (glass != GlassShadows::Opaque || has_gaps).then_some(&stops as HitFilter);
        let hits = &mut hits[..payloads.len()];
        tracer.run(RayBatch { filter, ..RayBatch::new(Query::Any, queue.rays(), hits) });

        for (ray, has_met_glass) in has_met_glass.iter().enumerate() {
            if has_met_glass.get() && !hits[ray].is_hit() {
                let slot = payloads[ray].slot();
                let in_air = ProbeStart { slot, radiance: payloads[ray].radiance, medium: MediumStacks::AIR };
                behind_glass.push((queue.rays()[ray], in_solids.get(&slot).copied().unwrap_or(in_air)));
                hits[ray] = Hit::ANY;
            }
        }
        count += add_light(queue, hits, radiance);
        in_solids.clear();
    }
    count
}

/// Keeps the light of photons from leaking through walls, which a cell may reach beyond.
pub(super) fn trace_to_photons(
    context: &RenderContext,
    tracer: &mut Tracer,
    shadow_rays: &mut ShadowRays,
    radiance: &mut SampleRadiance,
) -> usize {
    let queue = &mut shadow_rays.to_photons;
    let hits = &mut shadow_rays.hits[..queue.rays().len()];
    let is_opaque = |_: usize, hit: &Hit| !context.scene.transmits(hit) && context.scene.alpha_test(hit, false, 0);
    tracer.run(RayBatch { filter: Some(&is_opaque), ..RayBatch::new(Query::Any, queue.rays(), hits) });
    add_light(queue, hits, radiance)
}

/// Empties a queue that has been traced, and returns how many rays it held.
fn add_light(queue: &mut RayQueue<ShadowPayload>, hits: &[Hit], radiance: &mut SampleRadiance) -> usize {
    for (payload, hit) in queue.payloads().iter().zip(hits) {
        // A factor, since a branch here could not be predicted.
        let visibility = f32::from(!hit.is_hit());
        radiance.add(payload.slot(), payload.radiance, visibility);
    }
    queue.clear();
    hits.len()
}
