//! The words, strings, numbers and brackets of one file.

use crate::formats::import::decimal::short_decimal;
use crate::formats::import::pbrt::parameters::quoted;
use crate::formats::import::sources::Source;
use crate::formats::model::text::decode;
use crate::{Error, Result};
use std::borrow::Cow;

static ENDS_WORD: [bool; 256] = byte_set(b" \t\x0c\n\r\"[]#");
static INTERRUPTS_STRING: [bool; 256] = byte_set(b"\"\\\n\r");

/// Its errors have no place: that is [`Self::source`].
#[derive(Clone)]
pub struct Tokens<'a> {
    rest: &'a [u8],
    file: Source,
    line: usize,
    /// Whether the file has shown itself to be a scene, so that errors may quote it.
    pub is_scene: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8], file: Source) -> Self {
        Self { rest: text, file, line: 1, is_scene: false }
    }

    pub fn source(&self) -> Source {
        self.file.at_line(self.line)
    }

    /// Passes over spaces and comments, and gives the first byte of the next token.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        match *self.rest {
            [first, ..] if is_visible(first) => Some(first),
            [gap @ (b' ' | b'\n'), second, ..] if is_visible(second) => {
                self.line += usize::from(gap == b'\n');
                self.rest = &self.rest[1..];
                Some(second)
            }
            _ => self.peek_after_gap(),
        }
    }

    fn peek_after_gap(&mut self) -> Option<u8> {
        let mut rest = self.rest;
        loop {
            rest = match rest {
                [b' ', after @ ..] => after,
                [b'\r', b'\n', after @ ..] | [b'\n' | b'\r', after @ ..] => {
                    self.line += 1;
                    after
                }
                [b'\t' | b'\x0c', after @ ..] => after,
                [b'#', after @ ..] => &after[memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())..],
                _ => break,
            };
        }
        self.rest = rest;
        rest.first().copied()
    }

    /// Takes a bracket if it comes next.
    #[inline(always)]
    pub fn take(&mut self, bracket: u8) -> bool {
        let is_next = self.peek() == Some(bracket);
        if is_next {
            self.rest = &self.rest[1..];
        }
        is_next
    }

    /// The next token, which stays in place. It is empty unless it is a bare word.
    pub fn peek_word(&mut self) -> &'a [u8] {
        self.peek();
        &self.rest[..self.rest.iter().position(|&byte| ends_word(byte)).unwrap_or(self.rest.len())]
    }

    pub fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.skip(word);
        word
    }

    /// Takes a word that [`Self::peek_word`] has just given.
    pub fn skip(&mut self, word: &[u8]) {
        self.rest = &self.rest[word.len()..];
    }

    /// One that is finite in single precision, as pbrt's are.
    #[inline(always)]
    pub fn number(&mut self) -> Result<f64> {
        self.peek();
        match short_decimal(self.rest) {
            Some((number, rest @ &[next, ..])) if ends_word(next) => {
                self.rest = rest;
                Ok(number)
            }
            _ => self.any_number(),
        }
    }

    fn any_number(&mut self) -> Result<f64> {
        match fast_float2::parse_partial::<f64, _>(self.rest) {
            Ok((number, length))
                if number.abs() <= f32::MAX.into() && self.rest.get(length).is_none_or(|&byte| ends_word(byte)) =>
            {
                self.rest = &self.rest[length..];
                Ok(number)
            }
            _ => Err(self.expected("a finite number")),
        }
    }

    /// With or without brackets around them.
    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N]> {
        let has_brackets = self.take(b'[');
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        if has_brackets && !self.take(b']') {
            return Err(self.expected(&format!("`]` after {N} numbers")));
        }
        Ok(numbers)
    }

    /// What stands between two quotes, as it is written.
    pub fn raw_string(&mut self) -> Result<&'a [u8]> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a string in quotes"));
        }
        let mut end = 1;
        loop {
            end += self.rest[end..].iter().take_while(|&&byte| !INTERRUPTS_STRING[usize::from(byte)]).count();
            match self.rest[end..] {
                [b'"', ..] => break,
                [b'\\', b'"' | b'\\', ..] => end += 2,
                [] | [b'\n' | b'\r', ..] => return Err(Error::malformed("a string has no closing quote")),
                _ => end += 1,
            }
        }
        let string = &self.rest[1..end];
        self.rest = &self.rest[end + 1..];
        Ok(string)
    }

    /// A backslash escapes only a quote or itself. Any other is more likely part of a path.
    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        let bytes = self.raw_string()?;
        let text = decode(bytes);
        Ok(if bytes.contains(&b'\\') { text.replace("\\\"", "\"").replace("\\\\", "\\").into() } else { text })
    }

    /// The error for a next token that is not what it should be.
    #[cold]
    pub fn expected(&mut self, what: &str) -> Error {
        let found = match (self.peek(), self.peek_word()) {
            _ if !self.is_scene => return Error::malformed(format!("expected {what}; is this a pbrt scene?")),
            (None, _) => "the end of the file".into(),
            (Some(b'"'), _) => "a string".into(),
            (Some(bracket), []) => quoted(&decode(&[bracket])),
            (_, word) => quoted(&decode(word)),
        };
        Error::malformed(format!("expected {what}, and found {found}"))
    }
}

/// Whether it is sure to be part of a token.
#[inline(always)]
fn is_visible(byte: u8) -> bool {
    byte > b' ' && byte != b'#'
}

#[inline(always)]
fn ends_word(byte: u8) -> bool {
    ENDS_WORD[usize::from(byte)]
}

const fn byte_set(mut members: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [member, others @ ..] = members {
        set[*member as usize] = true;
        members = others;
    }
    set
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_counts_once() {
        let mut tokens = Tokens::new(b"# caf\xe9\r\r\n\nA[-.5 +1e1]\"x\\\"\\y#\"", Source::default());
        assert_eq!(tokens.word(), b"A");
        assert_eq!(tokens.source().line, 4);
        assert_eq!(tokens.numbers().unwrap(), [-0.5, 10.0]);
        assert_eq!(tokens.string().unwrap(), "x\"\\y#");
        assert_eq!(tokens.peek(), None);
    }

    #[test]
    fn short_numbers_are_read_as_long_ones_are() {
        let words = "0 -0 7. .1 -.3 0.004972 123456789012345 0.99999999999999 9007199254740993 0.30000000000000004 1e3";
        for word in words.split(' ') {
            let number = Tokens::new(format!("{word} ").as_bytes(), Source::default()).number().unwrap();
            assert_eq!(number.to_bits(), word.parse::<f64>().unwrap().to_bits(), "{word}");
        }
    }

    #[test]
    fn numbers_are_whole_words_and_finite() {
        for bad in ["nan", "inf", "1e39", "1x", "1.2.3 ", "- ", ". ", "", "\"1\""] {
            assert!(Tokens::new(bad.as_bytes(), Source::default()).number().is_err(), "{bad}");
        }
    }
}
