//! A uniform grid of cubes. As `hybrid` it is coarse, and its crowded cells hold kd-trees.

mod build;
mod layout;
mod overlap;
mod walk;

pub(super) use build::build;
pub(super) use layout::Grid;
