//! The distribution of microfacet normals `wm`, with Smith's masking taken for each direction on its own. It is GGX,
//! but in the lanes that ask for Beckmann's.

use super::beckmann;
use super::fresnel::FresnelDielectric;
use crate::math::Vectors;
use crate::math::lanes::{Floats, Mask, exp, only, safe_sqrt, saturate};
use crate::render::sampling::polar;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use std::f32::consts::PI;

/// A surface with a smaller alpha than this is taken as perfectly smooth.
pub(super) const LEAST_ALPHA: f32 = 1e-3;

/// Microfacets, and the direction that they are seen from.
#[derive(Clone, Copy)]
pub(super) struct Microfacets<S: Simd> {
    /// Along `y`, where it is least.
    pub alpha: Floats<S>,
    pub wo: Vectors<S>,
    /// The alpha along `x`, over that along `y`. It is negated in Beckmann's lanes, since a mask would make every
    /// BSDF larger.
    stretch: Floats<S>,
    inverse_stretch: Floats<S>,
    /// The factors of the pdf that do not depend on `wm`.
    pdf_scale: Floats<S>,
}

#[inline(always)]
fn alpha_of<S: Simd>(roughness: Floats<S>) -> Floats<S> {
    (roughness * roughness).min(1.0)
}

/// The alphas along `x` and `y`, as KHR_materials_anisotropy has them.
#[inline(always)]
pub(super) fn alphas<S: Simd>(roughness: Floats<S>, anisotropy: Floats<S>) -> [Floats<S>; 2] {
    let alpha = alpha_of(roughness);
    [alpha + (1.0 - alpha) * saturate(anisotropy * anisotropy), alpha]
}

impl<S: Simd> Microfacets<S> {
    #[inline(always)]
    pub fn new(wo: Vectors<S>, roughness: Floats<S>) -> Self {
        let alpha = alpha_of(roughness);
        Self::stretched(wo, only(alpha.simd_ge(LEAST_ALPHA), alpha), Floats::splat(alpha.simd, 1.0))
    }

    /// Microfacets that are never quite smooth, so that they have a pdf to mix with those of other lobes.
    #[inline(always)]
    pub fn never_delta(wo: Vectors<S>, roughness: Floats<S>) -> Self {
        Self::stretched(wo, alpha_of(roughness).max(LEAST_ALPHA), Floats::splat(roughness.simd, 1.0))
    }

    /// `alpha_x` is the larger. Where the two are equal, this has the same bits as [`Self::new`].
    #[inline(always)]
    pub fn anisotropic(wo: Vectors<S>, [alpha_x, alpha_y]: [Floats<S>; 2]) -> Self {
        let alpha = alpha_y.max(LEAST_ALPHA);
        Self::stretched(wo, only(alpha_x.simd_ge(LEAST_ALPHA), alpha), alpha_x.max(LEAST_ALPHA) / alpha)
    }

    #[inline(always)]
    fn stretched(wo: Vectors<S>, alpha: Floats<S>, stretch: Floats<S>) -> Self {
        let inverse_stretch = 1.0 / stretch;
        let facets = Self { alpha, wo, stretch, inverse_stretch, pdf_scale: alpha };
        facets.normalized()
    }

    #[inline(always)]
    fn normalized(self) -> Self {
        Self { pdf_scale: self.alpha * self.alpha * self.inverse_stretch * self.g1_over_cosine(self.wo), ..self }
    }

    /// With Beckmann's distribution in those of some lanes that are rough.
    #[inline(always)]
    pub fn or_beckmann(self, lanes: Mask<S>) -> Self {
        let lanes = lanes & !self.is_delta();
        if !lanes.any_true() {
            return self;
        }
        Self { stretch: lanes.select(-self.stretch, self.stretch), ..self }.normalized()
    }

    #[inline(always)]
    pub fn beckmann_lanes(&self) -> Mask<S> {
        self.stretch.simd_lt(0.0)
    }

    #[inline(always)]
    pub fn is_delta(&self) -> Mask<S> {
        self.alpha.simd_eq(0.0)
    }

    #[inline(always)]
    fn g1_over_cosine(&self, w: Vectors<S>) -> Floats<S> {
        let Vectors { y, z, .. } = w;
        let x = w.x * self.stretch;
        let sin_squared = self.alpha * self.alpha * (x * x + y * y);
        let mut area = z.abs() + (sin_squared + z * z).sqrt();
        if self.beckmann_lanes().any_true() {
            area = self.beckmann_lanes().select(beckmann_area(z.abs(), sin_squared), area);
        }
        2.0 / area.max(1e-12)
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
        let x = wm.x * self.inverse_stretch;
        let root = x * x + wm.y * wm.y + self.alpha * self.alpha * wm.z * wm.z;
        let mut pdf = self.pdf_scale / (4.0 * PI * root * root);
        if self.beckmann_lanes().any_true() {
            let height = self.alpha * self.alpha * wm.z * wm.z;
            let density = beckmann_density(x * x + wm.y * wm.y, height);
            pdf = self.beckmann_lanes().select(self.pdf_scale * density, pdf);
        }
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
        let alpha_x = self.alpha * self.stretch.abs();
        let stretched = Vectors::new(self.wo.x * alpha_x, self.wo.y * self.alpha, self.wo.z).normalize();
        let height = (1.0 - u[0]) * (1.0 + stretched.z);
        let z = height - stretched.z;
        let [x, y] = polar(safe_sqrt(1.0 - z * z), u[1]);
        let mut wm = Vectors::new(x + stretched.x, y + stretched.y, height);
        if self.beckmann_lanes().any_true() {
            wm = Vectors::select(self.beckmann_lanes(), beckmann_normal(stretched, u), wm);
        }
        Vectors::new(wm.x * alpha_x, wm.y * self.alpha, wm.z).normalize()
    }

    /// Draws a direction by [`Self::reflection_pdf`]. It may lie below the surface.
    #[inline(always)]
    pub fn sample_reflection(&self, u: [Floats<S>; 2]) -> Vectors<S> {
        self.wo.reflect(self.sample_wm(u))
    }

    /// Draws a microfacet of a dielectric, beyond which the index is `eta` times as high.
    #[inline(always)]
    pub fn split(&self, eta: Floats<S>, u: [Floats<S>; 2]) -> Split<S> {
        let wm = self.sample_wm(u);
        let fresnel = FresnelDielectric::new(wm.dot(self.wo), eta);
        let reflected = self.wo.reflect(wm);
        let refracted = fresnel.refract(self.wo, wm, eta);
        Split {
            reflected,
            refracted,
            reflectance: only(reflected.z.simd_gt(0.0), fresnel.reflectance * self.g1(reflected)),
            transmittance: only(refracted.z.simd_lt(0.0), (1.0 - fresnel.reflectance) * self.g1(refracted)),
        }
    }
}

/// The two ways that one microfacet sends light, and the shares that are not masked on them.
pub(super) struct Split<S: Simd> {
    pub reflected: Vectors<S>,
    pub refracted: Vectors<S>,
    pub reflectance: Floats<S>,
    pub transmittance: Floats<S>,
}

#[cold]
#[inline(never)]
#[simd]
fn beckmann_area<S: Simd>(cos_theta: Floats<S>, sin_squared: Floats<S>) -> Floats<S> {
    beckmann::projected_area(cos_theta, sin_squared.sqrt())
}

/// The squared slope of a normal is `across / height`.
#[cold]
#[inline(never)]
#[simd]
fn beckmann_density<S: Simd>(across: Floats<S>, height: Floats<S>) -> Floats<S> {
    // No normal is drawn that is steeper, and the cut keeps products clear of denormal numbers.
    const STEEPEST: f32 = 30.0;
    let slope_squared = across / height.max(1e-18);
    only(slope_squared.simd_lt(STEEPEST), exp(-slope_squared.min(STEEPEST)) / (4.0 * PI * height * height).max(1e-30))
}

#[cold]
#[inline(never)]
#[simd]
fn beckmann_normal<S: Simd>(wo: Vectors<S>, u: [Floats<S>; 2]) -> Vectors<S> {
    beckmann::sample_visible(wo, u)
}
