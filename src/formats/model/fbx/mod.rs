//! FBX, text or binary, through ufbx. The model is brought to metres with Y up, and its meshes stay instanced.

mod materials;
mod meshes;
mod nodes;
mod pose;
mod textures;

use super::errors::truncated;
use crate::formats::Files;
use crate::scene::{Scene, Survey};
use crate::{Error, ErrorKind, Result, limits};
use bstr::ByteSlice;
use std::path::Path;
use ufbx::{ErrorType, WarningType};

pub fn load(path: &Path, files: &Files) -> Result<Scene> {
    let fbx = parse(&files.read(path)?)?;
    for warning in &fbx.metadata.warnings {
        if matches!(warning.type_, WarningType::IndexClamped | WarningType::TruncatedArray) {
            files.warn(Error::malformed("a mesh has indices out of range, or a list that is too short").in_file(path));
        }
    }
    let mut scene = Scene::default();
    nodes::add_nodes(&mut scene, &fbx, path, files)?;
    // Finds transforms that are not finite.
    Survey::new(&scene)?;
    Ok(scene)
}

/// ufbx opens no other file unless it is asked to.
fn parse(bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    let allocator = || ufbx::AllocatorOpts { memory_limit: memory_limit(bytes.len()), ..Default::default() };
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        temp_allocator: allocator(),
        result_allocator: allocator(),
        node_depth_limit: limits::GRAPH_DEPTH.most as u32,
        ignore_animation: true,
        skip_mesh_parts: true,
        use_blender_pbr_material: true,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| match error.type_ {
        _ if !bytes.contains_str("FBX") => Error::malformed("this is not FBX"),
        ErrorType::TruncatedFile => truncated(),
        ErrorType::NodeDepthLimit => limits::GRAPH_DEPTH.exceeded(),
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
            Error::of_kind(ErrorKind::Limit, "the file asks for too much memory, and may be damaged")
        }
        ErrorType::UnsupportedVersion => Error::unsupported("this is not FBX of a version that can be read"),
        ErrorType::Unknown => Error::malformed("the file is damaged, or is not FBX"),
        _ => Error::malformed(format!("the file is damaged, or is not FBX ({})", error.description)),
    })
}

/// Keeps a small file from claiming vast arrays. Deflate packs by a factor of about 1,000 at most.
fn memory_limit(file_bytes: usize) -> usize {
    file_bytes.saturating_mul(1000).saturating_add(256 << 20)
}
