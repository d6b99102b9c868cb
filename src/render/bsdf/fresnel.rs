//! The share of light that a smooth surface reflects.

use crate::math::lanes::{Floats, safe_sqrt};
use fearless_simd::prelude::*;

/// How far Schlick's Fresnel term has gone from its value head on to that at a grazing angle.
#[inline(always)]
pub(super) fn schlick_weight<S: Simd>(cos_theta: Floats<S>) -> Floats<S> {
    let rest = (1.0 - cos_theta).max(0.0);
    let squared = rest * rest;
    squared * squared * rest
}

/// Fresnel's equations at a boundary between dielectrics, for unpolarised light.
pub(super) struct FresnelDielectric<S: Simd> {
    pub reflectance: Floats<S>,
    /// The cosine of the refracted direction; 0 under total internal reflection.
    pub cos_theta_t: Floats<S>,
}

impl<S: Simd> FresnelDielectric<S> {
    /// `eta` is the index of refraction beyond the boundary, over that before it.
    #[inline(always)]
    pub fn new(cos_theta_i: Floats<S>, eta: Floats<S>) -> Self {
        let cos_theta_i = cos_theta_i.max(1e-6);
        let cos_theta_t = safe_sqrt(1.0 - (1.0 - cos_theta_i * cos_theta_i) / (eta * eta));
        let perpendicular = (cos_theta_i - eta * cos_theta_t) / (cos_theta_i + eta * cos_theta_t);
        let parallel = (eta * cos_theta_i - cos_theta_t) / (eta * cos_theta_i + cos_theta_t);
        Self { reflectance: 0.5 * (perpendicular * perpendicular + parallel * parallel), cos_theta_t }
    }
}
