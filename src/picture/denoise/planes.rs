//! Images laid out for filters: sixteen neighbours of a channel are one load, at any offset.

use crate::math::lanes::{Floats, LANES};
use crate::math::parallel;
use fearless_simd::prelude::*;
use glam::{IVec2, UVec2};

/// The zeros on both sides of a row. No filter reaches further.
const MARGIN: usize = 16;

/// An image of `N` channels. Each of its rows holds one channel after another.
#[derive(Clone)]
pub(super) struct Planes<const N: usize> {
    pub size: UVec2,
    values: Vec<f32>,
}

/// A row that is being made.
pub(super) struct Row<'a, const N: usize> {
    y: i32,
    width: i32,
    values: &'a mut [f32],
}

impl<const N: usize> Planes<N> {
    /// Fills the rows on all cores.
    pub fn from_rows(size: UVec2, fill: &(dyn Fn(&mut Row<N>) + Sync)) -> Self {
        let row_length = N * stride(size.x);
        let mut values = vec![0.0; row_length * size.y as usize];
        parallel::for_each(values.chunks_mut(row_length).zip(0..), |(values, y)| {
            fill(&mut Row { y, width: size.x as i32, values });
        });
        Self { size, values }
    }

    /// From the channels of each pixel, by its index in the picture.
    pub fn from_pixels(size: UVec2, pixel: impl Fn(usize) -> [f32; N] + Sync) -> Self {
        let width = size.x as usize;
        Self::from_rows(size, &|row| {
            for x in 0..width {
                for (channel, value) in pixel(row.y as usize * width + x).into_iter().enumerate() {
                    row.values[channel * stride(size.x) + MARGIN + x] = value;
                }
            }
        })
    }

    /// The channels of a pixel, by its index in the picture.
    pub fn pixel(&self, index: usize) -> [f32; N] {
        let width = self.size.x as usize;
        let place = IVec2::new((index % width) as i32, (index / width) as i32);
        std::array::from_fn(|channel| self.values[self.offset(place, channel)])
    }

    /// Sixteen pixels from `place` rightwards. Those outside the picture must be given no weight.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, place: IVec2) -> [Floats<S>; N] {
        let mut channels = [Floats::splat(simd, 0.0); N];
        if (0..self.size.y as i32).contains(&place.y) {
            for (channel, values) in channels.iter_mut().enumerate() {
                let first = self.offset(place, channel);
                *values = Floats::from_slice(simd, &self.values[first..first + LANES]);
            }
        }
        channels
    }

    #[inline(always)]
    fn offset(&self, place: IVec2, channel: usize) -> usize {
        (place.y as usize * N + channel) * stride(self.size.x) + (place.x + MARGIN as i32) as usize
    }
}

impl<const N: usize> Row<'_, N> {
    /// Where each run of sixteen pixels starts.
    #[inline(always)]
    pub fn blocks(&self) -> impl Iterator<Item = IVec2> + use<N> {
        let y = self.y;
        (0..self.width).step_by(LANES).map(move |x| IVec2::new(x, y))
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, place: IVec2, channels: [Floats<S>; N]) {
        for (channel, values) in channels.iter().enumerate() {
            let first = channel * stride(self.width as u32) + MARGIN + place.x as usize;
            values.store_slice(&mut self.values[first..first + LANES]);
        }
    }
}

/// The offsets within a distance of a pixel, itself among them.
pub(super) fn disc(radius: i32) -> Vec<IVec2> {
    let span = -radius..=radius;
    let square = span.clone().flat_map(|y| span.clone().map(move |x| IVec2::new(x, y)));
    square.filter(|offset| offset.length_squared() <= radius * (radius + 1)).collect()
}

#[inline(always)]
fn stride(width: u32) -> usize {
    (width as usize).next_multiple_of(LANES) + 2 * MARGIN
}
