//! A plane as a node stores it.

use crate::math::Plane;
use glam::Vec3;

/// Its high side is the one that the normal points to.
#[derive(Clone, Copy)]
pub(super) struct SplitPlane {
    pub normal: Vec3,
    pub offset: f32,
    /// Where fragments go that lie in the plane. Rays are thick, so one side is enough.
    pub planar_go_high: bool,
}

impl SplitPlane {
    pub fn across(axis: usize, position: f32, planar_go_high: bool) -> Self {
        Self { normal: Vec3::AXES[axis], offset: position, planar_go_high }
    }

    /// `None` if it is oblique.
    pub fn axis(&self) -> Option<usize> {
        Vec3::AXES.iter().position(|&axis| axis == self.normal)
    }

    pub fn plane(&self) -> Plane {
        Plane { normal: self.normal.as_dvec3(), offset: self.offset.into() }
    }
}
