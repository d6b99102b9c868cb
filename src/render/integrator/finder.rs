//! The stages that take a queue of rays to their hits, which paths from the camera, probes and photons all go through.

use super::classify::Classifier;
use super::coincide::CoincidenceResolver;
use super::media::MediumTracker;
use super::{absorb, chain, intersect, sample_medium};
use crate::accel::{Hit, Query, Tracer};
use crate::render::medium::MediumStacks;
use crate::render::wavefront::{
    Chain, ClassifiedHits, Coincidences, HitBatch, MediumEvents, PathRays, PathState, RayQueue, RenderContext,
    SampleIds, Sight, Volumes, WAVE_SIZE,
};
use fearless_simd::prelude::*;

/// Working memory, and the hits of the last queue.
pub(super) struct HitFinder<'a> {
    pub context: &'a RenderContext<'a>,
    pub tracer: Tracer<'a>,
    pub ids: SampleIds,
    pub media: MediumStacks,
    pub volumes: Volumes<'a>,
    /// Rays of all kinds, since the wave began.
    pub ray_count: usize,
    coincide: CoincidenceResolver<'a>,
    classify: Classifier<'a>,
    tracker: MediumTracker<'a>,
    hits: Vec<Hit>,
    near_ties: Vec<u32>,
    coincidences: Coincidences,
    classified: ClassifiedHits<'a>,
    medium_events: MediumEvents<'a>,
    sight: Sight,
}

impl<'a> HitFinder<'a> {
    pub fn new(context: &'a RenderContext<'a>) -> Self {
        Self {
            context,
            tracer: context.scene.world.accelerator().tracer(),
            ids: SampleIds::default(),
            media: MediumStacks::default(),
            volumes: Volumes::default(),
            medium_events: MediumEvents::default(),
            ray_count: 0,
            coincide: CoincidenceResolver::default(),
            classify: Classifier::default(),
            tracker: MediumTracker::default(),
            hits: vec![Hit::MISS; WAVE_SIZE],
            near_ties: Vec::new(),
            coincidences: Coincidences::default(),
            classified: ClassifiedHits::default(),
            sight: Sight::All,
        }
    }

    /// Puts paths into the solids that they start in.
    pub fn start(&mut self, paths: &mut RayQueue<PathState>, sight: Sight) {
        self.tracker.start(self.context, &self.ids, &mut self.tracer, &mut self.media, paths, sight);
    }

    /// Traces the rays, and takes the paths through the media on their way, which scatter only paths that `may_scatter`.
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        paths: &mut RayQueue<PathState>,
        sight: Sight,
        query: Query,
        may_scatter: bool,
    ) {
        let Self { context, tracer, ids, media, near_ties, coincidences, classified, volumes, medium_events, .. } =
            self;
        let scene = context.scene;
        let hits = &mut self.hits[..paths.rays().len()];
        let times = &ids.times(paths.payloads().iter().map(|path| path.slot));
        let rays = PathRays { context, scene, ids, queue: paths, times, sight };
        intersect::trace(&rays, tracer, query, hits, near_ties, &mut volumes.boundaries);
        self.coincide.resolve(simd, &rays, tracer, near_ties, hits, coincidences);
        // The rays through the centres of pixels look for surfaces alone.
        if ids.are_centers {
            medium_events.collisions.clear();
        } else if !scene.media.is_empty() {
            sample_medium::list_passages(&rays, hits, coincidences, may_scatter, volumes);
            sample_medium::pass(context, volumes, media, paths, hits, medium_events);
        }
        let rays = PathRays { context, scene, ids, queue: paths, times, sight };
        self.classify.classify(simd, &rays, hits, query, &medium_events.collisions, classified);
        let faces_of = |ray: usize| match coincidences.solid_faces_of(ray) {
            [] => &hits[ray..=ray],
            together => together,
        };
        self.tracker.cross(scene, ids, media, paths, faces_of, classified);
        if scene.materials.any_absorbs {
            absorb::attenuate(simd, media, paths, hits);
        }
        self.ray_count += hits.len();
        self.sight = sight;
    }

    /// What [`Self::find`] has found for a queue.
    pub fn batch<'b>(&'b self, paths: &'b RayQueue<PathState>, chains: &'b [Chain]) -> HitBatch<'b> {
        HitBatch {
            context: self.context,
            scene: self.context.scene,
            is_from_camera: self.sight == Sight::Camera,
            rays: paths.rays(),
            paths: paths.payloads(),
            chains,
            hits: &self.hits[..paths.rays().len()],
            coincidences: &self.coincidences,
            classified: &self.classified,
            media: &self.media,
            medium_events: &self.medium_events,
            ids: &self.ids,
        }
    }

    /// To be called once the hits have been shaded.
    pub fn extend_chains(&self, paths: &RayQueue<PathState>, chains: &mut [Chain]) {
        if self.context.tracks_chains {
            chain::extend(&self.context.scene.materials, paths, &self.hits, &self.classified, chains);
        }
    }
}
