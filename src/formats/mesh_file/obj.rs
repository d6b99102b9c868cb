//! OBJ, with each number in the fewest digits that read back the same.

use super::library::MtlFile;
use super::vertices::{RECORDS_PER_TASK, file_position, needs_double_precision};
use crate::formats::records::write_records;
use crate::mesh::{Mesh, Welding};
use crate::picture::color::linear_to_srgb;
use glam::Vec3;
use std::io::{self, Write};

pub fn write(file: &mut dyn Write, mesh: &Mesh, library: &MtlFile) -> io::Result<()> {
    if !library.is_empty() {
        writeln!(file, "mtllib {}", library.name())?;
    }
    // Both sides of a seam share one `v`, so that other programs see one surface. Colours are part of the `v`.
    let has_seams = mesh.colors.is_empty() && !(mesh.uvs.is_empty() && mesh.normals.is_empty());
    let welding = has_seams.then(|| Welding::by_position(mesh));
    write_positions(file, mesh, welding.as_ref())?;
    write_records(file, mesh.uvs.len(), RECORDS_PER_TASK, |text, vertex| {
        push_line(text, "vt", &mesh.uvs[vertex].to_array());
    })?;
    write_records(file, mesh.normals.len(), RECORDS_PER_TASK, |text, vertex| {
        push_line(text, "vn", &mesh.normals[vertex].to_array());
    })?;
    write_records(file, mesh.triangles.len(), RECORDS_PER_TASK, |text, face| {
        let slot = mesh.slot(face);
        let changes_material = face == 0 || slot != mesh.slot(face - 1);
        if changes_material && let Some(name) = library.material_name(slot) {
            text.extend(format!("usemtl {name}\n").bytes());
        }
        push_face(text, mesh, face, welding.as_ref());
    })
}

fn write_positions(file: &mut dyn Write, mesh: &Mesh, welding: Option<&Welding>) -> io::Result<()> {
    let is_double = needs_double_precision(mesh);
    let count = welding.map_or(mesh.positions.len(), |welding| welding.firsts.len());
    write_records(file, count, RECORDS_PER_TASK, |text, index| {
        let vertex = welding.map_or(index, |welding| welding.firsts[index] as usize);
        let position = file_position(mesh, vertex);
        text.push(b'v');
        if is_double {
            push_numbers(text, &position.to_array());
        } else {
            push_numbers(text, &position.as_vec3().to_array());
        }
        if let Some(color) = mesh.colors.get(vertex) {
            push_numbers(text, &color.truncate().saturate().map(linear_to_srgb).to_array());
        }
        text.push(b'\n');
    })
}

fn push_face(text: &mut Vec<u8>, mesh: &Mesh, face: usize, welding: Option<&Welding>) {
    let corners = mesh.triangles[face];
    let has_uvs = !mesh.uvs.is_empty();
    let has_normals = !mesh.normals.is_empty() && corners.iter().all(|&v| mesh.normals[v as usize] != Vec3::ZERO);
    text.push(b'f');
    for vertex in corners {
        let position = welding.map_or(vertex, |welding| welding.class_of[vertex as usize]);
        push_index(text, " ", position);
        if has_uvs {
            push_index(text, "/", vertex);
        }
        if has_normals {
            push_index(text, if has_uvs { "/" } else { "//" }, vertex);
        }
    }
    text.push(b'\n');
}

/// OBJ counts from 1.
#[inline]
fn push_index(text: &mut Vec<u8>, separator: &str, index: u32) {
    text.extend_from_slice(separator.as_bytes());
    text.extend_from_slice(itoa::Buffer::new().format(index + 1).as_bytes());
}

fn push_line(text: &mut Vec<u8>, keyword: &str, numbers: &[f32]) {
    text.extend_from_slice(keyword.as_bytes());
    push_numbers(text, numbers);
    text.push(b'\n');
}

fn push_numbers(text: &mut Vec<u8>, numbers: &[impl zmij::Float + Copy]) {
    for &number in numbers {
        text.push(b' ');
        text.extend_from_slice(zmij::Buffer::new().format(number).as_bytes());
    }
}
