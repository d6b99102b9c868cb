//! A ray as the cells of one group see it.

use crate::accel::local_ray::LocalRay;
use crate::math::Aabb;
use glam::Vec3A;

/// A hit may lie this share of the ray's way along each axis beside the ray, or an instance be entered there.
/// It covers the triangle test, the entry into an instance, and the rounding of the walks themselves.
pub(super) const THICKNESS: f32 = 20.0 * f32::EPSILON;
/// So a ray visits a cell even if it seems to leave it before it enters, by up to this factor.
pub(super) const CELL_SLACK: f32 = 1.0 + 2.0 * THICKNESS;

/// The stretch of a ray that lies in a cell.
#[derive(Clone, Copy)]
pub(super) struct RayInterval {
    pub near: f32,
    pub far: f32,
}

impl RayInterval {
    #[inline(always)]
    pub fn is_visited(self) -> bool {
        self.near <= self.far * CELL_SLACK
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct ThickRay {
    pub origin: Vec3A,
    /// One over the direction: finite, and with its signs.
    pub inverse: Vec3A,
    pub direction: Vec3A,
    pub tmin: f32,
    /// The end of the ray, or its closest hit so far.
    pub tmax: f32,
    /// Bit `n` is set where the direction is negative along axis `n`.
    pub octant: u32,
}

impl ThickRay {
    /// Takes another origin and direction, and keeps its ends.
    #[inline(always)]
    pub fn follow(&mut self, local: &LocalRay) {
        self.origin = local.origin;
        self.direction = local.direction;
        self.inverse = local.inverse_direction();
        self.octant = local.direction.is_negative_bitmask();
    }

    /// Where the ray is in a box.
    #[inline(always)]
    pub fn interval_in(&self, bounds: &Aabb) -> RayInterval {
        let low = (bounds.min - self.origin) * self.inverse;
        let high = (bounds.max - self.origin) * self.inverse;
        let near = low.min(high).max(Vec3A::splat(self.tmin)).max_element();
        let far = low.max(high).min(Vec3A::splat(self.tmax)).min_element();
        RayInterval { near, far }
    }
}
