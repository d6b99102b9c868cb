//! Metal under varnish: pbrt's `coatedconductor`, without its random walk. It has three lobes.
//!
//! - The reflection off the varnish.
//! - The direct one: the metal's own, between refracted directions. It also holds the light that goes to and fro at
//!   one angle, so that it is exact when both surfaces are polished.
//! - The trapped one: light that the metal sends beyond the critical angle, and that gets out after more bounces. It is
//!   a product of one function of each direction, as the lobe of Kulla and Conty 2017 is.

use super::albedo::Albedo;
use super::bxdf::{BsdfContext, BsdfEval, BsdfFlags, BsdfSample, Bxdf, MaterialPoints};
use super::coating_table::{self, CoatingTable, Curves, Entry};
use super::diffuse::{cosine_pdf, sample_cosine};
use super::fresnel::{FresnelDielectric, geometric_series};
use super::glossy::Reflection;
use super::metal::{self, Metal};
use super::microfacets::{LEAST_ALPHA, Microfacets, alphas};
use super::table::lattice;
use super::varnish::Varnish;
use crate::math::lanes::{Floats, Mask, only, safe_sqrt};
use crate::math::{Isa, Vectors, with_simd};
use crate::scene::{Material, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use std::sync::LazyLock;

pub(super) const FLAGS: BsdfFlags = BsdfFlags::GLOSSY;

/// Two halved slopes would add up to a half of the variance. With GGX's long tails, this fits a random walk better.
const BLUR: f32 = 0.6;

/// The share of the light in the varnish that its first bounce off white metal traps, by the metal's roughness. The
/// first mean is that share of all diffuse light from outside.
static TRAPPED: LazyLock<CoatingTable> = LazyLock::new(|| {
    CoatingTable::new(|roughness, eta| with_simd!(Isa::Baseline, simd => integrate(simd, roughness, eta)))
});

pub(super) fn shades(material: &Material) -> bool {
    matches!(&material.surface, Surface::Conductor(conductor) if conductor.coating.is_some())
}

pub(crate) struct CoatedConductor<S: Simd>(Box<Lobes<S>>);

struct Lobes<S: Simd> {
    varnish: Varnish<S>,
    metal: Metal<S>,
    /// The metal's, seen from within the varnish. It is a delta only if the varnish is too.
    facets: Microfacets<S>,
    /// The share of the light that gets from `wo` down to the metal.
    throughput: Vectors<S>,
    /// What polished varnish reflects at `wo`, and what is not absorbed on the way down.
    reflectance: Floats<S>,
    attenuation: Vectors<S>,
    trapped_shares: Curves,
    /// All factors of the trapped lobe that do not depend on `wi`.
    trapped_scale: Vectors<S>,
    /// What comes back in all, where both surfaces are polished.
    mirror_weight: Vectors<S>,
    varnish_pmf: Floats<S>,
    direct_pmf: Floats<S>,
    trapped_pmf: Floats<S>,
}

impl<S: Simd> Bxdf<S> for CoatedConductor<S> {
    #[inline(never)]
    #[simd]
    fn new(context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self {
        let varnish = Varnish::new(context, points);
        let metal::ParameterLanes { roughness, anisotropy, has_index, .. } =
            metal::gather_parameters(context.simd, points);
        let metal = Metal::new(context.color, has_index, points);
        let passage = varnish.passage(context.wo.z);
        let throughput = passage.throughput();
        let reflectance = passage.fresnel.reflectance;

        let inner_wo = refract_in(context.wo, varnish.eta, &passage.fresnel);
        let [alpha_x, alpha_y] = blurred(&varnish, inner_wo, alphas(roughness, anisotropy));
        let facets = Microfacets::anisotropic(inner_wo, [alpha_x, alpha_y]);
        let mean_roughness = only(!facets.is_delta(), (0.5 * (alpha_x + alpha_y)).sqrt());
        let trapped_shares = TRAPPED.at(mean_roughness, varnish.eta);
        let trapped_share = trapped_shares.at(context.wo.z);
        let [mean_trapped, _] = trapped_shares.means(context.simd);
        let trapped = throughput * escaping_share(&varnish, &metal, mean_roughness, mean_trapped) * trapped_share;

        let bounce = metal.reflectance(facets.wo.z);
        let round_trip = bounce * passage.attenuation * passage.attenuation;
        let direct = throughput * throughput * bounce * geometric_series(round_trip, reflectance);

        // Each lobe is sampled by about the light that it reflects.
        let varnish_albedo = (1.0 - passage.transmittance).max(0.25 * reflectance);
        let direct_albedo = direct.max_element() * (1.0 - trapped_share);
        let total = (varnish_albedo + direct_albedo + trapped.max_element()).max(1e-12);
        Self(Box::new(Lobes {
            varnish,
            metal,
            facets,
            throughput,
            reflectance,
            attenuation: passage.attenuation,
            trapped_shares,
            trapped_scale: trapped * (1.0 / mean_trapped.max(1e-6)),
            mirror_weight: direct + Vectors::grey(reflectance),
            varnish_pmf: varnish_albedo / total,
            direct_pmf: direct_albedo / total,
            trapped_pmf: trapped.max_element() / total,
        }))
    }

    #[inline(never)]
    #[simd]
    fn eval(&self, wi: Vectors<S>) -> BsdfEval<S> {
        let lobes = &*self.0;
        let eta = lobes.varnish.eta;
        let surface = lobes.varnish.eval(wi);
        let passage = lobes.varnish.passage(wi.z);

        let inner_wi = refract_in(wi, eta, &passage.fresnel);
        let reflection = Reflection::new(&lobes.facets, inner_wi);
        let bounce = lobes.metal.reflectance(reflection.cos_wm);
        let round_trip = bounce * lobes.attenuation * passage.attenuation;
        let echoes = geometric_series(round_trip, lobes.reflectance.min(passage.fresnel.reflectance));
        let direct = reflection.times(lobes.throughput * bounce * echoes);
        // The solid angle in the varnish, over that outside.
        let jacobian = wi.z.max(0.0) / (eta * eta * inner_wi.z.max(1e-6));

        let trapped_pdf = only(!lobes.facets.is_delta(), cosine_pdf(wi));
        let trapped = lobes.trapped_scale * (lobes.trapped_shares.at(wi.z) * trapped_pdf);
        BsdfEval {
            value: surface.value + (direct.value * jacobian + trapped) * passage.throughput(),
            pdf: surface.pdf * lobes.varnish_pmf
                + direct.pdf * jacobian * lobes.direct_pmf
                + trapped_pdf * lobes.trapped_pmf,
        }
    }

    #[inline(never)]
    #[simd]
    fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S> {
        let lobes = &*self.0;
        let inner_wi = lobes.facets.sample_reflection(u);
        let [x, y] = [inner_wi.x * lobes.varnish.eta, inner_wi.y * lobes.varnish.eta];
        let direct_wi = Vectors::new(x, y, safe_sqrt(1.0 - x * x - y * y));
        let direct = BsdfSample::unweighed(direct_wi, inner_wi.z.simd_gt(0.0) & direct_wi.z.simd_gt(0.0));
        let trapped = BsdfSample::unweighed(sample_cosine(u), Mask::splat(u_lobe.simd, true));
        let surface = lobes.varnish.sample(u, lobes.varnish_pmf);

        let from_metal = BsdfSample::select(u_lobe.simd_lt(lobes.varnish_pmf + lobes.direct_pmf), direct, trapped);
        let sample = BsdfSample::select(u_lobe.simd_lt(lobes.varnish_pmf), surface, from_metal);
        let mirrored = BsdfSample::reflected(surface.wi, lobes.mirror_weight, surface.pdf);
        BsdfSample::select(lobes.facets.is_delta(), mirrored, sample.weighed(self.eval(sample.wi)))
    }

    #[inline(always)]
    fn is_delta(&self) -> bool {
        self.0.facets.is_delta().all_true()
    }
}

/// What a direction outside is within polished varnish. Both point up.
#[inline(always)]
fn refract_in<S: Simd>(w: Vectors<S>, eta: Floats<S>, fresnel: &FresnelDielectric<S>) -> Vectors<S> {
    Vectors::new(w.x / eta, w.y / eta, fresnel.cos_theta_t.max(1e-6))
}

/// The metal's alphas, with the blur of two refractions at rough varnish (Belcour 2018). The blur grows with the
/// angle of `wo` alone, so under rough varnish the BSDF is only nearly reciprocal.
#[inline(always)]
fn blurred<S: Simd>(varnish: &Varnish<S>, inner_wo: Vectors<S>, mut alphas: [Floats<S>; 2]) -> [Floats<S>; 2] {
    // A refraction turns a ray by this much. A microfacet of the metal does the same with half the slope.
    let turn = varnish.facets.alpha * (1.0 - varnish.facets.wo.z / (varnish.eta * inner_wo.z));
    for alpha in &mut alphas {
        let wider = (*alpha * *alpha + BLUR * turn * turn).sqrt().max(LEAST_ALPHA).min(1.0);
        *alpha = varnish.facets.is_delta().select(*alpha, wider);
    }
    alphas
}

/// The share of trapped light that gets out in the end, with the colour of the bounce that trapped it.
#[inline(always)]
fn escaping_share<S: Simd>(
    varnish: &Varnish<S>,
    metal: &Metal<S>,
    roughness: Floats<S>,
    mean_trapped: Floats<S>,
) -> Vectors<S> {
    let response = varnish.diffuse_response();
    // The mean direction of diffuse light beyond the critical angle.
    let z = (varnish.cos_critical() * (2.0 / 3.0)).max(1e-3);
    let facets = Microfacets::new(Vectors::new(safe_sqrt(1.0 - z * z), Floats::splat(z.simd, 0.0), z), roughness);
    // In balance, as much diffuse light leaves the trap at each bounce as enters it.
    let trap_size = response.internal_reflectance.max(1e-6);
    let survives = Albedo::of(&facets).total * (1.0 - response.internal_loss / trap_size).max(0.0);
    let escapes = (mean_trapped / (varnish.eta * varnish.eta * trap_size)).min(survives);

    let bounce = metal.reflectance(varnish.cos_critical());
    let round_trip = bounce * response.attenuation;
    bounce * round_trip * geometric_series(round_trip, survives - escapes) * escapes
}

#[simd]
fn integrate<S: Simd>(simd: S, roughness: f32, eta: f32) -> Entry {
    const POINTS: usize = 144;
    let eta = Floats::splat(simd, eta);
    let wo = coating_table::directions(simd);
    let entering = FresnelDielectric::new(wo.z, eta);
    let facets = Microfacets::new(refract_in(wo, eta, &entering), Floats::splat(simd, roughness));
    let mut sum = Floats::splat(simd, 0.0);
    // Polished metal traps nothing.
    for point in 0..if roughness > 0.0 { POINTS } else { 0 } {
        let wi = facets.sample_reflection(lattice(Floats::splat(simd, point as f32), POINTS));
        let reflectance = FresnelDielectric::new(wi.z, 1.0 / eta).reflectance;
        let direct = (1.0 - reflectance) / (1.0 - reflectance.min(entering.reflectance)).max(1e-6);
        sum += only(wi.z.simd_gt(0.0), facets.g1(wi) * (1.0 - direct));
    }
    let trapped = sum / POINTS as f32;
    coating_table::entry(trapped, [coating_table::mean(trapped * (1.0 - entering.reflectance)), 0.0])
}
