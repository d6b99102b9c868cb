//! The state of one reading: it collects problems and carries on, so that one run finds them all.

use super::source::{Place, Problem};
use crate::Error;
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Each suggestion looks at every known name, so a file with very many problems stops getting them.
const MOST_SUGGESTIONS: usize = 50;
/// Known names are listed if none is near and there are at most this many.
const MOST_CHOICES: usize = 24;

pub struct Reader {
    folder: PathBuf,
    pub problems: Vec<Problem>,
    /// The files that the text names, whether or not they exist.
    pub files: Vec<PathBuf>,
}

impl Reader {
    pub fn new(scene_file: &Path) -> Self {
        Self { folder: scene_file.parent().unwrap_or(scene_file).to_owned(), problems: Vec::new(), files: Vec::new() }
    }

    pub fn report(&mut self, place: impl Into<Place>, message: impl Display) {
        self.problems.push(place.into().blame(Error::new(message)));
    }

    /// Reports a problem, for a caller that has no value to give because of it.
    pub fn refuse<T>(&mut self, place: impl Into<Place>, message: impl Display) -> Option<T> {
        self.report(place, message);
        None
    }

    pub fn accept<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    pub fn accept_all<T>(&mut self, results: Vec<Result<T, Problem>>) -> Vec<T> {
        results.into_iter().filter_map(|result| self.accept(result)).collect()
    }

    /// Reports a name that is not among those known, with the nearest one that is.
    pub fn unknown<'a>(&mut self, place: Place, what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) {
        let mut message = format!("unknown {what} `{name}`");
        if self.problems.len() < MOST_SUGGESTIONS {
            let mut known: Vec<&str> = known.into_iter().collect();
            known.sort_unstable();
            if let Some(nearest) = nearest(name, &known) {
                message += &format!("; did you mean `{nearest}`?");
            } else if (1..=MOST_CHOICES).contains(&known.len()) {
                message += &format!("; expected one of `{}`", known.join("`, `"));
            }
        }
        self.report(place, message);
    }

    /// The path of a file that the scene names, which must exist.
    pub fn file(&mut self, place: Place, name: &str) -> Option<PathBuf> {
        let as_typed = self.folder.join(name);
        let from_windows = || Some(self.folder.join(name.replace('\\', "/"))).filter(|path| path.exists());
        let path = if as_typed.exists() { as_typed } else { from_windows().unwrap_or(as_typed) };
        self.files.push(path.clone());
        match path.metadata() {
            Ok(found) if found.is_file() => Some(path),
            Ok(_) => self.refuse(place, format!("`{}` is not a file", path.display())),
            Err(error) => self.refuse(place, format!("cannot read `{}`: {error}", path.display())),
        }
    }
}

/// The closest of some names, if it is close enough to be what was meant.
fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name: String = name.to_lowercase().chars().take(100).collect();
    let distance = |other: &str| {
        let other: String = other.to_lowercase().chars().take(100).collect();
        let edits = strsim::osa_distance(&name, &other);
        let is_shortened = name.len().min(other.len()) >= 3 && (other.starts_with(&name) || name.starts_with(&other));
        (edits <= name.len().max(other.len()).div_ceil(3) || is_shortened).then_some(edits)
    };
    known.iter().filter_map(|&other| Some((distance(other)?, other))).min().map(|(_, other)| other)
}
