//! What is checked of a layer before `openusd` parses it.

use crate::formats::files::decode_text;
use crate::formats::model::errors::out_of_memory;
use crate::formats::model::text::line_number;
use crate::{Error, Result, limits};
use bstr::ByteSlice;

/// Refuses what is not USD, and text that is nested deeply enough to overflow the parser's stack. Text becomes UTF-8.
pub fn checked_layer(bytes: Vec<u8>) -> Result<Vec<u8>> {
    if bytes.starts_with(b"PXR-USDC") {
        return Ok(bytes);
    }
    let text = decode_text(bytes).map_err(out_of_memory)?;
    if !text.trim_ascii_start().starts_with(b"#usda ") {
        return Err(Error::malformed("this is not USD, which starts with `#usda` or `PXR-USDC`"));
    }
    check_nesting(&text)?;
    Ok(String::from_utf8(text).unwrap_or_else(|error| error.as_bytes().to_str_lossy().into_owned()).into_bytes())
}

fn check_nesting(text: &[u8]) -> Result<()> {
    let mut depth = 0_u64;
    let mut at = 0;
    while let Some(byte) = text.get(at) {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        limits::USD_DEPTH.check(depth).map_err(|error| error.at_line(line_number(text, at)))?;
        at += token_length(&text[at..]);
    }
    Ok(())
}

/// The length of the comment, string or path that some text starts with, and else 1.
fn token_length(text: &[u8]) -> usize {
    let enclosed =
        |opening: usize, end: &[u8]| text[opening..].find(end).map_or(text.len(), |at| opening + at + end.len());
    match text {
        [b'#', ..] => text.find_byteset(b"\r\n").unwrap_or(text.len()),
        [b'/', b'*', ..] => enclosed(2, b"*/"),
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] | [b'@', b'@', b'@', ..] => enclosed(3, &text[..3]),
        [b'@', ..] => enclosed(1, b"@"),
        [b'<', ..] => enclosed(1, b">"),
        [quote @ (b'"' | b'\''), ..] => {
            let mut at = 1;
            while let Some(byte) = text.get(at).filter(|&byte| byte != quote) {
                at += if *byte == b'\\' { 2 } else { 1 };
            }
            at + 1
        }
        _ => 1,
    }
}
