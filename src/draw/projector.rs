//! From the world to the camera's space, and on to picture space.

use crate::math::{DAabb, Plane, Polygon, Side};
use crate::scene::Camera;
use glam::{DAffine3, DVec2, DVec3, UVec2};

/// The near plane's distance, as a share of that to the camera's target or to the far end of the scene.
const NEAR: f64 = 1e-6;

/// The camera's space has `x` to the right, `y` up and `z` forwards.
pub(super) struct Projector {
    pub camera_from_world: DAffine3,
    /// The near and far planes and the four sides, facing inwards.
    frustum: [Plane; 6],
    is_perspective: bool,
    picture_center: DVec2,
    /// At a depth of 1, if in perspective.
    pixels_per_unit: f64,
    /// The depth at which `z` in picture space has the same scale as `x` and `y`.
    pub reference_depth: f64,
}

impl Projector {
    pub fn new(camera: &Camera, size: UVec2, scene_bounds: DAabb) -> Self {
        let rotation = DAffine3::from_mat3(camera.axes().transpose());
        let camera_from_world = rotation * DAffine3::from_translation(-camera.from);
        let viewport = camera.viewport(size);
        let is_perspective = viewport.is_perspective;
        let picture_center = viewport.center;
        let pixels_per_unit = viewport.pixels_per_unit();

        let target_depth = camera.at.distance(camera.from);
        let far_depth = scene_bounds.transformed(&camera_from_world).max.z.abs();
        let near_depth = if is_perspective { NEAR * target_depth.min(far_depth) } else { 0.0 };
        let to_top_left = picture_center / pixels_per_unit;
        let to_bottom_right = (size.as_dvec2() - picture_center) / pixels_per_unit;
        let side_plane = |inwards: DVec3, half_extent: f64| {
            if is_perspective {
                Plane { normal: inwards.with_z(half_extent), offset: 0.0 }
            } else {
                Plane { normal: inwards, offset: -half_extent }
            }
        };
        let frustum = [
            Plane { normal: DVec3::Z, offset: near_depth.max(camera.near) },
            Plane { normal: DVec3::NEG_Z, offset: -camera.far },
            side_plane(DVec3::X, to_top_left.x),
            side_plane(DVec3::NEG_X, to_bottom_right.x),
            side_plane(DVec3::Y, to_bottom_right.y),
            side_plane(DVec3::NEG_Y, to_top_left.y),
        ];
        Self { camera_from_world, frustum, is_perspective, picture_center, pixels_per_unit, reference_depth: 1.0 }
    }

    /// Whether anything in a box may be in view.
    pub fn may_see(&self, bounds: DAabb, to_camera: &DAffine3) -> bool {
        if bounds.is_empty() {
            return false;
        }
        let corners = bounds.corners().map(|corner| to_camera.transform_point3(corner));
        self.frustum.iter().all(|plane| plane.side(&corners, 0.0) != Side::Back)
    }

    /// The part of a triangle that is in view (Sutherland and Hodgman).
    pub fn clip(&self, triangle: [DVec3; 3]) -> Option<Polygon> {
        let mut corners = Polygon::from(triangle.as_slice());
        for plane in &self.frustum {
            match plane.side(&corners, 0.0) {
                Side::Front => {}
                Side::Both => corners = plane.clip(&corners, 0.0),
                Side::Back | Side::On => return None,
            }
        }
        Some(corners)
    }

    /// The part of a segment that is in view.
    pub fn clip_segment(&self, mut ends: [DVec3; 2]) -> Option<[DVec3; 2]> {
        for plane in &self.frustum {
            ends = plane.clip_segment(ends, 0.0)?;
        }
        Some(ends)
    }

    /// The direction in which the eye looks at a point, of any length.
    pub fn line_of_sight(&self, point: DVec3) -> DVec3 {
        if self.is_perspective { point } else { DVec3::Z }
    }

    /// A point that is in view, in picture space.
    pub fn project(&self, point: DVec3) -> DVec3 {
        let projected = if self.is_perspective { point.with_z(-self.reference_depth) / point.z } else { point };
        let pixels = projected * self.pixels_per_unit;
        DVec3::new(self.picture_center.x + pixels.x, self.picture_center.y - pixels.y, pixels.z)
    }
}
