//! Axis-aligned boxes, in single precision for tracing and in double precision for scenes.

use glam::{Affine3A, DAffine3, DVec3, Vec3A};

macro_rules! aabb {
    ($(#[$doc:meta])* $name:ident, $vector:ty, $scalar:ty, $affine:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name {
            /// The lowest corner.
            pub min: $vector,
            /// The highest corner.
            pub max: $vector,
        }

        impl $name {
            /// Holds nothing; joining it to a box gives that box.
            pub const EMPTY: Self = Self { min: <$vector>::INFINITY, max: <$vector>::NEG_INFINITY };

            /// The smallest box around some points.
            #[inline]
            pub fn around(points: impl IntoIterator<Item = $vector>) -> Self {
                points.into_iter().fold(Self::EMPTY, |all, point| all.join(Self { min: point, max: point }))
            }

            /// The smallest box around both.
            #[inline]
            #[must_use]
            pub fn join(self, other: Self) -> Self {
                Self { min: self.min.min(other.min), max: self.max.max(other.max) }
            }

            /// The part that lies in both, which may be empty.
            #[inline]
            #[must_use]
            pub fn overlap(self, other: Self) -> Self {
                Self { min: self.min.max(other.min), max: self.max.min(other.max) }
            }

            #[inline]
            pub(crate) fn contains(self, other: Self) -> bool {
                self.join(other) == self
            }

            /// Whether it holds no point.
            #[inline]
            pub fn is_empty(self) -> bool {
                !self.min.cmple(self.max).all()
            }

            /// The length along each axis.
            #[inline]
            pub fn size(self) -> $vector {
                self.max - self.min
            }

            /// The middle.
            #[inline]
            pub fn center(self) -> $vector {
                (self.min + self.max) * 0.5
            }

            /// The largest magnitude of a coordinate on each axis, which is what rounding errors scale with.
            #[inline]
            pub fn reach(self) -> $vector {
                self.min.abs().max(self.max.abs())
            }

            /// Half the surface area, which is in proportion to the chance that a random ray meets the box.
            #[inline]
            pub fn half_area(self) -> $scalar {
                let size = self.size();
                size.x * size.y + size.y * size.z + size.z * size.x
            }

            /// The eight corners. Bit `n` of the index picks the high side of axis `n`.
            pub fn corners(self) -> [$vector; 8] {
                let side = |corner: usize, axis: usize| [self.min, self.max][corner >> axis & 1][axis];
                std::array::from_fn(|corner| <$vector>::new(side(corner, 0), side(corner, 1), side(corner, 2)))
            }

            /// The box around this one's image.
            #[inline]
            #[must_use]
            pub fn transformed(self, transform: &$affine) -> Self {
                if self.is_empty() {
                    return Self::EMPTY;
                }
                let center = transform.matrix3 * self.center() + transform.translation;
                let half = transform.matrix3.abs() * (self.size() * 0.5);
                Self { min: center - half, max: center + half }
            }
        }
    };
}

aabb!(
    /// An axis-aligned box.
    Aabb,
    Vec3A,
    f32,
    Affine3A
);
aabb!(
    /// An axis-aligned box in double precision.
    DAabb,
    DVec3,
    f64,
    DAffine3
);

impl DAabb {
    /// The distance between the nearest points of two boxes; infinite if either is empty.
    pub(crate) fn gap(self, other: Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max(DVec3::ZERO).length()
    }

    /// The point of the box nearest the origin. Subtracting it makes no coordinate larger, so geometry is
    /// shifted by it before it is narrowed to `f32`.
    pub fn nearest_to_origin(self) -> DVec3 {
        if self.is_empty() { DVec3::ZERO } else { DVec3::ZERO.clamp(self.min, self.max) }
    }
}
