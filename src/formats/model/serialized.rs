//! Mitsuba's `.serialized`: meshes that are each deflated on their own, then a table of where they start, then their count.

use super::errors::{truncated, vertex_out_of_range};
use super::options::ModelOptions;
use super::single_mesh::scene_of_mesh;
use super::triangulator::{Triangulator, check_faces_left};
use super::vertices::{finite_uv, set_used_positions, unit_normal};
use crate::formats::Files;
use crate::formats::input::{self, InputStream};
use crate::math::parallel;
use crate::mesh::Mesh;
use crate::scene::{Node, Scene};
use crate::{Error, Result, limits};
use flate2::bufread::ZlibDecoder;
use glam::{DVec2, DVec3, Vec3};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

const SIGNATURE: [u8; 2] = [0x1c, 0x04];
const HAS_NORMALS: u64 = 0x1;
const HAS_UVS: u64 = 0x2;
const HAS_COLORS: u64 = 0x8;
const IS_FLAT: u64 = 0x10;
const IS_DOUBLE: u64 = 0x2000;

pub fn load(path: &Path, files: &Files, options: &ModelOptions) -> Result<Scene> {
    if files.archive.is_some() {
        return Err(Error::unsupported("a .serialized file is not read within a zip; unpack it"));
    }
    files.note(path.to_owned());
    let mut archive = Archive::open(path)?;
    let count = archive.count;
    match options.part {
        Some(part) if part >= count => {
            Err(Error::invalid(format!("there is no part {part}: the file has {count}, counted from 0")))
        }
        Some(part) => {
            let (mesh, non_finite_faces) = archive.read(part)?;
            check_faces_left(mesh.triangles.len(), non_finite_faces, path, files)?;
            Ok(scene_of_mesh(path, mesh, vec![None]))
        }
        None => {
            archive.check_order()?;
            load_all(path, count, files)
        }
    }
}

fn load_all(path: &Path, count: u64, files: &Files) -> Result<Scene> {
    let mut scene = Scene::default();
    let mut triangles = 0;
    let mut non_finite_faces = 0;
    for part in parallel::map(count as usize, 1, |part| Archive::open(path)?.read(part as u64)) {
        let (mesh, left_out) = part?;
        triangles += mesh.triangles.len();
        non_finite_faces += left_out;
        if !mesh.triangles.is_empty() {
            let children = vec![scene.absorb(scene_of_mesh(path, mesh, vec![None]))];
            scene.place(Node { children, ..Node::default() });
        }
    }
    check_faces_left(triangles, non_finite_faces, path, files)?;
    Ok(scene)
}

/// It reads no more than it is asked for, since a scene may take a thousand meshes from one file, each on its own.
struct Archive {
    stream: InputStream<'static>,
    has_names: bool,
    count: u64,
    table_start: u64,
    offset_bytes: u64,
}

impl Archive {
    fn open(path: &Path) -> Result<Self> {
        let length = input::length_of_regular_file(path).map_err(|error| Error::io(path, error))?;
        let mut stream = input::open(path).map_err(|error| Error::io(path, error))?;
        let version = read_version(&mut stream, 0)?;
        let count = read_integer(&mut stream, length.saturating_sub(4), 4)?;
        let offset_bytes = if version == 3 { 4 } else { 8 };
        let table_start = length.checked_sub(4 + count * offset_bytes).filter(|_| count > 0).ok_or_else(truncated)?;
        Ok(Self { stream, has_names: version == 4, count, table_start, offset_bytes })
    }

    fn start_of(&mut self, part: u64) -> Result<u64> {
        read_integer(&mut self.stream, self.table_start + part * self.offset_bytes, self.offset_bytes)
    }

    /// A table that names one mesh many times would make a small file fill the memory.
    fn check_order(&mut self) -> Result<()> {
        for part in 1..self.count {
            if self.start_of(part - 1)? >= self.start_of(part)? {
                return Err(Error::malformed(format!("part {part} does not start after the one before it")));
            }
        }
        Ok(())
    }

    /// A mesh, and the number of its faces that are left out for not being finite.
    fn read(mut self, part: u64) -> Result<(Mesh, usize)> {
        let start = self.start_of(part)?;
        read_version(&mut self.stream, start)?;
        let bytes = input::unpack(&mut ZlibDecoder::new(self.stream))?;
        decode(Fields(&bytes), self.has_names)
    }
}

fn read_integer(stream: &mut InputStream, start: u64, length: u64) -> Result<u64> {
    let mut bytes = [0; 8];
    let read = stream.seek(SeekFrom::Start(start)).and_then(|_| stream.read_exact(&mut bytes[..length as usize]));
    read.map(|()| u64::from_le_bytes(bytes)).map_err(|_| truncated())
}

fn read_version(stream: &mut InputStream, start: u64) -> Result<u8> {
    match read_integer(stream, start, 4)?.to_le_bytes() {
        [first, second, version @ (3 | 4), 0, ..] if [first, second] == SIGNATURE => Ok(version),
        _ => Err(Error::malformed(format!("no serialized mesh of version 3 or 4 starts at byte {start}"))),
    }
}

/// What is left of one mesh's bytes.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take<const N: usize>(&mut self, count: u64) -> Result<&'a [[u8; N]]> {
        Ok(self.0.split_off(..(count as usize).saturating_mul(N)).ok_or_else(truncated)?.as_chunks().0)
    }

    fn vectors<const N: usize, V: From<[f64; N]>>(&mut self, count: u64, is_double: bool) -> Result<Vec<V>> {
        let numbers = count * N as u64;
        Ok(if is_double {
            self.take(numbers)?.as_chunks().0.iter().map(|vector| vector.map(f64::from_le_bytes).into()).collect()
        } else {
            let widen = |bytes| f64::from(f32::from_le_bytes(bytes));
            self.take(numbers)?.as_chunks().0.iter().map(|vector| vector.map(widen).into()).collect()
        })
    }
}

fn decode(mut fields: Fields, has_name: bool) -> Result<(Mesh, usize)> {
    let flags = u64::from(u32::from_le_bytes(fields.take(1)?[0]));
    if has_name {
        fields.take::<1>(memchr::memchr(0, fields.0).ok_or_else(truncated)? as u64 + 1)?;
    }
    let vertices = u64::from_le_bytes(fields.take(1)?[0]);
    let triangles = u64::from_le_bytes(fields.take(1)?[0]);
    limits::VERTICES.check(vertices)?;
    limits::TRIANGLES.check(triangles)?;

    let is_double = flags & IS_DOUBLE != 0;
    let count_if = |flag: u64| if flags & flag == 0 { 0 } else { vertices };
    let positions: Vec<DVec3> = fields.vectors::<3, _>(vertices, is_double)?;
    let normals: Vec<DVec3> = fields.vectors::<3, _>(count_if(HAS_NORMALS), is_double)?;
    let uvs: Vec<DVec2> = fields.vectors::<2, _>(count_if(HAS_UVS), is_double)?;
    let colors: Vec<DVec3> = fields.vectors::<3, _>(count_if(HAS_COLORS), is_double)?;
    let mut triangulator = Triangulator::default();
    for corners in fields.take(3 * triangles)?.as_chunks::<3>().0 {
        let corners = corners.map(u32::from_le_bytes);
        if let Some(&index) = corners.iter().find(|&&index| u64::from(index) >= vertices) {
            return Err(vertex_out_of_range(index.into(), vertices));
        }
        triangulator.add(&corners, &positions);
    }

    let mut mesh = Mesh {
        normals: if flags & IS_FLAT == 0 { normals.into_iter().map(unit_normal).collect() } else { Vec::new() },
        uvs: uvs.iter().map(|uv| finite_uv(uv.as_vec2())).collect(),
        colors: colors.iter().map(|color| color.as_vec3().max(Vec3::ZERO).min(Vec3::ONE).extend(1.0)).collect(),
        ..Mesh::default()
    };
    let non_finite_faces = triangulator.non_finite_faces;
    triangulator.finish(&mut mesh, &positions);
    set_used_positions(&mut mesh, positions);
    Ok((mesh, non_finite_faces))
}
