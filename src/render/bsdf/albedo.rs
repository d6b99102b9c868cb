//! How much light GGX microfacets reflect in all, by angle and roughness. `pbr` conserves energy with it.

use super::fresnel::schlick_weight;
use super::ggx::Ggx;
use crate::math::lanes::{Floats, LANES, only};
use crate::math::{Isa, Vectors, with_simd};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3};
use std::sync::LazyLock;

const SIDE: usize = 32;

/// By roughness, and by the square root of the cosine of `wo`, since the values change fastest at grazing angles.
static TABLE: LazyLock<[[Vec2; SIDE]; SIDE]> = LazyLock::new(|| {
    let at = |step: usize| step as f32 / (SIDE - 1) as f32;
    let cell = |row, column| with_simd!(Isa::Baseline, simd => integrate(simd, at(row), at(column) * at(column)));
    std::array::from_fn(|row| std::array::from_fn(|column| cell(row, column)))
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
    pub fn of(ggx: &Ggx<S>) -> Self {
        let table = &*TABLE;
        let last = (SIDE - 1) as f32;
        let rows = ggx.alpha.sqrt() * last;
        let columns = ggx.wo.z.min(1.0).sqrt() * last;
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

    /// The part that the reflectance head on multiplies.
    #[inline(always)]
    pub fn head_on(&self) -> Floats<S> {
        self.total - self.grazing
    }
}

/// One entry: the total albedo, and the grazing one.
#[simd]
fn integrate<S: Simd>(simd: S, roughness: f32, cos_theta: f32) -> Vec2 {
    const POINTS: usize = 256;
    let cos_theta = cos_theta.max(1e-3);
    let wo = Vectors::splat(simd, Vec3::new((1.0 - cos_theta * cos_theta).sqrt(), 0.0, cos_theta));
    let ggx = Ggx::new(wo, Floats::splat(simd, roughness));
    let mut sums = Vec2::ZERO;
    for first in (0..POINTS).step_by(LANES) {
        // A Fibonacci lattice.
        let step = Floats::from_fn(simd, |lane| (first + lane) as f32 + 0.5);
        let wm = ggx.sample_wm([step / POINTS as f32, step * 0.618_034]);
        let wi = wo.reflect(wm);
        let weight = only(wi.z.simd_gt(0.0), ggx.g1(wi));
        let grazing = weight * schlick_weight(wm.dot(wo));
        sums += Vec2::new(weight.iter().sum(), grazing.iter().sum());
    }
    sums / POINTS as f32
}
