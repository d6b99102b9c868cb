use super::*;
use crate::ErrorKind;
use crate::formats::{Files, model};
use crate::picture::Bitmap;
use crate::scene::{Alpha, Anisotropy, Conductor, NamedMetal, Pattern, Pbr, Surface, Texture, Textured};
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
    for material in [with_roughness_map(UVec2::ONE, 6), with_roughness_map(UVec2::ZERO, 0)] {
        assert_eq!(save(&path, &triangle(), Some(&material)).unwrap_err().kind(), ErrorKind::Invalid);
    }
    save(&path, &triangle(), Some(&with_roughness_map(UVec2::ONE, 3))).unwrap();
    assert!(folder.path().join("a.texture1.png").exists());
}

/// A material as it comes back from an OBJ file, and the warnings of writing that.
fn round_trip(material: &Material) -> (Material, Vec<Error>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.obj");
    let mut warnings = Vec::new();
    let file = MeshFile::new(&path, &[Some(material)], &[], &mut |warning| warnings.push(warning)).unwrap();
    file.save(&triangle()).unwrap();
    (model::load(&path, &Files::default()).unwrap().materials.remove(0), warnings)
}

#[test]
fn sheen_anisotropy_and_a_diffuse_cut_out_come_back() {
    let anisotropy = Anisotropy { strength: 0.5.into(), rotation: -90.0, directions: None };
    let pbr = Pbr { sheen: Vec3::splat(0.25).into(), anisotropy, ..Pbr::default() };
    let (read, warnings) = round_trip(&Material::new(Surface::Pbr(Box::new(pbr)), Vec3::ONE));
    let Surface::Pbr(read) = read.surface else { panic!("not pbr") };
    assert_eq!(warnings, []);
    assert_eq!(read.sheen.value, Vec3::splat(0.25));
    assert_eq!(read.anisotropy.rotation, 270.0);
    assert!((read.anisotropy.strength.value - 0.5).abs() < 1e-5 && (read.roughness.value - 0.5).abs() < 1e-5);

    let veil = Material { name: "veil".into(), alpha: Alpha::Blend, opacity: 0.25.into(), ..Material::default() };
    assert_eq!(round_trip(&veil).0, veil);
}

#[test]
fn what_mtl_lacks_becomes_the_nearest_thing() {
    let gold = Conductor { ior: Some(NamedMetal::Gold.ior()), ..Conductor::default() };
    let (read, _) = round_trip(&Material::new(Surface::Conductor(Box::new(gold)), Vec3::ONE));
    assert!(read.color.value.abs_diff_eq(Vec3::new(0.967, 0.802, 0.324), 1e-3), "{read:?}");

    let color = Textured { value: Vec3::X, texture: Some(Pattern::Gradient.into()) };
    let (read, warnings) = round_trip(&Material { color, ..Material::default() });
    assert!(read.color.value.abs_diff_eq(Vec3::X / 2.0, 1e-4), "{read:?}");
    assert!(matches!(&warnings[..], [only] if only.message().contains("patterns")));

    for surface in [Surface::Subsurface(Default::default()), Surface::Hair(Default::default())] {
        let (read, warnings) = round_trip(&Material::new(surface, Vec3::Y));
        assert_eq!(read.color.value, Vec3::Y);
        assert_eq!(warnings.len(), 1);
    }
}
