//! The elements of an XML file, one after another.

use crate::formats::model::text::LineCounter;
use crate::{Error, Result, limits};
use quick_xml::escape::unescape;
use quick_xml::events::attributes::AttrError::{self, *};
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesStart, Event};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::error::Error as _;

/// Real elements have far fewer, and each is compared with all the others.
const MOST_ATTRIBUTES: usize = 64;

/// An element, without its children.
pub struct Node<'a> {
    pub tag: &'a str,
    pub attributes: SmallVec<(&'a str, Cow<'a, str>), 4>,
    /// How many elements lie around it.
    depth: u64,
}

impl Node<'_> {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| &**value)
    }
}

pub struct Elements<'a> {
    text: &'a str,
    parser: quick_xml::Reader<&'a [u8]>,
    /// How many elements are open.
    depth: u64,
    /// That of the outermost element, even if its attributes are bad.
    pub root_tag: Option<&'a str>,
    lines: LineCounter<'a>,
    /// That of the last element, or of the error.
    pub line: usize,
}

impl<'a> Elements<'a> {
    pub fn new(text: &'a str) -> Self {
        // The parser would skip a byte-order mark without counting it.
        let text = text.trim_start_matches('\u{feff}');
        let mut parser = quick_xml::Reader::from_str(text);
        parser.config_mut().trim_text_start = true;
        parser.config_mut().allow_dangling_amp = true;
        Self { text, parser, depth: 0, root_tag: None, lines: LineCounter::new(text.as_bytes()), line: 1 }
    }

    /// The first element, if there is any.
    pub fn root(&mut self) -> Result<Option<Node<'a>>> {
        self.next_at(0)
    }

    /// Passes over whatever is left of the last child.
    #[inline]
    pub fn next_child(&mut self, parent: &Node) -> Result<Option<Node<'a>>> {
        self.next_at(parent.depth + 1)
    }

    /// Checks that the root is the only one.
    pub fn finish(&mut self) -> Result<()> {
        self.next_at(0)?.map_or(Ok(()), |_| Err(bad_xml("an element follows the last closing tag")))
    }

    fn next_at(&mut self, depth: u64) -> Result<Option<Node<'a>>> {
        while self.depth >= depth {
            let event = self.parser.read_event().map_err(|error| {
                self.go_to(self.parser.error_position() as usize);
                bad_xml(error.source().unwrap_or(&error))
            })?;
            let end = self.parser.buffer_position() as usize;
            match event {
                Event::Start(start) => {
                    self.depth += 1;
                    limits::XML_DEPTH.check(self.depth)?;
                    if self.depth == depth + 1 {
                        return self.node(&start, end - ">".len(), depth).map(Some);
                    }
                }
                Event::Empty(start) if self.depth == depth => {
                    return self.node(&start, end - "/>".len(), depth).map(Some);
                }
                Event::End(_) => self.depth -= 1,
                Event::DocType(declaration) if declaration.contains('[') => {
                    self.go_to(end.saturating_sub(declaration.len()));
                    return Err(Error::unsupported("XML entities and other declarations are not read"));
                }
                Event::Text(text) if self.depth == 0 => {
                    self.go_to(end - text.len());
                    return Err(bad_xml("there is text outside the outermost element"));
                }
                Event::Eof if self.depth == 0 => break,
                Event::Eof => {
                    self.go_to(self.text.trim_ascii_end().len());
                    return Err(bad_xml("an element is never closed"));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn go_to(&mut self, offset: usize) {
        self.line = self.lines.line_at(offset);
    }

    /// The tag's contents are taken from the text again, since what an event lends does not outlive it.
    #[inline]
    fn node(&mut self, start: &BytesStart, end: usize, depth: u64) -> Result<Node<'a>> {
        let contents = &self.text[end - start.len()..end];
        self.go_to(end - start.len());
        let mut node = Node { tag: &contents[..start.name().0.len()], attributes: SmallVec::new(), depth };
        self.root_tag.get_or_insert(node.tag);
        if !node.tag.starts_with(char::is_alphabetic) {
            return Err(bad_xml("a tag must start with a name"));
        }
        for attribute in Attributes::new(contents, node.tag.len()).with_checks(false) {
            let attribute = attribute.map_err(|error| self.bad_attribute(&error, end - start.len()))?;
            let name = attribute.key.into_inner();
            if node.attribute(name).is_some() || node.attributes.len() == MOST_ATTRIBUTES {
                return Err(bad_xml("an element has an attribute twice, or too many"));
            }
            let value = if attribute.value.contains('&') { resolve(&attribute.value)?.into() } else { attribute.value };
            node.attributes.push((name, value));
        }
        Ok(node)
    }

    #[cold]
    fn bad_attribute(&mut self, error: &AttrError, tag_start: usize) -> Error {
        let (ExpectedName(offset)
        | ExpectedEq(offset)
        | ExpectedValue(offset)
        | UnquotedValue(offset)
        | ExpectedQuote(offset, _)
        | Duplicated(offset, _)) = *error;
        self.go_to((tag_start + offset).min(self.text.len()));
        bad_xml("an attribute must be written as `name=\"value\"`")
    }
}

/// Mitsuba 3 takes an ampersand that starts no reference for itself, as in a material named `Black & white`.
fn resolve(value: &str) -> Result<String> {
    let mut parts = value.split('&');
    let mut escaped = parts.next().unwrap_or_default().to_owned();
    for after in parts {
        let is_reference = ["#", "amp;", "lt;", "gt;", "quot;", "apos;"].iter().any(|name| after.starts_with(name));
        escaped.extend([if is_reference { "&" } else { "&amp;" }, after]);
    }
    Ok(unescape(&escaped).map_err(bad_xml)?.into_owned())
}

#[cold]
fn bad_xml(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format!("bad XML: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_may_hold_anything_and_every_kind_of_line_end_counts() {
        let mut elements =
            Elements::new("\n<?xml version='1.0'?><!-- -- <a>\ré ---><!DOCTYPE scene>\r\n<scene id='é'/>");
        assert_eq!(elements.root().unwrap().unwrap().attribute("id"), Some("é"));
        assert_eq!(elements.line, 4);
    }

    #[test]
    fn what_is_within_a_child_is_passed_over() {
        let mut elements = Elements::new("<scene>\n <a b='/'/> text\n <d><f/>\n</d>\n <e/></scene>\n");
        let root = elements.root().unwrap().unwrap();
        let found = std::iter::from_fn(|| Some((elements.next_child(&root).unwrap()?.tag, elements.line)));
        assert_eq!(found.collect::<Vec<_>>(), [("a", 2), ("d", 3), ("e", 5)]);
        assert_eq!(elements.finish(), Ok(()));
    }

    #[test]
    fn an_ampersand_may_stand_for_itself() {
        let root = Elements::new("<scene id='R&D && &amp; &#65;&lt;'/>").root().unwrap().unwrap();
        assert_eq!(root.attribute("id"), Some("R&D && & A<"));
    }

    #[test]
    fn errors_say_what_is_wrong_and_where() {
        for (text, line, words) in [
            ("\u{feff}<scene>\n<shape></shap>", 2, "</shape>"),
            ("<scene>\n<shape\n type=cube/></scene>", 3, "attribute"),
            ("<scene>\n<<float/></scene>", 2, "name"),
            ("<scene/>\nrest", 2, "text outside"),
        ] {
            let mut elements = Elements::new(text);
            let root = elements.root().unwrap().unwrap();
            let error = elements.next_child(&root).and_then(|_| elements.finish()).unwrap_err();
            assert!(error.message().contains(words) && elements.line == line, "{error} on line {}", elements.line);
        }
    }

    #[test]
    fn quotes_hide_no_nesting() {
        let text = "<scene id='/>'>".repeat(100_000);
        let mut elements = Elements::new(&text);
        elements.root().unwrap().unwrap();
        assert_eq!(elements.finish().unwrap_err().kind(), crate::ErrorKind::Limit);
    }
}
