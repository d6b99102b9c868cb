//! Voxel grids from NanoVDB (`.nvdb`) and Mitsuba (`.vol`) files.
//!
//! Both are streamed, so loading takes little more memory than the grid.

mod binary;
mod nanovdb;
mod nanovdb_tree;
mod nanovdb_values;
#[cfg(test)]
mod tests;
mod vol;

pub(super) use vol::encode as encode_vol;

use super::input::{self, InputStream};
use crate::scene::VoxelGrid;
use crate::{Error, Result};
use binary::Source;
use std::io::Cursor;
use std::path::Path;

/// Reads a grid from a file, whose content tells its format.
///
/// `name` picks one of the grids of a NanoVDB file. The default is `density`, or else the first that can be read.
pub fn read(path: &Path, name: Option<&str>) -> Result<VoxelGrid> {
    let length = input::length_of_regular_file(path).map_err(|error| Error::io(path, error))?;
    let stream = input::open(path).map_err(|error| Error::io(path, error))?;
    decode(stream, length, name).map_err(|error| error.in_file(path))
}

/// Like [`read`], from the bytes of a file.
pub fn parse(bytes: &[u8], name: Option<&str>) -> Result<VoxelGrid> {
    decode(input::stream(Cursor::new(bytes)), bytes.len() as u64, name)
}

fn decode(stream: InputStream, length: u64, name: Option<&str>) -> Result<VoxelGrid> {
    let mut source = Source::new(stream, length);
    let magic = source.bytes(0, length.min(8))?;
    if magic.starts_with(b"NanoVDB") {
        nanovdb::read(&mut source, name)
    } else if magic.starts_with(b"VOL") {
        match name {
            Some(name) => Err(Error::invalid(format!("no grid is called {name:?}: a .vol file has one, with no name"))),
            None => vol::read(&mut source),
        }
    } else if magic.starts_with(b" BDV") {
        Err(Error::unsupported("OpenVDB files are not read; convert it with `nanovdb_convert in.vdb out.nvdb`"))
    } else {
        Err(Error::malformed("not a NanoVDB (.nvdb) or Mitsuba (.vol) grid"))
    }
}
