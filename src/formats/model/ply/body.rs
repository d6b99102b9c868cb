//! The records that follow a PLY header.

use super::header::{Encoding, PlyElement, PlyHeader, PlyProperty, ScalarType};
use crate::formats::model::errors::truncated;
use crate::formats::model::text::Tokenizer;
use crate::{Error, Result};
use exr::prelude::f16;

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
        match header.encoding {
            Encoding::Ascii => Self::Ascii(Tokenizer::new(file, header.length)),
            Encoding::BigEndian => Self::Binary { rest, is_big_endian: true },
            Encoding::LittleEndian => Self::Binary { rest, is_big_endian: false },
        }
    }

    /// Reads all records of an element. Nothing is sized by a count, so a false one ends with the file.
    pub fn read_element(
        &mut self,
        element: &PlyElement,
        mut visit: impl FnMut(&PlyRecord) -> Result<()>,
    ) -> Result<()> {
        // Records of no bytes would never reach the end of the file.
        if element.properties.is_empty() || element.count == 0 {
            return Ok(());
        }
        self.check_types(element)?;
        let mut record = PlyRecord::default();
        for _ in 0..element.count {
            self.read_record(&element.properties, &mut record)?;
            visit(&record).map_err(|error| self.locate(error))?;
            if let Self::Ascii(tokens) = self {
                tokens.skip_line();
            }
        }
        Ok(())
    }

    fn check_types(&self, element: &PlyElement) -> Result<()> {
        let is_binary = matches!(self, Self::Binary { .. });
        for PlyProperty { name, count_type, value_type, line } in &element.properties {
            if *count_type == Some(ScalarType::Unknown) || (is_binary && *value_type == ScalarType::Unknown) {
                let message = format!("the property {name:?} has an unknown type, so its size is not known");
                return Err(Error::unsupported(message).at_line(*line));
            }
        }
        Ok(())
    }

    #[inline]
    fn read_record(&mut self, properties: &[PlyProperty], record: &mut PlyRecord) -> Result<()> {
        record.values.clear();
        record.starts.clear();
        record.starts.push(0);
        for property in properties {
            let count = match property.count_type {
                None => 1,
                Some(count_type) => self.read_number(count_type)? as usize,
            };
            for _ in 0..count {
                record.values.push(self.read_number(property.value_type)?);
            }
            record.starts.push(record.values.len());
        }
        Ok(())
    }

    #[inline]
    fn read_number(&mut self, scalar_type: ScalarType) -> Result<f64> {
        match self {
            Self::Ascii(tokens) if scalar_type == ScalarType::Unknown => tokens.number_or_nan(),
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
fn take_binary(rest: &mut &[u8], scalar_type: ScalarType, is_big_endian: bool) -> Option<f64> {
    macro_rules! take {
        ($number:ty) => {{
            let (&bytes, after) = rest.split_first_chunk()?;
            *rest = after;
            if is_big_endian { <$number>::from_be_bytes(bytes) } else { <$number>::from_le_bytes(bytes) }
        }};
    }
    Some(match scalar_type {
        ScalarType::I8 => take!(i8).into(),
        ScalarType::U8 => take!(u8).into(),
        ScalarType::I16 => take!(i16).into(),
        ScalarType::U16 => take!(u16).into(),
        ScalarType::I32 => take!(i32).into(),
        ScalarType::U32 => take!(u32).into(),
        ScalarType::I64 => take!(i64) as f64,
        ScalarType::U64 => take!(u64) as f64,
        ScalarType::F16 => take!(f16).into(),
        ScalarType::F32 => take!(f32).into(),
        ScalarType::F64 => take!(f64),
        ScalarType::Unknown => return None,
    })
}
