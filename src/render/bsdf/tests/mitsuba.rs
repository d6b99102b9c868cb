//! Values from `bsdf.eval` in Mitsuba 3, with an index of 1 outside, and GGX unless a test says otherwise.

use super::case::{Case, assert_near};
use super::catalogue::*;
use crate::scene::{Coating, Hair, Pbr, Surface};
use glam::Vec3;

/// `wo` and `wi`.
type Directions = [[f32; 3]; 2];

const REFLECTIONS: [Directions; 3] = [
    [[0.6, 0.0, 0.8], [-0.48, 0.36, 0.8]],
    [[0.48, 0.64, 0.6], [-0.8, -0.36, 0.48]],
    [[0.96, 0.0, 0.28], [0.0, 0.6, 0.8]],
];

#[track_caller]
fn assert_agrees<const N: usize>(case: &Case, pairs: [Directions; N], values: [[f32; 3]; N], tolerance: f32) {
    for ([wo, wi], value) in pairs.into_iter().zip(values) {
        let ratio = case.value(wo.into(), wi.into()) / Vec3::from(value);
        assert_near(ratio, Vec3::ONE, tolerance, &format!("the ratio from {wo:?} to {wi:?}"));
    }
}

fn orange_plastic(roughness: f32, keeps_color: bool) -> Case {
    plastic(Coating { keeps_color, ..varnish(roughness) }).colored(Vec3::new(0.8, 0.5, 0.2))
}

#[test]
fn brushed_gold_is_roughconductor() {
    let values = [[0.1925, 0.15971, 0.065316], [0.14106, 0.11739, 0.051686], [0.043908, 0.036427, 0.015]];
    assert_agrees(&gold(0.4, 0.5, None), REFLECTIONS, values, 1e-3);
}

#[test]
fn polished_varnish_is_plastic() {
    let linear = [[0.20528, 0.1283, 0.05132], [0.11394, 0.071212, 0.028485], [0.16565, 0.10353, 0.041413]];
    assert_agrees(&orange_plastic(0.0, true), REFLECTIONS, linear, 0.005);
    let nonlinear = [[0.15839, 0.073731, 0.023496], [0.087913, 0.040924, 0.013041], [0.12781, 0.059498, 0.018961]];
    assert_agrees(&orange_plastic(0.0, false), REFLECTIONS, nonlinear, 0.005);
}

/// Mitsuba's internal reflectance is 0.450 here, and the true integral 0.457, which makes a difference of 1.3%.
#[test]
fn rough_varnish_is_roughplastic() {
    let linear = [[0.16752, 0.11249, 0.057448], [0.095249, 0.065085, 0.034921], [0.12859, 0.081204, 0.033816]];
    assert_agrees(&orange_plastic(0.5, true), REFLECTIONS, linear, 0.02);
    let nonlinear = [[0.14685, 0.08582, 0.042916], [0.083919, 0.05047, 0.026957], [0.11079, 0.058245, 0.021304]];
    assert_agrees(&orange_plastic(0.5, false), REFLECTIONS, nonlinear, 0.02);
}

#[test]
fn brushed_glass_is_roughdielectric() {
    let case = Case::solid(Pbr { anisotropy: brushed(0.5), ..two_layers(0.4, 0.0) });
    let pairs = [REFLECTIONS[0], [[0.6, 0.0, 0.8], [-0.28, 0.0, -0.96]]];
    assert_agrees(&case, pairs, [[0.0085546; 3], [3.3616; 3]], 1e-3);
}

/// Mitsuba's masking is a rational fit, which is within 0.35% of the exact one.
#[test]
fn beckmanns_distribution_is_the_default_there() {
    let metal = [[0.42349, 0.35125, 0.14373], [0.33512, 0.27883, 0.12282], [0.0011596, 0.00096177, 0.00039623]];
    assert_agrees(&gold(0.5, 0.5, None).beckmann(), REFLECTIONS, metal, 0.007);
    let plastic = [[0.21266, 0.14454, 0.076413], [0.11598, 0.07856, 0.04114], [0.15365, 0.096031, 0.038412]];
    assert_agrees(&orange_plastic(0.5, true).beckmann(), REFLECTIONS, plastic, 0.025);
    let pairs = [REFLECTIONS[0], [[0.6, 0.0, 0.8], [-0.28, 0.0, -0.96]]];
    assert_agrees(&glass(0.5).beckmann(), pairs, [[0.030997; 3], [2.2847; 3]], 0.007);
}

/// Mitsuba's fibre runs along its `y`, so its directions are these after a quarter turn.
#[test]
fn a_fibre_is_hair() {
    let pairs = [
        [[0.6, 0.0, 0.8], [-0.6, 0.48, 0.64]],
        [[0.28, 0.576, 0.768], [-0.28, 0.0, -0.96]],
        [[0.28, 0.576, 0.768], [-0.28, -0.768, -0.576]],
        [[0.0, -0.6, 0.8], [0.0, 0.6, 0.8]],
        [[0.0, 0.28, 0.96], [0.28, 0.0, 0.96]],
    ];
    let absorption = Some(Vec3::new(0.2, 0.5, 1.0));
    let case = |roughness| Case::new(Surface::Hair(Hair { absorption, roughness, ..Hair::default() }));
    let smooth = [
        [0.0036772, 0.003112, 0.0029395],
        [2.7246, 1.5488, 0.60417],
        [0.016547, 0.0093679, 0.0036489],
        [0.14519, 0.14512, 0.1451],
        [0.034306, 0.032816, 0.032258],
    ];
    assert_agrees(&case(0.3), pairs, smooth, 0.01);
    let rough = [
        [0.0016494, 0.0013259, 0.0012273],
        [0.92336, 0.52487, 0.20475],
        [0.0056414, 0.0031808, 0.001237],
        [0.05993, 0.059879, 0.059867],
        [0.01833, 0.01705, 0.01657],
    ];
    assert_agrees(&case(0.7), pairs, rough, 0.01);
}
