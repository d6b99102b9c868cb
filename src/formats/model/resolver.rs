//! Finds the files that a model names, though it was saved on another system and in another folder.

use super::access::{Access, FileUse};
use super::errors::quoted;
use super::unicode::canonical_name;
use crate::formats::files::{Files, lock};
use crate::{Error, ErrorKind, Result};
use bstr::ByteSlice;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// Where download sites put images, whatever the model says.
const IMAGE_FOLDERS: [&[&[u8]]; 2] = [&[b"textures"], &[b"..", b"textures"]];
/// No more than this many of a path's last components are tried below a folder.
const LONGEST_SUFFIX: usize = 32;

/// A folder's entries, by their [`lookup_key`].
type FolderListing = HashMap<Vec<u8>, OsString>;

/// Looks up the files of one model, listing each folder at most once.
pub struct FileResolver<'a> {
    model: &'a Path,
    files: &'a Files,
    access: Access,
    listings: Mutex<HashMap<PathBuf, FolderListing>>,
}

/// Says whether a file that exists will do.
type Accepts<'a> = &'a mut dyn FnMut(&Path) -> bool;

impl<'a> FileResolver<'a> {
    pub fn new(model: &'a Path, files: &'a Files) -> Self {
        Self { model, files, access: Access::new(model, &files.allowed_folders), listings: Mutex::default() }
    }

    /// Tries the name as it is, and then ever shorter ends of it, with either kind of slash and in any letter case.
    /// Files that the model may not read are passed over. `named_by` is the model or one of its libraries.
    pub fn resolve(&self, name: &[u8], named_by: &Path, wanted_as: FileUse) -> Result<PathBuf> {
        let mut first_refusal = None;
        let found = self.search(name, named_by, &mut |path| {
            let Err(refusal) = self.check(path, named_by, wanted_as) else { return true };
            first_refusal.get_or_insert(refusal);
            false
        });
        let not_found = || Error::of_kind(ErrorKind::Io, format!("{} was not found", quoted(name)));
        found.ok_or_else(|| first_refusal.unwrap_or_else(not_found))
    }

    /// Refuses a file that the model may not read, and notes it so that no output takes its place.
    pub fn check(&self, path: &Path, named_by: &Path, wanted_as: FileUse) -> Result<()> {
        self.access.check(path, named_by, wanted_as).inspect_err(|_| self.files.note(path.to_owned()))
    }

    /// Where a file is, even if it may not be read, or else where it would be found if it lay beside `named_by`.
    pub fn expected_path(&self, name: &[u8], named_by: &Path) -> PathBuf {
        let file_name = name.rsplit(is_slash).next().unwrap_or(name);
        let found = self.search(name, named_by, &mut |_| true);
        found.unwrap_or_else(|| folder_of(named_by).join(file_name.to_path_lossy()))
    }

    fn search(&self, name: &[u8], named_by: &Path, accepts: Accepts) -> Option<PathBuf> {
        let mut folders = vec![folder_of(named_by), folder_of(self.model)];
        folders.dedup();
        let found = self.search_spelling(name, &folders, accepts);
        if found.is_none() && name.contains_str("\\ ") {
            return self.search_spelling(&name.replace("\\ ", " "), &folders, accepts);
        }
        found
    }

    fn search_spelling(&self, name: &[u8], folders: &[&Path], accepts: Accepts) -> Option<PathBuf> {
        let name = without_quotes(name);
        let components: Vec<&[u8]> = name.split(is_slash).filter(|part| !matches!(part, [] | [b'.'])).collect();
        let file_name = *components.last()?;

        // On Windows, merely asking about `\\host\share` would contact that host.
        let is_network_path = name.iter().take(2).all(is_slash);
        if !is_network_path {
            let mut as_written = folders.iter().map(|folder| folder.join(name.to_path_lossy()));
            if let Some(path) = as_written.find(|path| is_non_folder(path) && accepts(path)) {
                return Some(path);
            }
        }
        let mut search_below = |components: &[&[u8]]| {
            let mut paths = folders.iter().filter_map(|folder| self.join_ignoring_case(folder, components));
            paths.find(|path| is_non_folder(path) && accepts(path))
        };
        for start in components.len().saturating_sub(LONGEST_SUFFIX)..components.len() {
            if let Some(path) = search_below(&components[start..]) {
                return Some(path);
            }
        }
        IMAGE_FOLDERS.iter().find_map(|images| search_below(&[images, &[file_name][..]].concat()))
    }

    fn join_ignoring_case(&self, folder: &Path, components: &[&[u8]]) -> Option<PathBuf> {
        let mut path = folder.to_owned();
        for component in components {
            let exact = path.join(component.to_path_lossy());
            if exact.exists() {
                path = exact;
            } else {
                let mut listings = lock(&self.listings);
                let listing = listings.entry(path.clone()).or_insert_with(|| list_folder(&path));
                path.push(listing.get(&lookup_key(component))?);
            }
        }
        Some(path)
    }
}

/// The folder that a file's relative paths start from.
fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// The same for names that differ only in letter case, kinds of space, or how their accents are composed.
fn lookup_key(name: &[u8]) -> Vec<u8> {
    canonical_name(name).to_lowercase()
}

fn is_slash(byte: &u8) -> bool {
    b"/\\".contains(byte)
}

fn without_quotes(name: &[u8]) -> &[u8] {
    match name {
        [b'"', inside @ .., b'"'] => inside,
        _ => name,
    }
}

/// Devices and pipes count as found, so that reading them fails with the true reason.
fn is_non_folder(path: &Path) -> bool {
    path.exists() && !path.is_dir()
}

fn list_folder(folder: &Path) -> FolderListing {
    let mut listing = FolderListing::new();
    let Ok(entries) = folder.join(".").read_dir() else { return listing };
    for entry in entries.flatten() {
        let name = entry.file_name();
        let kept = listing.entry(lookup_key(name.as_encoded_bytes())).or_default();
        // Of names that have one key, the same one must win every time.
        if name > *kept {
            *kept = name;
        }
    }
    listing
}
