//! A boundary between dielectrics, smooth or rough (Walter et al. 2007), or a thin wall that bends no light.

use super::bxdf::{BsdfEval, BsdfSample};
use super::fresnel::FresnelDielectric;
use super::microfacets::Microfacets;
use crate::math::Vectors;
use crate::math::lanes::{Floats, Mask, only};
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub(super) struct Boundary<S: Simd> {
    pub facets: Microfacets<S>,
    /// A factor on the light that goes through.
    pub tint: Vectors<S>,
    /// The index of refraction beyond the surface, over that on the side of `wo`.
    pub eta: Floats<S>,
    pub is_thin: Mask<S>,
    /// Where a thin wall has two faces, between which light bounces.
    pub is_pane: Mask<S>,
    /// Gives a thin wall back the light that its microfacets hide from each other.
    pub multiple_scattering: Floats<S>,
}

impl<S: Simd> Boundary<S> {
    #[inline(always)]
    pub fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let wm = self.half_vector(wi);
        let BsdfSample { weight, pdf, .. } = self.weigh(wm, wi, wi.z.simd_lt(0.0), self.fresnel(wm).reflectance);
        BsdfEval { value: weight * pdf, pdf }
    }

    #[inline(always)]
    pub fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
        let wm = self.facets.sample_wm(u);
        self.scatter(wm, &self.fresnel(wm), u_lobe)
    }

    #[inline(always)]
    pub fn fresnel(&self, wm: Vectors<S>) -> FresnelDielectric<S> {
        self.fresnel_at(wm.dot(self.facets.wo))
    }

    #[inline(always)]
    pub fn fresnel_at(&self, cos_theta: Floats<S>) -> FresnelDielectric<S> {
        let mut fresnel = FresnelDielectric::new(cos_theta, self.eta);
        if self.is_pane.any_true() {
            let of_one_face = fresnel.reflectance;
            fresnel.reflectance = self.is_pane.select(2.0 * of_one_face / (1.0 + of_one_face), of_one_face);
        }
        fresnel
    }

    /// The normal of the microfacets that send `wo` to `wi`.
    #[inline(always)]
    pub fn half_vector(&self, wi: Vectors<S>) -> Vectors<S> {
        let transmitted = Vectors::select(self.is_thin, flip_z(wi), wi * self.eta);
        let wm = (self.facets.wo + Vectors::select(wi.z.simd_lt(0.0), transmitted, wi)).normalize();
        wm * Floats::splat(wi.z.simd, 1.0).copysign(wm.z)
    }

    /// Reflects at a microfacet with the chance of its reflectance, and else goes through.
    #[inline(always)]
    pub fn scatter(&self, wm: Vectors<S>, fresnel: &FresnelDielectric<S>, u_lobe: Floats<S>) -> BsdfSample<S> {
        let wo = self.facets.wo;
        let is_transmitted = u_lobe.simd_ge(fresnel.reflectance);
        let reflected = wo.reflect(wm);
        let transmitted = Vectors::select(self.is_thin, flip_z(reflected), fresnel.refract(wo, wm, self.eta));
        let wi = Vectors::select(is_transmitted, transmitted, reflected);

        let sample = self.weigh(wm, wi, is_transmitted, fresnel.reflectance);
        BsdfSample { pdf: self.facets.or_delta(sample.pdf), ..sample }
    }

    /// The weight and pdf of a direction that a microfacet reflects or lets through.
    #[inline(always)]
    pub fn weigh(
        &self,
        wm: Vectors<S>,
        wi: Vectors<S>,
        is_transmitted: Mask<S>,
        reflectance: Floats<S>,
    ) -> BsdfSample<S> {
        let one = Floats::splat(wi.z.simd, 1.0);
        let is_refracted = is_transmitted & !self.is_thin;
        let eta_scale = is_refracted.select(self.eta * self.eta, one);

        // The Jacobian of refraction, over that of reflection.
        let cos_wo = wm.dot(self.facets.wo);
        let cos_wi = wm.dot(wi);
        let sum = cos_wo + self.eta * cos_wi;
        let jacobian = is_refracted.select(-4.0 * cos_wo * cos_wi * eta_scale / (sum * sum).max(1e-12), one);

        let lobe_pmf = is_transmitted.select(1.0 - reflectance, reflectance);
        let pdf = self.facets.reflection_pdf(wm) * jacobian * lobe_pmf;
        let tint = Vectors::select(is_transmitted, self.tint, Vectors::grey(one));
        let weight = tint * (self.facets.g1(wi) * self.multiple_scattering / eta_scale);
        let is_on_its_side = wi.z.simd_lt(0.0) ^ !is_transmitted;
        let is_possible = is_on_its_side & cos_wo.simd_gt(0.0) & jacobian.simd_gt(0.0);
        BsdfSample { wi, weight: weight.only(is_possible), pdf: only(is_possible, pdf), eta_scale }
    }
}

#[inline(always)]
pub(super) fn flip_z<S: Simd>(w: Vectors<S>) -> Vectors<S> {
    Vectors { z: -w.z, ..w }
}
