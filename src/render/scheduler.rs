//! Hands out a film's tiles to all cores, a wave of samples at a time.

use super::film::{Channels, Film, Samples, Tile};
use super::integrator::{Integrator, WaveRequest};
use super::pilot::Learner;
use super::wavefront::{RenderContext, SampleRequest, WAVE_SIZE};
use crate::limits;
use crate::math::parallel;
use glam::UVec2;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// With fewer tasks than this for each thread, several threads work on the samples of each.
const TASKS_PER_THREAD: usize = 4;
const MOST_WAVES_AT_ONCE: usize = 256;

/// Work that has just been done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// Samples, over all pixels.
    pub samples: u64,
    /// Rays of all kinds.
    pub rays: u64,
}

/// See [`Renderer::add_samples`](super::Renderer::add_samples).
pub(super) fn add_samples(
    context: &RenderContext,
    learner: &mut Learner,
    film: &mut Film,
    goal: &(dyn Fn(&Tile) -> u32 + Sync),
    report: &(dyn Fn(Progress) -> ControlFlow<()> + Sync),
) -> ControlFlow<()> {
    let size = film.size();
    let channels = film.channels();
    let goals = parallel::map_slice(film.tiles(), 64, |tile| goal(tile).min(limits::SAMPLES.most as u32));
    // A run that may only last a moment must still get somewhere, so learning is not cancelled before any sample.
    let mut has_added_samples = false;
    loop {
        let is_cancelled = || report(Progress::default()).is_break() && has_added_samples;
        let unfinished = film.tiles().iter().zip(&goals).filter(|&(tile, &goal)| tile.samples < goal);
        let Some(first) = unfinished.map(|(tile, _)| tile.samples).min() else { return ControlFlow::Continue(()) };
        let Some(epoch) = learner.epoch(context, first, &is_cancelled) else { return ControlFlow::Break(()) };
        let tiles = film.tiles_mut().iter_mut().zip(&goals);
        let tiles = tiles.map(|(tile, &goal)| PendingTile { tile, goal: goal.min(epoch.samples.end) });
        let pending = tiles.filter(|pending| pending.tile.samples < pending.goal).collect();
        fill_tiles(&RenderContext { learned: epoch.learned, ..context.clone() }, size, channels, pending, report)?;
        has_added_samples = true;
    }
}

/// Brings tiles to goals that lie within one epoch.
fn fill_tiles(
    context: &RenderContext,
    size: UVec2,
    channels: Channels,
    mut pending: Vec<PendingTile>,
    report: &(dyn Fn(Progress) -> ControlFlow<()> + Sync),
) -> ControlFlow<()> {
    // Tiles that need few samples share a wave.
    let most_missing = pending.iter().map(PendingTile::missing).max().unwrap_or(1);
    let tiles_per_task = (WAVE_SIZE / Tile::PIXELS / most_missing as usize).max(1);
    let waves_at_once = TASKS_PER_THREAD * rayon::current_num_threads() * tiles_per_task / pending.len().max(1);
    let scheduler = Scheduler {
        context,
        size,
        channels,
        waves_at_once: waves_at_once.clamp(1, MOST_WAVES_AT_ONCE),
        report,
        is_stopped: AtomicBool::new(false),
        idle_integrators: Mutex::default(),
    };
    parallel::for_each(pending.chunks_mut(tiles_per_task), |tiles| scheduler.fill(tiles));
    if scheduler.is_stopped.into_inner() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

struct PendingTile<'a> {
    tile: &'a mut Tile,
    goal: u32,
}

impl PendingTile<'_> {
    fn missing(&self) -> u32 {
        self.goal - self.tile.samples
    }

    /// The numbers of its samples in one of the next waves, each of which takes `step` per pixel.
    fn numbers(&self, wave: usize, step: u32) -> Range<u32> {
        let first = (self.tile.samples + wave as u32 * step).min(self.goal);
        first..(first + step).min(self.goal)
    }
}

struct Scheduler<'a> {
    context: &'a RenderContext<'a>,
    size: UVec2,
    channels: Channels,
    /// For each task.
    waves_at_once: usize,
    report: &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync),
    is_stopped: AtomicBool,
    idle_integrators: Mutex<Vec<Integrator<'a>>>,
}

impl<'a> Scheduler<'a> {
    /// Brings some tiles to their goals, unless the render is stopped.
    fn fill(&self, tiles: &mut [PendingTile]) {
        if !self.channels.has_center_hits() {
            return self.add_samples(tiles);
        }
        // A tile gets its centres with its first samples, so no film that is saved has the one without the other.
        let were_empty: Vec<bool> = tiles.iter().map(|pending| pending.tile.samples == 0).collect();
        self.add_samples(tiles);
        let mut started = Vec::new();
        for (pending, was_empty) in tiles.iter_mut().zip(were_empty) {
            if was_empty && pending.tile.samples > 0 {
                started.push(&mut *pending.tile);
            }
        }
        if !started.is_empty() {
            self.add_center_hits(started);
        }
    }

    fn add_center_hits(&self, tiles: Vec<&mut Tile>) {
        let pixels: Vec<UVec2> = tiles.iter().flat_map(|tile| tile.pixels(self.size)).map(|(_, pixel)| pixel).collect();
        let mut hits = self.with_integrator(|integrator| integrator.trace_centers(&pixels)).into_iter();
        for tile in tiles {
            tile.set_center_hits(self.size, self.channels, &mut hits);
        }
    }

    /// Samples are added in the order of their numbers.
    fn add_samples(&self, tiles: &mut [PendingTile]) {
        let pixels: u64 = tiles.iter().map(|pending| pending.tile.area(self.size)).sum();
        let step = WAVE_SIZE as u32 / pixels as u32;
        while !self.is_stopped.load(Relaxed) {
            let missing = tiles.iter().map(PendingTile::missing).max().unwrap_or(0);
            if missing == 0 {
                return;
            }
            let waves = self.waves_at_once.min(missing.div_ceil(step) as usize);
            for samples in parallel::map(waves, 1, |wave| self.trace(&self.requests(tiles, wave, step))) {
                let Some(samples) = samples else { return };
                let mut first = 0;
                for pending in tiles.iter_mut() {
                    let count = pending.numbers(0, step).len();
                    first = pending.tile.add(self.size, self.channels, count, &samples, first);
                }
                self.report(Progress { samples: samples.colors.len() as u64, rays: samples.rays });
            }
        }
    }

    fn requests(&self, tiles: &[PendingTile], wave: usize, step: u32) -> Vec<SampleRequest> {
        let mut requests = Vec::with_capacity(tiles.len() * Tile::PIXELS);
        for pending in tiles {
            let numbers = pending.numbers(wave, step);
            for (_, pixel) in pending.tile.pixels(self.size) {
                requests.push(SampleRequest { pixel, numbers: numbers.clone() });
            }
        }
        requests
    }

    /// `None` if the render has been stopped.
    fn trace(&self, samples: &[SampleRequest]) -> Option<Samples> {
        if self.is_stopped.load(Relaxed) {
            return None;
        }
        let is_cancelled = || {
            self.report(Progress::default());
            self.is_stopped.load(Relaxed)
        };
        let request = WaveRequest { with_aovs: self.channels.layers, ..WaveRequest::new(samples, &is_cancelled) };
        self.with_integrator(|integrator| integrator.trace(request))
    }

    fn with_integrator<T>(&self, work: impl FnOnce(&mut Integrator<'a>) -> T) -> T {
        let idle = || self.idle_integrators.lock().unwrap_or_else(PoisonError::into_inner);
        let integrator = idle().pop();
        let mut integrator = integrator.unwrap_or_else(|| Integrator::new(self.context));
        let result = work(&mut integrator);
        idle().push(integrator);
        result
    }

    fn report(&self, progress: Progress) {
        if (self.report)(progress).is_break() {
            self.is_stopped.store(true, Relaxed);
        }
    }
}
