//! Glass: a boundary between dielectrics, smooth or rough (Walter et al. 2007), or a thin wall that bends no light.

use super::albedo::Albedo;
use super::bxdf::{BsdfContext, BsdfEval, BsdfFlags, BsdfSample, Bxdf, MaterialPoints};
use super::fresnel::FresnelDielectric;
use super::ggx::Ggx;
use crate::math::Vectors;
use crate::math::lanes::{Floats, Mask, only};
use crate::math::record::{Flag, record};
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Material, Pbr, Surface, Uvs};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

pub(super) const FLAGS: BsdfFlags = BsdfFlags { is_glossy: true, transmits: true, is_linear_in_color: false };

/// Glass that is rougher than this is frosted, and not clear.
pub(crate) const CLEAR_ROUGHNESS: f32 = 0.25;

/// It also gets the [`transmitted_share`] of the hits on `pbr`.
pub(super) fn shades(material: &Material) -> bool {
    matches!(material.surface, Surface::Glass(_))
}

/// The share of a `pbr` surface that is glass.
#[inline(always)]
pub(crate) fn transmitted_share(pbr: &Pbr, uv: Uvs) -> f32 {
    (1.0 - pbr.metallic.at(uv)) * pbr.transmission.at(uv)
}

record! {
    struct Parameters / ParameterLanes {
        roughness: f32,
        /// Of a thin wall. That of a solid depends on what it borders on.
        ior: f32,
        is_thin: Flag,
    }
}

#[inline(always)]
fn parameters(material: &Material, point: &MeshPoint) -> Parameters {
    match &material.surface {
        Surface::Glass(glass) => Parameters { roughness: glass.roughness, ior: glass.ior, ..Default::default() },
        Surface::Pbr(pbr) => Parameters {
            roughness: pbr.roughness.at(point.uv()),
            ior: pbr.ior,
            is_thin: pbr.volume.is_none().into(),
            ..Default::default()
        },
        _ => Parameters::default(),
    }
}

pub(crate) struct Dielectric<S: Simd> {
    ggx: Ggx<S>,
    /// A factor on the light that goes through.
    tint: Vectors<S>,
    /// The index of refraction beyond the surface, over that on the side of `wo`.
    eta: Floats<S>,
    is_thin: Mask<S>,
    /// Gives a thin wall back the light that its microfacets hide from each other.
    multiple_scattering: Floats<S>,
}

impl<S: Simd> Bxdf<S> for Dielectric<S> {
    #[inline(always)]
    fn new(context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self {
        let ParameterLanes { roughness, ior, is_thin } = points.gather(context.simd, parameters);
        let eta = is_thin.select(ior, context.eta);
        // With no change of index, every microfacet lets light straight through.
        let roughness = only(is_thin | (eta - 1.0).abs().simd_gt(1e-3), roughness);
        let tint = Vectors::select(context.is_interface, context.color, Vectors::splat(context.simd, Vec3::ONE));
        let ggx = Ggx::new(context.wo, roughness);
        let mut multiple_scattering = Floats::splat(context.simd, 1.0);
        let is_frosted_wall = is_thin & !ggx.is_delta();
        if is_frosted_wall.any_true() {
            multiple_scattering = is_frosted_wall.select(1.0 / Albedo::of(&ggx).total, multiple_scattering);
        }
        Self { ggx, tint, eta, is_thin, multiple_scattering }
    }

    #[simd]
    fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let wo = self.ggx.wo;
        let is_transmitted = wi.z.simd_lt(0.0);
        let transmitted = Vectors::select(self.is_thin, flip_z(wi), wi * self.eta);
        let wm = (wo + Vectors::select(is_transmitted, transmitted, wi)).normalize();
        let wm = wm * Floats::splat(wi.z.simd, 1.0).copysign(wm.z);
        let fresnel = FresnelDielectric::new(wm.dot(wo), self.eta);
        let BsdfSample { weight, pdf, .. } = self.weigh(wm, wi, is_transmitted, fresnel.reflectance);
        BsdfEval { value: weight * pdf, pdf }
    }

    #[simd]
    fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
        let wo = self.ggx.wo;
        let wm = self.ggx.sample_wm(u);
        let fresnel = FresnelDielectric::new(wm.dot(wo), self.eta);
        let is_transmitted = u_lobe.simd_ge(fresnel.reflectance);

        let reflected = wo.reflect(wm);
        let inverse_eta = 1.0 / self.eta;
        let refracted = wm * (wm.dot(wo) * inverse_eta - fresnel.cos_theta_t) - wo * inverse_eta;
        let transmitted = Vectors::select(self.is_thin, flip_z(reflected), refracted);
        let wi = Vectors::select(is_transmitted, transmitted, reflected);

        let sample = self.weigh(wm, wi, is_transmitted, fresnel.reflectance);
        BsdfSample { pdf: self.ggx.or_delta(sample.pdf), ..sample }
    }

    #[inline(always)]
    fn is_delta(&self) -> bool {
        self.ggx.is_delta().all_true()
    }

    #[inline(always)]
    fn is_clear(&self, _simd: S) -> Mask<S> {
        self.ggx.alpha.simd_le(CLEAR_ROUGHNESS * CLEAR_ROUGHNESS)
    }
}

impl<S: Simd> Dielectric<S> {
    /// All that goes through where the glass is smooth, and nothing where it is rough.
    #[inline(always)]
    pub fn refract(&self) -> BsdfSample<S> {
        let one = Floats::splat(self.eta.simd, 1.0);
        let sample = self.sample(one, [one * 0.5; 2]);
        let transmittance = 1.0 - FresnelDielectric::new(self.ggx.wo.z, self.eta).reflectance;
        BsdfSample { weight: sample.weight * only(self.ggx.is_delta(), transmittance), ..sample }
    }

    /// The weight and pdf of a direction that a microfacet reflects or lets through.
    #[inline(always)]
    fn weigh(&self, wm: Vectors<S>, wi: Vectors<S>, is_transmitted: Mask<S>, reflectance: Floats<S>) -> BsdfSample<S> {
        let one = Floats::splat(wi.z.simd, 1.0);
        let is_refracted = is_transmitted & !self.is_thin;
        let eta_scale = is_refracted.select(self.eta * self.eta, one);

        // The Jacobian of refraction, over that of reflection.
        let cos_wo = wm.dot(self.ggx.wo);
        let cos_wi = wm.dot(wi);
        let sum = cos_wo + self.eta * cos_wi;
        let jacobian = is_refracted.select(-4.0 * cos_wo * cos_wi * eta_scale / (sum * sum).max(1e-12), one);

        let lobe_pmf = is_transmitted.select(1.0 - reflectance, reflectance);
        let pdf = self.ggx.reflection_pdf(wm) * jacobian * lobe_pmf;
        let tint = Vectors::select(is_transmitted, self.tint, Vectors::grey(one));
        let weight = tint * (self.ggx.g1(wi) * self.multiple_scattering / eta_scale);
        let is_on_its_side = wi.z.simd_lt(0.0) ^ !is_transmitted;
        let is_possible = is_on_its_side & cos_wo.simd_gt(0.0) & jacobian.simd_gt(0.0);
        BsdfSample { wi, weight: weight.only(is_possible), pdf: only(is_possible, pdf), eta_scale }
    }
}

#[inline(always)]
fn flip_z<S: Simd>(w: Vectors<S>) -> Vectors<S> {
    Vectors { z: -w.z, ..w }
}
