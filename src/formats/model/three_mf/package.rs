//! Finding the parts of a 3MF package.

use super::attributes::{local_name, text};
use crate::formats::Files;
use crate::formats::model::access::FileUse;
use crate::formats::model::resolver::FileResolver;
use crate::formats::model::text::decode;
use crate::formats::xml_reader::{Elements, Node};
use crate::{Error, Result};
use percent_encoding::percent_decode_str;
use std::path::{Path, PathBuf};

/// Where nearly all programs put the model.
const USUAL_ROOT_PART: &str = "/3D/3dmodel.model";

pub struct Package<'a> {
    /// They are those within the zip.
    pub files: &'a Files,
    /// A file at the top of the package, from where all names start.
    top_file: &'a Path,
    resolver: FileResolver<'a>,
}

impl<'a> Package<'a> {
    pub fn new(top_file: &'a Path, files: &'a Files) -> Self {
        Self { files, top_file, resolver: FileResolver::new(top_file, files) }
    }

    /// The name of a part is a URI, whose letter case does not count.
    pub fn find(&self, name: &str) -> Result<PathBuf> {
        let resolve = |name: &[u8]| self.resolver.resolve(name, self.top_file, FileUse::Data);
        resolve(name.as_bytes()).or_else(|_| resolve(&Vec::from_iter(percent_decode_str(name))))
    }

    /// The part that has the build.
    pub fn root_part(&self) -> Result<PathBuf> {
        let named = match self.find("/_rels/.rels") {
            Ok(relationships) => self.read_xml(&relationships, model_target)?,
            Err(_) => None,
        };
        let found = self.find(named.as_deref().unwrap_or(USUAL_ROOT_PART));
        found.map_err(|error| Error::malformed(format!("the archive has no 3MF model: {error}")))
    }

    /// Hands a part's root element to `read`, and gives any error its line.
    pub fn read_xml<T>(&self, path: &Path, read: impl FnOnce(&mut Elements, &Node) -> Result<T>) -> Result<T> {
        let bytes = self.files.read_text(path)?;
        let text = decode(&bytes);
        let mut elements = Elements::new(&text);
        let root = elements.root().and_then(|root| root.ok_or_else(|| Error::malformed("there is no XML")));
        root.and_then(|root| read(&mut elements, &root)).map_err(|error| error.in_file(path).at_line(elements.line))
    }
}

fn model_target(elements: &mut Elements, relationships: &Node) -> Result<Option<String>> {
    while let Some(child) = elements.next_child(relationships)? {
        let is_to_model = child.attribute("Type").is_some_and(|kind| kind.ends_with("/3dmodel"));
        if local_name(child.tag) == "Relationship" && is_to_model {
            return Ok(Some(text(&child, "Target")?.to_owned()));
        }
    }
    Ok(None)
}
