//! The `v`, `vt` and `vn` statements, which the specification calls vertex data.

use super::statements::Statement;
use crate::formats::model::errors::not_a_number;
use crate::formats::model::text::normalize_number;
use crate::{Error, Result};
use std::borrow::Cow;
use std::ops::RangeInclusive;

/// How many numbers a `v` statement has if it holds a colour too.
pub const POSITION_AND_COLOR: usize = 6;

/// The lists that a face points into, in the order in which it names them. Arrays of three follow this order.
#[derive(Clone, Copy, PartialEq)]
pub enum VertexList {
    Positions,
    Uvs,
    Normals,
}

impl VertexList {
    pub const ALL: [Self; 3] = [Self::Positions, Self::Uvs, Self::Normals];

    /// The list that a statement adds to.
    #[inline]
    pub fn of(statement: &Statement) -> Option<Self> {
        match statement.keyword {
            [b'v' | b'V'] => Some(Self::Positions),
            [b'v' | b'V', b't' | b'T'] => Some(Self::Uvs),
            [b'v' | b'V', b'n' | b'N'] => Some(Self::Normals),
            _ => None,
        }
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Positions => "v",
            Self::Uvs => "vt",
            Self::Normals => "vn",
        }
    }

    /// From the fewest numbers that a statement needs to the most that are read.
    fn number_counts(self) -> RangeInclusive<usize> {
        match self {
            Self::Positions => 3..=POSITION_AND_COLOR,
            Self::Uvs => 1..=2,
            Self::Normals => 3..=3,
        }
    }

    /// Whether tobj reads a statement of this many numbers as it is meant.
    #[inline]
    fn is_usual_count(self, count: usize) -> bool {
        match self {
            Self::Positions => count == 3 || count == POSITION_AND_COLOR,
            Self::Uvs => count == 2 || count == 3,
            Self::Normals => count == 3,
        }
    }

    /// Checks the numbers of a statement, and spells them as Rust does.
    pub fn normalized_numbers<'a>(self, statement: &Statement<'a>) -> Result<Vec<Cow<'a, str>>> {
        let (needed, most) = self.number_counts().into_inner();
        let mut numbers = Vec::new();
        for word in statement.words().take(most) {
            numbers.push(normalize_number(word).ok_or_else(|| not_a_number(word))?);
        }
        if numbers.len() < needed {
            let keyword = statement.keyword.escape_ascii();
            return Err(Error::malformed(format!("`{keyword}` needs {needed} numbers, but has {}", numbers.len())));
        }
        Ok(numbers)
    }
}

/// Where a `v`, `vt` or `vn` statement is. There are millions, so it is packed into eight bytes: 48 bits of offset,
/// its length if it is clean or else 0, and how many numbers it has.
///
/// A clean statement is one that tobj can be given as it is, by the look of it.
#[derive(Clone, Copy)]
pub struct VertexLine(u64);

impl VertexLine {
    /// Checks the statement's numbers only if it is not clean.
    #[inline]
    pub fn scan(list: VertexList, statement: &Statement, text: &[u8]) -> Result<Self> {
        let end = statement.arguments.as_ptr_range().end.addr() - text.as_ptr().addr();
        if let Ok(length) = u8::try_from(end - statement.offset)
            && let Some(count) = count_numeric_words(statement.arguments)
            && list.is_usual_count(count.into())
            && statement.keyword.iter().all(u8::is_ascii_lowercase)
        {
            return Ok(Self::pack(statement.offset, length, count));
        }
        let count = list.normalized_numbers(statement)?.len();
        Ok(Self::pack(statement.offset, 0, count as u8))
    }

    #[inline]
    fn pack(offset: usize, clean_length: u8, number_count: u8) -> Self {
        Self((offset as u64) << 16 | u64::from(clean_length) << 8 | u64::from(number_count))
    }

    #[inline]
    pub fn offset(self) -> usize {
        (self.0 >> 16) as usize
    }

    #[inline]
    pub fn number_count(self) -> usize {
        usize::from(self.0 as u8)
    }

    /// The statement's text, if it is clean.
    #[inline]
    pub fn clean_text(self, text: &[u8]) -> Option<&[u8]> {
        let length = usize::from((self.0 >> 8) as u8);
        if length == 0 { None } else { Some(&text[self.offset()..self.offset() + length]) }
    }
}

/// Counts words, if they hold nothing but what numbers are made of. Has no branch per byte.
#[inline]
fn count_numeric_words(text: &[u8]) -> Option<u8> {
    const NUMERIC: u8 = 0;
    const SPACE: u8 = 1;
    const OTHER: u8 = 2;
    static CLASSES: [u8; 256] = {
        let mut classes = [OTHER; 256];
        let mut byte = 0;
        while byte < 256 {
            match byte as u8 {
                b' ' | b'\t' => classes[byte] = SPACE,
                b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E' => classes[byte] = NUMERIC,
                _ => {}
            }
            byte += 1;
        }
        classes
    };
    let mut words = 0_u8;
    let mut previous = SPACE;
    let mut seen = 0;
    for &byte in text {
        let class = CLASSES[usize::from(byte)];
        // This adds 1 where a number follows a space.
        words = words.wrapping_add(previous & !class);
        previous = class;
        seen |= class;
    }
    (seen & OTHER == 0).then_some(words)
}
