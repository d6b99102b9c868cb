//! The built-in denoiser. It has no network and no weights. Its constants were fitted to the error of
//! example scenes at 1 to 64 samples.
//!
//! Colour is divided by albedo, so that textures are not blurred with the light on them. Then:
//!
//! 1. `noise` finds how far each pixel can be trusted.
//! 2. `wavelet` makes a smooth guide.
//! 3. `regression` fits the noisy pixels to albedo and normals, weighted by the guide.
//! 4. `wavelet` removes the blotches that are wider than a fit.
//! 5. `antialias` smooths along edges, once the albedo is back.
//!
//! Each step reads a fixed neighbourhood in a fixed order, so time is linear and the bytes are the same everywhere.

mod antialias;
mod guides;
mod noise;
mod pixels;
mod planes;
mod regression;
mod source;
#[cfg(test)]
mod tests;
mod wavelet;

pub(crate) use guides::{Guides, Sampling};

use super::buffer::Picture;
use crate::Result;
use crate::math::{Isa, parallel};
use glam::Vec4;
use noise::Calibration;
use pixels::{ABSENT, CHANNELS, CLASS, EdgeStopping, Features, Signal};
use planes::Planes;
use regression::Regression;
use source::Source;
use std::ops::ControlFlow::{self, Break, Continue};
use wavelet::Wavelet;

/// What a picture is taken to have if that is not known.
const TYPICAL_SAMPLES: u32 = 16;
const PIXELS_PER_TASK: usize = 4096;

/// The step and the tolerance of each pass that makes the guide.
const GUIDE_PASSES: [(i32, f32); 3] = [(1, 400.0), (2, 60.0), (1, 2800.0)];
/// Those of the passes against blotches, at one sample. The steps share no factor, so their taps form no grid.
const BLOTCH_PASSES: [(i32, f32); 3] = [(2, 24.0), (5, 27.0), (11, 240.0)];

type IsCancelled<'a> = &'a (dyn Fn() -> bool + Sync);

/// Denoises a picture's colour, alpha and backdrop. If `is_cancelled` says so on the way, it breaks and leaves the
/// picture as it was.
pub(crate) fn denoise(
    isa: Isa,
    picture: &mut Picture,
    sampling: &Sampling,
    is_cancelled: IsCancelled,
) -> Result<ControlFlow<()>> {
    let source = Source::new(picture, sampling)?;
    let samples = sampling.samples.unwrap_or(TYPICAL_SAMPLES).max(1);
    let calibration = Calibration::new(samples, sampling.variance.is_some());
    let features = Planes::from_pixels(picture.size, |pixel| source.features(pixel));
    let noisy = calibration.apply(isa, &Planes::from_pixels(picture.size, |pixel| source.signal(pixel)), &features);
    let Continue(signal) = filter(isa, noisy, &features, samples, is_cancelled) else { return Ok(Break(())) };
    let colors = Planes::from_pixels(picture.size, |pixel| source.restore(pixel, signal.pixel(pixel)));
    drop(signal);
    write(picture, &antialias::antialias(isa, &colors, &features, samples), &features);
    Ok(Continue(()))
}

fn filter(
    isa: Isa,
    noisy: Signal,
    features: &Features,
    samples: u32,
    is_cancelled: IsCancelled,
) -> ControlFlow<(), Signal> {
    let go_on = || if is_cancelled() { Break(()) } else { Continue(()) };

    let mut guide = noisy.clone();
    for (step, tolerance) in GUIDE_PASSES {
        go_on()?;
        let edges = EdgeStopping { albedo: 0.1, normal: 1.7 };
        guide =
            Wavelet { edges, tolerance, asymmetry: f32::INFINITY, falloff: 0.8, step }.filter(isa, &guide, features);
    }

    let mut signal = Regression { noisy: &noisy, guide: &guide, features }.filter(isa, is_cancelled);
    drop((noisy, guide));

    for (step, tolerance) in BLOTCH_PASSES {
        go_on()?;
        let edges = EdgeStopping { albedo: 0.5, normal: 15.0 };
        // With more samples, what is left is ever more often the light's own shape.
        let tolerance = tolerance / (samples as f32).sqrt();
        // With very few samples, stray bright pixels hold much of the light.
        let asymmetry = samples as f32 * samples as f32;
        signal = Wavelet { edges, tolerance, asymmetry, falloff: 0.1, step }.filter(isa, &signal, features);
    }
    Continue(signal)
}

/// Puts colour and coverage into the picture.
fn write(picture: &mut Picture, colors: &Planes<CHANNELS>, features: &Features) {
    let color = |index: usize| (features.pixel(index)[CLASS] != ABSENT).then(|| Vec4::from(colors.pixel(index)));
    let has_alpha = picture.has_alpha;
    parallel::for_each_mut(&mut picture.pixels, PIXELS_PER_TASK, |index, pixel| {
        if let Some(color) = color(index) {
            *pixel = if has_alpha { color } else { color.with_w(pixel.w) };
        }
    });
    if !has_alpha && let Some(backdrop) = &mut picture.backdrop {
        parallel::for_each_mut(&mut backdrop.shares, PIXELS_PER_TASK, |index, share| {
            if let Some(color) = color(index) {
                *share = 1.0 - color.w;
            }
        });
    }
}
