//! Plain camera rays, for jobs that measure structures and make no picture of the scene.

use crate::Result;
use crate::render::RayGenerator;
use crate::scene::{PixelFilter, Survey};
use glam::UVec2;

/// The scene's camera, or one that frames it, for a picture of some size.
pub(super) fn camera(survey: &Survey, size: UVec2) -> Result<RayGenerator> {
    let camera = survey.scene().camera_or_framing()?;
    camera.validate()?;
    Ok(RayGenerator::new(&camera, survey.origin(), size, PixelFilter::Box))
}
