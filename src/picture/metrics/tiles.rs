//! Filtering images tile by tile, so that the work stays in cache and no whole image of floats is ever held.
//!
//! A *plane* is one channel of a tile and its halo, with rows `STRIDE` apart. Filters and formulas run over the whole
//! of it as one flat array. What they leave in the halo means nothing, and is never read back.

use super::pair::{Pair, Scale};
use crate::math::lanes::LANES;
use crate::math::parallel;
use fearless_simd::prelude::*;
use glam::{UVec2, Vec4};

/// The largest radius of a filter.
pub(super) const HALO: usize = 10;
const STRIDE: usize = 9 * LANES;
const SIDE: usize = STRIDE - 2 * HALO;
/// Vectors that are summed side by side, to hide the latency of addition.
const UNROLL: usize = 4;

/// A part of the images.
pub(super) struct MetricTile {
    corner: UVec2,
    size: UVec2,
}

impl MetricTile {
    /// The red, green and blue planes of one image.
    #[inline(always)]
    pub fn read(&self, pair: &Pair, which: usize, scale: Scale) -> [Vec<f32>; 3] {
        // The spare row lets filters leave out a last, partial group of vectors.
        let rows = self.size.y as usize + 2 * HALO + 1;
        let mut planes = [(); 3].map(|()| vec![0.0; rows * STRIDE]);
        let corner = self.corner.as_i64vec2() - HALO as i64;
        for start in (0..rows * STRIDE).step_by(LANES) {
            let x = corner.x + (start % STRIDE) as i64;
            let y = corner.y + (start / STRIDE) as i64;
            let pixels = pair.run(which, x, y, scale);
            for (channel, plane) in planes.iter_mut().enumerate() {
                for (value, pixel) in plane[start..start + LANES].iter_mut().zip(pixels) {
                    *value = pixel.clamp(Vec4::MIN, Vec4::MAX)[channel];
                }
            }
        }
        planes
    }

    /// The rows of a plane without the halo, each with its row in the image.
    fn rows<'a>(&self, plane: &'a [f32]) -> impl Iterator<Item = (u32, &'a [f32])> {
        let rows = plane.chunks(STRIDE).skip(HALO).map(|row| &row[HALO..][..self.size.x as usize]);
        (self.corner.y..self.corner.y + self.size.y).zip(rows)
    }

    /// The sum of a plane over the pixels of the image from `min` up to, but not including, `max`.
    fn sum_within(&self, plane: &[f32], min: UVec2, max: UVec2) -> f64 {
        let column = |x: u32| x.saturating_sub(self.corner.x).min(self.size.x) as usize;
        let sum_of_row = |row: &[f32]| row[column(min.x)..column(max.x)].iter().copied().map(f64::from).sum::<f64>();
        let counted = self.rows(plane).filter(|(y, _)| (min.y..max.y).contains(y));
        counted.map(|(_, row)| sum_of_row(row)).sum()
    }
}

/// A metric's errors over a whole image.
pub(super) struct Errors {
    pub mean: f64,
    pub map: Option<Vec<f32>>,
}

impl Errors {
    pub fn or_worse(self, other: Self) -> Self {
        if other.mean > self.mean { other } else { self }
    }
}

struct TileErrors {
    sum: f64,
    /// Empty unless a map is wanted.
    plane: Vec<f32>,
}

/// Computes a plane of errors for each tile, on all cores. The mean leaves out a `border` of pixels on every side.
pub(super) fn pool(
    size: UVec2,
    border: UVec2,
    keep_map: bool,
    errors: &(dyn Fn(&MetricTile) -> Vec<f32> + Sync),
) -> Errors {
    let mut tiles = Vec::new();
    for y in (0..size.y).step_by(SIDE) {
        for x in (0..size.x).step_by(SIDE) {
            let corner = UVec2::new(x, y);
            tiles.push(MetricTile { corner, size: (size - corner).min(UVec2::splat(SIDE as u32)) });
        }
    }
    let measured = parallel::map_slice(&tiles, 1, |tile| {
        let plane = errors(tile);
        let sum = tile.sum_within(&plane, border, size - border);
        TileErrors { sum, plane: if keep_map { plane } else { Vec::new() } }
    });
    let sum: f64 = measured.iter().map(|errors| errors.sum).sum();
    let mean = sum / (size - 2 * border).as_dvec2().element_product();
    Errors { mean, map: keep_map.then(|| join_planes(size, &tiles, measured)) }
}

fn join_planes(size: UVec2, tiles: &[MetricTile], measured: Vec<TileErrors>) -> Vec<f32> {
    let width = size.x as usize;
    let mut map = vec![0.0; width * size.y as usize];
    for (tile, errors) in tiles.iter().zip(measured) {
        for (y, row) in tile.rows(&errors.plane) {
            map[y as usize * width + tile.corner.x as usize..][..row.len()].copy_from_slice(row);
        }
    }
    map
}

/// The way that a filter runs, as the distance between its taps.
#[derive(Clone, Copy)]
pub(super) enum Along {
    Rows = 1,
    Columns = STRIDE as isize,
}

/// A plane, filtered one way with an odd number of weights.
#[inline(always)]
pub(super) fn filter<S: Simd, V: SimdFloat<S>>(
    simd: S,
    plane: &[V::Element],
    weights: &[V::Element],
    along: Along,
) -> Vec<V::Element>
where
    V::Element: Default,
{
    let step = along as usize;
    let group = UNROLL * V::LEN;
    let reach = weights.len() / 2 * step;
    let mut filtered = vec![V::Element::default(); plane.len()];
    for (index, target) in filtered[reach..plane.len() - reach].chunks_exact_mut(group).enumerate() {
        let mut sums = [V::splat(simd, V::Element::default()); UNROLL];
        for (tap, &weight) in weights.iter().enumerate() {
            let source = &plane[index * group + tap * step..][..group];
            for (part, sum) in sums.iter_mut().enumerate() {
                *sum += V::from_slice(simd, &source[part * V::LEN..][..V::LEN]) * weight;
            }
        }
        for (part, sum) in sums.iter().enumerate() {
            sum.store_slice(&mut target[part * V::LEN..][..V::LEN]);
        }
    }
    filtered
}

/// One weight of a filter.
pub(super) struct Tap {
    /// In pixels from the centre.
    pub offset: f64,
    pub weight: f64,
}

/// A Gaussian of height 1, at whole distances from its centre.
pub(super) fn gaussian(sigma: f64, radius: usize) -> impl Iterator<Item = Tap> + Clone {
    let offsets = (0..=2 * radius).map(move |tap| tap as f64 - radius as f64);
    offsets.map(move |offset| Tap { offset, weight: libm::exp(-0.5 * offset * offset / (sigma * sigma)) })
}

/// Weights, scaled so that the positive ones add up to 1 and the negative ones to -1.
pub(super) fn normalized(weights: impl Iterator<Item = f64> + Clone) -> impl Iterator<Item = f64> {
    let total = |sign: f64| weights.clone().map(|weight| (weight * sign).max(0.0)).sum::<f64>();
    let positive = total(1.0);
    let negative = total(-1.0);
    weights.map(move |weight| weight / if weight < 0.0 { negative } else { positive })
}
