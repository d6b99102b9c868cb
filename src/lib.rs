//! A fast, deterministic CPU ray tracer.
//!
//! ```no_run
//! use raywright::formats::{self, image_file};
//! use std::ops::ControlFlow;
//!
//! let loaded = formats::load("scene.toml".as_ref(), &Default::default())?;
//! let picture = raywright::jobs::render(&loaded.scene, |_| ControlFlow::Continue(()))?;
//! image_file::save("scene.png".as_ref(), &picture, Default::default())?;
//! # Ok::<(), raywright::Error>(())
//! ```
//!
//! | to | start at |
//! | --- | --- |
//! | load a scene file or a model | [`formats::load`] |
//! | build a scene in code | [`scene::Scene`] |
//! | render it once, with progress and cancellation | [`jobs::render`] |
//! | render many views from one build, or to files with checkpoints, shards or a turntable | [`jobs::RenderJob`] |
//! | control each tile | [`render::Renderer`] |
//! | cast rays at a mesh, or at a scene | [`accel::Accelerator`], [`scene::World`] |
//! | study or edit a mesh | [`mesh`] |
//!
//! All work runs on rayon's current thread pool.
//!
//! Data goes one way, and each module uses only those listed before it: [`math`], [`accel`], [`picture`],
//! [`mesh`], [`scene`], [`render`], [`draw`], [`formats`], [`jobs`].

mod error;
pub mod limits;

pub mod accel;
pub mod draw;
pub mod formats;
pub mod jobs;
pub mod math;
pub mod mesh;
pub mod picture;
pub mod render;
pub mod scene;

pub use error::{Error, ErrorKind, Result};
pub use glam;
