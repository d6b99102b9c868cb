//! Scene files.
//!
//! A load has three steps. The text is read into typed tables, which finds every misspelt key and bad value
//! (`document`). Names are resolved into a graph (`graph`). Only then are other files read, in parallel (`assets`).

mod assets;
mod camera;
mod colors;
mod context;
mod copies;
mod diagnostic;
mod document;
mod environment;
mod form;
mod graph;
mod key_frames;
mod lights;
mod load;
mod material_changes;
mod material_loader;
mod material_types;
mod materials;
mod media;
mod meshes;
mod model_materials;
mod models;
mod nesting;
mod nodes;
mod overrides;
mod points;
mod refinement;
mod settings;
mod side_files;
mod table;
mod template;
#[cfg(test)]
mod tests;
mod text;
mod texture_loader;
mod texture_nesting;
mod textures;
mod transform;
mod values;

pub use document::schema;
pub use load::{LoadFailure, LoadOptions, Loaded, examine, load};
pub use meshes::Up;
pub use overrides::Override;
pub use template::Template;
