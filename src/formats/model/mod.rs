//! Model files. Each format is a module with a `load` function, and a row of `FORMATS`.

// The formats.
mod gltf;
mod obj;
mod ply;
mod stl;

// What they share.
mod access;
mod errors;
mod materials;
mod resolver;
mod single_mesh;
mod text;
mod triangulator;
mod unicode;
mod vertices;

use super::Files;
use crate::scene::Scene;
use crate::{Error, Result};
use std::path::Path;

struct ModelFormat {
    /// In lower case, with no dot.
    extensions: &'static [&'static str],
    /// It is never given an empty file, and its errors need not name the file.
    load: fn(&Path, &Files) -> Result<Scene>,
}

const FORMATS: &[ModelFormat] = &[
    ModelFormat { extensions: &["obj"], load: obj::load },
    ModelFormat { extensions: &["gltf", "glb"], load: gltf::load },
    ModelFormat { extensions: &["ply"], load: ply::load },
    ModelFormat { extensions: &["stl"], load: stl::load },
];

/// Whether the extension, in any letter case, is that of a model format.
pub fn is_model(path: &Path) -> bool {
    format_of(path).is_some()
}

/// Loads a model file as a scene. An OBJ, PLY or STL file is one mesh on the root node.
pub fn load(path: &Path, files: &Files) -> Result<Scene> {
    let Some(format) = format_of(path) else {
        return Err(unknown_format().in_file(path));
    };
    if path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
        return Err(Error::malformed("the file is empty").in_file(path));
    }
    (format.load)(path, files).map_err(|error| error.in_file(path))
}

fn format_of(path: &Path) -> Option<&'static ModelFormat> {
    let extension = path.extension()?;
    let is_extension = |known: &&str| extension.eq_ignore_ascii_case(known);
    FORMATS.iter().find(|format| format.extensions.iter().any(is_extension))
}

fn unknown_format() -> Error {
    let extensions = FORMATS.iter().flat_map(|format| format.extensions);
    let known: Vec<String> = extensions.map(|extension| format!(".{extension}")).collect();
    Error::unsupported(format!("unknown model format; the known ones are {}", known.join(", ")))
}
