//! The light that a wave's samples have gathered.

use super::block::Block;
use crate::math::Vectors;
use crate::math::lanes::{Floats, Ints};
use fearless_simd::prelude::*;
use glam::{Vec3, Vec4};

/// Colour and alpha by slot.
pub(crate) struct SampleRadiance(Vec<Vec4>);

impl SampleRadiance {
    /// Black and opaque.
    pub fn new(count: usize) -> Self {
        Self(vec![Vec4::W; count])
    }

    pub fn get(&self, slot: u32) -> Vec3 {
        self.0[slot as usize].truncate()
    }

    #[inline(always)]
    pub fn add(&mut self, slot: u32, radiance: Vec3, factor: f32) {
        self.0[slot as usize] += radiance.extend(0.0) * factor;
    }

    #[inline(always)]
    pub fn add_block<S: Simd>(&mut self, block: &Block, slots: Ints<S>, radiance: Vectors<S>) {
        for (lane, &slot) in slots.iter().enumerate().take(block.count) {
            self.add(slot, radiance.lane(lane), 1.0);
        }
    }

    /// Takes from the samples' alpha.
    #[inline(always)]
    pub fn uncover_block<S: Simd>(&mut self, block: &Block, slots: Ints<S>, transparency: Floats<S>) {
        for (lane, &slot) in slots.iter().enumerate().take(block.count) {
            self.0[slot as usize].w -= transparency[lane];
        }
    }

    /// The samples. One that has overflowed is dropped, so that no pixel is ever NaN.
    #[inline(always)]
    pub fn finish(mut self) -> Vec<Vec4> {
        for color in &mut self.0 {
            if !color.is_finite() {
                *color = Vec4::W;
            }
        }
        self.0
    }
}
