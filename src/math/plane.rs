//! Planes, and the cutting of convex polygons by them.

use glam::DVec3;
use smallvec::SmallVec;

/// The corners of a flat, convex polygon, in order.
pub type Polygon = SmallVec<DVec3, 4>;

/// The points `p` with `normal.dot(p) == offset`. The normal points to the front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Of unit length, if distances are to be lengths.
    pub normal: DVec3,
    /// The distance from the origin, along the normal.
    pub offset: f64,
}

/// Where something lies, if points within a tolerance of a plane count as on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Wholly in the plane.
    On,
    /// In front, or touching from the front.
    Front,
    /// Behind, or touching from behind.
    Back,
    /// Partly in front and partly behind.
    Both,
}

impl Plane {
    /// The plane with a given normal through a point.
    #[inline]
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    /// The plane of a polygon, which is counter-clockwise from the front; `None` if it has no area.
    pub fn of(corners: &[DVec3]) -> Option<Self> {
        area_vector(corners).try_normalize().map(|normal| Self::through(corners[0], normal))
    }

    /// The same plane, facing the other way.
    #[inline]
    #[must_use]
    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// How far a point is in front.
    #[inline]
    pub fn distance(self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// Where some points lie.
    #[inline]
    pub fn side(self, points: &[DVec3], tolerance: f64) -> Side {
        let mut front = false;
        let mut back = false;
        for distance in points.iter().map(|&point| self.distance(point)) {
            front |= distance > tolerance;
            back |= distance < -tolerance;
        }
        match (front, back) {
            (false, false) => Side::On,
            (true, false) => Side::Front,
            (false, true) => Side::Back,
            (true, true) => Side::Both,
        }
    }

    /// The part of a convex polygon that is in front or on the plane, with the same winding. Corners within the
    /// tolerance count as on the plane, so that no sliver is cut off. Fewer than three corners may be left.
    pub fn clip(self, corners: &[DVec3], tolerance: f64) -> Polygon {
        let mut kept = Polygon::new();
        let Some(&last) = corners.last() else { return kept };
        let mut previous = self.edge_end(last);
        for &corner in corners {
            let current = self.edge_end(corner);
            // From the nearer end: that is the most precise, and the same for both polygons that share the edge.
            let is_previous_nearer = previous.is_nearer_than(current);
            let near = if is_previous_nearer { previous } else { current };
            let far = if is_previous_nearer { current } else { previous };
            if near.distance.abs() > tolerance && (near.distance < 0.0) != (far.distance < 0.0) {
                kept.push(near.crossing_towards(far));
            }
            if current.distance >= -tolerance {
                kept.push(corner);
            }
            previous = current;
        }
        kept
    }

    /// The part of a segment that is in front or on the plane, in the same direction.
    #[inline]
    pub fn clip_segment(self, ends: [DVec3; 2], tolerance: f64) -> Option<[DVec3; 2]> {
        match self.side(&ends, tolerance) {
            Side::On | Side::Front => Some(ends),
            Side::Back => None,
            Side::Both => {
                let from = self.edge_end(ends[0]);
                let crossing = from.crossing_towards(self.edge_end(ends[1]));
                Some(if from.distance > 0.0 { [ends[0], crossing] } else { [crossing, ends[1]] })
            }
        }
    }

    /// The front and back parts of a convex polygon that lies on [`Side::Both`].
    pub fn split(self, corners: &[DVec3], tolerance: f64) -> [Polygon; 2] {
        [self, self.flipped()].map(|plane| plane.clip(corners, tolerance))
    }

    #[inline]
    fn edge_end(self, point: DVec3) -> EdgeEnd {
        EdgeEnd { point, distance: self.distance(point) }
    }
}

/// An end of an edge, and how far it is in front of a plane.
#[derive(Clone, Copy)]
struct EdgeEnd {
    point: DVec3,
    distance: f64,
}

impl EdgeEnd {
    /// Of two that are equally near, the one behind the plane counts as the nearer.
    #[inline]
    fn is_nearer_than(self, other: Self) -> bool {
        (self.distance.abs(), self.distance) < (other.distance.abs(), other.distance)
    }

    /// Where the edge to the other end meets the plane.
    #[inline]
    fn crossing_towards(self, other: Self) -> DVec3 {
        self.point + (other.point - self.point) * (self.distance / (self.distance - other.distance))
    }
}

/// A flat polygon's normal times its area.
#[inline]
pub fn area_vector(corners: &[DVec3]) -> DVec3 {
    corners.windows(2).skip(1).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum::<DVec3>() / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_cut_triangle_keep_its_area_and_winding() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = || DVec3::from_array([(); 3].map(|()| random.f64() - 0.5));
        for _ in 0..500 {
            let triangle = [point(), point(), point()];
            let plane = Plane::through(point(), point().normalize());
            if plane.side(&triangle, 1e-9) == Side::Both {
                let [front, back] = plane.split(&triangle, 1e-9);
                assert_eq!([plane.side(&front, 1e-9), plane.side(&back, 1e-9)], [Side::Front, Side::Back]);
                assert!((area_vector(&front) + area_vector(&back)).abs_diff_eq(area_vector(&triangle), 1e-12));
            }
        }
    }

    #[test]
    fn a_corner_near_the_plane_goes_to_both_parts_and_makes_no_sliver() {
        let triangle = [DVec3::new(1e-12, 1.0, 0.0), DVec3::NEG_X, DVec3::X];
        let parts = Plane::through(DVec3::ZERO, DVec3::X).split(&triangle, 1e-9);
        assert!(parts.iter().all(|part| part.len() == 3 && part.contains(&triangle[0])));
    }
}
