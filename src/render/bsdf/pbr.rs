//! glTF's metallic-roughness model: a coat over a specular layer over a diffuse base.
//!
//! Each layer passes down what it does not reflect, and the specular one gets back the light that microfacets would
//! lose between them (Turquin 2019). So a white surface reflects all light, at any roughness, and never more.

use super::albedo::Albedo;
use super::bxdf::{BsdfContext, BsdfEval, BsdfFlags, BsdfSample, Bxdf, MaterialPoints};
use super::dielectric::transmitted_share;
use super::diffuse::Diffuse;
use super::fresnel::schlick_weight;
use super::ggx::Ggx;
use crate::math::Vectors;
use crate::math::lanes::{Floats, only, saturate};
use crate::math::record::record;
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Material, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

pub(super) const FLAGS: BsdfFlags = BsdfFlags { is_glossy: true, transmits: false, is_linear_in_color: false };

/// What a coat, with its index of refraction of 1.5, reflects head on.
const COAT_F0: f32 = 0.04;

pub(super) fn shades(material: &Material) -> bool {
    matches!(material.surface, Surface::Pbr(_))
}

record! {
    struct Parameters / ParameterLanes {
        roughness: f32,
        /// What the dielectric reflects head on, before `specular`.
        dielectric_f0: Vec3,
        metallic: f32,
        specular: f32,
        coat: f32,
        coat_roughness: f32,
    }
}

#[inline(always)]
fn parameters(material: &Material, point: &MeshPoint) -> Parameters {
    let Surface::Pbr(pbr) = &material.surface else { return Parameters::default() };
    let uv = point.uv();
    // Of what is left once the dielectric has had its share of the hits, more is metal.
    let opaque_share = if pbr.transmission.value == 0.0 { 1.0 } else { 1.0 - transmitted_share(pbr, uv) };
    let untinted_f0 = (pbr.ior - 1.0) / (pbr.ior + 1.0) * (pbr.ior - 1.0) / (pbr.ior + 1.0);
    Parameters {
        roughness: pbr.roughness.at(uv),
        dielectric_f0: (pbr.specular_color.at(uv) * untinted_f0).min(Vec3::ONE),
        metallic: pbr.metallic.at(uv) / opaque_share.max(1e-6),
        specular: pbr.specular_at(uv),
        coat: pbr.coat.at(uv),
        coat_roughness: pbr.coat_roughness.at(uv),
        ..Default::default()
    }
}

pub(crate) struct Layered<S: Simd> {
    /// Absent if no lane has one.
    coat: Option<GlossyLobe<S>>,
    specular: GlossyLobe<S>,
    diffuse: Diffuse<S>,
}

struct GlossyLobe<S: Simd> {
    ggx: Ggx<S>,
    /// What a microfacet reflects head on.
    f0: Vectors<S>,
    /// What it reflects at a grazing angle.
    f90: Vectors<S>,
    /// The chance that the lobe is sampled.
    pmf: Floats<S>,
}

impl<S: Simd> Bxdf<S> for Layered<S> {
    #[inline(always)]
    fn new(context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self {
        Self::layer(context.wo, context.color, &points.gather(context.simd, parameters))
    }

    #[simd]
    fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let wm = (self.specular.ggx.wo + wi).normalize();
        let diffuse = self.diffuse.eval(wi);
        let mut value = diffuse.value;
        let mut glossy_pdf = Floats::splat(wi.z.simd, 0.0);
        let mut diffuse_pmf = Floats::splat(wi.z.simd, 1.0);
        for lobe in self.coat.iter().chain([&self.specular]) {
            let pdf = only(wi.z.simd_gt(0.0), lobe.ggx.reflection_pdf(wm));
            let fresnel = lobe.f0.lerp(lobe.f90, schlick_weight(wm.dot(wi)));
            value = value + fresnel * (pdf * lobe.ggx.g1(wi));
            glossy_pdf += pdf * lobe.pmf;
            diffuse_pmf -= lobe.pmf;
        }
        BsdfEval { value, pdf: glossy_pdf + diffuse.pdf * diffuse_pmf.max(0.0) }
    }

    #[simd]
    fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
        let mut ggx = self.specular.ggx;
        let mut glossy_pmf = self.specular.pmf;
        if let Some(coat) = &self.coat {
            ggx.alpha = u_lobe.simd_lt(coat.pmf).select(coat.ggx.alpha, ggx.alpha);
            glossy_pmf += coat.pmf;
        }
        let glossy_wi = ggx.wo.reflect(ggx.sample_wm(u));
        let diffuse_wi = self.diffuse.sample(u_lobe, u).wi;
        let wi = Vectors::select(u_lobe.simd_lt(glossy_pmf), glossy_wi, diffuse_wi);
        let BsdfEval { value, pdf } = self.eval(wi);
        BsdfSample::reflected(wi, (value * (1.0 / pdf)).only(pdf.simd_gt(0.0)), pdf)
    }

    #[inline(always)]
    fn diffuse_share(&self) -> Option<Floats<S>> {
        let mut share = 1.0 - self.specular.pmf;
        if let Some(coat) = &self.coat {
            share -= coat.pmf;
        }
        Some(saturate(share))
    }
}

impl<S: Simd> Layered<S> {
    /// Shares the light out from the top layer down.
    #[simd]
    fn layer(wo: Vectors<S>, color: Vectors<S>, parameters: &ParameterLanes<S>) -> Self {
        let one = Floats::splat(wo.z.simd, 1.0);
        let metallic = saturate(parameters.metallic);
        let coat_strength = saturate(parameters.coat);

        let mut coat = None;
        let mut under_coat = one;
        if coat_strength.simd_gt(0.0).any_true() {
            let ggx = Ggx::never_delta(wo, parameters.coat_roughness);
            let albedo = Albedo::of(&ggx);
            let reflected = coat_strength * (COAT_F0 * albedo.head_on() + albedo.grazing);
            let f0 = Vectors::grey(coat_strength * COAT_F0);
            coat = Some(GlossyLobe { ggx, f0, f90: Vectors::grey(coat_strength), pmf: reflected });
            under_coat = 1.0 - reflected;
        }

        let ggx = Ggx::never_delta(wo, parameters.roughness);
        let albedo = Albedo::of(&ggx);
        let multiple_scattering = 1.0 / albedo.total - 1.0;
        let dielectric_f0 = parameters.dielectric_f0;
        let dielectric_scale =
            (Vectors::grey(one) + dielectric_f0 * multiple_scattering) * saturate(parameters.specular);
        let dielectric = dielectric_scale * (1.0 - metallic);
        let metal = (Vectors::grey(one) + color * multiple_scattering) * metallic;
        let f0 = (dielectric * dielectric_f0 + metal * color) * under_coat;
        let f90 = (dielectric + metal) * under_coat;

        // The strongest channel counts for all, or the base would take the opposite tint (KHR_materials_specular).
        let dielectric_albedo = dielectric_scale * (dielectric_f0 * albedo.head_on() + Vectors::grey(albedo.grazing));
        let under_specular = (1.0 - dielectric_albedo.max_element()).max(0.0);
        let reflectance = color * (under_coat * (1.0 - metallic) * under_specular);

        // Each lobe is sampled by the light that it reflects.
        let coat_albedo = 1.0 - under_coat;
        let specular_albedo = (f0 * albedo.head_on() + f90 * albedo.grazing).max_element();
        let total = (coat_albedo + specular_albedo + reflectance.max_element()).max(1e-12);
        if let Some(coat) = &mut coat {
            coat.pmf = coat_albedo / total;
        }
        Self {
            coat,
            specular: GlossyLobe { ggx, f0, f90, pmf: specular_albedo / total },
            diffuse: Diffuse { reflectance },
        }
    }
}
