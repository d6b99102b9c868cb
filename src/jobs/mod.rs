//! Whole tasks, from files to files.
//!
//! | to | start at |
//! | --- | --- |
//! | render a scene once | [`render`] |
//! | render it again and again, with other cameras, sizes or seeds | [`RenderJob`] |
//! | render to files, with checkpoints, a time limit or a turntable | [`RenderJob::run`] |
//! | render a data set: many cameras, from one build | [`Views`] |
//! | set a bare model's exposure by its own lights | [`expose`] |
//! | learn whether a scene would render | [`check`](fn@check) |
//! | join the parts of shards | [`Parts`] |
//! | name outputs as the program does | [`outputs`] |

pub mod bench;
mod build;
mod check;
mod checkpoint;
pub mod comparison;
mod darkness;
mod data_set;
mod denoise;
mod exposure;
mod fingerprint;
mod frame_pattern;
mod frames;
mod goal;
pub mod heatmap;
mod id_names;
pub mod info;
mod job;
mod label;
mod merge;
mod observer;
mod oidn;
pub mod outputs;
mod passes;
mod pinhole;
mod plan;
mod probe;
mod region;
pub mod regression;
mod run;
mod run_options;
mod setup;
mod spool;
pub mod starter;
pub mod threads;
mod turntable;
mod views;
pub mod watch;

pub use check::check;
pub use checkpoint::{Checkpoints, Resumed};
pub use denoise::{Denoiser, DenoiserKind};
pub use exposure::{expose, expose_for_views};
pub use goal::Goal;
pub use id_names::{IdNames, MaterialName, ObjectName};
pub use job::{RenderJob, render};
pub use merge::Parts;
pub use observer::{RunObserver, RunReport, Stop};
pub use passes::{Pace, Status, refine};
pub use plan::{Finish, Plan, draft};
pub use region::{Crop, Shard};
pub use run_options::RunOptions;
pub use setup::JobSetup;
pub use turntable::Turntable;
pub use views::Views;

#[cfg(test)]
mod tests;
