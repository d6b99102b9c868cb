//! Rectangles at any angle in the picture. Unlike boxes, they stay tight around long facets that lie askew.

use super::facets::edges;
use super::tolerance::TOLERANCE;
use glam::{DVec2, DVec3};

#[derive(Clone, Copy, Default)]
pub(super) struct OrientedRect {
    /// The unit vector along its length.
    axis: DVec2,
    /// Its corners, in coordinates along and across that.
    min: DVec2,
    max: DVec2,
}

impl OrientedRect {
    /// Around a polygon, along its longest edge.
    pub fn of(corners: &[DVec3]) -> Self {
        let edge_vectors = edges(corners).map(|[from, to]| (to - from).truncate());
        let longest = edge_vectors.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let axis = longest.unwrap_or_default().normalize_or(DVec2::X);
        let mut rect = Self::empty(axis);
        for corner in corners {
            rect.grow_to(corner.truncate());
        }
        rect
    }

    /// Around both, along this one.
    pub fn join(self, other: Self) -> Self {
        let Self { axis, min, max } = other;
        let mut aligned = Self::empty(self.axis);
        for corner in [min, max, min.with_x(max.x), max.with_x(min.x)] {
            aligned.grow_to(axis.rotate(corner));
        }
        Self { axis: self.axis, min: self.min.min(aligned.min), max: self.max.max(aligned.max) }
    }

    /// Whether the convex hull of some points may touch it. Only its long sides are tested.
    #[inline]
    pub fn may_touch(&self, points: &[DVec3]) -> bool {
        let across = |point: &DVec3| self.axis.perp_dot(point.truncate());
        points.iter().any(|point| across(point) <= self.max.y + TOLERANCE)
            && points.iter().any(|point| across(point) >= self.min.y - TOLERANCE)
    }

    fn empty(axis: DVec2) -> Self {
        Self { axis, min: DVec2::INFINITY, max: DVec2::NEG_INFINITY }
    }

    #[inline]
    fn grow_to(&mut self, point: DVec2) {
        let local = DVec2::new(self.axis.dot(point), self.axis.perp_dot(point));
        self.min = self.min.min(local);
        self.max = self.max.max(local);
    }
}
