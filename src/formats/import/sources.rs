//! The files of a scene that is imported, and places in them.

use crate::formats::Files;
use crate::{Error, Result, limits};
use foldhash::{HashMap, HashSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A line of one of the scene's files. The default is the first file as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Source {
    file: u32,
    /// Counted from 1.
    pub line: u32,
}

impl Source {
    #[must_use]
    pub fn at_line(self, line: usize) -> Self {
        Self { line: line as u32, ..self }
    }

    /// Gives an error this place. One that has a place of its own keeps that in its message.
    pub(super) fn blame(self, error: Error, paths: &[PathBuf]) -> Error {
        let error = Error::of_kind(error.kind(), error).in_file(&paths[self.file as usize]);
        if self.line == 0 { error } else { error.at_line(self.line as usize) }
    }
}

/// A file that is being read.
pub struct SourceText {
    pub bytes: Vec<u8>,
    /// The file as a whole.
    pub source: Source,
}

pub struct Sources<'a> {
    pub files: &'a Files,
    pub(super) paths: Vec<PathBuf>,
    /// By canonical path.
    numbers: HashMap<PathBuf, u32>,
    /// The files that are being read, from the first to the innermost.
    open: Vec<u32>,
    repeats: u64,
    repeated_bytes: u64,
    warned: HashSet<String>,
}

impl<'a> Sources<'a> {
    pub fn new(path: &Path, files: &'a Files) -> Self {
        Self {
            files,
            paths: vec![path.to_owned()],
            numbers: path.canonicalize().into_iter().map(|canonical| (canonical, 0)).collect(),
            open: Vec::new(),
            repeats: 0,
            repeated_bytes: 0,
            warned: HashSet::default(),
        }
    }

    /// The path of a file that is named from the folder of the first. Backslashes count as separators if only that
    /// finds a file.
    pub fn resolve(&self, name: &str) -> PathBuf {
        crate::formats::input::resolve(self.paths[0].parent().unwrap_or(Path::new("")), name)
    }

    pub fn open_first(&mut self) -> Result<SourceText> {
        self.open.push(0);
        Ok(SourceText { bytes: self.files.read_text(&self.paths[0])?, source: Source::default() })
    }

    /// Reads a file that another includes. It counts as open until [`Self::close`].
    pub fn open(&mut self, name: &str, mention: Source) -> Result<SourceText> {
        self.include(self.resolve(name)).map_err(|error| self.blame(mention, error))
    }

    fn include(&mut self, path: PathBuf) -> Result<SourceText> {
        self.files.note(path.clone());
        let canonical = path.canonicalize().map_err(|error| Error::io(&path, error))?;
        let next = self.paths.len() as u32;
        let file = *self.numbers.entry(canonical).or_insert(next);
        if self.open.contains(&file) {
            return Err(Error::malformed(format!("`{}` includes itself", path.display())));
        }
        limits::INCLUDE_DEPTH.check(self.open.len() as u64)?;
        let bytes = self.files.read_text(&path)?;
        if file == next {
            self.paths.push(path);
        } else {
            self.repeats += 1;
            self.repeated_bytes += bytes.len() as u64;
            limits::REPEATED_INCLUDES.check(self.repeats)?;
            limits::REPEATED_BYTES.check(self.repeated_bytes)?;
        }
        self.open.push(file);
        Ok(SourceText { bytes, source: Source { file, line: 0 } })
    }

    pub fn close(&mut self) {
        self.open.pop();
    }

    pub fn blame(&self, source: Source, error: Error) -> Error {
        source.blame(error, &self.paths)
    }

    /// The error for something that breaks the rules of its format.
    pub fn malformed(&self, source: Source, message: impl Display) -> Error {
        self.blame(source, Error::malformed(message))
    }

    /// Names something that we cannot render, and what takes its place. Each message is given once, at its first place.
    pub fn warn(&mut self, source: Source, message: impl Display) {
        let message = message.to_string();
        if !self.warned.contains(&message) {
            self.files.warn(self.blame(source, Error::unsupported(&message)));
            self.warned.insert(message);
        }
    }
}
