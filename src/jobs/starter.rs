//! A scene file to start from: one that holds the camera, light and ground that a model was given, or one that says
//! what a scene of pbrt's or Mitsuba's does.

use crate::formats::import::Translation;
use crate::formats::scene_file::Template;
use crate::formats::{FileSet, check_writable, input};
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
    write_new(&[(path.to_owned(), template.to_string().into())])
}

/// Writes the translation of the scene at `original` as a scene file that must not exist. Its generated files go into a
/// new folder beside it, whose path is returned if there are any.
pub fn write_translation(path: &Path, original: &Path, translation: Translation) -> Result<Option<PathBuf>> {
    let folder = path.with_extension("files");
    let name_of_file = |name: &str| relative_path(path, &input::resolve(original.parent().unwrap_or(original), name));
    let (text, _) = translation.to_toml(&relative_path(path, &folder)?, &name_of_file)?;
    let generated = translation.into_generated();
    if generated.is_empty() {
        return write_new(&[(path.to_owned(), text.into())]).map(|()| None);
    }
    check_output(&folder)?;
    std::fs::create_dir(&folder).map_err(|error| Error::io(&folder, error))?;
    // The scene file comes last, so it is never there without the others.
    let mut contents: Vec<_> = generated.into_iter().map(|(name, bytes)| (folder.join(name), bytes)).collect();
    contents.push((path.to_owned(), text.into()));
    if let Err(error) = write_new(&contents) {
        let _ = std::fs::remove_dir(&folder);
        return Err(error);
    }
    Ok(Some(folder))
}

fn write_new(contents: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    let files = FileSet::default();
    for (path, bytes) in contents {
        files.add(path, |file| file.write_all(bytes))?;
    }
    // A file may have appeared since it was checked for.
    files.commit_new()
}

/// The path of `file` as a scene file names it: relative to its own folder, with forward slashes.
pub fn relative_path(scene_file: &Path, file: &Path) -> Result<String> {
    let base = real_folder(scene_file)?;
    let on_disk = input::zip_around(file).unwrap_or(file);
    let mut target = real_folder(on_disk)?.join(on_disk.file_name().unwrap_or_default());
    target.extend(file.components().skip(on_disk.components().count()));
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
