//! All of a render job but its build: the scene, how it is seen, and the samples so far.

use super::checkpoint::{self, Checkpoints, ContentHashes, Resumed};
use super::data_set::{self, DataSetFiles};
use super::fingerprint::Fingerprint;
use super::frames::Frames;
use super::plan::Plan;
use super::run_options::RunOptions;
use super::turntable::{Turntable, camera_of};
use super::views::Views;
use crate::formats::FileLock;
use crate::render::Film;
use crate::scene::{Camera, Scene, Settings};
use crate::{Error, Result};
use glam::DVec3;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// All that a job may change without building again. The samples and tone of `settings` and `plan` agree.
#[derive(Clone)]
pub(super) struct JobView {
    /// For a turntable, that of the first frame.
    pub camera: Camera,
    pub settings: Settings,
    pub plan: Plan,
    /// A turntable's axis; `None` is the camera's `up`.
    pub axis: Option<DVec3>,
    /// The cameras of the plan's frames, if those are no turntable.
    pub views: Option<Views>,
}

impl JobView {
    fn new(scene: &Scene, plan: Plan) -> Result<Self> {
        let view = Self { camera: camera_of(scene)?, settings: scene.settings, plan, axis: None, views: None };
        Ok(view.with_plan(plan))
    }

    pub fn with_plan(self, plan: Plan) -> Self {
        let settings = Settings { samples: plan.goal.samples, tone: plan.finish.tone, ..self.settings };
        let views = self.views.filter(|views| plan.frames == Some(views.count()));
        Self { settings, plan, views, ..self }
    }

    /// A turntable goes round from the new camera, and a set of views gives way to it.
    pub fn with_camera(self, camera: Camera) -> Self {
        let frames = self.plan.frames.filter(|_| self.views.is_none());
        Self { camera, plan: Plan { frames, ..self.plan }, views: None, ..self }
    }

    pub fn with_views(self, views: Views) -> Self {
        let plan = Plan { frames: Some(views.count()), ..self.plan };
        Self { camera: views.cameras()[0], plan, axis: None, views: Some(views), ..self }
    }

    pub fn with_settings(mut self, settings: Settings) -> Self {
        self.settings = Settings { accel: self.settings.accel, ..settings };
        self.plan.goal.samples = settings.samples;
        self.plan.finish.tone = settings.tone;
        self
    }

    pub fn with_turntable(self, Turntable { first, axis, frames }: Turntable) -> Result<Self> {
        if !axis.is_finite() {
            return Err(Error::invalid("the turntable's axis is not finite"));
        }
        let plan = Plan { frames: Some(frames), ..self.plan };
        Ok(Self { camera: first, plan, axis: Some(axis), views: None, ..self })
    }

    pub fn camera_of_frame(&self, frame: u32) -> Camera {
        match (&self.views, self.turntable()) {
            (Some(views), _) => views.cameras()[frame as usize],
            (None, Some(turntable)) => turntable.camera(frame),
            (None, None) => self.camera,
        }
    }

    fn turntable(&self) -> Option<Turntable> {
        Some(Turntable { first: self.camera, axis: self.axis.unwrap_or(self.camera.up), frames: self.plan.frames? })
    }

    fn fingerprint(&self) -> Fingerprint {
        let axis = self.turntable().map(|turntable| turntable.axis);
        let unusual_axis = axis.filter(|&axis| axis != self.camera.up);
        let cameras = self.views.as_ref().map(|views| &views.0);
        Fingerprint::of_view(Some(self.camera), &self.settings, unusual_axis).with_views(cameras)
    }
}

/// A [`RenderJob`](super::RenderJob) that is not built yet.
///
/// Building a large scene takes a while. This is for finding out first that a plan, an output or a checkpoint will
/// not do.
///
/// ```no_run
/// use raywright::jobs::{JobSetup, Plan, RunOptions};
/// use raywright::{formats, math::Isa, scene::Studio};
///
/// let mut loaded = formats::load("hall.toml".as_ref(), &Default::default())?;
/// Studio::default().furnish(&mut loaded.scene, loaded.is_bare_model)?;
/// let plan = Plan { shard: Some("2/8".parse()?), ..Plan::new(&loaded.scene.settings) };
/// let options = RunOptions::new(["2.part"]);
///
/// let mut setup = JobSetup::new(loaded.scene, plan)?;
/// setup.prepare(&options)?;
/// setup.build(Isa::default())?.run(&options, &())?;
/// # Ok::<(), raywright::Error>(())
/// ```
pub struct JobSetup {
    pub(super) scene: Arc<Scene>,
    pub(super) view: JobView,
    pub(super) film: Film,
    /// Which of a turntable's frames the film is.
    pub(super) frame: u32,
    /// Where a turntable that is under way was last saved or read. Its earlier frames are older than that file.
    pub(super) own_checkpoint: Option<PathBuf>,
    /// The run whose files have been checked and resumed from, if nothing has changed since.
    pub(super) prepared_for: Option<RunOptions>,
    /// Keeps other runs from that run's checkpoint and part, until it ends.
    pub(super) claims: Vec<FileLock>,
    contents: ContentHashes,
}

impl JobSetup {
    /// For a scene that is furnished, and so has a camera. The plan's samples and tone replace the scene's.
    pub fn new(scene: impl Into<Arc<Scene>>, plan: Plan) -> Result<Self> {
        let scene = scene.into();
        let view = JobView::new(&scene, plan)?;
        Self::with_view(scene, view)
    }

    /// Like [`Self::new`], for the frames of a turntable.
    pub fn for_turntable(scene: impl Into<Arc<Scene>>, plan: Plan, turntable: Turntable) -> Result<Self> {
        let scene = scene.into();
        let view = JobView::new(&scene, plan)?.with_turntable(turntable)?;
        Self::with_view(scene, view)
    }

    /// Like [`Self::new`], for a frame from each of some views.
    pub fn for_views(scene: impl Into<Arc<Scene>>, plan: Plan, views: Views) -> Result<Self> {
        let scene = scene.into();
        let view = JobView::new(&scene, plan)?.with_views(views);
        Self::with_view(scene, view)
    }

    fn with_view(scene: Arc<Scene>, view: JobView) -> Result<Self> {
        let film = view.plan.film(&view.settings)?;
        Ok(Self {
            scene,
            view,
            film,
            frame: 0,
            own_checkpoint: None,
            prepared_for: None,
            claims: Vec::new(),
            contents: ContentHashes::default(),
        })
    }

    /// Does now what [`RenderJob::run`](super::RenderJob::run) would do first: checks the files, and claims and
    /// reads the checkpoint or the shard's part. Returns the file whose samples the job goes on from, if there is one.
    pub fn prepare(&mut self, options: &RunOptions) -> Result<Option<PathBuf>> {
        let plan = self.view.plan;
        if self.view.views.is_some() {
            data_set::create_folders(&options.outputs)?;
        }
        options.check(&plan)?;
        self.prepared_for = None;
        self.claims.clear();
        if let Some(count) = plan.frames {
            let frames = self.frames(count, options)?;
            frames.check_names(&options.inputs)?;
            if self.view.views.is_some() {
                DataSetFiles::beside(&frames, &plan).check(options)?;
            }
        }

        // A part is a checkpoint of its shard. So a shard replaces only a file that it can go on from.
        let mut stores: Vec<&Path> = options.part(&plan).into_iter().chain(options.checkpoint.as_deref()).collect();
        stores.dedup();
        let claims = stores.iter().map(|path| FileLock::claim(path)).collect::<Result<_>>()?;
        let mut source = None;
        for path in stores {
            if let Some(stored) = self.read(path)?
                && !self.is_ahead_of(&stored)
            {
                self.film = stored.film;
                self.frame = stored.frame;
                source = Some(path.to_owned());
            }
        }
        self.claims = claims;
        self.prepared_for = Some(options.clone());
        Ok(if self.film.samples() > 0 { source } else { None })
    }

    pub(super) fn frames(&self, count: u32, options: &RunOptions) -> Result<Frames> {
        Frames::new(count, self.view.views.is_none(), options, self.own_checkpoint.as_deref())
    }

    /// The checkpoint at `path`, if there is a file.
    pub(super) fn read(&self, path: &Path) -> Result<Option<Resumed>> {
        if path.exists() { self.checkpoints().read(path, &self.film).map(Some) } else { Ok(None) }
    }

    /// Whether the job has gone on from the stored film already, so that taking that would lose samples.
    fn is_ahead_of(&self, stored: &Resumed) -> bool {
        let is_alike = self.frame == stored.frame && self.film.channels() == stored.film.channels();
        is_alike && self.film.samples() > stored.film.samples()
    }

    pub(super) fn checkpoints(&self) -> Checkpoints<'_> {
        Checkpoints {
            scene: &self.scene,
            contents: self.contents.clone(),
            settings: self.view.settings,
            view: self.view.fingerprint(),
            plan: self.view.plan,
        }
    }

    /// Whether the film will serve another view, by the rules for checkpoints.
    pub(super) fn film_suits(&self, view: &JobView) -> bool {
        let label = checkpoint::label(self.view.fingerprint(), self.view.plan, &self.film, self.frame);
        let objection = checkpoint::objection(&label, &view.fingerprint(), &view.plan);
        objection.is_none() && checkpoint::excess_samples(&self.film, &view.plan).is_none()
    }
}
