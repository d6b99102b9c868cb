//! What the text formats share: lines, tokens, and numbers as C programs print them.

use super::errors::{not_a_number, truncated};
use crate::{Error, Result};
use bstr::ByteSlice;
use std::borrow::Cow;

/// Where the line that holds an offset ends.
#[inline]
pub fn line_end(text: &[u8], from: usize) -> usize {
    match memchr::memchr2(b'\n', b'\r', &text[from..]) {
        Some(length) => from + length,
        None => text.len(),
    }
}

/// The line that holds an offset, counted from 1. It reads all before that, so it is for reporting a problem.
pub fn line_number(text: &[u8], offset: usize) -> usize {
    LineCounter::new(text).line_at(offset)
}

/// Gives the lines of ascending offsets in one pass. Lines end with LF, CR or both.
pub struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    pub fn line_at(&mut self, offset: usize) -> usize {
        let offset = offset.max(self.offset);
        let passed = &self.text[self.offset..offset];
        let line_ends = memchr::memchr2_iter(b'\n', b'\r', passed).filter(|&at| !passed[at..].starts_with(b"\r\n"));
        self.line += line_ends.count();
        self.offset = offset;
        self.line
    }
}

/// UTF-8, or else Latin-1.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(|&byte| char::from(byte)).collect(), Cow::Borrowed)
}

/// A number as Rust spells it, from one that may have a decimal comma or be a C library's NaN or infinity.
pub fn normalize_number(word: &[u8]) -> Option<Cow<'_, str>> {
    let is_number = |word: &str| word.parse::<f64>().is_ok();
    let word = word.to_str().ok()?.trim_end_matches(',');
    if is_number(word) {
        return Some(word.into());
    }
    if word.contains("1.#") || word.contains("nan(") {
        return Some("nan".into());
    }
    let with_point = word.replace(',', ".");
    if is_number(&with_point) { Some(with_point.into()) } else { None }
}

/// A number in any of the spellings of [`normalize_number`], unless it is NaN or infinite.
pub fn parse_finite(word: &[u8]) -> Option<f32> {
    let number: f32 = normalize_number(word)?.parse().ok()?;
    number.is_finite().then_some(number)
}

/// Splits text at white space, for formats in which line ends mean nothing.
pub struct Tokenizer<'a> {
    text: &'a [u8],
    /// Where the latest token starts and ends.
    start: usize,
    end: usize,
}

impl<'a> Tokenizer<'a> {
    pub fn new(text: &'a [u8], from: usize) -> Self {
        Self { text, start: from, end: from }
    }

    pub fn number(&mut self) -> Result<f64> {
        let token = self.next().ok_or_else(|| self.locate(truncated()))?;
        if let Ok(as_written) = token.to_str()
            && let Ok(number) = as_written.parse()
        {
            return Ok(number);
        }
        let number = normalize_number(token).and_then(|normalized| normalized.parse().ok());
        number.ok_or_else(|| self.locate(not_a_number(token)))
    }

    /// For a token that may be any word.
    pub fn number_or_nan(&mut self) -> Result<f64> {
        let token = self.next().ok_or_else(|| self.locate(truncated()))?;
        Ok(normalize_number(token).and_then(|normalized| normalized.parse().ok()).unwrap_or(f64::NAN))
    }

    pub fn skip_line(&mut self) {
        self.end = line_end(self.text, self.end);
    }

    /// Gives an error the line of the latest token.
    pub fn locate(&self, error: Error) -> Error {
        error.at_line(line_number(self.text, self.start))
    }
}

impl<'a> Iterator for Tokenizer<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        self.start = self.end + self.text[self.end..].iter().position(|&byte| byte > b' ')?;
        let token = first_token(&self.text[self.start..]);
        self.end = self.start + token.len();
        Some(token)
    }
}

/// The text before the first space or control character.
#[inline]
pub fn first_token(text: &[u8]) -> &[u8] {
    let length = text.iter().position(|&byte| byte <= b' ').unwrap_or(text.len());
    &text[..length]
}
