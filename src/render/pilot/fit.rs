//! Fits the guide to weighted rays, by expectation maximisation.
//!
//! What is hidden is which target a ray was aimed at, or else the BSDF, and at which point along the ray.

use crate::math::Vectors;
use crate::math::lanes::{Floats, Ints, LANES, first_lanes, ln, only};
use crate::math::record::{Record, record};
use crate::render::learned::{Grid, Guide, TARGETS, Target};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DMat3, DVec3, Vec3};

/// A cell's pmfs lean towards those of the whole scene, as if it had this many more rays.
const PRIOR_RAYS: f32 = 8.0;
/// The least and the most that a target spreads along any axis, in cells.
const LEAST_SPREAD: f64 = 0.02;
const MOST_SPREAD: f64 = 100.0;
/// A target's shape leans towards the one that it had, as if it had this many more rays.
const PRIOR_SHAPE_RAYS: f64 = 4.0;

record! {
    pub struct TrainingRay / TrainingRayLanes {
        origin: Vec3,
        direction: Vec3,
        /// Of the surface that it leaves.
        normal: Vec3,
        cells_long: f32,
        bsdf_pdf: f32,
        /// The light that it has led to.
        weight: f32,
    }
}

/// Sixteen rays, and what the guide makes of them.
struct Expectation<S: Simd> {
    /// In the grid's units.
    origin: Vectors<S>,
    direction: Vectors<S>,
    cells: Ints<S>,
    /// 0 in the lanes that hold no ray.
    weight: Floats<S>,
    bsdf_pdf: Floats<S>,
    /// The terms of the mixture's pdf.
    of_targets: [Floats<S>; TARGETS],
    of_bsdf: Floats<S>,
    pdf: Floats<S>,
}

#[simd]
fn expect<S: Simd>(simd: S, guide: &Guide, rays: &[TrainingRay]) -> Expectation<S> {
    let lanes = TrainingRay::gather(simd, |lane| &rays[lane.min(rays.len() - 1)]);
    let origin = guide.grid.scaled(lanes.origin);
    let cells = guide.grid.cells(lanes.origin, lanes.normal);
    let mut of_targets = guide.pmfs_of(cells);
    let mut bsdf_pmf = Floats::splat(simd, 1.0);
    let mut pdf = Floats::splat(simd, 0.0);
    for (term, target) in of_targets.iter_mut().zip(&guide.targets) {
        bsdf_pmf -= *term;
        *term *= target.see(origin, lanes.direction).pdf;
        pdf += *term;
    }
    let of_bsdf = bsdf_pmf.max(0.01) * lanes.bsdf_pdf;
    let pdf = pdf + of_bsdf;
    let weight = only(first_lanes(simd, rays.len()) & pdf.simd_gt(1e-20) & pdf.simd_lt(1e20), lanes.weight);
    Expectation {
        origin,
        direction: lanes.direction,
        cells,
        weight,
        bsdf_pdf: lanes.bsdf_pdf,
        of_targets,
        of_bsdf,
        pdf,
    }
}

/// For each ray, the chance that the BSDF drew it.
#[simd]
pub fn bsdf_shares<S: Simd>(simd: S, guide: &Guide, rays: &[TrainingRay]) -> Vec<f32> {
    let mut shares = Vec::with_capacity(rays.len());
    for rays in rays.chunks(LANES) {
        let found = expect(simd, guide, rays);
        shares.extend(&only(found.weight.simd_gt(0.0), found.of_bsdf / found.pdf).as_slice()[..rays.len()]);
    }
    shares
}

/// The weighted sum of the logarithm of the guide's pdf over the BSDF's.
#[simd]
pub fn log_likelihood_ratio<S: Simd>(simd: S, guide: &Guide, rays: &[TrainingRay]) -> f32 {
    let mut sums = Floats::splat(simd, 0.0);
    for rays in rays.chunks(LANES) {
        let found = expect(simd, guide, rays);
        sums += only(found.weight.simd_gt(0.0), found.weight * ln((found.pdf / found.bsdf_pdf).min(1e6)));
    }
    sums.iter().sum()
}

/// Sums over the points that rays were aimed at, in the space where their target is a standard Gaussian.
#[derive(Clone, Copy)]
struct Moments<S: Simd> {
    weight: Floats<S>,
    first: Vectors<S>,
    /// The columns of the outer product.
    second: [Vectors<S>; 3],
}

/// One iteration. Returns each target's part of the log-likelihood ratio, per unit of weight.
#[simd]
pub fn improve<S: Simd>(simd: S, guide: &mut Guide, rays: &[TrainingRay]) -> [f32; TARGETS] {
    let zero = Vectors::splat(simd, Vec3::ZERO);
    let mut moments = [Moments { weight: zero.x, first: zero, second: [zero; 3] }; TARGETS];
    let mut gains = [zero.x; TARGETS];
    let mut cells = vec![CellSums::default(); Grid::CELLS];
    for rays in rays.chunks(LANES) {
        let found = expect(simd, guide, rays);
        let per_pdf = only(found.weight.simd_gt(0.0), found.weight / found.pdf);
        let mut weights = found.of_targets;
        for ((weight, target), moments) in weights.iter_mut().zip(&guide.targets).zip(&mut moments) {
            let is_counted = (*weight * per_pdf).simd_gt(1e-6 * found.weight);
            *weight = only(is_counted, *weight * per_pdf);
            // Along the line, the point has the density of t² times a Gaussian about the nearest point.
            let line = target.see(found.origin, found.direction);
            let squared = line.distance * line.distance;
            let mean = 2.0 * line.distance / (1.0 + squared);
            let variance = (squared + 3.0) / (1.0 + squared) - mean * mean;
            let point = (line.nearest + line.direction * mean).only(is_counted);
            let along = (line.direction * variance).only(is_counted);
            let direction = line.direction.only(is_counted);
            moments.weight += *weight;
            moments.first = moments.first + point * *weight;
            let axes = [(point.x, along.x), (point.y, along.y), (point.z, along.z)];
            for (column, (at, spread)) in moments.second.iter_mut().zip(axes) {
                *column = *column + (point * at + direction * spread) * *weight;
            }
        }
        let log_ratio = ln((found.pdf / found.bsdf_pdf).max_precise(1.0).min(1e6));
        for (gain, &weight) in gains.iter_mut().zip(&weights) {
            *gain += weight * log_ratio;
        }
        for lane in 0..rays.len() {
            let cell = &mut cells[found.cells[lane] as usize];
            cell.total += found.weight[lane];
            for (sum, weight) in cell.of_targets.iter_mut().zip(&weights) {
                *sum += weight[lane];
            }
        }
    }

    let total: f32 = cells.iter().map(|cell| cell.total).sum();
    let per_ray = (total / rays.len() as f32).max(f32::MIN_POSITIVE);
    let sum = |lanes: Floats<S>| lanes.iter().copied().map(f64::from).sum::<f64>();
    let sums = |lanes: Vectors<S>| DVec3::new(sum(lanes.x), sum(lanes.y), sum(lanes.z));
    let mut shares = [0.0; TARGETS];
    for ((target, moments), share) in guide.targets.iter_mut().zip(moments).zip(&mut shares) {
        let [x, y, z] = moments.second;
        let second = DMat3::from_cols(sums(x), sums(y), sums(z));
        let prior = PRIOR_SHAPE_RAYS * f64::from(per_ray);
        *target = refitted(target, sum(moments.weight) + prior, sums(moments.first), second + DMat3::IDENTITY * prior);
        *share = sum(moments.weight) as f32 / total.max(f32::MIN_POSITIVE);
    }
    set_pmfs(guide, &cells, &shares, PRIOR_RAYS * per_ray);
    gains.map(|gain| sum(gain) as f32 / total.max(f32::MIN_POSITIVE))
}

#[derive(Clone, Copy, Default)]
struct CellSums {
    total: f32,
    of_targets: [f32; TARGETS],
}

fn set_pmfs(guide: &mut Guide, cells: &[CellSums], shares: &[f32; TARGETS], prior: f32) {
    for (pmfs, cell) in guide.pmfs.iter_mut().zip(cells) {
        *pmfs = std::array::from_fn(|target| (cell.of_targets[target] + prior * shares[target]) / (cell.total + prior));
    }
}

/// The Gaussian that has some moments in the whitened space of another. If they make none, the other stays.
fn refitted(old: &Target, weight: f64, first: DVec3, second: DMat3) -> Target {
    let mean = first / weight;
    let whitened = second / weight - DMat3::from_cols(mean * mean.x, mean * mean.y, mean * mean.z);
    let spread = old.spread().as_dmat3();
    let covariance = spread * whitened * spread.transpose();
    // Adding the floor in every iteration would make it grow, so only what is missing is added.
    let floor =
        (LEAST_SPREAD * LEAST_SPREAD - 1.0 / trace(&covariance.inverse())).clamp(0.0, LEAST_SPREAD * LEAST_SPREAD);
    let center = old.center().as_dvec3() + spread * mean;
    let spread = cholesky(&(covariance + DMat3::IDENTITY * floor));
    let is_sound = spread.is_finite() && center.is_finite() && trace(&covariance) < MOST_SPREAD * MOST_SPREAD;
    if is_sound { Target::new(center.as_vec3(), spread.as_mat3()) } else { *old }
}

fn trace(matrix: &DMat3) -> f64 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

/// The lower triangular root of a positive definite matrix.
fn cholesky(matrix: &DMat3) -> DMat3 {
    let x = matrix.x_axis / matrix.x_axis.x.sqrt();
    let rest = (matrix.y_axis - x * x.y).with_x(0.0);
    let y = rest / rest.y.sqrt();
    let z = DVec3::Z * (matrix.z_axis.z - x.z * x.z - y.z * y.z).sqrt();
    DMat3::from_cols(x, y, z)
}
