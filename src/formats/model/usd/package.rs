//! USDZ: a zip archive of layers and their images.

use crate::formats::input::{inner_extension, unpack};
use crate::formats::model::errors::quoted;
use crate::{Error, ErrorKind, Result, limits};
use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;
use zip::ZipArchive;

pub struct Package {
    archive: ZipArchive<Cursor<Arc<[u8]>>>,
    /// Those of the entries, in their order.
    pub names: Vec<String>,
    by_name: HashMap<String, usize>,
    /// For names that miss by their folders or their letter case.
    by_file_name: HashMap<String, usize>,
}

impl Package {
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(Arc::from(bytes))).map_err(damaged)?;
        limits::ZIP_ENTRIES.check(archive.len() as u64)?;
        let name = |entry| Some(normalized(&archive.name_for_index(entry)?.ok()?));
        let names: Vec<String> = (0..archive.len()).map(|entry| name(entry).unwrap_or_default()).collect();
        let by_name = names.iter().cloned().zip(0..).collect();
        let by_file_name = names.iter().map(|name| file_name_key(name)).zip(0..).collect();
        Ok(Self { archive, names, by_name, by_file_name })
    }

    /// The entry that holds the root layer.
    pub fn first_layer(&self) -> Result<usize> {
        let is_from_macos = |name: &str| file_name_key(name).starts_with("._");
        let first = self.names.iter().position(|name| is_layer(name) && !is_package(name) && !is_from_macos(name));
        first.ok_or_else(|| Error::malformed("the package holds no USD layer"))
    }

    /// The entry that a name stands for in the entry `named_by`.
    pub fn find(&self, name: &str, named_by: usize) -> Result<usize> {
        let beside = normalized(&format!("{}/../{name}", self.names[named_by]));
        let exact = self.by_name.get(&beside).or_else(|| self.by_name.get(&normalized(name)));
        let found = exact.or_else(|| self.by_file_name.get(&file_name_key(&beside)));
        let missing = || Error::of_kind(ErrorKind::Io, format!("{} is not in the package", quoted(name.as_bytes())));
        found.copied().ok_or_else(missing)
    }

    pub fn read(&self, entry: usize) -> Result<Vec<u8>> {
        // A clone shares the bytes and the list of entries.
        unpack(&mut self.archive.clone().by_index(entry).map_err(damaged)?)
    }
}

fn damaged(cause: zip::result::ZipError) -> Error {
    Error::malformed(format!("the package is damaged: {cause}"))
}

/// Whether a name is that of a USD file.
pub fn is_layer(name: &str) -> bool {
    matches!(extension(name).as_str(), "usd" | "usda" | "usdc" | "usdz")
}

pub fn is_package(name: &str) -> bool {
    extension(name) == "usdz"
}

fn extension(name: &str) -> String {
    inner_extension(name.as_ref()).unwrap_or_default().to_string_lossy().to_lowercase()
}

fn file_name_key(name: &str) -> String {
    name.rsplit('/').next().unwrap_or(name).to_lowercase()
}

/// A path with forward slashes, and with `.` and `..` worked out.
pub fn normalized(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
