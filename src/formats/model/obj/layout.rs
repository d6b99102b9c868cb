//! The first pass over an OBJ file: where its vertex data is, and what holds at the start of each chunk.
//! With that, any chunk can be read without those before it.

use super::statements::{Statement, StatementError, chunk_ranges, first_word, statements};
use super::vertex_data::{POSITION_AND_COLOR, VertexLine, VertexList};
use crate::math::parallel;
use crate::{Result, limits};
use foldhash::HashMap;
use std::ops::Range;

/// A prime under 2^31. Smoothing groups are numbered modulo this, since 3ds Max writes masks of 32 bits.
const SMOOTHING_GROUPS: u64 = 2_147_483_629;

/// What earlier statements have set, and later faces depend on.
#[derive(Clone, Copy, Default)]
pub struct ObjState {
    /// The length of each [`VertexList`] so far, from which negative indices count back.
    pub list_lengths: [usize; 3],
    /// An index into [`ObjLayout::material_names`].
    pub material: u32,
    /// 0 is none.
    pub smoothing_group: u32,
}

/// A part of the file that has faces.
pub struct ObjChunk {
    pub range: Range<usize>,
    pub initial_state: ObjState,
}

/// All that is known of a file before its faces are read.
#[derive(Default)]
pub struct ObjLayout<'a> {
    pub text: &'a [u8],
    /// The statements of each [`VertexList`].
    pub lists: [Vec<VertexLine>; 3],
    pub chunks: Vec<ObjChunk>,
    /// The names that follow `usemtl`, after the empty one for faces that have none.
    pub material_names: Vec<&'a [u8]>,
    pub material_numbers: HashMap<&'a [u8], u32>,
    /// The `mtllib` statements.
    pub libraries: Vec<Statement<'a>>,
    pub has_colors: bool,
    pub has_smoothing_groups: bool,
    /// Where the first free-form surface is.
    pub first_free_form: Option<usize>,
    pub first_garbled: Option<Statement<'a>>,
}

impl<'a> ObjLayout<'a> {
    pub fn scan(text: &'a [u8], chunk_bytes: usize) -> Result<Self> {
        let ranges = chunk_ranges(text, chunk_bytes);
        let mut scans = Vec::with_capacity(ranges.len());
        for scan in parallel::map_slice(&ranges, 1, |range| ChunkScan::new(text, range.clone())) {
            scans.push(scan.map_err(|error| error.with_line(text))?);
        }

        let mut layout = Self { text, ..Self::default() };
        let mut state = ObjState { material: layout.number_material(b""), ..ObjState::default() };
        for scan in &scans {
            layout.add_chunk(scan, &mut state);
        }
        for length in state.list_lengths {
            limits::VERTICES.check(length as u64)?;
        }
        parallel::for_each_mut(&mut layout.lists, 1, |list, lines| {
            lines.reserve_exact(state.list_lengths[list]);
            for scan in &scans {
                lines.extend_from_slice(&scan.lists[list]);
            }
        });
        Ok(layout)
    }

    #[inline]
    pub fn list(&self, list: VertexList) -> &[VertexLine] {
        &self.lists[list as usize]
    }

    /// Takes in all of a scan but its lists, and moves `state` to the chunk's end.
    fn add_chunk(&mut self, scan: &ChunkScan<'a>, state: &mut ObjState) {
        if scan.has_faces {
            self.chunks.push(ObjChunk { range: scan.range.clone(), initial_state: *state });
        }
        for (length, lines) in state.list_lengths.iter_mut().zip(&scan.lists) {
            *length += lines.len();
        }
        if let Some(group) = scan.last_smoothing_group {
            state.smoothing_group = group;
        }
        for name in &scan.material_names {
            state.material = self.number_material(name);
        }
        self.libraries.extend(&scan.libraries);
        self.has_colors |= scan.has_colors;
        self.has_smoothing_groups |= scan.has_smoothing_groups;
        self.first_free_form = self.first_free_form.or(scan.first_free_form);
        self.first_garbled = self.first_garbled.or(scan.first_garbled);
    }

    fn number_material(&mut self, name: &'a [u8]) -> u32 {
        *self.material_numbers.entry(name).or_insert_with(|| {
            self.material_names.push(name);
            self.material_names.len() as u32 - 1
        })
    }
}

/// What one chunk holds.
#[derive(Default)]
struct ChunkScan<'a> {
    range: Range<usize>,
    lists: [Vec<VertexLine>; 3],
    material_names: Vec<&'a [u8]>,
    libraries: Vec<Statement<'a>>,
    last_smoothing_group: Option<u32>,
    first_free_form: Option<usize>,
    first_garbled: Option<Statement<'a>>,
    has_faces: bool,
    has_colors: bool,
    has_smoothing_groups: bool,
}

impl<'a> ChunkScan<'a> {
    fn new(text: &'a [u8], range: Range<usize>) -> Result<Self, StatementError> {
        let mut scan = Self { range: range.clone(), ..Self::default() };
        for statement in statements(text, range) {
            if let Some(list) = VertexList::of(&statement) {
                let line = VertexLine::scan(list, &statement, text).map_err(|error| statement.error(error))?;
                scan.has_colors |= line.number_count() == POSITION_AND_COLOR;
                scan.lists[list as usize].push(line);
            } else if statement.is_face() {
                scan.has_faces = true;
            } else if statement.is("usemtl") {
                scan.material_names.push(statement.name());
            } else if statement.is("s") {
                let group = smoothing_group(&statement);
                scan.last_smoothing_group = Some(group);
                scan.has_smoothing_groups |= group != 0;
            } else if statement.is("mtllib") {
                scan.libraries.push(statement);
            } else if statement.is("surf") {
                scan.first_free_form.get_or_insert(statement.offset);
            } else if statement.is_garbled() {
                scan.first_garbled.get_or_insert(statement);
            }
        }
        for lines in &mut scan.lists {
            lines.shrink_to_fit();
        }
        Ok(scan)
    }
}

/// The group that an `s` statement names, or 0 for `off`.
pub fn smoothing_group(statement: &Statement) -> u32 {
    let word = first_word(statement.arguments);
    let number = std::str::from_utf8(word).ok().and_then(|word| word.parse::<u64>().ok());
    match number {
        Some(0) => 0,
        Some(group) => 1 + (group % SMOOTHING_GROUPS) as u32,
        None => word.eq_ignore_ascii_case(b"on").into(),
    }
}
