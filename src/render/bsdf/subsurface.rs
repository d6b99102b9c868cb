//! The surface of a solid that light wanders in. It reflects as `pbr` does, and lets the rest in.

use super::albedo::Albedo;
use super::boundary::flip_z;
use super::bxdf::{BsdfContext, BsdfEval, BsdfFlags, BsdfSample, Bxdf, MaterialPoints};
use super::diffuse::{cosine_pdf, sample_cosine};
use super::fresnel::f0_of;
use super::glossy::GlossyLobe;
use super::microfacets::Microfacets;
use super::pbr::{self, SpecularLayer};
use crate::math::Vectors;
use crate::math::lanes::Floats;
use crate::math::record::record;
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Material, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

pub(super) const FLAGS: BsdfFlags = BsdfFlags { lets_in: true, ..BsdfFlags::GLOSSY };

/// Schlick's term reaches 1 at grazing angles whatever the index, so it is faded out below this reflectance head on,
/// which is that of an index of 1.1.
const FADING_F0: f32 = 0.0023;

pub(super) fn shades(material: &Material) -> bool {
    matches!(material.surface, Surface::Subsurface(_))
}

record! {
    struct Parameters / ParameterLanes {
        roughness: f32,
        ior: f32,
    }
}

fn parameters(material: &Material, _point: &MeshPoint) -> Parameters {
    let Surface::Subsurface(solid) = &material.surface else { return Parameters::default() };
    Parameters { roughness: solid.roughness, ior: solid.ior, ..Default::default() }
}

pub(crate) struct Subsurface<S: Simd> {
    specular: GlossyLobe<S>,
    /// The share of the light that goes in, and so of the samples.
    passed: Floats<S>,
}

impl<S: Simd> Bxdf<S> for Subsurface<S> {
    #[inline(never)]
    #[simd]
    fn new(context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self {
        let ParameterLanes { roughness, ior } = points.gather(context.simd, parameters);
        let black = Vectors::splat(context.simd, Vec3::ZERO);
        let dielectric_f0 = Vectors::grey(f0_of(ior));
        let specular = dielectric_f0.x / FADING_F0;
        let parameters = pbr::ParameterLanes { roughness, dielectric_f0, metallic: black.x, specular };
        let facets = Microfacets::never_delta(context.wo, roughness);
        let SpecularLayer { lobe, passed } = SpecularLayer::new(facets, &Albedo::of(&facets), black, &parameters);
        Self { specular: lobe, passed }
    }

    /// Only the reflection, since what goes in comes out elsewhere.
    #[inline(never)]
    #[simd]
    fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let BsdfEval { value, pdf } = self.specular.eval(wi);
        BsdfEval { value, pdf: pdf * (1.0 - self.passed) }
    }

    #[inline(never)]
    #[simd]
    fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
        let wi = self.specular.facets.sample_reflection(u);
        let reflected = BsdfSample::unweighed(wi, wi.z.simd_gt(0.0)).weighed(self.eval(wi));
        let above = sample_cosine(u);
        let white = Vectors::splat(u_lobe.simd, Vec3::ONE);
        let entering = BsdfSample::reflected(flip_z(above), white, cosine_pdf(above) * self.passed);
        BsdfSample::select(u_lobe.simd_lt(self.passed), entering, reflected)
    }
}
