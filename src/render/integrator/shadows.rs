//! Stage: traces the shadow rays, and adds the light of those that are free.

use crate::accel::{Hit, HitFilter, Query, RayBatch, Tracer};
use crate::render::medium::{MediumStacks, Volume};
use crate::render::sampling::Dimension;
use crate::render::sampling::hash::uniform;
use crate::render::wavefront::{
    Passage, ProbeStart, RayQueue, RenderContext, SampleIds, SampleRadiance, ShadowPayload, ShadowRays, Volumes,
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

/// What shadow rays are traced with.
pub(super) struct ShadowTracer<'a, 'b> {
    pub context: &'a RenderContext<'a>,
    pub tracer: &'b mut Tracer<'a>,
    pub ids: &'b SampleIds,
    pub stacks: &'b mut MediumStacks,
    pub volumes: &'b mut Volumes<'a>,
}

/// Empties the queues, and returns how many rays they held.
pub(super) fn trace<'a>(
    ShadowTracer { context, tracer, ids, stacks, volumes }: ShadowTracer<'a, '_>,
    shadow_rays: &mut ShadowRays,
    glass: GlassShadows,
    radiance: &mut SampleRadiance,
) -> usize {
    let mut count = 0;
    let scene = context.scene;
    // A catcher shows the shadows of things, and not the dimness of the air.
    let fog = if glass == GlassShadows::Clear { Volume::VACUUM } else { scene.media.fog };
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
        volumes.boundaries.clear();
        let stops = |ray: usize, hit: &Hit| {
            if scene.is_invisible_boundary(hit, false) {
                volumes.boundaries.note(ray, hit);
                return false;
            }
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
        let times = &ids.times(payloads.iter().map(ShadowPayload::slot));
        tracer.run(RayBatch { filter, times, ..RayBatch::new(Query::Any, queue.rays(), hits) });

        let start_of = |payload: &ShadowPayload| {
            let in_air = ProbeStart { slot: payload.slot(), radiance: payload.radiance, medium: MediumStacks::AIR };
            in_solids.get(payload.slot() as usize).copied().flatten().unwrap_or(in_air)
        };
        for (ray, has_met_glass) in has_met_glass.iter().enumerate() {
            if has_met_glass.get() && !hits[ray].is_hit() {
                behind_glass.push((queue.rays()[ray], start_of(&payloads[ray])));
                hits[ray] = Hit::ANY;
            }
        }
        if !scene.media.is_empty() {
            volumes.passages.clear();
            for (ray, payload) in payloads.iter().enumerate().filter(|&(ray, _)| !hits[ray].is_hit()) {
                let rng_bits = ids.rng_bits(payload.slot(), Dimension::ShadowTracking(index), payload.depth());
                let time = ids.time(payload.slot());
                let passage = Passage::new(ray, queue.rays()[ray], time, start_of(payload).medium, rng_bits);
                volumes.passages.push(Passage { depth: payload.depth() + 1, ..passage });
            }
            volumes.pass(context, stacks, fog, &mut |_| {});
            for passage in &volumes.passages {
                queue.payloads_mut()[passage.index as usize].radiance *= passage.factor;
            }
        }
        count += add_light(queue, hits, radiance);
        in_solids.clear();
    }
    count
}

/// Keeps the light of photons from leaking through walls, which a cell may reach beyond.
pub(super) fn trace_to_photons(
    ShadowTracer { context, tracer, ids, .. }: ShadowTracer,
    shadow_rays: &mut ShadowRays,
    radiance: &mut SampleRadiance,
) -> usize {
    let queue = &mut shadow_rays.to_photons;
    let hits = &mut shadow_rays.hits[..queue.rays().len()];
    let is_opaque = |_: usize, hit: &Hit| context.scene.is_opaque(hit, 0);
    let times = &ids.times(queue.payloads().iter().map(ShadowPayload::slot));
    tracer.run(RayBatch { filter: Some(&is_opaque), times, ..RayBatch::new(Query::Any, queue.rays(), hits) });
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
