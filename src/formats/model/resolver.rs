//! Finds the files that a model names, though it was saved on another system and in another folder.

use super::access::{Access, FileUse};
use super::errors::quoted;
use super::unicode::canonical_name;
use crate::formats::archive::Archive;
use crate::formats::files::{Files, lock};
use crate::formats::image_file::is_image;
use crate::{Error, ErrorKind, Result};
use bstr::ByteSlice;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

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
    /// There is none within an archive, all of which its model may read, and which it cannot leave.
    access: Option<Access>,
    listings: Mutex<HashMap<PathBuf, FolderListing>>,
    /// All files of an archive, by their [`loose_key`].
    archived: OnceLock<HashMap<Vec<u8>, Vec<PathBuf>>>,
}

/// Says whether a file that exists will do.
type Accepts<'a> = &'a mut dyn FnMut(&Path) -> bool;

impl<'a> FileResolver<'a> {
    pub fn new(model: &'a Path, files: &'a Files) -> Self {
        let access = files.archive.is_none().then(|| Access::new(model, &files.allowed_folders));
        Self { model, files, access, listings: Mutex::default(), archived: OnceLock::new() }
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
        let Some(access) = &self.access else { return Ok(()) };
        access.check(path, named_by, wanted_as).inspect_err(|_| self.files.note(path.to_owned()))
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
            if let Some(path) = as_written.find(|path| self.is_non_folder(path) && accepts(path)) {
                return Some(path);
            }
        }
        let mut search_below = |components: &[&[u8]]| {
            let mut paths = folders.iter().filter_map(|folder| self.join_ignoring_case(folder, components));
            paths.find(|path| self.is_non_folder(path) && accepts(path))
        };
        for start in components.len().saturating_sub(LONGEST_SUFFIX)..components.len() {
            if let Some(path) = search_below(&components[start..]) {
                return Some(path);
            }
        }
        let near_model = IMAGE_FOLDERS.iter().find_map(|images| search_below(&[images, &[file_name][..]].concat()));
        near_model.or_else(|| self.search_archive(file_name))
    }

    /// An archive is one download, so a file of the right name will do wherever it lies. Of several, it is the one
    /// nearest to the model, and then one of the very name.
    fn search_archive(&self, file_name: &[u8]) -> Option<PathBuf> {
        let archive = self.files.archive.as_ref()?;
        let by_key = |archive: &Archive| {
            let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
            archive.files().for_each(|path| by_key.entry(loose_key(&path)).or_default().push(path));
            by_key
        };
        let name = file_name.to_path_lossy();
        let rank = |path: &&PathBuf| {
            let shared_folders = path.iter().zip(self.model).take_while(|(own, other)| own == other).count();
            (shared_folders, path.ends_with(&name))
        };
        self.archived.get_or_init(|| by_key(archive)).get(&loose_key(&name))?.iter().max_by_key(rank).cloned()
    }

    fn exists(&self, path: &Path) -> bool {
        self.files.archive.as_ref().map_or_else(|| path.exists(), |archive| archive.contains(path))
    }

    /// Devices and pipes count as found, so that reading them fails with the true reason.
    fn is_non_folder(&self, path: &Path) -> bool {
        match &self.files.archive {
            Some(archive) => archive.length(path).is_some(),
            None => path.exists() && !path.is_dir(),
        }
    }

    fn list_folder(&self, folder: &Path) -> FolderListing {
        let names: Vec<OsString> = match &self.files.archive {
            Some(archive) => archive.names_in(folder).into_iter().map(OsString::from).collect(),
            None => {
                folder.join(".").read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
            }
        };
        let mut listing = FolderListing::new();
        for name in names {
            let kept = listing.entry(lookup_key(name.as_encoded_bytes())).or_default();
            // Of names that have one key, the same one must win every time.
            if name > *kept {
                *kept = name;
            }
        }
        listing
    }

    fn join_ignoring_case(&self, folder: &Path, components: &[&[u8]]) -> Option<PathBuf> {
        let mut path = folder.to_owned();
        for component in components {
            let exact = path.join(component.to_path_lossy());
            if self.exists(&exact) {
                path = exact;
            } else {
                let mut listings = lock(&self.listings);
                let listing = listings.entry(path.clone()).or_insert_with(|| self.list_folder(&path));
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

/// A [`lookup_key`] for a file's name that also outlasts what download sites do: they put `_` for a space, and save
/// images in other formats.
fn loose_key(path: &Path) -> Vec<u8> {
    let name = if is_image(path) { path.with_extension("png") } else { path.to_owned() };
    lookup_key(name.file_name().unwrap_or_default().as_encoded_bytes()).replace(" ", "_")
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
