//! Hands out a film's tiles to all cores, a wave of samples at a time.

use super::film::{Channels, Film, Tile};
use super::lens::Lens;
use super::lights::Lights;
use super::placement::Placements;
use super::surface::Materials;
use super::wave::{Request, Samples, WAVE, Wave};
use crate::scene::{Camera, Settings, World};
use crate::{Error, Result};
use glam::UVec2;
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// Work that has just been done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// Samples, over all pixels.
    pub samples: u64,
    /// Rays of all kinds.
    pub rays: u64,
}

/// Renders one scene. It may fill any number of films, one after another or at once.
pub struct Renderer<'a> {
    pub(super) setup: Setup<'a>,
}

/// All that paths read, and none of what they write.
pub(super) struct Setup<'a> {
    pub world: &'a World<'a>,
    pub settings: Settings,
    pub lens: Lens,
    pub placements: Placements<'a>,
    pub materials: Materials,
    pub lights: Lights,
    /// Whether vertices are too many to stay in a core's cache, and so are worth prefetching.
    pub has_large_meshes: bool,
}

impl<'a> Renderer<'a> {
    /// Prepares a scene's lights and materials. The scene needs a camera, which [`crate::scene::Studio`] can give it.
    pub fn new(world: &'a World<'a>) -> Result<Self> {
        let (scene, survey) = (world.scene(), world.survey());
        scene.settings.validate()?;
        let camera = scene.camera.as_ref().ok_or(Error::new("the scene has no camera"))?;
        let lens = Lens::new(camera, survey.origin(), &scene.settings)?;
        let (placements, lights) = rayon::join(|| Placements::new(survey), || Lights::new(survey));
        let has_large_meshes = scene.meshes.iter().map(|stored| stored.mesh.positions.len()).sum::<usize>() > 10_000;
        let (settings, materials) = (scene.settings, Materials::new(scene));
        Ok(Self { setup: Setup { world, settings, lens, placements, materials, lights: lights?, has_large_meshes } })
    }

    /// Looks through another camera from now on.
    pub fn set_camera(&mut self, camera: &Camera) -> Result<()> {
        self.setup.lens = Lens::new(camera, self.setup.world.survey().origin(), &self.setup.settings)?;
        Ok(())
    }

    /// Renders with other settings and another camera from now on. Nothing is built again, so `settings.accel` is
    /// not read. After an error the renderer is as it was.
    pub fn set_view(&mut self, camera: &Camera, settings: &Settings) -> Result<()> {
        settings.validate()?;
        self.setup.lens = Lens::new(camera, self.setup.world.survey().origin(), settings)?;
        self.setup.settings = *settings;
        Ok(())
    }

    /// The world that it renders.
    pub fn world(&self) -> &'a World<'a> {
        self.setup.world
    }

    /// An empty film of the scene's size, with these channels and those that its background needs.
    pub fn film(&self, channels: Channels) -> Film {
        let Settings { size, background, .. } = self.setup.settings;
        Film::new(size, channels.behind(background))
    }

    /// Renders the whole picture with the scene's number of samples.
    pub fn render(&self, channels: Channels) -> Film {
        let mut film = self.film(channels);
        let _ = self.add_samples(&mut film, |_| self.setup.settings.samples, |_| ControlFlow::Continue(()));
        film
    }

    /// Brings each tile up to the number of samples that `goal` gives it, on all cores.
    ///
    /// `report` is called every few milliseconds, from any thread. If it breaks, so does this, soon after. The
    /// film is then sound, and going on with it gives the same sums as if there had been no break.
    pub fn add_samples(
        &self,
        film: &mut Film,
        goal: impl Fn(&Tile) -> u32 + Sync,
        report: impl Fn(Progress) -> ControlFlow<()> + Sync,
    ) -> ControlFlow<()> {
        let (size, channels) = (film.size(), film.channels());
        assert_eq!(size, self.setup.settings.size, "the film is of another size than the scene's");
        let mut work: Vec<_> = film.tiles.par_iter_mut().map(|tile| (goal(tile), tile)).collect();
        work.retain(|(goal, tile)| tile.samples < *goal);
        // Tiles that need few samples share a wave.
        let most = work.iter().map(|(goal, tile)| (goal - tile.samples) as usize).max().unwrap_or(1);
        let tiles_per_job = (WAVE / Tile::PIXELS / most).max(1);
        // Where there are too few tiles to go round, several threads work on the samples of each.
        let width = (4 * rayon::current_num_threads() * tiles_per_job / work.len().max(1)).clamp(1, 256);
        let job = Job {
            renderer: self,
            size,
            channels,
            width,
            report: &report,
            is_stopped: &AtomicBool::new(false),
            spare: Mutex::default(),
        };
        work.par_chunks_mut(tiles_per_job).with_max_len(4).try_for_each(|tiles| job.run(tiles))
    }
}

struct Job<'a, 'b> {
    renderer: &'b Renderer<'a>,
    size: UVec2,
    channels: Channels,
    /// How many waves are traced at once.
    width: usize,
    report: &'b (dyn Fn(Progress) -> ControlFlow<()> + Sync),
    is_stopped: &'b AtomicBool,
    /// Workspaces that no thread is using.
    spare: Mutex<Vec<Wave<'a>>>,
}

impl<'a> Job<'a, '_> {
    fn run(&self, tiles: &mut [(u32, &mut Tile)]) -> ControlFlow<()> {
        let pixels: usize = tiles.iter().map(|(_, tile)| tile.pixels(self.size).count()).sum();
        let step = (WAVE / pixels) as u32;
        let numbers = |wave: usize, goal: u32, tile: &Tile| {
            let first = (tile.samples + wave as u32 * step).min(goal);
            first..(first + step).min(goal)
        };
        while let Some(left) = tiles.iter().map(|(goal, tile)| goal - tile.samples).max().filter(|&left| left > 0) {
            let trace = |wave: usize| {
                let requests = tiles.iter().flat_map(|(goal, tile)| {
                    let numbers = numbers(wave, *goal, tile);
                    tile.pixels(self.size).map(move |(_, pixel)| Request { pixel, numbers: numbers.clone() })
                });
                self.trace(&requests.collect::<Vec<_>>())
            };
            let waves: Vec<_> = (0..self.width.min(left.div_ceil(step) as usize)).into_par_iter().map(trace).collect();
            for samples in waves {
                let Some(samples) = samples else { return ControlFlow::Break(()) };
                tiles.iter_mut().fold(0, |first, (goal, tile)| {
                    let count = numbers(0, *goal, tile).len();
                    tile.add(self.size, self.channels, count, &samples, first)
                });
                self.tell(Progress { samples: samples.colors.len() as u64, rays: samples.rays });
            }
        }
        if self.is_stopped.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn trace(&self, requests: &[Request]) -> Option<Samples> {
        let goes_on = || {
            self.tell(Progress::default());
            !self.is_stopped.load(Ordering::Relaxed)
        };
        let trace =
            |wave: &mut Wave<'a>| wave.trace(&self.renderer.setup, requests, self.channels.layers, None, &goes_on);
        if self.is_stopped.load(Ordering::Relaxed) { None } else { self.with_wave(trace) }
    }

    fn with_wave<T>(&self, work: impl FnOnce(&mut Wave<'a>) -> T) -> T {
        let spare = || self.spare.lock().expect("no thread panics while it holds the list");
        let wave = spare().pop();
        let mut wave = wave.unwrap_or_else(|| Wave::new(self.renderer.world().accelerator().tracer()));
        let result = work(&mut wave);
        spare().push(wave);
        result
    }

    fn tell(&self, progress: Progress) {
        if (self.report)(progress).is_break() {
            self.is_stopped.store(true, Ordering::Relaxed);
        }
    }
}
