//! `EXT_meshopt_compression` and `KHR_meshopt_compression`, which pack whole buffer views.

use super::document::GltfDocument;
use super::extensions::meshopt_extension;
use super::parse::parse_extension;
use crate::formats::decoders::guarded;
use crate::math::{check_memory, parallel};
use crate::{Error, Result, limits};
use gltf::json::{self, Index};
use meshoptimizer_rs::{Limits, Workspace, codec};
use serde::Deserialize;

/// At best, two bits stand for one byte of each of 256 vertices.
const HIGHEST_RATIO: u64 = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PackedView {
    buffer: Index<json::Buffer>,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: u16,
    count: u32,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// Points each packed view at a new buffer with its plain bytes.
pub fn decompress(document: &mut GltfDocument) -> Result<()> {
    let mut packed_views = Vec::new();
    let mut total_bytes = 0;
    for (index, view) in document.root.buffer_views.iter().enumerate() {
        if let Some(extension) = view.extensions.as_ref().and_then(|all| meshopt_extension(&all.others)) {
            let packed: PackedView = parse_extension(extension).map_err(|error| in_view(index, error))?;
            total_bytes += packed.plain_length();
            limits::UNPACKED_BYTES.check(total_bytes)?;
            packed_views.push((index, packed));
        }
    }
    let decoded = parallel::map_slice(&packed_views, 1, |(_, packed)| packed.decode(document));
    for (&(index, _), bytes) in packed_views.iter().zip(decoded) {
        let plain = document.add_buffer(bytes.map_err(|error| in_view(index, error))?);
        let view = &mut document.root.buffer_views[index];
        *view = json::buffer::View { byte_stride: view.byte_stride, ..plain };
    }
    Ok(())
}

fn in_view(index: usize, error: Error) -> Error {
    error.reworded(|message| format!("buffer view {index}: {message}"))
}

impl PackedView {
    fn plain_length(&self) -> u64 {
        u64::from(self.count) * u64::from(self.byte_stride)
    }

    fn decode(&self, document: &GltfDocument) -> Result<Vec<u8>> {
        let Some(source) = document.buffer_bytes(self.buffer, self.byte_offset, self.byte_length) else {
            return Err(Error::malformed(format!("its meshopt data does not lie within buffer {}", self.buffer)));
        };
        if self.plain_length() > HIGHEST_RATIO * self.byte_length {
            return Err(Error::malformed("its meshopt data is too short for its count"));
        }
        check_memory(self.plain_length())?;
        guarded("its meshopt data", || self.run_codec(source))
    }

    /// The crate's one call for a view knows only the older of the two extensions.
    fn run_codec(&self, source: &[u8]) -> Result<Vec<u8>, meshoptimizer_rs::Error> {
        let count = self.count as usize;
        let stride = usize::from(self.byte_stride);
        let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
        let mut bytes = match self.mode {
            Mode::Attributes => codec::decode_vertex_buffer(count, stride, source, workspace)?,
            Mode::Triangles => codec::decode_index_buffer(count, stride, source, workspace)?,
            Mode::Indices => codec::decode_index_sequence(count, stride, source, workspace)?,
        };
        match self.filter {
            Filter::None => {}
            Filter::Octahedral => codec::decode_filter_oct(&mut bytes, count, stride, workspace)?,
            Filter::Quaternion => codec::decode_filter_quat(&mut bytes, count, stride, workspace)?,
            Filter::Exponential => codec::decode_filter_exp(&mut bytes, count, stride, workspace)?,
            Filter::Color => codec::decode_filter_color(&mut bytes, count, stride, workspace)?,
        }
        Ok(bytes)
    }
}
