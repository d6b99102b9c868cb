//! Which files a model may read. A download could else name any file of the user's, and have it copied into an output.

use super::errors::quoted;
use crate::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

/// Folders beside a model's own that hold its images, in lower case. So do those with `texture` in their names.
const IMAGE_FOLDER_NAMES: [&str; 7] = ["images", "img", "map", "maps", "materials", "sourceimages", "tex"];

/// What a file is wanted as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileUse {
    /// It is decoded as an image, so no other kind of file can get out this way.
    Image,
    /// A material library or a buffer.
    Data,
}

/// The folders that one model may read. All paths here have their links resolved.
pub struct Access {
    /// The folder that the model was named in and, if it is a link, the one that it really lies in.
    own_folders: Vec<PathBuf>,
    allowed_folders: Vec<PathBuf>,
}

impl Access {
    pub fn new(model: &Path, allowed_folders: &[PathBuf]) -> Self {
        let named_in = model.parent().and_then(|folder| Path::new(".").join(folder).canonicalize().ok());
        let lies_in = model.canonicalize().ok().and_then(|real| real.parent().map(Path::to_owned));
        Self {
            own_folders: named_in.into_iter().chain(lies_in).collect(),
            allowed_folders: allowed_folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect(),
        }
    }

    /// Refuses a file that exists but that the model may not read, as if it were missing.
    pub fn check(&self, path: &Path, wanted_as: FileUse) -> Result<()> {
        let real = path.canonicalize().map_err(|error| Error::io(path, error))?;
        let is_inside = self.own_folders.iter().chain(&self.allowed_folders).any(|folder| real.starts_with(folder));
        let is_nearby = || self.own_folders.iter().any(|folder| is_in_image_folder_near(&real, folder));
        if is_inside || (wanted_as == FileUse::Image && is_nearby()) {
            return Ok(());
        }
        let name = quoted(path.as_os_str().as_encoded_bytes());
        let folder = real.parent().unwrap_or(&real).to_string_lossy();
        let folder = shlex::try_quote(&folder).unwrap_or_default();
        let message =
            format!("{name} lies outside the model's folder; to let it be read, add `--allow-folder {folder}`");
        Err(Error::of_kind(ErrorKind::Io, message))
    }
}

/// Downloads keep a model in `source/` or `source/NAME/`, and its images in `textures/`.
fn is_in_image_folder_near(file: &Path, model_folder: &Path) -> bool {
    let branch = |levels_up: usize| {
        let below = file.parent()?.strip_prefix(model_folder.ancestors().nth(levels_up)?).ok()?;
        Some(below.iter().next()?.to_string_lossy().to_lowercase())
    };
    let is_for_textures = |name: &str| name.contains("texture");
    let is_beside = branch(1).is_some_and(|name| is_for_textures(&name) || IMAGE_FOLDER_NAMES.contains(&&*name));
    is_beside || branch(2).is_some_and(|name| is_for_textures(&name))
}
