//! The ends of sixteen paths in a medium, and what they do with light.
//!
//! They are no [receivers](super::chain): scattered rays find all the light beyond glass that they can. Photons bring
//! only that of suns, points and tiny lamps, by way of polished glass and mirrors.

use super::block::Block;
use super::chain::history;
use super::hit_batch::HitBatch;
use super::medium_events::{MediumPoint, MediumPointLanes};
use super::path::{PathState, PathStateLanes};
use super::scattering::{Scattered, survival};
use super::shadow_rays::ShadowRayLanes;
use crate::accel::RayLanes;
use crate::math::Vectors;
use crate::math::lanes::{Bits, Floats, LANES, Mask};
use crate::math::record::Record;
use crate::render::learned::{Caustics, Guide, Photon, PhotonLanes, Sheet, Site};
use crate::render::lights::{LightKind, LightSampleContextLanes};
use crate::render::medium::{Phase, transmittance};
use crate::render::sampling::{Dimension, power_heuristic};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3};

/// A guide plays roulette against the brightness of a path's first surface. A path that has none gets this in place of
/// one over that, and so always survives.
const UNKNOWN_SCALE: f32 = 1e6;

pub(crate) struct MediumVertex<'a, S: Simd> {
    batch: &'a HitBatch<'a>,
    points: MediumPointLanes<S>,
    /// As they arrive.
    pub paths: PathStateLanes<S>,
    phase: Phase<S>,
    /// The lanes that hold a path.
    is_active: Mask<S>,
}

impl<'a, S: Simd> MediumVertex<'a, S> {
    /// At one to sixteen points.
    #[inline(always)]
    pub fn new(simd: S, batch: &'a HitBatch<'a>, points: &[MediumPoint]) -> Self {
        let lanes = MediumPoint::gather(simd, |lane| &points[lane.min(points.len() - 1)]);
        let block = Block::new(&lanes.ray.to_array()[..points.len()]);
        let paths = PathState::gather(simd, |lane| &batch.paths[block.index(lane)]);
        Self {
            batch,
            points: lanes,
            paths: PathStateLanes { throughput: lanes.throughput, medium: lanes.stack, ..paths },
            phase: Phase::new(RayLanes::gather(simd, batch.rays, &block).direction, lanes.anisotropy),
            is_active: block.mask(simd),
        }
    }

    /// The lanes that sample lights.
    #[inline(always)]
    pub fn is_lit(&self) -> Mask<S> {
        self.is_active & self.points.is_lit
    }

    /// Draws a light of one kind for each lane, weighed against sampling the phase function.
    #[inline(always)]
    pub fn connect(&self, kind: LightKind, u: [Floats<S>; 2]) -> Option<ShadowRayLanes<S>> {
        let position = self.points.position;
        let normal = Vectors::splat(position.x.simd, Vec3::ZERO);
        let from = LightSampleContextLanes { position, normal, time: self.batch.ids.times_of(self.paths.slot) };
        let light = self.batch.context.sample_light(kind, &from, u, &self.paths.sampler())?;
        let phase = self.phase.eval(light.wi);
        let radiance = self.paths.throughput * light.weight * (phase * power_heuristic(light.pdf, phase));
        let is_lit = self.is_lit() & radiance.sum().simd_gt(0.0) & radiance.sum().simd_lt(f32::INFINITY);
        Some(ShadowRayLanes::to_light(
            self.batch,
            self.paths.depth,
            self.paths.medium,
            position,
            &light,
            radiance,
            is_lit,
        ))
    }

    /// The light that a photon near each vertex brings to the camera, and the ray to it that must be free.
    #[inline(always)]
    pub fn gather(&self, caustics: &Caustics) -> Option<ShadowRayLanes<S>> {
        let context = self.batch.context;
        let position = self.points.position;
        let sampler = self.paths.sampler();
        let [u, v] = sampler.get_2d(Dimension::PhotonShift);
        let rng_bits = sampler.bits(Dimension::Photon);
        let mut photons = [Photon::default(); LANES];
        let mut places = position;
        let mut ways = Floats::splat(u.simd, 0.0);
        let mut found = 0;
        for lane in Bits(self.is_lit().to_bitmask()).map(|lane| lane % LANES) {
            let map = if self.paths.pdf[lane].is_finite() { &caustics.coarse_map } else { &caustics.sharp_map };
            let site = Site { position: position.lane(lane), normal: Vec3::Z, sheet: Sheet::Medium };
            if let Some(landing) = map.draw(&context.camera, &site, Vec2::new(u[lane], v[lane]), rng_bits[lane]) {
                photons[lane] = landing.photon;
                let mut place = landing.site.position;
                if landing.beam_length > 0.0 {
                    ways[lane] = landing.way_to(site.position);
                    place -= landing.photon.wi * ways[lane].min(0.99 * landing.beam_length);
                }
                places.set_lane(lane, place);
                found |= 1 << lane;
            }
        }
        if found == 0 {
            return None;
        }
        let PhotonLanes { wi, weight, bounces, .. } = Photon::gather(u.simd, |lane| &photons[lane]);
        let weight = weight * transmittance(self.points.sigma_t, ways);
        let radiance = context.clamp(self.paths.throughput * weight * self.phase.eval(wi), self.paths.depth + 2);
        let is_lit =
            Mask::from_bitmask(u.simd, found) & (self.paths.bounces + bounces).simd_lt(context.settings.bounces);
        Some(ShadowRayLanes::new(RayLanes::between(position, places), radiance, is_lit))
    }

    /// Replaces some of the phase function's samples by the guide's. Returns the directions and their weights.
    #[inline(never)]
    #[simd]
    fn follow_guide(
        &self,
        simd: S,
        guide: &Guide,
        own: Vectors<S>,
        u_target: Floats<S>,
        u: [Floats<S>; 2],
    ) -> (Vectors<S>, Floats<S>) {
        let MediumPointLanes { position, sigma_t, anisotropy, .. } = self.points;
        let mixture = guide.in_medium(position, sigma_t.max_element(), 1.0 - anisotropy * anisotropy);
        let u_depth = self.paths.sampler().get_2d(Dimension::GuideDepth);
        let wi = Vectors::select(u_target.simd_lt(mixture.share), mixture.sample(u_target, u, u_depth), own);
        let phase = self.phase.eval(wi);
        let weight = phase / ((1.0 - mixture.share) * phase + mixture.directed_pdf(wi));
        (wi, weight.simd_lt(f32::INFINITY).select(weight, Floats::splat(simd, 0.0)))
    }

    /// Samples the phase function, and plays Russian roulette.
    #[inline(always)]
    pub fn scatter(&self) -> Scattered<S> {
        let context = self.batch.context;
        let simd = self.paths.pdf.simd;
        let sampler = self.paths.sampler();
        let [u_target, u_roulette] = sampler.get_2d(Dimension::LobeAndRoulette);
        let u = sampler.get_2d(Dimension::Bsdf);
        let mut wi = self.phase.sample(u);
        let mut weight = Floats::splat(simd, 1.0);
        if let Some(guide) = &context.learned.guide {
            (wi, weight) = self.follow_guide(simd, guide, wi, u_target, u);
        }
        let survival = survival(self.paths.throughput.max_element(), self.paths.depth);
        let has_no_scale = self.batch.is_from_camera && context.learned.guide.is_some();
        let paths = PathStateLanes {
            throughput: self.paths.throughput * (weight / survival),
            normal: Vectors::splat(simd, Vec3::ZERO),
            pdf: self.phase.eval(wi),
            eta_scale: self.paths.eta_scale * if has_no_scale { UNKNOWN_SCALE } else { 1.0 },
            depth: self.paths.depth + 1,
            bounces: self.paths.has_free_events(&context.settings).select(self.paths.bounces, self.paths.bounces + 1),
            sees_background: Mask::splat(simd, false),
            history: self.paths.history & history::IS_MONOCHROME | history::IS_FROM_MEDIUM,
            ..self.paths
        };
        let none = Mask::splat(simd, false);
        let goes_on = self.is_active & u_roulette.simd_lt(survival) & paths.throughput.sum().simd_gt(0.0);
        Scattered { rays: RayLanes::endless(self.points.position, wi), paths, goes_on, is_delta: none, goes_in: none }
    }
}
