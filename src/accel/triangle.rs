//! The one triangle test: Woop, Benthin and Wald's watertight test, with its edge functions in `f64`.
//!
//! Nothing is fused, so every instruction set agrees, and neighbouring triangles see exactly opposite values on
//! their shared edge. The formulas are generic over the vector type: lanes hold either four triangles for one
//! ray, or many rays for one triangle.

use fearless_simd::prelude::*;
use glam::Vec3A;
use std::ops::{Mul, Sub};

/// The map that takes a ray to the positive z axis, once its longest axis is called z.
#[derive(Clone, Copy, Default)]
pub(super) struct Shear<T> {
    pub origin: [T; 3],
    /// The slopes of x and y, and the inverse of z.
    pub factors: [T; 3],
}

impl<T: Copy + Mul<Output = T> + Sub<Output = T>> Shear<T> {
    /// From a ray whose axes are in the order of the test.
    #[inline(always)]
    pub fn new(origin: [T; 3], [x, y, _]: [T; 3], inverse_z: T) -> Self {
        Self { origin, factors: [x * inverse_z, y * inverse_z, inverse_z] }
    }

    /// A corner as the ray sees it: x and y across the ray, and z not yet scaled.
    #[inline(always)]
    pub fn apply<V: Copy + Sub<Output = V> + Sub<T, Output = V> + Mul<T, Output = V>>(
        &self,
        [x, y, z]: [V; 3],
    ) -> [V; 3] {
        let z = z - self.origin[2];
        [x - self.origin[0] - z * self.factors[0], y - self.origin[1] - z * self.factors[1], z]
    }
}

/// The axis that the test calls z: the direction's longest, or the first of equals. The next two are x and y.
#[inline(always)]
pub(super) fn longest_axis(direction: Vec3A) -> usize {
    let size = direction.abs();
    let longest = size.cmpeq(Vec3A::splat(size.max_element())).bitmask();
    (longest | 0b100).trailing_zeros() as usize
}

/// Twice the area that the ray's foot spans with the edge opposite each sheared corner.
///
/// In `f64` the products are exact, so a hit lies on its triangle however thin that looks from the ray. In `f32`
/// a value may round to 0 but never to the wrong sign, which is enough to rule a triangle out.
#[inline(always)]
pub(super) fn edge_functions<S: Simd, V: SimdFloat<S>>([a, b, c]: &[[V; 3]; 3]) -> [V; 3] {
    [c[0] * b[1] - c[1] * b[0], a[0] * c[1] - a[1] * c[0], b[0] * a[1] - b[1] * a[0]]
}

/// Whether no two edge functions have opposite signs.
#[inline(always)]
pub(super) fn is_inside<S: Simd, V: SimdFloat<S>>([a, b, c]: [V; 3]) -> V::Mask {
    let zero = V::splat(a.token(), 0u8.into());
    a.min(b).min(c).simd_ge(zero) | a.max(b).max(c).simd_le(zero)
}

/// The distance to sheared triangles, infinite or NaN for a miss, and the weights of their second and third corners.
#[inline(always)]
pub(super) fn intersect<S: Simd, V: SimdFloat<S, Element = f64>>(corners: &[[V; 3]; 3], inverse_z: V) -> [V; 3] {
    let [a, b, c] = edge_functions(corners);
    let inverse_determinant = V::splat(a.token(), 1.0) / (a + b + c);
    let t = (a * corners[0][2] + b * corners[1][2] + c * corners[2][2]) * inverse_z * inverse_determinant;
    let t = is_inside([a, b, c]).select(t, V::splat(a.token(), f64::INFINITY));
    [t, b * inverse_determinant, c * inverse_determinant]
}
