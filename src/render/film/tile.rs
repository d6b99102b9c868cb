//! The sums of a square of pixels.

use super::channels::Channels;
use super::samples::{Aov, CenterHit, Samples};
use glam::{DVec3, UVec2, Vec4};

/// A square of pixels that all have the same number of samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// Its top left pixel.
    pub corner: UVec2,
    /// It holds the samples numbered from 0 up to this.
    pub samples: u32,
    /// [`Channels::count`] sums for each of [`Tile::PIXELS`], row by row, even where the tile overhangs the
    /// picture. Empty while there are no samples.
    pub sums: Vec<f64>,
}

impl Tile {
    /// Its width and height.
    pub const SIDE: u32 = 8;
    /// Its area.
    pub const PIXELS: usize = (Self::SIDE * Self::SIDE) as usize;

    /// Its pixels that lie within a picture: their places in the tile, and in the picture.
    pub fn pixels(&self, size: UVec2) -> impl Iterator<Item = (usize, UVec2)> + use<> {
        let corner = self.corner;
        let offset = |index: usize| UVec2::new(index as u32 % Self::SIDE, index as u32 / Self::SIDE);
        let all = (0..Self::PIXELS).map(move |index| (index, corner.saturating_add(offset(index))));
        all.filter(move |(_, pixel)| pixel.cmplt(size).all())
    }

    /// How many of its pixels lie within a picture.
    pub fn area(&self, size: UVec2) -> u64 {
        size.saturating_sub(self.corner).min(UVec2::splat(Self::SIDE)).element_product().into()
    }

    /// A pixel's mean colour; black where it has no sums.
    pub fn mean(&self, channels: Channels, pixel: usize) -> DVec3 {
        self.means(channels, pixel, 0)
    }

    /// The variance of a pixel's single samples; 0 with fewer than two, or without [`Channels::variance`].
    pub fn variance(&self, channels: Channels, pixel: usize) -> DVec3 {
        if !channels.variance || self.samples < 2 {
            return DVec3::ZERO;
        }
        let count = f64::from(self.samples);
        let mean = self.mean(channels, pixel);
        let spread = self.means(channels, pixel, channels.first_square()) - mean * mean;
        spread.max(DVec3::ZERO) * (count / (count - 1.0))
    }

    /// Of three of a pixel's sums, from `first`.
    fn means(&self, channels: Channels, pixel: usize, first: usize) -> DVec3 {
        match self.sums.chunks_exact(channels.count()).nth(pixel) {
            Some(sums) => DVec3::from_slice(&sums[first..]) / f64::from(self.samples),
            None => DVec3::ZERO,
        }
    }

    /// Adds `count` more samples to each pixel. They lie in `samples` from `first` on, pixel after pixel. Returns
    /// where they end.
    pub(crate) fn add(
        &mut self,
        size: UVec2,
        channels: Channels,
        count: usize,
        samples: &Samples,
        mut first: usize,
    ) -> usize {
        self.sums.resize(Self::PIXELS * channels.count(), 0.0);
        for (pixel, _) in self.pixels(size) {
            let sums = &mut self.sums[pixel * channels.count()..];
            let colors = &samples.colors[first..first + count];
            add_colors(sums, colors, |color| color);
            if channels.variance {
                add_colors(&mut sums[channels.first_square()..], colors, |color| color * color);
            }
            if channels.has_coverage() {
                let coverage = &mut sums[Channels::COVERAGE];
                *coverage = colors.iter().fold(*coverage, |sum, color| sum + f64::from(color.w));
            }
            if channels.layers {
                add_aovs(&mut sums[channels.first_layer()..], &samples.aovs[first..first + count], self.samples);
            }
            first += count;
        }
        self.samples += count as u32;
        first
    }

    /// Gives each pixel the next of `hits`, in place of what its first sample met. The tile must have samples.
    pub(crate) fn set_center_hits(
        &mut self,
        size: UVec2,
        channels: Channels,
        hits: &mut impl Iterator<Item = CenterHit>,
    ) {
        for ((pixel, _), hit) in self.pixels(size).zip(hits) {
            let first = pixel * channels.count() + channels.first_layer() + Aov::AVERAGED;
            self.sums[first..][..CenterHit::COUNT].copy_from_slice(&hit.values());
        }
    }
}

/// Adds a function of each colour to the first three sums.
fn add_colors(sums: &mut [f64], colors: &[Vec4], term: impl Fn(DVec3) -> DVec3) {
    let mut sum = DVec3::from_slice(sums);
    for color in colors {
        sum += term(color.truncate().as_dvec3());
    }
    sum.write_to_slice(sums);
}

/// `first_number` is that of the first of these samples within their pixel.
fn add_aovs(sums: &mut [f64], aovs: &[Aov], first_number: u32) {
    for (number, aov) in (first_number..).zip(aovs) {
        let kept = if number == 0 { Aov::COUNT } else { Aov::AVERAGED };
        for (sum, &value) in sums.iter_mut().zip(&aov.values()[..kept]) {
            *sum += f64::from(value);
        }
    }
}
