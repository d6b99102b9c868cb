//! STL, as text or binary. Its normals are ignored, since so many files have zeros there.

use super::errors::{out_of_memory, quoted, truncated};
use super::single_mesh::scene_of_mesh;
use super::text::Tokenizer;
use super::triangulator::{Triangulator, check_faces_left};
use super::unicode::with_plain_spaces;
use super::vertices::{decode_colors, is_grey, set_used_positions};
use crate::formats::Files;
use crate::formats::files::decode_text;
use crate::mesh::Mesh;
use crate::scene::Scene;
use crate::{Error, Result, limits};
use bstr::ByteSlice;
use foldhash::fast::RandomState;
use glam::{DVec3, Vec3, Vec4};
use hashbrown::HashTable;
use std::hash::BuildHasher;
use std::path::Path;

const HEADER_BYTES: usize = 80;
/// A normal and three corners of three `f32` each, and the 16-bit "attribute byte count".
const FACET_BYTES: usize = 50;
const TOP_BIT: u16 = 1 << 15;
/// The default grey, for facets that have no colour among others that do.
const DEFAULT_COLOR: Srgb8 = [231; 3];

type Srgb8 = [u8; 3];

pub fn load(path: &Path, files: &Files) -> Result<Scene> {
    let facets = read_facets(files.read(path)?)?;
    let mesh = facets.into_mesh(path, files)?;
    Ok(scene_of_mesh(path, mesh, vec![None]))
}

fn read_facets(bytes: Vec<u8>) -> Result<WeldedFacets> {
    match BinaryStl::detect(&bytes) {
        Some(binary) => binary.read(),
        None => read_ascii(&with_plain_spaces(decode_text(bytes).map_err(out_of_memory)?)),
    }
}

struct BinaryStl<'a> {
    header: &'a [u8],
    facet_count: u64,
    body: &'a [u8],
}

impl<'a> BinaryStl<'a> {
    /// Binary files may start with `solid` too, so the length decides, or else a count that cannot be text.
    fn detect(bytes: &'a [u8]) -> Option<Self> {
        let (header, rest) = bytes.split_at_checked(HEADER_BYTES)?;
        let (count, body) = rest.split_first_chunk()?;
        let facet_count = u64::from(u32::from_le_bytes(*count));
        let has_right_length = body.len() as u64 == facet_count * FACET_BYTES as u64;
        let has_controls = rest.iter().take(count.len() + FACET_BYTES).any(|&byte| byte < b'\t');
        let is_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        let is_binary = has_right_length || (has_controls && !is_utf16);
        is_binary.then_some(Self { header, facet_count, body })
    }

    fn read(&self) -> Result<WeldedFacets> {
        let records = self.records()?;
        let convention = self.color_convention(records);
        // A closed surface has half as many vertices as triangles.
        let vertices = HashTable::with_capacity(records.len() / 2 + 2);
        let mut facets = WeldedFacets { vertices, is_from_meshlab: self.is_from_meshlab(), ..WeldedFacets::default() };
        for record in records {
            let number = |index: usize| f64::from(f32::from_le_bytes(record.as_chunks().0[index]));
            let corner = |first: usize| DVec3::new(number(first), number(first + 1), number(first + 2));
            facets.add(&[corner(3), corner(6), corner(9)], convention.color(attribute(record)));
        }
        Ok(facets)
    }

    fn records(&self) -> Result<&'a [[u8; FACET_BYTES]]> {
        let records = self.body.as_chunks().0;
        let stored = records.len() as u64;
        // Programs that write as they go may never fill the count in.
        let count = if self.facet_count == 0 { stored } else { self.facet_count };
        limits::TRIANGLES.check(count)?;
        if stored < count {
            return Err(truncated().reworded(|message| format!("{message} ({stored} of {count} triangles)")));
        }
        Ok(&records[..count as usize])
    }

    fn color_convention(&self, records: &[[u8; FACET_BYTES]]) -> ColorConvention {
        let after_keyword = self.header.split_once_str("COLOR=");
        let Some(&default) = after_keyword.and_then(|(_, color)| color.first_chunk()) else {
            return ColorConvention::VisCam;
        };
        // If Magics had set the top bit on every facet, they would all be of one colour.
        let is_always_set = records.iter().all(|record| attribute(record) & TOP_BIT != 0);
        if is_always_set { ColorConvention::MeshLab } else { ColorConvention::Magics { default } }
    }

    fn is_from_meshlab(&self) -> bool {
        self.header.starts_with(b"VCG") || self.header.starts_with(b"COLOR=\x7f\x7f\x7f MATERIAL=")
    }
}

#[inline]
fn attribute(record: &[u8; FACET_BYTES]) -> u16 {
    u16::from_le_bytes([record[FACET_BYTES - 2], record[FACET_BYTES - 1]])
}

/// How a facet's attribute holds five bits for each channel.
#[derive(Clone, Copy)]
enum ColorConvention {
    /// Blue is lowest, and the top bit says that there is a colour.
    VisCam,
    /// Red is lowest, and the top bit asks for the header's colour instead.
    Magics { default: Srgb8 },
    /// Magics' header and order, with VisCAM's top bit.
    MeshLab,
}

impl ColorConvention {
    #[inline]
    fn color(self, attribute: u16) -> Srgb8 {
        let channel = |shift: u16| ((attribute >> shift & 31) * 255 / 31) as u8;
        let has_top_bit = attribute & TOP_BIT != 0;
        match self {
            Self::VisCam if has_top_bit => [10, 5, 0].map(channel),
            Self::VisCam => DEFAULT_COLOR,
            Self::Magics { default } if has_top_bit => default,
            Self::Magics { .. } | Self::MeshLab => [0, 5, 10].map(channel),
        }
    }
}

fn read_ascii(text: &[u8]) -> Result<WeldedFacets> {
    let mut facets = WeldedFacets::default();
    let mut tokens = Tokenizer::new(text, 0);
    let mut corners = Vec::new();
    let mut is_in_facet = false;
    while let Some(token) = tokens.next() {
        let is = |keyword: &str| token.eq_ignore_ascii_case(keyword.as_bytes());
        if is("vertex") {
            corners.push(DVec3::new(tokens.number()?, tokens.number()?, tokens.number()?));
        } else if is("endloop") || is("endfacet") {
            facets.add(&corners, DEFAULT_COLOR);
            limits::TRIANGLES.check(facets.triangulator.triangles.len() as u64)?;
            corners.clear();
            is_in_facet = false;
        } else if is("facet") {
            is_in_facet = true;
        } else if is("solid") || is("endsolid") || is("end") || is("color") || token.starts_with(b"#") {
            tokens.skip_line();
        } else if !is_in_facet {
            let message = format!("expected `solid` or `facet`, as an STL file has, not {}", quoted(token));
            return Err(tokens.locate(Error::malformed(message)));
        }
    }
    if is_in_facet {
        return Err(tokens.locate(truncated()));
    }
    Ok(facets)
}

/// Facets with their equal corners joined, which saves five vertices in six.
#[derive(Default)]
struct WeldedFacets {
    triangulator: Triangulator,
    /// Only the vertices' numbers. With their positions in it, the table of a large scan would outgrow the caches.
    vertices: HashTable<u32>,
    hasher: RandomState,
    positions: Vec<DVec3>,
    colors: Vec<Srgb8>,
    polygon: Vec<u32>,
    /// MeshLab writes no colour but grey unless someone chose it.
    is_from_meshlab: bool,
}

/// What makes two corners one vertex.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct WeldKey {
    position_bits: [u64; 3],
    color: Srgb8,
}

impl WeldKey {
    #[inline]
    fn new(position: DVec3, color: Srgb8) -> Self {
        // Adding zero turns -0.0 into 0.0.
        Self { position_bits: (position + 0.0).to_array().map(f64::to_bits), color }
    }
}

impl WeldedFacets {
    fn add(&mut self, corners: &[DVec3], color: Srgb8) {
        self.polygon.clear();
        for &corner in corners {
            let vertex = self.find_or_add_vertex(corner, color);
            self.polygon.push(vertex);
        }
        self.triangulator.add(&self.polygon, &self.positions);
    }

    #[inline]
    fn find_or_add_vertex(&mut self, position: DVec3, color: Srgb8) -> u32 {
        let key = WeldKey::new(position, color);
        let key_of = |&vertex: &u32| WeldKey::new(self.positions[vertex as usize], self.colors[vertex as usize]);
        let is_match = |vertex: &u32| key_of(vertex) == key;
        let hash_of = |vertex: &u32| self.hasher.hash_one(key_of(vertex));
        let entry = self.vertices.entry(self.hasher.hash_one(key), is_match, hash_of);
        let add = || {
            self.positions.push(position);
            self.colors.push(color);
            self.positions.len() as u32 - 1
        };
        *entry.or_insert_with(add).get()
    }

    fn into_mesh(self, path: &Path, files: &Files) -> Result<Mesh> {
        let mut mesh = Mesh::default();
        let non_finite_faces = self.triangulator.non_finite_faces;
        self.triangulator.finish(&mut mesh, &self.positions);
        check_faces_left(mesh.triangles.len(), non_finite_faces, path, files)?;
        let widen = |color: &Srgb8| -> Vec4 { (Vec3::from(color.map(f32::from)) / 255.0).extend(1.0) };
        // One colour all over is an exporter's default, often a glaring one.
        let is_chosen = self.is_from_meshlab && !is_grey(widen(&self.colors[0]).truncate());
        if is_chosen || self.colors.iter().any(|color| *color != self.colors[0]) {
            mesh.colors = self.colors.iter().map(widen).collect();
            decode_colors(&mut mesh.colors, Vec3::ONE);
        }
        set_used_positions(&mut mesh, self.positions);
        Ok(mesh)
    }
}
