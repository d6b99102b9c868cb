//! A diffuse base under varnish: Mitsuba's `plastic` and `roughplastic`, and pbrt's `coateddiffuse`.
//!
//! The base forgets where light came from, so the bounces between it and the surface are a geometric series.

use super::bxdf::{BsdfContext, BsdfEval, BsdfFlags, BsdfSample, Bxdf, MaterialPoints};
use super::diffuse::{cosine_pdf, sample_cosine};
use super::fresnel::geometric_series;
use super::varnish::Varnish;
use crate::math::Vectors;
use crate::math::lanes::{Floats, Mask, only};
use crate::scene::{Material, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

pub(super) const FLAGS: BsdfFlags = BsdfFlags::GLOSSY;

pub(super) fn shades(material: &Material) -> bool {
    matches!(material.surface, Surface::CoatedDiffuse(_))
}

pub(crate) struct CoatedDiffuse<S: Simd> {
    varnish: Varnish<S>,
    /// All factors of the diffuse lobe but the passage of `wi`.
    reflectance: Vectors<S>,
    /// The chance that the varnish is sampled.
    specular_pmf: Floats<S>,
}

impl<S: Simd> Bxdf<S> for CoatedDiffuse<S> {
    #[inline(never)]
    #[simd]
    fn new(context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self {
        let varnish = Varnish::new(context, points);
        let response = varnish.diffuse_response();
        let passage = varnish.passage(context.wo.z);

        let base = Vectors::select(varnish.keeps_color, Vectors::splat(context.simd, Vec3::ONE), context.color);
        let bounces = geometric_series(base * response.attenuation, response.internal_reflectance);
        let reflectance = context.color * bounces * passage.throughput() * (1.0 / (varnish.eta * varnish.eta));

        let specular_albedo = (1.0 - passage.transmittance).max(0.25 * passage.fresnel.reflectance);
        let diffuse_albedo = (reflectance * passage.attenuation).max_element() * response.transmittance;
        let specular_pmf = specular_albedo / (specular_albedo + diffuse_albedo).max(1e-12);
        Self { varnish, reflectance, specular_pmf }
    }

    #[inline(never)]
    #[simd]
    fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let specular = self.varnish.eval(wi);
        let diffuse_pdf = cosine_pdf(wi);
        let diffuse = self.reflectance * self.varnish.passage(wi.z).throughput() * diffuse_pdf;
        let pdf = specular.pdf * self.specular_pmf + diffuse_pdf * (1.0 - self.specular_pmf);
        BsdfEval { value: specular.value + diffuse, pdf }
    }

    #[inline(never)]
    #[simd]
    fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
        let specular = self.varnish.sample(u, self.specular_pmf);
        let diffuse = BsdfSample::unweighed(sample_cosine(u), Mask::splat(u_lobe.simd, true));
        let sample = BsdfSample::select(u_lobe.simd_lt(self.specular_pmf), specular, diffuse);
        sample.weighed(self.eval(sample.wi))
    }

    /// Nothing under polished varnish, since a guide could not weigh its delta lobe.
    #[inline(always)]
    fn diffuse_share(&self) -> Option<Floats<S>> {
        Some(only(!self.varnish.facets.is_delta(), 1.0 - self.specular_pmf))
    }
}
