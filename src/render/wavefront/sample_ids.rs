//! Which sample of which pixel each slot of a wave holds.

use crate::math::lanes::LANES;
use crate::render::sampling::Dimension;
use crate::render::sampling::hash::{mix, pixel_key};
use glam::UVec2;
use std::ops::Range;

/// The most samples in a wave. All their records fit one core's L2 cache.
pub(crate) const WAVE_SIZE: usize = 2048;

/// Some samples of one pixel.
pub(crate) struct SampleRequest {
    pub pixel: UVec2,
    pub numbers: Range<u32>,
}

/// Lists by slot, each with a block of padding at its end.
#[derive(Default)]
pub(crate) struct SampleIds {
    pub columns: Vec<f32>,
    pub rows: Vec<f32>,
    pub pixel_keys: Vec<u32>,
    pub numbers: Vec<u32>,
}

impl SampleIds {
    /// Gives a slot to each sample that is asked for, in order.
    #[inline(always)]
    pub fn assign(&mut self, requests: &[SampleRequest], seed: u64) {
        self.columns.clear();
        self.rows.clear();
        self.pixel_keys.clear();
        self.numbers.clear();
        let padding = SampleRequest { pixel: UVec2::ZERO, numbers: 0..LANES as u32 };
        for request in requests.iter().chain([&padding]) {
            self.numbers.extend(request.numbers.clone());
            let length = self.numbers.len();
            self.columns.resize(length, request.pixel.x as f32);
            self.rows.resize(length, request.pixel.y as f32);
            self.pixel_keys.resize(length, pixel_key(request.pixel, seed));
        }
    }

    pub fn count(&self) -> usize {
        self.numbers.len() - LANES
    }

    /// Random bits for one vertex of one sample.
    #[inline(always)]
    pub fn rng_bits(&self, slot: u32, dimension: Dimension, depth: u32) -> u32 {
        mix(self.pixel_keys[slot as usize] ^ mix(self.numbers[slot as usize] ^ dimension.salt(depth)))
    }
}
