//! The shape of a built structure.

use crate::math::Aabb;
use glam::DVec3;

/// What a structure is like, whatever rays it is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Statistics {
    /// Tree nodes, each with up to eight children, and grid cells.
    pub nodes: u64,
    /// The most levels of nodes in any one mesh's or group's structure. A grid is one level.
    pub depth: u32,
    /// The steps and triangle tests that a random line through the scene's box can expect if nothing stops it: the
    /// cost that the surface area heuristic minimises.
    pub sah_cost: f64,
    /// For a BSP tree, the share of its planes that are not axis-aligned.
    pub oblique_share: Option<f64>,
}

/// Half the surface of a box, with no overflow.
pub(super) fn half_area(bounds: Aabb) -> f64 {
    let size = bounds.size().as_dvec3().max(DVec3::ZERO);
    size.x * size.y + size.y * size.z + size.z * size.x
}

/// The probability that a line through a box of some area meets one inside it.
pub(super) fn hit_probability(inner_area: f64, outer_area: f64) -> f64 {
    if outer_area > 0.0 { inner_area / outer_area } else { 0.0 }
}
