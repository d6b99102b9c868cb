//! A glTF file's JSON and buffers.
//!
//! Only the gltf crate's JSON types are used. Its validation and its readers panic on bad indices, and refuse files
//! for faults in parts that a still picture does not need; here each reference is checked when it is followed.

use super::extensions::meshopt_extension;
use super::parse::{ParsedJson, parse_json};
use crate::formats::Files;
use crate::formats::files::decode_text;
use crate::formats::model::access::FileUse;
use crate::formats::model::errors::{in_context, out_of_memory, quoted};
use crate::formats::model::resolver::FileResolver;
use crate::math::parallel;
use crate::{Error, Result};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use glam::DAffine3;
use gltf::json::root::Get;
use gltf::json::{self, Index, Root};
use percent_encoding::percent_decode_str;
use std::borrow::Cow;
use std::path::{Path, PathBuf};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub struct GltfDocument<'a> {
    pub root: Root,
    pub path: &'a Path,
    pub files: &'a Files,
    local_transforms: Vec<DAffine3>,
    buffers: Vec<Cow<'a, [u8]>>,
    resolver: FileResolver<'a>,
}

/// What a URI leads to.
pub enum UriTarget {
    Data(Vec<u8>),
    File(PathBuf),
}

impl<'a> GltfDocument<'a> {
    /// Parses the JSON, and reads the buffers that it names.
    pub fn open(json: Vec<u8>, binary_chunk: Option<&'a [u8]>, path: &'a Path, files: &'a Files) -> Result<Self> {
        let ParsedJson { mut root, local_transforms } = parse_json(&decode_text(json).map_err(out_of_memory)?)?;
        if root.nodes.is_empty() && root.scenes.is_empty() {
            root.nodes = node_for_each_mesh(&root);
        }
        let resolver = FileResolver::new(path, files);
        let mut document = Self { root, path, files, local_transforms, buffers: Vec::new(), resolver };
        document.note_named_files();
        document.buffers = document.read_buffers(binary_chunk)?;
        Ok(document)
    }

    /// Notes every image file, used or not, and every buffer that is not read, so that no output takes the place of one.
    fn note_named_files(&self) {
        let images = self.root.images.iter().map(|image| &image.uri);
        let fallbacks = self.root.buffers.iter().filter(|buffer| is_needless_fallback(buffer));
        for uri in images.chain(fallbacks.map(|buffer| &buffer.uri)) {
            if let Some(uri) = uri
                && !uri.starts_with("data:")
            {
                self.files.note(self.resolver.expected_path(&percent_decoded(uri), self.path));
            }
        }
    }

    /// The first buffer that has no URI is GLB's binary chunk.
    fn read_buffers(&self, mut binary_chunk: Option<&'a [u8]>) -> Result<Vec<Cow<'a, [u8]>>> {
        let read = |buffer: &json::Buffer| {
            if is_needless_fallback(buffer) { Some(Ok(Vec::new())) } else { Some(self.read_uri(buffer.uri.as_ref()?)) }
        };
        let mut buffers = Vec::new();
        for (index, bytes) in parallel::map_slice(&self.root.buffers, 1, read).into_iter().enumerate() {
            buffers.push(match bytes {
                Some(Ok(bytes)) => bytes.into(),
                Some(Err(error)) => return Err(in_context(&format!("buffer {index}"), &error)),
                None => binary_chunk.take().unwrap_or_default().into(),
            });
        }
        Ok(buffers)
    }

    fn read_uri(&self, uri: &str) -> Result<Vec<u8>> {
        match self.resolve(uri, FileUse::Data)? {
            UriTarget::Data(bytes) => Ok(bytes),
            UriTarget::File(path) => self.files.read(&path),
        }
    }

    /// Follows a reference.
    pub fn get<T>(&self, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| missing_object(std::any::type_name::<T>(), index.value()))
    }

    /// From a node to its parent.
    pub fn local_transform(&self, node: Index<json::Node>) -> DAffine3 {
        self.local_transforms.get(node.value()).copied().unwrap_or_default()
    }

    /// The bytes of a buffer view.
    pub fn view_bytes(&self, index: Index<json::buffer::View>) -> Result<&[u8]> {
        let view = self.get(index)?;
        let offset = view.byte_offset.unwrap_or_default().0;
        let bytes = self.buffer_bytes(view.buffer, offset, view.byte_length.0);
        bytes.ok_or_else(|| Error::malformed(format!("buffer view {index} does not lie within buffer {}", view.buffer)))
    }

    /// Some bytes of a buffer, if they lie within it.
    pub fn buffer_bytes(&self, buffer: Index<json::Buffer>, offset: u64, length: u64) -> Option<&[u8]> {
        byte_range(self.buffers.get(buffer.value())?, offset, length)
    }

    /// Keeps bytes that have been decoded, and gives a view of them all.
    #[cfg(feature = "compressed-gltf")]
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> json::buffer::View {
        let buffer = Index::new(self.buffers.len() as u32);
        let byte_length = bytes.len().into();
        self.buffers.push(bytes.into());
        json::buffer::View {
            buffer,
            byte_length,
            byte_offset: None,
            byte_stride: None,
            name: None,
            target: None,
            extensions: None,
            extras: Default::default(),
        }
    }

    /// The size of all buffers.
    pub fn stored_bytes(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.len()).sum()
    }

    /// Decodes a data URI or finds a local file. Nothing is ever fetched.
    pub fn resolve(&self, uri: &str, wanted_as: FileUse) -> Result<UriTarget> {
        if let Some(rest) = uri.strip_prefix("data:")
            && let Some((media_type, data)) = rest.split_once(',')
        {
            return decode_data(media_type, data).map(UriTarget::Data);
        }
        let name = uri.strip_prefix("file://").unwrap_or(uri);
        if name.contains("://") {
            let message = format!("{} is not a local file, and is not fetched", quoted(uri.as_bytes()));
            return Err(Error::unsupported(message));
        }
        let found = self.resolver.resolve(&percent_decoded(name), self.path, wanted_as);
        // Some exporters do not escape names at all.
        if found.is_err()
            && let Ok(unescaped) = self.resolver.resolve(name.as_bytes(), self.path, wanted_as)
        {
            return Ok(UriTarget::File(unescaped));
        }
        found.map(UriTarget::File)
    }

    pub fn warn(&self, warning: Error) {
        self.files.warn(warning.in_file(self.path));
    }
}

/// Whether a buffer is only for programs that cannot decode meshopt. Its file need not have been handed on.
fn is_needless_fallback(buffer: &json::Buffer) -> bool {
    let meshopt = buffer.extensions.as_ref().and_then(|all| meshopt_extension(&all.others));
    cfg!(feature = "compressed-gltf") && meshopt.is_some_and(|meshopt| meshopt["fallback"] == true)
}

/// Shows a file that is only a library of meshes.
fn node_for_each_mesh(root: &Root) -> Vec<json::Node> {
    let node = |mesh| json::Node { mesh: Some(Index::new(mesh)), ..json::Node::default() };
    (0..root.meshes.len() as u32).map(node).collect()
}

/// Some bytes of a buffer or a view, if they lie within it.
pub fn byte_range(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    let offset = usize::try_from(offset).ok()?;
    let length = usize::try_from(length).ok()?;
    bytes.get(offset..)?.get(..length)
}

/// The message names the object by the last part of its type's path, such as `mesh`.
#[cold]
pub fn missing_object(type_name: &str, index: usize) -> Error {
    let object = type_name.rsplit("::").next().unwrap_or_default().to_lowercase();
    Error::malformed(format!("{object} {index} is used, but does not exist"))
}

fn percent_decoded(text: &str) -> Cow<'_, [u8]> {
    percent_decode_str(text).into()
}

fn decode_data(media_type: &str, data: &str) -> Result<Vec<u8>> {
    let data = percent_decoded(data);
    if !media_type.ends_with(";base64") {
        return Ok(data.into_owned());
    }
    BASE64.decode(data).map_err(|error| Error::malformed(format!("bad base64 in a data URI: {error}")))
}
