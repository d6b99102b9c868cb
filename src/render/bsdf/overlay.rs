//! The coat and the sheen of `pbr`, over any base. Each passes down what it does not reflect.

use super::albedo::Albedo;
use super::bxdf::{BsdfContext, BsdfEval, BsdfSample, MaterialPoints, rescale};
use super::glossy::GlossyLobe;
use super::microfacets::Microfacets;
use super::sheen::{self, Sheen};
use crate::math::lanes::{Floats, Mask, only};
use crate::math::record::record;
use crate::math::{Frame, Vectors};
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Material, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

/// What a coat, with its index of refraction of 1.5, reflects head on.
const COAT_F0: f32 = 0.04;

record! {
    struct Parameters / ParameterLanes {
        coat: f32,
        coat_roughness: f32,
        sheen: Vec3,
        sheen_roughness: f32,
    }
}

fn parameters(material: &Material, point: &MeshPoint) -> Parameters {
    let Surface::Pbr(pbr) = &material.surface else { return Parameters::default() };
    let site = point.uv();
    Parameters {
        coat: pbr.coat.at(site).min(1.0),
        coat_roughness: pbr.coat_roughness.at(site),
        sheen: pbr.sheen.at(site).min(Vec3::ONE),
        sheen_roughness: pbr.sheen_roughness.at(site),
        ..Default::default()
    }
}

/// What lies under an overlay.
#[derive(Clone, Copy)]
pub(super) enum Base<S: Simd> {
    /// A coat with a normal of its own may reflect into directions below the plane of this one.
    Opaque,
    /// Directions below its plane are taken as transmitted, so the coat keeps out of them.
    Translucent,
    /// Likewise, and a polished coat is a delta lobe, as polished glass is.
    Glass { is_covered: Mask<S> },
}

pub(super) struct Overlay<S: Simd> {
    /// Each is absent if no lane has one.
    coat: Option<Coat<S>>,
    sheen: Option<Sheen<S>>,
    /// The shares of the light that reach the sheen and the base.
    under_coat: Floats<S>,
    pub passed: Floats<S>,
    /// The chances that each layer is sampled.
    coat_pmf: Floats<S>,
    sheen_pmf: Floats<S>,
    pub base_pmf: Floats<S>,
}

impl<S: Simd> Overlay<S> {
    /// `base_albedo` is what the base scatters in its strongest channel.
    #[inline(never)]
    #[simd]
    pub fn new(context: &BsdfContext<S>, points: &impl MaterialPoints, base: Base<S>, base_albedo: Floats<S>) -> Self {
        let mut parameters = points.gather(context.simd, parameters);
        if let Base::Glass { is_covered } = base {
            parameters.coat = only(is_covered, parameters.coat);
            parameters.sheen = parameters.sheen.only(is_covered);
        }
        let zero = Floats::splat(context.simd, 0.0);

        let mut coat = None;
        let mut coat_albedo = zero;
        if parameters.coat.simd_gt(0.0).any_true() {
            coat_albedo = coat.insert(Coat::new(context, &parameters, base)).albedo;
        }
        let under_coat = 1.0 - coat_albedo;

        let mut sheen = None;
        let mut sheen_albedo = zero;
        if parameters.sheen.max_element().simd_gt(0.0).any_true() {
            let layer = Sheen::new(context.wo, parameters.sheen, parameters.sheen_roughness);
            sheen_albedo = under_coat * sheen.insert(layer).albedo;
        }
        let passed = under_coat - sheen_albedo;

        // Each layer is sampled by the light that it scatters.
        let total = (coat_albedo + sheen_albedo + passed * base_albedo).max(1e-12);
        let coat_pmf = coat_albedo / total;
        let sheen_pmf = sheen_albedo / total;
        let base_pmf = (1.0 - coat_pmf - sheen_pmf).max(0.0);
        Self { coat, sheen, under_coat, passed, coat_pmf, sheen_pmf, base_pmf }
    }

    /// The lanes where it adds no lobe that light samples could find.
    #[inline(always)]
    pub fn is_delta(&self) -> Mask<S> {
        let mut is_delta = self.sheen_pmf.simd_eq(0.0);
        if let Some(coat) = &self.coat {
            is_delta &= coat.lobe.facets.is_delta() | self.coat_pmf.simd_eq(0.0);
        }
        is_delta
    }

    /// The whole surface, given what the base does on its own.
    #[inline(never)]
    #[simd]
    pub fn eval(&self, wi: Vectors<S>, base: BsdfEval<S>) -> BsdfEval<S> {
        let mut value = base.value * self.passed;
        let mut pdf = base.pdf * self.base_pmf;
        if let Some(coat) = &self.coat {
            let coat = coat.eval(wi);
            value = value + coat.value;
            pdf += coat.pdf * self.coat_pmf;
        }
        if let Some(sheen) = &self.sheen {
            value = value + sheen.value(wi) * self.under_coat;
            pdf += sheen::pdf(wi) * self.sheen_pmf;
        }
        BsdfEval { value, pdf }
    }

    /// The number by which the base chooses among its own lobes.
    #[inline(always)]
    pub fn left_to_base(&self, u_lobe: Floats<S>) -> Floats<S> {
        rescale(u_lobe, self.coat_pmf + self.sheen_pmf, self.base_pmf)
    }

    /// A sample of the coat or the sheen, or else the base's. It has yet to be [weighed](BsdfSample::weighed).
    #[inline(never)]
    #[simd]
    pub fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2], base: BsdfSample<S>) -> BsdfSample<S> {
        let mut sample = BsdfSample { weight: base.weight * (self.passed / self.base_pmf.max(1e-12)), ..base };
        if self.sheen.is_some() {
            let sheen = BsdfSample::unweighed(sheen::sample(u), Mask::splat(u_lobe.simd, true));
            let is_chosen = u_lobe.simd_lt(self.coat_pmf + self.sheen_pmf) & self.sheen_pmf.simd_gt(0.0);
            sample = BsdfSample::select(is_chosen, sheen, sample);
        }
        if let Some(coat) = &self.coat {
            sample = BsdfSample::select(u_lobe.simd_lt(self.coat_pmf), coat.sample(u, self.coat_pmf), sample);
        }
        sample
    }
}

struct Coat<S: Simd> {
    /// Around the coat's normal.
    frame: Frame<S>,
    lobe: GlossyLobe<S>,
    albedo: Floats<S>,
    /// It reflects only into directions whose `z` in the base's frame is above this.
    horizon: f32,
}

impl<S: Simd> Coat<S> {
    #[inline(always)]
    fn new(context: &BsdfContext<S>, parameters: &ParameterLanes<S>, base: Base<S>) -> Self {
        let frame = Frame::from_z(context.coat_normal.unwrap_or(Vectors::splat(context.simd, Vec3::Z)));
        let mut wo = frame.to_local(context.wo);
        wo.z = wo.z.max(1e-6);
        let facets = match base {
            Base::Opaque | Base::Translucent => Microfacets::never_delta(wo, parameters.coat_roughness),
            Base::Glass { .. } => Microfacets::new(wo, parameters.coat_roughness),
        };
        let strength = Vectors::grey(parameters.coat);
        let lobe = GlossyLobe { facets, f0: Vectors::grey(parameters.coat * COAT_F0), f90: strength };
        let albedo = facets.is_delta().select(lobe.fresnel(wo.z).x, lobe.albedo(&Albedo::of(&facets)).x);
        let horizon = if matches!(base, Base::Opaque) { f32::NEG_INFINITY } else { 0.0 };
        Self { frame, lobe, albedo: albedo.min(1.0), horizon }
    }

    #[inline(always)]
    fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let BsdfEval { value, pdf } = self.lobe.eval(self.frame.to_local(wi));
        let is_above = wi.z.simd_gt(self.horizon);
        BsdfEval { value: value.only(is_above), pdf: only(is_above, pdf) }
    }

    /// `pmf` is the chance that it is chosen.
    #[inline(always)]
    fn sample(&self, u: [Floats<S>; 2], pmf: Floats<S>) -> BsdfSample<S> {
        let local = self.lobe.facets.sample_reflection(u);
        let wi = self.frame.to_world(local);
        let is_found = local.z.simd_gt(0.0) & wi.z.simd_gt(self.horizon);
        let pdf = self.lobe.facets.or_delta(Floats::splat(pmf.simd, 1.0));
        BsdfSample::reflected(wi, Vectors::grey(self.albedo / pmf), only(is_found, pdf))
    }
}
