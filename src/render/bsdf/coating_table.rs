//! Functions of the angle to a coating, tabulated by a roughness and the coating's index of refraction.

use super::table::{Table, locate};
use crate::math::Vectors;
use crate::math::lanes::{Bits, Floats, LANES, Mask, safe_sqrt};
use fearless_simd::prelude::*;

/// The table's axis is the amplitude that is reflected head on, which is this at the highest index, 4.
const MOST_AMPLITUDE: f32 = 0.6;

/// A function at each of the [`directions`], and then two means.
pub(super) type Entry = [f32; LANES + 2];

pub(super) struct CoatingTable(Table<2, { LANES + 2 }>);

impl CoatingTable {
    /// `entry_at` takes the roughness and the index.
    pub fn new(entry_at: impl Fn(f32, f32) -> Entry + Send + Sync + 'static) -> Self {
        Self(Table::new([11, 10], move |[roughness, place]| entry_at(roughness, eta_at(place))))
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, roughness: Floats<S>, eta: Floats<S>) -> Curves {
        Curves(Box::new(self.0.at([roughness, place_of(eta)])))
    }
}

/// Where an index lies along a table's axis.
#[inline(always)]
pub(super) fn place_of<S: Simd>(eta: Floats<S>) -> Floats<S> {
    (eta - 1.0) / (eta + 1.0) / MOST_AMPLITUDE
}

pub(super) fn eta_at(place: f32) -> f32 {
    let amplitude = place * MOST_AMPLITUDE;
    (1.0 + amplitude) / (1.0 - amplitude)
}

/// Each lane's own function of the angle.
pub(super) struct Curves(Box<[Entry; LANES]>);

impl Curves {
    #[inline(always)]
    pub fn replace<S: Simd>(&mut self, lanes: Mask<S>, others: &Self) {
        for lane in Bits(lanes.to_bitmask()) {
            self.0[lane] = others.0[lane];
        }
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, cos_theta: Floats<S>) -> Floats<S> {
        interpolate(cos_theta, |lane| &self.0[lane])
    }

    #[inline(always)]
    pub fn means<S: Simd>(&self, simd: S) -> [Floats<S>; 2] {
        [Floats::from_fn(simd, |lane| self.0[lane][LANES]), Floats::from_fn(simd, |lane| self.0[lane][LANES + 1])]
    }
}

/// Reads a curve for each lane, which has a value for each of the [`directions`].
#[inline(always)]
pub(super) fn interpolate<'a, S: Simd>(cos_theta: Floats<S>, curve_of: impl Fn(usize) -> &'a [f32]) -> Floats<S> {
    let mut values = safe_sqrt(cos_theta);
    for lane in 0..LANES {
        let curve = curve_of(lane);
        let (cell, share) = locate(values[lane], LANES);
        values[lane] = curve[cell] + (curve[cell + 1] - curve[cell]) * share;
    }
    values
}

/// From grazing to head on, evenly in the square root of the cosine.
#[inline(always)]
pub(super) fn directions<S: Simd>(simd: S) -> Vectors<S> {
    let root = Floats::from_fn(simd, |lane| lane as f32 / (LANES - 1) as f32);
    let z = (root * root).max(1e-3);
    Vectors::new(safe_sqrt(1.0 - z * z), Floats::splat(simd, 0.0), z)
}

/// The cosine-weighted mean over the hemisphere of a function at the [`directions`], by Simpson's 3/8 rule.
#[inline(always)]
pub(super) fn mean<S: Simd>(values: Floats<S>) -> f32 {
    let step = 1.0 / (LANES - 1) as f32;
    let mut sum = 0.0;
    for lane in 1..LANES {
        let root = lane as f32 * step;
        let weight = if lane == LANES - 1 { 1.0 } else { [2.0, 3.0, 3.0][lane % 3] };
        sum += weight * 4.0 * root * root * root * values[lane];
    }
    sum * step * 3.0 / 8.0
}

#[inline(always)]
pub(super) fn entry<S: Simd>(values: Floats<S>, means: [f32; 2]) -> Entry {
    std::array::from_fn(|index| if index < LANES { values[index] } else { means[index - LANES] })
}
