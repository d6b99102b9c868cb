//! Which lamps each place can see (after Vévoda et al. 2018).

use super::grid::Grid;
use crate::math::lanes::LANES;
use crate::render::lights::{LampFactors, LightSampleContextLanes};
use fearless_simd::prelude::*;

#[derive(Clone)]
pub(crate) struct LampVisibility {
    pub grid: Grid,
    /// For each cell, an index into `factors`.
    pub entries: Vec<u16>,
    pub factors: Vec<LampFactors>,
}

impl LampVisibility {
    #[inline(always)]
    pub fn at<S: Simd>(&self, context: &LightSampleContextLanes<S>) -> [&LampFactors; LANES] {
        let cells = self.grid.cells(context.position, context.normal);
        std::array::from_fn(|lane| &self.factors[usize::from(self.entries[cells[lane] as usize])])
    }
}
