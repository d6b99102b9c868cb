//! The `f` statement: which vertex data of the whole file a face uses, so that its chunk can be given that.

use super::layout::{ObjLayout, ObjState};
use super::statements::{Statement, first_word, is_separator};
use super::vertex_data::VertexList;
use crate::formats::model::errors::quoted;
use crate::{Error, Result};

/// Stands for a missing index, and is above any real one.
pub const ABSENT: u32 = 1 << 31;
/// An integer of this many digits always fits in `i64`.
const MOST_DIGITS: usize = 18;

/// A corner of a face, as indices into the whole file's lists, from 0.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FaceVertex {
    pub position: u32,
    /// May be [`ABSENT`].
    pub uv: u32,
    /// Where there is none, it is [`ABSENT`] plus the smoothing group.
    pub normal: u32,
}

/// A corner as it is written. Its reference numbers count from 1, or back from the end of a list if negative.
struct References {
    position: i64,
    uv: Option<i64>,
    normal: Option<i64>,
}

/// Appends the corners of a face, and tells whether one of them names a `vt` or `vn` that does not exist.
#[inline]
pub fn parse_face(
    face: &Statement,
    layout: &ObjLayout,
    state: &ObjState,
    corners: &mut Vec<FaceVertex>,
) -> Result<bool> {
    let mut resolver = ReferenceResolver { layout, state, has_dangling: false };
    let mut rest = face.arguments;
    loop {
        let separators = rest.iter().position(|&byte| !is_separator(byte)).unwrap_or(rest.len());
        rest = &rest[separators..];
        if matches!(rest, [] | [b'#', ..]) {
            return Ok(resolver.has_dangling);
        }
        let references = take_references(&mut rest).ok_or_else(|| not_a_corner(rest))?;
        let Some(position) = resolver.index(VertexList::Positions, references.position) else {
            return Err(missing_vertex(references.position, layout, state));
        };
        let uv = resolver.optional_index(VertexList::Uvs, references.uv).unwrap_or(ABSENT);
        let normal = resolver.optional_index(VertexList::Normals, references.normal);
        corners.push(FaceVertex { position, uv, normal: normal.unwrap_or(ABSENT + state.smoothing_group) });
    }
}

/// Turns the reference numbers of one face into indices.
struct ReferenceResolver<'a> {
    layout: &'a ObjLayout<'a>,
    state: &'a ObjState,
    has_dangling: bool,
}

impl ReferenceResolver<'_> {
    #[inline]
    fn index(&self, list: VertexList, reference: i64) -> Option<u32> {
        let so_far = self.state.list_lengths[list as usize] as i64;
        let in_all = self.layout.list(list).len() as i64;
        let index = if reference < 0 { so_far + reference } else { reference - 1 };
        (0..in_all).contains(&index).then_some(index as u32)
    }

    #[inline]
    fn optional_index(&mut self, list: VertexList, reference: Option<i64>) -> Option<u32> {
        let reference = reference?;
        let index = self.index(list, reference);
        if index.is_none() {
            // Some programs write all three references whatever they have, with 0 for none.
            self.has_dangling |= reference != 0 && !self.layout.list(list).is_empty();
        }
        index
    }
}

/// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn` off the front of `text`, which stays as it is if that fails.
#[inline]
fn take_references(text: &mut &[u8]) -> Option<References> {
    let mut rest = *text;
    let position = take_integer(&mut rest)?;
    let uv = take_slash_and_integer(&mut rest);
    let normal = take_slash_and_integer(&mut rest);
    if rest.first().is_some_and(|&byte| !is_separator(byte) && byte != b'#') {
        return None;
    }
    *text = rest;
    Some(References { position, uv, normal })
}

#[inline]
fn take_slash_and_integer(rest: &mut &[u8]) -> Option<i64> {
    *rest = rest.strip_prefix(b"/")?;
    take_integer(rest)
}

/// Reads an integer off the front of `rest`, unless it is too long to be an index.
#[inline]
fn take_integer(rest: &mut &[u8]) -> Option<i64> {
    let is_negative = matches!(*rest, [b'-', ..]);
    let ([b'-' | b'+', digits @ ..] | digits) = *rest;
    let mut value = 0_i64;
    let mut after = digits;
    while let [digit @ b'0'..=b'9', tail @ ..] = after {
        value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
        after = tail;
    }
    if !(1..=MOST_DIGITS).contains(&(digits.len() - after.len())) {
        return None;
    }
    *rest = after;
    Some(if is_negative { -value } else { value })
}

#[cold]
fn not_a_corner(text: &[u8]) -> Error {
    Error::malformed(format!("{} is not a corner of a face, such as 1, 1/2, 1//3 or 1/2/3", quoted(first_word(text))))
}

#[cold]
fn missing_vertex(reference: i64, layout: &ObjLayout, state: &ObjState) -> Error {
    let reason = match reference {
        0 => "vertices count from 1".into(),
        ..0 => format!("only {} come before it", state.list_lengths[VertexList::Positions as usize]),
        _ => format!("the file has only {}", layout.list(VertexList::Positions).len()),
    };
    Error::malformed(format!("a face uses vertex {reference}, but {reason}"))
}
