//! Fills a film in passes over the whole picture, so that it is worth looking at whenever it is stopped.

use super::goal::{Goal, TILES_PER_TASK, rung_above};
use crate::math::parallel;
use crate::render::{Film, Progress, Renderer, Tile};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// A render of more samples than this, over all pixels, is taken to be long without trying.
const LONG_SAMPLES: u64 = 1 << 26;
/// A render is also long once it looks like taking this many seconds.
const LONG_SECONDS: f64 = 2.0;
/// The seconds before which its speed says too little.
const TRIAL_SECONDS: f64 = 0.1;
/// A pass of this many samples per pixel costs no more per sample than a longer one.
const FULL_PASS: u32 = 64;

/// How far a render has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status {
    /// The share of the work that is done, from 0 to 1. With [`Goal::noise`] it is an estimate, and may fall.
    pub fraction: f64,
    /// What was done since the last report.
    pub step: Progress,
}

/// In what order samples arrive. The finished film is the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    /// In one pass if the render is over in a moment, and else in many.
    #[default]
    Automatic,
    /// In many passes from the start, for a render that is likely to be stopped.
    Gradual,
}

/// Is told how far a render has come, and stops it by breaking.
pub(super) type Reporter<'a> = &'a (dyn Fn(Status) -> ControlFlow<()> + Sync);

/// Adds samples to a film until it reaches a goal, or `report` breaks. Calling it again goes on from there.
pub fn refine(
    renderer: &Renderer,
    film: &mut Film,
    goal: Goal,
    pace: Pace,
    report: impl Fn(Status) -> ControlFlow<()> + Sync,
) -> ControlFlow<()> {
    refine_in_passes(renderer, film, goal, pace, &report)
}

/// [`refine`], compiled once.
fn refine_in_passes(renderer: &Renderer, film: &mut Film, goal: Goal, pace: Pace, report: Reporter) -> ControlFlow<()> {
    let size = film.size();
    let channels = film.channels();
    let goal = Goal { noise: goal.threshold(channels), ..goal };
    let is_fresh = film.tiles().iter().all(|tile| tile.samples == 0);
    if pace == Pace::Automatic && is_fresh && goal.noise.is_none() && try_at_once(renderer, film, goal, report)? {
        return Continue(());
    }
    // Tiles below the level are finished, and need not be judged again.
    let mut level = 0;
    let next_stop = |tile: &Tile, level| if tile.samples < level { 0 } else { goal.next_stop(tile, size, channels) };
    while let Some(fewest) = fewest_samples(film.tiles(), |tile| next_stop(tile, level) > tile.samples) {
        level = fewest;
        let end = end_of_pass(level, goal);
        let meter = Meter::new(film, goal, level);
        renderer.add_samples(film, |tile| next_stop(tile, level).min(end), |step| report(meter.add(step)))?;
    }
    Continue(())
}

/// The fewest samples that an unfinished tile has, if there is one.
fn fewest_samples(tiles: &[Tile], is_unfinished: impl Fn(&Tile) -> bool + Sync) -> Option<u32> {
    let fewest_in = |tiles: &[Tile]| tiles.iter().filter(|tile| is_unfinished(tile)).map(|tile| tile.samples).min();
    let runs = parallel::map_ranges(tiles.len(), TILES_PER_TASK, |run| fewest_in(&tiles[run]));
    runs.into_iter().flatten().min()
}

/// Renders in one pass unless that turns out to take long, and says whether it finished.
fn try_at_once(renderer: &Renderer, film: &mut Film, goal: Goal, report: Reporter) -> ControlFlow<(), bool> {
    let meter = Meter::new(film, goal, 0);
    if meter.total > LONG_SAMPLES {
        return Continue(false);
    }
    let start = Instant::now();
    let is_cancelled = AtomicBool::new(false);
    let watch = |step| {
        let status = meter.add(step);
        let seconds = start.elapsed().as_secs_f64();
        if report(status).is_break() {
            is_cancelled.store(true, Relaxed);
            return Break(());
        }
        if seconds > TRIAL_SECONDS.max(LONG_SECONDS * status.fraction) { Break(()) } else { Continue(()) }
    };
    let is_finished = renderer.add_samples(film, |_| goal.samples, watch).is_continue();
    if is_cancelled.into_inner() { Break(()) } else { Continue(is_finished) }
}

/// The count that the pass after `level` brings tiles up to. Each thin pass costs about as much as one more sample,
/// so a render gets only as many of them as it can afford.
fn end_of_pass(level: u32, goal: Goal) -> u32 {
    match level {
        0 => 1,
        1..4 if goal.samples >= 16 * FULL_PASS => 4,
        1..16 if goal.samples >= 8 * FULL_PASS => 16,
        1..FULL_PASS if goal.noise.is_none() => FULL_PASS,
        _ if goal.noise.is_none() => rung_above(level).checked_next_multiple_of(FULL_PASS).unwrap_or(u32::MAX),
        _ => rung_above(level),
    }
}

/// Counts samples over all pixels.
struct Meter {
    done: AtomicU64,
    total: u64,
}

impl Meter {
    fn new(film: &Film, goal: Goal, level: u32) -> Self {
        let wanted = |tile: &Tile| {
            let wanted = if tile.samples < level { 0 } else { goal.samples_wanted(tile, film.size(), film.channels()) };
            tile.area(film.size()) * u64::from(wanted.max(tile.samples))
        };
        let tiles = film.tiles();
        let runs = parallel::map_ranges(tiles.len(), TILES_PER_TASK, |run| tiles[run].iter().map(wanted).sum::<u64>());
        Self { done: film.samples().into(), total: runs.iter().sum() }
    }

    fn add(&self, step: Progress) -> Status {
        let done = self.done.fetch_add(step.samples, Relaxed) + step.samples;
        Status { fraction: (done as f64 / self.total as f64).min(1.0), step }
    }
}
