//! Acceleration structures. They know triangles, spheres, curves and instances, but no materials.
//!
//! What a hit is, is defined once, apart from any structure: by the tests in `triangle` and `round`, and the entry
//! into an instance in `local_ray`. A structure may only skip what those would reject, so all give the same bytes.

mod accelerator;
mod box_cover;
mod brute_force;
mod bvh;
mod cells;
mod group;
mod local_ray;
mod motion;
mod options;
mod primitive;
mod ray;
mod round;
mod slots;
mod statistics;
#[cfg(test)]
mod tests;
mod ties;
mod triangle;
mod triangle4;

pub use accelerator::{Accelerator, Tracer};
pub use options::{Options, PlaneStrategy, Structure};
pub use ray::{Hit, Query, Ray, Work};
pub use statistics::Statistics;

pub(crate) use box_cover::BoxCover;
pub(crate) use group::{Group, GroupMesh};
pub(crate) use motion::Motion;
pub(crate) use primitive::Instance;
pub(crate) use ray::{HitFilter, RayBatch, RayLanes, RayRecord};
pub(crate) use round::{Round, RoundKind};
pub(crate) use ties::{NearTies, TieWindow};
