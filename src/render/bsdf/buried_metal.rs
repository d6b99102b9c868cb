//! How light finds its way to metal under varnish and out again: the lobe that stands for one bounce, and a table of
//! random walks between the two surfaces, which says how much light each lobe has.

use super::coating_table::{self, eta_at, place_of};
use super::fresnel::FresnelDielectric;
use super::microfacets::{LEAST_ALPHA, Microfacets};
use super::table::Table;
use super::varnish::Varnish;
use crate::math::lanes::{Floats, Ints, LANES, only};
use crate::math::{Isa, Vectors, with_simd};
use crate::render::sampling::hash::{mix_lanes, to_uniform};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use std::sync::LazyLock;

/// Two halved slopes would add up to a half of the variance. With GGX's long tails, this fits a random walk better.
const BLUR: f32 = 0.6;
/// The lobes are fitted to white metal, and to one that reflects this much.
const GREY: f32 = 0.85;
const WALKS: u32 = 1024;
const MOST_BOUNCES: usize = 32;
/// A walk ends once this share of its light is left.
const FAINTEST: f32 = 1e-3;

/// Three curves, and then two means. [`Shares`] says what they are.
type Entry = [f32; 3 * LANES + 2];

/// By the roughness of the metal, that of the varnish, and its index.
static TABLE: LazyLock<Table<3, { 3 * LANES + 2 }>> = LazyLock::new(|| {
    Table::new(
        [21, 21, 10],
        |[roughness, coat_roughness, place]| with_simd!(Isa::default(), simd => integrate(simd, roughness, coat_roughness, eta_at(place))),
    )
});

/// What becomes of light, if the metal is white and the varnish clear.
pub(super) struct Shares(Box<[Entry; LANES]>);

impl Shares {
    #[inline(always)]
    pub fn new<S: Simd>(varnish: &Varnish<S>, roughness: Floats<S>) -> Self {
        Self(Box::new(TABLE.at([roughness, varnish.facets.alpha.sqrt(), place_of(varnish.eta)])))
    }

    /// The factor that gives the direct lobe the light of one bounce.
    #[inline(always)]
    pub fn direct_scale<S: Simd>(&self, cos_theta: Floats<S>) -> Floats<S> {
        coating_table::interpolate(cos_theta, |lane| &self.0[lane])
    }

    /// A further factor on that lobe, for light that has had more bounces and still goes its way.
    #[inline(always)]
    pub fn delayed_scale<S: Simd>(&self, cos_theta: Floats<S>) -> Floats<S> {
        coating_table::interpolate(cos_theta, |lane| &self.0[lane][2 * LANES..])
    }

    /// The rest of the light that gets out after more bounces.
    #[inline(always)]
    pub fn trapped<S: Simd>(&self, cos_theta: Floats<S>) -> Floats<S> {
        coating_table::interpolate(cos_theta, |lane| &self.0[lane][LANES..])
    }

    /// The same for diffuse light.
    #[inline(always)]
    pub fn mean_trapped<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::from_fn(simd, |lane| self.0[lane][3 * LANES])
    }

    /// The share of all late light that needs yet another bounce, each time.
    #[inline(always)]
    pub fn lingering<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::from_fn(simd, |lane| self.0[lane][3 * LANES + 1])
    }
}

/// What a direction outside is within polished varnish. Both point up.
#[inline(always)]
pub(super) fn refract_in<S: Simd>(w: Vectors<S>, eta: Floats<S>, fresnel: &FresnelDielectric<S>) -> Vectors<S> {
    Vectors::new(w.x / eta, w.y / eta, fresnel.cos_theta_t.max(1e-6))
}

/// The metal's microfacets, with the blur of two refractions at rough varnish (Belcour 2018). The blur grows with the
/// angle of `wo` alone, so under rough varnish the BSDF is only nearly reciprocal.
#[inline(always)]
pub(super) fn blurred<S: Simd>(
    varnish: &Varnish<S>,
    entering: &FresnelDielectric<S>,
    mut alphas: [Floats<S>; 2],
) -> Microfacets<S> {
    let inner_wo = refract_in(varnish.facets.wo, varnish.eta, entering);
    // A refraction turns a ray by this much. A microfacet of the metal does the same with half the slope.
    let turn = varnish.facets.alpha * (1.0 - varnish.facets.wo.z / (varnish.eta * inner_wo.z));
    for alpha in &mut alphas {
        let wider = (*alpha * *alpha + BLUR * turn * turn).sqrt().max(LEAST_ALPHA).min(1.0);
        *alpha = varnish.facets.is_delta().select(*alpha, wider);
    }
    Microfacets::anisotropic(inner_wo, alphas)
}

#[simd]
fn integrate<S: Simd>(simd: S, roughness: f32, coat_roughness: f32, eta: f32) -> Entry {
    let varnish = Varnish::clear(coating_table::directions(simd), coat_roughness, eta);
    let roughness = Floats::splat(simd, roughness);
    let modelled = direct_albedos(roughness, &varnish);
    let walked = walked_albedos(roughness, &varnish);

    // Under polished varnish the direct lobe is exact.
    let fitted = (walked.once / modelled.once.max(1e-6)).min(walked.white / modelled.white.max(1e-6));
    let direct_scale = varnish.facets.is_delta().select(Floats::splat(simd, 1.0), fitted);
    let late = (walked.white - direct_scale * modelled.white).max(0.0);
    let delayed_scale = (late / modelled.white.max(1e-6)).min(1.0 - direct_scale).max(0.0);
    let trapped = (late - delayed_scale * modelled.white).max(0.0);

    let left_by_grey =
        coating_table::mean(walked.grey - direct_scale * modelled.grey) / coating_table::mean(late).max(1e-6);
    // A geometric series from the second bounce on leaves as much.
    let left = left_by_grey.clamp(0.01, GREY * GREY);
    let lingering = (GREY * GREY - left) / (GREY * GREY - GREY * left);

    let mut entry = [0.0; _];
    direct_scale.store_slice(&mut entry[..LANES]);
    trapped.store_slice(&mut entry[LANES..2 * LANES]);
    delayed_scale.store_slice(&mut entry[2 * LANES..3 * LANES]);
    entry[3 * LANES] = coating_table::mean(trapped);
    entry[3 * LANES + 1] = lingering;
    entry
}

/// The light that gets out.
struct Albedos<S: Simd> {
    /// After one bounce off white metal.
    once: Floats<S>,
    /// After any number, off white metal and off one that reflects [`GREY`].
    white: Floats<S>,
    grey: Floats<S>,
}

impl<S: Simd> Albedos<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        let zero = Floats::splat(simd, 0.0);
        Self { once: zero, white: zero, grey: zero }
    }
}

/// Those of the direct lobe before it is scaled.
#[simd]
fn direct_albedos<S: Simd>(roughness: Floats<S>, varnish: &Varnish<S>) -> Albedos<S> {
    let entering = varnish.passage(varnish.facets.wo.z);
    let facets = blurred(varnish, &entering.fresnel, [roughness * roughness; 2]);
    let mut albedos = Albedos::zero(roughness.simd);
    for walk in 0..WALKS {
        let wi = facets.sample_reflection(numbers(roughness.simd, walk, 1));
        let cos_outside = FresnelDielectric::new(wi.z, 1.0 / varnish.eta).cos_theta_t;
        let leaving = varnish.passage(cos_outside);
        let light = only(wi.z.simd_gt(0.0) & cos_outside.simd_gt(0.0), facets.g1(wi) * leaving.transmittance);
        let light = light * entering.transmittance / WALKS as f32;
        let echo = entering.fresnel.reflectance.min(leaving.fresnel.reflectance);
        albedos.once += light;
        albedos.white += light / (1.0 - echo).max(1e-6);
        albedos.grey += light * GREY / (1.0 - echo * GREY);
    }
    albedos
}

#[simd]
fn walked_albedos<S: Simd>(roughness: Floats<S>, varnish: &Varnish<S>) -> Albedos<S> {
    let simd = roughness.simd;
    let coat_roughness = varnish.facets.alpha.sqrt();
    let mut albedos = Albedos::zero(simd);
    for walk in 0..WALKS {
        let entered = varnish.facets.split(varnish.eta, numbers(simd, walk, 0));
        let mut light = entered.transmittance;
        let mut tint = 1.0;
        // Back along the walk, from the surface that it comes to. Both surfaces see themselves as facing up.
        let mut wo = -entered.refracted;
        for bounce in 0..MOST_BOUNCES {
            let metal = Microfacets::new(Vectors::new(wo.x, wo.y, wo.z.abs()), roughness);
            let wi = metal.sample_reflection(numbers(simd, walk, 2 * bounce + 1));
            light = only(wi.z.simd_gt(0.0) & light.simd_gt(0.0), light * metal.g1(wi));

            let underside = Microfacets::new(Vectors::new(-wi.x, -wi.y, wi.z.abs()), coat_roughness);
            let split = underside.split(1.0 / varnish.eta, numbers(simd, walk, 2 * bounce + 2));
            let leaving = light * split.transmittance / WALKS as f32;
            tint *= GREY;
            albedos.once += leaving * f32::from(bounce == 0);
            albedos.white += leaving;
            albedos.grey += leaving * tint;
            light *= split.reflectance;
            wo = -split.reflected;
            if !light.simd_gt(FAINTEST).any_true() {
                break;
            }
        }
    }
    albedos
}

/// Two numbers for one event of a walk. Those of the first events are well spread, and the rest are hashed.
#[inline(always)]
fn numbers<S: Simd>(simd: S, walk: u32, event: usize) -> [Floats<S>; 2] {
    /// The fractions of the roots of 2 and 3; of 1 / `WALKS` and the golden ratio; and of the roots of 7 and 11.
    const STEPS: [[u32; 2]; 3] =
        [[0x6a09_e667, 0xbb67_ae85], [u32::MAX / WALKS, 0x9e37_79b9], [0xa54f_f53a, 0x510e_527f]];
    let number = |axis: usize| {
        let dimension = (2 * event + axis) as u32;
        let shifts = mix_lanes(Ints::from_fn(simd, |lane| dimension << 16 | (lane as u32 + 1)));
        let steps = STEPS.get(event).map(|steps| steps[axis]);
        to_uniform(steps.map_or_else(|| mix_lanes(shifts + walk), |step| shifts + step.wrapping_mul(walk)))
    };
    [number(0), number(1)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_alike_on_every_instruction_set() {
        let entries = Isa::ALL.map(|isa| with_simd!(isa, simd => integrate(simd, 0.2, 0.4, 1.5)));
        assert_eq!(entries, [entries[0]; 3]);
    }
}
