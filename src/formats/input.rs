//! Opening and reading files.

use crate::math::{check_memory, parallel};
use crate::{Error, Result, limits};
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// A large file is read in parts of this size on all cores, since filling fresh memory is most of the cost.
const PART_BYTES: usize = 4 << 20;

pub trait ReadSeek: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReadSeek for T {}

/// A file or bytes in memory. Image decoders are large and generic, so all of them read from this one type.
pub type InputStream<'a> = BufReader<Box<dyn ReadSeek + 'a>>;

pub fn stream<'a>(source: impl ReadSeek + 'a) -> InputStream<'a> {
    BufReader::new(Box::new(source))
}

pub fn open(path: &Path) -> io::Result<InputStream<'static>> {
    refuse_device(&path.metadata()?)?;
    Ok(stream(File::open(path)?))
}

/// Reads the whole of a regular file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let length = length_of_regular_file(path).map_err(|error| Error::io(path, error))?;
    let length = check_memory(length).map_err(|error| error.in_file(path))?;
    let mut bytes = vec![0; length];
    let parts = bytes.chunks_mut(PART_BYTES).enumerate();
    for outcome in parallel::map_each(parts, |(index, part)| read_part(path, index * PART_BYTES, part)) {
        outcome.map_err(|error| Error::io(path, error))?;
    }
    Ok(bytes)
}

/// The path of a file that a scene in some folder names. Backslashes count as separators if only that finds a file, as
/// for a scene that was written on Windows.
pub fn resolve(folder: &Path, name: &str) -> PathBuf {
    let as_typed = folder.join(name);
    let with_slashes = folder.join(name.replace('\\', "/"));
    if with_slashes != as_typed && !as_typed.exists() && with_slashes.exists() { with_slashes } else { as_typed }
}

/// The extension that says what a file holds, which is the one before any `.gz`.
pub fn inner_extension(path: &Path) -> Option<&OsStr> {
    unpacked_name(path).extension()
}

/// A file's name without its folder, and without any `.gz`.
pub fn unpacked_name(path: &Path) -> &Path {
    Path::new(if is_gzip(path) { path.file_stem() } else { path.file_name() }.unwrap_or_default())
}

pub fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// The zip on disk that a path leads into, as `pack.zip/chair.obj` does.
pub fn zip_around(path: &Path) -> Option<&Path> {
    let is_zip = |folder: &Path| folder.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
    path.ancestors().skip(1).find(|folder| is_zip(folder) && folder.is_file())
}

/// All that a decompressor gives, within [`limits::UNPACKED_BYTES`].
pub fn unpack(decoder: &mut dyn Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let damaged = |error| Error::malformed(format!("the file cannot be unpacked: {error}"));
    decoder.take(limits::UNPACKED_BYTES.most + 1).read_to_end(&mut bytes).map_err(damaged)?;
    limits::UNPACKED_BYTES.check(bytes.len() as u64)?;
    Ok(bytes)
}

fn read_part(path: &Path, start: usize, part: &mut [u8]) -> io::Result<()> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(start as u64))?;
    file.read_exact(part)
}

pub fn length_of_regular_file(path: &Path) -> io::Result<u64> {
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        return Err(io::Error::other("is a folder, not a file"));
    }
    refuse_device(&metadata)?;
    Ok(metadata.len())
}

/// To be asked before opening, since opening a pipe waits for a writer.
fn refuse_device(metadata: &Metadata) -> io::Result<()> {
    if metadata.is_file() || metadata.is_dir() {
        Ok(())
    } else {
        Err(io::Error::other("is a device or a pipe, not a regular file"))
    }
}
