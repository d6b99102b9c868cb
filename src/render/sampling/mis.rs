//! Multiple importance sampling.

use crate::math::lanes::Floats;
use fearless_simd::prelude::*;

/// The weight of a sample that one strategy drew with `pdf`, and another would have with `other_pdf` (Veach 1995).
/// An infinite `pdf` gets all of the weight.
#[inline(always)]
pub(crate) fn power_heuristic<S: Simd>(pdf: Floats<S>, other_pdf: Floats<S>) -> Floats<S> {
    let ratio = other_pdf.min(1e30) / pdf.max(1e-30);
    1.0 / (1.0 + ratio * ratio)
}
