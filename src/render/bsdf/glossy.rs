//! A lobe of microfacets that reflect by Schlick's Fresnel term, as the layers of `pbr` do.

use super::albedo::Albedo;
use super::bxdf::BsdfEval;
use super::fresnel::schlick_weight;
use super::microfacets::Microfacets;
use crate::math::Vectors;
use crate::math::lanes::{Floats, only};
use fearless_simd::prelude::*;

pub(super) struct GlossyLobe<S: Simd> {
    pub facets: Microfacets<S>,
    /// What a microfacet reflects head on.
    pub f0: Vectors<S>,
    /// What it reflects at a grazing angle.
    pub f90: Vectors<S>,
}

impl<S: Simd> GlossyLobe<S> {
    #[inline(always)]
    pub fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let reflection = Reflection::new(&self.facets, wi);
        reflection.times(self.fresnel(reflection.cos_wm))
    }

    #[inline(always)]
    pub fn fresnel(&self, cos_wm: Floats<S>) -> Vectors<S> {
        self.f0.lerp(self.f90, schlick_weight(cos_wm))
    }

    /// All that it reflects, given the albedo of its microfacets.
    #[inline(always)]
    pub fn albedo(&self, albedo: &Albedo<S>) -> Vectors<S> {
        self.f0 * albedo.head_on() + self.f90 * albedo.grazing
    }
}

/// What microfacets reflect into one direction, but for their Fresnel term.
pub(super) struct Reflection<S: Simd> {
    /// Of the angle at which light meets them.
    pub cos_wm: Floats<S>,
    value: Floats<S>,
    pdf: Floats<S>,
}

impl<S: Simd> Reflection<S> {
    #[inline(always)]
    pub fn new(facets: &Microfacets<S>, wi: Vectors<S>) -> Self {
        let wm = (facets.wo + wi).normalize();
        let pdf = only(wi.z.simd_gt(0.0), facets.reflection_pdf(wm));
        Self { cos_wm: wm.dot(wi), value: pdf * facets.g1(wi), pdf }
    }

    #[inline(always)]
    pub fn times(&self, fresnel: Vectors<S>) -> BsdfEval<S> {
        BsdfEval { value: fresnel * self.value, pdf: self.pdf }
    }
}
