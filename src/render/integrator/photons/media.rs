//! Photons that land in fog and smoke.

use super::{Launch, PhotonWave};
use crate::math::Vectors;
use crate::math::lanes::{Floats, LANES};
use crate::render::learned::{Caustics, Landing, Photon, Sheet, Site};
use crate::render::wavefront::{Beam, Block, HitBatch, HitBlock, MediumEvents};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

/// A beam ends where its clearest colour has come to this optical depth.
const DEEPEST_BEAM: f32 = 7.0;

/// A photon in a medium, before it is known whether it is kept. Its fields are those of a [`Landing`].
#[derive(Clone, Copy)]
struct Arrival {
    ray: u32,
    position: Vec3,
    normal: Vec3,
    weight: Vec3,
    beam_length: f32,
}

impl PhotonWave<'_> {
    /// Lands the photons that have light for a medium that paths cannot find: as beams where it is even and has a
    /// surface, and else where it scatters them.
    #[inline(never)]
    #[simd]
    pub(super) fn land_in_media<S: Simd>(&self, simd: S, batch: &HitBatch, landings: &mut Vec<Landing>) {
        let MediumEvents { collisions, beams, .. } = batch.medium_events;
        let Some(caustics) = &batch.context.learned.caustics else { return };
        let mut arrivals = Vec::new();
        let mut is_beam = vec![false; if beams.is_empty() { 0 } else { batch.paths.len() }];
        for &Beam { flight, sigma_t, ray, .. } in beams.iter().filter(|beam| beam.starts_at_surface) {
            is_beam[ray as usize] = true;
            let normal = batch.paths[ray as usize].normal;
            let weight = flight.throughput / normal.dot(flight.direction.into()).abs();
            let beam_length = flight.length.min(DEEPEST_BEAM / sigma_t.min_element());
            arrivals.push(Arrival { ray, position: flight.origin.into(), normal, weight, beam_length });
        }
        for point in collisions.iter().filter(|point| point.is_lit.is_set() || !is_beam[point.ray as usize]) {
            // A vertex has the coefficient of its own place in its throughput.
            let weight = point.throughput / point.sigma_s.max(Vec3::splat(f32::MIN_POSITIVE));
            let normal = batch.rays[point.ray as usize].direction;
            arrivals.push(Arrival { ray: point.ray, position: point.position, normal, weight, beam_length: 0.0 });
        }
        for arrivals in arrivals.chunks(LANES) {
            let rays: Vec<u32> = arrivals.iter().map(|arrival| arrival.ray).collect();
            let hits = HitBlock { batch, block: Block::new(&rays) };
            let paths = hits.paths(simd);
            let middle = |lane: usize| {
                let Arrival { ray, position, beam_length, .. } = arrivals[lane.min(arrivals.len() - 1)];
                position + batch.rays[ray as usize].direction * (0.5 * beam_length)
            };
            let brightness = Floats::from_fn(simd, |lane| self.launches[paths.slot[lane] as usize].brightness);
            let share = self.share_at(&hits, &paths, Vectors::from_fn(simd, middle))
                * caustics.share(brightness, Floats::splat(simd, Caustics::MEDIUM_PDF));
            for (lane, &Arrival { ray, position, normal, weight, beam_length }) in arrivals.iter().enumerate() {
                let slot = paths.slot[lane] as usize;
                let Launch { flux, brightness, .. } = self.launches[slot];
                let is_polished = hits.path(lane).is_delta() && batch.chains[slot].depth == 0;
                let weight = weight * flux * share[lane];
                if is_polished && weight.element_sum().is_normal() {
                    let wi = -batch.rays[ray as usize].direction;
                    let photon =
                        Photon { wi, weight, brightness, bounces: paths.bounces[lane].max(1), ..Default::default() };
                    let site = Site { position, normal, sheet: Sheet::Medium };
                    landings.push(Landing { site, photon, beam_length, tag: self.targets[slot].tag });
                }
            }
        }
    }
}
