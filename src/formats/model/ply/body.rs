//! The records that follow a PLY header.
//!
//! The reader of ply-rs is not used, since it refuses numbers such as `.5` and `nan`, and looks up every value by name.

use super::header::PlyHeader;
use crate::formats::model::errors::truncated;
use crate::formats::model::text::Tokenizer;
use crate::{Error, Result};
use ply_rs_bw::ply::{ElementDef, Encoding, PropertyType, ScalarType};

/// One instance of an element, such as one vertex. Properties are known by their index in the element.
#[derive(Default)]
pub struct PlyRecord {
    values: Vec<f64>,
    /// Where each property's values start, and where the last one's end.
    starts: Vec<usize>,
}

impl PlyRecord {
    /// The values of a list property.
    pub fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }

    /// The value of a scalar property.
    pub fn scalar(&self, property: usize) -> f64 {
        self.list(property).first().copied().unwrap_or(f64::NAN)
    }

    pub fn scalars<const N: usize>(&self, properties: [usize; N]) -> [f64; N] {
        properties.map(|property| self.scalar(property))
    }
}

/// What is yet to be read of a file.
pub enum PlyBody<'a> {
    Ascii(Tokenizer<'a>),
    Binary { rest: &'a [u8], is_big_endian: bool },
}

impl<'a> PlyBody<'a> {
    pub fn new(file: &'a [u8], header: &PlyHeader) -> Self {
        let rest = &file[header.length..];
        match header.encoding() {
            Encoding::Ascii => Self::Ascii(Tokenizer::new(file, header.length)),
            Encoding::BinaryBigEndian => Self::Binary { rest, is_big_endian: true },
            Encoding::BinaryLittleEndian => Self::Binary { rest, is_big_endian: false },
        }
    }

    /// Reads all records of an element. Nothing is sized by a count, so a false one ends with the file.
    pub fn read_element(
        &mut self,
        element: &ElementDef,
        mut visit: impl FnMut(&PlyRecord) -> Result<()>,
    ) -> Result<()> {
        let types: Vec<&PropertyType> = element.properties.values().map(|property| &property.data_type).collect();
        // Records of no bytes would never reach the end of the file.
        if types.is_empty() {
            return Ok(());
        }
        let mut record = PlyRecord::default();
        for _ in 0..element.count {
            self.read_record(&types, &mut record)?;
            visit(&record).map_err(|error| self.locate(error))?;
            if let Self::Ascii(tokens) = self {
                tokens.skip_line();
            }
        }
        Ok(())
    }

    #[inline]
    fn read_record(&mut self, types: &[&PropertyType], record: &mut PlyRecord) -> Result<()> {
        record.values.clear();
        record.starts.clear();
        record.starts.push(0);
        for property in types {
            let (PropertyType::Scalar(value_type) | PropertyType::List(_, value_type)) = property;
            let count = match property {
                PropertyType::Scalar(_) => 1,
                PropertyType::List(count_type, _) => self.read_number(count_type)? as usize,
            };
            for _ in 0..count {
                record.values.push(self.read_number(value_type)?);
            }
            record.starts.push(record.values.len());
        }
        Ok(())
    }

    #[inline]
    fn read_number(&mut self, scalar_type: &ScalarType) -> Result<f64> {
        match self {
            Self::Ascii(tokens) => tokens.number(),
            Self::Binary { rest, is_big_endian } => {
                take_binary(rest, scalar_type, *is_big_endian).ok_or_else(truncated)
            }
        }
    }

    /// Gives an error the line of the latest record, if the file has lines.
    fn locate(&self, error: Error) -> Error {
        match self {
            Self::Ascii(tokens) => tokens.locate(error),
            Self::Binary { .. } => error,
        }
    }
}

/// Reads a number off the front of `rest`.
#[inline]
fn take_binary(rest: &mut &[u8], scalar_type: &ScalarType, is_big_endian: bool) -> Option<f64> {
    macro_rules! take {
        ($number:ty) => {{
            let (&bytes, after) = rest.split_first_chunk()?;
            *rest = after;
            let number = if is_big_endian { <$number>::from_be_bytes(bytes) } else { <$number>::from_le_bytes(bytes) };
            Some(f64::from(number))
        }};
    }
    match scalar_type {
        ScalarType::Char => take!(i8),
        ScalarType::UChar => take!(u8),
        ScalarType::Short => take!(i16),
        ScalarType::UShort => take!(u16),
        ScalarType::Int => take!(i32),
        ScalarType::UInt => take!(u32),
        ScalarType::Float => take!(f32),
        ScalarType::Double => take!(f64),
    }
}
