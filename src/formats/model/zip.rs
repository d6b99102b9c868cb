//! A zip as it was downloaded: finding the model in it.

use super::errors::quoted;
use crate::formats::Files;
use crate::formats::archive::Archive;
use crate::formats::input::inner_extension;
use crate::formats::output::has_extension;
use crate::{Error, Result};
use std::path::{Path, PathBuf};

/// Downloads often hold one model in several formats. Those that keep more of its look come first.
const PREFERRED_EXTENSIONS: [&str; 12] =
    ["glb", "gltf", "usdz", "fbx", "3mf", "obj", "usd", "usdc", "usda", "ply", "off", "stl"];
/// A zip can hold itself, so the search for a model must end somewhere.
const MOST_LEVELS: usize = 4;
const MOST_NAMES_SHOWN: usize = 20;

/// Opens a zip, and gives the path of its model.
pub fn open_download(zip: &Path, files: &Files) -> Result<(Archive, PathBuf)> {
    let mut archive = Archive::open(zip, files.open(zip)?)?;
    // Sketchfab keeps what its author uploaded as `source/NAME.zip`.
    for _ in 1..MOST_LEVELS {
        if archive.files().any(|path| rank(&path).is_some()) {
            break;
        }
        let nested: Vec<PathBuf> = archive.files().filter(|path| has_extension(path, "zip")).collect();
        nested.iter().try_for_each(|path| archive.open_nested(path))?;
    }
    let model = only_model(&archive, zip).map_err(|error| error.in_file(zip))?;
    Ok((archive, model))
}

/// Opens a zip, and those within it that a path leads through.
pub fn open_around(path: &Path, zip: &Path, files: &Files) -> Result<Archive> {
    let mut archive = Archive::open(zip, files.open(zip)?)?;
    let folders: Vec<&Path> = path.ancestors().skip(1).collect();
    for folder in folders.into_iter().rev() {
        if archive.length(folder).is_some() {
            archive.open_nested(folder)?;
        }
    }
    Ok(archive)
}

fn rank(path: &Path) -> Option<usize> {
    let extension = inner_extension(path)?;
    PREFERRED_EXTENSIONS.iter().position(|known| extension.eq_ignore_ascii_case(known))
}

fn only_model(archive: &Archive, zip: &Path) -> Result<PathBuf> {
    let Some(best) = archive.files().filter_map(|path| rank(&path)).min() else {
        let all: Vec<PathBuf> = archive.files().collect();
        let contents = if all.is_empty() { "nothing".to_owned() } else { list(&all, zip) };
        return Err(Error::unsupported(format!("there is no model in a known format; the archive holds {contents}")));
    };
    let mut models: Vec<PathBuf> = archive.files().filter(|path| rank(path) == Some(best)).collect();
    if models.len() > 1 {
        let example = quoted(models[0].as_os_str().as_encoded_bytes());
        let names = list(&models, zip);
        return Err(Error::invalid(format!("the archive holds several models: {names}; name one, as in {example}")));
    }
    Ok(models.remove(0))
}

fn list(paths: &[PathBuf], zip: &Path) -> String {
    let name = |path: &PathBuf| quoted(path.strip_prefix(zip).unwrap_or(path).as_os_str().as_encoded_bytes());
    let shown: Vec<String> = paths.iter().take(MOST_NAMES_SHOWN).map(name).collect();
    match paths.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
