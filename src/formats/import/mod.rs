//! Scenes of pbrt and Mitsuba.
//!
//! An importer parses its files and writes one of our own [scene files](super::scene_file), in memory, which is then
//! loaded as any other is. So it has no materials of its own, and what `raywright init` saves gives the same picture.
//! Meshes, curves and grids that stand within the text become generated files beside that one.

// The formats.
mod mitsuba;
mod pbrt;

// What they share.
mod builder;
mod decimal;
mod dipole;
mod group;
mod measured_media;
mod metals;
mod microfacets;
mod quadrics;
mod sources;
mod spectrum;
mod translation;
mod value;

pub use translation::{Origins, Translation};

use super::Files;
use super::input::inner_extension;
use crate::Result;
use builder::SceneBuilder;
use std::path::Path;

/// Whether the extension, in any letter case and before any `.gz`, is `.pbrt` or `.xml`.
pub fn is_foreign(path: &Path) -> bool {
    takes_parameters(path) || inner_extension(path).is_some_and(|extension| extension.eq_ignore_ascii_case("pbrt"))
}

/// Whether it is a scene of Mitsuba's, in which `$name` stands for a value.
pub fn takes_parameters(path: &Path) -> bool {
    inner_extension(path).is_some_and(|extension| extension.eq_ignore_ascii_case("xml"))
}

/// Reads a scene and the files that it includes, with the names and values of some `parameters`. What we cannot
/// render is replaced by the nearest thing, with a warning in `files`.
pub fn translate(path: &Path, parameters: &[(&str, &str)], files: &Files) -> Result<Translation> {
    let mut builder = SceneBuilder::new(path, files);
    let world = if takes_parameters(path) { mitsuba::read(&mut builder, parameters) } else { pbrt::read(&mut builder) };
    let contents = world.map_err(|error| error.in_file(path))?.finish(&mut builder);
    Ok(builder.finish(contents))
}
