//! A transform that changes while the shutter is open.

use glam::{DAffine3, DMat3, DVec3};
use std::sync::Arc;

/// A track has at most this many steps.
const MOST_STEPS: usize = 1024;
/// How far a step may stray from the true motion, as a share of a unit vector or of the whole way.
const TOLERANCE: f64 = 1e-3;
/// Where a step is checked. It is no simple fraction, so that whole turns between steps cannot hide.
const CHECKED_SHARE: f64 = 0.414_213_562_373_095;

/// Matrices at even steps from the time 0 to 1. Each point goes straight from one step to the next, so the boxes at
/// the steps bound the whole motion.
#[derive(Clone, Debug)]
pub(crate) struct Track {
    steps: Arc<[DAffine3]>,
    /// These rest, before and after the steps. They are kept apart so that many instances can share those.
    inner: Option<DAffine3>,
    outer: Option<DAffine3>,
}

impl Track {
    /// The time at which a scene is posed, and which rays have that are given none.
    pub const POSED: f32 = 0.5;

    /// One of some times, of which there are none if nothing moves.
    #[inline(always)]
    pub fn time_of(times: &[f32], index: usize) -> f32 {
        times.get(index).copied().unwrap_or(Self::POSED)
    }

    /// Follows a motion that is the identity at [`Self::POSED`]. `None` if it never moves, or is not finite.
    pub fn follow(motion: &dyn Fn(f64) -> DAffine3) -> Option<Self> {
        let mut count = 16;
        let mut track = Self::sample(motion, count);
        while count < MOST_STEPS && !track.fits(motion) {
            count *= 2;
            track = Self::sample(motion, count);
        }
        let moves = track.steps.iter().any(|step| *step != track.steps[0]);
        (moves && track.steps.iter().all(DAffine3::is_finite)).then_some(track)
    }

    fn sample(motion: &dyn Fn(f64) -> DAffine3, count: usize) -> Self {
        let steps = (0..=count).map(|step| motion(step as f64 / count as f64)).collect();
        Self { steps, inner: None, outer: None }
    }

    fn fits(&self, motion: &dyn Fn(f64) -> DAffine3) -> bool {
        let way =
            self.steps.iter().map(|step| step.translation.distance(self.steps[0].translation)).fold(0.0, f64::max);
        self.steps.windows(2).enumerate().all(|(index, pair)| {
            let exact = motion((index as f64 + CHECKED_SHARE) / (self.steps.len() - 1) as f64);
            let ours = lerp(&pair[0], &pair[1], CHECKED_SHARE);
            ours.matrix3.abs_diff_eq(exact.matrix3, TOLERANCE)
                && ours.translation.distance(exact.translation) <= TOLERANCE * way
        })
    }

    pub fn steps(&self) -> impl Iterator<Item = DAffine3> {
        self.steps.iter().map(|&step| self.placed(step))
    }

    /// The same motion between two transforms that rest.
    pub fn between(&self, outer: &DAffine3, inner: &DAffine3) -> Self {
        let inner = self.inner.unwrap_or(DAffine3::IDENTITY) * *inner;
        let outer = *outer * self.outer.unwrap_or(DAffine3::IDENTITY);
        let [inner, outer] = [inner, outer].map(|rest| (rest != DAffine3::IDENTITY).then_some(rest));
        Self { steps: Arc::clone(&self.steps), inner, outer }
    }

    /// The same motion with steps of its own, which takes more memory and less time.
    pub fn baked(&self) -> Self {
        Self { steps: self.steps().collect(), inner: None, outer: None }
    }

    /// At a time from 0 to 1.
    #[inline(always)]
    pub fn at(&self, time: f32) -> DAffine3 {
        let place = f64::from(time) * (self.steps.len() - 1) as f64;
        let step = (place as usize).min(self.steps.len() - 2);
        self.placed(lerp(&self.steps[step], &self.steps[step + 1], place - step as f64))
    }

    #[inline(always)]
    fn placed(&self, step: DAffine3) -> DAffine3 {
        let mut placed = step;
        if let Some(outer) = &self.outer {
            placed = *outer * placed;
        }
        if let Some(inner) = &self.inner {
            placed *= *inner;
        }
        placed
    }
}

#[inline(always)]
fn lerp(from: &DAffine3, to: &DAffine3, share: f64) -> DAffine3 {
    let matrix: DMat3 = from.matrix3 + (to.matrix3 - from.matrix3) * share;
    let translation: DVec3 = from.translation + (to.translation - from.translation) * share;
    DAffine3::from_mat3_translation(matrix, translation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_track_follows_many_turns_closely_and_rest_has_none() {
        let spin = |time: f64| DAffine3::from_rotation_y((time - 0.5) * 8.0 * std::f64::consts::PI);
        let track = Track::follow(&spin).unwrap();
        for time in (0..=100).map(|step| step as f32 / 100.0) {
            assert!(track.at(time).abs_diff_eq(spin(time.into()), 2.0 * TOLERANCE));
        }
        assert!(Track::follow(&|_| DAffine3::IDENTITY).is_none());
    }
}
