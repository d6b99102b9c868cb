//! Scene files.
//!
//! A load has three steps. The text is read into typed tables, which finds every misspelt key and bad value
//! (`document`). Names are resolved into a graph (`graph`). Only then are models and images read, in parallel (`load`).

mod camera;
mod context;
mod copies;
mod diagnostic;
mod document;
mod form;
mod graph;
mod lights;
mod load;
mod materials;
mod meshes;
mod models;
mod nesting;
mod nodes;
mod overrides;
mod settings;
mod table;
mod template;
mod text;
mod textures;
mod values;

pub use document::schema;
pub use load::{LoadFailure, LoadOptions, Loaded, examine, load};
pub use meshes::Up;
pub use overrides::Override;
pub use template::Template;
