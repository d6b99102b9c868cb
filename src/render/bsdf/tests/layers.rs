//! Varnished surfaces against a random walk between the varnish and its base, which is what pbrt estimates.

use super::case::{Case, direction};
use super::catalogue::*;
use crate::scene::{Coating, ComplexIor, Surface};
use fastrand::Rng;
use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

const FLIP: Vec3 = Vec3::new(1.0, 1.0, -1.0);
const BANDS: usize = 3;
const SECTORS: usize = 5;

/// The light that leaves into each of some patches of the hemisphere.
#[derive(Default)]
struct Histogram([[Vec3; SECTORS]; BANDS]);

impl Histogram {
    /// The mirror direction of each tested `wo` lies well inside a patch.
    fn add(&mut self, wi: Vec3, light: Vec3) {
        let band = ((wi.z * BANDS as f32) as usize).min(BANDS - 1);
        let turns = Vec2::new(0.8, 0.6).angle_to(wi.truncate()) / TAU;
        self.0[band][(turns.rem_euclid(1.0) * SECTORS as f32) as usize % SECTORS] += light;
    }

    fn patches(&self) -> impl Iterator<Item = Vec3> {
        self.0.into_iter().flatten()
    }
}

fn point_on_circle(radius: f32, rng: &mut Rng) -> Vec2 {
    Vec2::from_angle(TAU * rng.f32()) * radius
}

fn visible_normal(w: Vec3, alpha: f32, rng: &mut Rng) -> Vec3 {
    let scale = Vec3::new(alpha, alpha, 1.0);
    let view = (w * scale).normalize();
    let z = (1.0 - rng.f32()) * (1.0 + view.z) - view.z;
    ((point_on_circle((1.0 - z * z).max(0.0).sqrt(), rng).extend(z) + view) * scale).normalize_or(Vec3::Z)
}

/// Zero below the surface.
fn unmasked(w: Vec3, alpha: f32) -> f32 {
    if w.z <= 0.0 {
        0.0
    } else {
        2.0 / (1.0 + (1.0 + alpha * alpha * w.truncate().length_squared() / (w.z * w.z)).sqrt())
    }
}

/// Fresnel's equations in complex numbers, which a `Vec2` multiplies by `rotate`.
fn fresnel(cos_theta: f32, index: Vec2) -> f32 {
    let squared = index.rotate(index);
    let radicand = squared - Vec2::X * (1.0 - cos_theta * cos_theta);
    let root = Vec2::from_angle(radicand.to_angle() / 2.0) * radicand.length().sqrt();
    let ratio = |term: Vec2| (term - root).length_squared() / (term + root).length_squared();
    0.5 * (ratio(Vec2::X * cos_theta) + ratio(squared * cos_theta))
}

/// Scatters at the varnish, with `w` above it. The result is below it if the ray went through.
fn cross(w: Vec3, alpha: f32, eta: f32, light: &mut Vec3, rng: &mut Rng) -> Vec3 {
    let normal = visible_normal(w, alpha, rng);
    let is_reflected = rng.f32() < fresnel(w.dot(normal), Vec2::X * eta);
    let onwards = if is_reflected { (-w).reflect(normal) } else { (-w).refract(normal, 1.0 / eta) };
    *light *= unmasked(if is_reflected { onwards } else { onwards * FLIP }, alpha);
    onwards
}

fn bounce(case: &Case, coating: &Coating, w: Vec3, light: &mut Vec3, rng: &mut Rng) -> Vec3 {
    *light *= case.material.color.value;
    let Surface::Conductor(metal) = &case.material.surface else {
        let u = rng.f32();
        return point_on_circle(u.sqrt(), rng).extend((1.0 - u).sqrt());
    };
    let alpha = metal.roughness.value.powi(2);
    let normal = visible_normal(w, alpha, rng);
    let onwards = (-w).reflect(normal);
    let ComplexIor { eta, k } = metal.ior.expect("the tested metals have one");
    let reflectance = |channel| fresnel(w.dot(normal), Vec2::new(eta[channel], k[channel]) / coating.ior);
    *light *= Vec3::from_array([0, 1, 2].map(reflectance)) * unmasked(onwards, alpha);
    onwards
}

fn simulate(case: &Case, coating: &Coating, wo: Vec3) -> Histogram {
    const WALKS: usize = 20_000;
    let rng = &mut Rng::with_seed(8);
    let alpha = coating.roughness.value.powi(2);
    let attenuation = |w: Vec3| (-coating.absorption / w.z.abs().max(1e-6)).exp();
    let mut histogram = Histogram::default();
    for _ in 0..WALKS {
        let mut light = Vec3::ONE;
        let mut heading = cross(wo, alpha, coating.ior, &mut light, rng);
        while heading.z < 0.0 && light.max_element() > 1e-3 {
            light *= attenuation(heading);
            let upwards = bounce(case, coating, -heading, &mut light, rng);
            if upwards.z <= 0.0 {
                break;
            }
            light *= attenuation(upwards);
            heading = cross(-upwards * FLIP, alpha, 1.0 / coating.ior, &mut light, rng) * FLIP;
        }
        if heading.z > 0.0 {
            histogram.add(heading, light / WALKS as f32);
        }
    }
    histogram
}

/// The tolerances are shares of the incident light: for the albedo, and for the sum of the errors of all patches.
#[track_caller]
fn assert_matches_walk(name: &str, case: &Case, coating: &Coating, tolerances: [f32; 2]) {
    for cos_theta in [0.9, 0.5, 0.2] {
        let wo = direction(cos_theta);
        let samples = case.samples(wo);
        let mut found = Histogram::default();
        for sample in samples.iter().filter(|sample| sample.wi.z > 0.0) {
            found.add(sample.wi, sample.value / samples.len() as f32);
        }
        let expected = simulate(case, coating, wo);
        let errors: Vec<_> =
            found.patches().zip(expected.patches()).map(|(found, expected)| found - expected).collect();
        let in_albedo = errors.iter().sum::<Vec3>().abs().max_element();
        let in_shape = errors.iter().map(|error| error.abs()).sum::<Vec3>().max_element();
        println!("{name} at {cos_theta}: {in_albedo:.3} in albedo, {in_shape:.3} in shape");
        assert!(
            in_albedo < tolerances[0] && in_shape < tolerances[1],
            "{name}: {in_albedo} and {in_shape} at {cos_theta}"
        );
    }
}

#[test]
fn coated_diffuse_matches_the_walk() {
    for (ior, roughness) in [(1.5, 0.0), (1.5, 0.4), (1.3, 0.8), (2.2, 0.3)] {
        let coating = Coating { ior, absorption: Vec3::new(0.0, 0.01, 0.05), ..varnish(roughness) };
        let case = plastic(coating.clone()).colored(Vec3::splat(0.9));
        assert_matches_walk(&format!("{ior}, {roughness}"), &case, &coating, [0.025, 0.03]);
    }
}

/// Absorption is taken along the directions that polished varnish refracts, so rough varnish is a little too bright.
#[test]
fn deeply_tinted_varnish_matches_the_walk() {
    for (roughness, tolerances) in [(0.0, [0.01, 0.025]), (0.4, [0.02, 0.025])] {
        let coating = Coating { absorption: Vec3::new(0.1, 0.4, 1.0), ..varnish(roughness) };
        assert_matches_walk(&format!("{roughness}"), &plastic(coating.clone()), &coating, tolerances);
    }
}

#[test]
fn coated_conductor_matches_the_walk() {
    for (coat_roughness, roughness, tolerances) in [
        (0.0, 0.0, [0.007, 0.007]),
        (0.0, 0.2, [0.01, 0.2]),
        (0.0, 0.5, [0.01, 0.07]),
        (0.0, 0.9, [0.01, 0.025]),
        (0.13, 0.07, [0.015, 0.1]),
        (0.3, 0.0, [0.02, 0.15]),
        (0.3, 0.2, [0.01, 0.15]),
        (0.3, 0.5, [0.015, 0.06]),
        (0.6, 0.2, [0.025, 0.15]),
        (0.6, 0.9, [0.01, 0.025]),
        (1.0, 0.3, [0.02, 0.17]),
    ] {
        let coating = Coating { absorption: Vec3::splat(0.01), ..varnish(coat_roughness) };
        let case = gold(roughness, 0.0, Some(coating.clone()));
        assert_matches_walk(&format!("{coat_roughness} over {roughness}"), &case, &coating, tolerances);
    }
}
