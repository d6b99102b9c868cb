//! The path tracer.
//!
//! A [`Renderer`] adds samples to a [`Film`], a wave of a few thousand paths at a time. Each module uses only those
//! above it:
//!
//! | module | its job |
//! | --- | --- |
//! | `sampling` | random numbers, distributions and multiple importance sampling |
//! | `camera`, `mesh_point`, `medium` | rays for pixels; a mesh's attributes at a point; the solids and the fog that a path is in |
//! | `bsdf`, `lights` | how surfaces scatter light, and where it comes from |
//! | `prepared` | a scene's tables of materials, instances and lights |
//! | `single_sided` | faces whose backs the camera sees through |
//! | `learned` | what is known of the light: the guide, the lamps' visibility, photon maps |
//! | `film` | sums of samples |
//! | `wavefront` | the records that stages share: paths, queues, hits |
//! | `integrator` | the stages, and their order |
//! | `pilot` | learns all that, epoch by epoch |
//! | `scheduler`, `renderer` | tiles on all cores; the public face |
//!
//! A sample is a function of the scene, the view, the seed, its pixel and its number, and of nothing else.

mod bsdf;
mod camera;
mod film;
mod integrator;
mod learned;
mod lights;
mod medium;
mod mesh_point;
mod pilot;
mod prepared;
mod renderer;
mod sampling;
mod scheduler;
mod single_sided;
mod wavefront;

pub(crate) use camera::RayGenerator;
pub(crate) use film::layer_id;
pub use film::{Channels, Film, Tile};
pub use integrator::{PathVertex, TracedPath};
pub use renderer::Renderer;
pub use scheduler::Progress;

/// Rises whenever a change gives a sample another value. Samples of different versions are never mixed.
pub const SAMPLING_VERSION: u32 = 6;
