//! What each pixel adds to each test.

use super::blocks::Sums;
use crate::math::parallel;
use crate::picture::estimate::Estimate;
use glam::{IVec2, UVec2};
use std::f64::consts::{LOG10_2, LOG10_E};

/// A relative difference that is put down to rounding. Where there is no noise, any other would be a change.
const ROUNDING: f64 = 1e-4;
/// The most that a pixel counts for, in units of the noise around it, so that a firefly cannot hide a change.
const LOUDEST: f64 = 6.0;

/// Enough work to be worth handing to another thread.
pub(super) const PIXELS_PER_TASK: usize = 1024;

const BESIDE: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];
const DIAGONAL: [IVec2; 4] = [IVec2::ONE, IVec2::NEG_ONE, IVec2::new(1, -1), IVec2::new(-1, 1)];

/// A way in which a change shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evidence {
    /// In a few pixels, the samples of one render lie apart from those of the other. This is a permutation test over
    /// each pixel's samples, whose bound needs only their means and variances. It holds for independent samples of any
    /// distribution; the means of stratified ones differ less.
    Samples,
    /// Over many pixels, one render is the brighter. Each difference is as likely to have either sign, so Hoeffding's
    /// inequality bounds their sum by the sum of their squares, whatever the sampler.
    Signs,
    /// Neighbours differ in the same direction, even if a block's mean holds: an edge or a texture has moved. With the
    /// white squares of a chessboard held fixed, the black ones still have random signs, and the same bound applies.
    Pattern,
}

impl Evidence {
    pub const ALL: [Self; 3] = [Self::Samples, Self::Signs, Self::Pattern];

    /// The sizes of block to try, rising. Under 8x8 pixels, even signs that all agree could be chance.
    pub fn block_sides(self, picture: UVec2) -> impl Iterator<Item = u32> {
        let whole = picture.max_element().next_power_of_two().ilog2();
        let powers = if self == Self::Samples { 0..=whole.min(2) } else { 3..=whole.max(3) };
        powers.map(|power| 1 << power)
    }

    /// Bounds the chance that noise gives a total as large as this one.
    pub fn log10_chance(self, Sums { total, spread }: Sums) -> f64 {
        let one_side = if spread > 0.0 { -0.5 * LOG10_E * total * total / spread } else { 0.0 };
        match self {
            Self::Pattern if total > 0.0 => one_side,
            Self::Pattern => 0.0,
            Self::Samples | Self::Signs => one_side + LOG10_2,
        }
    }
}

#[derive(Clone, Copy)]
struct PixelDifference {
    /// The result less the reference.
    difference: f64,
    /// The square of the noise in that.
    variance: f64,
}

/// One channel of two renders, pixel by pixel.
pub(super) struct Differences {
    size: UVec2,
    pixels: Vec<PixelDifference>,
    /// The differences in units of their neighbours' noise. A pixel's own noise rises with its mean, so dividing by
    /// that would show a bias where a new sampler has changed only the shape of the noise.
    scores: Vec<f64>,
}

impl Differences {
    pub fn new(reference: &Estimate, result: &Estimate, channel: usize) -> Self {
        let samples = f64::from(reference.samples);
        let allowance = permutation_allowance(2.0 * samples);
        let compare = |pixel| {
            let before = reference.moments(pixel, channel);
            let after = result.moments(pixel, channel);
            let difference = after.mean - before.mean;
            // The squared deviations of both renders' samples from their common mean, which no shuffle changes.
            let pooled =
                ((samples - 1.0) * (before.variance + after.variance) + 0.5 * difference * difference) / samples;
            let beyond_rounding = (difference.abs() - ROUNDING * before.mean.abs().max(after.mean.abs())).max(0.0);
            PixelDifference { difference: beyond_rounding.copysign(difference), variance: pooled * allowance }
        };
        let pixels = parallel::map(reference.variance.len(), PIXELS_PER_TASK, compare);
        let unscored = Self { size: reference.picture.size, pixels, scores: Vec::new() };
        let scores = parallel::map(unscored.pixels.len(), PIXELS_PER_TASK, |pixel| unscored.score(pixel));
        Self { scores, ..unscored }
    }

    /// Each pixel's part in the sums for one kind of evidence.
    pub fn terms(&self, evidence: Evidence) -> Vec<Sums> {
        let signed = |total: f64| Sums { total, spread: total * total };
        let term = |pixel: usize| match evidence {
            Evidence::Samples => {
                let PixelDifference { difference, variance } = self.pixels[pixel];
                if variance > 0.0 { Sums { total: difference / variance.sqrt(), spread: 1.0 } } else { Sums::default() }
            }
            Evidence::Signs => signed(self.scores[pixel]),
            Evidence::Pattern if self.position(pixel).element_sum() % 2 == 0 => {
                signed(self.scores[pixel] * self.near(pixel, BESIDE).map(|other| self.scores[other]).sum::<f64>())
            }
            Evidence::Pattern => Sums::default(),
        };
        parallel::map(self.pixels.len(), PIXELS_PER_TASK, term)
    }

    /// How far the 3x3 pixels around one differ together, from 0 to 1.
    pub fn prominence(&self, pixel: usize) -> f32 {
        let total = self.scores[pixel] + self.around(pixel).map(|other| self.scores[other]).sum::<f64>();
        (total.abs() / (3.0 * LOUDEST)).min(1.0) as f32
    }

    fn score(&self, pixel: usize) -> f64 {
        let noise_around = self.around(pixel).map(|other| self.pixels[other].variance).sum::<f64>() / 8.0;
        match self.pixels[pixel].difference {
            0.0 => 0.0,
            difference => (difference / noise_around.abs().sqrt()).clamp(-LOUDEST, LOUDEST),
        }
    }

    fn position(&self, pixel: usize) -> IVec2 {
        UVec2::new(pixel as u32 % self.size.x, pixel as u32 / self.size.x).as_ivec2()
    }

    fn around(&self, pixel: usize) -> impl Iterator<Item = usize> {
        self.near(pixel, BESIDE).chain(self.near(pixel, DIAGONAL))
    }

    fn near(&self, pixel: usize, steps: [IVec2; 4]) -> impl Iterator<Item = usize> {
        let center = self.position(pixel);
        let size = self.size;
        let inside =
            steps.into_iter().map(move |step| (center + step).as_uvec2()).filter(move |at| at.cmplt(size).all());
        inside.map(move |at| (at.y * size.x + at.x) as usize)
    }
}

/// How much wider the bound is for dealing `count` values into two halves than for giving each a random sign. It is
/// from R. F. Barber, "Hoeffding and Bernstein inequalities for weighted sums of exchangeable random variables" (2024).
fn permutation_allowance(count: f64) -> f64 {
    let harmonic_number_at_most = libm::log(count) + std::f64::consts::EULER_GAMMA + 0.5 / count;
    (count - 1.0) / (count - harmonic_number_at_most)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tail bound, and its use on sums over pixels, follow from this bound on the moment-generating function.
    #[test]
    fn the_permutation_bound_holds_over_every_way_to_deal_the_samples() {
        let mut random = fastrand::Rng::with_seed(1);
        for (count, skew) in [2, 4, 6, 12].into_iter().flat_map(|count| [0, 1, 4, 40].map(|skew| (count, skew))) {
            let values: Vec<f64> = (0..count).map(|index| random.f64().powi(skew) * f64::from(index % 2)).collect();
            let mean = values.iter().sum::<f64>() / f64::from(count);
            let spread = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
            let unit = (spread * permutation_allowance(count.into())).sqrt();
            let signed =
                |deal: u32| values.iter().zip(0..).map(|(v, at)| if deal >> at & 1 == 1 { *v } else { -v }).sum();
            let totals: Vec<f64> =
                (0..1u32 << count).filter(|deal| deal.count_ones() == count / 2).map(signed).collect();
            for slope in [0.1, 1.0, 2.0, 5.0] {
                let moment = totals.iter().map(|total| (slope * total / unit).exp()).sum::<f64>() / totals.len() as f64;
                assert!(moment <= (slope * slope / 2.0).exp(), "{count} values, skew {skew}, slope {slope}");
            }
        }
    }
}
