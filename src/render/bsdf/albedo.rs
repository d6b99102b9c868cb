//! How much light GGX microfacets reflect in all, by angle and roughness. `pbr` conserves energy with it.

use super::fresnel::schlick_weight;
use super::microfacets::{Microfacets, alphas};
use super::table::{Table, lattice};
use crate::math::lanes::{Floats, LANES, only};
use crate::math::{Isa, Vectors, with_simd};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec2;
use std::sync::LazyLock;

const SIDE: usize = 32;

/// By roughness, and by the square root of the cosine of `wo`, since the values change fastest at grazing angles.
static TABLE: LazyLock<[[Vec2; SIDE]; SIDE]> = LazyLock::new(|| {
    let at = |step: usize| step as f32 / (SIDE - 1) as f32;
    let cell = |row, column| integrate(at(row), 0.0, at(column) * at(column), 1.0, 256);
    std::array::from_fn(|row| std::array::from_fn(|column| cell(row, column)))
});

/// What anisotropy adds: by roughness, its strength, the square root of the cosine of `wo`, and the cosine of
/// its azimuth.
static ANISOTROPY: LazyLock<Table<4, 2>> = LazyLock::new(|| {
    const SIDES: [usize; 4] = [6, 8, 9, 5];
    fn albedo(roughness: f32, strength: f32, root: f32, cos_phi: f32) -> Vec2 {
        integrate(roughness, strength, root * root, cos_phi, 128)
    }
    let isotropic = Table::new([SIDES[0], SIDES[2]], |[roughness, root]| albedo(roughness, 0.0, root, 1.0).to_array());
    Table::new(SIDES, move |[roughness, strength, root, cos_phi]| {
        if strength == 0.0 {
            return [0.0; 2];
        }
        let without = Vec2::from(isotropic.interpolate([roughness, root]));
        (albedo(roughness, strength, root, cos_phi) - without).to_array()
    })
});

/// How many angles stand for all those at which microfacets reflect light.
pub(super) const ANGLES: usize = 5;

/// The cosines of those, by roughness and by the square root of the cosine of `wo`.
static ANGLE_TABLE: LazyLock<Table<2, ANGLES>> = LazyLock::new(|| {
    Table::new([SIDE; 2], |[roughness, root]| with_simd!(Isa::Baseline, simd => angles(simd, roughness, root * root)))
});

/// The directional albedo of microfacets, split as Schlick's Fresnel term is.
pub(super) struct Albedo<S: Simd> {
    /// If they reflect everything.
    pub total: Floats<S>,
    /// If they reflect nothing head on.
    pub grazing: Floats<S>,
}

impl<S: Simd> Albedo<S> {
    #[inline(always)]
    pub fn of(facets: &Microfacets<S>) -> Self {
        let table = &*TABLE;
        let last = (SIDE - 1) as f32;
        let rows = facets.alpha.sqrt() * last;
        let columns = facets.wo.z.min(1.0).sqrt() * last;
        let mut albedo = Self { total: rows, grazing: rows };
        for lane in 0..LANES {
            let row = (rows[lane] as usize).min(SIDE - 2);
            let column = (columns[lane] as usize).min(SIDE - 2);
            let along = |row: &[Vec2; SIDE]| row[column].lerp(row[column + 1], columns[lane] - column as f32);
            let entry = along(&table[row]).lerp(along(&table[row + 1]), rows[lane] - row as f32);
            albedo.total[lane] = entry.x;
            albedo.grazing[lane] = entry.y;
        }
        albedo
    }

    /// Of microfacets whose [`alphas`] have this anisotropy.
    #[inline(always)]
    pub fn of_anisotropic(facets: &Microfacets<S>, anisotropy: Floats<S>) -> Self {
        let mut albedo = Self::of(facets);
        let is_anisotropic = anisotropy.simd_gt(0.0);
        if is_anisotropic.any_true() {
            let Vectors { x, y, z } = facets.wo;
            let cos_phi = x.abs() / (x * x + y * y).sqrt().max(1e-12);
            let changes = ANISOTROPY.at([facets.alpha.sqrt(), anisotropy, z.sqrt(), cos_phi]);
            let total = albedo.total + Floats::from_fn(z.simd, |lane| changes[lane][0]);
            let grazing = albedo.grazing + Floats::from_fn(z.simd, |lane| changes[lane][1]);
            albedo.total = is_anisotropic.select(total.min(1.0), albedo.total);
            albedo.grazing = is_anisotropic.select(grazing.max(0.0).min(albedo.total), albedo.grazing);
        }
        albedo
    }

    /// The part that the reflectance head on multiplies.
    #[inline(always)]
    pub fn head_on(&self) -> Floats<S> {
        self.total - self.grazing
    }
}

/// The cosines of some angles between light and microfacets, each of which stands for an equal share of their albedo.
#[inline(always)]
pub(super) fn typical_cosines<S: Simd>(roughness: Floats<S>, cos_theta: Floats<S>) -> [Floats<S>; ANGLES] {
    let cosines = ANGLE_TABLE.at([roughness, cos_theta.sqrt()]);
    let mut lanes = [cos_theta; ANGLES];
    for (angle, lanes) in lanes.iter_mut().enumerate() {
        *lanes = Floats::from_fn(cos_theta.simd, |lane| cosines[lane][angle]);
    }
    lanes
}

/// Sorts the light by its angle into equal parts. Each gets the angle at which Schlick's term has its mean over it.
#[simd]
fn angles<S: Simd>(simd: S, roughness: f32, cos_theta: f32) -> [f32; ANGLES] {
    const POINTS: usize = 512;
    let z = cos_theta.max(1e-3);
    let wo = Vectors::splat(simd, Vec2::new((1.0 - z * z).sqrt(), 0.0).extend(z));
    let facets = Microfacets::new(wo, Floats::splat(simd, roughness));
    let mut samples = Vec::new();
    for first in (0..POINTS).step_by(LANES) {
        let [weights, terms] = weights_and_terms(&facets, first, POINTS);
        samples.extend(terms.to_array().into_iter().zip(weights.to_array()));
    }
    samples.sort_by(|(first, _), (second, _)| first.total_cmp(second));
    let part = samples.iter().map(|(_, weight)| weight).sum::<f32>() / ANGLES as f32;
    let mut means = [0.0; ANGLES];
    let mut passed = 0.0;
    for (term, weight) in samples {
        means[(((passed + 0.5 * weight) / part) as usize).min(ANGLES - 1)] += term * weight / part;
        passed += weight;
    }
    means.map(|mean| 1.0 - libm::powf(mean.min(1.0), 0.2))
}

/// For sixteen points of a lattice, the share of the light that is not masked, and its weight in Schlick's term.
#[inline(always)]
fn weights_and_terms<S: Simd>(facets: &Microfacets<S>, first: usize, points: usize) -> [Floats<S>; 2] {
    let wm = facets.sample_wm(lattice(Floats::from_fn(facets.alpha.simd, |lane| (first + lane) as f32), points));
    let wi = facets.wo.reflect(wm);
    [only(wi.z.simd_gt(0.0), facets.g1(wi)), schlick_weight(wm.dot(facets.wo))]
}

/// One entry: the total albedo, and the grazing one.
fn integrate(roughness: f32, anisotropy: f32, cos_theta: f32, cos_phi: f32, points: usize) -> Vec2 {
    let z = cos_theta.max(1e-3);
    let azimuth = Vec2::new(cos_phi, (1.0 - cos_phi * cos_phi).sqrt());
    let wo = (azimuth * (1.0 - z * z).sqrt()).extend(z);
    with_simd!(Isa::Baseline, simd => {
        let alphas = alphas(Floats::splat(simd, roughness), Floats::splat(simd, anisotropy));
        mean_weights(Vectors::splat(simd, wo), alphas, points)
    })
}

#[simd]
fn mean_weights<S: Simd>(wo: Vectors<S>, alphas: [Floats<S>; 2], points: usize) -> Vec2 {
    let facets = Microfacets::anisotropic(wo, alphas);
    let mut sums = Vec2::ZERO;
    for first in (0..points).step_by(LANES) {
        let [weight, term] = weights_and_terms(&facets, first, points);
        let grazing = weight * term;
        sums += Vec2::new(weight.iter().sum(), grazing.iter().sum());
    }
    sums / points as f32
}
