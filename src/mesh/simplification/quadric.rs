//! Error quadrics (Garland and Heckbert, 1997): sums of squared distances to planes, lines and points.

use glam::DVec3;
use std::ops::{Add, AddAssign};

/// The function `x·Ax - 2 b·x + c`, for a symmetric matrix `A`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Quadric {
    /// `A`'s entries xx, yy and zz.
    diagonal: DVec3,
    /// `A`'s entries xy, yz and zx.
    off_diagonal: DVec3,
    b: DVec3,
    c: f64,
    /// The area or length of what it measures the distance to.
    weight: f64,
}

/// How much sliding along a plane counts, against leaving it. It gives flat regions a single best point, and has
/// their short edges go first, so that triangles keep a good shape.
const SLIDING: f64 = 1e-8;

impl Quadric {
    /// The distance to the plane through a point.
    pub fn of_plane(point: DVec3, normal: DVec3, area: f64) -> Self {
        Self::new(point, normal, SLIDING, 1.0, area)
    }

    /// The distance to the line through a point.
    pub fn of_line(point: DVec3, direction: DVec3, length: f64) -> Self {
        Self::new(point, direction, 1.0, -1.0, length)
    }

    /// Zero at `point`, with `A = weight * (isotropic * I + along * axis * axis^T)`.
    fn new(point: DVec3, axis: DVec3, isotropic: f64, along: f64, weight: f64) -> Self {
        let diagonal = (axis * axis * along + isotropic) * weight;
        let off_diagonal = axis * DVec3::new(axis.y, axis.z, axis.x) * (along * weight);
        let b = (axis * (along * axis.dot(point)) + point * isotropic) * weight;
        Self { diagonal, off_diagonal, b, c: b.dot(point), weight }
    }

    /// The mean squared distance of a point.
    #[inline]
    pub fn error(&self, point: DVec3) -> f64 {
        let rolled = DVec3::new(point.y, point.z, point.x);
        let sum = point.dot(self.diagonal * point + (self.off_diagonal * rolled - self.b) * 2.0) + self.c;
        (sum / self.weight).max(0.0)
    }

    /// The point of least error, by an LDL factorisation, which stays accurate where `A` is nearly singular.
    #[inline]
    pub fn minimum(&self) -> DVec3 {
        let [xx, yy, zz] = self.diagonal.to_array();
        let [xy, yz, zx] = self.off_diagonal.to_array();

        // A = L D L^T, where D's first entry is `xx`.
        let l_yx = xy / xx;
        let l_zx = zx / xx;
        let d_y = yy - l_yx * xy;
        let reduced_yz = yz - l_yx * zx;
        let l_zy = reduced_yz / d_y;
        let d_z = zz - l_zx * zx - l_zy * reduced_yz;

        // Forward substitution.
        let b_x = self.b.x;
        let b_y = self.b.y - l_yx * b_x;
        let b_z = self.b.z - l_zx * b_x - l_zy * b_y;

        // Back substitution.
        let z = b_z / d_z;
        let y = b_y / d_y - l_zy * z;
        let x = b_x / xx - l_yx * y - l_zx * z;
        DVec3::new(x, y, z)
    }
}

impl Add for Quadric {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            diagonal: self.diagonal + other.diagonal,
            off_diagonal: self.off_diagonal + other.off_diagonal,
            b: self.b + other.b,
            c: self.c + other.c,
            weight: self.weight + other.weight,
        }
    }
}

impl AddAssign for Quadric {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_planes_meet_at_the_minimum() {
        let corner = DVec3::new(1.0, -2.0, 3.0);
        let plane = |normal: DVec3| Quadric::of_plane(corner + normal.any_orthogonal_vector(), normal.normalize(), 2.0);
        let sum = plane(DVec3::ONE) + plane(DVec3::new(1.0, -1.0, 0.5)) + plane(DVec3::new(0.0, 1.0, -4.0));
        assert!(sum.minimum().abs_diff_eq(corner, 1e-6));
    }

    #[test]
    fn errors_are_squared_distances() {
        let point = DVec3::new(3.0, 4.0, 12.0);
        assert!((Quadric::of_plane(DVec3::Z, DVec3::Z, 5.0).error(point) - 121.0).abs() < 1e-4);
        assert!((Quadric::of_line(DVec3::Z, DVec3::Z, 5.0).error(point) - 25.0).abs() < 1e-12);
    }
}
