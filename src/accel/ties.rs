//! Tells which rays have met a second face just behind their closest hit.
//!
//! A ray then goes on to the end of a short window behind its hit, and notes the runner-up. A structure may report
//! more rays than it must, but never fewer.

use crate::math::lanes::Floats;
use fearless_simd::prelude::*;

/// However large the scene, a window ends within this factor of its hit's distance.
const FARTHEST: f32 = 1.0 + 1.0 / 64.0;

/// How far behind a hit another is nearly a tie.
#[derive(Clone, Copy)]
pub(crate) struct TieWindow {
    scale: f32,
    /// In units of the direction's length.
    pub margin: f32,
}

impl TieWindow {
    /// Ends at the hit.
    pub(super) const NONE: Self = Self { scale: 1.0, margin: 0.0 };

    /// Takes in a margin, and the rounding of the distance itself.
    pub fn new(margin: f32) -> Self {
        Self { scale: 1.0 + 1.0 / 65536.0, margin }
    }

    #[inline(always)]
    pub fn end(&self, t: f32) -> f32 {
        least(t * self.scale + self.margin, t * FARTHEST)
    }

    /// [`Self::end`] on lanes.
    #[inline(always)]
    pub(super) fn ends<S: Simd>(&self, t: Floats<S>) -> Floats<S> {
        (t * self.scale + self.margin).min(t * FARTHEST)
    }
}

/// One instruction, where `f32::min` takes several for the sake of NaN.
#[inline(always)]
pub(super) fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Asks a batch for its near ties.
pub(crate) struct NearTies<'a> {
    pub window: TieWindow,
    /// The indices of their rays are appended here, in any order.
    pub rays: &'a mut Vec<u32>,
}
