//! `raywright mesh`, and the topology of what it writes.

use crate::support::{Sandbox, repository};
use serde_json::{Value, json};

const TORUS: &str = "[meshes.ring]\nshape = 'torus'\nsegments = 24\n[world]\nmesh = 'ring'\n";
const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";

fn info(sandbox: &Sandbox, file: &str) -> Value {
    sandbox.run(&["info", file, "--json", "--topology", "--strict"]).json()
}

fn counts(sandbox: &Sandbox, file: &str, keys: &[&str]) -> Value {
    let topology = &info(sandbox, file)["topology"][0];
    keys.iter().map(|key| topology[key].clone()).collect()
}

#[test]
fn a_torus_with_seams_stays_a_torus_in_both_formats() {
    let sandbox = Sandbox::new();
    let faces = info(sandbox.write("ring.toml", TORUS), "ring.toml")["triangles"].as_u64().unwrap();
    for (fine, coarse) in [("fine.obj", "coarse.ply"), ("fine.PLY", "coarse.obj")] {
        sandbox.run(&["mesh", "subdivide", "ring.toml", "-o", fine, "--levels", "2", "--strict"]);
        assert_eq!(counts(&sandbox, fine, &["faces", "genus", "boundary_edges"]), json!([16 * faces, 1, 0]));
        sandbox.run(&["mesh", "simplify", fine, "-o", coarse, "--triangles", "400", "--strict"]);
        assert_eq!(counts(&sandbox, coarse, &["faces", "genus", "boundary_edges"]), json!([400, 1, 0]));
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.toml", TORUS).run(&["mesh", "subdivide", "ring.toml", "-o", "fine.ply", "--levels", "2"]);
    let [one, three] = ["1", "3"].map(|threads| {
        sandbox.run(&["mesh", "simplify", "fine.ply", "-o", "out.obj", "--ratio", "0.1", "--threads", threads]);
        sandbox.read("out.obj")
    });
    assert!(one == three);
}

#[test]
fn a_scene_becomes_one_mesh_with_its_materials_and_outsides() {
    let sandbox = Sandbox::new();
    let bicycle = repository("scenes/bicycle.toml");
    sandbox.run(&["mesh", "subdivide", &bicycle, "-o", "bicycle.obj", "--levels", "0"]);
    let scene = info(&sandbox, &bicycle);
    let merged = info(&sandbox, "bicycle.obj");
    assert_eq!(merged["materials"], scene["materials"]);
    assert!((merged["area"].as_f64().unwrap() / scene["area"].as_f64().unwrap() - 1.0).abs() < 1e-4);

    sandbox.write("mirrored.toml", "[world]\nmesh = 'box'\nscale = [-1, 2, 3]\n");
    sandbox.run(&["mesh", "subdivide", "mirrored.toml", "-o", "box.ply", "--levels", "0"]);
    assert_eq!(counts(&sandbox, "box.ply", &["volume"]), json!([48.0]));
}

#[test]
fn textures_are_written_beside_an_obj_and_ply_warns_of_their_loss() {
    let sandbox = Sandbox::new();
    let texture = image::RgbImage::from_fn(4, 4, |x, y| image::Rgb([60 * x as u8, 60 * y as u8, 200]));
    texture.save(sandbox.path("paint.png")).unwrap();
    sandbox.write(
        "ring.toml",
        format!("{TORUS}material = 'old paint'\n[materials.'old paint']\ncolor = 'paint.png'\ntype = 'diffuse'\n"),
    );
    sandbox.run(&["mesh", "repair", "ring.toml", "-o", "my ring.obj"]);
    let written = info(&sandbox, "my ring.obj");
    assert_eq!(written["materials"], json!(["old paint"]));
    assert_eq!(written["textures"], json!(1));
    assert!(image::open(sandbox.path("my ring.texture1.png")).unwrap().into_rgb8() == texture);
    sandbox.run(&["mesh", "repair", "ring.toml", "-o", "ring.ply"]).says(&["warning", "no materials"]);
}

#[test]
fn a_model_far_from_the_origin_keeps_its_detail() {
    let sandbox = Sandbox::new();
    sandbox.write("far.obj", TETRAHEDRON.replace("v 0", "v 500000000.25").replace("v 1", "v 500000001.25"));
    for output in ["out.obj", "out.ply"] {
        sandbox.run(&["mesh", "repair", "far.obj", "-o", output]);
        assert_eq!(info(&sandbox, output)["bounds"], info(&sandbox, "far.obj")["bounds"]);
    }
}

#[test]
fn repair_mends_a_mesh_that_the_other_commands_warn_of() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.obj", TETRAHEDRON.replace("f 1 2 4", "f 4 2 1") + "f 1 2 3\n");
    sandbox.run(&["mesh", "subdivide", "bad.obj", "-o", "cut.obj"]).says(&["warning", "bad.obj", "manifold"]);
    sandbox.expect(2, &["mesh", "subdivide", "bad.obj", "-o", "strict.obj", "--strict"]);
    sandbox.run(&["mesh", "repair", "bad.obj", "-o", "good.obj"]).says(&["1 repeated", "turned 1"]);
    assert_eq!(counts(&sandbox, "good.obj", &["genus", "misoriented_edges", "volume"]), json!([0, 0, 1.0 / 6.0]));
}

#[test]
fn inputs_are_never_overwritten_and_too_much_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("in.obj", format!("mtllib out.mtl\nusemtl red\n{TETRAHEDRON}"));
    sandbox.write("out.mtl", "newmtl red\nKd 1 0 0\n");
    for output in ["in.obj", "out.obj"] {
        sandbox.expect(2, &["mesh", "subdivide", "in.obj", "-o", output]).says(&["input files"]);
    }
    sandbox.expect(2, &["mesh", "subdivide", "in.obj", "-o", "a.stl"]).says(&[".obj or .ply"]);
    sandbox.expect(2, &["mesh", "subdivide", "in.obj", "-o", "a.obj", "--levels", "13"]).says(&["over the limit"]);
    assert!(!sandbox.path("a.obj").exists() && !sandbox.path("a.mtl").exists());
}

#[test]
fn a_face_without_area_stays_where_it_closes_the_mesh() {
    let tetrahedron = "v 0 0 0\nv 3 0 0\nv 0 2 0\nv 0 0 2\nv 1 0 0\nv 2 0 0\nv 9 0 0\nf 2 3 4\nf 1 4 3\n";
    let split_side = "f 1 3 5\nf 5 3 6\nf 6 3 2\n";
    let sandbox = Sandbox::new();
    // Two flat faces that need each other, and one that closes nothing; then a polygon with straight corners.
    for faces in ["f 1 2 4\nf 1 5 6\nf 1 6 2\nf 1 2 7", "f 1 5 6 2 4"] {
        sandbox.write("a.obj", format!("{tetrahedron}{split_side}{faces}"));
        sandbox.run(&["mesh", "repair", "a.obj", "-o", "b.ply"]);
        for file in ["a.obj", "b.ply"] {
            let info = sandbox.run(&["info", file, "--topology", "--json"]).json();
            let topology = &info["topology"][0];
            assert_eq!([&topology["faces"], &topology["genus"], &topology["boundary_edges"]], [8, 0, 0], "{faces}");
            assert_eq!(info["bounds"][1][0], 3.0);
        }
    }
}
