//! What a unit of length in a medium does to light, and the like media that stand in for a very thick one.

use glam::{Vec3, Vec3A};

/// Rays start a little under a surface, for its rounding. They would lose light in a medium whose free path is shorter
/// than this share of their distance from the accelerator's origin.
const SHORTEST_FREE_PATH: f32 = 1.0 / 16384.0;
/// A body is never thinned to less than this optical thickness, so that it stays opaque.
const OPAQUE_THICKNESS: f32 = 256.0;

/// From this scattering on, a path is deep enough for longer steps to diffuse light alike. They double every so many.
const FIRST_LONG_STEP: u32 = 64;
const STEPS_PER_DOUBLING: u32 = 8;
const MOST_DOUBLINGS: u32 = 16;
/// Steps grow only while one absorbs less than this share of the clearest colour,
const MOST_ABSORBED: f32 = 0.1;
/// and while the body is this many of them thick.
const LEAST_STEPS_ACROSS: f32 = 2.0;

#[derive(Clone, Copy)]
pub(crate) struct Coefficients {
    pub sigma_t: Vec3,
    pub sigma_s: Vec3,
    pub emission: Vec3,
    pub anisotropy: f32,
}

impl Coefficients {
    /// With no colour denser than rounding can resolve at a point. A thick body looks the same.
    #[inline(always)]
    pub(super) fn resolved_at(self, point: Vec3A, thickness: f32) -> Self {
        let shortest = SHORTEST_FREE_PATH * point.abs().max_element();
        if self.sigma_s.max_element() * shortest <= 1.0 {
            return self;
        }
        let densest = shortest.recip().max(OPAQUE_THICKNESS / thickness);
        let scale = (densest / self.sigma_t).min(Vec3::ONE);
        Self { sigma_t: self.sigma_t * scale, sigma_s: self.sigma_s * scale, emission: self.emission * scale, ..self }
    }

    /// Those for a path with some vertices behind it, in a body of some thickness.
    #[inline(always)]
    pub(super) fn after(self, depth: u32, thickness: f32) -> Self {
        if depth < FIRST_LONG_STEP { self } else { self.with_long_steps(depth, thickness) }
    }

    /// These bring a path out before its events are spent. Scattering forwards counts as less scattering in all
    /// directions, and absorption grows as extinction falls. Both leave the distance that light diffuses as it is.
    #[cold]
    fn with_long_steps(self, depth: u32, thickness: f32) -> Self {
        let sigma_a = (self.sigma_t - self.sigma_s).max(Vec3::ZERO);
        let sigma_s = self.sigma_s * (1.0 - self.anisotropy);
        let by_thickness = sigma_s.max_element() * thickness / LEAST_STEPS_ACROSS;
        if by_thickness.is_nan() || by_thickness < 1.0 {
            return self;
        }
        let by_absorption = (MOST_ABSORBED * sigma_s / sigma_a.max(Vec3::splat(1e-20))).max_element().sqrt();
        let doublings = ((depth - FIRST_LONG_STEP) / STEPS_PER_DOUBLING).min(MOST_DOUBLINGS);
        let factor = by_thickness.min(by_absorption).clamp(1.0, (1 << doublings) as f32);
        let sigma_t = (sigma_s + sigma_a) / factor;
        let sigma_s = (sigma_t - sigma_a * factor).max(Vec3::ZERO);
        Self { sigma_t, sigma_s, emission: self.emission * factor, anisotropy: 0.0 }
    }
}
