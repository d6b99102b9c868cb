//! FLIP (Andersson et al. 2020) and HDR-FLIP (2021): the difference that a viewer sees between alternating images.
//!
//! Each image is blurred as the eye blurs it, and its edges and points are found. The error is the distance between
//! the blurred colours, raised where the edges or points differ. HDR-FLIP takes the largest over several exposures.

use super::pair::{Pair, Scale};
use super::tiles::{self, Along, Errors, HALO, MetricTile};
use crate::math::lanes::{Floats, LANES, exp, ln, only};
use crate::math::{Isa, Matrices, Vectors, parallel, with_simd};
use crate::picture::color::luminance;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Mat3, Vec3};
use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::{PI, SQRT_2};

/// A 4K screen, as far from the eye as it is wide.
const PIXELS_PER_DEGREE: f64 = 3840.0 * PI / 180.0;
/// From linear Rec. 709 to XYZ, scaled so that white is (1, 1, 1).
const TO_XYZ: Mat3 = Mat3::from_cols_array(&[
    0.433_895_4,
    0.212_636_8,
    0.017_752_4,
    0.376_242_4,
    0.715_183,
    0.109_465_6,
    0.189_862_2,
    0.072_180_2,
    0.872_782,
]);
/// The ACES curve as a ratio of two quadratics, with coefficients from the square down.
const ACES: [[f32; 3]; 2] = [[0.9036, 0.018, 0.0], [0.8748, 0.354, 0.14]];

pub(super) fn errors(pair: &Pair, isa: Isa, keep_map: bool) -> Errors {
    let filters = Filters::new();
    let gains: Vec<_> = if pair.is_hdr { exposures(pair).map(Some).collect() } else { vec![None] };
    let in_tile = |tile: &MetricTile| with_simd!(isa, simd => in_tile(simd, pair, tile, &filters, &gains));
    tiles::pool(pair.size, glam::UVec2::ZERO, keep_map, &in_tile)
}

/// Gains about a stop apart: from the one that shows the reference's brightest pixel at 0.85, to the one that so shows
/// its median.
fn exposures(pair: &Pair) -> impl Iterator<Item = f32> {
    let width = pair.size.x as usize;
    let mut luminances = vec![0.0; width * pair.size.y as usize];
    parallel::for_each(luminances.chunks_mut(width).enumerate(), |(y, row)| {
        pair.visit_row(y, |x, reference, _| row[x] = luminance(reference.truncate()));
    });
    let brightest = luminances.iter().copied().filter(|value| value.is_finite()).fold(f32::EPSILON, f32::max);
    let middle = luminances.len() / 2;
    let median = luminances.select_nth_unstable_by(middle, f32::total_cmp).1.max(f32::EPSILON).min(brightest);

    let [a, b, c] = [0, 1, 2].map(|power| ACES[0][power] - 0.85 * ACES[1][power]);
    let shown_at_85_percent = (-b + (b * b - 4.0 * a * c).sqrt()) / (2.0 * a);
    let first = libm::log2f(shown_at_85_percent / brightest);
    let last = libm::log2f(shown_at_85_percent / median);
    let count = (last - first).ceil().max(2.0);
    (0..count as u32).map(move |index| libm::exp2f(first + (last - first) * index as f32 / (count - 1.0)))
}

/// The weights of filters along one axis.
struct Filters {
    /// The eye's blur in brightness and in red against green, and its two blurs in blue against yellow.
    blurs: [Vec<f32>; 4],
    /// The share of the first of those two.
    wide_blue_share: f32,
    /// A Gaussian, and its first and second derivatives.
    smooth: Vec<f32>,
    edge: Vec<f32>,
    point: Vec<f32>,
}

impl Filters {
    fn new() -> Self {
        let weights = |sigma: f64, radius: f64, shape: &dyn Fn(f64) -> f64| {
            let taps = tiles::gaussian(sigma, HALO.min(radius.ceil() as usize));
            let shaped = taps.map(|tap| shape(tap.offset / sigma) * tap.weight);
            tiles::normalized(shaped).map(|weight| weight as f32).collect()
        };
        // The paper gives each blur as a * sqrt(π / b) * exp(-π² x² / b), with x in degrees.
        let sigma = |b: f64| b.sqrt() / (SQRT_2 * PI) * PIXELS_PER_DEGREE;
        let blurs = [0.0047, 0.0053, 0.04, 0.025].map(|b| weights(sigma(b), 5.5 * sigma(b), &|_| 1.0));
        let volume = |a: f64, b: f64| {
            let area: f64 = tiles::gaussian(sigma(b), HALO).map(|tap| tap.weight).sum();
            a / b.sqrt() * area * area
        };
        let wide = volume(34.1, 0.04);
        let narrow = volume(13.5, 0.025);
        let feature_sigma = 0.5 * 0.082 * PIXELS_PER_DEGREE;
        let feature = |shape: &dyn Fn(f64) -> f64| weights(feature_sigma, 3.0 * feature_sigma, shape);
        Self {
            blurs,
            wide_blue_share: (wide / (wide + narrow)) as f32,
            smooth: feature(&|_| 1.0),
            edge: feature(&|x| -x),
            point: feature(&|x| x * x - 1.0),
        }
    }
}

/// What the eye makes of one image, as planes.
struct Perceived {
    /// One for each of [`Filters::blurs`].
    blurred: [Vec<f32>; 4],
    /// The responses along the two axes.
    edges: [Vec<f32>; 2],
    points: [Vec<f32>; 2],
}

#[simd]
fn in_tile<S: Simd>(simd: S, pair: &Pair, tile: &MetricTile, filters: &Filters, gains: &[Option<f32>]) -> Vec<f32> {
    let images = [tile.read(pair, Pair::REFERENCE, Scale::Linear), tile.read(pair, Pair::TEST, Scale::Linear)];
    let to_xyz = Matrices::splat(simd, &TO_XYZ);
    let to_rgb = Matrices::splat(simd, &TO_XYZ.inverse());
    let green = Vectors::splat(simd, Vec3::Y);
    let blue = Vectors::splat(simd, Vec3::Z);
    let farthest = color_distance(hunt_lab(to_xyz.transform(green)), hunt_lab(to_xyz.transform(blue)));
    let mut errors = vec![0.0; images[0][0].len()];
    for &gain in gains {
        let reference = perceive(simd, &images[0], gain, filters);
        let test = perceive(simd, &images[1], gain, filters);
        for (index, worst) in errors.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let at = index * LANES;
            let reference_color = hunt_lab(to_xyz.transform(blurred_rgb(simd, &reference, at, filters, &to_rgb)));
            let test_color = hunt_lab(to_xyz.transform(blurred_rgb(simd, &test, at, filters, &to_rgb)));
            // The nearest 40% of distances take up 95% of the scale.
            let distance = color_distance(reference_color, test_color) / farthest;
            let color = (distance * (0.95 / 0.4)).min((distance - 0.4) * (0.05 / 0.6) + 0.95);
            let edges = strength(simd, &reference.edges, at) - strength(simd, &test.edges, at);
            let points = strength(simd, &reference.points, at) - strength(simd, &test.points, at);
            let feature = (edges.abs().max(points.abs()) * FRAC_1_SQRT_2).sqrt();
            power(color, 1.0 - feature).max(Floats::from_slice(simd, worst)).store_slice(worst);
        }
    }
    errors
}

/// `gain` is the exposure of an HDR image.
#[simd]
fn perceive<S: Simd>(simd: S, rgb: &[Vec<f32>; 3], gain: Option<f32>, filters: &Filters) -> Perceived {
    let to_xyz = Matrices::splat(simd, &TO_XYZ);
    let [mut brightness, mut red_green, mut blue_yellow] = [(); 3].map(|()| vec![0.0; rgb[0].len()]);
    for at in (0..brightness.len()).step_by(LANES) {
        let r = load(simd, &rgb[0], at);
        let g = load(simd, &rgb[1], at);
        let b = load(simd, &rgb[2], at);
        let Vectors { x, y, z } = to_xyz.transform(match gain {
            Some(gain) => Vectors::new(aces(r * gain), aces(g * gain), aces(b * gain)),
            None => Vectors::new(r, g, b),
        });
        y.store_slice(&mut brightness[at..at + LANES]);
        (x - y).store_slice(&mut red_green[at..at + LANES]);
        (y - z).store_slice(&mut blue_yellow[at..at + LANES]);
    }
    let Filters { blurs, smooth, edge, point, .. } = filters;
    let both_ways = |plane: &[f32], rows: &[f32], columns: &[f32]| {
        filter(simd, &filter(simd, plane, rows, Along::Rows), columns, Along::Columns)
    };
    let opponents = [&brightness, &red_green, &blue_yellow, &blue_yellow];
    let smoothed = filter(simd, &brightness, smooth, Along::Rows);
    let [edges, points] = [edge, point]
        .map(|feature| [both_ways(&brightness, feature, smooth), filter(simd, &smoothed, feature, Along::Columns)]);
    Perceived { blurred: std::array::from_fn(|n| both_ways(opponents[n], &blurs[n], &blurs[n])), edges, points }
}

#[simd]
fn filter<S: Simd>(simd: S, plane: &[f32], weights: &[f32], along: Along) -> Vec<f32> {
    tiles::filter::<S, Floats<S>>(simd, plane, weights, along)
}

#[inline(always)]
fn load<S: Simd>(simd: S, plane: &[f32], at: usize) -> Floats<S> {
    Floats::from_slice(simd, &plane[at..at + LANES])
}

#[inline(always)]
fn saturate<S: Simd>(value: Floats<S>) -> Floats<S> {
    value.max(0.0).min(1.0)
}

#[inline(always)]
fn power<S: Simd>(base: Floats<S>, exponent: Floats<S>) -> Floats<S> {
    only(base.simd_ge(f32::MIN_POSITIVE), exp(ln(base) * exponent))
}

#[inline(always)]
fn aces<S: Simd>(exposed: Floats<S>) -> Floats<S> {
    // The curve is past 1 long before this, and the squares stay finite.
    let x = exposed.max(-1e6).min(1e6);
    let [above, below] = ACES;
    saturate(((x * above[0] + above[1]) * x + above[2]) / ((x * below[0] + below[1]) * x + below[2]))
}

#[inline(always)]
fn strength<S: Simd>(simd: S, responses: &[Vec<f32>; 2], at: usize) -> Floats<S> {
    let x = load(simd, &responses[0], at);
    let y = load(simd, &responses[1], at);
    (x * x + y * y).sqrt()
}

/// The blurred colour, brought back within what a screen can show.
#[inline(always)]
fn blurred_rgb<S: Simd>(simd: S, image: &Perceived, at: usize, filters: &Filters, to_rgb: &Matrices<S>) -> Vectors<S> {
    let [brightness, red_green, wide, narrow] = &image.blurred;
    let y = load(simd, brightness, at);
    let share = filters.wide_blue_share;
    let blue_yellow = load(simd, wide, at) * share + load(simd, narrow, at) * (1.0 - share);
    let rgb = to_rgb.transform(Vectors::new(y + load(simd, red_green, at), y, y - blue_yellow));
    Vectors::new(saturate(rgb.x), saturate(rgb.y), saturate(rgb.z))
}

/// CIELAB, with less colour where it is dark (the Hunt effect).
#[inline(always)]
fn hunt_lab<S: Simd>(xyz: Vectors<S>) -> Vectors<S> {
    let x = lab_curve(xyz.x);
    let y = lab_curve(xyz.y);
    let z = lab_curve(xyz.z);
    let lightness = y * 116.0 - 16.0;
    Vectors::new(lightness, (x - y) * 5.0 * lightness, (y - z) * 2.0 * lightness)
}

#[inline(always)]
fn lab_curve<S: Simd>(value: Floats<S>) -> Floats<S> {
    const KNEE: f32 = 6.0 / 29.0;
    let straight = value * (1.0 / (3.0 * KNEE * KNEE)) + 4.0 / 29.0;
    value.simd_gt(KNEE * KNEE * KNEE).select(exp(ln(value) * (1.0 / 3.0)), straight)
}

/// The HyAB distance, compressed.
#[inline(always)]
fn color_distance<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Floats<S> {
    let Vectors { x: lightness, y: red_green, z: blue_yellow } = a - b;
    let distance = lightness.abs() + (red_green * red_green + blue_yellow * blue_yellow).sqrt();
    power(distance, Floats::splat(distance.simd, 0.7))
}
