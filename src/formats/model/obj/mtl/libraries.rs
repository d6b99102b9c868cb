//! Finds and reads the libraries that an OBJ file names, and looks materials up in them.

use super::material::MtlMaterial;
use super::parse::parse_library;
use crate::formats::Files;
use crate::formats::model::access::FileUse;
use crate::formats::model::errors::{in_context, quoted};
use crate::formats::model::obj::layout::ObjLayout;
use crate::formats::model::resolver::FileResolver;
use crate::formats::model::text::LineCounter;
use crate::formats::model::unicode::{canonical_name, with_plain_spaces};
use crate::{Error, Result};
use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// A warning lists no more names than this.
const MOST_NAMES_SHOWN: usize = 10;

pub struct MtlLibraries<'a> {
    model: &'a Path,
    resolver: &'a FileResolver<'a>,
    files: &'a Files,
    paths_read: HashSet<PathBuf>,
    /// By their canonical names.
    materials: HashMap<Vec<u8>, MtlMaterial>,
    is_one_missing: bool,
}

impl<'a> MtlLibraries<'a> {
    /// A library that cannot be read gives a warning.
    pub fn read(model: &'a Path, layout: &ObjLayout, resolver: &'a FileResolver, files: &'a Files) -> Self {
        let mut libraries = Self {
            model,
            resolver,
            files,
            paths_read: HashSet::default(),
            materials: HashMap::default(),
            is_one_missing: false,
        };
        let mut seen = HashSet::default();
        let mut lines = LineCounter::new(layout.text);
        for statement in &layout.libraries {
            let names = statement.name();
            if !names.is_empty() && seen.insert(names) {
                libraries.read_mtllib(names, lines.line_at(statement.offset));
            }
        }
        let has_read_all = !libraries.is_one_missing && !libraries.paths_read.is_empty();
        if !has_read_all && libraries.materials.is_empty() {
            libraries.read_namesake();
        }
        libraries
    }

    fn read_mtllib(&mut self, names: &[u8], line: usize) {
        for found in self.resolve(names) {
            if let Err(error) = found.and_then(|path| self.read_file(&path)) {
                let warning = in_context("plain materials stand in for a library", &error);
                self.files.warn(warning.in_file(self.model).at_line(line));
                self.files.note(self.resolver.expected_path(names, self.model));
                self.is_one_missing = true;
            }
        }
    }

    /// A model and its library are often renamed together, with the old name left inside.
    fn read_namesake(&mut self) {
        let namesake = self.model.with_extension("mtl");
        if self.files.length(&namesake).is_some()
            && let Err(error) =
                self.resolver.check(&namesake, self.model, FileUse::Data).and_then(|()| self.read_file(&namesake))
        {
            self.files.warn(error.in_file(self.model));
        }
    }

    /// The files of one `mtllib` statement, which has one name with spaces or several names.
    fn resolve(&self, names: &[u8]) -> Vec<Result<PathBuf>> {
        let resolve = |name: &[u8]| self.resolver.resolve(name, self.model, FileUse::Data);
        let as_one_name = resolve(names);
        if as_one_name.is_ok() {
            return vec![as_one_name];
        }
        let words = names.fields().take_while(|word| !word.starts_with(b"#"));
        let as_several: Vec<_> = words.map(resolve).collect();
        if as_several.iter().any(Result::is_ok) { as_several } else { vec![as_one_name] }
    }

    fn read_file(&mut self, path: &Path) -> Result<()> {
        if !self.paths_read.insert(path.to_owned()) {
            return Ok(());
        }
        let text = with_plain_spaces(self.files.read_text(path)?);
        let materials = parse_library(&text, path, self.files)?;
        self.note_images(&materials, path);
        for material in materials {
            // The format gives a name to the first library that has it.
            self.materials.entry(canonical_name(&material.name)).or_insert(material);
        }
        Ok(())
    }

    /// Notes every image that a library names, used or not, so that no output takes the place of one.
    fn note_images(&self, materials: &[MtlMaterial], library: &Path) {
        let mut seen = HashSet::default();
        for map in materials.iter().flat_map(|material| &material.maps) {
            if seen.insert(&map.file[..]) {
                self.files.note(self.resolver.expected_path(&map.file, library));
            }
        }
    }

    /// The material of a name, which may have a comment after it.
    pub fn get(&self, name: &[u8]) -> Option<&MtlMaterial> {
        let before_comment = name.split_str(" #").next().unwrap_or(name).trim_ascii_end();
        let get = |name: &[u8]| self.materials.get(&canonical_name(name));
        get(name).or_else(|| get(before_comment))
    }

    /// Warns of the names that have no material, unless a missing library accounts for them.
    pub fn warn_of_undefined(&self, names: &[&[u8]]) {
        // Blender writes the last two for faces that have no material.
        let is_placeholder = |name: &[u8]| matches!(name, b"" | b"(null)" | b"None");
        let undefined: Vec<_> = names.iter().filter(|name| !is_placeholder(name) && self.get(name).is_none()).collect();
        if undefined.is_empty() || self.is_one_missing {
            return;
        }
        let shown: Vec<String> = undefined.iter().take(MOST_NAMES_SHOWN).map(|name| quoted(name)).collect();
        let mut list = shown.join(", ");
        if undefined.len() > shown.len() {
            list += &format!(" and {} more", undefined.len() - shown.len());
        }
        let warning = Error::malformed(format!("a plain material stands in for {list}, which no library defines"));
        self.files.warn(warning.in_file(self.model));
    }
}
