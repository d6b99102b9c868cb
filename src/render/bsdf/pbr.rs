//! glTF's metallic-roughness model: a specular layer over a diffuse base.
//!
//! The specular layer passes down what it does not reflect, and gets back the light that microfacets would lose between
//! them (Turquin 2019). So a white surface reflects all light, at any roughness, and never more.

use super::albedo::Albedo;
use super::bxdf::{BsdfContext, BsdfEval, BsdfFlags, BsdfSample, Bxdf, MaterialPoints};
use super::dielectric::transmitted_share;
use super::diffuse::{Diffuse, sample_cosine};
use super::glossy::GlossyLobe;
use super::microfacets::Microfacets;
use crate::math::Vectors;
use crate::math::lanes::{Floats, saturate};
use crate::math::record::record;
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Material, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

pub(super) const FLAGS: BsdfFlags = BsdfFlags::GLOSSY;

pub(super) fn shades(material: &Material) -> bool {
    matches!(material.surface, Surface::Pbr(_))
}

record! {
    pub(super) struct Parameters / ParameterLanes {
        roughness: f32,
        /// What the dielectric reflects head on, before `specular`.
        dielectric_f0: Vec3,
        metallic: f32,
        specular: f32,
    }
}

#[inline(always)]
pub(super) fn parameters(material: &Material, point: &MeshPoint) -> Parameters {
    let Surface::Pbr(pbr) = &material.surface else { return Parameters::default() };
    let site = point.uv();
    // Of what is left once the dielectric has had its share of the hits, more is metal.
    let opaque_share = if pbr.transmission.value == 0.0 { 1.0 } else { 1.0 - transmitted_share(pbr, site) };
    let untinted_f0 = (pbr.ior - 1.0) / (pbr.ior + 1.0) * (pbr.ior - 1.0) / (pbr.ior + 1.0);
    Parameters {
        roughness: pbr.roughness.at(site),
        dielectric_f0: (pbr.specular_color.at(site) * untinted_f0).min(Vec3::ONE),
        metallic: pbr.metallic.at(site) / opaque_share.max(1e-6),
        specular: pbr.specular_at(site),
        ..Default::default()
    }
}

/// The reflections of the metal and of the dielectric, in one lobe.
pub(super) struct SpecularLayer<S: Simd> {
    pub lobe: GlossyLobe<S>,
    /// The share of the light that reaches the base.
    pub passed: Floats<S>,
}

impl<S: Simd> SpecularLayer<S> {
    #[inline(always)]
    pub fn new(facets: Microfacets<S>, albedo: &Albedo<S>, color: Vectors<S>, parameters: &ParameterLanes<S>) -> Self {
        let white = Vectors::splat(color.x.simd, Vec3::ONE);
        let metallic = saturate(parameters.metallic);
        let multiple_scattering = 1.0 / albedo.total - 1.0;
        let dielectric_f0 = parameters.dielectric_f0;
        let dielectric_scale = (white + dielectric_f0 * multiple_scattering) * saturate(parameters.specular);
        let dielectric = dielectric_scale * (1.0 - metallic);
        let metal = (white + color * multiple_scattering) * metallic;
        let lobe = GlossyLobe { facets, f0: dielectric * dielectric_f0 + metal * color, f90: dielectric + metal };

        // The strongest channel counts for all, or the base would take the opposite tint (KHR_materials_specular).
        let dielectric_albedo = dielectric_scale * (dielectric_f0 * albedo.head_on() + Vectors::grey(albedo.grazing));
        Self { lobe, passed: (1.0 - metallic) * (1.0 - dielectric_albedo.max_element()).max(0.0) }
    }
}

pub(crate) struct Layered<S: Simd> {
    specular: GlossyLobe<S>,
    /// The chance that `specular` is sampled.
    specular_pmf: Floats<S>,
    diffuse: Diffuse<S>,
}

impl<S: Simd> Bxdf<S> for Layered<S> {
    #[inline(always)]
    fn new(context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self {
        Self::layer(context.wo, context.color, &points.gather(context.simd, parameters))
    }

    #[simd]
    fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let specular = self.specular.eval(wi);
        let diffuse = self.diffuse.eval(wi);
        let pdf = specular.pdf * self.specular_pmf + diffuse.pdf * (1.0 - self.specular_pmf);
        BsdfEval { value: diffuse.value + specular.value, pdf }
    }

    #[simd]
    fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
        let specular_wi = self.specular.facets.sample_reflection(u);
        let wi = Vectors::select(u_lobe.simd_lt(self.specular_pmf), specular_wi, sample_cosine(u));
        let BsdfEval { value, pdf } = self.eval(wi);
        BsdfSample::reflected(wi, (value * (1.0 / pdf)).only(pdf.simd_gt(0.0)), pdf)
    }

    #[inline(always)]
    fn diffuse_share(&self) -> Option<Floats<S>> {
        Some(saturate(1.0 - self.specular_pmf))
    }
}

impl<S: Simd> Layered<S> {
    #[simd]
    fn layer(wo: Vectors<S>, color: Vectors<S>, parameters: &ParameterLanes<S>) -> Self {
        let facets = Microfacets::never_delta(wo, parameters.roughness);
        let albedo = Albedo::of(&facets);
        let SpecularLayer { lobe, passed } = SpecularLayer::new(facets, &albedo, color, parameters);
        let reflectance = color * passed;

        // Each lobe is sampled by the light that it reflects.
        let specular_albedo = lobe.albedo(&albedo).max_element();
        let specular_pmf = specular_albedo / (specular_albedo + reflectance.max_element()).max(1e-12);
        Self { specular: lobe, specular_pmf, diffuse: Diffuse { reflectance } }
    }
}
