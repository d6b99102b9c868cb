//! The metrics that look at one pixel at a time. They all come from one pass.

use super::pair::Pair;
use super::scores::{Metric, Scores};
use crate::math::parallel;
use glam::{DVec3, Vec4};

/// Keeps the relative error finite where the reference is black.
const DARKNESS: f64 = 0.01;

#[derive(Clone, Copy, Default)]
struct Totals {
    differing: u64,
    differing_alpha: u64,
    invalid: u64,
    largest: f32,
    squares: f64,
    relative_squares: f64,
}

impl Totals {
    #[inline(always)]
    fn of_pixel(reference: Vec4, error: Vec4) -> Self {
        let color = error.truncate();
        let squares = color.as_dvec3() * color.as_dvec3();
        let reference = reference.truncate().as_dvec3();
        Self {
            differing: (error != Vec4::ZERO).into(),
            differing_alpha: (error.w != 0.0).into(),
            invalid: (!error.is_finite()).into(),
            largest: color.max_element(),
            squares: squares.element_sum(),
            relative_squares: (squares / (reference * reference + DVec3::splat(DARKNESS))).element_sum(),
        }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self {
            differing: self.differing + other.differing,
            differing_alpha: self.differing_alpha + other.differing_alpha,
            invalid: self.invalid + other.invalid,
            largest: self.largest.max(other.largest),
            squares: self.squares + other.squares,
            relative_squares: self.relative_squares + other.relative_squares,
        }
    }
}

/// The size of the difference in each channel. That of a colour is the most that it can be over any backdrop, and no
/// less than that of alpha. Equal infinities, such as a sun too bright for 16-bit floats, agree.
#[inline(always)]
fn error(pair: &Pair, reference: Vec4, test: Vec4) -> Vec4 {
    let over_black = Vec4::select(reference.cmpeq(test), Vec4::ZERO, reference - test);
    if pair.ignore_alpha || over_black.w == 0.0 || !over_black.is_finite() {
        return over_black.abs().with_w(if pair.ignore_alpha { 0.0 } else { over_black.w.abs() });
    }
    let over_white = over_black - over_black.w;
    over_black.abs().max(over_white.abs()).max(Vec4::splat(over_black.w.abs()))
}

pub(super) fn scores(pair: &Pair) -> Scores {
    let row_totals = |y| {
        let mut row = Totals::default();
        pair.visit_row(y, |_, reference, test| {
            row = row.plus(Totals::of_pixel(reference, error(pair, reference, test)))
        });
        row
    };
    let rows = parallel::map(pair.size.y as usize, 1, row_totals);
    let totals = rows.into_iter().fold(Totals::default(), Totals::plus);
    // Two images with no pixels are equal.
    let values = 3.0 * pair.size.as_dvec2().element_product().max(1.0);
    let if_valid = |score: f64| (totals.invalid == 0).then_some(score);
    Scores {
        differing_pixels: Some(totals.differing),
        differing_alpha: Some(totals.differing_alpha),
        invalid_pixels: Some(totals.invalid),
        max_error: if_valid(totals.largest.into()),
        rmse: if_valid((totals.squares / values).sqrt()),
        psnr: if_valid(10.0 * libm::log10(values / totals.squares)),
        relative_mse: if_valid(totals.relative_squares / values),
        ssim: None,
        flip: None,
    }
}

/// Marks invalid pixels on the map of SSIM or FLIP. Without such a map, it draws one of the pixels'
/// own errors, scaled to the largest.
pub(super) fn complete_map(pair: &Pair, windowed: Option<Vec<f32>>, metric: Metric, scores: &Scores) -> Vec<f32> {
    let width = pair.size.x as usize;
    let is_drawn = windowed.is_some();
    let largest = scores.max_error.unwrap_or(1.0) as f32;
    let mut map = windowed.unwrap_or_else(|| vec![0.0; width * pair.size.y as usize]);
    parallel::for_each(map.chunks_mut(width.max(1)).enumerate(), |(y, row)| {
        pair.visit_row(y, |x, reference, test| {
            let error = error(pair, reference, test);
            if !error.is_finite() {
                row[x] = 1.0;
            } else if !is_drawn && error != Vec4::ZERO {
                row[x] = if metric == Metric::DifferingPixels { 1.0 } else { error.max_element() / largest };
            }
            row[x] = row[x].clamp(0.0, 1.0);
        });
    });
    map
}
