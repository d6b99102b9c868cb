//! The text of a scene file, and problems shown against it as a compiler would.

use super::Override;
use crate::formats::Files;
use crate::{Error, Result, limits};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Problems past this many are only counted.
const MOST_LISTED: usize = 1000;

/// Where something was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// A range of bytes in the scene file.
    Text(usize, usize),
    /// The override with this index.
    Override(usize),
    /// Nowhere in particular.
    #[default]
    File,
}

impl Place {
    /// TOML's tree has room for a range only, so an override's values get one that no text can have.
    pub fn span_of_override(index: usize) -> Range<usize> {
        index..usize::MAX
    }

    pub fn blame(self, error: Error) -> Problem {
        Problem { place: self, error }
    }
}

impl From<Range<usize>> for Place {
    fn from(span: Range<usize>) -> Self {
        if span.end == usize::MAX { Self::Override(span.start) } else { Self::Text(span.start, span.end) }
    }
}

/// An error, and what in the scene file led to it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    place: Place,
    error: Error,
}

pub struct Source {
    path: PathBuf,
    text: String,
}

impl Source {
    pub fn empty(path: &Path) -> Self {
        Self { path: path.to_owned(), text: String::new() }
    }

    pub fn read(path: &Path, files: &Files) -> Result<Self> {
        let size = limits::SCENE_FILE_BYTES.check(path.metadata().map_or(0, |file| file.len()));
        let mut source = Self::empty(path);
        size.map_err(|error| source.doubt_format().unwrap_or(error).in_file(path))?;
        source.text = String::from_utf8_lossy(&files.read_text(path)?).into_owned();
        let is_binary = source.text.contains('\0');
        source.doubt_format().filter(|_| is_binary).map_or(Ok(source), Err)
    }

    /// What to say of a file that cannot be parsed, unless its name claims that it is TOML.
    pub fn doubt_format(&self) -> Option<Error> {
        let is_toml = self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        let message = "not a scene file (TOML) or a model in a known format (OBJ, glTF, GLB, PLY, STL)";
        (!is_toml).then(|| Error::file(&self.path, message))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Sorts problems by place, and gives each its file, line and excerpt.
    pub fn explain(&self, mut problems: Vec<Problem>, overrides: &[Override]) -> Vec<Error> {
        problems.sort();
        problems.dedup();
        let unlisted = problems.len().saturating_sub(MOST_LISTED);
        problems.truncate(MOST_LISTED);
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', self.text.as_bytes()).collect();
        let explained = problems.into_iter().map(|Problem { place, error }| match place {
            Place::Text(start, end) => self.point_at(start..end, &line_ends, &error),
            Place::Override(index) => Error::new(format!("-D {}: {error}", overrides[index])),
            Place::File => error.in_file(&self.path),
        });
        explained.chain((unlisted > 0).then(|| Error::file(&self.path, format!("{unlisted} more errors")))).collect()
    }

    fn point_at(&self, span: Range<usize>, line_ends: &[usize], error: &Error) -> Error {
        /// Bytes shown on each side, where a program wrote a whole scene on one line.
        const CONTEXT: usize = 400;
        let at = self.text.floor_char_boundary(span.start);
        let line = line_ends.partition_point(|&end| end < at);
        let line_start = line.checked_sub(1).map_or(0, |before| line_ends[before] + 1);
        let line_end = line_ends.get(line).copied().unwrap_or(self.text.len());
        let start = self.text.floor_char_boundary(line_start.max(at.saturating_sub(CONTEXT)));
        let shown = self.text[start..self.text.floor_char_boundary(line_end.min(at + CONTEXT))].trim_end_matches('\r');
        let [from, to] = [at, span.end.max(at)].map(|offset| shown.floor_char_boundary(offset - start));
        let snippet = Snippet::source(shown).line_start(line + 1).annotation(AnnotationKind::Primary.span(from..to));
        let excerpt = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        Error::file(&self.path, error).at_line(line + 1).with_excerpt(excerpt)
    }
}
