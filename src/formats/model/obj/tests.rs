use super::*;
use crate::mesh::Mesh;
use glam::{Vec2, Vec3};
use std::collections::HashSet;
use std::fmt::Write;

fn mesh_of(text: &str, chunk_bytes: usize) -> Result<Mesh> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.obj");
    std::fs::write(&path, text).unwrap();
    Ok(load_in_chunks(&path, &Files::default(), &Default::default(), chunk_bytes)?.meshes.remove(0).mesh)
}

fn mesh(text: &str) -> Mesh {
    mesh_of(text, CHUNK_BYTES).unwrap()
}

#[test]
fn random_files_give_their_faces_in_order_however_they_are_cut_into_chunks() {
    const VERTICES: i32 = 60;
    for seed in 0..20 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = String::new();
        let mut faces = Vec::new();
        // Points on a parabola, so that no three are in line.
        let position = |index: i32| Vec3::new(index as f32, (index * index) as f32, 0.0);
        for index in 0..VERTICES {
            let mut gap = || [" ", "\t", "  ", " \\\n", " \\\r\n "][rng.usize(..5)];
            let Vec3 { x, y, z } = position(index);
            write!(text, "v {x}{}{y}{}{z}\r\nvt {index} 0.5 # no \\\n", gap(), gap()).unwrap();
            write!(text, "usemtl m{}\nf", rng.u8(..3)).unwrap();
            let third = VERTICES / 3;
            let corners = [0, 1, 2].map(|i| (i * third + rng.i32(0..third), rng.i32(0..3)));
            for (vertex, uv) in corners {
                let written = if vertex <= index && rng.bool() { vertex - index - 1 } else { vertex + 1 };
                write!(text, "{}{written}/{}", [" ", " \\\n"][rng.usize(..2)], uv + 1).unwrap();
            }
            text.push(['\n', '\r'][rng.usize(..2)]);
            faces.extend(corners);
        }
        let whole = mesh(&text);
        assert_eq!(whole.positions.len(), faces.iter().collect::<HashSet<_>>().len());
        assert_eq!(whole.triangles.len() * 3, faces.len());
        for (&vertex, &(index, uv)) in whole.triangles.as_flattened().iter().zip(&faces) {
            assert_eq!(whole.positions[vertex as usize] + whole.origin.as_vec3(), position(index));
            assert_eq!(whole.uvs[vertex as usize], Vec2::new(uv as f32, 0.5));
        }
        for chunk_bytes in [1, 7, 100, 1000] {
            assert_eq!(mesh_of(&text, chunk_bytes).unwrap(), whole);
        }
    }
}

#[test]
fn smoothing_groups_meet_at_creases() {
    let normals = |first: &str, second: &str| {
        let mesh = mesh(&format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ns {first}\nf 1 2 3\ns {second}\nf 2 1 4\n"));
        [mesh.triangles[0][0], mesh.triangles[1][1]].map(|vertex| mesh.normals.get(vertex as usize).copied())
    };
    let [shared, also_shared] = normals("1", "1").map(Option::unwrap);
    assert!(shared == also_shared && shared.abs_diff_eq((Vec3::Y + Vec3::Z).normalize(), 1e-6));
    assert_eq!(normals("1", "2"), [Some(Vec3::Z), Some(Vec3::Y)]);
    assert_eq!(normals("on", "off"), [Some(Vec3::Z), Some(Vec3::ZERO)]);
    assert_eq!(normals("0", "off"), [None, None]);
}

#[test]
fn corners_without_a_uv_or_a_normal_borrow_none() {
    let mesh = mesh("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25\nvn 0 2 0\nf 1/1/1 2//1 3/1\nf 1 2/9/9 3//\n");
    let uv = Vec2::new(0.25, 0.0);
    let none = (Vec2::ZERO, Vec3::ZERO);
    let corners = mesh.triangles.concat().into_iter().map(|i| (mesh.uvs[i as usize], mesh.normals[i as usize]));
    assert_eq!(Vec::from_iter(corners), [(uv, Vec3::Y), (Vec2::ZERO, Vec3::Y), (uv, Vec3::ZERO), none, none, none]);
}

#[test]
fn vertex_colours_are_srgb_in_either_range() {
    for (full, half) in [("1", "0.73725"), ("255", "188")] {
        let mesh = mesh(&format!("v 0 0 0 {full} {half} 0\nv 1 0 0\nv 0 1 0 0 0 {full} {full}\nf 1 2 3\n"));
        for (color, expected) in mesh.colors.iter().zip([Vec3::new(1.0, 0.503, 0.0), Vec3::splat(0.8), Vec3::Z]) {
            assert!(color.abs_diff_eq(expected.extend(1.0), 1e-3), "{color}");
        }
        assert_eq!(mesh.colors.len(), 3);
    }
}

#[test]
fn the_first_error_is_reported_with_its_line() {
    let cases = [
        ("v 0 0 0\rv 1 0 0\rv 0 1 0\rf 1 2 x\rf 1 2 9\r", 4, "\"x\" is not a corner"),
        ("v 0 0 0\r\nv 1 0 0\r\nf 1 2 -3\r\nv 0 1 0\r\n", 3, "only 2 come before"),
        ("v 0 0 0\nv 1-2 0 0\nv 0 1 0\nf 1 2 3\n", 2, "\"1-2\" is not a number"),
        ("v 0 0 0\nf 1 1 99999999999999999999999\n", 2, "is not a corner"),
        ("v 0 0 0\n\nsurf 0 1 0 1 1 1 1 1\n", 3, "free-form"),
    ];
    for (text, line, words) in cases {
        for chunk_bytes in [1, CHUNK_BYTES] {
            let error = mesh_of(text, chunk_bytes).unwrap_err();
            assert!(error.line() == Some(line) && error.message().contains(words), "{error}");
        }
    }
}
