//! Learns how much light the paths at each place go on to find, which tells where to end them.

use crate::math::Vectors;
use crate::math::lanes::LANES;
use crate::render::integrator::RecordedRay;
use crate::render::learned::Grid;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

/// Each round keeps this much of the weight of those before it, whose guides were worse.
const KEPT_SHARE: f64 = 0.6;
/// A cell leans towards the typical one as if it had this many more rays, since few rays tend to miss rare light.
const PRIOR_RAYS: f64 = 4.0;
/// A cell with fewer rays is unknown.
const LEAST_RAYS: f64 = 3.0;

#[derive(Clone)]
pub struct BrightnessTrainer {
    cells: Vec<Sums>,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    rays: f64,
    squares: f64,
}

impl BrightnessTrainer {
    pub fn new() -> Self {
        Self { cells: vec![Sums::default(); Grid::CELLS] }
    }

    #[simd]
    pub fn train<S: Simd>(&mut self, simd: S, grid: Grid, rays: &[&RecordedRay]) {
        for cell in &mut self.cells {
            *cell = Sums { rays: cell.rays * KEPT_SHARE, squares: cell.squares * KEPT_SHARE };
        }
        for rays in rays.chunks(LANES) {
            let ray = |lane: usize| rays[lane.min(rays.len() - 1)];
            let origins = Vectors::from_fn(simd, |lane| ray(lane).origin);
            let cells = grid.cells(origins, Vectors::from_fn(simd, |lane| ray(lane).normal));
            for (ray, &cell) in rays.iter().zip(cells.iter()) {
                self.cells[cell as usize].rays += 1.0;
                self.cells[cell as usize].squares += f64::from(ray.radiance).powi(2);
            }
        }
    }

    /// See `Guide::brightness`.
    pub fn brightness(&self) -> Vec<f32> {
        let lit = || self.cells.iter().filter(|cell| cell.squares > 0.0);
        let rays: f64 = lit().map(|cell| cell.rays).sum();
        let logarithms: f64 = lit().map(|cell| cell.rays * libm::log(cell.squares / cell.rays)).sum();
        let typical = if rays > 0.0 { libm::exp(logarithms / rays) } else { 1.0 };
        let brightness = |cell: &Sums| {
            let root = ((cell.squares + PRIOR_RAYS * typical) / (cell.rays + PRIOR_RAYS)).sqrt() as f32;
            root.clamp(1e-15, 1e15) * if cell.rays < LEAST_RAYS { -1.0 } else { 1.0 }
        };
        self.cells.iter().map(brightness).collect()
    }
}
