//! Rewrites a chunk of an OBJ file as a small, clean file that stands alone: the chunk's faces, renumbered, after the
//! vertex data that they use, wherever that is in the whole file.

use super::faces::{FaceVertex, parse_face};
use super::layout::{ObjChunk, ObjLayout, smoothing_group};
use super::statements::{StatementError, statements};
use super::vertex_data::{POSITION_AND_COLOR, VertexLine, VertexList};

/// Whether the numbers of statements that look clean are checked. That costs as much as parsing them.
#[derive(Clone, Copy, PartialEq)]
pub enum CleanLines {
    Trust,
    Check,
}

/// The faces of a chunk, and which vertex data they need.
pub struct StandaloneChunk {
    /// The `f` statements.
    pub face_text: Vec<u8>,
    /// All corners of all faces, in order.
    pub corners: Vec<FaceVertex>,
    /// Each face's material.
    pub materials: Vec<u32>,
    /// Where the first face is that names a `vt` or `vn` which does not exist.
    pub first_dangling_face: Option<usize>,
    /// For each [`VertexList`] that the file has.
    renumberings: [Option<Renumbering>; 3],
}

impl StandaloneChunk {
    pub fn new(layout: &ObjLayout, chunk: &ObjChunk) -> Result<Self, StatementError> {
        let bytes = chunk.range.len();
        let renumbering = |lines: &Vec<_>| if lines.is_empty() { None } else { Some(Renumbering::new(bytes / 32)) };
        let mut standalone = Self {
            face_text: Vec::with_capacity(bytes),
            corners: Vec::with_capacity(bytes / 8),
            materials: Vec::with_capacity(bytes / 24),
            first_dangling_face: None,
            renumberings: layout.lists.each_ref().map(renumbering),
        };
        let mut state = chunk.initial_state;
        for statement in statements(layout.text, chunk.range.clone()) {
            if statement.is_face() {
                let first_corner = standalone.corners.len();
                let parsed = parse_face(&statement, layout, &state, &mut standalone.corners);
                let is_dangling = parsed.map_err(|error| statement.error(error))?;
                if is_dangling {
                    standalone.first_dangling_face.get_or_insert(statement.offset);
                }
                standalone.write_face(first_corner, state.material);
            } else if let Some(list) = VertexList::of(&statement) {
                state.list_lengths[list as usize] += 1;
            } else if statement.is("usemtl") {
                state.material = layout.material_numbers[statement.name()];
            } else if statement.is("s") {
                state.smoothing_group = smoothing_group(&statement);
            }
        }
        Ok(standalone)
    }

    /// Writes the corners from `first_corner` on as a face, or drops them if they are too few.
    #[inline]
    fn write_face(&mut self, first_corner: usize, material: u32) {
        let face = &self.corners[first_corner..];
        if face.len() < 3 {
            self.corners.truncate(first_corner);
            return;
        }
        let [Some(positions), uvs, normals] = &mut self.renumberings else {
            unreachable!("a corner is only accepted if its position exists")
        };
        let text = &mut self.face_text;
        text.push(b'f');
        for corner in face {
            text.push(b' ');
            // With no `vn` to tell smoothing groups apart, each gets its own copy of a position.
            let copy = if normals.is_some() { 0 } else { corner.normal };
            positions.write(corner.position, copy, text);
            if uvs.is_some() || normals.is_some() {
                text.push(b'/');
            }
            if let Some(uvs) = uvs {
                uvs.write(corner.uv, 0, text);
            }
            if let Some(normals) = normals {
                text.push(b'/');
                normals.write(corner.normal, 0, text);
            }
        }
        text.push(b'\n');
        self.materials.push(material);
    }

    /// The `v`, `vt` and `vn` statements that the faces use.
    pub fn vertex_text(&self, layout: &ObjLayout, clean_lines: CleanLines) -> Result<Vec<u8>, StatementError> {
        let mut text = Vec::with_capacity(4 * self.face_text.len());
        for list in VertexList::ALL {
            if let Some(renumbering) = &self.renumberings[list as usize] {
                write_list(layout, list, &renumbering.used, clean_lines, &mut text)?;
            }
        }
        Ok(text)
    }
}

/// Writes some statements of a list, each with as many numbers as tobj wants. An absent one is all padding.
fn write_list(
    layout: &ObjLayout,
    list: VertexList,
    indices: &[u32],
    clean_lines: CleanLines,
    text: &mut Vec<u8>,
) -> Result<(), StatementError> {
    let wanted = match list {
        VertexList::Positions if layout.has_colors => POSITION_AND_COLOR,
        VertexList::Positions | VertexList::Normals => 3,
        VertexList::Uvs => 2,
    };
    let padding: &[u8] = if list == VertexList::Positions { b" nan" } else { b" 0" };
    // In a loop of their own, the cache misses of faces that reach far overlap.
    let all_lines = layout.list(list);
    let lines: Vec<Option<VertexLine>> = indices.iter().map(|&index| all_lines.get(index as usize).copied()).collect();
    for line in lines {
        let written = if let Some(line) = line
            && clean_lines == CleanLines::Trust
            && let Some(clean) = line.clean_text(layout.text)
        {
            text.extend_from_slice(clean);
            line.number_count()
        } else {
            write_normalized(layout, list, line, text)?
        };
        for _ in written..wanted {
            text.extend_from_slice(padding);
        }
        text.push(b'\n');
    }
    Ok(())
}

/// Writes a keyword and the checked numbers of a statement, if there is one, and tells how many.
fn write_normalized(
    layout: &ObjLayout,
    list: VertexList,
    line: Option<VertexLine>,
    text: &mut Vec<u8>,
) -> Result<usize, StatementError> {
    text.extend_from_slice(list.keyword().as_bytes());
    let statement = line.and_then(|line| statements(layout.text, line.offset()..layout.text.len()).next());
    let Some(statement) = statement else { return Ok(0) };
    let mut numbers = list.normalized_numbers(&statement).map_err(|error| statement.error(error))?;
    // A fourth number is a weight for curves, which tobj would divide by.
    if numbers.len() < POSITION_AND_COLOR {
        numbers.truncate(3);
    }
    for number in &numbers {
        text.push(b' ');
        text.extend_from_slice(number.as_bytes());
    }
    Ok(numbers.len())
}

/// Numbers the statements of one list in the order in which a chunk uses them.
///
/// It is a direct-mapped cache, not a map: an index that was evicted gets a second number, and merging undoes that.
struct Renumbering {
    cache: Vec<CachedNumber>,
    /// The index in the whole file that each number stands for.
    used: Vec<u32>,
}

/// A new number, in decimal.
#[derive(Clone, Copy)]
struct CachedNumber {
    index: u32,
    copy: u32,
    digits: [u8; 11],
    length: u8,
}

impl CachedNumber {
    const EMPTY: Self = Self { index: u32::MAX, copy: u32::MAX, digits: [0; 11], length: 0 };

    #[inline]
    fn set_digits(&mut self, mut number: u32) {
        self.length = number.ilog10() as u8 + 1;
        for digit in self.digits[..usize::from(self.length)].iter_mut().rev() {
            *digit = b'0' + (number % 10) as u8;
            number /= 10;
        }
    }
}

impl Renumbering {
    fn new(expected_count: usize) -> Self {
        let cache_size = expected_count.clamp(16, 1 << 12).next_power_of_two();
        Self { cache: vec![CachedNumber::EMPTY; cache_size], used: Vec::with_capacity(expected_count) }
    }

    /// Appends the new number of an index to `text`. Each `copy` of an index gets its own.
    #[inline]
    fn write(&mut self, index: u32, copy: u32, text: &mut Vec<u8>) {
        let mask = self.cache.len() - 1;
        let cached = &mut self.cache[index as usize & mask];
        if cached.index != index || cached.copy != copy {
            self.used.push(index);
            cached.index = index;
            cached.copy = copy;
            cached.set_digits(self.used.len() as u32);
        }
        // A copy of fixed size is two moves, where one of the right size would be a call.
        let end = text.len() + usize::from(cached.length);
        text.extend_from_slice(&cached.digits);
        text.truncate(end);
    }
}
