//! The files that one load reads.

use super::archive::Archive;
use super::image_file::decode::{decode_bytes, decode_image, decode_named};
use super::input::{self, InputStream};
use crate::picture::Bitmap;
use crate::{Error, ErrorKind, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use image::DynamicImage;
use std::collections::{BTreeSet, HashMap};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// An image that the first thread to ask for it decodes.
type SharedImage = Arc<OnceLock<Result<Arc<Bitmap>>>>;

/// Shared by all threads of one load: it decodes each image once, and collects paths and warnings.
#[derive(Debug, Default)]
pub struct Files {
    paths: Mutex<BTreeSet<PathBuf>>,
    warnings: Mutex<BTreeSet<Error>>,
    /// By canonical path, so that two spellings share one copy.
    images: Mutex<HashMap<PathBuf, SharedImage>>,
    /// What an importer has made of the meshes and grids within a scene's text.
    generated: Mutex<HashMap<PathBuf, Vec<u8>>>,
    pub(super) allowed_folders: Vec<PathBuf>,
    /// If there is one, every file comes from it, and none from the disk.
    pub(super) archive: Option<Archive>,
}

impl Files {
    /// Lets models read from these folders, and those below them, as well as from their own.
    pub fn allowing(folders: Vec<PathBuf>) -> Self {
        Self { allowed_folders: folders, ..Self::default() }
    }

    /// Runs a load that can read the files of an archive, and no others.
    pub(super) fn within<T>(&self, archive: Archive, load: impl FnOnce(&Self) -> T) -> T {
        let inside = Self { archive: Some(archive), ..Self::default() };
        let outcome = load(&inside);
        // The paths are left behind, since none of them is a file on disk.
        lock(&self.warnings).append(&mut lock(&inside.warnings));
        outcome
    }

    /// The length of a regular file, if there is one at this path.
    pub(crate) fn length(&self, path: &Path) -> Option<u64> {
        match &self.archive {
            Some(archive) => archive.length(path),
            None => input::length_of_regular_file(path).ok(),
        }
    }

    /// Like [`Self::read`], for a file of which only some parts are wanted.
    pub(super) fn open(&self, path: &Path) -> Result<InputStream<'static>> {
        if self.archive.is_some() || input::is_gzip(path) {
            return Ok(input::stream(Cursor::new(self.read(path)?)));
        }
        self.note(path.to_owned());
        input::length_of_regular_file(path).and_then(|_| input::open(path)).map_err(|error| Error::io(path, error))
    }

    /// Reads a whole file, and notes that the scene depends on it. One whose name ends in `.gz` is unpacked.
    /// Devices and pipes are refused.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        if let Some(bytes) = self.take_generated(path) {
            return Ok(bytes);
        }
        let bytes = match &self.archive {
            Some(archive) => archive.read(path)?,
            None => input::read(path)?,
        };
        self.note(path.to_owned());
        if !input::is_gzip(path) {
            return Ok(bytes);
        }
        input::unpack(&mut MultiGzDecoder::new(&*bytes)).map_err(|error| error.in_file(path))
    }

    /// Makes some bytes the contents of a file that is not on disk. It can be read once.
    pub(crate) fn add_generated(&self, path: PathBuf, bytes: Vec<u8>) {
        lock(&self.generated).insert(path, bytes);
    }

    pub(crate) fn take_generated(&self, path: &Path) -> Option<Vec<u8>> {
        lock(&self.generated).remove(path)
    }

    /// Reads a text file. A byte-order mark is obeyed and removed; without one, the bytes stay as they are.
    pub(crate) fn read_text(&self, path: &Path) -> Result<Vec<u8>> {
        decode_text(self.read(path)?).map_err(|error| Error::of_kind(ErrorKind::Limit, error).in_file(path))
    }

    /// Decodes an image, or shares the copy that was decoded before.
    pub fn image(&self, path: &Path) -> Result<Arc<Bitmap>> {
        let canonical = match &self.archive {
            Some(archive) => archive.relative(path).unwrap_or_else(|| path.to_owned()),
            None => path.canonicalize().map_err(|error| Error::io(path, error))?,
        };
        self.note(path.to_owned());
        let image = Arc::clone(lock(&self.images).entry(canonical).or_default());
        let decode = || match &self.archive {
            Some(archive) => decode_named(input::stream(Cursor::new(archive.read(path)?)), path),
            None => decode_image(path),
        };
        // Decoding must stay off rayon's pool: a thread that waited there could pick up a task that wants this image.
        image.get_or_init(|| Ok(self.bitmap(decode()?, path))).clone()
    }

    /// Decodes an image that is stored inside the file at `path`.
    pub(crate) fn embedded_image(&self, bytes: &[u8], path: &Path) -> Result<Arc<Bitmap>> {
        let image = decode_bytes(bytes).map_err(|error| error.in_file(path))?;
        Ok(self.bitmap(image, path))
    }

    fn bitmap(&self, image: DynamicImage, path: &Path) -> Arc<Bitmap> {
        let mut bitmap = Bitmap::from(image);
        let bad = bitmap.zero_bad_values();
        if bad > 0 {
            let message = format!("values that are NaN, infinite or negative count as 0 ({bad} in all)");
            self.warn(Error::malformed(message).in_file(path));
        }
        Arc::new(bitmap)
    }

    /// Notes a file that the load depends on, even one that is not read or is missing, so that no output takes its place.
    pub(crate) fn note(&self, path: PathBuf) {
        lock(&self.paths).insert(path);
    }

    /// Notes a problem that does not stop the load.
    pub fn warn(&self, warning: Error) {
        lock(&self.warnings).insert(warning);
    }

    /// The files that were read or named, and the warnings, each sorted, so that threads do not change their order.
    pub fn finish(self) -> (Vec<PathBuf>, Vec<Error>) {
        let paths = lock(&self.paths).iter().cloned().collect();
        let warnings = lock(&self.warnings).iter().cloned().collect();
        (paths, warnings)
    }
}

/// Obeys and removes a byte-order mark. It fails only for lack of memory.
pub(super) fn decode_text(bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    // No byte-order mark starts with ASCII, and a model is too large to copy for nothing.
    if bytes.first().is_none_or(u8::is_ascii) {
        return Ok(bytes);
    }
    let mut text = Vec::new();
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&*bytes).read_to_end(&mut text)?;
    Ok(text)
}

/// Locks a mutex. A panic in another thread reaches the caller through rayon, so poisoning adds nothing.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_is_obeyed_and_other_text_is_left_alone() {
        let cases: [(&[u8], &[u8]); 9] = [
            (b"", b""),
            (b"\xe9a", b"\xe9a"),
            (b"\xef\xbb\xbfa\xe9", b"a\xe9"),
            (b"\xff\xfe", b""),
            (b"\xff\xfe\xff\xfea\0\xe9\0", "aé".as_bytes()),
            (b"\xfe\xff\0a\xd8\x3d\xde\x00", "a\u{1f600}".as_bytes()),
            (b"\xfe\xff\xd8\x3d\0a", "\u{fffd}a".as_bytes()),
            (b"\xfe\xff\0a\0", "a\u{fffd}".as_bytes()),
            (b"\xfe\xff\0a\xd8\x3d\xde", "a\u{fffd}".as_bytes()),
        ];
        for (bytes, text) in cases {
            assert_eq!(decode_text(bytes.to_vec()).unwrap(), text, "{bytes:?}");
        }
    }
}
