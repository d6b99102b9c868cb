//! A bound that stays tight under any number of rotations.

use super::DAabb;
use glam::{DAffine3, DVec3};

/// A box and a ball around the same things. A box alone grows by up to √3 with each turn, and a thousand nested turns
/// would take it past any number. The ball does not grow, and keeps the box in check.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hull {
    pub bounds: DAabb,
    center: DVec3,
    radius: f64,
}

impl Hull {
    pub const EMPTY: Self = Self { bounds: DAabb::EMPTY, center: DVec3::ZERO, radius: 0.0 };

    pub fn of_box(bounds: DAabb) -> Self {
        if bounds.is_empty() {
            return Self::EMPTY;
        }
        Self { bounds, center: bounds.center(), radius: bounds.size().length() / 2.0 }
    }

    pub fn around(parts: impl IntoIterator<Item = Self>) -> Self {
        let joined = parts.into_iter().fold(Self::EMPTY, Self::join);
        let of_box = Self::of_box(joined.bounds);
        if joined.radius < of_box.radius { joined } else { of_box }
    }

    fn join(self, other: Self) -> Self {
        if self.bounds.is_empty() {
            return other;
        }
        if other.bounds.is_empty() {
            return self;
        }
        let is_larger = self.radius >= other.radius;
        let large = if is_larger { self } else { other };
        let small = if is_larger { other } else { self };
        let bounds = self.bounds.join(other.bounds);
        let apart = small.center - large.center;
        let distance = apart.length();
        let growth = (distance + small.radius - large.radius) / 2.0;
        if growth <= 0.0 {
            return Self { bounds, ..large };
        }
        Self { bounds, center: large.center + apart * (growth / distance), radius: large.radius + growth }
    }

    pub fn transformed(self, transform: &DAffine3) -> Self {
        if self.bounds.is_empty() {
            return Self::EMPTY;
        }
        // The largest row sum of MᵀM bounds its eigenvalues, and equals them for a rotation with an even scale.
        let stretch = ((transform.matrix3.transpose() * transform.matrix3).abs() * DVec3::ONE).max_element().sqrt();
        let center = transform.transform_point3(self.center);
        let radius = self.radius * stretch;
        let with_rounding = radius + 1e-9 * (radius + center.abs().max_element());
        let of_ball = DAabb { min: center - with_rounding, max: center + with_rounding };
        Self { bounds: self.bounds.transformed(transform).overlap(of_ball), center, radius }
    }
}
