//! Which sample of which pixel each slot of a wave holds.

use crate::math::Track;
use crate::math::lanes::{Floats, Ints, LANES};
use crate::render::sampling::hash::{mix, pixel_key};
use crate::render::sampling::{Dimension, Sampler};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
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
    /// Whether the slots hold the centres of pixels, for which nothing is left to chance.
    pub are_centers: bool,
    /// Both run from 0 to 1, and are empty unless they have been drawn.
    times: Vec<f32>,
    wavelengths: Vec<f32>,
}

impl SampleIds {
    /// Gives a slot to each sample that is asked for, in order.
    #[inline(always)]
    pub fn assign(&mut self, requests: &[SampleRequest], seed: u64) {
        self.are_centers = false;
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

    /// Gives a slot to the centre of each pixel, at the time at which the scene is posed.
    pub fn assign_centers(&mut self, pixels: &[UVec2]) {
        let requests: Vec<_> = pixels.iter().map(|&pixel| SampleRequest { pixel, numbers: 0..1 }).collect();
        self.assign(&requests, 0);
        self.times.clear();
        self.are_centers = true;
    }

    /// Gives each slot a time while the shutter is open, and a wavelength.
    #[inline(never)]
    #[simd]
    pub fn draw_times<S: Simd>(&mut self, simd: S) {
        self.times.clear();
        self.wavelengths.clear();
        for first in (0..self.count()).step_by(LANES) {
            let [times, wavelengths] = self.sampler(simd, first).get_2d(Dimension::TimeAndWavelength);
            self.times.extend(times.to_array());
            self.wavelengths.extend(wavelengths.to_array());
        }
    }

    /// The random numbers of sixteen slots, before their first vertex.
    #[inline(always)]
    pub fn sampler<S: Simd>(&self, simd: S, first_slot: usize) -> Sampler<S> {
        Sampler {
            pixel_key: Ints::from_slice(simd, &self.pixel_keys[first_slot..][..LANES]),
            reversed_index: Ints::from_slice(simd, &self.numbers[first_slot..][..LANES]).reverse_bits(),
            depth: Ints::splat(simd, 0),
        }
    }

    #[inline(always)]
    pub fn time(&self, slot: u32) -> f32 {
        Track::time_of(&self.times, slot as usize)
    }

    #[inline(always)]
    pub fn times_of<S: Simd>(&self, slots: Ints<S>) -> Floats<S> {
        if self.times.is_empty() {
            return Floats::splat(slots.simd, Track::POSED);
        }
        Floats::from_fn(slots.simd, |lane| self.time(slots[lane]))
    }

    /// For a batch of rays. It is empty if samples have no times.
    pub fn times(&self, slots: impl Iterator<Item = u32>) -> Vec<f32> {
        if self.times.is_empty() { Vec::new() } else { slots.map(|slot| self.time(slot)).collect() }
    }

    pub fn wavelength(&self, slot: u32) -> Option<f32> {
        self.wavelengths.get(slot as usize).copied()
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
