//! The solids that a path is in, and what fills them.
//!
//! A mesh's glass falls into connected `shells`. A path carries the `stack` of those that it has entered. Where they
//! overlap, one owns the space, by a rank that does not depend on their order in the file.
//!
//! A solid may hold a `volume` of fog or smoke. `flights` take rays through those, and a `phase` function scatters them.

mod coefficients;
mod dispersion;
mod flights;
mod homogeneous;
mod phase;
mod shells;
mod solid;
mod stack;
mod tracking;
mod volume;

pub(super) use dispersion::color_of;
pub(super) use flights::fly;
pub(super) use homogeneous::{FreeFlight, visible_length};
pub(super) use phase::Phase;
pub(super) use shells::{Closure, Shell, Shells};
pub(super) use solid::{Boundary, Filling, Nesting};
pub(super) use stack::{MediumCrossing, MediumCrossingLanes, MediumStacks};
pub(super) use tracking::{Flight, Outcome};
pub(super) use volume::Volume;

use crate::math::Vectors;
use crate::math::lanes::{Floats, exp};
use fearless_simd::prelude::*;

/// The share of light that is left after a distance, by Beer and Lambert's law.
#[inline(always)]
pub(super) fn transmittance<S: Simd>(absorption: Vectors<S>, distance: Floats<S>) -> Vectors<S> {
    let optical_depth = absorption * -distance;
    Vectors::new(exp(optical_depth.x), exp(optical_depth.y), exp(optical_depth.z))
}
