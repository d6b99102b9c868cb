use super::*;
use crate::support::repository;
use serde_json::Value;
use std::fmt::Write;

#[test]
fn every_kind_of_awkward_file_gives_its_expected_result() {
    let sandbox = Sandbox::new();
    let cases: Vec<_> = std::fs::read_dir(repository("tests/inputs/obj")).unwrap().map(Result::unwrap).collect();
    assert_eq!(cases.len(), 40);
    for folder in cases.iter().map(|case| case.path()) {
        let expected: Value = serde_json::from_slice(&std::fs::read(folder.join("expect.json")).unwrap()).unwrap();
        let case = folder.to_str().unwrap();
        let model = folder.join("model.obj");
        let errors = expected["error"].as_array();
        let exit_code = if errors.is_some() { 2 } else { 0 };
        let mut output = sandbox.expect(exit_code, &["info", model.to_str().unwrap(), "--json"]);
        output.stderr = output.stderr.replace(case, "");
        let words: Vec<_> =
            errors.into_iter().flatten().chain(expected.get("warning")).flat_map(Value::as_str).collect();
        output.says(&words);
        assert_eq!(output.stderr.is_empty(), words.is_empty(), "{case}: {}", output.stderr);
        if errors.is_some() {
            continue;
        }
        let mut info = output.json();
        info["materials"].as_array_mut().unwrap().sort_by_key(Value::to_string);
        for key in ["triangles", "materials", "textures"].into_iter().filter(|key| expected.get(key).is_some()) {
            assert_eq!(info[key], expected[key], "{case}: {key}");
        }
        assert!((info["area"].as_f64().unwrap() / expected["area"].as_f64().unwrap() - 1.0).abs() < 1e-4, "{case}");
        assert!((0..2).all(|side| bounds(&info)[side].abs_diff_eq(bounds(&expected)[side], 1e-3)), "{case}");
    }
}

#[test]
fn random_concave_polygons_keep_their_area_and_winding() {
    let mut rng = fastrand::Rng::with_seed(1);
    for corners in (4..40).chain([4; 30]) {
        let turn = raywright::glam::Quat::from_scaled_axis(Vec3::from([(); 3].map(|()| 6.0 * rng.f32())));
        let star = (0..corners).map(|corner| {
            let angle = std::f32::consts::TAU * (corner as f32 + 0.9 * rng.f32()) / corners as f32;
            turn * Vec3::new(angle.cos(), angle.sin(), 0.0) * (0.05 + rng.f32())
        });
        let star: Vec<Vec3> = star.collect();
        let area: f32 = (0..corners).map(|i| star[i].cross(star[(i + 1) % corners]).length() / 2.0).sum();
        let mut text: String = star.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)).collect();
        text.push('f');
        for corner in 1..=corners {
            write!(text, " {corner}").unwrap();
        }
        let mesh = mesh_of("star.OBJ", text);
        assert!(vector_area(&mesh).abs_diff_eq(turn * Vec3::Z * area, 1e-4), "{corners} corners");
        let mut triangles = (0..mesh.triangles.len()).map(|triangle| mesh.corners(triangle));
        assert!(triangles.all(|[a, b, c]| (b - a).cross(c - a).dot(turn * Vec3::Z) > -1e-6));
    }
}

#[test]
fn corners_in_line_have_no_area_but_tiny_faces_do() {
    let text =
        "v 0.1 0.2 0.7\nv 0.2 0.4 1.4\nv 0.3 0.6 2.1\nf 1 2 3\nv 0 0 0\nv 1e-12 0 0\nv 0 1e-12 0\nf 4 5 6\nf 4 5 6";
    assert_eq!(mesh_of("a.obj", text).triangles, [[0, 1, 2]; 2]);
}

#[test]
fn thousands_of_materials_bind_by_name() {
    let mut model = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n".to_owned();
    let mut library = String::new();
    for number in 0..20_000 {
        write!(model, "g part{number}\nusemtl m{number}\nf 1 2 3\n").unwrap();
        write!(library, "newmtl m{0}\nKe {0}\n", 19_999 - number).unwrap();
    }
    let scene = Sandbox::new().write("a.mtl", library).write("a.obj", model).model("a.obj").scene;
    let part = &scene.meshes[0];
    for face in 0..20_000 {
        assert_eq!(scene[part.materials[part.mesh.slot(face)].unwrap()].emission.value.x, face as f32);
    }
}
