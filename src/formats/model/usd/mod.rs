//! USD as text, binary or package. The `openusd` crate composes the stage.
//!
//! The stage is first read into plain values, on a [thread of its own](stage_thread). Images are then decoded and
//! meshes built in parallel. The model is brought to metres with Y up.

mod assets;
mod bindings;
mod geometry;
mod gprims;
mod instancer;
mod layer_text;
mod materials;
mod meshes;
mod package;
mod prims;
mod primvars;
mod shaders;
mod stage;
mod stage_thread;
mod transforms;
mod values;

use super::corners::add_tangents;
use super::triangulator::check_faces_left;
use crate::Result;
use crate::formats::Files;
use crate::math::parallel;
use crate::scene::{MeshId, Scene, Survey};
use assets::Assets;
use geometry::Geometry;
use prims::Contents;
use std::path::Path;

pub fn load(path: &Path, files: &Files) -> Result<Scene> {
    let mut assets = Assets::new(path, files);
    let root = assets.root_layer()?;
    let (contents, mut warnings) = stage_thread::run(&mut assets, |resolver| stage::read(resolver, &root))?;
    let Contents { mut scene, geometry, surfaces } = contents;
    warnings.extend(assets.missing_layers());
    if geometry.is_empty()
        && let Some(cause) = warnings.pop()
    {
        return Err(cause.reworded(|message| format!("there is nothing to draw: {message}")));
    }
    for warning in warnings {
        files.warn(warning.in_file(path));
    }
    materials::convert_all(&mut scene, &surfaces, &assets)?;
    add_meshes(&mut scene, geometry, path, files)?;
    // Finds transforms that are not finite, and instancing past the limits.
    Survey::new(&scene)?;
    Ok(scene)
}

/// Until now, each node's mesh is a place in `geometry`.
fn add_meshes(scene: &mut Scene, geometry: Vec<Geometry>, path: &Path, files: &Files) -> Result<()> {
    let built = parallel::map_each(geometry, |geometry| -> Result<_> {
        let (mut stored, non_finite_faces) = geometry.build()?;
        add_tangents(&mut stored.mesh, &stored.materials, &scene.materials);
        Ok((stored, non_finite_faces))
    });
    let (mut primitives, mut non_finite_faces) = (0, 0);
    let mut ids: Vec<Option<MeshId>> = Vec::new();
    for built in built {
        let (stored, dropped) = built?;
        primitives += stored.primitive_count();
        non_finite_faces += dropped;
        ids.push((stored.primitive_count() > 0).then(|| scene.add_mesh(stored)));
    }
    for node in &mut scene.nodes {
        node.mesh = node.mesh.and_then(|place| ids[place.index()]);
    }
    check_faces_left(primitives, non_finite_faces, path, files)
}
