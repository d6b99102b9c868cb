//! How the paths at sixteen vertices go on.

use super::chain::{has, history};
use super::path::PathStateLanes;
use super::relief_shadows::unshadowed_share;
use super::vertex::Vertex;
use crate::accel::RayLanes;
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
    /// Whether it goes under the surface, for a walk.
    pub goes_in: Mask<S>,
}

/// The chance that a path goes on from a vertex that has `depth` others before it.
#[inline(always)]
pub(super) fn survival<S: Simd>(throughput: Floats<S>, depth: Ints<S>) -> Floats<S> {
    let plays = depth.simd_ge(FIRST_ROULETTE_BOUNCE);
    plays.select((throughput / ROULETTE_THROUGHPUT).min(1.0), Floats::splat(depth.simd, 1.0))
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
        let survival = survival(rr_throughput, self.paths.depth);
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
        let mut goes_on = self.is_active & survives;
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
        let is_transmitted = sample.wi.z.simd_lt(0.0);
        if context.scene.materials.any_has_relief_shadowing {
            let share = unshadowed_share(simd, self.hits, self.surface, wi);
            paths.throughput = paths.throughput * share;
            goes_on &= share.simd_gt(0.0);
        }
        if context.settings.flat_shadows && !self.flags.transmits {
            goes_on &= is_transmitted | wi.dot(self.surface.geometric_normal).simd_gt(0.0);
        }
        if self.flags.transmits {
            // Mirrored in the triangle's plane, such a direction keeps its light. No light sample finds it that way.
            let is_mirrored = self.is_on_wrong_side(wi, is_transmitted);
            wi = Vectors::select(is_mirrored, -wi.reflect(self.surface.geometric_normal), wi);
            paths.pdf = is_mirrored.select(Floats::splat(simd, f32::INFINITY), paths.pdf);
            paths.medium = is_transmitted.select(self.crossing.beyond, paths.medium);
            paths.sees_background = self.sees_background(is_transmitted);
            is_refracted = is_delta & is_transmitted & !is_mirrored;
        }
        if self.flags.refracts || self.flags.is_fibre {
            let is_free =
                self.paths.has_free_events(&context.settings) | (is_transmitted & !self.crossing.is_interface);
            paths.bounces = is_free.select(self.paths.bounces, paths.bounces);
        }
        if context.tracks_chains {
            paths.history = self.next_history(is_delta, is_refracted, is_transmitted);
        }
        paths.history &= !history::IS_BENEATH;
        let rays = RayLanes::endless(self.surface.spawn_points(self.hits, self.flags, wi, goes_on), wi);
        let mut scattered = Scattered { rays, paths, goes_on, is_delta, goes_in: Mask::splat(simd, false) };
        if self.flags.lets_in {
            scattered.goes_in = is_transmitted;
            self.let_in(is_transmitted, &mut scattered);
        }
        scattered
    }

    /// Sends some lanes under the surface. The vertex at which they come out counts in the place of this one.
    #[inline(always)]
    fn let_in(&self, goes_in: Mask<S>, Scattered { rays, paths, .. }: &mut Scattered<S>) {
        let simd = rays.tmax.simd;
        let is_mirrored = goes_in & self.is_on_wrong_side(rays.direction, goes_in);
        rays.direction =
            Vectors::select(is_mirrored, -rays.direction.reflect(self.surface.geometric_normal), rays.direction);
        rays.origin = Vectors::select(goes_in, self.surface.below(), rays.origin);
        let kept = self.paths.history & (history::HAS_RECEIVER | history::IS_MONOCHROME);
        paths.history = goes_in.select(kept | history::IS_BENEATH, paths.history);
        paths.bounces = goes_in.select(self.paths.bounces, paths.bounces);
        paths.pdf = goes_in.select(Floats::splat(simd, f32::INFINITY), paths.pdf);
    }

    #[inline(always)]
    fn next_history(&self, is_delta: Mask<S>, is_refracted: Mask<S>, is_transmitted: Mask<S>) -> Ints<S> {
        let bits = |bits: u32| Ints::splat(self.paths.pdf.simd, bits);
        let before = self.paths.history;
        let has_anchor = self.paths.pdf.simd_lt(f32::INFINITY) | has(before, history::IS_STRAIGHT);
        let straight = (is_refracted & has_anchor).select(bits(history::IS_STRAIGHT), bits(0));
        let caustic =
            has(before, history::HAS_RECEIVER).select(bits(history::HAS_RECEIVER | history::IS_CAUSTIC), bits(0));
        let mut next = (self.is_receiver() & !is_delta).select(bits(history::HAS_RECEIVER), caustic | straight);
        let stays_polished = has(before, history::IS_FROM_MEDIUM) & is_delta & self.is_specular;
        next |= stays_polished.select(bits(history::IS_FROM_MEDIUM | history::IS_CAUSTIC), bits(0));
        // No photon is gathered on a fibre, nor from behind a leaf, so the path must find all light there by itself.
        if self.flags.is_fibre {
            next = bits(0);
        } else if self.flags.transmits && !self.flags.refracts {
            next = is_transmitted.select(bits(0), next);
        } else if !self.flags.refracts {
            // Nor does one come by way of a polished coat.
            next = (is_delta & !self.is_specular).select(bits(0), next);
        }
        next | before & history::IS_MONOCHROME
    }
}
