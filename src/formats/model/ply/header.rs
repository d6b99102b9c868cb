//! The header of a PLY file. ply-rs parses a copy of it, without the lines that it would refuse.

use crate::formats::model::errors::truncated;
use crate::formats::model::text::line_end;
use crate::{Error, Result};
use bstr::ByteSlice;
use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{DefaultElement, ElementDef, Encoding, Header};

const KEYWORDS: [&str; 4] = ["format", "element", "property", "end_header"];

pub struct PlyHeader<'a> {
    parsed: Header,
    /// The names in MeshLab's `TextureFile` comments.
    pub texture_files: Vec<&'a [u8]>,
    /// Where the body starts.
    pub length: usize,
}

impl<'a> PlyHeader<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        if !bytes.get(..3).is_some_and(|magic| magic.eq_ignore_ascii_case(b"ply")) {
            return Err(Error::malformed("this is not a PLY file, which starts with `ply`"));
        }
        let magic_end = line_end(bytes, 0);
        // A file with plain CR line ends may have binary data that starts with an LF.
        let is_crlf = bytes[magic_end..].starts_with(b"\r\n");
        let next_line = |end: usize| if is_crlf && bytes[end..].starts_with(b"\r\n") { end + 2 } else { end + 1 };

        let mut normalized = b"ply\n".to_vec();
        let mut texture_files = Vec::new();
        let mut start = next_line(magic_end);
        while !normalized.ends_with(b"\nend_header\n") {
            if start > bytes.len() {
                return Err(truncated().reworded(|message| format!("{message} (the header has no `end_header`)")));
            }
            let end = line_end(bytes, start);
            let line = bytes[start..end].trim_ascii();
            if let Some(name) = line.strip_prefix(b"comment TextureFile") {
                texture_files.push(name.trim_ascii());
            }
            // Comments come in any encoding, and some without their keyword. Each keeps its line, for errors' sake.
            let has_keyword = KEYWORDS.iter().any(|keyword| line.starts_with_str(keyword));
            normalized.extend_from_slice(if has_keyword { line } else { b"comment" });
            normalized.push(b'\n');
            start = next_line(end);
        }
        Ok(Self { parsed: parse_normalized(&normalized)?, texture_files, length: start.min(bytes.len()) })
    }

    pub fn encoding(&self) -> Encoding {
        self.parsed.encoding
    }

    /// In the order of the body.
    pub fn elements(&self) -> impl Iterator<Item = &ElementDef> {
        self.parsed.elements.values()
    }

    /// How many records an element claims to have.
    pub fn count(&self, element: &str) -> u64 {
        self.parsed.elements.get(element).map_or(0, |element| element.count as u64)
    }
}

fn parse_normalized(header: &[u8]) -> Result<Header> {
    Parser::<DefaultElement>::new().read_ply_header(&mut &header[..]).map_err(|error| {
        if let Some(line @ 1..) = error.line()
            && let Some(text) = header.lines().nth(line - 1)
        {
            return Error::malformed(format!("the header cannot have {:?}", text.as_bstr())).at_line(line);
        }
        Error::malformed(error)
    })
}
