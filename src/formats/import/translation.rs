//! What an importer gives: a scene file of ours, and the files that go with it.

use super::sources::Source;
use super::value::{Paths, Table, Value};
use crate::{Error, Result, limits};
use std::path::PathBuf;

/// A table, and where its contents were written.
pub(super) struct Entry {
    pub table: Table,
    pub source: Source,
}

/// One table of the file, under a heading such as `[materials.gold]`.
pub(super) struct Section {
    pub heading: String,
    pub entry: Entry,
    /// Lists of inline tables, each under its key.
    pub lists: Vec<(&'static str, Vec<Entry>)>,
}

/// A scene of pbrt's or Mitsuba's, in our own format.
pub struct Translation {
    pub(super) sections: Vec<Section>,
    pub(super) generated: Vec<(String, Vec<u8>)>,
    pub(super) paths: Vec<PathBuf>,
}

/// Where each line of a translation came from.
pub struct Origins {
    paths: Vec<PathBuf>,
    lines: Vec<Source>,
}

impl Origins {
    /// Gives an error the place that a line, counted from 1, came from.
    pub fn blame(&self, line: usize, error: Error) -> Error {
        self.lines.get(line.wrapping_sub(1)).copied().unwrap_or_default().blame(error, &self.paths)
    }
}

impl Translation {
    /// The text of the scene file. It looks for the generated files in `folder`. `path_of` gives its name for each other
    /// file, from one that is absolute or relative to the folder of the imported scene.
    pub fn to_toml(&self, folder: &str, path_of: &dyn Fn(&str) -> Result<String>) -> Result<(String, Origins)> {
        let mut writer = Writer { text: String::new(), lines: Vec::new(), paths: Paths { folder, of_file: path_of } };
        for section in &self.sections {
            writer.section(section)?;
            limits::SCENE_FILE_BYTES.check(writer.text.len() as u64).map_err(|error| error.in_file(&self.paths[0]))?;
        }
        Ok((writer.text, Origins { paths: self.paths.clone(), lines: writer.lines }))
    }

    /// The name and the contents of each file that holds meshes, curves, grids or copies from within the scene's text.
    pub fn into_generated(self) -> Vec<(String, Vec<u8>)> {
        self.generated
    }
}

struct Writer<'a> {
    text: String,
    lines: Vec<Source>,
    paths: Paths<'a>,
}

impl Writer<'_> {
    fn section(&mut self, Section { heading, entry: Entry { table, source }, lists }: &Section) -> Result<()> {
        if !self.lines.is_empty() {
            self.line("", None, "", *source)?;
        }
        self.line(heading, None, "", *source)?;
        for (key, value) in table.entries() {
            self.line(&format!("{key} = "), Some(value), "", *source)?;
        }
        for (key, entries) in lists.iter().filter(|(_, entries)| !entries.is_empty()) {
            self.line(key, None, " = [", *source)?;
            for Entry { table, source } in entries {
                self.line("  ", Some(&table.clone().into()), ",", *source)?;
            }
            self.line("]", None, "", *source)?;
        }
        Ok(())
    }

    fn line(&mut self, before: &str, value: Option<&Value>, after: &str, source: Source) -> Result<()> {
        self.text += before;
        value.map_or(Ok(()), |value| value.write(&mut self.text, &self.paths))?;
        self.text += after;
        self.text.push('\n');
        self.lines.push(source);
        Ok(())
    }
}
