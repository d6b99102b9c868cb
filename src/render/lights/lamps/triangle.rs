//! Points on emitting triangles: by solid angle where they look large, and by area where that is as good.

use crate::math::Vectors;
use crate::math::lanes::{Floats, Mask, atan2, only, safe_sqrt, saturate, sin_cos};
use fearless_simd::prelude::*;
use std::f32::consts::TAU;

/// Smaller solid angles lose too much to rounding, and so do those that fill nearly a hemisphere.
const LEAST_SOLID_ANGLE: f32 = 0.02;
const MOST_SOLID_ANGLE: f32 = 6.0;

/// Sixteen triangles, each as one point sees it.
pub(crate) struct SeenTriangles<S: Simd> {
    /// From the point to the first corner.
    corner: Vectors<S>,
    edges: [Vectors<S>; 2],
    /// A unit vector, by the order of the corners.
    pub normal: Vectors<S>,
    area: Floats<S>,
    /// Absent if no triangle can look large.
    spherical: Option<SphericalTriangles<S>>,
}

impl<S: Simd> SeenTriangles<S> {
    #[inline(always)]
    pub fn new(from: Vectors<S>, [a, b, c]: [Vectors<S>; 3]) -> Self {
        let corner = a - from;
        let edges = [b - a, c - a];
        // Scaled first, so that the products cannot overflow.
        let size = edges[0].abs().max_element().max(edges[1].abs().max_element()).max(1e-18);
        let cross = (edges[0] * (1.0 / size)).cross(edges[1] * (1.0 / size));
        let length = cross.length();
        let normal = cross * (1.0 / length.max(1e-30));
        let area = 0.5 * length * size * size;

        let to_center = corner + (edges[0] + edges[1]) * Floats::splat(size.simd, 1.0 / 3.0);
        let is_near = area.simd_gt(LEAST_SOLID_ANGLE * to_center.dot(to_center));
        let mut spherical = None;
        if is_near.any_true() {
            spherical = Some(SphericalTriangles::new([corner, b - from, c - from], is_near));
        }
        Self { corner, edges, normal, area, spherical }
    }

    /// From the point to the place where the second and third corners have these barycentric weights.
    #[inline(always)]
    pub fn to_point(&self, [b1, b2]: [Floats<S>; 2]) -> Vectors<S> {
        self.corner + self.edges[0] * b1 + self.edges[1] * b2
    }

    /// The barycentric weights of a random place.
    #[inline(always)]
    pub fn sample(&self, u: [Floats<S>; 2]) -> [Floats<S>; 2] {
        let root = u[1].sqrt();
        let by_area = [1.0 - root, root * u[0]];
        let Some(spherical) = &self.spherical else { return by_area };

        // Where the drawn direction meets the triangle (Möller and Trumbore 1997).
        let wi = spherical.sample(u);
        let p = wi.cross(self.edges[1]);
        let q = self.edges[0].cross(self.corner);
        let inverse_determinant = 1.0 / self.edges[0].dot(p);
        let b1 = saturate(-self.corner.dot(p) * inverse_determinant);
        let b2 = (wi.dot(q) * inverse_determinant).max(0.0).min(1.0 - b1);
        [spherical.is_used.select(b1, by_area[0]), spherical.is_used.select(b2, by_area[1])]
    }

    /// Per solid angle, of a place at some distance whose normal has some cosine with the direction to it.
    #[inline(always)]
    pub fn pdf(&self, distance: Floats<S>, cos_light: Floats<S>) -> Floats<S> {
        let by_area = distance * distance / (self.area * cos_light.abs()).max(1e-36);
        match &self.spherical {
            Some(spherical) => spherical.is_used.select(1.0 / spherical.solid_angle, by_area),
            None => by_area,
        }
    }

    /// The size of the terms that a place is the sum of, which its rounding error goes by.
    #[inline(always)]
    pub fn magnitude(&self) -> Floats<S> {
        (self.corner.abs() + self.edges[0].abs() + self.edges[1].abs()).max_element()
    }
}

/// Triangles on the unit sphere, with the terms of Van Oosterom and Strackee's formula for their area.
struct SphericalTriangles<S: Simd> {
    is_used: Mask<S>,
    corners: [Vectors<S>; 3],
    /// The triple product of the corners.
    determinant: Floats<S>,
    /// `a·c + b·c`.
    ac_plus_bc: Floats<S>,
    /// `1 + a·b`.
    one_plus_ab: Floats<S>,
    solid_angle: Floats<S>,
}

impl<S: Simd> SphericalTriangles<S> {
    #[inline(always)]
    fn new(to_corners: [Vectors<S>; 3], is_near: Mask<S>) -> Self {
        let a = to_corners[0].normalize();
        let b = to_corners[1].normalize();
        let c = to_corners[2].normalize();
        let determinant = a.dot((b - a).cross(c - a)).abs();
        let ac_plus_bc = (a + b).dot(c);
        let one_plus_ab = 1.0 + a.dot(b);
        let solid_angle = 2.0 * atan2(determinant, ac_plus_bc + one_plus_ab);
        let is_used = is_near & solid_angle.simd_gt(LEAST_SOLID_ANGLE) & solid_angle.simd_lt(MOST_SOLID_ANGLE);
        Self { is_used, corners: [a, b, c], determinant, ac_plus_bc, one_plus_ab, solid_angle }
    }

    /// Arvo's method in Peters's form (2021): cut off the wanted area along one edge, then go towards the cut.
    #[inline(always)]
    fn sample(&self, u: [Floats<S>; 2]) -> Vectors<S> {
        let [a, b, c] = self.corners;
        let (sin, cos) = sin_cos(u[0] * self.solid_angle * (0.5 / TAU));
        let halfway = a * (self.determinant * cos - self.ac_plus_bc * sin) + c * (self.one_plus_ab * sin);
        let cut = a.reflect(halfway.normalize());

        let cos_cut = b.dot(cut);
        let cos_theta = 1.0 - u[1] * (1.0 - cos_cut);
        let along = only(cos_cut.abs().simd_lt(1.0), safe_sqrt(u[1] * (1.0 + cos_theta) / (1.0 + cos_cut)));
        b * (cos_theta - along * cos_cut) + cut * along
    }
}
