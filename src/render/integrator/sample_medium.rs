//! Stage: takes the paths' rays through fog and smoke, where they are dimmed, and may be scattered short of their hits.

use crate::accel::{Hit, Ray};
use crate::math::lanes::LANES;
use crate::math::record::Record;
use crate::math::with_simd;
use crate::render::medium::{Flight, MediumStacks};
use crate::render::sampling::Dimension;
use crate::render::sampling::hash::uniform;
use crate::render::wavefront::{
    Beam, Coincidences, MediumEvents, MediumPoint, Passage, PathRays, PathState, RayQueue, RenderContext, Stretch,
    Volumes,
};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

/// Lists the rays that may meet a medium. If they may not be scattered, they are only dimmed.
pub(super) fn list_passages(
    rays: &PathRays,
    hits: &[Hit],
    coincidences: &Coincidences,
    may_scatter: bool,
    volumes: &mut Volumes,
) {
    let isa = rays.scene.world.accelerator().isa();
    let paths = rays.queue.payloads();
    let u = if may_scatter { with_simd!(isa, simd => first_numbers(simd, paths)) } else { Vec::new() };
    volumes.passages.clear();
    for (index, ((ray, path), hit)) in rays.queue.rays().iter().zip(paths).zip(hits).enumerate() {
        let ray = Ray { tmax: ray.tmax.min(hit.t), ..*ray };
        let merged = coincidences.by_ray.get(index).map_or(f32::INFINITY, |coincidence| coincidence.first_t);
        let has_bounces = may_scatter && path.bounces < rays.context.settings.bounces;
        let rng_bits = rays.rng_bits(index, Dimension::Tracking);
        volumes.passages.push(Passage {
            last_boundary: merged.min(hit.t),
            throughput: if has_bounces { path.throughput } else { Vec3::ZERO },
            u: u.get(index).copied(),
            depth: path.depth,
            ..Passage::new(index, ray, rays.time(index), path.medium, rng_bits)
        });
    }
}

/// For each path, the numbers that choose its distance in its first medium.
#[simd]
fn first_numbers<S: Simd>(simd: S, paths: &[PathState]) -> Vec<[f32; 2]> {
    let mut numbers = Vec::with_capacity(paths.len() + LANES);
    for paths in paths.chunks(LANES) {
        let lanes = PathState::gather(simd, |lane| &paths[lane.min(paths.len() - 1)]);
        let [u_distance, u_color] = lanes.sampler().get_2d(Dimension::Distance);
        numbers.extend((0..LANES).map(|lane| [u_distance[lane], u_color[lane]]));
    }
    numbers
}

/// Takes the listed rays through their media, and brings their paths and hits up to date.
pub(super) fn pass<'a>(
    context: &RenderContext<'a>,
    volumes: &mut Volumes<'a>,
    stacks: &mut MediumStacks,
    queue: &mut RayQueue<PathState>,
    hits: &mut [Hit],
    events: &mut MediumEvents<'a>,
) {
    let MediumEvents { collisions, beams, glows } = events;
    collisions.clear();
    beams.clear();
    glows.clear();
    let mut has_beam = vec![false; hits.len()];
    let paths = queue.payloads();
    volumes.pass(context, stacks, context.scene.media.fog, &mut |stretch| {
        let Stretch { passage, start, absorption, flight, outcome } = stretch;
        let ray = passage.index;
        let path = &paths[ray as usize];
        let Flight { volume, coefficients, .. } = flight;
        // The stage that dims paths in coloured glass comes too late for what they meet on their way.
        let left_after = |distance: f32| match absorption {
            Vec3::ZERO => Vec3::ONE,
            _ => (absorption * -(start + distance)).map(libm::expf),
        };
        if outcome.glow != Vec3::ZERO {
            // One place stands for the stretch. In an even medium it is drawn by its share of the glow.
            let sigma = coefficients.sigma_t.element_sum() / 3.0 * f32::from(volume.density_grid.is_none());
            let depth = (sigma * flight.length).max(1e-6);
            let source = -libm::log1pf(uniform([flight.rng_bits]) * libm::expm1f(-depth)) / depth * flight.length;
            glows.push((ray, path.throughput * passage.factor * outcome.glow * left_after(source)));
        }
        let is_seen = path.is_delta() && flight.throughput != Vec3::ZERO;
        let is_beam = is_seen && volume.density_grid.is_none() && volume.scatters() && !has_beam[ray as usize];
        if is_beam {
            has_beam[ray as usize] = true;
            let flight = Flight { throughput: flight.throughput * left_after(0.0), ..*flight };
            let sigma_t = coefficients.sigma_t + absorption;
            beams.push(Beam { flight, sigma_t, starts_at_surface: start == 0.0, ray, stack: passage.stack });
        }
        let Some(distance) = outcome.distance else { return };
        let tint = flight.draw(volume.color_grid.as_ref(), distance, !flight.rng_bits).min(Vec3::ONE);
        hits[ray as usize].t = start + distance;
        collisions.push(MediumPoint {
            position: (flight.origin + flight.direction * distance).into(),
            throughput: flight.throughput * outcome.factor * tint * left_after(distance),
            sigma_s: coefficients.sigma_s * outcome.density * tint,
            sigma_t: coefficients.sigma_t * outcome.density + absorption,
            anisotropy: coefficients.anisotropy,
            ray,
            stack: passage.stack,
            is_lit: (!is_beam).into(),
            ..Default::default()
        });
    });
    for (path, passage) in queue.payloads_mut().iter_mut().zip(&volumes.passages) {
        path.throughput *= passage.factor;
        path.medium = passage.stack;
    }
}
