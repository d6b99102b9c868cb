//! Geomview's Object File Format, as text or binary.

use super::errors::{not_a_number, out_of_memory, quoted, truncated, vertex_out_of_range};
use super::point_cloud::scene_of_points;
use super::polygons::{Faces, Vertices, triangulate};
use super::single_mesh::scene_of_mesh;
use super::text::{Tokenizer, line_end, line_number, normalize_number};
use super::unicode::with_plain_spaces;
use super::vertices::{decode_colors, finite_uv, unit_normal};
use crate::formats::Files;
use crate::formats::files::decode_text;
use crate::scene::{Material, Scene};
use crate::{Error, Result, limits};
use bstr::ByteSlice;
use glam::{DVec2, DVec3, Vec4};
use std::path::Path;

pub fn load(path: &Path, files: &Files) -> Result<Scene> {
    let mut bytes = decode_text(files.read(path)?).map_err(out_of_memory)?;
    if !Records::after_keyword(&bytes)?.1.is_binary {
        bytes = with_plain_spaces(bytes);
    }
    let (layout, mut records) = Records::after_keyword(&bytes)?;
    let (vertices, mut faces) = read_body(layout, &mut records).map_err(|error| records.locate(error))?;
    if faces.count() == 0 {
        return scene_of_points(vertices.positions, vertices.colors, path, files);
    }
    if faces.colors.iter().all(|color| color.is_nan()) {
        faces.colors.clear();
    }
    let vertices = vertices.with_attributes_of(&mut faces);
    let mut mesh = triangulate(vertices, &faces, 0, path, files)?;
    decode_colors(&mut mesh.colors, Material::default().color.value);
    Ok(scene_of_mesh(path, mesh, vec![None]))
}

/// What the keyword, `[ST][C][N][4][n]OFF`, says that each vertex has.
#[derive(Clone, Copy, Default)]
struct Layout {
    has_uv: bool,
    has_color: bool,
    has_normal: bool,
    is_homogeneous: bool,
    has_dimension: bool,
}

impl Layout {
    fn of_prefix(prefix: &[u8]) -> Option<Self> {
        prefix.iter().all(|letter| b"STCN4n".contains(letter)).then(|| Self {
            has_uv: prefix.contains_str("ST"),
            has_color: prefix.contains(&b'C'),
            has_normal: prefix.contains(&b'N'),
            is_homogeneous: prefix.contains(&b'4'),
            has_dimension: prefix.contains(&b'n'),
        })
    }
}

/// Nothing is sized by a count, so a false one ends with the file.
fn read_body(layout: Layout, records: &mut Records) -> Result<(Vertices, Faces)> {
    let dimension = if layout.has_dimension { records.count()? } else { 3 };
    if !(2..=3).contains(&dimension) {
        return Err(Error::unsupported(format!("the vertices have {dimension} dimensions, and not 2 or 3")));
    }
    let vertex_count = records.count()?;
    let face_count = records.count()?;
    limits::VERTICES.check(vertex_count)?;
    limits::TRIANGLES.check(face_count)?;
    // The number of edges, which text may leave out.
    records.rest(1)?;

    let mut vertices = Vertices::default();
    for _ in 0..vertex_count {
        read_vertex(layout, dimension as usize, records, &mut vertices)?;
    }
    let mut faces = Faces::default();
    let mut polygon = Vec::new();
    for _ in 0..face_count {
        polygon.clear();
        for _ in 0..records.count()? {
            let index = records.count()?;
            if index >= vertex_count {
                return Err(vertex_out_of_range(index as f64, vertex_count));
            }
            polygon.push(index as f64);
        }
        faces.add_polygon(&polygon);
        let channels = if records.is_binary { records.count()? } else { 0 };
        faces.colors.push(color(records.rest(channels)?));
    }
    Ok((vertices, faces))
}

fn read_vertex(layout: Layout, dimension: usize, records: &mut Records, vertices: &mut Vertices) -> Result<()> {
    let mut position = records.vector(dimension)?;
    if layout.is_homogeneous {
        position /= records.number()?;
    }
    vertices.positions.push(position);
    if layout.has_normal {
        vertices.normals.push(unit_normal(records.vector(dimension)?));
    }
    // In text, a colour may have no alpha.
    let mut rest = records.rest(4 * u64::from(layout.has_color) + 2 * u64::from(layout.has_uv))?;
    if layout.has_uv {
        let (before, uv) = rest.split_last_chunk().ok_or_else(|| Error::malformed("a vertex has no `s` and `t`"))?;
        vertices.uvs.push(finite_uv(DVec2::from(*uv).as_vec2()));
        rest = before;
    }
    if layout.has_color {
        vertices.colors.push(color(rest));
    }
    Ok(())
}

/// NaN stands for no colour. So it does for one number, which is an index into a viewer's own table.
fn color(numbers: &[f64]) -> Vec4 {
    numbers.first_chunk().map_or(Vec4::NAN, |&rgb| DVec3::from(rgb).as_vec3().extend(1.0))
}

/// The numbers of a file: words between comments, or else big-endian integers and floats.
struct Records<'a> {
    bytes: &'a [u8],
    offset: usize,
    is_binary: bool,
    rest: Vec<f64>,
}

impl<'a> Records<'a> {
    /// The keyword may be missing. In ModelNet's files, the first count follows it with no space.
    fn after_keyword(bytes: &'a [u8]) -> Result<(Layout, Self)> {
        let mut records = Self { bytes, offset: 0, is_binary: false, rest: Vec::new() };
        let word = records.word()?;
        records.offset -= word.len();
        if word.iter().all(u8::is_ascii_digit) {
            return Ok((Layout::default(), records));
        }
        let prefix = word.to_ascii_uppercase().find("OFF").map(|length| &word[..length]);
        let Some((prefix, layout)) = prefix.zip(prefix.and_then(Layout::of_prefix)) else {
            return Err(records.locate(Error::malformed(format!("expected `OFF`, not {}", quoted(word)))));
        };
        records.offset += prefix.len() + "OFF".len();
        let end = line_end(bytes, records.offset);
        if bytes[records.offset..end].trim_ascii_start().starts_with(b"BINARY") {
            records.is_binary = true;
            records.offset = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
        }
        Ok((layout, records))
    }

    fn word(&mut self) -> Result<&'a [u8]> {
        loop {
            let gap = self.bytes[self.offset..].iter().position(|&byte| byte > b' ').ok_or_else(truncated)?;
            self.offset += gap;
            let text = &self.bytes[self.offset..];
            let length = text.iter().position(|&byte| byte <= b' ' || byte == b'#').unwrap_or(text.len());
            if length > 0 {
                self.offset += length;
                return Ok(&text[..length]);
            }
            self.offset = line_end(self.bytes, self.offset);
        }
    }

    fn four_bytes(&mut self) -> Result<[u8; 4]> {
        let bytes = self.bytes.get(self.offset..).and_then(<[u8]>::first_chunk).ok_or_else(truncated)?;
        self.offset += bytes.len();
        Ok(*bytes)
    }

    fn number(&mut self) -> Result<f64> {
        if self.is_binary {
            return Ok(f32::from_be_bytes(self.four_bytes()?).into());
        }
        let word = self.word()?;
        parse_number(word).ok_or_else(|| not_a_number(word))
    }

    fn vector(&mut self, dimension: usize) -> Result<DVec3> {
        let mut vector = DVec3::ZERO;
        for axis in 0..dimension {
            vector[axis] = self.number()?;
        }
        Ok(vector)
    }

    /// A count or an index.
    fn count(&mut self) -> Result<u64> {
        if self.is_binary {
            return Ok(u32::from_be_bytes(self.four_bytes()?).into());
        }
        let number = self.number()?;
        if number < 0.0 || number.fract() != 0.0 {
            return Err(Error::malformed(format!("{number} is not a count or an index")));
        }
        Ok(number as u64)
    }

    /// The numbers that are left on the line, or as many as a binary record has.
    fn rest(&mut self, binary_count: u64) -> Result<&[f64]> {
        self.rest.clear();
        if self.is_binary {
            for _ in 0..binary_count {
                let number = self.number()?;
                self.rest.push(number);
            }
        } else {
            let end = line_end(self.bytes, self.offset);
            let line = &self.bytes[self.offset..end];
            let before_comment = &line[..line.find_byte(b'#').unwrap_or(line.len())];
            self.rest.extend(Tokenizer::new(before_comment, 0).map_while(parse_number));
            self.offset = end;
        }
        Ok(&self.rest)
    }

    fn locate(&self, error: Error) -> Error {
        if self.is_binary { error } else { error.at_line(line_number(self.bytes, self.offset)) }
    }
}

fn parse_number(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word).ok().or_else(|| normalize_number(word)?.parse().ok())
}
