use super::*;
use crate::ErrorKind;
use crate::picture::Bitmap;
use crate::scene::{Pbr, Surface, Texture, Textured};
use glam::{UVec2, Vec3};
use std::sync::Arc;

fn triangle() -> Mesh {
    Mesh { positions: vec![Vec3::X, Vec3::Y, Vec3::Z], triangles: vec![[0, 1, 2]], ..Mesh::default() }
}

fn with_roughness_map(size: UVec2, channel: usize) -> Material {
    let bitmap = Arc::new(Bitmap::from_fn(size, |_, _| Vec3::ONE));
    let texture = Texture { channel, ..Texture::new(bitmap) };
    let pbr = Pbr { roughness: Textured { value: 1.0, texture: Some(texture) }, ..Pbr::default() };
    Material { surface: Surface::Pbr(Box::new(pbr)), ..Material::default() }
}

fn save(path: &Path, mesh: &Mesh, material: Option<&Material>) -> Result<()> {
    MeshFile::new(path, &[material], &[], &mut drop)?.save(mesh)
}

#[test]
fn a_faulty_mesh_is_not_written() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.obj", "a.ply"] {
        let path = folder.path().join(name);
        for mesh in [
            Mesh { triangles: vec![[0, 1, u32::MAX]], ..triangle() },
            Mesh { normals: vec![Vec3::Z], ..triangle() },
            Mesh { positions: vec![Vec3::NAN; 3], ..triangle() },
        ] {
            assert!(save(&path, &mesh, None).unwrap_err().message().starts_with("the mesh has"));
            assert!(!path.exists());
        }
        save(&path, &Mesh::default(), None).unwrap();
        save(&path, &Mesh { slots: vec![7], ..triangle() }, None).unwrap();
    }
}

#[test]
fn a_texture_needs_texels_and_a_channel_that_exists() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.obj");
    for material in [with_roughness_map(UVec2::ONE, 4), with_roughness_map(UVec2::ZERO, 0)] {
        assert_eq!(save(&path, &triangle(), Some(&material)).unwrap_err().kind(), ErrorKind::Invalid);
    }
    save(&path, &triangle(), Some(&with_roughness_map(UVec2::ONE, 3))).unwrap();
    assert!(folder.path().join("a.texture1.png").exists());
}
