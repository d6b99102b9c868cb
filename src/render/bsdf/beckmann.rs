//! Beckmann's distribution of microfacets, whose slopes are Gaussian. All is in the space where its alpha is 1.

use crate::math::Vectors;
use crate::math::lanes::{Floats, erf, erf_inverse, exp, ln, only, safe_sqrt};
use fearless_simd::prelude::*;
use std::f32::consts::FRAC_2_SQRT_PI;

const FRAC_1_SQRT_PI: f32 = FRAC_2_SQRT_PI / 2.0;
/// Keeps the inverse of the error function finite.
const MOST_ERF: f32 = 1.0 - 1e-6;

/// Twice the area that the microfacets show to a direction with this height and this distance from the normal.
#[inline(always)]
pub(super) fn projected_area<S: Simd>(cos_theta: Floats<S>, sin_theta: Floats<S>) -> Floats<S> {
    let cotangent = (cos_theta / sin_theta.max(1e-12)).min(8.0);
    cos_theta * (1.0 + erf(cotangent)) + sin_theta * exp(-cotangent * cotangent) * FRAC_1_SQRT_PI
}

/// Draws a normal, of any length, as the unit vector `wo` sees them (Jakob 2014).
#[inline(always)]
pub(super) fn sample_visible<S: Simd>(wo: Vectors<S>, u: [Floats<S>; 2]) -> Vectors<S> {
    let one = Floats::splat(wo.z.simd, 1.0);
    let sin_theta = (wo.x * wo.x + wo.y * wo.y).sqrt();
    let is_tilted = sin_theta.simd_gt(1e-6);
    let cos_phi = is_tilted.select(wo.x / sin_theta, one);
    let sin_phi = only(is_tilted, wo.y / sin_theta);

    let along = sample_slope(wo.z, sin_theta, u[0]);
    // As an angle for GGX, the second number may be over 1.
    let across = erf_inverse((2.0 * (u[1] - u[1].floor()) - 1.0) * MOST_ERF);
    Vectors::new(sin_phi * across - cos_phi * along, -(sin_phi * along + cos_phi * across), one)
}

/// The slope towards the viewer. Its CDF is nearly straight in the slope's error function, so Newton's method is quick.
#[inline(always)]
fn sample_slope<S: Simd>(cos_theta: Floats<S>, sin_theta: Floats<S>, u: Floats<S>) -> Floats<S> {
    let u = u.max(1e-6).min(MOST_ERF);
    let highest = erf((cos_theta / sin_theta.max(1e-12)).min(8.0)).min(MOST_ERF);
    let goal = u * projected_area(cos_theta, sin_theta);
    // This is exact for a grazing view.
    let mut place = (highest - (highest + 1.0) * erf(safe_sqrt(-ln(u)))).max(-MOST_ERF);
    for _ in 0..3 {
        let slope = erf_inverse(place);
        let cdf = cos_theta * (1.0 + place) + sin_theta * exp(-slope * slope) * FRAC_1_SQRT_PI;
        let step = (cdf - goal) / (cos_theta - sin_theta * slope).max(1e-4);
        place = (place - step).max(-MOST_ERF).min(highest);
    }
    erf_inverse(place)
}
