//! A scene that is built once and rendered any number of times.

use super::build::BuiltScene;
use super::checkpoint::Resumed;
use super::darkness;
use super::denoise::Denoiser;
use super::passes::{self, Pace, Reporter, Status};
use super::plan::Plan;
use super::setup::{JobSetup, JobView};
use super::turntable::{Turntable, camera_of};
use super::views::Views;
use crate::formats::image_file;
use crate::math::Isa;
use crate::picture::Picture;
use crate::render::{Film, Renderer, TracedPath};
use crate::scene::{Camera, Drawn, Scene, Settings, Studio, Survey, World};
use crate::{Error, Result};
use glam::UVec2;
use std::borrow::Cow;
use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

/// Renders a scene on all cores. It is framed if it has no camera, and lit if it has no light.
///
/// `report` is called every few milliseconds, from any thread. If it breaks, the picture so far is returned.
///
/// ```
/// use raywright::{jobs, scene::Scene};
/// use std::ops::ControlFlow;
///
/// let mut scene = Scene::default();
/// scene.settings.size = [40, 30].into();
/// let picture = jobs::render(&scene, |status| {
///     eprint!("\r{:.0}%", 100.0 * status.fraction);
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(picture.pixels.len(), 40 * 30);
/// # Ok::<(), raywright::Error>(())
/// ```
pub fn render(scene: &Scene, report: impl Fn(Status) -> ControlFlow<()> + Sync) -> Result<Picture> {
    render_borrowed(scene, &report)
}

/// [`render`], compiled once. It makes no job, which would need a copy of the scene.
fn render_borrowed(scene: &Scene, report: Reporter) -> Result<Picture> {
    let mut scene = Cow::Borrowed(scene);
    if needs_studio(&scene)? {
        Studio::default().furnish(scene.to_mut(), false)?;
    }
    let plan = Plan::new(&scene.settings);
    let mut film = plan.film(&scene.settings)?;
    let world = World::for_camera(&scene, &camera_of(&scene)?, Isa::default())?;
    let _ = passes::refine(&Renderer::new(&world)?, &mut film, plan.goal, Pace::Automatic, report);
    Ok(film.develop())
}

/// Whether a scene lacks a camera or any light. It fails for settings that the studio could not frame for.
fn needs_studio(scene: &Scene) -> Result<bool> {
    scene.settings.validate()?;
    if scene.camera.is_none() {
        return Ok(true);
    }
    Ok(scene.environment.is_none() && !Drawn::of(&Survey::new(scene)?).emits(scene))
}

/// A scene, its build, and the film that is being rendered of it.
///
/// The camera, the settings and the [`Plan`] may change at any time. Nothing is built again, unless the scene is vast
/// beside the view and the camera needs [precision](World::for_camera) elsewhere. The film keeps its samples if they
/// still count, as when there are to be more of them, and else starts empty. Either way the finished picture has the
/// bytes that a new job would give. A change that fails leaves the job as it was.
///
/// ```
/// use raywright::glam::DVec3;
/// use raywright::jobs::RenderJob;
/// use raywright::scene::{Camera, Node, Scene, Settings, Shape};
///
/// let mut scene = Scene::default();
/// let ball = scene.add_mesh(Shape::Sphere { radius: 1.0 }.mesh(16)?);
/// scene.place(Node { mesh: Some(ball), ..Node::default() });
///
/// let mut job = RenderJob::new(scene)?;
/// job.set_settings(Settings { size: [40, 30].into(), samples: 4, ..job.settings() })?;
/// let front = job.render()?;
///
/// job.set_camera(Camera::looking(DVec3::new(0.0, 5.0, 1.0), DVec3::ZERO))?;
/// let top = job.render()?;
/// assert!(top != front);
///
/// // Adds twelve samples to the four that are there.
/// job.set_settings(Settings { samples: 16, ..job.settings() })?;
/// assert_eq!(job.film().samples(), 40 * 30 * 4);
/// let smoother = job.render()?;
/// # Ok::<(), raywright::Error>(())
/// ```
///
/// [`Self::run`] renders to files as the program does: with checkpoints, a time limit, shards and turntables.
pub struct RenderJob {
    pub(super) setup: JobSetup,
    /// It always has the view of `setup`, at the frame of `setup`.
    built: BuiltScene,
}

impl JobSetup {
    /// Checks the scene and builds it, on all cores. `isa` caps the instruction set.
    pub fn build(self, isa: Isa) -> Result<RenderJob> {
        let camera = self.view.camera_of_frame(self.frame);
        let built = BuiltScene::new(Arc::clone(&self.scene), &camera, &self.view.settings, isa)?;
        Ok(RenderJob { setup: self, built })
    }
}

impl RenderJob {
    /// Builds a scene, to be rendered as its settings say. It is framed if it has no camera, and lit if it has no
    /// light; a scene that is shared is copied for that.
    ///
    /// For the ground under a bare model, call [`Studio::furnish`] first. For more control, start at [`JobSetup`].
    pub fn new(scene: impl Into<Arc<Scene>>) -> Result<Self> {
        Self::of_shared(scene.into())
    }

    fn of_shared(mut scene: Arc<Scene>) -> Result<Self> {
        if needs_studio(&scene)? {
            Studio::default().furnish(Arc::make_mut(&mut scene), false)?;
        }
        let plan = Plan::new(&scene.settings);
        JobSetup::new(scene, plan)?.build(Isa::default())
    }

    /// The scene as it was given and furnished. The job's own [camera](Self::camera) and [settings](Self::settings) may differ.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.setup.scene
    }

    /// The scene's structure, for casting rays.
    pub fn world(&self) -> &World<'_> {
        self.built.renderer().world()
    }

    /// The camera; for a turntable or a set of views, that of the first frame.
    pub fn camera(&self) -> Camera {
        self.setup.view.camera
    }

    /// The size, seed and so on. Their samples and tone are always those of the [plan](Self::plan).
    pub fn settings(&self) -> Settings {
        self.setup.view.settings
    }

    /// The noise threshold, crop, shard, layers and so on.
    pub fn plan(&self) -> Plan {
        self.setup.view.plan
    }

    /// The samples so far.
    pub fn film(&self) -> &Film {
        &self.setup.film
    }

    /// Which frame of a turntable or a set of views the film is; 0 for a still.
    pub fn frame(&self) -> u32 {
        self.setup.frame
    }

    /// Looks through another camera. The scene's camera keys still blur it, by their motion around the scene's pose.
    pub fn set_camera(&mut self, camera: Camera) -> Result<()> {
        self.change(self.setup.view.clone().with_camera(camera))
    }

    /// Takes another size, seed, number of samples or any other setting but `accel`, which is built and stays.
    ///
    /// The camera stays too, even if it was framed for a picture of another shape.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        self.change(self.setup.view.clone().with_settings(settings))
    }

    /// Takes another noise threshold, crop, shard or finish. With `frames`, the job is a turntable about the camera's
    /// `up`, or about the axis that [`Self::set_turntable`] gave it.
    pub fn set_plan(&mut self, plan: Plan) -> Result<()> {
        self.change(self.setup.view.clone().with_plan(plan))
    }

    /// Makes the job a turntable, whose frames [`Self::run`] renders. A plan without `frames` makes it a still again.
    pub fn set_turntable(&mut self, turntable: Turntable) -> Result<()> {
        self.change(self.setup.view.clone().with_turntable(turntable)?)
    }

    /// Gives the job a frame for each view. [`Self::run`] writes their pictures, and beside those their cameras and the
    /// names of their ids. [`Self::set_camera`], or a plan without `frames`, makes the job a still again.
    pub fn set_views(&mut self, views: Views) -> Result<()> {
        self.change(self.setup.view.clone().with_views(views))
    }

    /// Adds samples on all cores until the film has enough, or `report` breaks. Calling it again goes on from there.
    ///
    /// `report` is called every few milliseconds, from any thread.
    pub fn refine(&mut self, report: impl Fn(Status) -> ControlFlow<()> + Sync) -> ControlFlow<()> {
        self.refine_at(Pace::Automatic, &report)
    }

    /// Finishes the film, and returns its [picture](Self::picture).
    pub fn render(&mut self) -> Result<Picture> {
        // A missing denoiser is better found before the wait.
        let denoiser = self.plan().finish.denoiser()?;
        let _ = self.refine(|_| ControlFlow::Continue(()));
        self.develop(denoiser.as_ref())
    }

    /// The film so far as linear radiance: cropped, denoised and with layers, as the plan says.
    pub fn picture(&self) -> Result<Picture> {
        self.develop(self.plan().finish.denoiser()?.as_ref())
    }

    fn develop(&self, denoiser: Option<&Denoiser>) -> Result<Picture> {
        let (picture, _) = self.plan().develop(self.film(), denoiser, || false)?;
        Ok(picture)
    }

    /// Writes the [picture](Self::picture) as PNG, JPEG or EXR, with the plan's exposure, tone curve and bit depth.
    pub fn save_picture(&self, path: impl AsRef<Path>) -> Result<()> {
        image_file::save(path.as_ref(), &self.picture()?, self.plan().finish.encoding())
    }

    /// Writes the film as a checkpoint, which is a part for [`Parts`](super::Parts) if the plan has a shard.
    ///
    /// It replaces any file at `path`, but for the checkpoint of another release.
    pub fn save_checkpoint(&self, path: impl AsRef<Path>) -> Result<()> {
        self.setup.checkpoints().save(path.as_ref(), self.film(), self.frame())
    }

    /// Replaces the film by that of a checkpoint, which the program may have written. Returns `false` if there is no
    /// such file, and an error that says why if the job cannot go on from it.
    pub fn resume(&mut self, path: impl AsRef<Path>) -> Result<bool> {
        let Some(resumed) = self.setup.read(path.as_ref())? else { return Ok(false) };
        self.replace(self.setup.view.clone(), Some(resumed))?;
        self.setup.own_checkpoint = Some(path.as_ref().to_owned());
        Ok(true)
    }

    /// Traces a pixel's first samples exactly as a render does, and says what each met.
    pub fn inspect(&self, pixel: UVec2, samples: u32) -> Result<Vec<TracedPath>> {
        self.built.renderer().inspect(pixel, samples)
    }

    /// If no light reaches the camera in one of the job's pictures, a warning that names the cause and the cure.
    pub fn explain_darkness(&self, picture: &Picture) -> Result<Option<Error>> {
        darkness::explain(picture, self.built.renderer(), &self.settings())
    }

    pub(super) fn refine_at(&mut self, pace: Pace, report: Reporter) -> ControlFlow<()> {
        passes::refine(self.built.renderer(), &mut self.setup.film, self.setup.view.plan.goal, pace, report)
    }

    /// Moves to a frame of the turntable or of the views, with an empty film unless it is there already.
    pub fn go_to_frame(&mut self, frame: u32) -> Result<()> {
        if frame >= self.plan().frame_count() {
            return Err(Error::invalid(format!("there is no frame {frame}")));
        }
        if frame == self.frame() {
            return Ok(());
        }
        let film = self.plan().film(&self.settings())?;
        self.replace(self.setup.view.clone(), Some(Resumed { film, frame }))
    }

    /// Gives the renderer the view of the setup, after that has changed on its own.
    pub(super) fn aim(&mut self) -> Result<()> {
        let view = &self.setup.view;
        self.built.set_view(&view.camera_of_frame(self.setup.frame), &view.settings)
    }

    fn change(&mut self, view: JobView) -> Result<()> {
        view.settings.validate()?;
        view.plan.validate(view.settings.size)?;
        if self.setup.film_suits(&view) {
            return self.replace(view, None);
        }
        let film = view.plan.film(&view.settings)?;
        self.replace(view, Some(Resumed { film, frame: 0 }))?;
        self.setup.own_checkpoint = None;
        Ok(())
    }

    /// Takes a view and perhaps another film, unless the renderer refuses the view.
    fn replace(&mut self, view: JobView, start: Option<Resumed>) -> Result<()> {
        let frame = start.as_ref().map_or(self.frame(), |start| start.frame);
        self.built.set_view(&view.camera_of_frame(frame), &view.settings)?;
        self.setup.view = view;
        self.setup.frame = frame;
        self.setup.prepared_for = None;
        self.setup.claims.clear();
        if let Some(start) = start {
            self.setup.film = start.film;
        }
        Ok(())
    }
}

impl fmt::Debug for RenderJob {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("RenderJob")
            .field("size", &self.film().size())
            .field("frame", &self.frame())
            .field("samples", &self.film().samples())
            .finish_non_exhaustive()
    }
}
