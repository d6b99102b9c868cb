//! What is asked of an output's name before any long work.

use super::file_set::cannot_write;
use super::lock::FileLock;
use super::paths::{canonical, folder_for, has_extension};
use crate::formats::film_file;
use crate::{Error, Result};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Fails now if `path` could not be written later, as when a checkpoint is there. It leaves any file as it is.
pub fn check_writable(path: &Path) -> Result<()> {
    check_not_checkpoint(path)?;
    check_checkpoint_writable(path)
}

/// Like [`check_writable`], for a checkpoint or part, which may replace an earlier one.
pub fn check_checkpoint_writable(path: &Path) -> Result<()> {
    let locked = folder_for(&canonical(path)).and_then(FileLock::for_temporary_files);
    locked.map_err(|error| cannot_write(path, &error))?;
    Ok(())
}

/// Refuses to let another kind of output take the place of a checkpoint or part.
pub(crate) fn check_not_checkpoint(path: &Path) -> Result<()> {
    if path.is_file() && film_file::version(path).is_some() {
        let message = "is a checkpoint, so it will not be overwritten; name another output";
        return Err(Error::conflict(message).in_file(path));
    }
    Ok(())
}

/// Like [`check_writable`], and insists on one of some extensions, so that a slip cannot replace a file of another kind.
pub fn check_extension(path: &Path, extensions: &[&str]) -> Result<()> {
    if !extensions.iter().any(|extension| has_extension(path, extension)) {
        let message = format!("the name of this output must end in .{}", extensions.join(" or ."));
        return Err(Error::invalid(message).in_file(path));
    }
    check_writable(path)
}

/// Refuses to write over one of the files that the output is made from, under whatever name.
pub fn check_not_input(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let target = canonical(path);
    if inputs.iter().any(|input| canonical(input) == target) {
        let message = "is one of the input files, so it will not be overwritten; name another output";
        return Err(Error::conflict(message).in_file(path));
    }
    Ok(())
}

/// Refuses a name that leads through a link which the user did not name. A download can hold a link to any file.
///
/// `given` is the path that the user gave and the name was made from, or empty if there is none. Links in the part
/// that the two share are the user's own choice.
pub fn check_no_link(path: &Path, given: &Path) -> Result<()> {
    let mut made_up = path.ancestors().take_while(|part| !given.starts_with(part));
    if let Some(link) = made_up.find(|part| part.is_symlink()) {
        let message = "is a link that was not named as an output, so nothing is written through it; remove the link";
        return Err(Error::conflict(message).in_file(link));
    }
    Ok(())
}

/// Refuses outputs of which two are one file.
pub fn check_distinct(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let mut seen = HashSet::new();
    for path in paths {
        if !seen.insert(canonical(path.as_ref())) {
            return Err(Error::conflict("would be written twice; give each file a name of its own").in_file(path));
        }
    }
    Ok(())
}
