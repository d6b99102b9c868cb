//! The wavefront path tracer: a list of stages, each over all the paths of a wave.
//!
//! Stages share the records of [`super::wavefront`], and know nothing of each other.

mod absorb;
mod aov;
mod catcher;
mod classify;
mod emission;
mod escape;
mod generate;
mod inspect;
mod intersect;
mod shade;
mod shadows;

pub(super) use inspect::PathLog;
pub use inspect::{PathVertex, TracedPath};

use super::film::{Aov, Samples};
use super::wavefront::{
    ClassifiedHits, HitBatch, PathState, RayQueue, RenderContext, SampleIds, SampleRadiance, SampleRequest, ShadowRays,
    WAVE_SIZE,
};
use crate::accel::{Hit, Query, Tracer};
use crate::math::with_simd;
use catcher::ShadowCatcher;
use classify::Classifier;
use fearless_simd::prelude::*;

/// Long paths ask this often whether they are still wanted.
const ROUNDS_PER_CHECK: u32 = 32;

/// What is wanted of a wave.
pub(super) struct WaveRequest<'a> {
    /// [`WAVE_SIZE`] samples at most.
    pub samples: &'a [SampleRequest],
    pub with_aovs: bool,
    /// Where to write down every vertex.
    pub log: Option<&'a mut PathLog>,
    pub is_cancelled: &'a dyn Fn() -> bool,
}

/// One thread's working memory.
pub(super) struct Integrator<'a> {
    context: &'a RenderContext<'a>,
    tracer: Tracer<'a>,
    ids: SampleIds,
    paths: RayQueue<PathState>,
    next_paths: RayQueue<PathState>,
    hits: Vec<Hit>,
    classifier: Classifier<'a>,
    classified: ClassifiedHits<'a>,
    shadow_rays: ShadowRays,
}

impl<'a> Integrator<'a> {
    pub fn new(context: &'a RenderContext<'a>) -> Self {
        Self {
            context,
            tracer: context.scene.world.accelerator().tracer(),
            ids: SampleIds::default(),
            paths: RayQueue::new(WAVE_SIZE),
            next_paths: RayQueue::new(WAVE_SIZE),
            hits: vec![Hit::MISS; WAVE_SIZE],
            classifier: Classifier::default(),
            classified: ClassifiedHits::default(),
            shadow_rays: ShadowRays::new(),
        }
    }

    /// Traces a wave of samples to their ends. `None` if it was cancelled.
    pub fn trace(&mut self, request: WaveRequest) -> Option<Samples> {
        with_simd!(self.context.scene.world.accelerator().isa(), simd => self.run_stages(simd, request))
    }

    fn run_stages<S: Simd>(&mut self, simd: S, mut request: WaveRequest) -> Option<Samples> {
        let Self { context, tracer, ids, paths, next_paths, hits, classifier, classified, shadow_rays } = self;
        let scene = context.scene;

        generate::camera_rays(simd, context, request.samples, ids, paths);
        let mut radiance = SampleRadiance::new(ids.count());
        let mut aovs = if request.with_aovs { vec![Aov::MISS; ids.count()] } else { Vec::new() };
        let mut ray_count = 0;

        for round in 1.. {
            if round % ROUNDS_PER_CHECK == 0 && (request.is_cancelled)() {
                return None;
            }
            let is_from_camera = round == 1;
            // A path's last ray only looks for light. With no lamps, all that matters is whether it reaches the sky.
            let is_last = paths.payloads().iter().all(|path| path.bounces >= context.settings.bounces);
            let only_sky_counts = is_last && !is_from_camera && !scene.materials.any_emits && request.log.is_none();
            if paths.is_empty() || (only_sky_counts && scene.lights.sky.is_black()) {
                break;
            }
            let query = if only_sky_counts { Query::Any } else { Query::Closest };

            let hits = &mut hits[..paths.rays().len()];
            intersect::trace(scene, tracer, ids, paths, query, is_from_camera, hits);
            ray_count += hits.len();
            absorb::attenuate(scene, paths.payloads_mut(), hits);
            classifier.classify(simd, scene, ids, paths.payloads(), hits, query, classified);

            let batch = HitBatch {
                context,
                scene,
                is_from_camera,
                rays: paths.rays(),
                paths: paths.payloads(),
                hits,
                classified,
            };
            if let Some(log) = &mut request.log {
                log.record(&batch);
            }
            if is_from_camera && request.with_aovs {
                aov::record(simd, &batch, &mut aovs);
            }
            escape::add_sky(simd, &batch, &mut radiance);
            emission::add_lamps(simd, &batch, &mut radiance);

            if !classified.catchers.is_empty() {
                let mut catcher = ShadowCatcher::sample_lights(simd, &batch, ids.count(), shadow_rays);
                ray_count += shadows::trace(scene, tracer, ids, shadow_rays, &mut catcher.unoccluded);
                catcher.resolve(simd, &batch, &mut radiance);
            }

            next_paths.clear();
            if !is_last {
                shade::scatter(simd, &batch, shadow_rays, next_paths);
                ray_count += shadows::trace(scene, tracer, ids, shadow_rays, &mut radiance);
            }
            std::mem::swap(paths, next_paths);
        }
        Some(Samples { colors: radiance.finish(), aovs, rays: ray_count as u64 })
    }
}
