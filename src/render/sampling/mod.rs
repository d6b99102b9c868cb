//! Random numbers, and the mathematics of drawing samples with them.

#[cfg(test)]
pub(super) mod chi_square;
mod dimension;
mod distribution;
pub(super) mod hash;
mod mis;
mod sampler;
mod warp;

pub(super) use dimension::Dimension;
pub(super) use distribution::{Cdf, Intervals};
pub(super) use mis::power_heuristic;
pub(super) use sampler::Sampler;
pub(super) use warp::polar;
