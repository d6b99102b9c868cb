//! The ends of sixteen paths, with their BSDFs: what they do with light, and where they go on.

use super::hit_batch::HitBlock;
use super::interaction::SurfaceInteraction;
use super::path::PathStateLanes;
use super::queue::RayLanes;
use super::shadow_rays::ShadowRayLanes;
use crate::math::lanes::{Floats, Ints, LANES, Mask};
use crate::math::record::Record;
use crate::math::{Frame, Vectors};
use crate::render::bsdf::{Bsdf, BsdfContext, BsdfFlags, BsdfKind};
use crate::render::lights::{LightKind, LightSample, LightSampleContextLanes};
use crate::render::medium::{MediumCrossing, MediumCrossingLanes, MediumStacks, transmittance};
use crate::render::sampling::{Dimension, power_heuristic};
use fearless_simd::prelude::*;
use glam::Vec3;

/// Russian roulette starts once a path has scattered this often.
const FIRST_ROULETTE_BOUNCE: u32 = 1;
/// A path whose throughput is below this goes on by chance, and is then raised to it.
const ROULETTE_THROUGHPUT: f32 = 0.25;
/// The most of its length that a shadow ray gives up so as to miss the wall that its lamp lies in.
const MOST_SHORTENING: f32 = 1.0 / 8192.0;

pub(crate) struct Vertex<'a, S: Simd> {
    hits: &'a HitBlock<'a>,
    surface: &'a SurfaceInteraction<S>,
    /// As they arrive.
    pub paths: PathStateLanes<S>,
    /// Around the shading normal.
    frame: Frame<S>,
    pub bsdf: Bsdf<S>,
    flags: BsdfFlags,
    /// For a surface that does not transmit, nothing changes.
    crossing: MediumCrossingLanes<S>,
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
        let frame = Frame::from_z(match flags {
            BsdfFlags { transmits: true, .. } => surface.visible_normal(),
            BsdfFlags { is_glossy: true, .. } => surface.reflecting_normal(),
            _ => surface.shading_normal,
        });
        let mut wo = frame.to_local(surface.wo);
        wo.z = wo.z.max(1e-6);

        let paths = hits.paths(simd);
        let crossing = if flags.transmits {
            MediumCrossing::gather(simd, |lane| &hits.batch.classified.crossings[hits.block.index(lane)])
        } else {
            let eta = Floats::splat(simd, 1.0);
            MediumCrossingLanes { beyond: paths.medium, eta, is_interface: Mask::splat(simd, true) }
        };
        let MediumCrossingLanes { eta, is_interface, .. } = crossing;
        let bsdf = Bsdf::new(kind, &BsdfContext { simd, wo, color: surface.color, eta, is_interface }, hits);
        let is_active = hits.block.mask(simd) & paths.bounces.simd_lt(hits.batch.context.settings.bounces);
        Self { hits, surface, paths, frame, bsdf, flags, crossing, is_active }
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
    pub fn connect(&self, kind: LightKind, light: &LightSample<S>) -> ShadowRayLanes<S> {
        let batch = self.hits.batch;
        let local_wi = self.frame.to_local(light.wi);
        let bsdf = self.bsdf.eval(local_wi);
        let mut radiance = self.paths.throughput * bsdf.value * light.weight * power_heuristic(light.pdf, bsdf.pdf);
        let mut is_lit = self.is_active;
        let mut medium = self.paths.medium;
        if self.flags.transmits {
            let is_transmitted = local_wi.z.simd_lt(0.0);
            is_lit &= !self.is_on_wrong_side(light.wi, is_transmitted);
            medium = is_transmitted.select(self.crossing.beyond, medium);
            if matches!(kind, LightKind::Sky) && batch.context.tracks_coverage() {
                is_lit &= !self.sees_background(is_transmitted);
            }
        }
        if batch.scene.materials.any_absorbs
            && let Some(target) = light.target
        {
            radiance = radiance * transmittance(self.absorption_of(medium), (target - self.surface.position).length());
        }
        is_lit &= radiance.sum().simd_gt(0.0) & radiance.sum().simd_lt(f32::INFINITY);

        let origin = self.surface.spawn_points(self.hits, self.flags, light.wi, is_lit);
        let rays = match light.target {
            Some(target) => {
                let rays = RayLanes::between(origin, target);
                let shortening = batch.scene.tie_window.margin / rays.direction.abs().max_element();
                RayLanes { tmax: 1.0 - shortening.min_precise(MOST_SHORTENING), ..rays }
            }
            None => RayLanes::endless(origin, light.wi),
        };
        ShadowRayLanes { rays, radiance: batch.context.clamp(radiance, self.paths.depth + 1), is_lit }
    }

    /// Samples the BSDF, and plays Russian roulette.
    #[inline(always)]
    pub fn scatter(&self) -> Scattered<S> {
        let sampler = self.paths.sampler();
        let [u_lobe, u_roulette] = sampler.get_2d(Dimension::LobeAndRoulette);
        let simd = u_lobe.simd;
        let sample = self.bsdf.sample(u_lobe, sampler.get_2d(Dimension::Bsdf));
        let throughput = self.paths.throughput * sample.weight;
        let eta_scale = self.paths.eta_scale * sample.eta_scale;

        let rr_throughput = throughput.max_element() * eta_scale;
        let plays = self.paths.depth.simd_ge(FIRST_ROULETTE_BOUNCE);
        let survival = plays.select((rr_throughput / ROULETTE_THROUGHPUT).min(1.0), Floats::splat(simd, 1.0));
        let goes_on = self.is_active & rr_throughput.simd_gt(0.0) & u_roulette.simd_lt(survival);

        let mut wi = self.frame.to_world(sample.wi).normalize();
        let mut paths = PathStateLanes {
            throughput: throughput * (1.0 / survival),
            normal: self.light_sample_normal(),
            pdf: sample.pdf,
            eta_scale,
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

            let uncounted = self.paths.depth - self.paths.bounces;
            let allowance = self.hits.batch.context.settings.glass_bounces;
            let is_free = uncounted.simd_lt(allowance) | (is_transmitted & !self.crossing.is_interface);
            paths.bounces = is_free.select(self.paths.bounces, paths.bounces);
        }
        let rays = RayLanes::endless(self.surface.spawn_points(self.hits, self.flags, wi, goes_on), wi);
        Scattered { rays, paths, goes_on }
    }

    /// Whether the shading normal and the triangle disagree on the side that a direction is on, as at the rim of
    /// coarse glass.
    #[inline(always)]
    fn is_on_wrong_side(&self, wi: Vectors<S>, is_transmitted: Mask<S>) -> Mask<S> {
        wi.dot(self.surface.geometric_normal).simd_lt(0.0) ^ is_transmitted
    }

    /// Whether paths still see the background once they have left this vertex.
    #[inline(always)]
    fn sees_background(&self, is_transmitted: Mask<S>) -> Mask<S> {
        self.paths.sees_background & is_transmitted & self.bsdf.is_clear(self.paths.pdf.simd)
    }

    #[inline(always)]
    fn absorption_of(&self, medium: Ints<S>) -> Vectors<S> {
        let mut absorption = Vectors::splat(medium.simd, Vec3::ZERO);
        if medium.simd_ne(MediumStacks::AIR).any_true() {
            for lane in 0..LANES {
                absorption.set_lane(lane, self.hits.batch.media.filling(medium[lane]).absorption);
            }
        }
        absorption
    }
}
