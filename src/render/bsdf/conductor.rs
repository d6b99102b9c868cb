//! Metal: microfacets that reflect by Schlick's Fresnel term.

use super::bxdf::{BsdfContext, BsdfEval, BsdfFlags, BsdfSample, Bxdf, MaterialPoints};
use super::fresnel::schlick_weight;
use super::ggx::Ggx;
use crate::math::Vectors;
use crate::math::lanes::{Floats, only};
use crate::math::record::record;
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Material, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

pub(super) const FLAGS: BsdfFlags = BsdfFlags { is_glossy: true, transmits: false, is_linear_in_color: false };

pub(super) fn shades(material: &Material) -> bool {
    matches!(material.surface, Surface::Metal { .. })
}

record! {
    struct Parameters / ParameterLanes {
        roughness: f32,
    }
}

#[inline(always)]
fn parameters(material: &Material, _point: &MeshPoint) -> Parameters {
    let Surface::Metal { roughness } = material.surface else { return Parameters::default() };
    Parameters { roughness, ..Default::default() }
}

pub(crate) struct Conductor<S: Simd> {
    ggx: Ggx<S>,
    /// The reflectance head on.
    f0: Vectors<S>,
}

impl<S: Simd> Bxdf<S> for Conductor<S> {
    #[inline(always)]
    fn new(context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self {
        let parameters = points.gather(context.simd, parameters);
        Self { ggx: Ggx::new(context.wo, parameters.roughness), f0: context.color }
    }

    #[simd]
    fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let wm = (self.ggx.wo + wi).normalize();
        let pdf = only(wi.z.simd_gt(0.0), self.ggx.reflection_pdf(wm));
        BsdfEval { value: self.weight(wm, wi) * pdf, pdf }
    }

    #[simd]
    fn sample(&self, _u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
        let wm = self.ggx.sample_wm(u);
        let wi = self.ggx.wo.reflect(wm);
        let pdf = self.ggx.or_delta(self.ggx.reflection_pdf(wm));
        BsdfSample::reflected(wi, self.weight(wm, wi), pdf)
    }

    #[inline(always)]
    fn is_delta(&self) -> bool {
        self.ggx.is_delta().all_true()
    }
}

impl<S: Simd> Conductor<S> {
    /// With visible normals drawn, all that is left of the value is Fresnel and the masking of `wi`.
    #[inline(always)]
    fn weight(&self, wm: Vectors<S>, wi: Vectors<S>) -> Vectors<S> {
        let white = Vectors::splat(wi.z.simd, Vec3::ONE);
        let fresnel = self.f0.lerp(white, schlick_weight(wm.dot(wi)));
        fresnel * only(wi.z.simd_gt(0.0), self.ggx.g1(wi))
    }
}
