//! The one tolerance of picture space.

/// Distances in picture space under this many pixels count as none. It is a little more than `f32` positions and
/// the six decimals of a typical OBJ file are out by, in a model that fills the picture.
pub(super) const TOLERANCE: f64 = 2e-3;
