//! Rectangles of pixels.

use glam::UVec2;
use std::fmt;

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The top left pixel.
    pub corner: UVec2,
    /// Width and height.
    pub size: UVec2,
}

impl Region {
    pub(crate) fn union(self, other: Self) -> Self {
        let corner = self.corner.min(other.corner);
        Self { corner, size: (self.corner + self.size).max(other.corner + other.size) - corner }
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{} pixels at ({}, {})", self.size.x, self.size.y, self.corner.x, self.corner.y)
    }
}
