//! The records that follow a PLY header.

use super::header::{Encoding, PlyElement, PlyHeader, PlyProperty, ScalarType};
use crate::formats::model::errors::truncated;
use crate::formats::model::text::Tokenizer;
use crate::{Error, Result};
use exr::prelude::f16;
use std::ops::Range;

/// One instance of an element, such as one vertex. Properties are known by their index in the element.
#[derive(Default)]
pub struct PlyRecord {
    values: Vec<f64>,
    /// Where each property's values start, and where the last one's end.
    starts: Vec<usize>,
}

impl PlyRecord {
    /// The values of a list property.
    #[inline]
    pub fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }

    /// The value of a scalar property.
    #[inline]
    pub fn scalar(&self, property: usize) -> f64 {
        self.list(property).first().copied().unwrap_or(f64::NAN)
    }

    #[inline(always)]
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
        let runs = Run::all(&element.properties);
        let mut record = PlyRecord { values: Vec::new(), starts: (0..=element.properties.len()).collect() };
        let has_lists = runs.iter().any(|run| run.count_type.is_some());
        for _ in 0..element.count {
            self.read_record(&runs, has_lists, &mut record)?;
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

    /// Without lists, each property starts where it did in the last record.
    #[inline(always)]
    fn read_record(&mut self, runs: &[Run], has_lists: bool, record: &mut PlyRecord) -> Result<()> {
        let PlyRecord { values, starts } = record;
        values.clear();
        for run in runs {
            let start = values.len();
            let mut count = run.properties.len();
            if let Some(count_type) = run.count_type {
                self.read_numbers(count_type, 1, values)?;
                count = values.pop().unwrap_or_default() as usize;
            }
            self.read_numbers(run.value_type, count, values)?;
            if has_lists {
                run.properties.clone().zip(start..).for_each(|(property, start)| starts[property] = start);
                starts[run.properties.end] = values.len();
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn read_numbers(&mut self, scalar_type: ScalarType, count: usize, values: &mut Vec<f64>) -> Result<()> {
        match self {
            Self::Ascii(tokens) => {
                for _ in 0..count {
                    values.push(if scalar_type == ScalarType::Unknown {
                        tokens.number_or_nan()
                    } else {
                        tokens.number()
                    }?);
                }
                Ok(())
            }
            Self::Binary { rest, is_big_endian } => {
                take_binary(rest, scalar_type, *is_big_endian, count, values).ok_or_else(truncated)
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

/// One list, or some scalars of one type in a row, which are read in one loop.
struct Run {
    properties: Range<usize>,
    count_type: Option<ScalarType>,
    value_type: ScalarType,
}

impl Run {
    fn all(properties: &[PlyProperty]) -> Vec<Self> {
        let are_alike = |first: &PlyProperty, second: &PlyProperty| {
            first.count_type.or(second.count_type).is_none() && first.value_type == second.value_type
        };
        let mut end = 0;
        let run = |alike: &[PlyProperty]| {
            end += alike.len();
            Self {
                properties: end - alike.len()..end,
                count_type: alike[0].count_type,
                value_type: alike[0].value_type,
            }
        };
        properties.chunk_by(are_alike).map(run).collect()
    }
}

/// Moves some numbers from the front of `rest` to `values`.
#[inline(always)]
fn take_binary(
    rest: &mut &[u8],
    scalar_type: ScalarType,
    is_big_endian: bool,
    count: usize,
    values: &mut Vec<f64>,
) -> Option<()> {
    macro_rules! take {
        ($number:ty, $widen:expr) => {
            for &bytes in rest.split_off(..count.checked_mul(size_of::<$number>())?)?.as_chunks().0 {
                values.push($widen(if is_big_endian {
                    <$number>::from_be_bytes(bytes)
                } else {
                    <$number>::from_le_bytes(bytes)
                }));
            }
        };
    }
    match scalar_type {
        ScalarType::I8 => take!(i8, f64::from),
        ScalarType::U8 => take!(u8, f64::from),
        ScalarType::I16 => take!(i16, f64::from),
        ScalarType::U16 => take!(u16, f64::from),
        ScalarType::I32 => take!(i32, f64::from),
        ScalarType::U32 => take!(u32, f64::from),
        ScalarType::I64 => take!(i64, |number| number as f64),
        ScalarType::U64 => take!(u64, |number| number as f64),
        ScalarType::F16 => take!(f16, f64::from),
        ScalarType::F32 => take!(f32, f64::from),
        ScalarType::F64 => take!(f64, f64::from),
        ScalarType::Unknown => return None,
    }
    Some(())
}
