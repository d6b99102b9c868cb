//! A camera as computer vision describes it.

use super::camera::{Camera, Projection};
use glam::{DAffine3, DMat3, DVec2, DVec3, UVec2};

/// A camera's pose and intrinsics in OpenCV's conventions: +X is to the right, +Y down and +Z ahead, and the centre of
/// the top left pixel is (0, 0).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    /// From the camera's space to the scene's. It is always rigid.
    pub camera_to_world: DAffine3,
    /// The matrix K, which takes (x/z, y/z, 1) to a pixel, or (x, y, 1) if the camera is orthographic. Its first focal
    /// length is negative for a mirrored camera. A panorama has none.
    pub intrinsics: Option<DMat3>,
}

impl Camera {
    /// Its calibration for a picture of some size. The camera must be valid.
    pub fn calibration(&self, size: UVec2) -> Calibration {
        let DMat3 { x_axis: right, y_axis: up, z_axis: forward } = Self { is_mirrored: false, ..*self }.axes();
        let viewport = self.viewport(size);
        let focal = viewport.pixels_per_unit();
        let center = viewport.center - DVec2::splat(0.5);
        let across = if self.is_mirrored { -focal } else { focal };
        let intrinsics = DMat3::from_cols(DVec3::X * across, DVec3::Y * focal, center.extend(1.0));
        Calibration {
            camera_to_world: DAffine3::from_cols(right, -up, forward, self.from),
            intrinsics: (self.projection != Projection::Panoramic).then_some(intrinsics),
        }
    }
}
