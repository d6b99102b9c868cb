//! The names of outputs.

use std::path::{Path, PathBuf};

/// Whether a file's name ends in this extension, in either case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The one name of a file, whether or not it exists yet. For a link, it is that of the file that it points to.
pub fn canonical(path: &Path) -> PathBuf {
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

/// The folder in which a file can be written, or why it cannot.
pub fn folder_for(file: &Path) -> std::io::Result<&Path> {
    let folder = match file.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    if file.metadata().is_ok_and(|old| !old.is_file()) {
        return Err(std::io::Error::other("it is a folder or a device"));
    }
    if !folder.is_dir() {
        return Err(std::io::Error::other(format!("the folder {} does not exist", folder.display())));
    }
    Ok(folder)
}
