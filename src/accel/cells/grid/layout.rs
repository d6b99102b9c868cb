//! A finished grid.

use crate::accel::cells::reference::CellRef;
use crate::accel::statistics::half_area;
use crate::math::Aabb;
use crate::math::tiled::{Bricks, Tiled};
use glam::{UVec3, Vec3A};

/// A cell takes what comes within this share of its side, which spares nearly all rays a thick walk.
pub(super) const MARGIN: f32 = 1.0 / 32.0;

pub(in crate::accel::cells) struct Grid {
    /// The group's box. The cells start at its low corner, and may end beyond its high one.
    pub(super) bounds: Aabb,
    /// The length of a cell's edge.
    pub(super) side: f32,
    /// The coordinates of the last cell.
    pub(super) last: UVec3,
    pub(super) cells: Tiled<CellRef, Bricks>,
}

impl Grid {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(self.cells.stored())
    }

    pub fn cells_mut(&mut self) -> &mut [CellRef] {
        self.cells.stored_mut()
    }

    /// The half area of the part of an average cell that lies in the group's box.
    pub(super) fn cell_area(&self) -> f64 {
        half_area(Aabb { min: Vec3A::ZERO, max: self.bounds.size() / (self.last + 1).as_vec3a() })
    }
}
