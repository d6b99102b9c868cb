//! From a picture's pixels to what the filters work on, and back.

use super::guides::{Guides, Sampling};
use super::pixels::{ABSENT, BACKGROUND, CHANNELS, CLASS, SURFACE};
use crate::Result;
use crate::picture::buffer::Picture;
use glam::{Vec3, Vec4};

/// Added to the albedo that divides a colour, since a dark surface still has highlights.
const ALBEDO_OFFSET: f32 = 0.6;
/// Sums of the squares of larger values could overflow. Such pixels are left as they are, as are infinities and NaN.
const LARGEST: f32 = 1e12;
/// A pixel that is fully covered stays so unless its neighbours say that it has less coverage than this, as on glass.
const OPAQUE: f32 = 0.9;

pub(super) struct Source<'a> {
    picture: &'a Picture,
    guides: Guides<'a>,
    sampling: &'a Sampling,
}

impl<'a> Source<'a> {
    pub fn new(picture: &'a Picture, sampling: &'a Sampling) -> Result<Self> {
        Ok(Self { picture, guides: Guides::of(picture)?, sampling })
    }

    pub fn features(&self, pixel: usize) -> [f32; CLASS + 1] {
        if !self.is_usable(pixel) {
            return [ABSENT; CLASS + 1];
        }
        let albedo = self.guides.albedo(pixel).saturate();
        let normal = self.guides.normal(pixel).clamp(Vec3::NEG_ONE, Vec3::ONE);
        let class = if normal == Vec3::ZERO { BACKGROUND } else { SURFACE };
        [albedo.x, albedo.y, albedo.z, normal.x, normal.y, normal.z, class]
    }

    pub fn signal(&self, pixel: usize) -> [f32; CHANNELS + 1] {
        if !self.is_usable(pixel) {
            return [0.0; CHANNELS + 1];
        }
        let color = self.color(pixel);
        let divisor = self.divisor(pixel);
        let signal = color / divisor;
        let variance = self.variance(pixel, color) / (divisor * divisor);
        [signal.x, signal.y, signal.z, signal.w, variance.truncate().element_sum() + variance.w]
    }

    /// The colour and coverage of a filtered signal.
    pub fn restore(&self, pixel: usize, filtered: [f32; CHANNELS + 1]) -> [f32; CHANNELS] {
        if !self.is_usable(pixel) {
            return [0.0; CHANNELS];
        }
        let noisy = self.color(pixel);
        let divisor = self.divisor(pixel);
        // Adding the change leaves the pixels that had no noise exactly as they were.
        let color = noisy + (Vec4::from_slice(&filtered) - noisy / divisor) * divisor;
        let is_opaque = noisy.w == 1.0 && color.w > OPAQUE;
        let coverage = if is_opaque { 1.0 } else { color.w.clamp(0.0, 1.0) };
        // A fit may overshoot.
        color.max(noisy.min(Vec4::ZERO)).with_w(coverage).to_array()
    }

    fn is_usable(&self, pixel: usize) -> bool {
        let is_moderate = self.color(pixel).abs().cmple(Vec4::splat(LARGEST)).all();
        is_moderate && self.guides.albedo(pixel).is_finite() && self.guides.normal(pixel).is_finite()
    }

    /// With its coverage.
    fn color(&self, pixel: usize) -> Vec4 {
        let color = self.picture.pixels[pixel];
        match &self.picture.backdrop {
            Some(backdrop) if !self.picture.has_alpha => color.with_w(1.0 - backdrop.shares[pixel]),
            _ => color,
        }
    }

    fn divisor(&self, pixel: usize) -> Vec4 {
        (self.guides.albedo(pixel).saturate() + ALBEDO_OFFSET).extend(1.0)
    }

    /// No less than that of the pixel's colour and coverage.
    fn variance(&self, pixel: usize, color: Vec4) -> Vec4 {
        // Samples that are not negative vary most if one of them has all the light.
        let bound = color * color;
        let measured = self.sampling.variance.as_ref().map_or(Vec3::INFINITY, |variance| variance[pixel]);
        let of_color = Vec3::select(measured.cmplt(bound.truncate()), measured, bound.truncate());
        // Samples of coverage vary at most as much as a coin does.
        let coin = (color.w * (1.0 - color.w)).max(0.0);
        let of_coverage = match self.sampling.samples {
            Some(samples @ 2..) => coin / (samples - 1) as f32,
            _ if self.picture.has_alpha => bound.w,
            _ => 0.0,
        };
        of_color.extend(of_coverage)
    }
}
