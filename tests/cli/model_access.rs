//! A model reads only from its own folder, and images from the folders next to it that are made for them.

use crate::support::{Sandbox, words};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n";
const MODEL: &str = "home/download/source/m.obj";
/// One pixel, in a format that is told by its content.
const IMAGE: &str = "P3 1 1 255 10 20 30\n";

fn model_naming(image: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let image = image.replace("ROOT/", sandbox.path("").to_str().unwrap());
    sandbox.write(MODEL, format!("mtllib m.mtl\n{TRIANGLE}"));
    sandbox.write("home/download/source/m.mtl", format!("newmtl m\nmap_Kd {image}"));
    sandbox
}

fn textures(sandbox: &Sandbox, flags: &str) -> serde_json::Value {
    sandbox.run(&words(&format!("info {MODEL} --json {flags}"))).json()["textures"].clone()
}

#[test]
fn downloads_find_their_textures() {
    for (name, place) in [
        ("maps/a.png", "home/download/source/maps/a.png"),
        ("a.png", "home/download/textures/a.png"),
        ("../Maps/wood/a.png", "home/download/Maps/wood/a.png"),
        ("../../textures_4k/a.png", "home/textures_4k/a.png"),
        ("../../tex/a.png", "home/tex/a.png"),
        ("../Texturas/a.png", "home/download/Texturas/a.png"),
        ("../image/a.png", "home/download/image/a.png"),
        ("../Material/a.png", "home/download/Material/a.png"),
        ("../assets/textures/a.png", "home/download/assets/textures/a.png"),
    ] {
        assert_eq!(textures(model_naming(name).write(place, IMAGE), "--strict"), 1, "{name}");
    }
    // The artist's own path exists here too, and the copy beside the model is taken.
    let sandbox = model_naming("ROOT/private/a.png");
    sandbox.write("private/a.png", IMAGE).write("home/download/source/a.png", IMAGE);
    assert_eq!(textures(&sandbox, "--strict"), 1);
}

#[test]
fn an_image_elsewhere_is_missing_until_its_folder_is_allowed() {
    for name in ["../../private/a.png", "ROOT/home/private/a.png", "link.png", "../textures/a.png"] {
        let sandbox = model_naming(name);
        sandbox.write("home/private/a.png", IMAGE).link("home/download/source/link.png", "home/private/a.png");
        sandbox.link("home/download/textures", "home/private");
        sandbox.run(&["mesh", "repair", MODEL, "-o", "out.obj"]).says(&[".png", "--allow-folder", "home/private"]);
        assert!(!sandbox.path("out.texture1.png").exists(), "{name}");
        assert_eq!(textures(&sandbox, "--strict --allow-folder home/private"), 1, "{name}");
    }
}

#[test]
fn albums_and_the_folders_of_the_home_folder_are_no_part_of_a_download() {
    for (name, home) in [
        ("../Images/holiday/a.png", ""),
        ("../../images/a.png", ""),
        ("../../my-texture-job/a.png", ""),
        ("../Images/a.png", "home/download"),
        ("../../textures/a.png", "home"),
    ] {
        let sandbox = model_naming(name);
        sandbox.write(&format!("home/download/source/{name}"), IMAGE);
        let output = sandbox.command(&["info", MODEL]).env("HOME", sandbox.path(home)).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("--allow-folder"), "{name}");
    }
}

#[test]
fn a_linked_model_opens_its_folder_only_to_the_files_that_lie_there() {
    for folder in ["private", "."] {
        let sandbox = Sandbox::new();
        let library = format!("newmtl m\nmap_Kd ../{folder}/a.png");
        sandbox.write(&format!("{folder}/own.obj"), format!("mtllib m.mtl\n{TRIANGLE}"));
        sandbox.write(&format!("{folder}/a.png"), IMAGE).link("d/m.obj", &format!("{folder}/own.obj"));
        sandbox.write("d/m.mtl", &library).expect(2, &words("info d/m.obj --strict")).says(&["--allow-folder"]);

        std::fs::remove_file(sandbox.path("d/m.mtl")).unwrap();
        sandbox.write(&format!("{folder}/own.mtl"), &library).link("d/m.mtl", &format!("{folder}/own.mtl"));
        sandbox.run(&words("info d/m.obj --strict"));
    }
}

#[test]
fn no_output_replaces_a_texture_that_was_refused() {
    let sandbox = Sandbox::new();
    let properties = ["x", "y", "z", "s", "t"].map(|name| format!("property float {name}\n")).concat();
    let ply = format!(
        "ply\nformat ascii 1.0\ncomment TextureFile ../m.png\nelement vertex 3\n{properties}element face 1\n\
         property list uchar int vertex_indices\nend_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n"
    );
    sandbox.write("d/m.ply", ply).write("m.png", IMAGE);
    sandbox.run(&words("render d/m.ply --size 4x4")).says(&["--allow-folder", "m-render.png"]);
    assert_eq!(sandbox.read("m.png"), IMAGE.as_bytes());
}

#[test]
fn libraries_and_buffers_come_only_from_the_models_own_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("textures/secret", "newmtl m\nKd 1 0 0\n").link("d/linked.mtl", "textures/secret");
    sandbox.write("d/m.obj", format!("mtllib ../textures/secret\n{TRIANGLE}"));
    sandbox.write("d/linked.obj", TRIANGLE);
    let gltf = r#"{"asset": {"version": "2.0"}, "buffers": [{"byteLength": 4, "uri": "../textures/secret"}]}"#;
    sandbox.write("d/m.gltf", gltf).write("d/s.toml", "world.mesh = 'm.obj'");
    for model in ["d/m.obj", "d/linked.obj", "d/m.gltf", "d/s.toml"] {
        sandbox.expect(2, &["info", model, "--strict"]).says(&["outside the model's folder", "--allow-folder"]);
    }
}

#[test]
fn a_scene_file_names_what_it_likes() {
    let sandbox = Sandbox::new();
    sandbox.write("private/a.png", IMAGE);
    sandbox.write("d/s.toml", "world.mesh = 'box'\nenvironment.image = '../private/a.png'");
    sandbox.run(&words("check d/s.toml --strict"));
}
