//! What fills a solid. So far it only absorbs.

use crate::math::Vectors;
use crate::math::lanes::{Floats, exp};
use fearless_simd::prelude::*;
use glam::Vec3;

/// The share of light that is left after a distance, by Beer and Lambert's law.
#[inline(always)]
pub(super) fn transmittance<S: Simd>(absorption: Vectors<S>, distance: Floats<S>) -> Vectors<S> {
    let optical_depth = absorption * -distance;
    Vectors::new(exp(optical_depth.x), exp(optical_depth.y), exp(optical_depth.z))
}

/// [`transmittance`] for one ray. The two round differently, so one cannot replace the other within a sampling version.
pub(super) fn transmittance_of_one(absorption: Vec3, distance: f32) -> Vec3 {
    (absorption * -distance).map(libm::expf)
}
