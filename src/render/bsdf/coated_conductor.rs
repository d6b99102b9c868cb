//! Metal under varnish: pbrt's `coatedconductor`, whose random walk only fills a table here. It has three lobes.
//!
//! - The reflection off the varnish.
//! - The direct one: the metal's own, between refracted directions. It also holds the light that goes to and fro at
//!   one angle, so that it is exact when both surfaces are polished.
//! - The trapped one: light that the metal sends beyond the critical angle, and that gets out after more bounces. It is
//!   a product of one function of each direction, as the lobe of Kulla and Conty 2017 is.

use super::buried_metal::{Shares, blurred, refract_in};
use super::bxdf::{BsdfContext, BsdfEval, BsdfFlags, BsdfSample, Bxdf, MaterialPoints};
use super::diffuse::{cosine_pdf, sample_cosine};
use super::fresnel::geometric_series;
use super::glossy::Reflection;
use super::metal::{self, Metal};
use super::microfacets::{Microfacets, alphas};
use super::varnish::Varnish;
use crate::math::Vectors;
use crate::math::lanes::{Floats, Mask, only, safe_sqrt};
use crate::scene::{Material, Surface};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

pub(super) const FLAGS: BsdfFlags = BsdfFlags::GLOSSY;

pub(super) fn shades(material: &Material) -> bool {
    matches!(&material.surface, Surface::Conductor(conductor) if conductor.coating.is_some())
}

pub(crate) struct CoatedConductor<S: Simd>(Box<Lobes<S>>);

struct Lobes<S: Simd> {
    varnish: Varnish<S>,
    metal: Metal<S>,
    /// The metal's, seen from within the varnish. It is a delta only if the varnish is too.
    facets: Microfacets<S>,
    /// The share of the light that gets from `wo` down to the metal, and into the direct lobe.
    throughput: Vectors<S>,
    /// What polished varnish reflects at `wo`, and what is not absorbed on the way down.
    reflectance: Floats<S>,
    attenuation: Vectors<S>,
    shares: Shares,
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
        let reflectance = passage.fresnel.reflectance;

        let [alpha_x, alpha_y] = alphas(roughness, anisotropy);
        let facets = blurred(&varnish, &passage.fresnel, [alpha_x, alpha_y]);
        let shares = Shares::new(&varnish, (0.5 * (alpha_x + alpha_y)).sqrt());
        let trapped_share = only(!facets.is_delta(), shares.trapped(context.wo.z));
        let first_bounce = metal.reflectance(varnish.cos_critical());
        let further_bounces = further_bounces(&varnish, first_bounce, &shares);
        let trapped = passage.attenuation * first_bounce * further_bounces * trapped_share;

        let delayed = further_bounces * shares.delayed_scale(context.wo.z);
        let throughput = passage.throughput() * (Vectors::grey(shares.direct_scale(context.wo.z)) + delayed);
        let bounce = metal.reflectance(facets.wo.z);
        let round_trip = bounce * passage.attenuation * passage.attenuation;
        let direct = throughput * passage.throughput() * bounce * geometric_series(round_trip, reflectance);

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
            trapped_scale: trapped * (1.0 / shares.mean_trapped(context.simd).max(1e-6)),
            shares,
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
        let trapped = lobes.trapped_scale * (lobes.shares.trapped(wi.z) * trapped_pdf);
        BsdfEval {
            value: surface.value + (direct.value * (jacobian * passage.transmittance) + trapped) * passage.attenuation,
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

/// What the metal and the varnish leave of light that bounces more than once, after its first bounce.
#[inline(always)]
fn further_bounces<S: Simd>(varnish: &Varnish<S>, bounce: Vectors<S>, shares: &Shares) -> Vectors<S> {
    let lingering = shares.lingering(varnish.eta.simd);
    let round_trip = bounce * varnish.diffuse_response().attenuation;
    round_trip * geometric_series(round_trip, lingering) * (1.0 - lingering)
}
