//! Transforms that mirror their contents or press them flat.

use glam::{DAffine3, DMat3, DVec3};

/// What stands in for a scale of zero, as a share of the other two. `f32` cannot tell it from zero beside them, and a
/// determinant in `f64` can.
const FLAT: f64 = 1e-12;

/// A scale that is zero along one axis, made very thin there instead. As a matrix, `[-1, 0, 1]` is also `[1, 0, 1]`
/// turned over, so it would not say which side is the outside.
pub(crate) fn keeping_sides(scale: DVec3) -> DVec3 {
    let is_zero = scale.cmpeq(DVec3::ZERO);
    let thin = DVec3::splat(FLAT * scale.abs().max_element());
    if is_zero.bitmask().count_ones() == 1 { DVec3::select(is_zero, thin, scale) } else { scale }
}

/// Whether a matrix mirrors, by more than its rounding error.
pub(crate) fn is_mirrored(matrix: &DMat3) -> bool {
    let [length, area, volume] = measures(matrix);
    volume < -1e-14 * area * length
}

/// -1 for a matrix that mirrors, and else 1.
pub(crate) fn handedness(matrix: &DMat3) -> f32 {
    if is_mirrored(matrix) { -1.0 } else { 1.0 }
}

/// How many dimensions survive a transform: 3 for a solid, 2 if it is pressed flat, and 1 for a line or a
/// point, which has no area. Flat means too flat to invert in `f32`.
pub(crate) fn rank(transform: &DAffine3) -> u32 {
    let [length, area, volume] = measures(&transform.matrix3);
    if area <= 1e-14 * length * length {
        1
    } else if volume.abs() <= 1e-6 * area * length {
        2
    } else {
        3
    }
}

/// Roughly the longest edge and the largest face of the unit cube's image, and its signed volume.
fn measures(matrix: &DMat3) -> [f64; 3] {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let longest = |[a, b, c]: [DVec3; 3]| a.abs().max(b.abs()).max(c.abs()).max_element();
    [longest([x, y, z]), longest([y.cross(z), z.cross(x), x.cross(y)]), x.dot(y.cross(z))]
}
