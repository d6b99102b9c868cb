//! Where the files that a scene names are looked for.

use crate::formats::import::sources::Sources;
use crate::formats::input;
use crate::limits::Limit;
use crate::{Error, Result};
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

/// Each is tried for every file.
const SEARCHED_FOLDERS: Limit = Limit { most: 64, what: "folders to look for files in" };

/// It is absolute, or relative to the folder of the scene's first file, which is the default.
#[derive(Clone, Default, PartialEq)]
pub struct Folder(Rc<str>);

impl Folder {
    pub fn of_file(name: &str) -> Self {
        Self(name.rfind(['/', '\\']).map_or("", |slash| &name[..=slash]).into())
    }

    fn join(&self, name: &str) -> String {
        Path::new(&*self.0).join(name).to_string_lossy().into_owned()
    }
}

/// The folders of `<path>` elements.
#[derive(Default)]
pub struct SearchPath(Vec<Folder>);

impl SearchPath {
    pub fn add(&mut self, name: &str, own: &Folder, sources: &Sources) -> Result<()> {
        let folder = Folder(self.find(name, own, sources).into());
        self.0.retain(|known| *known != folder);
        self.0.push(folder);
        SEARCHED_FOLDERS.check(self.0.len() as u64)
    }

    /// The name of a file from the scene's first folder. It is tried in the folders of the search path, the last first,
    /// and then in that of the file which names it.
    pub fn find(&self, name: &str, own: &Folder, sources: &Sources) -> String {
        let folders = self.0.iter().rev().chain([own]).filter(|folder| !folder.0.is_empty());
        let found = folders.map(|folder| folder.join(name)).find(|name| sources.resolve(name).exists());
        found.unwrap_or_else(|| name.to_owned())
    }
}

/// Up to some bytes from the start of a file.
pub fn read_start(path: &Path, bytes: u64) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    input::open(path)
        .and_then(|stream| stream.take(bytes).read_to_end(&mut start))
        .map_err(|error| Error::io(path, error))?;
    Ok(start)
}
