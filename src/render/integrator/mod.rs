//! The wavefront path tracer: a list of stages, each over all the paths of a wave.
//!
//! Stages share the records of [`super::wavefront`], and know nothing of each other. `finder` strings together those
//! that take rays to their hits, for paths, `probes` and `photons` alike.

mod absorb;
mod aov;
mod catcher;
mod chain;
mod classify;
mod coincide;
mod emission;
mod escape;
mod finder;
mod generate;
mod inspect;
mod intersect;
mod media;
mod photons;
mod probes;
mod record;
mod sample_medium;
mod shade;
mod shade_medium;
mod shadows;
mod subsurface;

pub(super) use inspect::PathLog;
pub use inspect::{PathVertex, TracedPath};
pub(super) use photons::{PhotonTarget, PhotonTracer};
pub(super) use record::{RayRecord, RecordedRay};

use super::film::{Aov, CenterHit, Samples};
use super::wavefront::{
    Chain, MediumPoint, PathState, RayQueue, RenderContext, SampleRadiance, SampleRequest, ShadowRays, Sight,
    WAVE_SIZE, Walks,
};
use crate::accel::Query;
use crate::math::with_simd;
use catcher::ShadowCatcher;
use fearless_simd::prelude::*;
use finder::HitFinder;
use glam::UVec2;
use probes::Probes;
use shadows::{GlassShadows, ShadowTracer};

/// Long paths ask this often whether they are still wanted.
const ROUNDS_PER_CHECK: u32 = 32;

/// What is wanted of a wave.
pub(super) struct WaveRequest<'a> {
    /// [`WAVE_SIZE`] samples at most.
    pub samples: &'a [SampleRequest],
    pub with_aovs: bool,
    /// Where to write down every vertex.
    pub log: Option<&'a mut PathLog>,
    /// Where to write down every ray.
    pub record: Option<&'a mut RayRecord>,
    pub is_cancelled: &'a dyn Fn() -> bool,
}

impl<'a> WaveRequest<'a> {
    /// For the samples' colours alone.
    pub fn new(samples: &'a [SampleRequest], is_cancelled: &'a dyn Fn() -> bool) -> Self {
        Self { samples, with_aovs: false, log: None, record: None, is_cancelled }
    }
}

/// One thread's working memory.
pub(super) struct Integrator<'a> {
    finder: HitFinder<'a>,
    paths: RayQueue<PathState>,
    next_paths: RayQueue<PathState>,
    /// By slot.
    chains: Vec<Chain>,
    shadow_rays: ShadowRays,
    walks: Walks,
    /// Made when a shadow ray first meets glass.
    probes: Option<Probes>,
}

impl<'a> Integrator<'a> {
    pub fn new(context: &'a RenderContext<'a>) -> Self {
        Self {
            finder: HitFinder::new(context),
            paths: RayQueue::new(WAVE_SIZE),
            next_paths: RayQueue::new(WAVE_SIZE),
            chains: bytemuck::zeroed_vec(if context.tracks_chains { WAVE_SIZE } else { 0 }),
            shadow_rays: ShadowRays::new(),
            walks: Walks::new(context.scene.materials.any_has_subsurface),
            probes: None,
        }
    }

    /// Traces a wave of samples to their ends. `None` if it was cancelled.
    pub fn trace(&mut self, request: WaveRequest) -> Option<Samples> {
        with_simd!(self.finder.context.scene.world.accelerator().isa(), simd => self.run_stages(simd, request))
    }

    /// What the ray through the centre of each pixel meets. There are [`WAVE_SIZE`] pixels at most.
    pub fn trace_centers(&mut self, pixels: &[UVec2]) -> Vec<CenterHit> {
        self.finder.ids.assign_centers(pixels);
        with_simd!(self.finder.context.scene.world.accelerator().isa(), simd => self.find_first_hits(simd));
        aov::center_hits(&self.finder.batch(&self.paths, &self.chains))
    }

    fn find_first_hits<S: Simd>(&mut self, simd: S) {
        self.start_at_camera(simd);
        self.finder.find(simd, &mut self.paths, Sight::Camera, Query::Closest, false);
    }

    fn start_at_camera<S: Simd>(&mut self, simd: S) {
        generate::camera_rays(simd, self.finder.context, &mut self.finder.ids, &mut self.paths);
        self.finder.start(&mut self.paths, Sight::Camera);
    }

    fn run_stages<S: Simd>(&mut self, simd: S, mut request: WaveRequest) -> Option<Samples> {
        let context = self.finder.context;
        let scene = context.scene;
        self.finder.ids.assign(request.samples, context.settings.seed);
        self.start_at_camera(simd);
        self.finder.ray_count = 0;
        let slots = self.finder.ids.count();
        let mut radiance = SampleRadiance::new(slots);
        let mut aovs = if request.with_aovs { vec![Aov::MISS; slots] } else { Vec::new() };

        for round in 1.. {
            if round % ROUNDS_PER_CHECK == 0 && (request.is_cancelled)() {
                return None;
            }
            let is_from_camera = round == 1;
            // A path's last ray only looks for light. With no lamps, all that matters is whether it reaches the sky.
            let paths = self.paths.payloads();
            let is_last = paths.iter().all(|path| path.bounces >= context.settings.bounces);
            let only_sky_counts = is_last
                && !scene.materials.any_emits
                && scene.media.is_empty()
                && request.log.is_none()
                && request.record.is_none()
                && !paths.iter().any(|path| path.sees_background.is_set());
            if paths.is_empty() || (only_sky_counts && scene.lights.sky.is_black()) {
                break;
            }
            let query = if only_sky_counts { Query::Any } else { Query::Closest };
            let sight = if is_from_camera { Sight::Camera } else { Sight::All };
            self.finder.find(simd, &mut self.paths, sight, query, true);

            let batch = self.finder.batch(&self.paths, &self.chains);
            if let Some(log) = &mut request.log {
                log.record(&batch);
            }
            if let Some(record) = &mut request.record {
                record.record(&batch, &radiance);
            }
            if is_from_camera && request.with_aovs {
                aov::record(simd, &batch, &mut aovs);
            }
            escape::add_sky(simd, &batch, &mut radiance);
            emission::add_lamps(simd, &batch, &mut radiance);
            shade_medium::add_glow(&batch, &mut radiance);
            if is_from_camera && let Some(record) = &mut request.record {
                record.record_seen_emission(&batch, &radiance);
            }
            if !batch.classified.catchers.is_empty() {
                self.catch_shadows(simd, &mut radiance);
            }

            self.next_paths.clear();
            if !is_last {
                self.scatter(simd, &mut radiance);
            }
            std::mem::swap(&mut self.paths, &mut self.next_paths);
        }
        Some(Samples { colors: radiance.finish(), aovs, rays: self.finder.ray_count as u64 })
    }

    /// Lights the ends of the round's rays, and queues the next rays.
    fn scatter<S: Simd>(&mut self, simd: S, radiance: &mut SampleRadiance) {
        let batch = self.finder.batch(&self.paths, &self.chains);
        shade::scatter(simd, &batch, &mut self.shadow_rays, &mut self.walks, &mut self.next_paths);
        let mut on_beams: Vec<MediumPoint> = Vec::new();
        if !batch.scene.media.is_empty() {
            let collisions = &batch.medium_events.collisions;
            shade_medium::shade(simd, &batch, collisions, &mut self.shadow_rays, Some(&mut self.next_paths));
            on_beams = shade_medium::points_on_beams(simd, &batch);
        }
        self.finder.extend_chains(&self.paths, &mut self.chains);
        self.add_direct_light(simd, radiance);

        // A path has one shadow ray of each kind at a time, so these wait for the others.
        if !on_beams.is_empty() {
            shade_medium::shade(
                simd,
                &self.finder.batch(&self.paths, &self.chains),
                &on_beams,
                &mut self.shadow_rays,
                None,
            );
            self.add_direct_light(simd, radiance);
        }
        if !self.walks.entries.is_empty() {
            let HitFinder { context, tracer, ids, media, ray_count, .. } = &mut self.finder;
            let mut walker = subsurface::Walker::new(context.scene, tracer, ids, media);
            *ray_count += walker.walk(simd, &mut self.walks, &mut self.next_paths);
        }
    }

    fn catch_shadows<S: Simd>(&mut self, simd: S, radiance: &mut SampleRadiance) {
        let batch = self.finder.batch(&self.paths, &self.chains);
        let mut catcher = ShadowCatcher::sample_lights(simd, &batch, self.finder.ids.count(), &mut self.shadow_rays);
        self.trace_shadow_rays(GlassShadows::Clear, &mut catcher.unoccluded);
        catcher.resolve(simd, &self.finder.batch(&self.paths, &self.chains), &self.finder.ids, radiance);
    }

    /// Traces the round's shadow rays. Their probes replace the finder's hits.
    fn add_direct_light<S: Simd>(&mut self, simd: S, radiance: &mut SampleRadiance) {
        let glass = if self.finder.context.tracks_chains { GlassShadows::Probed } else { GlassShadows::Opaque };
        self.trace_shadow_rays(glass, radiance);
        if !self.shadow_rays.to_photons.is_empty() {
            self.finder.ray_count +=
                shadows::trace_to_photons(shadow_tracer(&mut self.finder), &mut self.shadow_rays, radiance);
        }
        for rays in self.shadow_rays.behind_glass.iter().filter(|rays| !rays.is_empty()) {
            let probes = self.probes.get_or_insert_with(Probes::new);
            probes.trace(simd, &mut self.finder, self.paths.payloads(), rays, radiance);
        }
    }

    fn trace_shadow_rays(&mut self, glass: GlassShadows, radiance: &mut SampleRadiance) {
        self.finder.ray_count +=
            shadows::trace(shadow_tracer(&mut self.finder), &mut self.shadow_rays, glass, radiance);
    }
}

fn shadow_tracer<'a, 'b>(finder: &'b mut HitFinder<'a>) -> ShadowTracer<'a, 'b> {
    let HitFinder { context, tracer, ids, media, volumes, .. } = finder;
    ShadowTracer { context, tracer, ids, stacks: media, volumes }
}
