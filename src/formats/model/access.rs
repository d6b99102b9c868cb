//! Which files a model may read. A download could else name any file of the user's, and have it copied into an output.

use super::errors::quoted;
use crate::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

/// Folders beside a model's own that hold its images, in lower case.
const MAP_FOLDER_NAMES: [&str; 5] = ["map", "maps", "material", "materials", "sourceimages"];
/// The same, but people keep their albums below such folders too, so only the files directly in them count.
const PICTURE_FOLDER_NAMES: [&str; 4] = ["image", "images", "img", "imgs"];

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
    named_in: Option<PathBuf>,
    /// Another folder than `named_in` if the model is a link.
    lies_in: Option<PathBuf>,
    allowed_folders: Vec<PathBuf>,
    home: Option<PathBuf>,
}

impl Access {
    pub fn new(model: &Path, allowed_folders: &[PathBuf]) -> Self {
        Self {
            named_in: model.parent().and_then(|folder| Path::new(".").join(folder).canonicalize().ok()),
            lies_in: model.canonicalize().ok().and_then(|real| real.parent().map(Path::to_owned)),
            allowed_folders: allowed_folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect(),
            home: std::env::home_dir().and_then(|home| home.canonicalize().ok()),
        }
    }

    /// Refuses a file that exists but that the model may not read, as if it were missing. `named_by` is the model or
    /// one of its libraries.
    pub fn check(&self, path: &Path, named_by: &Path, wanted_as: FileUse) -> Result<()> {
        let real = path.canonicalize().map_err(|error| Error::io(path, error))?;
        let own_folders = self.own_folders(named_by);
        let is_inside = own_folders.iter().copied().chain(&self.allowed_folders).any(|folder| real.starts_with(folder));
        let is_nearby = || own_folders.iter().any(|folder| self.is_in_image_folder_near(&real, folder));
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

    /// A download can hold a link to a model of the user's. That must not open the model's folder to the download's
    /// own files.
    fn own_folders(&self, named_by: &Path) -> Vec<&PathBuf> {
        let real = named_by.canonicalize().unwrap_or_default();
        let is_beside_link = self.named_in.as_ref().is_some_and(|folder| real.starts_with(folder));
        let lies_in = self.lies_in.as_ref().filter(|folder| real.starts_with(folder) && !is_beside_link);
        self.named_in.iter().chain(lies_in).collect()
    }

    /// Downloads keep a model in `source/` or `source/NAME/`, and its images in `textures/`.
    fn is_in_image_folder_near(&self, file: &Path, model_folder: &Path) -> bool {
        let beside = self.folders_down_to(file, model_folder.parent());
        let is_beside = match &beside[..] {
            [name] if PICTURE_FOLDER_NAMES.contains(&name.as_str()) => true,
            [assets, name, ..] if assets == "assets" => is_for_textures(name),
            [name, ..] => is_for_textures(name) || MAP_FOLDER_NAMES.contains(&name.as_str()),
            [] => false,
        };
        let higher = self.folders_down_to(file, model_folder.ancestors().nth(2));
        is_beside || higher.first().is_some_and(|name| is_for_textures(name))
    }

    /// The folders between `top` and a file below it, in lower case. There are none if `top` is the home folder or
    /// above it, since the folders there are no parts of one download.
    fn folders_down_to(&self, file: &Path, top: Option<&Path>) -> Vec<String> {
        let top = top.filter(|top| !self.home.as_ref().is_some_and(|home| home.starts_with(top)));
        let between = top.and_then(|top| file.parent()?.strip_prefix(top).ok());
        between.into_iter().flatten().map(|name| name.to_string_lossy().to_lowercase()).collect()
    }
}

/// `textur` starts the word in many languages.
fn is_for_textures(folder_name: &str) -> bool {
    folder_name == "tex" || folder_name.starts_with("textur")
}
