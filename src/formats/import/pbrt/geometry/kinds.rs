//! The forms in which a shape's geometry is kept.

use super::quadrics::Quadric;
use crate::mesh::Mesh;
use glam::Vec4;

/// In the shape's own space, and before any `ReverseOrientation`.
pub enum Geometry {
    Triangles(Box<Mesh>),
    /// Triangles that stand in for some bilinear patches.
    Patches {
        mesh: Box<Mesh>,
        count: usize,
    },
    /// The name of a PLY file.
    File(String),
    Quadric(Box<Quadric>),
    Curves(Curves),
}

pub struct Curves {
    /// A value of our format's `style`.
    pub style: &'static str,
    /// Control points, each with its radius.
    pub points: Vec<Vec4>,
    /// The number of them in each curve.
    pub counts: Vec<u32>,
}
