//! The ends of sixteen paths, with their BSDFs: what they do with light, and where they go on.

use super::hit_batch::HitBlock;
use super::interaction::SurfaceInteraction;
use super::path::PathStateLanes;
use super::queue::RayLanes;
use super::shadow_rays::ShadowRayLanes;
use crate::math::lanes::{Floats, Mask};
use crate::math::{Frame, Vectors};
use crate::render::bsdf::{Bsdf, BsdfContext, BsdfFlags, BsdfKind};
use crate::render::lights::{LightKind, LightSample, LightSampleContextLanes};
use crate::render::medium::transmittance;
use crate::render::sampling::{Dimension, power_heuristic};
use fearless_simd::prelude::*;
use glam::Vec3;

/// Russian roulette starts once a path has scattered this often.
const FIRST_ROULETTE_BOUNCE: u32 = 1;
/// A path whose throughput is below this goes on by chance, and is then raised to it.
const ROULETTE_THROUGHPUT: f32 = 0.25;

pub(crate) struct Vertex<'a, S: Simd> {
    hits: &'a HitBlock<'a>,
    surface: &'a SurfaceInteraction<S>,
    /// As they arrive.
    pub paths: PathStateLanes<S>,
    /// Around the shading normal.
    frame: Frame<S>,
    pub bsdf: Bsdf<S>,
    flags: BsdfFlags,
    /// The lanes that hold a path which may scatter once more.
    is_active: Mask<S>,
}

/// Paths as they leave a vertex.
pub(crate) struct Scattered<S: Simd> {
    pub rays: RayLanes<S>,
    pub paths: PathStateLanes<S>,
    pub goes_on: Mask<S>,
}

impl<'a, S: Simd> Vertex<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, hits: &'a HitBlock<'a>, surface: &'a SurfaceInteraction<S>, kind: BsdfKind) -> Self {
        let flags = kind.flags();
        let frame = Frame::from_z(if flags.is_glossy { surface.reflecting_normal() } else { surface.shading_normal });
        let mut wo = frame.to_local(surface.wo);
        wo.z = wo.z.max(1e-6);
        let bsdf = Bsdf::new(kind, &BsdfContext { simd, wo, color: surface.color, is_front: surface.is_front }, hits);

        let mut paths = hits.paths(simd);
        if let Some(interior) = bsdf.interior() {
            // A path may leave glass that it does not know it was in: one from a camera inside, or from a bubble.
            let was_outside_or_knew = surface.is_front | paths.absorption.sum().simd_gt(0.0);
            let absorbed = paths.throughput * transmittance(interior.absorption, surface.distance);
            paths.throughput = Vectors::select(was_outside_or_knew, paths.throughput, absorbed);
        }
        let is_active = hits.block.mask(simd) & paths.bounces.simd_lt(hits.batch.context.settings.bounces);
        Self { hits, surface, paths, frame, bsdf, flags, is_active }
    }

    /// Draws a light of one kind for each lane, unless the scene has none that is worth sampling.
    #[inline(always)]
    pub fn sample_light(&self, kind: LightKind, u: [Floats<S>; 2]) -> Option<LightSample<S>> {
        let scene = self.hits.batch.scene;
        let context = LightSampleContextLanes { position: self.surface.above(), normal: self.light_sample_normal() };
        scene.lights.sample(kind, scene.description, &context, u, &self.paths.sampler())
    }

    #[inline(always)]
    fn light_sample_normal(&self) -> Vectors<S> {
        if self.flags.transmits { Vectors::splat(self.paths.pdf.simd, Vec3::ZERO) } else { self.frame.z() }
    }

    /// The light that a sample brings to the camera, weighed against sampling the BSDF, and the ray that must be free.
    #[inline(always)]
    pub fn connect(&self, light: &LightSample<S>) -> ShadowRayLanes<S> {
        let bsdf = self.bsdf.eval(self.frame.to_local(light.wi));
        let mut radiance = self.paths.throughput * bsdf.value * light.weight * power_heuristic(light.pdf, bsdf.pdf);
        if self.hits.batch.scene.materials.any_absorbs
            && let Some(target) = light.target
        {
            let distance = (target - self.surface.position).length();
            radiance = radiance * transmittance(self.absorption_towards(light.wi), distance);
        }
        let is_lit = self.is_active & radiance.sum().simd_gt(0.0) & radiance.sum().simd_lt(f32::INFINITY);
        let origin = self.surface.spawn_points(self.hits, self.flags, light.wi, is_lit);
        let rays = match light.target {
            Some(target) => RayLanes::between(origin, target),
            None => RayLanes::endless(origin, light.wi),
        };
        let radiance = self.hits.batch.context.clamp(radiance, self.paths.bounces + 1);
        ShadowRayLanes { rays, radiance, is_lit }
    }

    /// Samples the BSDF, and plays Russian roulette.
    #[inline(always)]
    pub fn scatter(&self) -> Scattered<S> {
        let sampler = self.paths.sampler();
        let [u_lobe, u_roulette] = sampler.get_2d(Dimension::LobeAndRoulette);
        let sample = self.bsdf.sample(u_lobe, sampler.get_2d(Dimension::Bsdf));
        let throughput = self.paths.throughput * sample.weight;
        let eta_scale = self.paths.eta_scale * sample.eta_scale;

        let rr_throughput = throughput.max_element() * eta_scale;
        let plays = self.paths.bounces.simd_ge(FIRST_ROULETTE_BOUNCE);
        let survival = plays.select((rr_throughput / ROULETTE_THROUGHPUT).min(1.0), Floats::splat(u_lobe.simd, 1.0));
        let goes_on = self.is_active & rr_throughput.simd_gt(0.0) & u_roulette.simd_lt(survival);

        let wi = self.frame.to_world(sample.wi).normalize();
        let rays = RayLanes::endless(self.surface.spawn_points(self.hits, self.flags, wi, goes_on), wi);
        let paths = PathStateLanes {
            throughput: throughput * (1.0 / survival),
            normal: self.light_sample_normal(),
            pdf: sample.pdf,
            eta_scale,
            bounces: self.paths.bounces + 1,
            absorption: self.absorption_towards(wi),
            ..self.paths
        };
        Scattered { rays, paths, goes_on }
    }

    /// Of the medium that rays in some directions go through. Only the surface of a solid changes it.
    #[inline(always)]
    fn absorption_towards(&self, wi: Vectors<S>) -> Vectors<S> {
        let Some(interior) = self.bsdf.interior() else { return self.paths.absorption };
        let crosses = wi.dot(self.surface.geometric_normal).simd_lt(0.0);
        let ends_inside = self.surface.is_front ^ !crosses;
        let stays_outside = self.surface.is_front & !crosses;
        Vectors::select(interior.is_thin | stays_outside, self.paths.absorption, interior.absorption.only(ends_inside))
    }
}
