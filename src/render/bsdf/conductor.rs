//! Bare metal: microfacets that scatter light once.

use super::bxdf::{BsdfContext, BsdfEval, BsdfFlags, BsdfSample, Bxdf, MaterialPoints};
use super::glossy::Reflection;
use super::metal::{self, Metal};
use super::microfacets::{Microfacets, alphas};
use crate::math::Vectors;
use crate::math::lanes::{Floats, Mask, only};
use crate::math::record::{Flag, record};
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Material, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

pub(super) const FLAGS: BsdfFlags = BsdfFlags::GLOSSY;

pub(super) fn shades(material: &Material) -> bool {
    match &material.surface {
        Surface::Metal { .. } => true,
        Surface::Conductor(conductor) => conductor.coating.is_none(),
        _ => false,
    }
}

record! {
    /// All there is to a `Surface::Metal` with GGX.
    struct Plain / PlainLanes {
        roughness: f32,
        is_plain: Flag,
    }
}

#[inline(always)]
fn plain(material: &Material, _point: &MeshPoint) -> Plain {
    let Surface::Metal { roughness } = material.surface else { return Plain::default() };
    Plain { roughness, is_plain: (!material.is_beckmann()).into(), ..Default::default() }
}

pub(crate) struct Conductor<S: Simd> {
    facets: Microfacets<S>,
    metal: Metal<S>,
}

impl<S: Simd> Bxdf<S> for Conductor<S> {
    #[inline(always)]
    fn new(context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self {
        let PlainLanes { roughness, is_plain } = points.gather(context.simd, plain);
        let anisotropy = Floats::splat(context.simd, 0.0);
        let none = Mask::splat(context.simd, false);
        let mut parameters = metal::ParameterLanes { roughness, anisotropy, has_index: none, is_beckmann: none };
        if !is_plain.all_true() {
            parameters = metal::gather_parameters(context.simd, points);
        }
        let metal = Metal::new(context.color, parameters.has_index, points);
        let facets = Microfacets::anisotropic(context.wo, alphas(parameters.roughness, parameters.anisotropy));
        Self { facets: facets.or_beckmann(parameters.is_beckmann), metal }
    }

    #[simd]
    fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let reflection = Reflection::new(&self.facets, wi);
        reflection.times(self.metal.reflectance(reflection.cos_wm))
    }

    /// With visible normals drawn, all that is left of the value is Fresnel and the masking of `wi`.
    #[simd]
    fn sample(&self, _u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
        let wm = self.facets.sample_wm(u);
        let wi = self.facets.wo.reflect(wm);
        let pdf = self.facets.or_delta(self.facets.reflection_pdf(wm));
        let unmasked = only(wi.z.simd_gt(0.0), self.facets.g1(wi));
        BsdfSample::reflected(wi, self.metal.reflectance(wm.dot(wi)) * unmasked, pdf)
    }

    #[inline(always)]
    fn is_delta(&self) -> bool {
        self.facets.is_delta().all_true()
    }
}
