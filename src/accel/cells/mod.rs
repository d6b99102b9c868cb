//! The structures that divide space and not the primitives: grid, hybrid, octree, kd-tree and BSP tree.
//!
//! A `build` gives each group a `grid` or a `tree` over the `fragment`s of its primitives. They are written to an
//! `arena`, which becomes the few arrays of the `layout`, with tagged `reference`s between them. One `stream` traces
//! them all, with a pass for each kind of node.
//!
//! A primitive lies in every cell that it touches. Rounding lets a ray hit what it passes a little beside, so walks are
//! thick: each primitive has a padding for the part of that error that goes with its size and place, and a
//! `thick_ray` has a slack for the part that goes with the ray's length.

mod arena;
mod build;
mod fragment;
mod grid;
mod input;
mod layout;
mod reference;
mod stack;
mod stream;
mod thick_ray;
mod tree;

pub(super) use layout::CellStructure;
pub(super) use stream::{CellStream, trace};
