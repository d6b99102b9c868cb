//! Shares the light beyond glass and mirrors out among light samples, scattered rays and photons.

use super::chain::{Chain, ChainLanes, SAME_MEDIUM, has, history};
use super::context::RenderContext;
use super::hit_batch::HitBlock;
use super::path::PathStateLanes;
use crate::math::Vectors;
use crate::math::lanes::{Floats, only, saturate};
use crate::math::record::Record;
use crate::render::learned::Caustics;
use crate::render::sampling::power_heuristic;
use fearless_simd::prelude::*;

/// Roughly the most that a slab shifts a ray, as a share of the way through it.
const SHIFT_PER_LENGTH: f32 = 0.5;

/// The light at the end of sixteen rays.
pub(crate) struct FoundLight<S: Simd> {
    /// From the anchor.
    pub distance: Floats<S>,
    /// With which the anchor would have sampled it, were there no glass.
    pub pdf: Floats<S>,
    /// See [`crate::render::learned::brightness`].
    pub brightness: Floats<S>,
}

impl<S: Simd> ChainLanes<S> {
    #[inline(always)]
    pub fn of(simd: S, hits: &HitBlock) -> Self {
        Chain::gather(simd, |lane| &hits.batch.chains[hits.path(lane).slot as usize])
    }

    /// The share of the paths' light that counts as having come straight through the glass. Light samples own that.
    /// The light is at some distance from the point that receives it.
    #[inline(always)]
    pub fn straightness(
        &self,
        hits: &HitBlock,
        paths: &PathStateLanes<S>,
        receiver: Vectors<S>,
        farthest_glass: Vectors<S>,
        distance: Floats<S>,
    ) -> Floats<S> {
        let simd = distance.simd;
        let RenderContext { camera, learned, .. } = hits.batch.context;
        let rays = hits.rays(simd);
        let turn = (rays.direction - self.direction).length();
        let shift_at_light = SHIFT_PER_LENGTH * self.glass_length / distance.max(f32::MIN_POSITIVE);
        // However far the light is, shadows must move by little of the picture, or of their way from the glass.
        let view_size = Floats::from_fn(simd, |lane| camera.footprint(receiver.lane(lane))) * camera.size().y;
        let scale = view_size.max((farthest_glass - receiver).length()).max(f32::MIN_POSITIVE);
        let shift_at_receiver = (rays.origin - self.origin).cross(self.direction).length() / scale;
        let bend = turn.max(shift_at_light).max(shift_at_receiver);
        let is_in_same_medium = (paths.eta_scale - self.eta_scale).abs().simd_le(SAME_MEDIUM * self.eta_scale);
        only(has(paths.history, history::IS_STRAIGHT) & is_in_same_medium, saturate(2.0 - bend / learned.bend_limit))
    }

    /// The share of some light that scattered rays own, against light samples and photons.
    #[inline(always)]
    pub fn weigh(&self, hits: &HitBlock, paths: &PathStateLanes<S>, light: &FoundLight<S>) -> Floats<S> {
        let straightness = self.straightness(hits, paths, self.origin, hits.rays(self.pdf.simd).origin, light.distance);
        let mut if_straight = only(straightness.simd_gt(0.0), power_heuristic(self.pdf, light.pdf));
        let mut if_bent = power_heuristic(paths.pdf, light.pdf);
        if let Some(caustics) = &hits.batch.context.learned.caustics {
            let medium_pdf = Floats::splat(self.pdf.simd, Caustics::MEDIUM_PDF);
            let receiver_pdf = has(paths.history, history::IS_FROM_MEDIUM).select(medium_pdf, self.receiver_pdf);
            let of_photons = caustics.share(light.brightness, receiver_pdf);
            if_straight *= 1.0 - only(has(self.history, history::IS_CAUSTIC), of_photons);
            if_bent *= 1.0 - only(has(paths.history, history::IS_CAUSTIC), of_photons);
        }
        straightness * if_straight + (1.0 - straightness) * if_bent
    }
}
