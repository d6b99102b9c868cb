//! How much light at each place matters to the picture.

use super::camera_paths::CameraPaths;
use crate::math::as_key;
use crate::render::camera::RayGenerator;
use crate::render::learned::Landing;
use foldhash::HashMap;
use glam::Vec3;
use std::f32::consts::PI;

/// A cell that the camera sees is met by about this many pilot paths.
const PATHS_PER_CELL: f32 = 16.0;
/// The share of the picture that light from all other places makes up, by reflection.
const INDIRECT_SHARE: f32 = 0.5;
/// The density of photons is estimated from at most this many.
const MOST_COUNTED: usize = 1 << 14;

type CellKey = [u32; 4];

/// The cells in space that the camera sees, itself or by way of glass and mirrors.
#[derive(Clone)]
pub struct ViewImportance {
    /// The longest that a cell's side is, in pixels.
    pixels_across: f32,
    /// The share of the picture that each takes up.
    shares: HashMap<CellKey, f32>,
}

impl ViewImportance {
    pub fn new(camera: &RayGenerator, paths: &CameraPaths) -> Self {
        let pixels_per_path = camera.size().element_product() / paths.count as f32;
        let pixels_across = (2.0 * PATHS_PER_CELL * pixels_per_path).sqrt().max(8.0);
        let mut view = Self { pixels_across, shares: HashMap::default() };
        for ray in paths.rays.iter().filter(|ray| ray.is_seen && ray.length.is_finite()) {
            let (key, _) = view.cell(camera, ray.origin + ray.direction * ray.length);
            *view.shares.entry(key).or_default() += 1.0 / paths.count as f32;
        }
        view
    }

    /// The cell of a point, and its side.
    fn cell(&self, camera: &RayGenerator, position: Vec3) -> (CellKey, f32) {
        let side = libm::exp2f(libm::log2f(camera.footprint(position) * self.pixels_across).floor());
        // The offset keeps the floors of tidy models off the borders.
        (as_key((position / side + 0.381).floor().extend(side).to_array()), side)
    }

    /// The irradiance that a photon adds to the picture, in the mean over its pixels.
    pub fn worth(&self, camera: &RayGenerator, landing: &Landing) -> f32 {
        let (key, side) = self.cell(camera, landing.site.position);
        let seen = self.shares.get(&key).map_or(0.0, |share| share / side / side);
        let distance = landing.site.position.distance(camera.position()).max(side);
        landing.flux() * (seen + INDIRECT_SHARE / (4.0 * PI * distance) / distance)
    }

    /// How many photons land in a pixel's footprint, in the mean over the light that the camera sees of them.
    pub fn photons_per_pixel(&self, camera: &RayGenerator, landings: &[Landing]) -> f32 {
        let stride = landings.len().div_ceil(MOST_COUNTED).max(1);
        let is_seen = |landing: &&Landing| self.shares.contains_key(&self.cell(camera, landing.site.position).0);
        let seen: Vec<&Landing> = landings.iter().step_by(stride).filter(is_seen).collect();
        let mut counts: HashMap<CellKey, usize> = HashMap::default();
        for landing in &seen {
            *counts.entry(self.cell(camera, landing.site.position).0).or_default() += stride;
        }
        let mut total = 0.0;
        let mut weighted = 0.0;
        for landing in seen {
            let (key, side) = self.cell(camera, landing.site.position);
            let pixels_across = side / camera.footprint(landing.site.position);
            let worth = f64::from(self.worth(camera, landing));
            total += worth;
            weighted += worth * f64::from(counts[&key] as f32 / (pixels_across * pixels_across));
        }
        if total > 0.0 { (weighted / total) as f32 } else { 0.0 }
    }
}
