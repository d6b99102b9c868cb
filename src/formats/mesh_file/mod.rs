//! Writing a mesh as OBJ, with its material library and images, or as binary PLY.

mod library;
mod nearest;
mod obj;
pub(super) mod ply;
mod texture_file;
mod vertices;

use super::input;
use super::output::{FileSet, check_no_link, check_not_input, check_writable, has_extension};
use crate::mesh::Mesh;
use crate::scene::Material;
use crate::{Error, Result};
use bstr::ByteSlice;
use library::{MtlFile, file_name};
use nearest::unwritable_parts;
use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

/// An OBJ file names its library, and that its images, within this many bytes.
const HEAD_BYTES: u64 = 1 << 24;

/// A mesh file that is about to be written, and the files that go beside it.
pub struct MeshFile<'a> {
    path: &'a Path,
    format: MeshFormat,
    library: MtlFile,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum MeshFormat {
    Obj,
    Ply,
}

impl MeshFormat {
    fn of(path: &Path) -> Result<Self> {
        if has_extension(path, "obj") {
            Ok(Self::Obj)
        } else if has_extension(path, "ply") {
            Ok(Self::Ply)
        } else {
            Err(Error::invalid("meshes are written as .obj or .ply").in_file(path))
        }
    }
}

/// Fails now if no mesh could be written to `path`.
pub fn check_output(path: &Path) -> Result<()> {
    MeshFormat::of(path)?;
    check_writable(path)
}

impl<'a> MeshFile<'a> {
    /// Plans the files for a mesh whose slots have these materials, and checks that none of them is an input.
    /// It warns of what the format cannot hold.
    pub fn new(
        path: &'a Path,
        materials: &[Option<&Material>],
        inputs: &[PathBuf],
        warn: &mut dyn FnMut(Error),
    ) -> Result<Self> {
        let format = MeshFormat::of(path)?;
        let mut library = MtlFile::new(path, materials);
        if format == MeshFormat::Ply && !library.is_empty() {
            warn(Error::unsupported("PLY files hold no materials; write an .obj to keep them").in_file(path));
            library = MtlFile::new(path, &[]);
        }
        library.check_textures()?;
        if library.has_rotated_textures() {
            warn(Error::unsupported("MTL files cannot rotate a texture, so the rotation is left out").in_file(path));
        }
        if !library.is_empty() {
            let parts: BTreeSet<_> = materials.iter().flatten().copied().flat_map(unwritable_parts).collect();
            for part in parts {
                warn(Error::unsupported(format!("MTL files cannot hold {part}, so they are left out")).in_file(path));
            }
        }
        check_paths(path, &library.paths(), inputs)?;
        Ok(Self { path, format, library })
    }

    /// Writes the files, all or none.
    pub fn save(&self, mesh: &Mesh) -> Result<()> {
        mesh.validate()?;
        let files = FileSet::default();
        self.library.add_to(&files)?;
        files.add(self.path, |file| match self.format {
            MeshFormat::Obj => obj::write(file, mesh, &self.library),
            MeshFormat::Ply => ply::write(file, mesh),
        })?;
        files.commit()
    }
}

fn check_paths(mesh_path: &Path, beside: &[&Path], inputs: &[PathBuf]) -> Result<()> {
    for path in beside.iter().chain([&mesh_path]) {
        check_no_link(path, mesh_path)?;
        check_not_input(path, inputs)?;
        check_writable(path)?;
    }
    // The files that an earlier mesh of this name uses go with it. Any other is somebody else's.
    let taken: Vec<_> = beside.iter().filter(|path| path.exists()).collect();
    if taken.is_empty() {
        return Ok(());
    }
    let earlier = [head(mesh_path), head(&mesh_path.with_extension("mtl"))].join(&b'\n');
    let is_named = |name: String| earlier.lines().any(|line| names_file(line, &name));
    match taken.iter().find(|path| !is_named(file_name(path))) {
        Some(other) => {
            Err(Error::conflict("would be overwritten by the mesh's materials; name another output").in_file(other))
        }
        None => Ok(()),
    }
}

/// Whether a line is a statement, of a kind that is written here, that gives this whole name.
fn names_file(line: &[u8], name: &str) -> bool {
    let Some(before) = line.trim_ascii_end().strip_suffix(format!(" {name}").as_bytes()) else { return false };
    let before = before.to_str_lossy();
    let mut words = before.split_whitespace();
    match words.next() {
        Some("mtllib") => words.next().is_none(),
        Some(keyword) if keyword.starts_with("map_") || ["norm", "bump"].contains(&keyword) => {
            // Any other word is the start of a name with spaces.
            words.all(|word| word.starts_with('-') || word == "on" || word.parse::<f32>().is_ok())
        }
        _ => false,
    }
}

/// The start of a file, or nothing if it cannot be read.
fn head(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = input::open(path).and_then(|stream| stream.take(HEAD_BYTES).read_to_end(&mut bytes));
    bytes
}

#[cfg(test)]
mod tests;
