//! The grids or profiles that a scene file names: each is read once, and all in parallel.

use super::diagnostic::{Diagnostic, Location};
use crate::Result;
use crate::math::parallel;
use foldhash::HashMap;
use std::path::{Path, PathBuf};

/// Files of one kind, numbered in the order in which they were first named.
#[derive(Default)]
pub struct SideFiles {
    requests: Vec<Request>,
    /// By canonical path, so that two spellings share one copy.
    indices: HashMap<FilePart, usize>,
}

/// A file, or one of the things in it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FilePart {
    pub path: PathBuf,
    pub name: Option<String>,
}

struct Request {
    part: FilePart,
    location: Location,
}

/// One spelling for all the names of a file that exists.
pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl SideFiles {
    /// Its position in what [`Self::load`] gives.
    pub fn request(&mut self, part: FilePart, location: Location) -> usize {
        *self.indices.entry(FilePart { path: canonical(&part.path), name: part.name.clone() }).or_insert_with(|| {
            self.requests.push(Request { part, location });
            self.requests.len() - 1
        })
    }

    pub fn load<T: Send>(&self, read: impl Fn(&Path, Option<&str>) -> Result<T> + Sync) -> Vec<Result<T, Diagnostic>> {
        parallel::map_each(&self.requests, |Request { part, location }| {
            read(&part.path, part.name.as_deref()).map_err(|error| location.blame(error.in_file(&part.path)))
        })
    }
}
