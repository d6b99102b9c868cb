//! glTF 2.0, as JSON or GLB. Only what the default scene uses is read, and its node tree stays instanced.

mod accessor;
mod cameras;
mod document;
mod hierarchy;
mod instancing;
mod lights;
mod materials;
mod meshes;
mod nodes;
mod parse;
mod primitive;
mod skins;
mod textures;

use crate::Result;
use crate::formats::Files;
use crate::scene::{Scene, Survey};
use document::GltfDocument;
use hierarchy::NodeHierarchy;
use std::path::Path;

/// The content tells GLB from JSON, whatever the extension.
pub fn load(path: &Path, files: &Files) -> Result<Scene> {
    let bytes = files.read(path)?;
    let document = if parse::is_glb(&bytes) {
        let glb = parse::split_glb(&bytes)?;
        GltfDocument::open(glb.json.into_owned(), glb.bin, path, files)?
    } else {
        GltfDocument::open(bytes, None, path, files)?
    };
    let hierarchy = NodeHierarchy::of_default_scene(&document)?;
    let mut scene = Scene::default();
    let meshes = meshes::add_meshes(&mut scene, &document, &hierarchy)?;
    nodes::add_nodes(&mut scene, &document, &hierarchy, &meshes)?;
    scene.camera = cameras::first_camera(&document, &hierarchy);
    // Finds cycles, and nesting or instancing past the limits.
    Survey::new(&scene)?;
    Ok(scene)
}
