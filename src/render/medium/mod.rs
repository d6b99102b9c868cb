//! The solids that a path is in, and what fills them.
//!
//! A mesh's glass falls into connected `shells`. A path carries the `stack` of those that it has entered. Where they
//! overlap, one owns the space, by a rank that does not depend on their order in the file.

mod shells;
mod solid;
mod stack;

pub(super) use shells::{Closure, Shells};
pub(super) use solid::{Boundary, Filling};
pub(super) use stack::{MediumCrossing, MediumCrossingLanes, MediumStacks};

use crate::math::Vectors;
use crate::math::lanes::{Floats, exp};
use fearless_simd::prelude::*;

/// The share of light that is left after a distance, by Beer and Lambert's law.
#[inline(always)]
pub(super) fn transmittance<S: Simd>(absorption: Vectors<S>, distance: Floats<S>) -> Vectors<S> {
    let optical_depth = absorption * -distance;
    Vectors::new(exp(optical_depth.x), exp(optical_depth.y), exp(optical_depth.z))
}
