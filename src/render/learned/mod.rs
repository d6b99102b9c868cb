//! What has been learned about the light in a scene, as paths read it.
//!
//! It is frozen for an **epoch**: a fixed range of sample numbers. [`super::pilot`] makes it.

mod caustics;
mod grid;
mod guide;
mod photon_map;
mod visibility;

pub(super) use caustics::{Caustics, brightness};
pub(super) use grid::Grid;
pub(super) use guide::{Guide, GuideMixture, TARGETS, Target};
pub(super) use photon_map::{Landing, Photon, PhotonLanes, PhotonMap, Sheet, Site};
pub(super) use visibility::LampVisibility;

/// How far, in radians, glass may bend light that still counts as going straight through it.
const BEND_LIMIT: f32 = 0.01;

pub(crate) struct Learned {
    pub guide: Option<Guide>,
    pub visibility: Option<LampVisibility>,
    pub caustics: Option<Caustics>,
    /// See [`BEND_LIMIT`]. It shrinks in long renders.
    pub bend_limit: f32,
}

impl Default for Learned {
    fn default() -> Self {
        Self { guide: None, visibility: None, caustics: None, bend_limit: BEND_LIMIT }
    }
}
