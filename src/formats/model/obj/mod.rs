//! Wavefront OBJ and MTL, parsed by tobj.
//!
//! tobj refuses or misreads much that programs really write, reports no lines, and runs on one core. So:
//!
//! 1. [`layout`] cuts the file into chunks, and finds its vertex data and the state at the start of each chunk.
//! 2. [`standalone`] rewrites each chunk as a clean file of its own, which [`chunk_mesh`] has tobj parse.
//! 3. [`merge`] joins the chunks' meshes in order.
//! 4. [`mtl`] binds materials by name.

mod chunk_mesh;
mod faces;
mod layout;
mod merge;
mod mtl;
mod standalone;
mod statements;
#[cfg(test)]
mod tests;
mod vertex_colors;
mod vertex_data;

use super::errors::quoted;
use super::options::ModelOptions;
use super::single_mesh::scene_of_mesh;
use super::text::line_number;
use super::triangulator::check_faces_left;
use super::unicode::with_plain_spaces;
use crate::formats::Files;
use crate::math::parallel;
use crate::scene::Scene;
use crate::{Error, Result};
use layout::ObjLayout;
use merge::MergedMesh;
use std::path::Path;

/// Small enough for tobj's working data to stay in a core's cache, and large enough that few vertices are parsed twice.
const CHUNK_BYTES: usize = 128 << 10;

pub fn load(path: &Path, files: &Files, options: &ModelOptions) -> Result<Scene> {
    load_in_chunks(path, files, options, CHUNK_BYTES)
}

fn load_in_chunks(path: &Path, files: &Files, options: &ModelOptions, chunk_bytes: usize) -> Result<Scene> {
    let text = with_plain_spaces(files.read_text(path)?);
    let layout = ObjLayout::scan(&text, chunk_bytes)?;
    let merged = merge::read_chunks(&layout)?;
    report_omissions(&layout, &merged, path, files)?;

    let material_name = |&material: &u32| layout.material_names[material as usize];
    let names: Vec<&[u8]> = merged.slot_materials.iter().map(material_name).collect();
    let materials = if options.skips_materials {
        vec![None; names.len()]
    } else {
        mtl::load_materials(path, &layout, &names, &merged.vertex_colors(), files)?
    };
    drop(layout);

    // Freeing a large file takes long enough to be worth a thread.
    let (mesh, ()) = parallel::join(|| merged.into_mesh(), || drop(text));
    Ok(scene_of_mesh(path, mesh, materials))
}

/// Warns of what the mesh lacks of the file, or fails if that is all of it.
fn report_omissions(layout: &ObjLayout, merged: &MergedMesh, path: &Path, files: &Files) -> Result<()> {
    let locate = |error: Error, offset: usize| error.in_file(path).at_line(line_number(layout.text, offset));
    if let Some(offset) = layout.first_free_form {
        let unread =
            locate(Error::unsupported("free-form surfaces are not read: export the model as polygons"), offset);
        if merged.triangle_count() == 0 {
            return Err(unread);
        }
        files.warn(unread);
    }
    if let Some(statement) = &layout.first_garbled {
        let message = format!("{} is not a statement, so its line is left out", quoted(statement.keyword));
        files.warn(locate(Error::malformed(message), statement.offset));
    }
    check_faces_left(merged.triangle_count(), merged.non_finite_faces, path, files)?;
    if let Some(offset) = merged.first_dangling_face {
        files.warn(locate(Error::malformed("a face uses a `vt` or `vn` that does not exist"), offset));
    }
    Ok(())
}
