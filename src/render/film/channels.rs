//! The sums that each pixel has.

use super::samples::Aov;
use crate::scene::Background;

/// What a film keeps beside colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Channels {
    /// Coverage, for a transparent background.
    pub alpha: bool,
    /// The radiance of a plain backdrop. Coverage is then kept too, for [`Picture::backdrop`](crate::picture::Picture::backdrop).
    pub backdrop: Option<[f32; 3]>,
    /// The spread of samples, for [`Film::variance`](super::Film::variance).
    pub variance: bool,
    /// What the camera sees first, as the layers `albedo.R`, `.G` and `.B`, `normal.X`, `.Y` and `.Z` (in the
    /// scene's space, facing the camera), `depth.Z` (along the view; infinite where there is nothing),
    /// `object.id` and `material.id` (from 1; 0 where there is nothing). Albedo and normal are averages. The
    /// rest, which cannot be averaged, are those of a pixel's first sample.
    pub layers: bool,
}

impl Channels {
    /// Where a pixel's sum of coverage is, if it has one.
    pub(super) const COVERAGE: usize = 3;

    /// The sums that each pixel has: red, green and blue; then coverage, their three squares, and the nine layers.
    pub fn count(self) -> usize {
        self.first_layer() + if self.layers { Aov::NAMES.len() } else { 0 }
    }

    /// These channels, and those that a scene's background needs.
    pub(crate) fn behind(self, background: Background) -> Self {
        match background {
            Background::Environment => self,
            Background::Color(color) => Self { alpha: false, backdrop: Some(color.into()), ..self },
            Background::Transparent => Self { alpha: true, ..self },
        }
    }

    pub(super) fn has_coverage(self) -> bool {
        self.alpha || self.backdrop.is_some()
    }

    pub(super) fn first_square(self) -> usize {
        Self::COVERAGE + usize::from(self.has_coverage())
    }

    pub(super) fn first_layer(self) -> usize {
        self.first_square() + if self.variance { 3 } else { 0 }
    }
}
