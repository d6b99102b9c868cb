//! Draws from lists of weights by their running sums, which, unlike alias tables, keep samples well spread.

use crate::math::lanes::{Floats, Ints, LANES};
use fearless_simd::prelude::*;
use std::hint::select_unpredictable;

/// A cumulative distribution over a list of weights.
pub(crate) struct Cdf {
    /// One more than there are weights, from 0 to 1. All are 0 if the weights are.
    pub values: Vec<f32>,
    /// The sum of the weights.
    pub total: f64,
}

impl Cdf {
    pub fn new(weights: impl ExactSizeIterator<Item = f64>) -> Self {
        let mut total = 0.0;
        let mut sums = Vec::with_capacity(weights.len() + 1);
        sums.push(total);
        for weight in weights {
            total += weight;
            sums.push(total);
        }
        let values = sums.iter().map(|sum| if total > 0.0 { (sum / total) as f32 } else { 0.0 }).collect();
        Self { values, total }
    }

    /// The chance of drawing an index.
    pub fn pmf(&self, index: usize) -> f32 {
        self.values[index + 1] - self.values[index]
    }
}

/// For each lane, one interval of a cumulative distribution.
pub(crate) struct Intervals<S: Simd> {
    pub index: Ints<S>,
    start: Floats<S>,
    /// The chance of drawing it.
    pub pmf: Floats<S>,
}

impl<S: Simd> Intervals<S> {
    #[inline(always)]
    pub fn at<'a>(index: Ints<S>, cdf_of_lane: impl Fn(usize) -> &'a [f32]) -> Self {
        let mut start = [0.0; LANES];
        let mut end = [0.0; LANES];
        for lane in 0..LANES {
            let cdf = cdf_of_lane(lane);
            start[lane] = cdf[index[lane] as usize];
            end[lane] = cdf[index[lane] as usize + 1];
        }
        let start = Floats::load_array(index.simd, start);
        Self { index, start, pmf: Floats::load_array(index.simd, end) - start }
    }

    /// Those that numbers in `[0, 1)` lie in. All lanes' distributions must be of one length.
    #[inline(always)]
    pub fn sample<'a>(u: Floats<S>, cdf_of_lane: impl Fn(usize) -> &'a [f32]) -> Self {
        let cdfs: [_; LANES] = std::array::from_fn(cdf_of_lane);
        let targets = u.to_array();
        let mut found = [0; LANES];
        let mut left = cdfs[0].len() as u32 - 1;
        // Sixteen binary searches in step, so that none waits on its own last read.
        while left > 1 {
            for (lane, first) in found.iter_mut().enumerate() {
                let middle = *first + left / 2;
                *first = select_unpredictable(cdfs[lane][middle as usize] <= targets[lane], middle, *first);
            }
            left -= left / 2;
        }
        Self::at(Ints::load_array(u.simd, found), |lane| cdfs[lane])
    }

    /// How far into their intervals the numbers lie, which makes them fit to use again.
    #[inline(always)]
    pub fn remap(&self, u: Floats<S>) -> Floats<S> {
        (u - self.start) / self.pmf
    }
}
