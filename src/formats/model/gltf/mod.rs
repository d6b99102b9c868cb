//! glTF 2.0, as JSON or GLB. Only what the default scene uses is read, and its node tree stays instanced.

mod accessor;
mod cameras;
mod document;
#[cfg(feature = "compressed-gltf")]
mod draco;
mod extensions;
mod glb;
mod glossiness;
mod hierarchy;
mod instancing;
mod layers;
mod lights;
mod materials;
mod meshes;
#[cfg(feature = "compressed-gltf")]
mod meshopt;
mod nodes;
mod parse;
mod primitive;
mod shading;
mod skins;
mod textures;
mod transforms;
mod variants;

use super::options::ModelOptions;
use crate::Result;
use crate::formats::Files;
use crate::scene::{Scene, Survey};
use document::GltfDocument;
use hierarchy::NodeHierarchy;
use std::path::Path;

/// The content tells GLB from JSON, whatever the extension.
pub fn load(path: &Path, files: &Files, options: &ModelOptions) -> Result<Scene> {
    let bytes = files.read(path)?;
    let mut document = if glb::is_glb(&bytes) {
        let glb = glb::split(&bytes)?;
        GltfDocument::open(glb.json.to_vec(), glb.binary, path, files)?
    } else {
        GltfDocument::open(bytes, None, path, files)?
    };
    #[cfg(feature = "compressed-gltf")]
    {
        meshopt::decompress(&mut document)?;
        draco::decompress(&mut document)?;
    }
    if let Some(name) = &options.variant {
        variants::choose(&mut document.root, name)?;
    }
    for warning in extensions::warnings(&document.root) {
        document.warn(warning);
    }
    let hierarchy = NodeHierarchy::of_default_scene(&document)?;
    let mut scene = Scene::default();
    let meshes = meshes::add_meshes(&mut scene, &document, &hierarchy)?;
    nodes::add_nodes(&mut scene, &document, &hierarchy, &meshes)?;
    // Finds cycles, and nesting or instancing past the limits.
    let survey = Survey::new(&scene)?;
    if let Some(shot) = cameras::first_shot(&document, &hierarchy, &survey) {
        scene.camera = Some(shot.camera);
        scene.settings.size = shot.size;
    }
    Ok(scene)
}
