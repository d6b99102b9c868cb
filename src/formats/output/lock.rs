//! Hidden lock files. They keep runs apart, and tell the files of a live run from those that a killed one has left.
//!
//! A lock is `.raywright-ID.lock`, and the temporary files that it guards are `.raywright-ID.*.tmp`. The system frees
//! a lock when its process ends, however that happens.

use super::paths::{canonical, folder_for};
use crate::formats::files::lock;
use crate::{Error, Result};
use same_file::Handle;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use xxhash_rust::xxh3::xxh3_64;

const PREFIX: &str = ".raywright-";
/// A run that clears leftovers holds each lock for a moment, so a lock counts as taken only after this many tries.
const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(10);

/// Each folder is listed once in a process, however many frames go into it.
static CLEARED_FOLDERS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A lock that this process holds. Dropping it removes its file.
#[derive(Debug)]
pub struct FileLock {
    path: PathBuf,
    id: u64,
    /// Some network file systems have no locks. Runs are then not kept apart, and nothing is cleared.
    is_enforced: bool,
    _file: Handle,
}

impl FileLock {
    /// Claims a file, under whatever name, for as long as the lock lives. It fails if another run has claimed it.
    pub fn claim(path: &Path) -> Result<Self> {
        let message = "is in use by another run; wait for that to end, or name another file";
        Self::try_to_claim(path)?.ok_or_else(|| Error::conflict(message).in_file(path))
    }

    /// Like [`Self::claim`], with `None` for a file that another run has claimed.
    pub fn try_to_claim(path: &Path) -> Result<Option<Self>> {
        let cannot_write = |error| Error::io(path, format!("cannot be written: {error}"));
        let target = canonical(path);
        let folder = folder_for(&target).map_err(cannot_write)?;
        let id = xxh3_64(target.file_name().unwrap_or_default().as_encoded_bytes());
        for _ in 0..TRIES {
            if let Some(lock) = Self::acquire(folder, id).map_err(cannot_write)? {
                return Ok(Some(lock));
            }
            std::thread::sleep(PAUSE);
        }
        Ok(None)
    }

    /// A new lock, under which temporary files can be made in a folder. It first clears what killed runs left there.
    pub(super) fn for_temporary_files(folder: &Path) -> io::Result<Self> {
        if lock(&CLEARED_FOLDERS).insert(folder.to_owned()) {
            clear_leftovers(folder);
        }
        for _ in 0..TRIES {
            if let Some(lock) = Self::acquire(folder, RandomState::new().hash_one(()))? {
                return Ok(lock);
            }
        }
        Err(io::Error::other("no lock could be taken in its folder"))
    }

    /// How the names of this lock's temporary files start.
    pub(super) fn prefix(&self) -> String {
        prefix(self.id)
    }

    /// `None` if somebody else holds it.
    fn acquire(folder: &Path, id: u64) -> io::Result<Option<Self>> {
        let path = folder.join(prefix(id) + "lock");
        if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other(format!("{} is in the way", path.display())));
        }
        let file = File::options().write(true).create(true).truncate(false).open(&path)?;
        let is_enforced = match file.try_lock() {
            Ok(()) => true,
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(_)) => false,
        };
        // Its last holder may have removed it since it was opened.
        let file = Handle::from_file(file)?;
        if !Handle::from_path(&path).is_ok_and(|named| named == file) {
            return Ok(None);
        }
        Ok(Some(Self { path, id, is_enforced, _file: file }))
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn prefix(id: u64) -> String {
    format!("{PREFIX}{id:016x}.")
}

/// Removes the locks that nobody holds, and their temporary files. What cannot be removed does no harm.
fn clear_leftovers(folder: &Path) {
    let mut temporary_files: BTreeMap<u64, Vec<PathBuf>> = BTreeMap::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let Some((id, ending)) = name.to_str().and_then(split_name) else { continue };
        if ending == "lock" {
            temporary_files.entry(id).or_default();
        } else if ending.ends_with(".tmp") {
            temporary_files.entry(id).or_default().push(entry.path());
        }
    }
    for (id, paths) in temporary_files {
        if let Ok(Some(lock)) = FileLock::acquire(folder, id)
            && lock.is_enforced
        {
            for path in paths {
                let _ = fs::remove_file(path);
            }
        }
    }
}

/// The id in the name of one of our hidden files, and what follows it.
fn split_name(name: &str) -> Option<(u64, &str)> {
    let (digits, ending) = name.strip_prefix(PREFIX)?.split_once('.')?;
    let id = u64::from_str_radix(digits, 16).ok()?;
    name.starts_with(&prefix(id)).then_some((id, ending))
}
