//! The sums that each pixel has.

use super::samples::{Aov, CenterHit};
use crate::scene::Background;

/// The values of an [`Aov`], and from the depth on, those of a [`CenterHit`].
const LAYER_NAMES: [&str; 12] = [
    "albedo.R",
    "albedo.G",
    "albedo.B",
    "normal.X",
    "normal.Y",
    "normal.Z",
    "depth.Z",
    "object.id",
    "material.id",
    "position.X",
    "position.Y",
    "position.Z",
];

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
    /// With `layers`: depth and ids are instead those of the ray through each pixel's centre, and the point that it
    /// meets is `position.X`, `.Y` and `.Z` (in the scene's space; 0 where there is nothing).
    #[serde(default)]
    pub exact_layers: bool,
}

impl Channels {
    /// Where a pixel's sum of coverage is, if it has one.
    pub(super) const COVERAGE: usize = 3;

    /// The sums that each pixel has: red, green and blue; then coverage, their three squares, and the layers.
    pub fn count(self) -> usize {
        self.first_layer() + self.layer_names().len()
    }

    /// The layers, in the order of their sums.
    pub(super) fn layer_names(self) -> &'static [&'static str] {
        let count = match (self.layers, self.exact_layers) {
            (false, _) => 0,
            (true, false) => Aov::COUNT,
            (true, true) => Aov::AVERAGED + CenterHit::COUNT,
        };
        &LAYER_NAMES[..count]
    }

    /// Whether it needs a ray through the centre of each pixel.
    pub(crate) fn has_center_hits(self) -> bool {
        self.layers && self.exact_layers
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
