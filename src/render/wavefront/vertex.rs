//! The ends of sixteen paths, with their BSDFs, and what they do with light.

use super::chain::{has, history};
use super::hit_batch::HitBlock;
use super::interaction::{SurfaceInteraction, tangents};
use super::path::PathStateLanes;
use super::relief_shadows::unshadowed_share;
use super::shadow_rays::ShadowRayLanes;
use crate::accel::RayLanes;
use crate::math::lanes::{Bits, Floats, Ints, LANES, Mask, only};
use crate::math::record::Record;
use crate::math::{Frame, Vectors};
use crate::render::bsdf::{Bsdf, BsdfContext, BsdfFlags, BsdfKind};
use crate::render::learned::{Caustics, Photon, PhotonLanes, brightness};
use crate::render::lights::{LightKind, LightSample, LightSampleContextLanes};
use crate::render::medium::{MediumCrossing, MediumCrossingLanes};
use crate::render::sampling::{Dimension, power_heuristic};
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};

/// A ray to a photon runs this share of its length above the surface, and rises as much, to clear curves.
const PHOTON_RAY_LIFT: f32 = 0.15;

pub(crate) struct Vertex<'a, S: Simd> {
    pub(super) hits: &'a HitBlock<'a>,
    pub(super) surface: &'a SurfaceInteraction<S>,
    /// As they arrive.
    pub paths: PathStateLanes<S>,
    /// Around the shading normal.
    pub(super) frame: Frame<S>,
    pub bsdf: Bsdf<S>,
    pub(super) flags: BsdfFlags,
    /// For a surface that does not transmit, nothing changes.
    pub(super) crossing: MediumCrossingLanes<S>,
    /// The lanes that hold a path which may scatter once more.
    pub(super) is_active: Mask<S>,
    /// The lanes that cast caustics: clear glass and mirrors.
    pub is_specular: Mask<S>,
}

impl<'a, S: Simd> Vertex<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, hits: &'a HitBlock<'a>, surface: &'a SurfaceInteraction<S>, kind: BsdfKind) -> Self {
        let flags = kind.flags();
        let materials = &hits.batch.scene.materials;
        let mut frame = Frame::from_z(match flags {
            BsdfFlags { transmits: true, .. } => surface.visible_normal(),
            BsdfFlags { is_glossy: true, .. } => surface.reflecting_normal(surface.shading_normal),
            _ => surface.shading_normal,
        });
        if flags.is_fibre || (flags.is_glossy && materials.any_is_anisotropic) {
            frame = frame.turned_to(tangents(simd, hits, flags.is_fibre));
        }
        let mut coat_normal = None;
        if flags.is_glossy && materials.any_has_coat_normal {
            coat_normal = surface.coat_normals(simd, hits, &frame);
        }
        let mut wo = frame.to_local(surface.wo);
        wo.z = wo.z.max(1e-6);

        let paths = hits.paths(simd);
        let crossing = if flags.refracts {
            MediumCrossing::gather(simd, |lane| &hits.batch.classified.crossings[hits.block.index(lane)])
        } else {
            let eta = Floats::splat(simd, 1.0);
            MediumCrossingLanes { beyond: paths.medium, eta, is_interface: Mask::splat(simd, true) }
        };
        let MediumCrossingLanes { eta, is_interface, .. } = crossing;
        let bsdf = Bsdf::new(
            kind,
            &BsdfContext { simd, wo, color: surface.color, eta, is_interface, is_front: surface.is_front, coat_normal },
            hits,
        );
        let is_active = hits.block.mask(simd) & paths.bounces.simd_lt(hits.batch.context.settings.bounces);
        let mut is_specular = bsdf.is_clear(simd);
        if flags.is_glossy && !flags.transmits && hits.batch.context.tracks_chains {
            let is_mirror = |lane: usize| materials.flags[hits.material_index(lane)].is_mirror;
            is_specular = Ints::from_fn(simd, |lane| is_mirror(lane).into()).simd_eq(1);
        }
        Self { hits, surface, paths, frame, bsdf, flags, crossing, is_active, is_specular }
    }

    /// Draws a light of one kind for each lane, unless the scene has none that is worth sampling.
    #[inline(always)]
    pub fn sample_light(&self, kind: LightKind, u: [Floats<S>; 2]) -> Option<LightSample<S>> {
        let batch = self.hits.batch;
        let time = batch.ids.times_of(self.paths.slot);
        let from = LightSampleContextLanes { position: self.surface.above(), normal: self.light_sample_normal(), time };
        batch.context.sample_light(kind, &from, u, &self.paths.sampler())
    }

    #[inline(always)]
    pub(super) fn light_sample_normal(&self) -> Vectors<S> {
        if self.flags.transmits { Vectors::splat(self.paths.pdf.simd, Vec3::ZERO) } else { self.frame.z() }
    }

    /// The light that a sample brings to the camera, weighed against sampling the BSDF, and the ray that must be free.
    #[inline(always)]
    pub fn connect(&self, kind: LightKind, light: &LightSample<S>) -> ShadowRayLanes<S> {
        let batch = self.hits.batch;
        let local_wi = self.frame.to_local(light.wi);
        let bsdf = self.bsdf.eval(local_wi);
        let mut radiance = self.paths.throughput * bsdf.value * light.weight * power_heuristic(light.pdf, bsdf.pdf);
        if self.flags.is_glossy
            && let Some(caustics) = &batch.context.learned.caustics
        {
            radiance = radiance * (1.0 - self.share_of_photons(caustics, kind, light));
        }
        if batch.scene.materials.any_has_relief_shadowing {
            radiance = radiance * unshadowed_share(light.pdf.simd, self.hits, self.surface, light.wi);
        }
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
        is_lit &= radiance.sum().simd_gt(0.0) & radiance.sum().simd_lt(f32::INFINITY);
        let origin = self.surface.spawn_points(self.hits, self.flags, light.wi, is_lit);
        ShadowRayLanes::to_light(batch, self.paths.depth, medium, origin, light, radiance, is_lit)
    }

    /// The light that a photon near each vertex brings to the camera, and the ray to it that must be free.
    #[inline(always)]
    pub fn gather(&self, caustics: &Caustics) -> Option<ShadowRayLanes<S>> {
        let context = self.hits.batch.context;
        let simd = self.paths.pdf.simd;
        let sampler = self.paths.sampler();
        let [u, v] = sampler.get_2d(Dimension::PhotonShift);
        let rng_bits = sampler.bits(Dimension::Photon);
        let is_indirect = has(self.paths.history, history::HAS_RECEIVER);
        let mut photons = [Photon::default(); LANES];
        let mut places = self.surface.position;
        let mut any_is_found = false;
        for lane in Bits((self.is_active & self.is_receiver()).to_bitmask()).map(|lane| lane % LANES) {
            let map = if is_indirect.test(lane) { &caustics.coarse_map } else { &caustics.sharp_map };
            let site = self.surface.site(self.hits, lane);
            if let Some(landing) = map.draw(&context.camera, &site, Vec2::new(u[lane], v[lane]), rng_bits[lane]) {
                photons[lane] = landing.photon;
                places.set_lane(lane, landing.site.position);
                any_is_found = true;
            }
        }
        if !any_is_found {
            return None;
        }
        let PhotonLanes { wi, weight, brightness, bounces } = Photon::gather(simd, |lane| &photons[lane]);
        let bsdf = self.bsdf.eval(self.frame.to_local(wi));
        let mut radiance = self.paths.throughput * bsdf.value * weight * caustics.share(brightness, bsdf.pdf);
        if context.scene.materials.any_has_relief_shadowing {
            radiance = radiance * unshadowed_share(simd, self.hits, self.surface, wi);
        }
        let is_within_bounces = (self.paths.bounces + bounces).simd_lt(context.settings.bounces);
        let is_lit = is_within_bounces & radiance.sum().simd_gt(0.0) & radiance.sum().simd_lt(f32::INFINITY);

        let way = places - self.surface.position;
        let lift = self.surface.geometric_normal * (way.length() * PHOTON_RAY_LIFT);
        let origin = self.surface.above() + lift;
        let rays = RayLanes { direction: way + lift, ..RayLanes::between(origin, origin) };
        Some(ShadowRayLanes::new(rays, context.clamp(radiance, self.paths.depth + 2), is_lit))
    }

    /// The lanes that gather photons, unless they are deltas.
    #[inline(always)]
    pub(super) fn is_receiver(&self) -> Mask<S> {
        !self.is_specular | !has(self.paths.history, history::HAS_RECEIVER)
    }

    /// The share of a light sample that photons own, because it is part of a caustic on an earlier vertex.
    #[inline(always)]
    fn share_of_photons(&self, caustics: &Caustics, kind: LightKind, light: &LightSample<S>) -> Floats<S> {
        let simd = light.pdf.simd;
        let earlier_pdf =
            Floats::from_fn(simd, |lane| self.hits.batch.chains[self.paths.slot[lane] as usize].receiver_pdf);
        let receiver_pdf = has(self.paths.history, history::IS_CAUSTIC).select(earlier_pdf, self.paths.pdf);
        only(!self.is_receiver(), caustics.share(brightness(kind, light.weight * light.pdf, light.pdf), receiver_pdf))
    }

    /// Whether the shading normal and the triangle disagree on the side that a direction is on, as at the rim of
    /// coarse glass.
    #[inline(always)]
    pub(super) fn is_on_wrong_side(&self, wi: Vectors<S>, is_transmitted: Mask<S>) -> Mask<S> {
        wi.dot(self.surface.geometric_normal).simd_lt(0.0) ^ is_transmitted
    }

    /// Whether paths still see the background once they have left this vertex.
    #[inline(always)]
    pub(super) fn sees_background(&self, is_transmitted: Mask<S>) -> Mask<S> {
        self.paths.sees_background & is_transmitted & self.bsdf.is_clear(self.paths.pdf.simd)
    }
}
