//! The public face of the path tracer.

use super::camera::RayGenerator;
use super::film::{Channels, Film, Tile};
use super::integrator::{Integrator, PathLog, TracedPath, WaveRequest};
use super::prepared::PreparedScene;
use super::scheduler::{self, Progress};
use super::single_sided::Cutaway;
use super::wavefront::{RenderContext, SampleRequest, WAVE_SIZE};
use crate::math::check_memory;
use crate::scene::{Camera, Settings, World};
use crate::{Error, Result, limits};
use glam::UVec2;
use std::ops::ControlFlow;

/// Renders one scene. It may fill any number of films, one after another or at once.
pub struct Renderer<'a> {
    scene: PreparedScene<'a>,
    camera: Camera,
    settings: Settings,
}

impl<'a> Renderer<'a> {
    /// Prepares a scene's lights and materials. The scene needs a camera, which [`crate::scene::Studio`] can give it.
    pub fn new(world: &'a World<'a>) -> Result<Self> {
        let settings = world.scene().settings;
        settings.validate()?;
        let camera = world.scene().camera.ok_or_else(|| Error::invalid("the scene has no camera"))?;
        camera.validate()?;
        Ok(Self { scene: PreparedScene::new(world)?, camera, settings })
    }

    /// Looks through another camera from now on.
    pub fn set_camera(&mut self, camera: &Camera) -> Result<()> {
        camera.validate()?;
        self.camera = *camera;
        Ok(())
    }

    /// Renders with other settings and another camera from now on. Nothing is built again, so `settings.accel` is
    /// not read. After an error the renderer is as it was.
    pub fn set_view(&mut self, camera: &Camera, settings: &Settings) -> Result<()> {
        settings.validate()?;
        self.set_camera(camera)?;
        self.settings = *settings;
        Ok(())
    }

    /// The world that it renders.
    pub fn world(&self) -> &'a World<'a> {
        self.scene.world
    }

    /// An empty film of the scene's size, with these channels and those that its background needs.
    pub fn film(&self, channels: Channels) -> Film {
        Film::new(self.settings.size, channels.behind(self.settings.background))
    }

    /// Renders the whole picture with the scene's number of samples.
    pub fn render(&self, channels: Channels) -> Film {
        let mut film = self.film(channels);
        let _ = self.add_samples(&mut film, |_| self.settings.samples, |_| ControlFlow::Continue(()));
        film
    }

    /// Brings each tile up to the number of samples that `goal` gives it, on all cores. The picture has the film's
    /// size, whatever the settings say.
    ///
    /// `report` is called every few milliseconds, from any thread. If it breaks, so does this, soon after. The
    /// film is then sound, and going on with it gives the same sums as if there had been no break.
    pub fn add_samples(
        &self,
        film: &mut Film,
        goal: impl Fn(&Tile) -> u32 + Sync,
        report: impl Fn(Progress) -> ControlFlow<()> + Sync,
    ) -> ControlFlow<()> {
        scheduler::add_samples(&self.context(film.size()), film, &goal, &report)
    }

    /// Traces a pixel's first samples exactly as a render does, and says what each met.
    pub fn inspect(&self, pixel: UVec2, samples: u32) -> Result<Vec<TracedPath>> {
        let size = self.settings.size;
        if !pixel.cmplt(size).all() {
            let message = format!("the pixel {},{} is outside the {}x{} picture", pixel.x, pixel.y, size.x, size.y);
            return Err(Error::invalid(message));
        }
        limits::SAMPLES.check(samples.into())?;
        check_memory(u64::from(samples) * size_of::<TracedPath>() as u64)?;

        let context = self.context(size);
        let mut integrator = Integrator::new(&context);
        let mut paths = Vec::new();
        for first in (0..samples).step_by(WAVE_SIZE) {
            let numbers = first..samples.min(first + WAVE_SIZE as u32);
            let mut log = PathLog::new(numbers.len());
            let samples = &[SampleRequest { pixel, numbers }];
            let request = WaveRequest { samples, with_aovs: false, log: Some(&mut log), is_cancelled: &|| false };
            if let Some(traced) = integrator.trace(request) {
                paths.extend(log.finish(&traced));
            }
        }
        Ok(paths)
    }

    fn context(&self, size: UVec2) -> RenderContext<'_> {
        let camera = RayGenerator::new(&self.camera, self.world().survey().origin(), size, self.settings.filter);
        let cutaway = Cutaway::of_view(&self.scene, &camera, size);
        RenderContext { scene: &self.scene, settings: self.settings, camera, cutaway }
    }
}
