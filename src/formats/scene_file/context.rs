//! The state of one reading: it collects problems and carries on, so that one run finds them all.

use super::diagnostic::{Diagnostic, Location};
use super::side_files::SideFiles;
use crate::formats::{input, model};
use crate::{Error, ErrorKind};
use foldhash::{HashMap, HashSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Each suggestion looks at every known name, so a file with very many problems stops getting them.
const MOST_SUGGESTIONS: usize = 50;
/// Known names are listed if none is near and there are at most this many.
const MOST_CHOICES: usize = 24;
/// Comparing two names takes time by the product of their lengths.
const MOST_COMPARED_CHARACTERS: usize = 100;

/// The position of each entry in a table such as `[materials]`.
pub type Names = HashMap<String, usize>;

#[derive(Default)]
pub struct ParseContext {
    folder: PathBuf,
    pub diagnostics: Vec<Diagnostic>,
    /// The files that the text names, whether or not they exist.
    pub files: Vec<PathBuf>,
    /// The files that an importer has made, which are not on disk.
    pub generated: HashSet<PathBuf>,
    pub grids: SideFiles,
    pub profiles: SideFiles,
    /// These two are filled before any table is read, since a name may be used above its entry.
    pub material_names: Names,
    pub texture_names: Names,
    /// The entries of `[materials]` that nothing names.
    pub unused_materials: Vec<String>,
}

impl ParseContext {
    pub fn new(scene_file: &Path) -> Self {
        Self { folder: scene_file.parent().unwrap_or(scene_file).to_owned(), ..Self::default() }
    }

    pub fn has_errors(&self) -> bool {
        !self.diagnostics.is_empty()
    }

    /// Reports something that breaks the rules of the format.
    pub fn report(&mut self, location: impl Into<Location>, message: impl Display) {
        self.report_error(location.into(), Error::malformed(message));
    }

    /// Reports an error that has a kind of its own.
    pub fn report_error(&mut self, location: Location, error: Error) {
        self.diagnostics.push(location.blame(error));
    }

    /// Reports the library's refusal of a value. What would be a caller's mistake makes a file malformed.
    pub fn report_value(&mut self, location: Location, error: Error) {
        match error.kind() {
            ErrorKind::Invalid => self.report(location, error),
            _ => self.report_error(location, error),
        }
    }

    /// Reports a problem, for a caller that has no value to give because of it.
    pub fn refuse<T>(&mut self, location: impl Into<Location>, message: impl Display) -> Option<T> {
        self.report(location, message);
        None
    }

    pub fn accept<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(diagnostic) => {
                self.diagnostics.push(diagnostic);
                None
            }
        }
    }

    pub fn accept_all<T>(&mut self, results: Vec<Result<T, Diagnostic>>) -> Vec<T> {
        results.into_iter().filter_map(|result| self.accept(result)).collect()
    }

    /// Reports a name that is not among those known, with the nearest one that is.
    pub fn unknown<'a>(
        &mut self,
        location: Location,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) {
        let message = self.about_unknown(what, name, &mut known.into_iter());
        self.report(location, message);
    }

    /// The position of a name among some `names`, which must have it.
    pub fn find(&mut self, location: Location, what: &str, name: &str, names: fn(&Self) -> &Names) -> Option<usize> {
        if let Some(&index) = names(self).get(name) {
            return Some(index);
        }
        let message = self.about_unknown(what, name, &mut names(self).keys().map(String::as_str));
        self.refuse(location, message)
    }

    fn about_unknown(&self, what: &str, name: &str, known: &mut dyn Iterator<Item = &str>) -> String {
        let mut message = format!("unknown {what} `{name}`");
        if self.diagnostics.len() < MOST_SUGGESTIONS {
            message += &suggestion(name, known.collect());
        }
        message
    }

    /// The path of a file that the scene names, which must exist.
    pub fn file(&mut self, location: Location, name: &str) -> Option<PathBuf> {
        let path = self.resolve(name);
        if self.generated.contains(&path) {
            return Some(path);
        }
        self.files.push(path.clone());
        let message = match input::zip_around(&path).filter(|_| model::is_model(&path)).unwrap_or(&path).metadata() {
            Ok(found) if found.is_file() => return Some(path),
            Ok(_) => format!("`{}` is not a file", path.display()),
            Err(error) => format!("cannot read `{}`: {error}", path.display()),
        };
        self.report_error(location, Error::of_kind(ErrorKind::Io, message));
        None
    }

    pub fn resolve(&self, name: &str) -> PathBuf {
        input::resolve(&self.folder, name)
    }
}

/// The end of a message about an unknown name. It may be empty.
fn suggestion(name: &str, mut known: Vec<&str>) -> String {
    known.sort_unstable();
    if let Some(nearest) = nearest(name, &known) {
        format!("; did you mean `{nearest}`?")
    } else if (1..=MOST_CHOICES).contains(&known.len()) {
        format!("; expected one of `{}`", known.join("`, `"))
    } else {
        String::new()
    }
}

/// The first of the closest names, if it is close enough to be what was meant.
fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name = comparable(name);
    let mut nearest = None;
    let mut fewest_edits = usize::MAX;
    for &candidate in known {
        let other = comparable(candidate);
        let edits = strsim::osa_distance(&name, &other);
        let is_misspelt = edits <= name.len().max(other.len()).div_ceil(3);
        let is_shortened = name.len().min(other.len()) >= 3 && (other.starts_with(&name) || name.starts_with(&other));
        if (is_misspelt || is_shortened) && edits < fewest_edits {
            nearest = Some(candidate);
            fewest_edits = edits;
        }
    }
    nearest
}

fn comparable(name: &str) -> String {
    name.to_lowercase().chars().take(MOST_COMPARED_CHARACTERS).collect()
}
