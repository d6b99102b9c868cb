//! From uniform numbers to other shapes.

use crate::math::lanes::{Floats, sin_cos};
use fearless_simd::prelude::*;

/// The point at a distance from the origin, and an angle in whole turns.
#[inline(always)]
pub(crate) fn polar<S: Simd>(radius: Floats<S>, turns: Floats<S>) -> [Floats<S>; 2] {
    let (sin, cos) = sin_cos(turns);
    [radius * cos, radius * sin]
}
