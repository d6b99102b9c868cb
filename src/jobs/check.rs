//! Finding what would stop a render, by taking every step of one but the sampling.

use super::exposure::expose;
use super::plan::Plan;
use super::setup::JobSetup;
use crate::Result;
use crate::formats::Loaded;
use crate::math::Isa;
use crate::scene::{Scene, Studio};

/// Fails just where a render of a loaded scene would, with its own settings. It takes as long as the build.
pub fn check(loaded: Loaded) -> Result<()> {
    let scene = furnished(loaded, Isa::default())?;
    let plan = Plan::new(&scene.settings);
    JobSetup::new(scene, plan)?.build(Isa::default())?;
    Ok(())
}

/// The scene with the camera, light, ground and exposure that a render gives it when nothing else is asked for.
pub(super) fn furnished(loaded: Loaded, isa: Isa) -> Result<Scene> {
    let Loaded { mut scene, is_bare_model, needs_exposure, .. } = loaded;
    scene.settings.validate()?;
    Studio::default().furnish(&mut scene, is_bare_model)?;
    if needs_exposure {
        expose(&mut scene, None, isa)?;
    }
    Ok(scene)
}
