//! Owen-scrambled Sobol points (Burley 2020), sixteen at a time.
//!
//! Each pair of dimensions is the first two of Sobol's sequence under its own scramble and its own shuffle of the
//! sample numbers. Every power of two of samples is well spread in each pair, and pixels are independent.

use super::dimension::Dimension;
use super::hash::{mix_lanes, to_uniform};
use crate::math::lanes::{Floats, Ints};
use fearless_simd::prelude::*;

/// The random numbers of one vertex of sixteen paths.
#[derive(Clone, Copy)]
pub(crate) struct Sampler<S: Simd> {
    /// From [`super::hash::pixel_key`].
    pub pixel_key: Ints<S>,
    /// The sample's number within its pixel, with its bits reversed.
    pub reversed_index: Ints<S>,
    /// Which vertex.
    pub depth: Ints<S>,
}

impl<S: Simd> Sampler<S> {
    /// Two numbers in `[0, 1)`.
    #[inline(always)]
    pub fn get_2d(&self, dimension: Dimension) -> [Floats<S>; 2] {
        let seed = mix_lanes(self.pixel_key + dimension.salts(self.depth));
        let first = owen_scramble(self.reversed_index, seed).reverse_bits();
        // Sobol's second matrix is Pascal's triangle modulo 2, which factors into five butterfly steps.
        let mut second = first;
        for (shift, mask) in [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)] {
            second ^= (second >> shift) & mask;
        }
        let first = owen_scramble(first, mix_lanes(seed + 1));
        let second = owen_scramble(second, mix_lanes(seed + 2));
        [to_uniform(first.reverse_bits()), to_uniform(second.reverse_bits())]
    }

    /// Bits that are unrelated to the pairs.
    #[inline(always)]
    pub fn bits(&self, dimension: Dimension) -> Ints<S> {
        mix_lanes(mix_lanes(self.pixel_key ^ dimension.salts(self.depth)) ^ self.reversed_index)
    }

    /// The numbers of a later vertex of the same paths.
    #[inline(always)]
    pub fn ahead(&self, vertices: u32) -> Self {
        Self { depth: self.depth + vertices, ..*self }
    }

    /// One of `count` samples that stand in for each, and are well spread together. `count` is a power of two.
    #[inline(always)]
    pub fn split(&self, index: u32, count: u32) -> Self {
        Self { reversed_index: (self.reversed_index >> count.ilog2()) | index.reverse_bits(), ..*self }
    }
}

/// Flips each bit by a hash of those below it: Owen's scramble, on reversed bits (Laine and Karras; Vegdahl).
#[inline(always)]
fn owen_scramble<S: Simd>(mut bits: Ints<S>, seed: Ints<S>) -> Ints<S> {
    bits ^= bits * 0x3d20_adea;
    bits = (bits + seed) * (seed >> 16 | 1);
    bits ^= bits * 0x0552_6c56;
    bits ^ (bits * 0x53a2_2864)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Isa, with_simd};
    use crate::render::sampling::chi_square::assert_fits;
    use crate::render::sampling::hash::pixel_key;
    use glam::UVec2;
    use std::collections::HashSet;

    /// The points of sample `index(n)` of pixel `pixel(n)`.
    fn points<S: Simd>(simd: S, count: u32, pixel: impl Fn(u32) -> u32, index: impl Fn(u32) -> u32) -> Vec<[f32; 4]> {
        let mut all = Vec::new();
        for first in (0..count).step_by(16) {
            let sampler = Sampler {
                pixel_key: Ints::from_fn(simd, |lane| pixel_key(UVec2::new(pixel(first + lane as u32), 3), 7)),
                reversed_index: Ints::from_fn(simd, |lane| index(first + lane as u32).reverse_bits()),
                depth: Ints::splat(simd, 2),
            };
            let [a, b] = sampler.get_2d(Dimension::Light);
            let [c, d] = sampler.get_2d(Dimension::Bsdf);
            all.extend((0..16).map(|lane| [a[lane], b[lane], c[lane], d[lane]]));
        }
        all
    }

    #[test]
    fn every_aligned_run_of_256_samples_has_one_point_in_each_elementary_cell() {
        for first in [0, 256, 1 << 25] {
            let points = with_simd!(Isa::Baseline, simd => points(simd, 256, |_| 5, |n| first + n));
            for columns in (0..=8).map(|power| 1 << power) {
                let cell = |p: &[f32; 4]| ((p[0] * columns as f32) as u32, (p[1] * (256 / columns) as f32) as u32);
                assert_eq!(points.iter().map(cell).collect::<HashSet<_>>().len(), 256);
            }
        }
    }

    #[test]
    fn one_sample_is_uniform_over_pixels_and_its_pairs_are_independent() {
        let points = with_simd!(Isa::Baseline, simd => points(simd, 1 << 16, |n| n, |_| 9));
        let mut counts = vec![0.0; 6usize.pow(4)];
        for point in &points {
            let cell = point.iter().fold(0, |cell, x| 6 * cell + (x * 6.0) as usize);
            counts[cell] += 1.0;
        }
        assert_fits("sobol", &counts, &vec![points.len() as f64 / counts.len() as f64; counts.len()]);
    }
}
