//! The convex shape of a BSP tree's cell.

use crate::accel::cells::fragment::axis_plane;
use crate::math::{Aabb, DAabb, Plane, Polygon, Side, area_vector};
use glam::DVec3;

pub(super) struct Polytope {
    faces: Vec<PolytopeFace>,
    pub bounds: DAabb,
}

#[derive(Clone)]
pub(super) struct PolytopeFace {
    /// It faces inwards.
    pub plane: Plane,
    is_oblique: bool,
    pub corners: Polygon,
}

impl Polytope {
    pub fn of_box(bounds: Aabb) -> Self {
        let bounds = DAabb { min: bounds.min.as_dvec3(), max: bounds.max.as_dvec3() };
        let box_corners = bounds.corners();
        let mut faces = Vec::with_capacity(6);
        for axis in 0..3 {
            // The bits of a corner's index that stand for the other two axes.
            let u = 1 << ((axis + 1) % 3);
            let v = 1 << ((axis + 2) % 3);
            for side in 0..2 {
                let corners = [0, u, u | v, v].map(|corner: usize| box_corners[corner | side << axis]);
                let upwards = axis_plane(axis, corners[0][axis]);
                let plane = if side == 0 { upwards } else { upwards.flipped() };
                faces.push(PolytopeFace { plane, is_oblique: false, corners: Polygon::from(&corners) });
            }
        }
        Self { faces, bounds }
    }

    pub fn faces(&self) -> &[PolytopeFace] {
        &self.faces
    }

    pub fn oblique_planes(&self) -> impl Iterator<Item = Plane> {
        self.faces.iter().filter(|face| face.is_oblique).map(|face| face.plane)
    }

    pub fn half_area(&self) -> f64 {
        self.faces.iter().map(|face| area_vector(&face.corners).length()).sum::<f64>() / 2.0
    }

    /// The part in front of a plane, or less than `padding` behind it.
    pub fn clip(&self, plane: Plane, padding: f32, is_oblique: bool) -> Self {
        let plane = Plane { offset: plane.offset - f64::from(padding), ..plane };
        let mut faces = Vec::with_capacity(self.faces.len() + 1);
        let tolerance = f64::from(padding) * 1e-3;
        for face in &self.faces {
            match plane.side(&face.corners, tolerance) {
                Side::Front => faces.push(face.clone()),
                Side::Both => faces.push(PolytopeFace { corners: plane.clip(&face.corners, tolerance), ..*face }),
                Side::Back | Side::On => {}
            }
        }
        // The new face's corners are those of the others that lie in the plane. Each is there twice.
        let mut cap = Polygon::new();
        for &corner in faces.iter().flat_map(|face| &face.corners) {
            let is_new = |cap: &Polygon| cap.iter().all(|other| !other.abs_diff_eq(corner, tolerance));
            if plane.distance(corner) <= tolerance && is_new(&cap) {
                cap.push(corner);
            }
        }
        if cap.len() >= 3 {
            faces.push(PolytopeFace { plane, is_oblique, corners: sorted_by_angle(cap, plane.normal) });
        }
        Self { bounds: DAabb::around(faces.iter().flat_map(|face| face.corners.iter().copied())), faces }
    }
}

/// Orders the corners of a convex polygon by their angle as seen from the first.
fn sorted_by_angle(mut corners: Polygon, normal: DVec3) -> Polygon {
    let first = corners[0];
    for end in 2..corners.len() {
        let is_before = |other: &DVec3| (*other - first).cross(corners[end] - first).dot(normal) > 0.0;
        let place = 1 + corners[1..end].iter().take_while(|other| is_before(other)).count();
        corners[place..=end].rotate_right(1);
    }
    corners
}
