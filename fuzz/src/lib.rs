//! What the fuzz targets share: any bytes must give a sound scene or an error with a kind, and never a panic.

use raywright::ErrorKind;
use raywright::formats::{self, LoadOptions};
use raywright::scene::{Scene, Survey, Texture};
use std::sync::LazyLock;
use tempfile::TempDir;

/// A model whose faces use the material `m` of `a.mtl`.
const MODEL: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\ns 1\nusemtl m\nf 1/1 2/2 3/3\n";

/// Holds the input, beside a model, a library and an image for it to name.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    // Coverage is only repeatable on one thread.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let files = [("a.obj", MODEL), ("a.mtl", "newmtl m\nnorm a.ppm\n"), ("a.ppm", "P3 2 1 255 128 128 255 0 9 0\n")];
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
});

/// Saves the bytes under one name, and loads the file of another.
pub fn check(bytes: &[u8], saved: &str, loaded: &str) {
    std::fs::write(FOLDER.path().join(saved), bytes).unwrap();
    match formats::load(&FOLDER.path().join(loaded), &LoadOptions::default()) {
        Ok(loaded) => check_scene(&loaded.scene),
        Err(error) => assert_ne!(error.kind(), ErrorKind::Other, "{error}"),
    }
}

/// Loads a glTF file whose one buffer has the bytes. `LENGTH` among its other members stands for their number.
pub fn check_gltf_buffer(bytes: &[u8], members: &str) {
    let members = members.replace("LENGTH", &bytes.len().to_string());
    let json = format!(r#"{{"asset": {{"version": "2.0"}}, "buffers": [{{"uri": "input.bin"}}], {members}}}"#);
    std::fs::write(FOLDER.path().join("input.gltf"), json).unwrap();
    check(bytes, "input.bin", "input.gltf");
}

fn check_scene(scene: &Scene) {
    Survey::new(scene).unwrap();
    for mesh in scene.meshes.iter().map(|part| &part.mesh) {
        mesh.validate().unwrap();
        assert!(mesh.normals.iter().all(|normal| normal.is_finite()));
        assert!(mesh.uvs.iter().all(|uv| uv.is_finite()));
        assert!(mesh.colors.iter().chain(&mesh.tangents).all(|value| value.is_finite()));
    }
    for material in &scene.materials {
        for color in [material.color.value, material.emission.value] {
            assert!(color.is_finite() && color.min_element() >= 0.0);
        }
        assert!(material.textures().all(|Texture { transform, .. }| transform.is_finite()));
    }
}
