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
        ("../../4k_textures/a.png", "home/4k_textures/a.png"),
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
