//! Stage: lights the points at which media scatter paths, and scatters those.

use crate::math::Vectors;
use crate::math::lanes::{Floats, LANES, atan2, exp, ln, sin_cos};
use crate::math::record::Record;
use crate::render::lights::{LightKind, LightSampleContextLanes};
use crate::render::medium::{transmittance, visible_length};
use crate::render::sampling::Dimension;
use crate::render::wavefront::{
    Beam, HitBatch, MediumPoint, MediumVertex, PathState, RayQueue, SampleRadiance, ShadowRays,
};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use std::f32::consts::TAU;

/// The share of a beam's points that are drawn by their angle from a lamp, where there are lamps.
const EQUIANGULAR_SHARE: f32 = 0.5;

/// Adds the light that media give off.
pub(super) fn add_glow(batch: &HitBatch, radiance: &mut SampleRadiance) {
    for &(ray, glow) in &batch.medium_events.glows {
        radiance.add(batch.paths[ray as usize].slot, glow, 1.0);
    }
}

/// A shadow ray to each kind of light and to a photon. With `next_paths`, also a scattered ray that may go on.
#[inline(never)]
#[simd]
pub(super) fn shade<S: Simd>(
    simd: S,
    batch: &HitBatch,
    points: &[MediumPoint],
    shadow_rays: &mut ShadowRays,
    mut next_paths: Option<&mut RayQueue<PathState>>,
) {
    for points in points.chunks(LANES) {
        let vertex = MediumVertex::new(simd, batch, points);
        if vertex.is_lit().any_true() {
            let u = vertex.paths.sampler().get_2d(Dimension::Light);
            for kind in LightKind::ALL {
                if let Some(shadow) = vertex.connect(kind, u) {
                    shadow_rays.push(kind, &vertex.paths, &shadow);
                }
            }
            if let Some(caustics) = &batch.context.learned.caustics
                && let Some(to_photons) = vertex.gather(caustics)
            {
                shadow_rays.push_to_photons(&vertex.paths, &to_photons);
            }
        }
        if let Some(next_paths) = &mut next_paths {
            let scattered = vertex.scatter();
            next_paths.push(scattered.goes_on, &scattered.rays, &scattered.paths);
        }
    }
}

/// A point on each beam, from which to sample the lights.
#[inline(never)]
#[simd]
pub(super) fn points_on_beams<S: Simd>(simd: S, batch: &HitBatch) -> Vec<MediumPoint> {
    let mut points = Vec::with_capacity(batch.medium_events.beams.len());
    for beams in batch.medium_events.beams.chunks(LANES) {
        let beam = |lane: usize| &beams[lane.min(beams.len() - 1)];
        let lanes = BeamLanes {
            origin: Vectors::from_fn(simd, |lane| beam(lane).flight.origin.into()),
            direction: Vectors::from_fn(simd, |lane| beam(lane).flight.direction.into()),
            length: Floats::from_fn(simd, |lane| beam(lane).flight.length),
            sigma_t: Vectors::from_fn(simd, |lane| beam(lane).sigma_t),
        };
        let paths = PathState::gather(simd, |lane| &batch.paths[beam(lane).ray as usize]);
        let sampler = paths.sampler();
        let [u_distance, u_method] = sampler.get_2d(Dimension::BeamDistance);
        let mut distance = lanes.by_transmittance(u_distance);
        let mut pdf = lanes.transmittance_pdf(distance);

        // The lamp only shapes the distribution, so it need not be the one that is sampled from the point.
        let normal = Vectors::splat(simd, Vec3::ZERO);
        let position = lanes.origin + lanes.direction * lanes.by_transmittance((u_method * 2.0).fract());
        let from = LightSampleContextLanes { position, normal, time: batch.ids.times_of(paths.slot) };
        let u = sampler.get_2d(Dimension::BeamLamp);
        if let Some(lamp) =
            batch.context.sample_light(LightKind::Lamps, &from, u, &sampler).and_then(|lamp| lamp.target)
        {
            let angles =
                Equiangular::new(&lanes, Vectors::select(lamp.sum().abs().simd_lt(f32::INFINITY), lamp, position));
            distance = u_method
                .simd_lt(EQUIANGULAR_SHARE)
                .select(angles.sample(u_distance), distance)
                .max(0.0)
                .min(lanes.length);
            pdf = EQUIANGULAR_SHARE * angles.pdf(distance)
                + (1.0 - EQUIANGULAR_SHARE) * lanes.transmittance_pdf(distance);
        }

        let factor = transmittance(lanes.sigma_t, distance) * (1.0 / pdf);
        for (lane, Beam { flight, sigma_t, ray, stack, .. }) in beams.iter().enumerate() {
            let tint = flight.draw(flight.volume.color_grid.as_ref(), distance[lane], flight.rng_bits).min(Vec3::ONE);
            let sigma_s = flight.coefficients.sigma_s * tint;
            points.push(MediumPoint {
                position: (flight.origin + flight.direction * distance[lane]).into(),
                throughput: flight.throughput * sigma_s * factor.lane(lane),
                sigma_s,
                sigma_t: *sigma_t,
                anisotropy: flight.coefficients.anisotropy,
                ray: *ray,
                stack: *stack,
                is_lit: true.into(),
                ..Default::default()
            });
        }
    }
    points
}

struct BeamLanes<S: Simd> {
    origin: Vectors<S>,
    direction: Vectors<S>,
    length: Floats<S>,
    sigma_t: Vectors<S>,
}

impl<S: Simd> BeamLanes<S> {
    /// What distances are drawn by. Under twice the clearest colour's, no colour's weights are unbounded by much.
    #[inline(always)]
    fn sigma(&self) -> Floats<S> {
        (self.sigma_t.sum() * (1.0 / 3.0)).min(1.5 * self.sigma_t.min_element()).max(1e-2 / self.length)
    }

    #[inline(always)]
    fn by_transmittance(&self, u: Floats<S>) -> Floats<S> {
        let sigma = self.sigma();
        (-ln(1.0 - u * (sigma * visible_length(sigma, self.length)).min(1.0)) / sigma).max(0.0).min(self.length)
    }

    #[inline(always)]
    fn transmittance_pdf(&self, distance: Floats<S>) -> Floats<S> {
        exp(-self.sigma() * distance) / visible_length(self.sigma(), self.length)
    }
}

/// Distances whose angles from a lamp are spread evenly, which cancels its inverse square (Kulla and Fajardo 2012).
struct Equiangular<S: Simd> {
    /// How far along the beam the lamp is passed, and how closely.
    nearest: Floats<S>,
    gap: Floats<S>,
    first_angle: Floats<S>,
    span: Floats<S>,
}

impl<S: Simd> Equiangular<S> {
    #[inline(always)]
    fn new(beams: &BeamLanes<S>, lamp: Vectors<S>) -> Self {
        let nearest = (lamp - beams.origin).dot(beams.direction);
        // A lamp beyond the beam's ends is moved aside, so that the angles have digits to differ in.
        let beyond = (-nearest).max(nearest - beams.length).max(1e-4 * beams.length);
        let gap = (lamp - beams.origin - beams.direction * nearest).length().max(beyond);
        let is_near = gap.simd_lt(8.0 * beams.length);
        let nearest = is_near.select(nearest, 0.5 * beams.length);
        let gap = is_near.select(gap, 8.0 * beams.length);
        let first_angle = atan2(-nearest, gap);
        Self { nearest, gap, first_angle, span: atan2(beams.length - nearest, gap) - first_angle }
    }

    #[inline(always)]
    fn sample(&self, u: Floats<S>) -> Floats<S> {
        let (sin, cos) = sin_cos((self.first_angle + u * self.span) / TAU);
        self.nearest + self.gap * sin / cos
    }

    #[inline(always)]
    fn pdf(&self, distance: Floats<S>) -> Floats<S> {
        let past = distance - self.nearest;
        self.gap / (self.span * (self.gap * self.gap + past * past))
    }
}
