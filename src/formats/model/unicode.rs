//! Text that looks like other text: the spaces of web pages and word processors, and the accents of macOS.

use crate::math::parallel;
use bstr::ByteSlice;
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// Large files are searched in parts of this size.
const PART_BYTES: usize = 4 << 20;
/// In Latin-1 and Windows-1252.
const NO_BREAK_SPACE: u8 = 0xa0;

/// Makes every kind of space an ASCII one, and drops characters of no width. Lines keep their numbers.
pub fn with_plain_spaces(text: Vec<u8>) -> Vec<u8> {
    let is_ascii = parallel::map_ranges(text.len(), PART_BYTES, |part| text[part].is_ascii());
    if is_ascii.contains(&false)
        && let Cow::Owned(plain) = replace_lookalikes(&text)
    {
        return plain;
    }
    text
}

/// One spelling for all names that look the same.
pub fn canonical_name(name: &[u8]) -> Vec<u8> {
    let name = replace_lookalikes(name);
    match name.to_str() {
        Ok(name) => String::from_iter(name.nfc()).into_bytes(),
        Err(_) => name.into_owned(),
    }
}

/// Bytes that are not UTF-8 stay as they are, since names come in any encoding.
pub fn replace_lookalikes(text: &[u8]) -> Cow<'_, [u8]> {
    let mut plain = Vec::new();
    let mut copied = 0;
    let mut at = 0;
    while let Some(skipped) = text[at..].find_non_ascii_byte() {
        at += skipped;
        // After another such byte, it may be the second half of a character in Shift JIS or GBK.
        let follows_ascii = at == copied || text[at - 1].is_ascii();
        let (character, length) = bstr::decode_utf8(&text[at..]);
        let replacement = match character {
            Some(character) => plain_form(character),
            None if text[at] == NO_BREAK_SPACE && follows_ascii => Some(" "),
            None => None,
        };
        if let Some(replacement) = replacement {
            plain.extend_from_slice(&text[copied..at]);
            plain.extend_from_slice(replacement.as_bytes());
            copied = at + length;
        }
        at += length;
    }
    if copied == 0 {
        return text.into();
    }
    plain.extend_from_slice(&text[copied..]);
    plain.into()
}

fn plain_form(character: char) -> Option<&'static str> {
    match character {
        // The zero-width space, marks of direction, the word joiner, and the byte-order mark of files that were joined.
        '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' => Some(""),
        '\u{2212}' => Some("-"),
        _ if character.is_whitespace() => Some(" "),
        _ => None,
    }
}
