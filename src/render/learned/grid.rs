//! A hashed grid over surfaces. Places that share a cell by chance cost noise, and never bias.

use crate::math::Vectors;
use crate::math::lanes::{Floats, Ints};
use crate::render::sampling::hash::mix_lanes;
use fearless_simd::prelude::*;

/// Keeps the walls of tidy models off the borders of cells.
const OFFSET: f32 = 0.381;

#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub cells_per_unit: f32,
}

impl Grid {
    pub const CELLS: usize = 1 << 13;

    /// Points in units of a cell's side.
    #[inline(always)]
    pub fn scaled<S: Simd>(self, position: Vectors<S>) -> Vectors<S> {
        position * Floats::splat(position.x.simd, self.cells_per_unit)
    }

    /// Surfaces that face different ways, such as the two sides of a wall, have different cells.
    #[inline(always)]
    pub fn cells<S: Simd>(self, position: Vectors<S>, normal: Vectors<S>) -> Ints<S> {
        let simd = position.x.simd;
        let scaled = self.scaled(position);
        let longest = normal.abs().max_element();
        let mut hash = Ints::splat(simd, 0);
        for (place, facing) in [(scaled.x, normal.x), (scaled.y, normal.y), (scaled.z, normal.z)] {
            let side = facing.simd_lt(0.0).select(Ints::splat(simd, 1), Ints::splat(simd, 2));
            let side = facing.abs().simd_eq(longest).select(side, Ints::splat(simd, 0));
            hash = mix_lanes(hash ^ ((place + OFFSET).floor().bitcast::<Ints<S>>() + side));
        }
        hash & (Self::CELLS as u32 - 1)
    }
}
