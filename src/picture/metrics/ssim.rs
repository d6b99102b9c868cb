//! Structural similarity (Wang, Bovik, Sheikh and Simoncelli 2004), with a Gaussian window and a range of 1.
//!
//! It is written in terms of the sum and the difference of the two images, which takes four blurs where the usual
//! form takes five, and gives exactly 1 where they agree. Variances are small differences of large squares, and
//! lamps are thousands of times brighter than 1, so the work is in `f64`.

use super::pair::{Pair, Scale};
use super::tiles::{self, Along, Errors, MetricTile};
use crate::math::{Isa, with_simd};
use fearless_simd::{f64x8, prelude::*};
use fearless_simd_macros::simd;

const SIGMA: f64 = 1.5;
const RADIUS: u32 = 5;
/// Steadies the ratio of means where the images are dark.
const C1: f64 = 0.01 * 0.01;
/// Steadies the ratio of variances where they are flat.
const C2: f64 = 0.03 * 0.03;

/// One less the SSIM, averaged over red, green and blue.
pub(super) fn dissimilarity(pair: &Pair, isa: Isa, keep_map: bool) -> Errors {
    let window: Vec<_> = tiles::normalized(tiles::gaussian(SIGMA, RADIUS as usize).map(|tap| tap.weight)).collect();
    // Only windows that lie wholly inside the image count, unless it is too small to hold one.
    let border = pair.size.map(|pixels| if pixels > 2 * RADIUS { RADIUS } else { 0 });
    tiles::pool(pair.size, border, keep_map, &|tile| with_simd!(isa, simd => in_tile(simd, pair, tile, &window)))
}

#[simd]
fn in_tile<S: Simd>(simd: S, pair: &Pair, tile: &MetricTile, window: &[f64]) -> Vec<f32> {
    let reference = tile.read(pair, Pair::REFERENCE, Scale::Common);
    let test = tile.read(pair, Pair::TEST, Scale::Common);
    let mut errors = vec![0.0; reference[0].len()];
    for (reference, test) in reference.iter().zip(&test) {
        let [sum_mean, sum_square] = local_moments(simd, reference, test, 1.0, window);
        let [gap_mean, gap_square] = local_moments(simd, reference, test, -1.0, window);
        let sums = sum_mean.iter().zip(&sum_square);
        let gaps = gap_mean.iter().zip(&gap_square);
        for (error, ((sum_mean, sum_square), (gap_mean, gap_square))) in errors.iter_mut().zip(sums.zip(gaps)) {
            let sum = sum_mean * sum_mean;
            let gap = gap_mean * gap_mean;
            let sum_variance = (sum_square - sum).max(0.0);
            let gap_variance = (gap_square - gap).max(0.0);
            let luminance = sum + 2.0 * C1;
            let structure = sum_variance + 2.0 * C2;
            let similarity =
                ((luminance - gap) * (structure - gap_variance)) / ((luminance + gap) * (structure + gap_variance));
            *error += ((1.0 - similarity) * (1.0 / 3.0)) as f32;
        }
    }
    errors
}

/// The windowed means of `a + sign * b` and of its square.
#[simd]
fn local_moments<S: Simd>(simd: S, a: &[f32], b: &[f32], sign: f64, window: &[f64]) -> [Vec<f64>; 2] {
    let mut planes = [vec![0.0; a.len()], vec![0.0; a.len()]];
    let [values, squares] = &mut planes;
    for ((value, square), (&a, &b)) in values.iter_mut().zip(squares).zip(a.iter().zip(b)) {
        *value = f64::from(a) + sign * f64::from(b);
        *square = *value * *value;
    }
    for plane in &mut planes {
        for along in [Along::Rows, Along::Columns] {
            *plane = tiles::filter::<S, f64x8<S>>(simd, plane, window, along);
        }
    }
    planes
}
