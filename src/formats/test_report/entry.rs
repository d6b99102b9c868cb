//! The outcome of each scene's test.

use super::pictures::Pictures;
use serde::Serialize;

/// How a scene's test ended. Reports list scenes in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The picture changed, or has no reference.
    Failed,
    /// The test could not be run.
    Error,
    /// A new reference was stored.
    Updated,
    /// The picture is as it was.
    Passed,
}

impl Status {
    pub(super) const ALL: [Self; 4] = [Self::Failed, Self::Error, Self::Updated, Self::Passed];

    /// A word for it, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Error => "error",
            Self::Updated => "updated",
            Self::Passed => "passed",
        }
    }
}

/// One scene's test.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    /// The scene file's name without `.toml`.
    pub name: String,
    /// How it ended.
    pub status: Status,
    /// Why, in a sentence.
    pub summary: String,
    /// Further figures, each with its label.
    #[serde(skip)]
    pub facts: Vec<(&'static str, String)>,
    /// The decimal logarithm of a bound on the chance that noise alone gives such a difference.
    pub log10_chance: Option<f64>,
    /// Wall time.
    pub seconds: f64,
    /// What the page shows.
    #[serde(skip)]
    pub pictures: Option<Pictures>,
    /// For a failure, a shell command that stores the result as the reference. It is the caller's to fill in.
    pub accept: Option<String>,
}

/// Such as `1 failed, 11 passed`.
pub fn tally(entries: &[Entry]) -> String {
    let mut phrases = Vec::new();
    for status in Status::ALL {
        match count(entries, status) {
            0 => {}
            count @ 2.. if status == Status::Error => phrases.push(format!("{count} errors")),
            count => phrases.push(format!("{count} {}", status.name())),
        }
    }
    phrases.join(", ")
}

pub(super) fn count(entries: &[Entry], status: Status) -> usize {
    entries.iter().filter(|entry| entry.status == status).count()
}
