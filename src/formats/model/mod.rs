//! Model files. Each format is a module with a `load` function, and a row of `FORMATS`.

// The formats.
#[cfg(feature = "fbx")]
mod fbx;
mod gltf;
mod obj;
mod off;
mod ply;
mod serialized;
mod stl;
mod three_mf;
#[cfg(feature = "usd")]
mod usd;
mod zip;

// What they share.
mod access;
#[cfg(any(feature = "fbx", feature = "usd"))]
mod corners;
mod errors;
mod map_image;
mod materials;
pub(super) mod mtl_anisotropy;
mod options;
mod point_cloud;
mod polygons;
mod resolver;
mod single_mesh;
pub(super) mod text;
mod triangulator;
mod unicode;
pub(super) mod vertices;

pub(crate) use options::ModelOptions;

use super::Files;
use super::input::{inner_extension, zip_around};
use crate::scene::Scene;
use crate::{Error, Result};
use std::path::Path;

/// The usual formats, for messages.
pub const FORMAT_NAMES: &str = "OBJ, glTF, GLB, FBX, USD, 3MF, PLY, STL, OFF, or a zip of one";

struct ModelFormat {
    /// In lower case, with no dot.
    extensions: &'static [&'static str],
    /// It is never given an empty file, and its errors need not name the file.
    load: fn(&Path, &Files, &ModelOptions) -> Result<Scene>,
    has_variants: bool,
    has_parts: bool,
}

impl ModelFormat {
    const fn new(extensions: &'static [&'static str], load: fn(&Path, &Files, &ModelOptions) -> Result<Scene>) -> Self {
        Self { extensions, load, has_variants: false, has_parts: false }
    }
}

const FORMATS: &[ModelFormat] = &[
    ModelFormat::new(&["obj"], obj::load),
    ModelFormat { has_variants: true, ..ModelFormat::new(&["gltf", "glb"], gltf::load) },
    ModelFormat::new(&["ply"], |path, files, _| ply::load(path, files)),
    ModelFormat::new(&["stl"], |path, files, _| stl::load(path, files)),
    ModelFormat::new(&["3mf"], |path, files, _| three_mf::load(path, files)),
    ModelFormat::new(&["off"], |path, files, _| off::load(path, files)),
    ModelFormat { has_parts: true, ..ModelFormat::new(&["serialized"], serialized::load) },
    ModelFormat { has_variants: true, ..ModelFormat::new(&["zip"], load_download) },
    ModelFormat::new(
        &["fbx"],
        cfg_select! {
            feature = "fbx" => |path, files, _| fbx::load(path, files),
            _ => |_, _, _| Err(Error::unsupported("FBX needs a build with the Cargo feature `fbx`")),
        },
    ),
    ModelFormat::new(
        &["usd", "usda", "usdc", "usdz"],
        cfg_select! {
            feature = "usd" => |path, files, _| usd::load(path, files),
            _ => |_, _, _| Err(Error::unsupported("USD needs a build with the Cargo feature `usd`")),
        },
    ),
];

/// Whether the extension, in any letter case and before any `.gz`, is that of a model format.
pub fn is_model(path: &Path) -> bool {
    format_of(path).is_some()
}

/// Loads a model file as a scene. An OBJ, PLY, STL or OFF file is one mesh on the root node.
///
/// The path may lead into a zip, as `pack.zip/chair.obj` does.
pub fn load(path: &Path, files: &Files) -> Result<Scene> {
    load_variant(path, files, None)
}

/// Like [`load`], with the materials of one of a glTF file's variants. A name that the file lacks is an error, which
/// lists those that it has.
pub fn load_variant(path: &Path, files: &Files, variant: Option<&str>) -> Result<Scene> {
    load_with(path, files, &ModelOptions { variant: variant.map(str::to_owned), ..ModelOptions::default() })
}

pub(crate) fn load_with(path: &Path, files: &Files, options: &ModelOptions) -> Result<Scene> {
    let Some(format) = format_of(path) else {
        return Err(unknown_format(path).in_file(path));
    };
    if let Some(zip) = zip_around(path).filter(|_| files.archive.is_none()) {
        return files.within(zip::open_around(path, zip, files)?, |files| load_with(path, files, options));
    }
    if files.length(path) == Some(0) {
        return Err(Error::malformed("the file is empty").in_file(path));
    }
    if let Some(name) = options.variant.as_ref().filter(|_| !format.has_variants) {
        return Err(errors::no_variants(name).in_file(path));
    }
    if options.part.is_some() && !format.has_parts {
        return Err(Error::invalid("only a .serialized file has a `part` to choose").in_file(path));
    }
    (format.load)(path, files, options).map_err(|error| error.in_file(path))
}

fn load_download(path: &Path, files: &Files, options: &ModelOptions) -> Result<Scene> {
    let (archive, model) = zip::open_download(path, files)?;
    files.within(archive, |files| load_with(&model, files, options))
}

fn format_of(path: &Path) -> Option<&'static ModelFormat> {
    let extension = inner_extension(path)?;
    let is_extension = |known: &&str| extension.eq_ignore_ascii_case(known);
    FORMATS.iter().find(|format| format.extensions.iter().any(is_extension))
}

fn unknown_format(path: &Path) -> Error {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hair")) {
        let cure = "give it as the `file` of a table under `[meshes]` with `shape = \"curves\"`";
        return Error::unsupported(format!("a .hair file is not a model; {cure}"));
    }
    let extensions = FORMATS.iter().flat_map(|format| format.extensions);
    let known: Vec<String> = extensions.map(|extension| format!(".{extension}")).collect();
    Error::unsupported(format!("unknown model format; the known ones are {}", known.join(", ")))
}
