//! The terms of the surface area heuristic, for sixteen planes at once.

use crate::accel::primitive::LEAF_LANES;
use crate::math::lanes::{Floats, Mask};
use fearless_simd::prelude::*;

/// The cost of a node's first plane and of each later one, where testing a `Triangle4` costs 1.
pub(super) const NODE_COST: f32 = 0.5;
pub(super) const PLANE_COST: f32 = 0.05;

/// For each plane, the weights of the fragments that reach below it, that reach above it, and that lie in it.
pub(super) struct SideWeights<S: Simd> {
    pub low: Floats<S>,
    pub high: Floats<S>,
    planar: Floats<S>,
}

impl<S: Simd> SideWeights<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = Floats::splat(simd, 0.0);
        Self { low: zero, high: zero, planar: zero }
    }

    #[inline(always)]
    pub fn add(&mut self, is_low: Mask<S>, is_high: Mask<S>, weight: f32) {
        self.low = is_low.select(self.low + weight, self.low);
        self.high = is_high.select(self.high + weight, self.high);
        self.planar = (is_low | is_high).select(self.planar, self.planar + weight);
    }

    /// The weights of the low and high sides.
    #[inline(always)]
    pub fn sides(&self, planar_go_high: bool) -> [Floats<S>; 2] {
        if planar_go_high { [self.low, self.high + self.planar] } else { [self.low + self.planar, self.high] }
    }
}

/// What a leaf of some weight costs: half way between its whole `Triangle4`s, which a ray pays for, and its share of
/// them, which is what later splits can make of it.
#[inline(always)]
pub(super) fn leaf_cost<S: Simd>(weight: Floats<S>) -> Floats<S> {
    let share = weight * (1.0 / LEAF_LANES as f32);
    let whole = share.ceil();
    (whole + share.max(whole.min(1.0))) * 0.5
}

/// The lane with the least cost, and that cost, if it is below a bound.
#[inline(always)]
pub(super) fn cheapest<S: Simd>(costs: Floats<S>, bound: f32) -> Option<(usize, f32)> {
    let is_better = costs.simd_lt(bound);
    let least = is_better.select(costs, Floats::splat(costs.simd, f32::INFINITY)).reduce_min();
    let lane = costs.simd_eq(least).to_bitmask().trailing_zeros() as usize;
    is_better.any_true().then_some((lane, least))
}
