//! Binary PLY.

use super::vertices::{RECORDS_PER_TASK, file_position, needs_double_precision};
use crate::formats::records::write_records;
use crate::mesh::Mesh;
use crate::picture::color::linear_to_srgb;
use std::io::{self, Write};

pub fn write(file: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    let is_double = needs_double_precision(mesh);
    write_header(file, mesh, is_double)?;
    write_records(file, mesh.positions.len(), RECORDS_PER_TASK, |bytes, vertex| {
        push_vertex(bytes, mesh, vertex, is_double);
    })?;
    write_records(file, mesh.triangles.len(), RECORDS_PER_TASK, |bytes, face| {
        bytes.push(3);
        bytes.extend(mesh.triangles[face].map(u32::to_le_bytes).as_flattened());
    })
}

fn write_header(file: &mut dyn Write, mesh: &Mesh, is_double: bool) -> io::Result<()> {
    writeln!(file, "ply\nformat binary_little_endian 1.0")?;
    writeln!(file, "element vertex {}", mesh.positions.len())?;
    if !mesh.positions.is_empty() {
        write_properties(file, if is_double { "double" } else { "float" }, &["x", "y", "z"])?;
    }
    if !mesh.normals.is_empty() {
        write_properties(file, "float", &["nx", "ny", "nz"])?;
    }
    if !mesh.uvs.is_empty() {
        write_properties(file, "float", &["s", "t"])?;
    }
    if !mesh.colors.is_empty() {
        write_properties(file, "uchar", &["red", "green", "blue", "alpha"])?;
    }
    writeln!(file, "element face {}", mesh.triangles.len())?;
    writeln!(file, "property list uchar int vertex_indices\nend_header")
}

fn write_properties(file: &mut dyn Write, data_type: &str, names: &[&str]) -> io::Result<()> {
    for name in names {
        writeln!(file, "property {data_type} {name}")?;
    }
    Ok(())
}

fn push_vertex(bytes: &mut Vec<u8>, mesh: &Mesh, vertex: usize, is_double: bool) {
    let position = file_position(mesh, vertex);
    if is_double {
        bytes.extend(position.to_array().map(f64::to_le_bytes).as_flattened());
    } else {
        push_floats(bytes, position.as_vec3().to_array());
    }
    if let Some(normal) = mesh.normals.get(vertex) {
        push_floats(bytes, normal.to_array());
    }
    if let Some(uv) = mesh.uvs.get(vertex) {
        push_floats(bytes, uv.to_array());
    }
    if let Some(color) = mesh.colors.get(vertex) {
        let encoded = color.truncate().map(linear_to_srgb).extend(color.w);
        bytes.extend((encoded * 255.0 + 0.5).as_u8vec4().to_array());
    }
}

fn push_floats<const N: usize>(bytes: &mut Vec<u8>, numbers: [f32; N]) {
    bytes.extend(numbers.map(f32::to_le_bytes).as_flattened());
}
