//! The start of a `.npy` file, as `numpy.lib.format` documents it: a magic string, a version, a length, and a Python
//! dictionary of that length.

use super::literal::Literal;
use crate::{Error, Result};

const MAGIC: &[u8] = b"\x93NUMPY";
/// The array's data starts at a multiple of this.
const ALIGNMENT: usize = 64;

pub struct ArrayHeader {
    /// The type of an element as Python shows it, such as `'<f4'` with its quotes.
    pub descr: String,
    /// Whether the first index varies fastest.
    pub is_fortran_order: bool,
    pub shape: Vec<u64>,
}

impl ArrayHeader {
    /// Reads versions 1.0 to 3.0, and returns the data that follows too.
    pub fn parse(bytes: &[u8]) -> Result<(Self, &[u8])> {
        let (text, data) = split(bytes)?;
        let text = str::from_utf8(text).map_err(|_| Error::malformed("could not parse utf-8"))?;
        let Literal::Dict(entries) = Literal::parse(text)? else {
            return Err(Error::malformed("expected a python dict literal"));
        };
        let Literal::Bool(is_fortran_order) = *value_of(&entries, "fortran_order")? else {
            return Err(Error::malformed("'fortran_order' value is not a bool"));
        };
        let shape = shape(value_of(&entries, "shape")?)?;
        let descr = match value_of(&entries, "descr")? {
            descr @ (Literal::String(_) | Literal::List(_)) => descr.to_string(),
            _ => return Err(Error::malformed("must be string or list")),
        };
        Ok((Self { descr, is_fortran_order, shape }, data))
    }
}

/// The dictionary's text, and the data.
fn split(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    let Some([major, minor, rest @ ..]) = bytes.strip_prefix(MAGIC) else {
        return Err(Error::malformed("magic not found for NPY file"));
    };
    let length_bytes = match (major, minor) {
        (1, 0) => 2,
        (2 | 3, 0) => 4,
        _ => return Err(Error::unsupported(format!("unsupported version: ({major}, {minor})"))),
    };
    let cut_short = || Error::malformed("failed to fill whole buffer");
    let (stored_length, rest) = rest.split_at_checked(length_bytes).ok_or_else(cut_short)?;
    let mut length = [0; 4];
    length[..length_bytes].copy_from_slice(stored_length);
    rest.split_at_checked(u32::from_le_bytes(length) as usize).ok_or_else(cut_short)
}

/// As in Python, the last of several entries with one key counts.
fn value_of<'a, 't>(entries: &'a [(Literal<'t>, Literal<'t>)], key: &str) -> Result<&'a Literal<'t>> {
    match entries.iter().rfind(|(name, _)| matches!(name, Literal::String(name) if *name == key)) {
        Some((_, value)) => Ok(value),
        None => Err(Error::malformed(format!("dict is missing key '{key}'"))),
    }
}

fn shape(value: &Literal) -> Result<Vec<u64>> {
    match value {
        Literal::Tuple(lengths) | Literal::List(lengths) => lengths.iter().map(dimension).collect(),
        _ => Err(Error::malformed("shape must be list or tuple")),
    }
}

fn dimension(value: &Literal) -> Result<u64> {
    match *value {
        Literal::Integer(..0) => Err(Error::malformed("dimension cannot be negative")),
        Literal::Integer(length) => {
            u64::try_from(length).map_err(|_| Error::malformed("dimension cannot be larger than u64"))
        }
        _ => Err(Error::malformed("dimension must be an integer")),
    }
}

/// The header, of version 1.0, of an array whose `descr` is short and ASCII.
pub fn for_array(descr: &str, shape: &[usize]) -> Vec<u8> {
    const VERSION: [u8; 2] = [1, 0];
    let before_text = MAGIC.len() + VERSION.len() + size_of::<u16>();
    let lengths: String = shape.iter().map(|length| format!("{length}, ")).collect();
    let dictionary = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ({lengths}), }}");
    let text_length = (before_text + dictionary.len() + 1).next_multiple_of(ALIGNMENT) - before_text;
    let text = format!("{dictionary:width$}\n", width = text_length - 1);
    [MAGIC, &VERSION, &(text_length as u16).to_le_bytes(), text.as_bytes()].concat()
}
