//! Sums of samples, tile by tile.
//!
//! Each sample belongs to one pixel and is added to `f64` sums in the order of its number. So a pixel's sums do
//! not depend on who rendered it, or in how many goes.

mod channels;
mod develop;
mod samples;
mod tile;
mod tiles;

pub use channels::Channels;
pub(crate) use samples::layer_id;
pub(super) use samples::{Aov, CenterHit, Samples};
pub use tile::Tile;
pub use tiles::Film;
