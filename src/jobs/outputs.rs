//! The files that a render writes: their names, and the checks on them before any long work.

use super::region::Shard;
use crate::formats::image_file::{self, Format};
use crate::formats::{check_checkpoint_writable, check_not_input, unpacked_name};
use crate::{Error, Result};
use bstr::{ByteSlice, ByteVec};
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Each scene file's name without its extension. Of two that differ only in case or folder, the second is `NAME-2`.
pub fn scene_names(scenes: &[PathBuf]) -> Vec<PathBuf> {
    let mut taken = HashSet::new();
    let mut take = |name: &Path| taken.insert(name.as_os_str().to_ascii_lowercase());
    let mut names = Vec::new();
    for scene in scenes {
        names.push(first_numbered(unpacked_name(scene).file_stem().unwrap_or_default().as_ref(), "", &mut take));
    }
    names
}

/// A path with a scene's name wherever it says `{name}`.
pub fn with_name(pattern: &Path, name: &Path) -> PathBuf {
    replaced(pattern, b"{name}", name.as_os_str().as_encoded_bytes())
}

/// The opposite of [`with_name`], for a name that would else be taken for a pattern when it is given as an output.
pub fn without_name(path: &Path, name: &Path) -> PathBuf {
    let name = name.as_os_str().as_encoded_bytes();
    if name.contains(&b'#') || name.contains_str("{name}") { replaced(path, name, b"{name}") } else { path.to_owned() }
}

/// `NAME.png`, or `NAME-INDEX.part` for a shard.
pub fn default_output(name: &Path, shard: Option<Shard>) -> PathBuf {
    match shard {
        Some(shard) => suffixed(name, &format!("-{}.part", shard.index)),
        None => suffixed(name, ".png"),
    }
}

/// `NAME-views/####.png`, for a data set.
pub fn default_views_output(name: &Path) -> PathBuf {
    suffixed(name, "-views").join("####.png")
}

/// Makes a default `NAME.png` give way if it is a link, or one of the files that are read. It is then
/// `NAME-render.png`.
pub fn avoiding_inputs(picture: &Path, inputs: &[PathBuf]) -> PathBuf {
    let mut is_free = |path: &Path| !path.is_symlink() && check_not_input(path, inputs).is_ok();
    if is_free(picture) {
        return picture.to_owned();
    }
    first_numbered(&suffixed(&picture.with_extension(""), "-render"), ".png", &mut is_free)
}

/// Checks that pictures can be written, and that one can hold layers if they were asked for.
pub fn check_pictures(pictures: &[PathBuf], has_layers: bool) -> Result<()> {
    let mut has_exr = false;
    for path in pictures {
        has_exr |= image_file::check_output(path)? == Format::Exr;
    }
    if has_layers && !has_exr {
        return Err(Error::invalid("only an EXR file can hold --layers; add -o NAME.exr"));
    }
    Ok(())
}

/// Checks that the outputs of a shard are one part, which can be written.
pub fn check_part(outputs: &[PathBuf]) -> Result<()> {
    let [part] = outputs else { return Err(Error::invalid("a shard writes one part, so it takes one -o")) };
    if Format::of(part).is_ok() {
        return Err(Error::invalid("a shard writes a part for `raywright merge`, not a picture").in_file(part));
    }
    check_checkpoint_writable(part)
}

/// The first of `STEM`, `STEM-2`, `STEM-3` and so on, with an ending, that `is_free` accepts.
pub(super) fn first_numbered(stem: &Path, ending: &str, is_free: &mut dyn FnMut(&Path) -> bool) -> PathBuf {
    let mut path = suffixed(stem, ending);
    let mut number = 1_u64;
    while !is_free(&path) {
        number += 1;
        path = suffixed(stem, &format!("-{number}{ending}"));
    }
    path
}

pub(super) fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    OsString::from_iter([path.as_os_str(), suffix.as_ref()]).into()
}

fn replaced(path: &Path, pattern: &[u8], replacement: &[u8]) -> PathBuf {
    path.as_os_str().as_encoded_bytes().replace(pattern, replacement).into_path_buf_lossy()
}
