//! A scene's media, as rays read them.

use crate::scene::{Medium, VoxelGrid};
use glam::{Affine3A, Vec3, Vec3A};
use std::sync::Arc;

/// The most that a coefficient may be, so that its products stay finite.
const DENSEST: f32 = 1e18;

/// A free path is never shorter than this share of a point's distance from the origin. Rays start so far under a
/// surface, for its rounding, that a denser medium would lose their light.
const SHORTEST_FREE_PATH: f32 = 1.0 / 16384.0;
/// From this scattering on, a path is deep enough for longer steps to diffuse light alike. They double every so many.
const FIRST_LONG_STEP: u32 = 64;
const STEPS_PER_DOUBLING: u32 = 8;
const MOST_DOUBLINGS: u32 = 16;
/// Steps grow only while one absorbs less than this share of the clearest colour.
const MOST_ABSORBED: f32 = 0.1;

/// What a unit of length does to light.
#[derive(Clone, Copy)]
pub(crate) struct Coefficients {
    pub sigma_t: Vec3,
    pub sigma_s: Vec3,
    pub emission: Vec3,
}

impl Coefficients {
    /// With no colour denser than some limit. A thick body of it looks the same.
    fn thinned(self, densest: f32) -> Self {
        let scale = (densest / self.sigma_t).min(Vec3::ONE);
        Self { sigma_t: self.sigma_t * scale, sigma_s: self.sigma_s * scale, emission: self.emission * scale }
    }

    /// Those for a path that has been scattered very often, so that it comes out before its events are spent.
    /// Absorption grows as extinction falls, which leaves the distance that light diffuses as it is.
    #[cold]
    fn with_long_steps(self, depth: u32) -> Self {
        let doublings = (1 + (depth - FIRST_LONG_STEP) / STEPS_PER_DOUBLING).min(MOST_DOUBLINGS);
        let sigma_a = (self.sigma_t - self.sigma_s).max(Vec3::ZERO);
        let longest = (MOST_ABSORBED * self.sigma_s / sigma_a.max(Vec3::splat(1e-20))).max_element().sqrt();
        let factor = longest.clamp(1.0, (1 << doublings) as f32);
        let sigma_t = self.sigma_t / factor;
        Self { sigma_t, sigma_s: (sigma_t - sigma_a * factor).max(Vec3::ZERO), emission: self.emission * factor }
    }
}

/// One [`Medium`].
#[derive(Clone)]
pub(crate) struct Volume {
    pub coefficients: Coefficients,
    pub anisotropy: f32,
    pub density_grid: Option<PlacedGrid>,
    pub color_grid: Option<PlacedGrid>,
    pub emission_grid: Option<PlacedGrid>,
}

#[derive(Clone)]
pub(crate) struct PlacedGrid {
    pub voxels: Arc<VoxelGrid>,
    /// From the space of its file.
    pub to_voxels: Affine3A,
}

impl Volume {
    /// The index that stands for no medium.
    pub const VACUUM: u32 = 0;

    pub fn new(medium: &Medium) -> Self {
        let place = |voxels: &Arc<VoxelGrid>| PlacedGrid {
            voxels: Arc::clone(voxels),
            to_voxels: voxels.to_file().inverse().as_affine3a(),
        };
        let sigma_t = medium.density.min(Vec3::splat(DENSEST));
        Self {
            coefficients: Coefficients { sigma_t, sigma_s: sigma_t * medium.color, emission: medium.emission },
            anisotropy: medium.anisotropy,
            density_grid: medium.density_grid.as_ref().map(place),
            color_grid: medium.color_grid.as_ref().map(place),
            emission_grid: medium.emission_grid.as_ref().map(place),
        }
    }

    pub fn scatters(&self) -> bool {
        self.coefficients.sigma_s.max_element() > 0.0
    }

    /// Its coefficients for a ray from some point, of a path that has `depth` vertices behind it.
    #[inline(always)]
    pub fn coefficients_for(&self, origin: Vec3A, depth: u32) -> Coefficients {
        let mut coefficients = self.coefficients;
        let shortest = SHORTEST_FREE_PATH * origin.abs().max_element();
        // A grid has a limit of its own.
        if coefficients.sigma_s.max_element() * shortest > 1.0 && self.density_grid.is_none() {
            coefficients = coefficients.thinned(1.0 / shortest);
        }
        if depth >= FIRST_LONG_STEP && self.color_grid.is_none() {
            coefficients = coefficients.with_long_steps(depth);
        }
        coefficients
    }
}

impl PlacedGrid {
    /// One of the eight voxels around a point of its file's space. Three numbers in `[0, 1)` draw it by its weight,
    /// so that on average it is their blend.
    #[inline]
    pub fn draw(&self, point: Vec3A, u: Vec3A) -> Vec3 {
        self.voxels.color((self.to_voxels.transform_point3a(point) + u - 0.5).as_uvec3())
    }
}

/// Three numbers in `[0, 1)` from the bits of one hash.
#[inline(always)]
pub(crate) fn jitter(rng_bits: u32) -> Vec3A {
    Vec3A::from_array([0, 10, 20].map(|shift| (rng_bits >> shift & 1023) as f32 + 0.5)) / 1024.0
}
