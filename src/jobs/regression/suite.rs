//! Finding the scenes of a folder, and their references.

use crate::formats::import;
use crate::{Error, Result};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const SCENE_SUFFIX: &str = ".toml";
const REFERENCE_SUFFIX: &str = ".reference.exr";
/// The chance that noise alone fails a run, which the scenes of a folder share among them.
const FALSE_ALARMS_PER_RUN: f64 = 1e-3;

/// One scene to test.
#[derive(Clone, Debug)]
pub struct Case {
    /// The scene file's name without `.toml`.
    pub name: String,
    /// The scene file.
    pub scene: PathBuf,
    /// Where its reference is, or would be stored.
    pub reference: PathBuf,
    /// The most that the chance may be of failing on noise alone.
    pub false_alarm_rate: f64,
}

/// The scenes to test.
#[derive(Clone, Debug)]
pub struct Suite {
    /// In the order of their names.
    pub cases: Vec<Case>,
    /// References whose scene has gone.
    pub orphans: Vec<PathBuf>,
}

impl Suite {
    /// Every `NAME.toml` in a folder, or those that `names` picks. A path to a scene file picks that one.
    ///
    /// A scene gets the same verdict whether or not it was picked.
    pub fn find(path: &Path, names: &[String]) -> Result<Self> {
        let mut folder = path;
        let mut picked = names.to_vec();
        if path.is_file()
            && let Some(parent) = path.parent()
            && let Some(file) = path.file_name()
        {
            folder = parent;
            picked.insert(0, file.to_string_lossy().into_owned());
        }
        let picked: Vec<_> = picked.iter().map(|name| name.strip_suffix(SCENE_SUFFIX).unwrap_or(name)).collect();

        let files = visible_files(folder)?;
        let mut cases = cases_among(&files, &picked);
        if cases.is_empty() {
            return Err(Error::invalid("there are no scene files (NAME.toml) here").in_file(path));
        }
        let is_scene = |name: &str| cases.iter().any(|case| case.name == name);
        if let Some(unknown) = picked.iter().find(|name| !is_scene(name)) {
            let suffix = if import::is_foreign(Path::new(unknown)) { "" } else { SCENE_SUFFIX };
            return Err(Error::invalid(format!("there is no scene `{unknown}{suffix}` here")).in_file(path));
        }
        if picked.is_empty() {
            let is_orphan = |file: &PathBuf| name_before(REFERENCE_SUFFIX, file).is_some_and(|name| !is_scene(&name));
            let orphans = files.into_iter().filter(is_orphan).collect();
            return Ok(Self { cases, orphans });
        }
        cases.retain(|case| picked.contains(&case.name.as_str()));
        Ok(Self { cases, orphans: Vec::new() })
    }
}

/// A case for each scene among the files of a folder. A file of pbrt's or Mitsuba's may be a mere part of a scene, so
/// it counts only if it is picked or has a reference.
fn cases_among(files: &[PathBuf], picked: &[&str]) -> Vec<Case> {
    let mut cases = Vec::new();
    for file in files {
        let own_name = name_before(SCENE_SUFFIX, file);
        let is_own = own_name.is_some();
        let Some(name) = own_name.or_else(|| name_before("", file).filter(|_| import::is_foreign(file))) else {
            continue;
        };
        let reference = if is_own {
            file.with_extension(&REFERENCE_SUFFIX[1..])
        } else {
            file.with_added_extension(&REFERENCE_SUFFIX[1..])
        };
        if is_own || picked.contains(&name.as_str()) || files.binary_search(&reference).is_ok() {
            cases.push(Case { name, scene: file.clone(), reference, false_alarm_rate: FALSE_ALARMS_PER_RUN });
        }
    }
    let count = cases.len() as f64;
    cases.iter_mut().for_each(|case| case.false_alarm_rate /= count);
    cases
}

fn name_before(suffix: &str, file: &Path) -> Option<String> {
    file.file_name()?.to_string_lossy().strip_suffix(suffix).map(str::to_owned)
}

/// Sorted, and without hidden files, such as editors and macOS leave beside real ones.
fn visible_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let unreadable = |error| Error::io(listed, error);
    let mut files = BTreeSet::new();
    for entry in std::fs::read_dir(listed).map_err(unreadable)? {
        let name = entry.map_err(unreadable)?.file_name();
        let path = folder.join(&name);
        if !name.as_encoded_bytes().starts_with(b".") && !path.is_dir() {
            files.insert(path);
        }
    }
    Ok(files.into_iter().collect())
}
