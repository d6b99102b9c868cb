//! A scene file to start from, which holds the camera, light and ground that a model was given.

use crate::formats::scene_file::Template;
use crate::formats::{FileSet, check_writable};
use crate::{Error, Result};
use std::io::Write;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

/// Fails now if [`write`](fn@write) could not make `path` later.
pub fn check_output(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        return Err(Error::conflict("exists already, and is left as it is; name another file with -o").in_file(path));
    }
    check_writable(path)
}

/// Writes a scene file that must not exist. The template's paths are best made by [`relative_path`].
pub fn write(path: &Path, template: &Template) -> Result<()> {
    let files = FileSet::default();
    files.add(path, |file| write!(file, "{template}"))?;
    // A file may have appeared since it was checked for.
    files.commit_new()
}

/// The path of `file` as a scene file names it: relative to its own folder, with forward slashes.
pub fn relative_path(scene_file: &Path, file: &Path) -> Result<String> {
    let base = real_folder(scene_file)?;
    let target = real_folder(file)?.join(file.file_name().unwrap_or_default());
    let shared = base.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    let upwards = base.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf = upwards.chain(target.components().skip(shared)).collect();
    match relative.to_str() {
        Some(text) => Ok(text.replace(MAIN_SEPARATOR, "/")),
        None => Err(Error::invalid("a scene file cannot name it, as its path is not UTF-8").in_file(file)),
    }
}

/// Links are followed, since `..` leads out of the real folder.
fn real_folder(path: &Path) -> Result<PathBuf> {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    folder.canonicalize().map_err(|error| Error::io(path, error))
}
