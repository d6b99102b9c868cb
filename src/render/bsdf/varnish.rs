//! The layer of a [`Coating`](crate::scene::Coating): what its surface reflects, and what gets through it each way.

use super::bxdf::{BsdfContext, BsdfEval, BsdfSample, MaterialPoints};
use super::coating_table::{self, CoatingTable, Curves, Entry};
use super::fresnel::FresnelDielectric;
use super::glossy::Reflection;
use super::microfacets::Microfacets;
use super::table::lattice;
use crate::math::lanes::{Floats, Mask, exp, only, safe_sqrt};
use crate::math::record::{Flag, Record, record};
use crate::math::{Isa, Vectors, with_simd};
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Material, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use std::sync::LazyLock;

/// What roughness adds to the transmittance from outside. The means are that whole transmittance, and the share of the
/// light from inside that microfacets mask.
static GGX_TABLE: LazyLock<CoatingTable> = LazyLock::new(|| table(false));
static BECKMANN_TABLE: LazyLock<CoatingTable> = LazyLock::new(|| table(true));

fn table(is_beckmann: bool) -> CoatingTable {
    CoatingTable::new(
        move |roughness, eta| with_simd!(Isa::Baseline, simd => integrate(simd, roughness, eta, is_beckmann)),
    )
}

record! {
    struct Parameters / ParameterLanes {
        ior: f32,
        roughness: f32,
        absorption: Vec3,
        keeps_color: Flag,
        is_beckmann: Flag,
    }
}

fn parameters(material: &Material, point: &MeshPoint) -> Parameters {
    let coating = match &material.surface {
        Surface::CoatedDiffuse(coating) => Some(&**coating),
        Surface::Conductor(conductor) => conductor.coating.as_ref(),
        _ => None,
    };
    let Some(coating) = coating else { return Parameters { ior: 1.0, ..Default::default() } };
    Parameters {
        ior: coating.ior,
        // With no change of index, there is no surface to be rough.
        roughness: if coating.ior > 1.0 { coating.roughness.at(point.uv()) } else { 0.0 },
        absorption: coating.absorption,
        keeps_color: coating.keeps_color.into(),
        is_beckmann: material.is_beckmann().into(),
        ..Default::default()
    }
}

pub(super) struct Varnish<S: Simd> {
    pub facets: Microfacets<S>,
    pub eta: Floats<S>,
    pub keeps_color: Mask<S>,
    absorption: Vectors<S>,
    curves: Curves,
}

/// One way through the varnish, between a direction outside and the base.
pub(super) struct Passage<S: Simd> {
    /// At a polished surface.
    pub fresnel: FresnelDielectric<S>,
    /// The share that the surface lets through.
    pub transmittance: Floats<S>,
    /// The share of that which is not absorbed.
    pub attenuation: Vectors<S>,
}

impl<S: Simd> Passage<S> {
    #[inline(always)]
    pub fn throughput(&self) -> Vectors<S> {
        self.attenuation * self.transmittance
    }
}

/// What becomes of diffuse light.
pub(super) struct DiffuseResponse<S: Simd> {
    /// The share from outside that the surface lets in.
    pub transmittance: Floats<S>,
    /// The share from inside that it sends back.
    pub internal_reflectance: Floats<S>,
    /// The share of what is sent back that is not absorbed, on the way up and down.
    pub attenuation: Vectors<S>,
}

impl<S: Simd> Varnish<S> {
    #[inline(always)]
    pub fn new(context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self {
        Self::seen_from(context.wo, points.gather(context.simd, parameters))
    }

    /// One that absorbs nothing, and is alike in all lanes.
    #[inline(always)]
    pub fn clear(wo: Vectors<S>, roughness: f32, ior: f32) -> Self {
        let parameters = Parameters { ior, roughness, ..Default::default() };
        Self::seen_from(wo, Parameters::gather(wo.z.simd, |_| &parameters))
    }

    #[inline(always)]
    fn seen_from(wo: Vectors<S>, parameters: ParameterLanes<S>) -> Self {
        let ParameterLanes { ior, roughness, absorption, keeps_color, is_beckmann } = parameters;
        let facets = Microfacets::new(wo, roughness).or_beckmann(is_beckmann);
        let mut curves = GGX_TABLE.at(facets.alpha.sqrt(), ior);
        if facets.beckmann_lanes().any_true() {
            curves.replace(facets.beckmann_lanes(), &BECKMANN_TABLE.at(facets.alpha.sqrt(), ior));
        }
        Self { facets, eta: ior, keeps_color, absorption, curves }
    }

    #[inline(never)]
    #[simd]
    pub fn passage(&self, cos_theta: Floats<S>) -> Passage<S> {
        let fresnel = FresnelDielectric::new(cos_theta, self.eta);
        let transmittance =
            (1.0 - fresnel.reflectance + only(!self.facets.is_delta(), self.curves.at(cos_theta))).max(0.0);
        let attenuation = self.attenuation(1.0 / fresnel.cos_theta_t.max(1e-6));
        Passage { fresnel, transmittance, attenuation }
    }

    #[inline(always)]
    pub fn diffuse_response(&self) -> DiffuseResponse<S> {
        let [transmittance, internal_loss] = self.curves.means(self.eta.simd);
        // By reciprocity, what gets out is what gets in over the squared index.
        let internal_reflectance = (1.0 - transmittance / (self.eta * self.eta) - internal_loss).max(0.0);
        // Nearly all that is sent back lies beyond the critical angle. This is Gauss's rule of two points there.
        let cos_critical = self.cos_critical().max(1e-6);
        let shallow = self.attenuation(2.0 / (0.355 * cos_critical));
        let steep = self.attenuation(2.0 / (0.845 * cos_critical));
        DiffuseResponse {
            transmittance,
            internal_reflectance,
            attenuation: steep.lerp(shallow, Floats::splat(cos_critical.simd, 0.364)),
        }
    }

    #[inline(always)]
    pub fn cos_critical(&self) -> Floats<S> {
        safe_sqrt(1.0 - 1.0 / (self.eta * self.eta))
    }

    /// What is left after a way that is some times as long as the layer is thick.
    #[inline(never)]
    #[simd]
    fn attenuation(&self, length: Floats<S>) -> Vectors<S> {
        let white = Vectors::splat(length.simd, Vec3::ONE);
        let absorbs = self.absorption.max_element().simd_gt(0.0);
        if !absorbs.any_true() {
            return white;
        }
        // The cap keeps products of these clear of denormal numbers, which are slow.
        let Vectors { x, y, z } = self.absorption * length;
        Vectors::select(absorbs, Vectors::new(exp(-x.min(18.0)), exp(-y.min(18.0)), exp(-z.min(18.0))), white)
    }

    /// The reflection off its surface.
    #[inline(always)]
    pub fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let reflection = Reflection::new(&self.facets, wi);
        reflection.times(Vectors::grey(FresnelDielectric::new(reflection.cos_wm, self.eta).reflectance))
    }

    /// A sample of that reflection, which was chosen by `pmf` and has yet to be [weighed](BsdfSample::weighed).
    #[inline(always)]
    pub fn sample(&self, u: [Floats<S>; 2], pmf: Floats<S>) -> BsdfSample<S> {
        let wi = self.facets.sample_reflection(u);
        let weight = FresnelDielectric::new(self.facets.wo.z, self.eta).reflectance / pmf.max(1e-12);
        BsdfSample::reflected(wi, Vectors::grey(weight), self.facets.or_delta(Floats::splat(pmf.simd, 1.0)))
    }
}

#[simd]
fn integrate<S: Simd>(simd: S, roughness: f32, eta: f32, is_beckmann: bool) -> Entry {
    let facets = Microfacets::new(coating_table::directions(simd), Floats::splat(simd, roughness));
    let facets = facets.or_beckmann(Mask::splat(simd, is_beckmann));
    let eta = Floats::splat(simd, eta);
    let [_, transmittance] = scattered_shares(eta, &facets);
    let [reflected, escaped] = scattered_shares(1.0 / eta, &facets);
    let polished = 1.0 - FresnelDielectric::new(facets.wo.z, eta).reflectance;
    let means = [coating_table::mean(transmittance), coating_table::mean(1.0 - reflected - escaped)];
    coating_table::entry(transmittance - polished, means)
}

/// What microfacets reflect and transmit, if they scatter once.
#[simd]
fn scattered_shares<S: Simd>(eta: Floats<S>, facets: &Microfacets<S>) -> [Floats<S>; 2] {
    const POINTS: usize = 89;
    let mut reflectance = Floats::splat(eta.simd, 0.0);
    let mut transmittance = reflectance;
    let offsets = Floats::from_fn(eta.simd, |lane| lane as f32 * 0.381_966);
    for point in 0..POINTS {
        // Each lane turns the lattice its own way, so that their errors cancel in the means.
        let [u, turns] = lattice(Floats::splat(eta.simd, point as f32), POINTS);
        let split = facets.split(eta, [u, turns + offsets]);
        reflectance += split.reflectance;
        transmittance += split.transmittance;
    }
    [reflectance / POINTS as f32, transmittance / POINTS as f32]
}
