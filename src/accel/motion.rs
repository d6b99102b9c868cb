//! The way into an instance that moves.

use crate::math::{Aabb, Track};
use glam::{Mat3A, Vec3A};

/// What moves an instance, and what it holds.
#[derive(Clone)]
pub(crate) struct Motion {
    pub(super) track: Track,
    /// In its own space, with room for the rounding of a slab test.
    pub(super) contents: Aabb,
}

impl Motion {
    /// The origin and the direction of a ray in the instance's space, at a time of the shutter.
    #[inline(always)]
    pub(super) fn enter(&self, origin: Vec3A, direction: Vec3A, time: f32) -> [Vec3A; 2] {
        let to_parent = self.track.at(time).as_affine3a();
        // At a size of 1, the determinant neither overflows nor vanishes.
        let sizes = to_parent.x_axis.abs().max(to_parent.y_axis.abs()).max(to_parent.z_axis.abs());
        let shrink = sizes.max_element().recip();
        let [x, y, z] = [to_parent.x_axis, to_parent.y_axis, to_parent.z_axis].map(|axis| axis * shrink);
        let rows = [y.cross(z), z.cross(x), x.cross(y)];
        let inverse = Mat3A::from_cols(rows[0], rows[1], rows[2]).transpose() * (shrink / rows[2].dot(z));
        [inverse * (origin - to_parent.translation), inverse * direction]
    }
}
