//! The one error type. Warnings use it too, so that `--strict` can raise them as they are.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong, for programs that handle some errors and report the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value that the caller gave cannot be used: a NaN, an index out of range, a crop outside the picture.
    Invalid,
    /// A file breaks the rules of its format, or is damaged.
    Malformed,
    /// A file is sound, but uses something that this release does not read.
    Unsupported,
    /// A file could not be found, read or written.
    Io,
    /// Input is over one of the [`limits`](crate::limits), or needs more memory than the machine has.
    Limit,
    /// Things that must agree do not, such as a checkpoint and its scene, or an output and an input of one name.
    Conflict,
    /// Something outside the library is missing or has failed, such as the denoiser.
    Unavailable,
    /// Made by [`Error::new`] or [`Error::file`], for the caller's own problems.
    Other,
}

/// A problem, with the file and line that caused it where there is one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Error {
    file: Option<PathBuf>,
    line: Option<usize>,
    message: String,
    excerpt: Option<String>,
    kind: ErrorKind,
}

impl Error {
    /// A problem of no particular kind, with no place yet.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::of_kind(ErrorKind::Other, message)
    }

    /// A problem of no particular kind with a file as a whole.
    pub fn file(path: impl AsRef<Path>, message: impl fmt::Display) -> Self {
        Self::new(message).in_file(path)
    }

    /// A problem with no place yet.
    pub fn of_kind(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { file: None, line: None, message: message.to_string(), excerpt: None, kind }
    }

    /// An [`ErrorKind::Invalid`].
    pub fn invalid(message: impl fmt::Display) -> Self {
        Self::of_kind(ErrorKind::Invalid, message)
    }

    /// An [`ErrorKind::Malformed`].
    pub fn malformed(message: impl fmt::Display) -> Self {
        Self::of_kind(ErrorKind::Malformed, message)
    }

    /// An [`ErrorKind::Unsupported`].
    pub fn unsupported(message: impl fmt::Display) -> Self {
        Self::of_kind(ErrorKind::Unsupported, message)
    }

    /// An [`ErrorKind::Conflict`].
    pub fn conflict(message: impl fmt::Display) -> Self {
        Self::of_kind(ErrorKind::Conflict, message)
    }

    /// An [`ErrorKind::Io`], with the file that could not be found, read or written.
    pub fn io(path: impl AsRef<Path>, cause: impl fmt::Display) -> Self {
        Self::of_kind(ErrorKind::Io, cause).in_file(path)
    }

    /// Names the file, unless a more specific one is named already.
    #[must_use]
    pub fn in_file(mut self, path: impl AsRef<Path>) -> Self {
        self.file.get_or_insert_with(|| path.as_ref().to_owned());
        self
    }

    /// Names the line, counted from 1.
    #[must_use]
    pub fn at_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }

    /// Adds lines to show below the message, such as the source with a caret.
    #[must_use]
    pub fn with_excerpt(mut self, excerpt: String) -> Self {
        self.excerpt = Some(excerpt);
        self
    }

    /// Rewords the message, such as to say what it is about. The kind and the place stay.
    #[must_use]
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.message = reword(&self.message);
        self
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What went wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file at fault.
    pub fn path(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)?;
        if let Some(excerpt) = &self.excerpt {
            write!(f, "\n{excerpt}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
