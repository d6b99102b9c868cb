//! Files that are written under hidden names, and then renamed into place.

use super::lock::FileLock;
use super::paths::{canonical, folder_for};
use crate::formats::files::lock;
use crate::{Error, ErrorKind, Result};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::{NamedTempFile, TempPath};

const BUFFER_BYTES: usize = 1 << 16;

/// A file that is being written. Encoders take this one type, so that each is compiled once.
pub type OutputFile<'a> = BufWriter<&'a File>;

type WriteContents<'a> = Box<dyn FnOnce(&mut OutputFile) -> io::Result<()> + 'a>;

/// Writes a file beside `path` and renames it into place, so that `path` is always whole: old or new.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    let set = FileSet::default();
    set.add(path, write)?;
    set.commit()
}

/// Files that are replaced together or not at all. Nothing changes until all are on disk, and then they are renamed
/// one straight after the other.
///
/// A path that is a link stands for the file that it points to. So a name that the user did not choose must pass
/// [`check_no_link`](super::check_no_link) first.
#[derive(Debug, Default)]
pub struct FileSet {
    /// This comes before `locks`, so that it is dropped first.
    staged: Mutex<Vec<StagedFile>>,
    /// By folder.
    locks: Mutex<BTreeMap<PathBuf, FileLock>>,
}

#[derive(Debug)]
struct StagedFile {
    /// As the caller gave it.
    path: PathBuf,
    target: PathBuf,
    contents: TempPath,
}

/// What it takes to undo a rename.
struct Replaced {
    target: PathBuf,
    old_contents: Option<TempPath>,
    is_new: bool,
}

impl FileSet {
    /// Writes a file under a hidden name. Several threads may do so at once.
    pub fn add(&self, path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
        self.add_boxed(path, Box::new(write))
    }

    /// Renames the files into place. If one fails, those before it are put back.
    pub fn commit(self) -> Result<()> {
        let staged = std::mem::take(&mut *lock(&self.staged));
        // Nothing can fail after the last rename.
        let mut undo: Vec<Replaced> = Vec::new();
        for file in staged.split_last().map_or(&[][..], |(_, earlier)| earlier) {
            // A file system without hard links leaves nothing to put back.
            let kept = self.temporary_beside(&file.target, &|name| fs::hard_link(&file.target, name));
            let old_contents = kept.ok().map(NamedTempFile::into_temp_path);
            undo.push(Replaced { target: file.target.clone(), old_contents, is_new: !file.target.exists() });
        }
        for (done, StagedFile { path, target, contents }) in staged.into_iter().enumerate() {
            if let Err(failure) = contents.persist(target) {
                undo.into_iter().take(done).for_each(Replaced::undo);
                return Err(cannot_write(&path, &failure.error));
            }
        }
        Ok(())
    }

    /// Like [`Self::commit`], but it fails rather than replace a file.
    pub(crate) fn commit_new(self) -> Result<()> {
        for StagedFile { path, contents, .. } in lock(&self.staged).drain(..) {
            contents.persist_noclobber(&path).map_err(|failure| cannot_write(&path, &failure.error))?;
        }
        Ok(())
    }

    fn add_boxed(&self, path: &Path, write: WriteContents) -> Result<()> {
        let target = canonical(path);
        let contents = self.stage(&target, write).map_err(|error| cannot_write(path, &error))?;
        lock(&self.staged).push(StagedFile { path: path.to_owned(), target, contents });
        Ok(())
    }

    fn stage(&self, target: &Path, write: WriteContents) -> io::Result<TempPath> {
        // `File::create_new` gives the permissions of any new file, where a temporary one would be private.
        let temporary = self.temporary_beside(target, &|name| File::create_new(name))?;
        if let Ok(old) = target.metadata() {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        let mut writer = BufWriter::with_capacity(BUFFER_BYTES, temporary.as_file());
        write(&mut writer)?;
        writer.flush()?;
        drop(writer);
        temporary.as_file().sync_data()?;
        Ok(temporary.into_temp_path())
    }

    fn temporary_beside<T>(
        &self,
        target: &Path,
        create: &dyn Fn(&Path) -> io::Result<T>,
    ) -> io::Result<NamedTempFile<T>> {
        let folder = folder_for(target)?;
        let mut locks = lock(&self.locks);
        if !locks.contains_key(folder) {
            locks.insert(folder.to_owned(), FileLock::for_temporary_files(folder)?);
        }
        tempfile::Builder::new().prefix(&locks[folder].prefix()).suffix(".tmp").make_in(folder, create)
    }
}

impl Replaced {
    fn undo(self) {
        if let Some(old_contents) = self.old_contents {
            let _ = old_contents.persist(self.target);
        } else if self.is_new {
            let _ = fs::remove_file(self.target);
        }
    }
}

/// An encoder that fails with one of our own errors keeps its kind.
pub(super) fn cannot_write(path: &Path, error: &io::Error) -> Error {
    let own = error.get_ref().and_then(|cause| cause.downcast_ref::<Error>());
    let kind = own.map_or(ErrorKind::Io, Error::kind);
    Error::of_kind(kind, format!("cannot be written: {error}")).in_file(path)
}
