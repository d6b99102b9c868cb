//! A render together with how noisy it is.

use super::buffer::Picture;
use crate::{Error, Result};
use glam::Vec3;

/// A picture whose pixels are each the mean of the same number of samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The means.
    pub picture: Picture,
    /// For each pixel, the variance of its samples divided by their number. That is the variance of the mean if the
    /// samples are independent, and more than it if they are well stratified.
    pub variance: Vec<Vec3>,
    /// Samples per pixel.
    pub samples: u32,
}

/// One channel of one pixel.
pub(super) struct Moments {
    pub mean: f64,
    /// That of the mean.
    pub variance: f64,
}

impl Estimate {
    /// The channels are red, green, blue and alpha.
    pub(super) fn moments(&self, pixel: usize, channel: usize) -> Moments {
        let mean = f64::from(self.picture.pixels[pixel][channel]);
        let variance = match channel {
            // Samples of alpha lie from 0 to 1, so they vary at most as much as a coin does.
            3 => (mean * (1.0 - mean)).max(0.0) / f64::from(self.samples.max(2) - 1),
            _ => self.variance[pixel][channel].into(),
        };
        Moments { mean, variance }
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.picture.validate()?;
        self.picture.check_length("variances", self.variance.len())?;
        if !self.is_sound() {
            return Err(Error::invalid("the render has a pixel that is not finite, or a negative or NaN variance"));
        }
        Ok(())
    }

    /// Whether every mean is finite, and every variance a number that is not negative.
    pub fn is_sound(&self) -> bool {
        self.picture.pixels.iter().all(|pixel| pixel.is_finite())
            && self.variance.iter().all(|variance| variance.cmpge(Vec3::ZERO).all())
    }
}
