//! Model files and their textures.

pub mod asset;
mod errors;
#[cfg(feature = "fbx")]
mod fbx;
mod gltf;
mod gltf_compressed;
mod gltf_layers;
mod gltf_pictures;
mod image_kinds;
mod images;
mod mtl;
mod obj;
mod off;
mod pictures;
mod ply;
mod point_clouds;
mod stl;
mod three_mf;
mod unicode;
#[cfg(feature = "usd")]
mod usd;
mod zips;

use crate::support::Sandbox;
use raywright::formats::{self, LoadOptions, Loaded};
use raywright::glam::{DVec3, Vec3};
use raywright::mesh::Mesh;
use raywright::scene::{Material, Pbr, Surface};

impl Sandbox {
    /// Loads a model through the library.
    #[track_caller]
    fn model(&self, name: &str) -> Loaded {
        formats::load(&self.path(name), &LoadOptions::default()).unwrap()
    }

    /// Checks the box around a model, which must load without warnings.
    #[cfg(any(feature = "fbx", feature = "usd"))]
    #[track_caller]
    fn has_bounds(&self, name: &str, min: [f64; 3], max: [f64; 3]) {
        let [low, high] = bounds(&self.run(&["info", name, "--json", "--strict"]).json());
        assert!(low.abs_diff_eq(min.into(), 1e-5) && high.abs_diff_eq(max.into(), 1e-5), "{low} to {high}");
    }

    /// Checks that the program refuses a file, with its name and these words.
    #[track_caller]
    fn refuses(&self, name: &str, contents: impl AsRef<[u8]>, words: &[&str]) {
        let output = self.write(name, contents).expect(2, &["info", name]);
        output.says(&[name]);
        output.says(words);
    }
}

/// The mesh of a file, which must load without warnings.
#[track_caller]
fn mesh_of(name: &str, contents: impl AsRef<[u8]>) -> Mesh {
    let mut loaded = Sandbox::new().write(name, contents).model(name);
    assert_eq!(loaded.warnings, []);
    loaded.scene.meshes.remove(0).mesh
}

/// The sum of the triangles' normals, each as long as its area.
fn vector_area(mesh: &Mesh) -> Vec3 {
    (0..mesh.triangles.len()).map(|triangle| mesh.corners(triangle)).map(|[a, b, c]| (b - a).cross(c - a) / 2.0).sum()
}

#[track_caller]
fn pbr(material: &Material) -> &Pbr {
    let Surface::Pbr(pbr) = &material.surface else { panic!("not pbr: {material:?}") };
    pbr
}

/// A PNG file of one row.
fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
    image.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A zip of files, each with its name.
fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for &(name, contents) in files {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut writer, contents).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// The `bounds` of `info --json`.
fn bounds(info: &serde_json::Value) -> [DVec3; 2] {
    serde_json::from_value::<[[f64; 3]; 2]>(info["bounds"].clone()).unwrap().map(DVec3::from)
}
