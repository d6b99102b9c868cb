//! The wavefront path tracer: a list of stages, each over all the paths of a wave.
//!
//! Stages share the records of [`super::wavefront`], and know nothing of each other.

mod absorb;
mod aov;
mod catcher;
mod classify;
mod coincide;
mod emission;
mod escape;
mod generate;
mod inspect;
mod intersect;
mod media;
mod shade;
mod shadows;

pub(super) use inspect::PathLog;
pub use inspect::{PathVertex, TracedPath};

use super::film::{Aov, Samples};
use super::medium::MediumStacks;
use super::wavefront::{
    ClassifiedHits, Coincidences, HitBatch, PathRays, PathState, RayQueue, RenderContext, SampleIds, SampleRadiance,
    SampleRequest, ShadowRays, WAVE_SIZE,
};
use crate::accel::{Hit, Query, Tracer};
use crate::math::with_simd;
use catcher::ShadowCatcher;
use classify::Classifier;
use coincide::CoincidenceResolver;
use fearless_simd::prelude::*;
use media::MediumTracker;
use shadows::GlassShadows;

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
    stages: StageMemory<'a>,
    records: WaveRecords<'a>,
}

/// What single stages keep from round to round.
#[derive(Default)]
struct StageMemory<'a> {
    coincide: CoincidenceResolver<'a>,
    classify: Classifier<'a>,
    media: MediumTracker<'a>,
}

/// What stages hand to each other.
struct WaveRecords<'a> {
    ids: SampleIds,
    paths: RayQueue<PathState>,
    next_paths: RayQueue<PathState>,
    hits: Vec<Hit>,
    near_ties: Vec<u32>,
    coincidences: Coincidences,
    classified: ClassifiedHits<'a>,
    media: MediumStacks,
    shadow_rays: ShadowRays,
}

impl<'a> Integrator<'a> {
    pub fn new(context: &'a RenderContext<'a>) -> Self {
        let records = WaveRecords {
            ids: SampleIds::default(),
            paths: RayQueue::new(WAVE_SIZE),
            next_paths: RayQueue::new(WAVE_SIZE),
            hits: vec![Hit::MISS; WAVE_SIZE],
            near_ties: Vec::new(),
            coincidences: Coincidences::default(),
            classified: ClassifiedHits::default(),
            media: MediumStacks::default(),
            shadow_rays: ShadowRays::new(),
        };
        Self { context, tracer: context.scene.world.accelerator().tracer(), stages: StageMemory::default(), records }
    }

    /// Traces a wave of samples to their ends. `None` if it was cancelled.
    pub fn trace(&mut self, request: WaveRequest) -> Option<Samples> {
        with_simd!(self.context.scene.world.accelerator().isa(), simd => self.run_stages(simd, request))
    }

    fn run_stages<S: Simd>(&mut self, simd: S, mut request: WaveRequest) -> Option<Samples> {
        let Self { context, tracer, stages, records } = self;
        let WaveRecords { ids, paths, next_paths, hits, near_ties, coincidences, classified, media, shadow_rays } =
            records;
        let scene = context.scene;

        generate::camera_rays(simd, context, request.samples, ids, paths);
        stages.media.start(context, tracer, media, paths);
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
            let only_sky_counts = is_last
                && !scene.materials.any_emits
                && request.log.is_none()
                && !paths.payloads().iter().any(|path| path.sees_background.is_set());
            if paths.is_empty() || (only_sky_counts && scene.lights.sky.is_black()) {
                break;
            }
            let query = if only_sky_counts { Query::Any } else { Query::Closest };

            let hits = &mut hits[..paths.rays().len()];
            let rays = PathRays { context, scene, ids, queue: paths, is_from_camera };
            intersect::trace(&rays, tracer, query, hits, near_ties);
            ray_count += hits.len();
            stages.coincide.resolve(simd, &rays, tracer, near_ties, hits, coincidences);
            stages.classify.classify(simd, &rays, hits, query, classified);
            stages.media.cross(scene, media, paths, hits, coincidences, classified);
            if scene.materials.any_absorbs {
                absorb::attenuate(simd, media, paths, hits);
            }

            let batch = HitBatch {
                context,
                scene,
                is_from_camera,
                rays: paths.rays(),
                paths: paths.payloads(),
                hits,
                coincidences,
                classified,
                media,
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
                let unoccluded = &mut catcher.unoccluded;
                ray_count += shadows::trace(context, tracer, ids, shadow_rays, GlassShadows::Clear, unoccluded);
                catcher.resolve(simd, &batch, ids, &mut radiance);
            }

            next_paths.clear();
            if !is_last {
                shade::scatter(simd, &batch, shadow_rays, next_paths);
                ray_count += shadows::trace(context, tracer, ids, shadow_rays, GlassShadows::Opaque, &mut radiance);
            }
            std::mem::swap(paths, next_paths);
        }
        Some(Samples { colors: radiance.finish(), aovs, rays: ray_count as u64 })
    }
}
