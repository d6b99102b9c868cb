//! The binary container. The crate's reader panics on a short length, and refuses chunks that it does not know.

use super::parse::wrong_version;
use crate::formats::model::errors::truncated;
use crate::{Error, Result};

/// The magic, the version and the length.
const HEADER_BYTES: usize = 12;
/// The length and the type.
const CHUNK_HEADER_BYTES: usize = 8;

pub struct Glb<'a> {
    pub json: &'a [u8],
    pub binary: Option<&'a [u8]>,
}

pub fn is_glb(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF")
}

pub fn split(bytes: &[u8]) -> Result<Glb<'_>> {
    let version = word(bytes, 1)?;
    if version != 2 {
        return Err(wrong_version(version));
    }
    let mut rest = bytes.get(HEADER_BYTES..word(bytes, 2)?).ok_or_else(truncated)?;
    let first = take_chunk(&mut rest)?;
    if first.kind != b"JSON" {
        return Err(Error::malformed("the first chunk is not JSON"));
    }
    let mut binary = None;
    while binary.is_none() && !rest.is_empty() {
        let chunk = take_chunk(&mut rest)?;
        binary = (chunk.kind == b"BIN\0").then_some(chunk.data);
    }
    Ok(Glb { json: first.data, binary })
}

struct Chunk<'a> {
    kind: &'a [u8],
    data: &'a [u8],
}

fn take_chunk<'a>(rest: &mut &'a [u8]) -> Result<Chunk<'a>> {
    let header = rest.split_off(..CHUNK_HEADER_BYTES).ok_or_else(truncated)?;
    let data = rest.split_off(..word(header, 0)?).ok_or_else(truncated)?;
    Ok(Chunk { kind: &header[4..], data })
}

fn word(bytes: &[u8], index: usize) -> Result<usize> {
    let word = bytes.as_chunks().0.get(index).ok_or_else(truncated)?;
    Ok(u32::from_le_bytes(*word) as usize)
}
