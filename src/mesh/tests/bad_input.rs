//! Whatever a caller can put into a mesh's public fields, or give as a number, has an answer or an error.

use super::*;
use crate::{ErrorKind, Result};
use fastrand::Rng;
use glam::Vec4;

const WILD_NUMBERS: [f32; 11] =
    [0.0, -0.0, 1e-45, 1e-20, -1.0, 1e20, f32::MAX, f32::MIN, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];

fn wild_number(random: &mut Rng) -> f32 {
    random.choice(WILD_NUMBERS).unwrap()
}

fn with_all_attributes(mut mesh: Mesh) -> Mesh {
    mesh.normals = vec![Vec3::Z; mesh.positions.len()];
    mesh.uvs = mesh.positions.iter().map(|position| position.truncate()).collect();
    mesh.tangents = vec![Vec4::new(1.0, 0.0, 0.0, 1.0); mesh.positions.len()];
    mesh.colors = mesh.positions.iter().map(|position| position.extend(1.0)).collect();
    mesh.slots = (0..mesh.triangles.len() as u32).map(|face| face / 16).collect();
    mesh
}

/// Overwrites a few of some values.
fn scatter<T: Copy>(values: &mut [T], wild: T, random: &mut Rng) {
    for _ in 0..values.len().min(random.usize(1..12)) {
        values[random.usize(..values.len())] = wild;
    }
}

fn damage(mesh: &mut Mesh, random: &mut Rng) {
    let number = wild_number(random);
    let index = random.choice([0, mesh.positions.len() as u32, u32::MAX]).unwrap();
    let length = random.choice([0, 1, 5, 300]).unwrap();
    match random.u8(..16) {
        0 => mesh.origin.x = number.into(),
        1 | 2 => scatter(bytemuck::cast_slice_mut(&mut mesh.positions), number, random),
        3 => scatter(bytemuck::cast_slice_mut(&mut mesh.normals), number, random),
        4 => scatter(bytemuck::cast_slice_mut(&mut mesh.uvs), number, random),
        5 => scatter(&mut mesh.tangents, Vec4::splat(number), random),
        6 => scatter(&mut mesh.colors, Vec4::splat(number), random),
        7 => scatter(mesh.triangles.as_flattened_mut(), index, random),
        8 => scatter(&mut mesh.slots, index, random),
        9 => mesh.positions.resize(length, Vec3::ONE),
        10 => mesh.triangles.resize(length, [0, 1, 2]),
        11 => mesh.normals.resize(length, Vec3::X),
        12 => mesh.uvs.resize(length, Vec2::X),
        13 => mesh.colors.resize(length, Vec4::ONE),
        14 => mesh.slots.resize(length, 1),
        _ => {
            for position in &mut mesh.positions {
                *position *= number / 4.0;
            }
        }
    }
}

fn wild_mesh(random: &mut Rng) -> Mesh {
    let mut mesh = match random.u8(..8) {
        0 => Mesh::default(),
        1 => cube(),
        2 => mobius_strip(),
        3 | 4 => torus(5),
        _ => tangle(random.u64(..)),
    };
    if random.bool() {
        mesh = with_all_attributes(mesh);
    }
    for _ in 0..random.u8(1..4) {
        damage(&mut mesh, random);
    }
    mesh
}

fn for_wild_meshes(mut check: impl FnMut(&Mesh, &mut Rng)) {
    let mut random = Rng::with_seed(1);
    for _ in 0..1000 {
        check(&wild_mesh(&mut random), &mut random);
    }
}

/// An invalid mesh is refused, and what is made of a valid one is valid.
#[track_caller]
fn assert_valid_or_refused(given: &Mesh, result: Result<Mesh>) {
    match result {
        Ok(made) => {
            assert_eq!(given.validate(), Ok(()));
            assert_eq!(made.validate(), Ok(()), "{given:?}");
        }
        Err(error) => assert!(matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Limit), "{error:?}"),
    }
}

#[test]
fn every_structure_is_sound_on_a_wild_mesh() {
    for_wild_meshes(|mesh, _| {
        let faces = if mesh.has_valid_indices() { mesh.triangles.len() } else { 0 };

        let neighbors = NeighborMesh::new(mesh);
        assert!(neighbors.is_sound(), "{mesh:?}");
        assert_eq!(neighbors.components().len(), faces);
        assert_eq!(neighbors.orientation().turned.len(), faces);
        assert_eq!(neighbors.to_mesh().triangles, mesh.triangles);

        let winged = WingedMesh::new(mesh);
        assert!(winged.is_sound(), "{mesh:?}");
        assert_eq!(winged.faces().len(), faces);
        assert_eq!(winged.to_mesh().triangles, mesh.triangles);

        let halves = HalfEdgeMesh::new(mesh.clone());
        assert!(halves.is_sound(), "{mesh:?}");
        assert_eq!(halves.faces().count(), faces);
        assert_eq!(halves.into_mesh().triangles, mesh.triangles);

        let topology = Topology::of(mesh);
        assert_eq!(topology.faces, neighbors.proper_faces().count());
        assert!(topology.to_string().contains("genus"));
    });
}

#[test]
fn methods_keep_the_corners_of_a_wild_mesh_and_leave_a_valid_one_valid() {
    // As bits, since NaN equals nothing. Adding zero makes both zeros one.
    let corners = |mesh: &Mesh| -> Vec<_> {
        let all = (0..mesh.triangles.len()).flat_map(|face| mesh.corners(face));
        all.map(|corner| (corner + 0.0).to_array().map(f32::to_bits)).collect()
    };
    for_wild_meshes(|mesh, random| {
        let mut welded = mesh.clone();
        welded.weld();
        let mut smooth = mesh.clone();
        smooth.smooth_normals();
        let mut creased = mesh.clone();
        creased.crease_normals(wild_number(random));
        for changed in [welded, smooth, creased] {
            assert_eq!(corners(&changed), corners(mesh));
            if mesh.validate().is_ok() {
                assert_eq!(changed.validate(), Ok(()), "{mesh:?}");
                assert_eq!(changed.bounds().join(mesh.bounds()), mesh.bounds());
            }
        }
    });
}

#[test]
fn editing_a_wild_mesh_gives_a_valid_one_or_an_error() {
    let mut valid = 0;
    for_wild_meshes(|mesh, random| {
        valid += usize::from(mesh.validate().is_ok());
        let levels = random.choice([0, 1, 2, 14, 32, u32::MAX]).unwrap();
        assert_valid_or_refused(mesh, subdivide(mesh, levels, &mut drop));
        let target = random.choice([0, 1, 20, usize::MAX]).unwrap();
        assert_valid_or_refused(mesh, simplify(mesh, target, &mut drop));
        let mut repaired = mesh.clone();
        assert_valid_or_refused(mesh, repair(&mut repaired).map(|_| repaired));
    });
    assert!((200..800).contains(&valid), "{valid} meshes were valid");
}

#[test]
fn validation_names_the_fault() {
    #[track_caller]
    fn assert_refused(damage: fn(&mut Mesh), words: &str) {
        let mut mesh = with_all_attributes(cube());
        mesh.validate().unwrap();
        damage(&mut mesh);
        let error = mesh.validate().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(error.message().contains(words), "{error}");
    }
    assert_refused(|mesh| mesh.triangles[3][1] = 24, "vertex does not exist");
    assert_refused(|mesh| mesh.tangents.truncate(23), "one value per position");
    assert_refused(|mesh| mesh.slots.push(0), "one per triangle");
    assert_refused(|mesh| mesh.origin.y = f64::NAN, "a position");
    assert_refused(|mesh| mesh.positions[5].x = f32::INFINITY, "a position");
    assert_refused(|mesh| mesh.normals[5].x = 1e30, "a normal");
    assert_refused(|mesh| mesh.uvs[5].x = f32::NAN, "texture coordinates");
    assert_refused(|mesh| mesh.tangents[5].w = f32::NAN, "a tangent");
    assert_refused(|mesh| mesh.colors[5].w = f32::NAN, "a vertex colour");
}

#[test]
fn the_largest_texture_coordinates_do_not_overflow_in_subdivision() {
    let mut mesh = square(1);
    mesh.uvs.fill(Vec2::MAX);
    assert_eq!(subdivide(&mesh, 1, &mut forbid).unwrap().uvs, [Vec2::MAX; 9]);
}
