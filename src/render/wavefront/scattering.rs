//! How the paths at sixteen vertices go on.

use super::chain::{has, history};
use super::path::PathStateLanes;
use super::queue::RayLanes;
use super::vertex::Vertex;
use crate::math::Vectors;
use crate::math::lanes::{Floats, Ints, Mask};
use crate::render::bsdf::{Bsdf, BsdfSample};
use crate::render::sampling::Dimension;
use fearless_simd::prelude::*;

/// Russian roulette starts once a path has scattered this often.
const FIRST_ROULETTE_BOUNCE: u32 = 1;
/// A path whose throughput is below this goes on by chance, and is then raised to it.
const ROULETTE_THROUGHPUT: f32 = 0.25;

/// Paths as they leave a vertex.
pub(crate) struct Scattered<S: Simd> {
    pub rays: RayLanes<S>,
    pub paths: PathStateLanes<S>,
    pub goes_on: Mask<S>,
    /// Whether the lobe had a single direction.
    pub is_delta: Mask<S>,
}

impl<S: Simd> Vertex<'_, S> {
    /// Samples the BSDF, and plays Russian roulette.
    #[inline(always)]
    pub fn scatter(&self) -> Scattered<S> {
        let sampler = self.paths.sampler();
        let [u_lobe, u_roulette] = sampler.get_2d(Dimension::LobeAndRoulette);
        let sample = self.bsdf.sample(u_lobe, sampler.get_2d(Dimension::Bsdf));
        let rr_throughput =
            (self.paths.throughput * sample.weight).max_element() * (self.paths.eta_scale * sample.eta_scale);
        let plays = self.paths.depth.simd_ge(FIRST_ROULETTE_BOUNCE);
        let survival = plays.select((rr_throughput / ROULETTE_THROUGHPUT).min(1.0), Floats::splat(u_lobe.simd, 1.0));
        self.follow(&sample, 1.0 / survival, rr_throughput.simd_gt(0.0) & u_roulette.simd_lt(survival))
    }

    /// Goes through smooth glass, with the share of the light that does.
    #[inline(always)]
    pub fn refract(&self) -> Scattered<S> {
        let Bsdf::Dielectric(glass) = &self.bsdf else { unreachable!("only glass refracts") };
        let sample = glass.refract();
        self.follow(&sample, Floats::splat(sample.pdf.simd, 1.0), sample.weight.sum().simd_gt(0.0))
    }

    /// What a shading normal does to the flux of a photon that leaves in some direction (Veach 1996).
    #[inline(always)]
    pub fn adjoint_factor(&self, wi: Vectors<S>) -> Floats<S> {
        let wo = self.surface.wo;
        let shading = self.frame.z();
        let geometric = self.surface.geometric_normal;
        (wo.dot(shading) * wi.dot(geometric)).abs() / (wo.dot(geometric) * wi.dot(shading)).abs().max(1e-12)
    }

    #[inline(always)]
    pub(super) fn follow(&self, sample: &BsdfSample<S>, factor: Floats<S>, survives: Mask<S>) -> Scattered<S> {
        let simd = factor.simd;
        let context = self.hits.batch.context;
        let goes_on = self.is_active & survives;
        let is_delta = sample.pdf.simd_eq(f32::INFINITY);
        let mut is_refracted = Mask::splat(simd, false);
        let mut wi = self.frame.to_world(sample.wi).normalize();
        let mut paths = PathStateLanes {
            throughput: self.paths.throughput * sample.weight * factor,
            normal: self.light_sample_normal(),
            pdf: sample.pdf,
            eta_scale: self.paths.eta_scale * sample.eta_scale,
            depth: self.paths.depth + 1,
            bounces: self.paths.bounces + 1,
            sees_background: Mask::splat(simd, false),
            ..self.paths
        };
        if self.flags.transmits {
            let is_transmitted = sample.wi.z.simd_lt(0.0);
            // Mirrored in the triangle's plane, such a direction keeps its light. No light sample finds it that way.
            let is_mirrored = self.is_on_wrong_side(wi, is_transmitted);
            wi = Vectors::select(is_mirrored, -wi.reflect(self.surface.geometric_normal), wi);
            paths.pdf = is_mirrored.select(Floats::splat(simd, f32::INFINITY), paths.pdf);
            paths.medium = is_transmitted.select(self.crossing.beyond, paths.medium);
            paths.sees_background = self.sees_background(is_transmitted);
            is_refracted = is_delta & is_transmitted & !is_mirrored;

            let uncounted = self.paths.depth - self.paths.bounces;
            let is_free =
                uncounted.simd_lt(context.settings.glass_bounces) | (is_transmitted & !self.crossing.is_interface);
            paths.bounces = is_free.select(self.paths.bounces, paths.bounces);
        }
        if context.tracks_chains {
            paths.history = self.next_history(is_delta, is_refracted);
        }
        let rays = RayLanes::endless(self.surface.spawn_points(self.hits, self.flags, wi, goes_on), wi);
        Scattered { rays, paths, goes_on, is_delta }
    }

    #[inline(always)]
    fn next_history(&self, is_delta: Mask<S>, is_refracted: Mask<S>) -> Ints<S> {
        let bits = |bits: u32| Ints::splat(self.paths.pdf.simd, bits);
        let before = self.paths.history;
        let has_anchor = self.paths.pdf.simd_lt(f32::INFINITY) | has(before, history::IS_STRAIGHT);
        let straight = (is_refracted & has_anchor).select(bits(history::IS_STRAIGHT), bits(0));
        let caustic =
            has(before, history::HAS_RECEIVER).select(bits(history::HAS_RECEIVER | history::IS_CAUSTIC), bits(0));
        (self.is_receiver() & !is_delta).select(bits(history::HAS_RECEIVER), caustic | straight)
    }
}
