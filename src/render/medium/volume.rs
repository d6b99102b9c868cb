//! A scene's media, as rays read them.

use super::coefficients::Coefficients;
use crate::scene::{Medium, VoxelGrid};
use glam::{Affine3A, Vec3, Vec3A};
use std::sync::Arc;

/// The most that a coefficient may be, so that its products stay finite.
const DENSEST: f32 = 1e18;

/// One [`Medium`].
#[derive(Clone)]
pub(crate) struct Volume {
    pub coefficients: Coefficients,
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
            coefficients: Coefficients {
                sigma_t,
                sigma_s: sigma_t * medium.color,
                emission: medium.emission,
                anisotropy: medium.anisotropy,
            },
            density_grid: medium.density_grid.as_ref().map(place),
            color_grid: medium.color_grid.as_ref().map(place),
            emission_grid: medium.emission_grid.as_ref().map(place),
        }
    }

    pub fn scatters(&self) -> bool {
        self.coefficients.sigma_s.max_element() > 0.0
    }

    /// Its coefficients for a ray from some point, in a body of some thickness, with `depth` vertices behind it.
    #[inline(always)]
    pub fn coefficients_for(&self, origin: Vec3A, thickness: f32, depth: u32) -> Coefficients {
        let mut coefficients = self.coefficients;
        // A grid has a limit of its own.
        if self.density_grid.is_none() {
            coefficients = coefficients.resolved_at(origin, thickness);
        }
        if self.color_grid.is_none() {
            let largest = self.density_grid.as_ref().map_or(1.0, |grid| grid.voxels.largest());
            coefficients = coefficients.after(depth, thickness * largest);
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
