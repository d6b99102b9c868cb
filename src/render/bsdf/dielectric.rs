//! Glass: a solid or a thin wall, bare or under the layers of `pbr`.

use super::albedo::Albedo;
use super::boundary::Boundary;
use super::bxdf::{BsdfContext, BsdfEval, BsdfFlags, BsdfSample, Bxdf, MaterialPoints};
use super::layered_glass::{self, LayeredGlass};
use super::microfacets::Microfacets;
use crate::math::Vectors;
use crate::math::lanes::{Floats, Mask, only};
use crate::math::record::{Flag, record};
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Material, Pbr, Surface, TextureSite};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

pub(super) const FLAGS: BsdfFlags = BsdfFlags { transmits: true, refracts: true, ..BsdfFlags::GLOSSY };

/// Glass that is rougher than this is frosted, and not clear.
pub(crate) const CLEAR_ROUGHNESS: f32 = 0.25;

/// It also gets the [`transmitted_share`] of the hits on `pbr`.
pub(super) fn shades(material: &Material) -> bool {
    matches!(material.surface, Surface::Glass(_))
}

/// The share of a `pbr` surface that is glass.
#[inline(always)]
pub(crate) fn transmitted_share(pbr: &Pbr, site: impl TextureSite) -> f32 {
    (1.0 - pbr.metallic.at(site)) * pbr.transmission.at(site)
}

record! {
    struct Parameters / ParameterLanes {
        roughness: f32,
        /// Of a thin wall. That of a solid depends on what it borders on.
        ior: f32,
        is_thin: Flag,
        is_pane: Flag,
        is_layered: Flag,
        is_beckmann: Flag,
    }
}

#[inline(always)]
fn parameters(material: &Material, point: &MeshPoint) -> Parameters {
    match &material.surface {
        Surface::Glass(glass) => Parameters {
            roughness: glass.roughness,
            ior: glass.ior,
            is_thin: (glass.is_thin || point.is_on_curve()).into(),
            is_pane: glass.is_thin.into(),
            is_beckmann: material.is_beckmann().into(),
            ..Default::default()
        },
        Surface::Pbr(pbr) => Parameters {
            roughness: pbr.roughness.at(point.uv()),
            ior: pbr.ior,
            is_thin: (pbr.volume.is_none() || point.is_on_curve()).into(),
            is_layered: layered_glass::is_needed(pbr).into(),
            ..Default::default()
        },
        _ => Parameters::default(),
    }
}

pub(crate) struct Dielectric<S: Simd> {
    bare: Boundary<S>,
    /// It takes the place of `bare` in its own lanes. Absent if there are none.
    layered: Option<Box<LayeredGlass<S>>>,
}

impl<S: Simd> Bxdf<S> for Dielectric<S> {
    #[inline(always)]
    fn new(context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self {
        let ParameterLanes { roughness, ior, is_thin, is_pane, is_layered, is_beckmann } =
            points.gather(context.simd, parameters);
        let eta = is_thin.select(ior, context.eta);
        // With no change of index, every microfacet lets light straight through.
        let shows_roughness = is_thin | (eta - 1.0).abs().simd_gt(1e-3);
        let tint = Vectors::select(context.is_interface, context.color, Vectors::splat(context.simd, Vec3::ONE));
        let facets = Microfacets::new(context.wo, only(shows_roughness, roughness)).or_beckmann(is_beckmann & !is_thin);
        let mut multiple_scattering = Floats::splat(context.simd, 1.0);
        let is_frosted_wall = is_thin & !facets.is_delta();
        if is_frosted_wall.any_true() {
            multiple_scattering = is_frosted_wall.select(1.0 / Albedo::of(&facets).total, multiple_scattering);
        }
        let bare = Boundary { facets, tint, eta, is_thin, is_pane, multiple_scattering };

        let is_layered = is_layered & context.is_interface;
        let mut layered = None;
        if is_layered.any_true() {
            layered = Some(LayeredGlass::new(context, points, bare, shows_roughness, is_layered));
        }
        Self { bare, layered }
    }

    #[simd]
    fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let bare = self.bare.eval(wi);
        let Some(layered) = &self.layered else { return bare };
        BsdfEval::select(layered.lanes, layered.eval(wi), bare)
    }

    #[simd]
    fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
        let bare = self.bare.sample(u_lobe, u);
        let Some(layered) = &self.layered else { return bare };
        BsdfSample::select(layered.lanes, layered.sample(u_lobe, u), bare)
    }

    #[inline(always)]
    fn is_delta(&self) -> bool {
        self.bare.facets.is_delta().all_true() && self.layered.as_ref().is_none_or(|layered| layered.is_delta)
    }

    #[inline(always)]
    fn is_clear(&self, _simd: S) -> Mask<S> {
        self.bare.facets.alpha.simd_le(CLEAR_ROUGHNESS * CLEAR_ROUGHNESS)
    }
}

impl<S: Simd> Dielectric<S> {
    /// All that goes through where the glass is smooth, and nothing where it is rough.
    #[inline(always)]
    pub fn refract(&self) -> BsdfSample<S> {
        let Boundary { facets, eta, .. } = &self.bare;
        let one = Floats::splat(eta.simd, 1.0);
        let sample = self.bare.sample(one, [one * 0.5; 2]);
        let mut transmittance = only(facets.is_delta(), 1.0 - self.bare.fresnel_at(facets.wo.z).reflectance);
        if let Some(layered) = &self.layered {
            transmittance = layered.lanes.select(layered.delta_transmittance(eta.simd), transmittance);
        }
        BsdfSample { weight: sample.weight * transmittance, ..sample }
    }
}
