//! The header of a PLY file.
//!
//! Programs name their own properties freely, and some have more types than the format does. ply-rs refuses those,
//! even where they are of no interest, so it is not used.

use crate::formats::model::errors::{quoted, truncated};
use crate::formats::model::text::line_end;
use crate::formats::model::unicode::replace_lookalikes;
use crate::{Error, Result};
use bstr::ByteSlice;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ScalarType {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    /// In text it is still one word, but in binary its size is not known.
    Unknown,
}

impl ScalarType {
    fn of(name: &str) -> Self {
        match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" | "bool" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" => Self::I64,
            "uint64" => Self::U64,
            "half" | "float16" => Self::F16,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => Self::Unknown,
        }
    }
}

pub struct PlyProperty {
    /// In lower case.
    pub name: String,
    /// The type of its length, if it is a list.
    pub count_type: Option<ScalarType>,
    pub value_type: ScalarType,
    pub line: usize,
}

pub struct PlyElement {
    /// In lower case.
    pub name: String,
    /// How many records it claims to have.
    pub count: u64,
    pub properties: Vec<PlyProperty>,
}

impl PlyElement {
    /// The index of a property.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|property| property.name == name)
    }

    /// The indices of the first set of names that it has in full.
    pub fn find_all<const N: usize>(&self, choices: &[[&str; N]]) -> Option<[usize; N]> {
        choices.iter().find_map(|names| {
            let mut properties = [0; N];
            for (property, name) in properties.iter_mut().zip(names) {
                *property = self.find(name)?;
            }
            Some(properties)
        })
    }
}

pub struct PlyHeader {
    pub encoding: Encoding,
    /// In the order of the body.
    pub elements: Vec<PlyElement>,
    /// The names in MeshLab's `TextureFile` comments.
    pub texture_files: Vec<Vec<u8>>,
    /// Where the body starts.
    pub length: usize,
}

impl PlyHeader {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let magic_start = bytes.len() - bytes.trim_ascii_start().len();
        if !bytes[magic_start..].get(..3).is_some_and(|magic| magic.eq_ignore_ascii_case(b"ply")) {
            return Err(Error::malformed("this is not a PLY file, which starts with `ply`"));
        }
        // A file with plain CR line ends may have binary data that starts with an LF.
        let has_plain_cr = matches!(bytes[line_end(bytes, magic_start)..], [b'\r', next, ..] if next != b'\n');

        let mut parser = HeaderParser::default();
        let mut start = 0;
        while !parser.has_ended {
            if start > bytes.len() {
                return Err(truncated().reworded(|message| format!("{message} (the header has no `end_header`)")));
            }
            let end = line_end(bytes, start);
            parser.add_line(replace_lookalikes(&bytes[start..end]).trim_ascii())?;
            start = if !has_plain_cr && bytes[end..].starts_with(b"\r\n") { end + 2 } else { end + 1 };
        }
        let HeaderParser { encoding, elements, texture_files, .. } = parser;
        let encoding = encoding.ok_or_else(|| Error::malformed("the header has no `format` line"))?;
        Ok(Self { encoding, elements, texture_files, length: start.min(bytes.len()) })
    }

    /// How many records the elements of a name claim to have.
    pub fn count(&self, name: &str) -> u64 {
        let named = self.elements.iter().filter(|element| element.name == name);
        named.fold(0, |sum, element| sum.saturating_add(element.count))
    }
}

#[derive(Default)]
struct HeaderParser {
    encoding: Option<Encoding>,
    elements: Vec<PlyElement>,
    texture_files: Vec<Vec<u8>>,
    line: usize,
    has_ended: bool,
}

impl HeaderParser {
    fn add_line(&mut self, line: &[u8]) -> Result<()> {
        self.line += 1;
        self.apply(line)
            .ok_or_else(|| Error::malformed(format!("the header cannot have {}", quoted(line))).at_line(self.line))
    }

    fn apply(&mut self, line: &[u8]) -> Option<()> {
        let lower_case = line.to_str_lossy().to_ascii_lowercase();
        let words: Vec<&str> = lower_case.split(|letter| letter <= ' ').filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["format", "ascii", ..] => self.encoding = Some(Encoding::Ascii),
            ["format", "binary_little_endian", ..] => self.encoding = Some(Encoding::LittleEndian),
            ["format", "binary_big_endian", ..] => self.encoding = Some(Encoding::BigEndian),
            ["element", ref name @ .., count] if !name.is_empty() => {
                let count = count.parse().ok()?;
                self.elements.push(PlyElement { name: name.join(" "), count, properties: Vec::new() });
            }
            ["property", "list", count_type, value_type, ref name @ ..] => {
                self.add_property(name, Some(count_type), value_type)?;
            }
            ["property", value_type, ref name @ ..] => self.add_property(name, None, value_type)?,
            ["format" | "element" | "property", ..] => return None,
            ["comment", "texturefile", _, ..] => {
                let name_start = lower_case.find("texturefile")? + "texturefile".len();
                self.texture_files.push(line[name_start..].trim_ascii().to_vec());
            }
            ["end_header", ..] => self.has_ended = true,
            // Comments come in any encoding, and some without their keyword.
            _ => {}
        }
        Some(())
    }

    fn add_property(&mut self, name: &[&str], count_type: Option<&str>, value_type: &str) -> Option<()> {
        if name.is_empty() {
            return None;
        }
        self.elements.last_mut()?.properties.push(PlyProperty {
            name: name.join(" "),
            count_type: count_type.map(ScalarType::of),
            value_type: ScalarType::of(value_type),
            line: self.line,
        });
        Some(())
    }
}
