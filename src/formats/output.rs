//! Writing files so that a failure loses nothing.

use crate::{Error, ErrorKind, Result};
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const BUFFER_BYTES: usize = 1 << 16;

/// A file that is being written. Encoders take this one type, so that each is compiled once.
pub(super) type OutputFile<'a> = BufWriter<&'a File>;

/// Writes a file beside `path` and renames it into place, so that `path` is always whole: old or new.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    write_boxed(path, Box::new(write))
}

type WriteContents<'a> = Box<dyn FnOnce(&mut OutputFile) -> io::Result<()> + 'a>;

fn write_boxed(path: &Path, write: WriteContents) -> Result<()> {
    // A rename would replace a link itself, where users mean the file that it points to.
    replace(&canonical(path), write).map_err(|error| cannot_write(path, &error))
}

fn replace(target: &Path, write: WriteContents) -> io::Result<()> {
    let temporary = temporary_beside(target)?;
    let mut writer = BufWriter::with_capacity(BUFFER_BYTES, temporary.as_file());
    write(&mut writer)?;
    writer.flush()?;
    drop(writer);
    if let Ok(old) = target.metadata() {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file().sync_data()?;
    temporary.persist(target)?;
    Ok(())
}

/// Fails now if `path` could not be written later, and leaves any file there as it is.
pub fn check_writable(path: &Path) -> Result<()> {
    temporary_beside(path).map_err(|error| cannot_write(path, &error))?;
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

/// Whether a file's name ends in this extension, in either case.
pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The one name of a file, whether or not it exists yet. For a link, it is that of the file that it points to.
fn canonical(path: &Path) -> PathBuf {
    match path.canonicalize() {
        Ok(existing) => existing,
        Err(_) => in_canonical_folder(path).unwrap_or_else(|| path.to_owned()),
    }
}

fn in_canonical_folder(path: &Path) -> Option<PathBuf> {
    let folder = Path::new(".").join(path.parent()?).canonicalize().ok()?;
    let name = path.file_name()?;
    let target = path.read_link().unwrap_or_else(|_| name.into());
    Some(folder.join(target))
}

fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    if path.metadata().is_ok_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is a folder or a device"));
    }
    if !folder.is_dir() {
        return Err(io::Error::other(format!("the folder {} does not exist", folder.display())));
    }
    // `File::create_new` gives the permissions of any new file, where a temporary one would be private.
    tempfile::Builder::new().prefix(".raywright-").make_in(folder, |name| File::create_new(name))
}

/// An encoder that fails with one of our own errors keeps its kind.
fn cannot_write(path: &Path, error: &io::Error) -> Error {
    let own = error.get_ref().and_then(|cause| cause.downcast_ref::<Error>());
    let kind = own.map_or(ErrorKind::Io, Error::kind);
    Error::of_kind(kind, format!("cannot be written: {error}")).in_file(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_refusal_has_its_kind() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.svg");
        let kind = |result: Result<()>| result.unwrap_err().kind();
        assert_eq!(kind(check_writable(&path.join("below"))), ErrorKind::Io);
        assert_eq!(kind(check_extension(&path, &["png"])), ErrorKind::Invalid);
        assert_eq!(kind(check_not_input(&path, &[folder.path().join("./a.svg")])), ErrorKind::Conflict);
        assert_eq!(kind(check_distinct([&path, &path])), ErrorKind::Conflict);
        assert_eq!(kind(write_atomically(&path, |_| Err(io::Error::other("full")))), ErrorKind::Io);
        assert_eq!(kind(write_atomically(&path, |_| Err(io::Error::other(Error::invalid("NaN"))))), ErrorKind::Invalid);
        assert!(!path.exists());
    }
}
