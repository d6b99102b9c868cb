//! The GGX distribution of microfacet normals `wm`, with Smith's masking taken for each direction on its own.

use crate::math::Vectors;
use crate::math::lanes::{Floats, Mask, only, safe_sqrt};
use crate::render::sampling::polar;
use fearless_simd::prelude::*;
use std::f32::consts::PI;

/// A surface with a smaller alpha than this is taken as perfectly smooth.
const LEAST_ALPHA: f32 = 1e-3;

/// Microfacets, and the direction that they are seen from.
#[derive(Clone, Copy)]
pub(super) struct Ggx<S: Simd> {
    pub alpha: Floats<S>,
    pub wo: Vectors<S>,
}

impl<S: Simd> Ggx<S> {
    #[inline(always)]
    pub fn new(wo: Vectors<S>, roughness: Floats<S>) -> Self {
        let alpha = (roughness * roughness).min(1.0);
        Self { alpha: only(alpha.simd_ge(LEAST_ALPHA), alpha), wo }
    }

    /// Microfacets that are never quite smooth, so that they have a pdf to mix with those of other lobes.
    #[inline(always)]
    pub fn never_delta(wo: Vectors<S>, roughness: Floats<S>) -> Self {
        Self { alpha: (roughness * roughness).max(LEAST_ALPHA).min(1.0), wo }
    }

    #[inline(always)]
    pub fn is_delta(&self) -> Mask<S> {
        self.alpha.simd_eq(0.0)
    }

    #[inline(always)]
    fn g1_over_cosine(&self, w: Vectors<S>) -> Floats<S> {
        let Vectors { x, y, z } = w;
        2.0 / (z.abs() + (self.alpha * self.alpha * (x * x + y * y) + z * z).sqrt()).max(1e-12)
    }

    /// The share of microfacets that a direction sees unmasked.
    #[inline(always)]
    pub fn g1(&self, w: Vectors<S>) -> Floats<S> {
        self.g1_over_cosine(w) * w.z.abs()
    }

    /// The pdf of the direction that a visible normal reflects `wo` into. Four times the cosine between `wo` and `wm`
    /// makes it that of the normal. It is 0 on a smooth surface.
    #[inline(always)]
    pub fn reflection_pdf(&self, wm: Vectors<S>) -> Floats<S> {
        let alpha_squared = self.alpha * self.alpha;
        let root = wm.x * wm.x + wm.y * wm.y + alpha_squared * wm.z * wm.z;
        let pdf = alpha_squared * self.g1_over_cosine(self.wo) / (4.0 * PI * root * root);
        only(wm.z.simd_gt(0.0) & !self.is_delta(), pdf)
    }

    /// The pdf for a sample: infinite on a smooth surface.
    #[inline(always)]
    pub fn or_delta(&self, pdf: Floats<S>) -> Floats<S> {
        self.is_delta().select(Floats::splat(pdf.simd, f32::INFINITY), pdf)
    }

    /// Draws a normal as `wo` sees them, from a spherical cap (Dupuy and Benyoub 2023).
    #[inline(always)]
    pub fn sample_wm(&self, u: [Floats<S>; 2]) -> Vectors<S> {
        let stretched = Vectors::new(self.wo.x * self.alpha, self.wo.y * self.alpha, self.wo.z).normalize();
        let height = (1.0 - u[0]) * (1.0 + stretched.z);
        let z = height - stretched.z;
        let [x, y] = polar(safe_sqrt(1.0 - z * z), u[1]);
        Vectors::new((x + stretched.x) * self.alpha, (y + stretched.y) * self.alpha, height).normalize()
    }
}
