//! The text of a scene file, and problems shown against it as a compiler would.

use super::diagnostic::{Diagnostic, Location};
use super::overrides::Override;
use crate::formats::Files;
use crate::formats::import::Origins;
use crate::formats::model::FORMAT_NAMES;
use crate::formats::output::has_extension;
use crate::{Error, ErrorKind, Result, limits};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Problems past this many are only counted.
const MOST_LISTED: usize = 1000;
/// Bytes shown on each side of a problem, where a program wrote a whole scene on one line.
const EXCERPT_REACH: usize = 400;

pub struct SceneText {
    path: PathBuf,
    text: String,
    /// If an importer wrote the text: where each of its lines came from.
    origins: Option<Origins>,
}

impl SceneText {
    pub fn empty(path: &Path) -> Self {
        Self { path: path.to_owned(), text: String::new(), origins: None }
    }

    pub fn imported(path: &Path, text: String, origins: Origins) -> Self {
        Self { path: path.to_owned(), text, origins: Some(origins) }
    }

    pub fn read(path: &Path, files: &Files) -> Result<Self> {
        let mut scene_text = Self::empty(path);
        let length = path.metadata().map_or(0, |file| file.len());
        if let Err(too_long) = limits::SCENE_FILE_BYTES.check(length) {
            return Err(scene_text.unknown_format().unwrap_or(too_long).in_file(path));
        }
        scene_text.text = String::from_utf8_lossy(&files.read_text(path)?).into_owned();
        let is_binary = scene_text.text.contains('\0');
        if is_binary && let Some(error) = scene_text.unknown_format() {
            return Err(error);
        }
        Ok(scene_text)
    }

    /// What to say of a file that cannot be parsed, unless its name claims that it is TOML.
    pub fn unknown_format(&self) -> Option<Error> {
        if has_extension(&self.path, "toml") {
            return None;
        }
        let message = format!("not a scene file (TOML, pbrt, Mitsuba) or a model in a known format ({FORMAT_NAMES})");
        Some(Error::unsupported(message).in_file(&self.path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Sorts diagnostics by location, and gives each its file, line and excerpt.
    pub fn explain(&self, mut diagnostics: Vec<Diagnostic>, overrides: &[Override]) -> Vec<Error> {
        diagnostics.sort_unstable();
        diagnostics.dedup();
        let unlisted = diagnostics.len().saturating_sub(MOST_LISTED);
        diagnostics.truncate(MOST_LISTED);
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', self.text.as_bytes()).collect();
        let mut errors = Vec::new();
        for Diagnostic { location, error } in diagnostics {
            errors.push(match location {
                Location::Text { start, end } => self.point_at(start..end, &line_ends, &error),
                Location::Override(index) => blame_override(&overrides[index], &error),
                Location::File => error.in_file(&self.path),
            });
        }
        if unlisted > 0 {
            errors.push(Error::malformed(format!("{unlisted} more errors")).in_file(&self.path));
        }
        errors
    }

    fn point_at(&self, span: Range<usize>, line_ends: &[usize], error: &Error) -> Error {
        let start = self.text.floor_char_boundary(span.start);
        let lines_before = line_ends.partition_point(|&end| end < start);
        let line_start = if lines_before == 0 { 0 } else { line_ends[lines_before - 1] + 1 };
        let line_end = line_ends.get(lines_before).copied().unwrap_or(self.text.len());
        let line = lines_before + 1;
        if let Some(origins) = &self.origins {
            // The reader never sees this text, so the key is all that tells which value is meant.
            let before =
                self.text[line_start..start].strip_suffix(" = ").filter(|_| error.kind() == ErrorKind::Malformed);
            let key = before.and_then(|text| text.rsplit(' ').next()).filter(|_| error.path().is_none());
            let message = key.map_or_else(|| error.to_string(), |key| format!("for our `{key}`, {error}"));
            return origins.blame(line, Error::of_kind(error.kind(), message));
        }

        let shown_start = self.text.floor_char_boundary(line_start.max(start.saturating_sub(EXCERPT_REACH)));
        let shown_end = self.text.floor_char_boundary(line_end.min(start + EXCERPT_REACH));
        let shown = self.text[shown_start..shown_end].trim_end_matches('\r');
        let marked_start = shown.floor_char_boundary(start - shown_start);
        let marked_end = shown.floor_char_boundary(span.end.max(start) - shown_start);

        let annotation = AnnotationKind::Primary.span(marked_start..marked_end);
        let snippet = Snippet::source(shown).line_start(line).annotation(annotation);
        let excerpt = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        // The error may name a model or an image, which stays in the message.
        Error::of_kind(error.kind(), error).in_file(&self.path).at_line(line).with_excerpt(excerpt)
    }
}

fn blame_override(change: &Override, error: &Error) -> Error {
    // A value that would make a file malformed came from the caller here.
    let kind =
        if error.kind() == ErrorKind::Malformed && error.path().is_none() { ErrorKind::Invalid } else { error.kind() };
    Error::of_kind(kind, format!("-D {change}: {error}"))
}
