//! Stage: traces the shadow rays, and adds the light of those that are free.

use crate::accel::{Hit, HitFilter, Query, RayBatch, Tracer};
use crate::render::prepared::PreparedScene;
use crate::render::sampling::Dimension;
use crate::render::wavefront::{SampleIds, SampleRadiance, ShadowRays};

/// Empties the queues, and returns how many rays they held.
pub(super) fn trace(
    scene: &PreparedScene,
    tracer: &mut Tracer,
    ids: &SampleIds,
    shadow_rays: &mut ShadowRays,
    radiance: &mut SampleRadiance,
) -> usize {
    let mut count = 0;
    for (queue, index) in shadow_rays.queues.iter_mut().zip(0..) {
        if queue.is_empty() {
            continue;
        }
        let payloads = queue.payloads();
        let alpha_test = |ray: usize, hit: &Hit| {
            let payload = &payloads[ray];
            let rng_bits = ids.rng_bits(payload.slot(), Dimension::ShadowAlphaTest(index), payload.bounces());
            scene.alpha_test(hit, false, rng_bits)
        };
        let filter = scene.materials.any_is_cut_out.then_some(&alpha_test as HitFilter);
        let hits = &mut shadow_rays.hits[..payloads.len()];
        tracer.run(RayBatch { query: Query::Any, rays: queue.rays(), hits, filter, work: None });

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
