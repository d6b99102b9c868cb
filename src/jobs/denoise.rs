//! The choice between Open Image Denoise and the built-in filter.

use super::oidn::{self, Oidn};
use crate::Result;
use crate::math::Isa;
use crate::picture::Picture;
use crate::picture::denoise::{self, Sampling};
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;

/// What removes the noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum DenoiserKind {
    /// Raywright's own filter, which gives the same bytes everywhere
    Builtin,
    /// Open Image Denoise, which is installed separately, and is cleaner at few samples
    Oidn,
}

/// Removes the noise from pictures.
pub struct Denoiser {
    /// Without it, the built-in filter does the work.
    oidn: Option<Oidn>,
}

impl Denoiser {
    /// Open Image Denoise if it is installed, and else the built-in filter. It fails only if `RAYWRIGHT_OIDN` is set
    /// and leads to no working library.
    pub fn load() -> Result<Self> {
        if oidn::named_path().is_some() { Self::new(DenoiserKind::Oidn) } else { Ok(Self { oidn: Oidn::load().ok() }) }
    }

    /// One of a given kind. Open Image Denoise is loaded from where `RAYWRIGHT_OIDN` says, or else from the system's
    /// folders or the active conda environment. The error says how to get it.
    pub fn new(kind: DenoiserKind) -> Result<Self> {
        let oidn = match kind {
            DenoiserKind::Builtin => None,
            DenoiserKind::Oidn => Some(Oidn::load()?),
        };
        Ok(Self { oidn })
    }

    /// Which one it is.
    pub fn kind(&self) -> DenoiserKind {
        if self.oidn.is_some() { DenoiserKind::Oidn } else { DenoiserKind::Builtin }
    }

    /// Denoises a picture, guided by its albedo and normal layers. If `is_cancelled` says so on the way, it breaks
    /// and leaves the picture as it was.
    ///
    /// The built-in filter must judge the noise from the picture alone. It keeps more detail through
    /// [`Plan::develop`](super::Plan::develop), which has the film's variance.
    pub fn denoise(&self, picture: &mut Picture, is_cancelled: impl Fn() -> bool + Sync) -> Result<ControlFlow<()>> {
        self.denoise_sampled(picture, &Sampling::default(), &is_cancelled)
    }

    pub(super) fn denoise_sampled(
        &self,
        picture: &mut Picture,
        sampling: &Sampling,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Result<ControlFlow<()>> {
        match &self.oidn {
            Some(oidn) => oidn.filter(picture, is_cancelled),
            None => denoise::denoise(Isa::default(), picture, sampling, is_cancelled),
        }
    }
}
