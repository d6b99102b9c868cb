//! Stage: traces the shadow rays, and adds the light of those that are free.

use crate::accel::{Hit, HitFilter, Query, RayBatch, Tracer};
use crate::render::sampling::Dimension;
use crate::render::sampling::hash::uniform;
use crate::render::wavefront::{RenderContext, SampleIds, SampleRadiance, ShadowRays};

/// What clear glass does to a shadow ray.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GlassShadows {
    /// It stops it. Scattered rays find the light that glass bends.
    Opaque,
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
    let scene = context.scene;
    let passes_glass = glass == GlassShadows::Clear && scene.materials.any_transmits;
    let may_pass = passes_glass || scene.materials.any_is_cut_out || !context.cutaway.is_empty();
    let mut count = 0;
    for (queue, index) in shadow_rays.queues.iter_mut().zip(0..) {
        if queue.is_empty() {
            continue;
        }
        let payloads = queue.payloads();
        let alpha_test = |ray: usize, hit: &Hit| {
            let payload = &payloads[ray];
            let rng_bits = ids.rng_bits(payload.slot(), Dimension::ShadowAlphaTest(index), payload.depth());
            if passes_glass && uniform([!rng_bits, hit.path as u32, hit.triangle]) < scene.clear_transmittance(hit) {
                return false;
            }
            scene.alpha_test(hit, false, rng_bits) && !context.is_cut_away(&queue.rays()[ray], hit)
        };
        let filter = may_pass.then_some(&alpha_test as HitFilter);
        let hits = &mut shadow_rays.hits[..payloads.len()];
        tracer.run(RayBatch { filter, ..RayBatch::new(Query::Any, queue.rays(), hits) });

        for (payload, hit) in payloads.iter().zip(hits) {
            // A factor, since a branch here could not be predicted.
            let visibility = f32::from(!hit.is_hit());
            radiance.add(payload.slot(), payload.radiance, visibility);
        }
        count += payloads.len();
        queue.clear();
    }
    count
}
