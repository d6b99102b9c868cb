//! How far two images differ. Every score is the same on any number of threads and any instruction set.

mod flip;
mod pair;
mod pointwise;
mod scores;
mod ssim;
mod tiles;

pub use pair::Image;
pub use scores::{Metric, Scores};

use crate::math::Isa;
use pair::Pair;
use tiles::Errors;

/// What to measure.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The one metric that is needed. SSIM and FLIP are then left out, unless it is one of them.
    pub only: Option<Metric>,
    /// Whether to make a map of the errors: of `only` if that is given, else of FLIP.
    pub map: bool,
    /// Whether to look at colour alone.
    pub ignore_alpha: bool,
    /// A cap on the instruction set.
    pub isa: Isa,
}

/// What [`measure`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    /// The scores.
    pub scores: Scores,
    /// If it was asked for, an error from 0 to 1 for each pixel. Invalid pixels have 1.
    pub map: Option<Vec<f32>>,
}

/// Measures how far `test` is from `reference`. Two integer images are compared by their stored values, scaled to
/// 0..1; if either holds floats, both are compared as linear light. Colour counts as far as alpha lets it be seen.
/// `None` if their sizes differ.
pub fn measure(reference: &Image, test: &Image, options: Options) -> Option<Measurement> {
    let pair = Pair::new(reference, test, options.ignore_alpha)?;
    let mut scores = pointwise::scores(&pair);
    let is_valid = scores.rmse.is_some();
    let is_equal = scores.max_error == Some(0.0);
    let has_equal_alpha = scores.differing_alpha == Some(0);
    let mapped = options.map.then_some(options.only.unwrap_or(Metric::Flip));
    let windowed = |metric, compute: fn(&Pair, Isa, bool) -> Errors| {
        let is_wanted = options.only.is_none_or(|only| only == metric);
        if !is_valid || !is_wanted {
            None
        } else if is_equal {
            Some(Errors { mean: 0.0, map: None })
        } else {
            let over = |backdrop| compute(&pair.over(backdrop), options.isa, mapped == Some(metric));
            // A change in alpha may show over white alone.
            let over_black = over(0.0);
            Some(if has_equal_alpha { over_black } else { over_black.or_worse(over(1.0)) })
        }
    };

    let mut windowed_map = None;
    if let Some(dissimilarity) = windowed(Metric::Ssim, ssim::dissimilarity) {
        scores.ssim = Some(1.0 - dissimilarity.mean);
        windowed_map = dissimilarity.map;
    }
    if let Some(errors) = windowed(Metric::Flip, flip::errors) {
        scores.flip = Some(errors.mean);
        windowed_map = windowed_map.or(errors.map);
    }
    let map = mapped.map(|metric| pointwise::complete_map(&pair, windowed_map, metric, &scores));
    Some(Measurement { scores, map })
}

#[cfg(test)]
mod tests;
