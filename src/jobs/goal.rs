//! When a tile has enough samples.
//!
//! The decision is taken only at fixed counts, the *rungs*, and from the tile's own sums. So it is the same in
//! every shard and crop, and after any interruption.

use crate::math::parallel;
use crate::render::{Channels, Film, Tile};
use crate::{Error, Result, limits};
use glam::UVec2;
use serde::{Deserialize, Serialize};

/// Errors are relative to a pixel's radiance, but never to less than the root of this, so that black can finish.
const DARK: f64 = 0.01;
/// See [`Goal::samples_wanted`].
const ROUGH: f64 = 4.0;
/// Judging fewer tiles than this is not worth another thread.
pub(super) const TILES_PER_TASK: usize = 256;

/// When a tile has enough samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    /// Samples per pixel; with `noise`, the most that a pixel gets.
    pub samples: u32,
    /// Stops each tile once its estimated relative error is under this.
    ///
    /// It must be finite and above 0, and the film needs [`Channels::variance`]. Else every tile gets `samples`.
    pub noise: Option<f32>,
}

impl Goal {
    /// Whether every tile of a film has enough samples.
    pub fn is_reached(&self, film: &Film) -> bool {
        let tiles = film.tiles();
        let is_finished = |tile: &Tile| self.next_stop(tile, film.size(), film.channels()) <= tile.samples;
        let runs = parallel::map_ranges(tiles.len(), TILES_PER_TASK, |run| tiles[run].iter().all(is_finished));
        !runs.contains(&false)
    }

    pub(super) fn validate(&self) -> Result<()> {
        limits::SAMPLES.check(self.samples.into())?;
        if !self.noise.is_none_or(is_threshold) {
            return Err(Error::invalid("the noise threshold must be a finite number above 0"));
        }
        Ok(())
    }

    /// The noise threshold, if there is one that a film with these channels can be held to.
    pub(super) fn threshold(&self, channels: Channels) -> Option<f32> {
        let noise = self.noise?;
        if channels.variance && is_threshold(noise) { Some(noise) } else { None }
    }

    /// Whether no tile on the way to this goal passes a count at which a later one would stop it for its noise.
    pub(super) fn leads_to(&self, later: &Self) -> bool {
        let Some(later_noise) = later.noise else { return true };
        self.noise.is_some_and(|noise| noise >= later_noise)
    }

    /// How far a tile may go before it is looked at again. It is finished if that is where it stands.
    pub(super) fn next_stop(&self, tile: &Tile, size: UVec2, channels: Channels) -> u32 {
        if self.threshold(channels).is_none() || tile.samples >= self.samples {
            return self.samples;
        }
        let is_on_rung = tile.samples > 0 && rung_above(tile.samples - 1) == tile.samples;
        if is_on_rung && self.samples_wanted(tile, size, channels) <= tile.samples {
            return tile.samples;
        }
        rung_above(tile.samples).min(self.samples)
    }

    /// The samples that a tile seems to need, by what it holds so far.
    ///
    /// With `s` the relative deviation of one sample, the error is under `noise` after `(s / noise)²` samples.
    /// But stopping every tile there takes as many samples in all as the same mean error takes without adapting.
    /// The least error for the work comes from counts in proportion to `s`, not to its square. So that is the rule
    /// up to a deviation of [`ROUGH`], and tiles smoother than that end well under `noise`.
    pub(super) fn samples_wanted(&self, tile: &Tile, size: UVec2, channels: Channels) -> u32 {
        let noise = match self.threshold(channels) {
            Some(noise) if tile.samples > 1 => f64::from(noise),
            _ => return self.samples,
        };
        let deviation = relative_deviation(tile, size, channels);
        let wanted = deviation * deviation.max(ROUGH) / (noise * noise);
        // A tile that stopped before it had met its rare, bright paths would be too dark.
        let least = 1.0 / noise;
        (wanted.max(least).ceil() as u32).min(self.samples)
    }
}

fn is_threshold(noise: f32) -> bool {
    noise > 0.0 && noise.is_finite()
}

/// The root of the mean, over a tile's pixels and their colours, of one sample's relative variance.
fn relative_deviation(tile: &Tile, size: UVec2, channels: Channels) -> f64 {
    let mut sum = 0.0;
    for (pixel, _) in tile.pixels(size) {
        let mean = tile.mean(channels, pixel);
        let relative_variance = tile.variance(channels, pixel) / (mean * mean + DARK);
        sum += relative_variance.element_sum() / 3.0;
    }
    f64::sqrt(sum / tile.area(size) as f64)
}

/// The first rung above a count: 16, 32, 48, 64, 96, 128, 192 and so on, as Sobol points are most even there.
pub(super) fn rung_above(samples: u32) -> u32 {
    let step = (1 << samples.max(32).ilog2()) / 2;
    (samples / step + 1).saturating_mul(step)
}
