//! The metrics, and their values for two images.

use serde::Serialize;

/// A measure of difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// The number of pixels that differ at all
    #[cfg_attr(feature = "cli", value(alias = "differing_pixels"))]
    DifferingPixels,
    /// The largest difference in red, green, blue or alpha
    #[cfg_attr(feature = "cli", value(alias = "max_error"))]
    MaxError,
    /// The root of the mean squared error
    Rmse,
    /// Peak signal-to-noise ratio in decibels, with a peak of 1; higher is closer
    Psnr,
    /// The mean of (A - B)² / (A² + 0.01)
    #[cfg_attr(feature = "cli", value(alias = "relative_mse", alias = "relmse"))]
    RelativeMse,
    /// Structural similarity, up to 1; higher is closer
    Ssim,
    /// The mean error that a viewer sees when flipping between the images, from 0 to 1
    Flip,
}

impl Metric {
    /// Every metric, from the simplest.
    pub const ALL: [Self; 7] =
        [Self::DifferingPixels, Self::MaxError, Self::Rmse, Self::Psnr, Self::RelativeMse, Self::Ssim, Self::Flip];

    /// Whether a higher score means closer images.
    pub fn higher_is_closer(self) -> bool {
        matches!(self, Self::Psnr | Self::Ssim)
    }

    /// Whether a score is as close as `threshold`, or closer.
    pub fn is_within(self, score: f64, threshold: f64) -> bool {
        if self.higher_is_closer() { score >= threshold } else { score <= threshold }
    }
}

/// The differences between two images. Errors are over red, green and blue, and a change in alpha counts in each. A score
/// is `None` if it was not asked for, or if an invalid pixel leaves it undefined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Scores {
    /// Pixels that differ in alpha, or in colour that can be seen.
    pub differing_pixels: Option<u64>,
    /// Pixels that differ in alpha.
    pub differing_alpha: Option<u64>,
    /// Pixels that are NaN in either image, or infinite in only one.
    pub invalid_pixels: Option<u64>,
    /// See [`Metric::MaxError`].
    pub max_error: Option<f64>,
    /// See [`Metric::Rmse`].
    pub rmse: Option<f64>,
    /// See [`Metric::Psnr`]. It is infinite for equal colours.
    pub psnr: Option<f64>,
    /// See [`Metric::RelativeMse`].
    pub relative_mse: Option<f64>,
    /// See [`Metric::Ssim`].
    pub ssim: Option<f64>,
    /// See [`Metric::Flip`]. It is HDR-FLIP if either image holds floats.
    pub flip: Option<f64>,
}

impl Scores {
    /// The score by one metric.
    pub fn get(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::DifferingPixels => self.differing_pixels.map(|count| count as f64),
            Metric::MaxError => self.max_error,
            Metric::Rmse => self.rmse,
            Metric::Psnr => self.psnr,
            Metric::RelativeMse => self.relative_mse,
            Metric::Ssim => self.ssim,
            Metric::Flip => self.flip,
        }
    }
}
