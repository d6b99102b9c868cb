//! What the filters know of each pixel, and how they tell whether two are alike.

use super::planes::Planes;
use crate::math::lanes::{Floats, Mask, only};
use fearless_simd::prelude::*;
use glam::IVec2;

/// Red, green and blue, each divided by the albedo; then coverage.
pub(super) const CHANNELS: usize = 4;
/// After the channels comes the sum of their variances.
pub(super) const VARIANCE: usize = CHANNELS;
pub(super) type Signal = Planes<{ CHANNELS + 1 }>;
pub(super) type SignalLanes<S> = [Floats<S>; CHANNELS + 1];

/// The albedo, the normal and then the class.
pub(super) type Features = Planes<7>;
pub(super) type FeatureLanes<S> = [Floats<S>; 7];
pub(super) const ALBEDO: usize = 0;
pub(super) const NORMAL: usize = 3;
/// Pixels of different classes never mix.
pub(super) const CLASS: usize = 6;
/// The class of what lies outside the picture, or cannot be filtered.
pub(super) const ABSENT: f32 = 0.0;
/// Of pixels that see no surface: the sky, fog before it, or a shadow catcher.
pub(super) const BACKGROUND: f32 = 1.0;
pub(super) const SURFACE: f32 = 2.0;

/// Noise is rough in all of these. An edge is smooth along one.
pub(super) const DIRECTIONS: [IVec2; 4] = [IVec2::new(1, 0), IVec2::new(0, 1), IVec2::new(1, 1), IVec2::new(1, -1)];

/// Keeps a quotient finite where there is no noise at all.
pub(super) const TINY: f32 = 1e-30;

/// How sharply a filter tells surfaces apart: the factors of their squared differences.
#[derive(Clone, Copy)]
pub(super) struct EdgeStopping {
    pub albedo: f32,
    pub normal: f32,
}

impl EdgeStopping {
    /// The weight of one pixel for another, whose signals are `distance` apart.
    #[inline(always)]
    pub fn weight<S: Simd>(self, own: &FeatureLanes<S>, other: &FeatureLanes<S>, distance: Floats<S>) -> Floats<S> {
        let albedo = squared_distance(&own[ALBEDO..NORMAL], &other[ALBEDO..NORMAL]);
        let normal = squared_distance(&own[NORMAL..CLASS], &other[NORMAL..CLASS]);
        only(may_mix(own, other), falloff(distance + albedo * self.albedo + normal * self.normal))
    }
}

/// About `exp(-distance)`. Unlike that it reaches 0, so not even the sun leaks into its neighbours.
#[inline(always)]
pub(super) fn falloff<S: Simd>(distance: Floats<S>) -> Floats<S> {
    let root = distance * -0.25 + 1.0;
    let square = root * root;
    // Smaller weights would count for nothing, and lead to slow, subnormal products.
    only(root.simd_gt(0.01), square * square)
}

#[inline(always)]
pub(super) fn may_mix<S: Simd>(own: &FeatureLanes<S>, other: &FeatureLanes<S>) -> Mask<S> {
    own[CLASS].simd_eq(other[CLASS])
}

/// The squared length of a signal's colour.
#[inline(always)]
pub(super) fn brightness<S: Simd>(signal: &SignalLanes<S>) -> Floats<S> {
    signal[0] * signal[0] + signal[1] * signal[1] + signal[2] * signal[2]
}

/// Of two signals' channels.
#[inline(always)]
pub(super) fn squared_difference<S: Simd>(own: &SignalLanes<S>, other: &SignalLanes<S>) -> Floats<S> {
    squared_distance(&own[..CHANNELS], &other[..CHANNELS])
}

#[inline(always)]
pub(super) fn squared_distance<S: Simd>(own: &[Floats<S>], other: &[Floats<S>]) -> Floats<S> {
    let mut sum = Floats::splat(own[0].simd, 0.0);
    for (&own, &other) in own.iter().zip(other) {
        sum += (own - other) * (own - other);
    }
    sum
}
