//! Errors, and the places in a scene file that led to them.

use crate::Error;
use std::ops::Range;

/// Where something was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    /// A range of bytes in the scene file.
    Text { start: usize, end: usize },
    /// The override with this index.
    Override(usize),
    /// Nowhere in particular.
    #[default]
    File,
}

impl Location {
    /// TOML's tree has room for a range only, so an override's values get one that no text can have.
    pub fn span_of_override(index: usize) -> Range<usize> {
        index..usize::MAX
    }

    pub fn blame(self, error: Error) -> Diagnostic {
        Diagnostic { location: self, error }
    }
}

impl From<Range<usize>> for Location {
    fn from(span: Range<usize>) -> Self {
        if span.end == usize::MAX {
            Self::Override(span.start)
        } else {
            Self::Text { start: span.start, end: span.end }
        }
    }
}

/// An error, and what in the scene file led to it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub location: Location,
    pub error: Error,
}
