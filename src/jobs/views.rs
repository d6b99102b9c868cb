//! Any number of cameras, for one build of a scene.

use crate::formats::Loaded;
use crate::scene::{Camera, Framing, Scene, Spread, Studio, Survey, framed_from_every_side};
use crate::{Error, Result, limits};
use std::sync::Arc;

/// The cameras of a data set: at least one, and all valid. It is cheap to clone.
///
/// A job that has them renders a frame for each, to files with [`RenderJob::run`](super::RenderJob::run), or in memory:
///
/// ```
/// use raywright::jobs::{RenderJob, Views};
/// use raywright::scene::{Scene, Spread};
/// # let mut scene = Scene::default();
/// # scene.settings.size = [8, 8].into();
///
/// let mut job = RenderJob::new(scene)?;
/// job.set_views(Views::new(Spread::above(3).cameras(&job.camera())?)?)?;
/// for frame in 0..3 {
///     job.go_to_frame(frame)?;
///     let picture = job.render()?;
/// }
/// # Ok::<(), raywright::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Views(pub(super) Arc<Vec<Camera>>);

impl Views {
    /// Checks a list of cameras.
    pub fn new(cameras: Vec<Camera>) -> Result<Self> {
        if cameras.is_empty() {
            return Err(Error::invalid("there must be at least one view"));
        }
        limits::FRAMES.check(cameras.len() as u64)?;
        for (index, camera) in cameras.iter().enumerate() {
            camera.validate().map_err(|error| error.reworded(|message| format!("view {index}: {message}")))?;
        }
        Ok(Self(Arc::new(cameras)))
    }

    /// Furnishes a scene, and returns the views that its file lists.
    ///
    /// It is as by [`Studio::furnish`], but a bare model gets no ground, which would hide it from below.
    pub fn listed(loaded: &mut Loaded, studio: &Studio) -> Result<Self> {
        let views = Self::new(loaded.cameras.clone())?;
        furnish(loaded, studio)?;
        Ok(views)
    }

    /// Furnishes a scene as [`Self::listed`] does, and returns views that are spread around it.
    ///
    /// They keep the target and the distance of a camera that a scene file has placed. Else they frame the scene.
    pub fn spread(loaded: &mut Loaded, studio: &Studio, spread: Spread) -> Result<Self> {
        let camera = match loaded.scene.camera {
            Some(own) if loaded.has_placed_camera => own,
            _ => framed(&loaded.scene)?,
        };
        let views = Self::new(spread.cameras(&camera)?)?;
        loaded.scene.camera = Some(camera);
        furnish(loaded, studio)?;
        Ok(views)
    }

    /// The camera of each frame.
    pub fn cameras(&self) -> &[Camera] {
        &self.0
    }

    pub(super) fn count(&self) -> u32 {
        self.0.len() as u32
    }
}

fn furnish(loaded: &mut Loaded, studio: &Studio) -> Result<()> {
    studio.furnish_with(&mut loaded.scene, loaded.is_bare_model, false)?;
    // Each view stands still.
    loaded.scene.camera_keys.clear();
    Ok(())
}

fn framed(scene: &Scene) -> Result<Camera> {
    let survey = Survey::new(scene)?;
    let lens = scene.camera.unwrap_or_else(|| Framing::default().camera(&survey));
    Ok(framed_from_every_side(&lens, &survey))
}
