//! Whether a scene gives one picture, a turntable or a data set.

use crate::cli::input::StudioFlags;
use raywright::formats::Loaded;
use raywright::jobs::{self, JobSetup, Plan, Turntable, Views};
use raywright::math::Isa;
use raywright::scene::{Scene, Spread};
use raywright::{Error, Result};

/// The value of `--views`.
#[derive(Clone, Copy)]
pub struct SpreadFlag {
    count: u32,
    elevations: Option<[f64; 2]>,
}

impl std::str::FromStr for SpreadFlag {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let flag =
            Self::parse(text).ok_or(Error::new("expected a count, or one with two elevations, such as 100,10,60"))?;
        flag.spread(true).validate()?;
        Ok(flag)
    }
}

impl SpreadFlag {
    fn parse(text: &str) -> Option<Self> {
        match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
            [count] => Some(Self { count: count.parse().ok()?, elevations: None }),
            [count, low, high] => {
                Some(Self { count: count.parse().ok()?, elevations: Some([low.parse().ok()?, high.parse().ok()?]) })
            }
            _ => None,
        }
    }

    /// A scene, unlike a bare model, is likely to stand on a floor.
    fn spread(self, is_bare_model: bool) -> Spread {
        match self.elevations {
            Some(elevations) => Spread { count: self.count, elevations },
            None if is_bare_model => Spread::all_around(self.count),
            None => Spread::above(self.count),
        }
    }
}

/// The pictures that are made of one scene.
pub enum Series {
    Still,
    Turntable(Turntable),
    Views(Views),
}

impl Series {
    /// Gives a scene what it lacks. The flags that place a camera come before the scene's own list of cameras.
    pub fn furnish(
        loaded: &mut Loaded,
        flags: &StudioFlags,
        turntable: Option<u32>,
        views: Option<SpreadFlag>,
    ) -> Result<Self> {
        let studio = flags.studio_for(loaded)?;
        if let Some(frames) = turntable {
            Turntable::furnish(&mut loaded.scene, studio, loaded.is_bare_model, frames).map(Self::Turntable)
        } else if let Some(views) = views {
            let spread = views.spread(loaded.is_bare_model);
            Views::spread(loaded, &studio, spread).map(Self::Views)
        } else if !loaded.cameras.is_empty() && studio.view.is_none() {
            Views::listed(loaded, &studio).map(Self::Views)
        } else {
            studio.furnish(&mut loaded.scene, loaded.is_bare_model).map(|()| Self::Still)
        }
    }

    /// Sets a bare model's exposure by its own lights.
    pub fn expose(&self, scene: &mut Scene, isa: Isa) -> Result<()> {
        match self {
            Self::Still => jobs::expose(scene, None, isa),
            Self::Turntable(turntable) => jobs::expose(scene, Some(*turntable), isa),
            Self::Views(views) => jobs::expose_for_views(scene, views, isa),
        }
    }

    pub fn set_up(self, scene: Scene, plan: Plan) -> Result<JobSetup> {
        match self {
            Self::Still => JobSetup::new(scene, plan),
            Self::Turntable(turntable) => JobSetup::for_turntable(scene, plan, turntable),
            Self::Views(views) => JobSetup::for_views(scene, plan, views),
        }
    }
}
