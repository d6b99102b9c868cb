//! A zip file as a folder: `a.zip/maps/wood.png` is one of its entries. Nothing is unpacked to disk.

use super::input::{self, InputStream};
use crate::math::check_memory;
use crate::{Error, Result, limits};
use bstr::ByteSlice;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{Cursor, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use zip::ZipArchive;
use zip::result::ZipError;

#[derive(Debug)]
pub struct Archive {
    path: PathBuf,
    /// By their paths from the root, in which order all that lies below a folder follows it.
    entries: BTreeMap<PathBuf, Entry>,
    zips: Mutex<Zips>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    zip: usize,
    index: usize,
    /// Unpacked, as the zip's directory claims.
    length: u64,
}

/// The outer zip, and then those within it that have been opened.
#[derive(Default)]
struct Zips {
    open: Vec<ZipArchive<InputStream<'static>>>,
    /// By all reads together, since many entries can share the same packed bytes.
    unpacked_bytes: u64,
}

impl std::fmt::Debug for Zips {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Zips({} open)", self.open.len())
    }
}

impl Archive {
    /// Reads the directory of the zip at `path`.
    pub fn open(path: &Path, stream: InputStream<'static>) -> Result<Self> {
        let mut archive = Self { path: path.to_owned(), entries: BTreeMap::new(), zips: Mutex::default() };
        archive.add_zip(Path::new(""), stream).map_err(|error| error.in_file(path))?;
        Ok(archive)
    }

    /// Makes an entry that is a zip itself into a folder.
    pub fn open_nested(&mut self, path: &Path) -> Result<()> {
        let stream = input::stream(Cursor::new(self.read(path)?));
        let folder = self.relative(path).unwrap_or_default();
        self.entries.remove(&folder);
        self.add_zip(&folder, stream).map_err(|error| error.in_file(path))
    }

    fn add_zip(&mut self, folder: &Path, stream: InputStream<'static>) -> Result<()> {
        let zip = ZipArchive::new(stream).map_err(zip_error)?;
        limits::ZIP_ENTRIES.check((self.entries.len() + zip.len()) as u64)?;
        let zips = self.zips.get_mut().unwrap_or_else(PoisonError::into_inner);
        for index in 0..zip.len() {
            let listed = zip.by_index_data(index).map_err(zip_error)?;
            if let Some(name) = entry_path(listed.name_raw()) {
                self.entries.insert(folder.join(name), Entry { zip: zips.open.len(), index, length: listed.size() });
            }
        }
        zips.open.push(zip);
        Ok(())
    }

    /// The paths of all files, in order.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.entries.keys().map(|name| self.path.join(name))
    }

    /// The one spelling of a path within the archive. There is none for a path that leads out of it.
    pub fn relative(&self, path: &Path) -> Option<PathBuf> {
        without_dots(path.strip_prefix(&self.path).ok()?)
    }

    /// That of a file, once it is unpacked.
    pub fn length(&self, path: &Path) -> Option<u64> {
        Some(self.entry(path)?.length)
    }

    /// Whether there is such a file or folder.
    pub fn contains(&self, path: &Path) -> bool {
        self.relative(path).is_some_and(|name| self.at_or_below(name).next().is_some())
    }

    /// The names of the files and folders in a folder. That of a folder comes once for each file below it.
    pub fn names_in(&self, folder: &Path) -> Vec<&OsStr> {
        let Some(folder) = self.relative(folder) else { return Vec::new() };
        let depth = folder.iter().count();
        self.at_or_below(folder).filter_map(|name| name.iter().nth(depth)).collect()
    }

    fn at_or_below(&self, top: PathBuf) -> impl Iterator<Item = &PathBuf> {
        self.entries.range(top.clone()..).map(|(name, _)| name).take_while(move |name| name.starts_with(&top))
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.entries.get(&self.relative(path)?).copied()
    }

    /// Unpacks a file. An entry that is a link gives the link's text, and is never followed.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let entry = self.entry(path).ok_or_else(|| Error::io(path, "there is no such file in the archive"))?;
        let mut zips = self.zips.lock().unwrap_or_else(PoisonError::into_inner);
        zips.unpack(entry).map_err(|error| error.in_file(path))
    }
}

impl Zips {
    fn unpack(&mut self, entry: Entry) -> Result<Vec<u8>> {
        let total = self.unpacked_bytes.saturating_add(entry.length);
        limits::UNPACKED_BYTES.check(total)?;
        check_memory(entry.length)?;
        self.unpacked_bytes = total;
        let file = self.open[entry.zip].by_index(entry.index).map_err(zip_error)?;
        // The checksum is compared by a read past the end.
        let bytes = input::unpack(&mut file.take(entry.length + 1))?;
        if bytes.len() as u64 != entry.length {
            return Err(Error::malformed("the file does not have the length that the archive lists"));
        }
        Ok(bytes)
    }
}

/// Where a file lies. Folders have no place, nor has what macOS adds, nor a name that leads out of the archive.
///
/// The name's bytes are kept, whatever their encoding, since models name their files in the same one.
fn entry_path(name: &[u8]) -> Option<PathBuf> {
    let name = name.replace("\\", "/");
    let path = without_dots(&name.trim_start_with(|character| character == '/').to_path_lossy())?;
    let is_from_macos = path.starts_with("__MACOSX") || path.file_name()?.as_encoded_bytes().starts_with(b"._");
    (!is_from_macos && !name.ends_with(b"/")).then_some(path)
}

/// Resolves `.` and `..` in a relative path, unless that leads above its start.
fn without_dots(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir => plain.pop().then_some(())?,
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(plain)
}

fn zip_error(error: ZipError) -> Error {
    match error {
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            Error::unsupported(format!("{error}; unpack it with another program"))
        }
        _ => Error::malformed(format!("not a zip archive, or one that is damaged or cut short ({error})")),
    }
}
