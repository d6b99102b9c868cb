//! The light that photons carry: from a small, bright light, by way of glass or a mirror, to a surface.
//!
//! Paths from the camera find such light rarely, or never. Both ways cover it, with shares that add up to 1.

use super::photon_map::PhotonMap;
use crate::math::Vectors;
use crate::math::lanes::{Floats, saturate};
use crate::render::lights::LightKind;
use fearless_simd::prelude::*;
use std::f32::consts::PI;

/// Photons carry all of a light that is this many times as bright as the threshold.
const RAMP: f32 = 4.0;

#[derive(Default)]
pub(crate) struct Caustics {
    /// The radiance from which photons take a share. If it is infinite, they carry only suns and point lights.
    pub threshold: f32,
    /// For the surfaces that the camera sees, itself or by way of glass and mirrors.
    pub sharp_map: PhotonMap,
    /// For all others. It has fewer photons in larger cells, so that paths meet no small, bright spots in it.
    pub coarse_map: PhotonMap,
}

impl Caustics {
    /// A medium counts as a receiver with this pdf. Photons blur more there, so they take only much brighter lights.
    pub const MEDIUM_PDF: f32 = 10.0;

    /// The photons' share of light of some [`brightness`], where the surface that receives it samples its direction
    /// with some pdf. A glossy surface finds more by itself.
    #[inline(always)]
    pub fn share<S: Simd>(&self, brightness: Floats<S>, receiver_pdf: Floats<S>) -> Floats<S> {
        let threshold = (receiver_pdf * PI).max(1.0) * self.threshold;
        let share = saturate((brightness.min(f32::MAX) / threshold.max(f32::MIN_POSITIVE) - 1.0) / (RAMP - 1.0));
        brightness.simd_eq(f32::INFINITY).select(Floats::splat(share.simd, 1.0), share)
    }
}

/// How hard a light is for scattered rays to find: its radiance, or infinity if they cannot. `light_pdf` is that of
/// sampling it.
#[inline(always)]
pub(crate) fn brightness<S: Simd>(kind: LightKind, radiance: Vectors<S>, light_pdf: Floats<S>) -> Floats<S> {
    let mean = radiance.sum() / 3.0;
    match kind {
        // Photons come only from where the sky's samples crowd.
        LightKind::Sky => mean * saturate(light_pdf - 1.0),
        LightKind::Suns | LightKind::Lamps => light_pdf.simd_eq(f32::INFINITY).select(light_pdf, mean),
    }
}
