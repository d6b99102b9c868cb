//! A finished drawing.

use crate::math::Polygon;
use glam::{DVec2, UVec2, Vec3};

/// Shapes in pixels from the top left, ready to be written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    /// Width and height.
    pub size: UVec2,
    /// To be painted in this order.
    pub faces: Vec<Face>,
    /// Visible polylines, to go on top of the faces.
    pub lines: Vec<Vec<DVec2>>,
    /// Hidden polylines, if they were asked for.
    pub hidden_lines: Vec<Vec<DVec2>>,
}

/// A triangle, or a convex piece of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Face {
    /// Its corners, in picture space.
    pub corners: Polygon,
    /// Its linear colour, from 0 to 1.
    pub color: Vec3,
    /// The path number of its instance, as in a hit.
    pub instance: u64,
    /// Its triangle's number in its mesh.
    pub triangle: usize,
}
