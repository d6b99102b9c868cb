//! Arrays of transforms.

use super::header::{self, ArrayHeader};
use crate::math::check_memory;
use crate::{Error, Result, limits};
use glam::{DAffine3, DMat4, DVec4};

/// Reads floats of the shape (N, 4, 4) or (N, 3, 4), as matrices that act on column vectors.
pub fn parse_matrices(bytes: &[u8]) -> Result<Vec<DAffine3>> {
    let (header, data) = ArrayHeader::parse(bytes).map_err(super::not_npy)?;
    let &[count, rows @ (3 | 4), 4] = header.shape.as_slice() else {
        return Err(Error::unsupported(format!(
            "copies need the shape (N, 4, 4) or (N, 3, 4), not {:?}",
            header.shape
        )));
    };
    let is_double = match header.descr.as_str() {
        "'<f4'" => false,
        "'<f8'" => true,
        other => return Err(Error::unsupported(format!("copies need the type float32 or float64, not {other}"))),
    };
    limits::COPIES.check(count)?;
    if count * rows * 4 * if is_double { 8 } else { 4 } > data.len() as u64 {
        return Err(Error::malformed(format!("the file ends before its {count} matrices do")));
    }
    check_memory(count * size_of::<DAffine3>() as u64)?;

    let [count, rows] = [count, rows].map(|length| length as usize);
    let strides = if header.is_fortran_order { [1, count, count * rows] } else { [4 * rows, 4, 1] };
    let number = |index: usize| {
        if is_double {
            f64::from_le_bytes(data.as_chunks().0[index])
        } else {
            f32::from_le_bytes(data.as_chunks().0[index]).into()
        }
    };
    let matrix = |copy: usize| {
        let entry = |row: usize, column: usize| number(copy * strides[0] + row * strides[1] + column * strides[2]);
        let row = |row: usize| if row < rows { [0, 1, 2, 3].map(|column| entry(row, column)) } else { DVec4::W.into() };
        let matrix = DMat4::from_cols_array_2d(&[0, 1, 2, 3].map(row)).transpose();
        if matrix.as_mat4().is_finite() && matrix.row(3) == DVec4::W {
            return Ok(DAffine3::from_mat4(matrix));
        }
        Err(Error::malformed(format!("matrix {copy} is not finite, or its last row is not 0, 0, 0, 1")))
    };
    (0..count).map(matrix).collect()
}

pub fn encode_matrices(matrices: &[DAffine3]) -> Vec<u8> {
    let mut bytes = header::for_array("'<f8'", &[matrices.len(), 3, 4]);
    for &matrix in matrices {
        let by_rows = DMat4::from(matrix).transpose().to_cols_array();
        bytes.extend(by_rows.map(f64::to_le_bytes)[..12].as_flattened());
    }
    bytes
}
