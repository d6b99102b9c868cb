//! Rays, hits and matrices as NumPy arrays.

mod header;
mod literal;
mod matrices;

pub(super) use matrices::{encode_matrices, parse_matrices};

use super::write_atomically;
use crate::accel::{Hit, Ray};
use crate::math::check_memory;
use crate::{Error, Result};
use glam::Vec3;
use header::ArrayHeader;
use std::io::Write;
use std::path::Path;

/// The `descr` of an array of hits.
const HIT_FIELDS: &str = "[('t', '<f4'), ('instance', '<u8'), ('triangle', '<u4'), ('u', '<f4'), ('v', '<f4'), ]";

/// Reads a float32 array of shape (N, 8): origin, direction, tmin and tmax; or (N, 6), for rays without ends.
pub fn read_rays(path: &Path) -> Result<Vec<Ray>> {
    let bytes = std::fs::read(path).map_err(|error| Error::io(path, error))?;
    parse_rays(&bytes).map_err(|error| error.in_file(path))
}

fn not_npy(error: Error) -> Error {
    error.reworded(|cause| format!("not a .npy file: {cause}"))
}

fn parse_rays(bytes: &[u8]) -> Result<Vec<Ray>> {
    let (header, data) = ArrayHeader::parse(bytes).map_err(not_npy)?;
    let &[count, columns @ (6 | 8)] = header.shape.as_slice() else {
        return Err(Error::unsupported(format!("rays need the shape (N, 8) or (N, 6), not {:?}", header.shape)));
    };
    let is_big_endian = match header.descr.as_str() {
        "'<f4'" => false,
        "'>f4'" => true,
        other => return Err(Error::unsupported(format!("rays need the type float32, not {other}"))),
    };
    let (numbers, _) = data.as_chunks::<4>();
    if count.saturating_mul(columns) > numbers.len() as u64 {
        return Err(Error::malformed(format!("the file ends before its {count} rays do")));
    }
    check_memory(count * size_of::<Ray>() as u64)?;

    let rows = count as usize;
    let columns = columns as usize;
    let array = FloatArray { numbers, rows, columns, is_big_endian, is_fortran_order: header.is_fortran_order };
    Ok((0..rows).map(|row| array.ray(row)).collect())
}

/// A two-dimensional array as it lies in a file.
struct FloatArray<'a> {
    numbers: &'a [[u8; 4]],
    rows: usize,
    columns: usize,
    is_big_endian: bool,
    is_fortran_order: bool,
}

impl FloatArray<'_> {
    fn get(&self, row: usize, column: usize) -> f32 {
        let index = if self.is_fortran_order { column * self.rows + row } else { row * self.columns + column };
        let bytes = self.numbers[index];
        if self.is_big_endian { f32::from_be_bytes(bytes) } else { f32::from_le_bytes(bytes) }
    }

    fn ray(&self, row: usize) -> Ray {
        let origin = Vec3::new(self.get(row, 0), self.get(row, 1), self.get(row, 2));
        let direction = Vec3::new(self.get(row, 3), self.get(row, 4), self.get(row, 5));
        let mut ray = Ray::new(origin, direction);
        if self.columns == 8 {
            ray.tmin = self.get(row, 6);
            ray.tmax = self.get(row, 7);
        }
        ray
    }
}

/// Writes a structured array with the fields `t`, `instance`, `triangle`, `u` and `v`.
pub fn write_hits(path: &Path, hits: &[Hit]) -> Result<()> {
    write_atomically(path, |file| {
        file.write_all(&header::for_array(HIT_FIELDS, &[hits.len()]))?;
        for hit in hits {
            file.write_all(&hit.t.to_le_bytes())?;
            file.write_all(&hit.path.to_le_bytes())?;
            file.write_all(&hit.triangle.to_le_bytes())?;
            file.write_all(&hit.u.to_le_bytes())?;
            file.write_all(&hit.v.to_le_bytes())?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests;
