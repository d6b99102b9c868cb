//! Splits OBJ and MTL text into statements and words. It stays bytes, since names come in any encoding.

use crate::Error;
use crate::formats::model::text::{first_token, line_end, line_number};
use bstr::ByteSlice;
use std::ops::Range;

/// Only these can be continued. Other statements hold names, and a backslash at the end of one belongs to it.
const NUMERIC_KEYWORDS: [&str; 8] = ["v", "vt", "vn", "f", "ka", "kd", "ks", "ke"];

/// An error and its place in the text. Every chunk may have one, so lines are counted only for the one reported.
pub struct StatementError {
    pub offset: usize,
    pub error: Error,
}

impl StatementError {
    pub fn with_line(self, text: &[u8]) -> Error {
        self.error.at_line(line_number(text, self.offset))
    }
}

/// A line that is neither empty nor a comment, with any lines that continue it.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    /// Where the keyword starts in the text.
    pub offset: usize,
    pub keyword: &'a [u8],
    /// What follows the keyword, trimmed.
    pub arguments: &'a [u8],
}

impl<'a> Statement<'a> {
    /// Whether it has this keyword, in any letter case.
    pub fn is(&self, keyword: &str) -> bool {
        self.keyword.eq_ignore_ascii_case(keyword.as_bytes())
    }

    #[inline]
    pub fn is_face(&self) -> bool {
        matches!(self.keyword, b"f" | b"F" | b"fo")
    }

    /// Whether it looks like a mistyped statement, such as `f1 2 3`, and not like one that is merely unknown.
    pub fn is_garbled(&self) -> bool {
        let lacks_a_space = matches!(self.keyword, [b'v' | b'f', next, ..] if !next.is_ascii_alphabetic());
        lacks_a_space || !self.keyword.is_ascii()
    }

    /// The arguments before any comment.
    pub fn words(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        before_comment(self.arguments).split(|&byte| is_separator(byte)).filter(|word| !word.is_empty())
    }

    /// The arguments as one name. Only a `#` that stands alone starts a comment, since 3ds Max writes `Material #2`.
    pub fn name(&self) -> &'a [u8] {
        let text = self.arguments;
        let is_space_at = |at: usize| text.get(at).is_none_or(u8::is_ascii_whitespace);
        let stands_alone = |&at: &usize| (at == 0 || is_space_at(at - 1)) && is_space_at(at + 1);
        let end = text.find_iter("#").find(stands_alone).unwrap_or(text.len());
        // Programs that write fields of a fixed width leave NULs behind.
        let length = text[..end].iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1);
        &text[..length]
    }

    pub fn error(&self, error: Error) -> StatementError {
        StatementError { offset: self.offset, error }
    }
}

/// A comment may touch the last word, but the `#` of Windows' `1.#INF` starts none.
fn before_comment(text: &[u8]) -> &[u8] {
    if !text.contains(&b'#') {
        return text;
    }
    let mut word_start = 0;
    for word in text.split(|&byte| is_separator(byte)) {
        if let Some(hash) = word.find_byte(b'#')
            && !word.contains_str("1.#")
        {
            return &text[..word_start + hash];
        }
        word_start += word.len() + 1;
    }
    text
}

/// Whether a byte separates numbers. A backslash does where it joins two lines.
#[inline]
pub fn is_separator(byte: u8) -> bool {
    (byte <= b' ') | (byte == b'\\')
}

/// The text before the first separator.
pub fn first_word(text: &[u8]) -> &[u8] {
    text.split(|&byte| is_separator(byte)).next().unwrap_or_default()
}

/// The statements that start in a range of the text.
pub fn statements(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Statement<'_>> {
    let mut end = range.start;
    std::iter::from_fn(move || {
        loop {
            let offset = end + text.get(end..range.end)?.iter().position(|&byte| byte > b' ')?;
            end = line_end(text, offset);
            let line = &text[offset..end];
            let keyword = first_token(line);
            if keyword[0] == b'#' {
                continue;
            }
            if is_continued(line) && is_numeric(keyword) {
                end = end_of_continuation(text, end);
            }
            let arguments = text[offset + keyword.len()..end].trim_ascii();
            return Some(Statement { offset, keyword, arguments });
        }
    })
}

/// Cuts the text into ranges of about `size` bytes that split no statement.
pub fn chunk_ranges(text: &[u8], size: usize) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let earliest_end = (start + size).min(text.len());
        let end = end_of_continuation(text, line_end(text, earliest_end));
        ranges.push(start..end);
        start = end;
    }
    ranges
}

#[inline]
fn is_continued(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"\\") && !line.contains(&b'#')
}

fn is_numeric(keyword: &[u8]) -> bool {
    NUMERIC_KEYWORDS.iter().any(|known| keyword.eq_ignore_ascii_case(known.as_bytes()))
}

/// From the end of a line, goes on to the end of the next line that is not continued.
fn end_of_continuation(text: &[u8], mut end: usize) -> usize {
    while end < text.len() {
        let start = if text[end..].starts_with(b"\r\n") { end + 2 } else { end + 1 };
        end = line_end(text, start);
        if !is_continued(&text[start..end]) {
            break;
        }
    }
    end
}
