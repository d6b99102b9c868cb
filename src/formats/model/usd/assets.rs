//! The layers and images that a stage names.
//!
//! The stage knows each by an id, which is its path and then `#NUMBER.usd`. So it tells text from binary by content,
//! and never opens a package or a file by itself.

use super::layer_text::checked_layer;
use super::package::{Package, is_layer, is_package, normalized};
use crate::formats::Files;
use crate::formats::model::access::FileUse;
use crate::formats::model::errors::{in_context, quoted};
use crate::formats::model::resolver::FileResolver;
use crate::picture::Bitmap;
use crate::{Error, Result, limits};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub struct Assets<'a> {
    pub model: &'a Path,
    pub files: &'a Files,
    resolver: FileResolver<'a>,
    by_id: HashMap<String, Asset>,
    /// So that all spellings of a path share one id.
    ids: HashMap<(String, bool), String>,
    packages: HashMap<String, Arc<Package>>,
    unpacked_bytes: AtomicU64,
    missing_layers: BTreeSet<Error>,
    /// Why a layer that is there could not be read.
    failure: Option<Error>,
}

struct Asset {
    source: Result<Source>,
    /// Only these are handed to the stage, since images may come from more folders than layers may.
    is_layer: bool,
}

#[derive(Clone)]
struct Source {
    /// For an entry of a package, it goes on below the package's.
    path: PathBuf,
    entry: Option<(Arc<Package>, usize)>,
}

impl Source {
    /// The same for all paths to one file.
    fn key(&self) -> String {
        let real = self.path.canonicalize().ok().filter(|_| self.entry.is_none());
        normalized(&real.as_ref().unwrap_or(&self.path).to_string_lossy())
    }
}

/// Some text, with each id in it cut back to its path.
pub fn with_paths(text: &str) -> String {
    let mut pieces = text.split('#');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.trim_start_matches(|letter: char| letter.is_ascii_digit()).strip_prefix(".usd") {
            Some(rest) => plain.push_str(rest),
            None => plain.extend(["#", piece]),
        }
    }
    plain
}

impl<'a> Assets<'a> {
    pub fn new(model: &'a Path, files: &'a Files) -> Self {
        Self {
            model,
            files,
            resolver: FileResolver::new(model, files),
            by_id: HashMap::new(),
            ids: HashMap::new(),
            packages: HashMap::new(),
            unpacked_bytes: AtomicU64::new(0),
            missing_layers: BTreeSet::new(),
            failure: None,
        }
    }

    /// The id of the model's own layer.
    pub fn root_layer(&mut self) -> Result<String> {
        let source = self.entered(Source { path: self.model.to_owned(), entry: None }, None)?;
        Ok(self.register("", Asset { source: Ok(source), is_layer: true }))
    }

    /// The id of what a layer names, even if that is missing.
    pub fn identify(&mut self, name: &str, named_by: Option<&str>) -> String {
        if self.by_id.contains_key(name) {
            return name.to_owned();
        }
        let named_by = named_by.and_then(|id| self.by_id.get(id)?.source.clone().ok());
        let named_by = named_by.unwrap_or_else(|| Source { path: self.model.to_owned(), entry: None });
        // `a.usdz[b.png]` is an entry of a package.
        let (outer, inner) = match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
            Some((outer, inner)) if is_package(outer) => (outer, Some(inner)),
            _ => (name, None),
        };
        let source = self.find(outer, &named_by).and_then(|source| self.entered(source, inner));
        self.register(name, Asset { source, is_layer: is_layer(inner.unwrap_or(outer)) })
    }

    fn find(&self, name: &str, named_by: &Source) -> Result<Source> {
        let Some((package, entry)) = &named_by.entry else {
            let wanted_as = if is_layer(name) { FileUse::Data } else { FileUse::Image };
            return Ok(Source {
                path: self.resolver.resolve(name.as_bytes(), &named_by.path, wanted_as)?,
                entry: None,
            });
        };
        let levels = package.names[*entry].split('/').count();
        let package_path = named_by.path.ancestors().nth(levels).unwrap_or(self.model);
        Ok(entry_of(package_path, package, package.find(name, *entry)?))
    }

    /// For a package, the entry of some name or else its root layer. Any other file stays as it is.
    fn entered(&mut self, source: Source, name: Option<&str>) -> Result<Source> {
        if !is_package(&source.path.to_string_lossy()) {
            return Ok(source);
        }
        // A package can be made to hold itself.
        let nesting = source.path.iter().filter(|part| is_package(&part.to_string_lossy())).count();
        limits::INCLUDE_DEPTH.check(nesting as u64)?;
        let key = source.key();
        if !self.packages.contains_key(&key) {
            let package = Package::open(self.read(&source)?).map_err(|error| error.in_file(&source.path))?;
            self.packages.insert(key.clone(), Arc::new(package));
        }
        let package = &self.packages[&key];
        let root = package.first_layer()?;
        Ok(entry_of(&source.path, package, name.map_or(Ok(root), |name| package.find(name, root))?))
    }

    fn register(&mut self, name: &str, asset: Asset) -> String {
        let (key, shown) = match &asset.source {
            Ok(source) => (source.key(), source.path.to_string_lossy().into_owned()),
            Err(error) => (error.to_string(), name.to_owned()),
        };
        let new_id = format!("{shown}#{}.usd", self.by_id.len());
        let id = self.ids.entry((key, asset.is_layer)).or_insert(new_id).clone();
        self.by_id.entry(id.clone()).or_insert(asset);
        id
    }

    /// Whether the stage is to take an asset as found. An image always is, so that `image` can say what is wrong.
    pub fn resolves(&mut self, id: &str) -> bool {
        match self.by_id.get(id) {
            Some(Asset { source: Err(error), is_layer: true }) => {
                self.missing_layers.insert(in_context("a layer is left out", error));
                false
            }
            asset => asset.is_some(),
        }
    }

    /// The bytes of a layer.
    pub fn layer(&mut self, id: &str) -> Option<Vec<u8>> {
        let Asset { source: Ok(source), is_layer: true } = self.by_id.get(id)? else {
            let path = PathBuf::from(with_paths(id));
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            self.missing_layers.insert(Error::unsupported(format!("{} is left out, as it is not USD", quoted(name))));
            return Some(b"#usda 1.0\n".to_vec());
        };
        let bytes = self.read(source).and_then(checked_layer).map_err(|error| error.in_file(&source.path));
        bytes.map_err(|error| self.failure.get_or_insert(error)).ok()
    }

    pub fn image(&self, id: &str) -> Result<Arc<Bitmap>> {
        let asset = self.by_id.get(id).ok_or_else(|| Error::malformed("it names no file"))?;
        let source = asset.source.as_ref().map_err(Error::clone)?;
        match source.entry {
            Some(_) => self.files.embedded_image(&self.read(source)?, &source.path),
            None => self.files.image(&source.path),
        }
    }

    fn read(&self, source: &Source) -> Result<Vec<u8>> {
        let Some((package, entry)) = &source.entry else { return self.files.read(&source.path) };
        limits::UNPACKED_BYTES.check(self.unpacked_bytes.load(Ordering::Relaxed))?;
        let bytes = package.read(*entry)?;
        self.unpacked_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(bytes)
    }

    pub fn missing_layers(&self) -> impl Iterator<Item = Error> {
        self.missing_layers.iter().cloned()
    }

    pub fn take_failure(&mut self) -> Option<Error> {
        self.failure.take()
    }
}

fn entry_of(package_path: &Path, package: &Arc<Package>, entry: usize) -> Source {
    Source { path: package_path.join(&package.names[entry]), entry: Some((Arc::clone(package), entry)) }
}
