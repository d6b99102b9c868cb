//! From the bytes of a file to a tree of elements.

use super::document::Class;
use crate::formats::model::text::line_number;
use crate::{Error, Result, limits};
use memchr::{memchr, memchr3, memmem};
use std::ops::Range;

/// No element of Mitsuba's has more than five, and the parser compares each with all the others.
const MOST_ATTRIBUTES: usize = 64;

/// Makes text that is safe to [`parse`], with its lines where they were.
///
/// Comments and declarations become blanks, since Mitsuba lets them break XML's rules and scenes do.
pub fn prepare(mut bytes: Vec<u8>) -> Result<String> {
    end_lines_with_line_feeds(&mut bytes);
    let mut scan = Scan { position: 0, depth: 0, has_root: false, last_closer: 0..0 };
    while let Some(gap) = memchr(b'<', &bytes[scan.position..]) {
        let start = scan.position + gap;
        scan.markup(&mut bytes, start).map_err(|error| error.at_line(line_number(&bytes, start)))?;
    }
    if !scan.has_root {
        return Err(not_a_scene());
    }
    let from_latin1 = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect();
    Ok(escape_ampersands(String::from_utf8(bytes).unwrap_or_else(|error| from_latin1(error.as_bytes()))))
}

/// Mitsuba 3 takes one that starts no reference for itself, as in a material named `Black & white`.
fn escape_ampersands(text: String) -> String {
    let Some((start, rest)) = text.split_once('&') else { return text };
    let mut escaped = start.to_owned();
    for after in rest.split('&') {
        let is_reference = ["#", "amp;", "lt;", "gt;", "quot;", "apos;"].iter().any(|name| after.starts_with(name));
        escaped.extend([if is_reference { "&" } else { "&amp;" }, after]);
    }
    escaped
}

pub fn parse(text: &str) -> Result<roxmltree::Document<'_>> {
    roxmltree::Document::parse(text).map_err(|error| {
        let line = match error {
            roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => text.lines().count(),
            _ => error.pos().row as usize,
        };
        Error::malformed(format!("bad XML: {error}")).at_line(line)
    })
}

fn not_a_scene() -> Error {
    Error::malformed("this is no scene of Mitsuba's, which starts with `<scene version=...>`")
}

fn end_lines_with_line_feeds(bytes: &mut [u8]) {
    let mut position = 0;
    while let Some(gap) = memchr(b'\r', &bytes[position..]) {
        position += gap + 1;
        if bytes.get(position) != Some(&b'\n') {
            bytes[position - 1] = b'\n';
        }
    }
}

/// A first pass over the text. The parser recurses, so the depth has to be known before it starts.
struct Scan {
    position: usize,
    depth: u64,
    has_root: bool,
    /// The `>` or `/>` of the last tag.
    last_closer: Range<usize>,
}

impl Scan {
    fn markup(&mut self, bytes: &mut [u8], start: usize) -> Result<()> {
        let rest = &mut bytes[start..];
        let length = match rest.get(1) {
            Some(b'!' | b'?') => {
                self.position = start + blank_out(rest)?;
                return Ok(());
            }
            Some(b'/') => self.end_tag(rest)?,
            _ => self.start_tag(rest)?,
        };
        self.close_gap(bytes, start);
        self.position = start + length;
        let closer_length = if bytes[self.position - 2] == b'/' { 2 } else { 1 };
        self.last_closer = self.position - closer_length..self.position;
        Ok(())
    }

    /// Moves the blanks before a tag into the last one: `<a/> <b>` becomes `<a /><b>`. Each gap would be a node of the
    /// tree, which would then have over twice as many.
    fn close_gap(&self, bytes: &mut [u8], next_tag: usize) {
        let Range { start, end } = self.last_closer;
        if bytes[end..next_tag].iter().all(u8::is_ascii_whitespace) {
            bytes[start..next_tag].rotate_left(end - start);
        }
    }

    fn end_tag(&mut self, tag: &[u8]) -> Result<usize> {
        if !self.has_root {
            return Err(not_a_scene());
        }
        self.depth = self.depth.saturating_sub(1);
        Ok(1 + memchr(b'>', tag).ok_or_else(|| unclosed("a tag"))?)
    }

    fn start_tag(&mut self, tag: &[u8]) -> Result<usize> {
        if !self.has_root {
            let name = tag[1..].split(|byte| !byte.is_ascii_alphanumeric()).next().unwrap_or_default();
            str::from_utf8(name).ok().and_then(Class::of_tag).ok_or_else(not_a_scene)?;
            self.has_root = true;
        }
        let mut position = 1;
        for _ in 0..=MOST_ATTRIBUTES {
            position += memchr3(b'>', b'"', b'\'', &tag[position..]).ok_or_else(|| unclosed("a tag"))?;
            if tag[position] == b'>' {
                self.depth += u64::from(tag[position - 1] != b'/');
                limits::XML_DEPTH.check(self.depth)?;
                return Ok(position + 1);
            }
            position += 2 + memchr(tag[position], &tag[position + 1..]).ok_or_else(|| unclosed("a quote"))?;
        }
        Err(Error::malformed("an element has too many attributes"))
    }
}

/// Blanks the comment or declaration that some text starts with, and gives its length.
fn blank_out(text: &mut [u8]) -> Result<usize> {
    let (opening, closing) = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")]
        .into_iter()
        .find(|(opening, _)| text.starts_with(opening.as_bytes()))
        .unwrap_or(("<!", ">"));
    let inside = memmem::find(&text[opening.len()..], closing.as_bytes());
    let length = opening.len() + inside.ok_or_else(|| unclosed("a comment or a declaration"))? + closing.len();
    if opening == "<!" && (!text.starts_with(b"<!DOCTYPE") || text[..length].contains(&b'[')) {
        return Err(Error::unsupported("XML entities and other declarations are not read"));
    }
    text[..length].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    Ok(length)
}

fn unclosed(what: &str) -> Error {
    Error::malformed(format!("bad XML: {what} is never closed"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::model::text::LineCounter;

    #[test]
    fn comments_may_hold_anything_and_lines_stay_where_they_were() {
        let text =
            prepare(b"\n<?xml version='1.0'?><!-- -- <a>\r\xe9 ---><!DOCTYPE scene>\r\n<scene id='\xe9'/>".to_vec())
                .unwrap();
        let tree = parse(&text).unwrap();
        assert_eq!(tree.root_element().attribute("id"), Some("é"));
        assert_eq!(line_number(text.as_bytes(), tree.root_element().range().start), 4);
    }

    #[test]
    fn the_blanks_between_tags_make_no_nodes() {
        let text = prepare(b"<scene>\n <a b='/'/> <!-- c -->\n <d>\n</d>\n <e/></scene>\n".to_vec()).unwrap();
        let tree = parse(&text).unwrap();
        let mut lines = LineCounter::new(text.as_bytes());
        let found: Vec<_> = tree.root_element().descendants().map(|node| lines.line_at(node.range().start)).collect();
        assert_eq!(found, [1, 2, 3, 5]);
    }

    #[test]
    fn an_ampersand_may_stand_for_itself() {
        let text = prepare(b"<scene id='R&D && &amp; &#65;&lt;'/>".to_vec()).unwrap();
        assert_eq!(parse(&text).unwrap().root_element().attribute("id"), Some("R&D && & A<"));
    }

    #[test]
    fn quotes_hide_no_nesting() {
        let error = prepare("<scene id='/>'>".repeat(100_000).into_bytes()).unwrap_err();
        assert_eq!(error.kind(), crate::ErrorKind::Limit);
    }

    #[test]
    fn other_files_are_not_quoted() {
        for text in ["secret", "<secret></other>", "<!DOCTYPE a [<!ENTITY secret 'b'>]><scene/>"] {
            assert!(!prepare(text.into()).unwrap_err().message().contains("secret"));
        }
    }
}
