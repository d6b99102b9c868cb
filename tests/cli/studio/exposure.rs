//! A bare model's exposure under its own lights.

use crate::models::asset::Asset;
use crate::render::shot::{Shot, assert_near};
use crate::support::Sandbox;
use serde_json::json;

const SMALL: &str = "--size 32x24 --samples 4";

/// A square that faces +Z, under a light from there.
fn card(kind: &str, intensity: f64, albedo: f32) -> Sandbox {
    let mut asset = Asset::square();
    asset.paint(
        json!({ "pbrMetallicRoughness": { "baseColorFactor": [albedo, albedo, albedo, 1], "metallicFactor": 0 } }),
    );
    let lamp = json!({ "translation": [0.5, 0.5, 2], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    asset.add("nodes", lamp);
    asset.json["scenes"] = json!([{ "nodes": [0, 1] }]);
    asset.json["extensionsUsed"] = json!(["KHR_lights_punctual"]);
    asset.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": kind, "intensity": intensity }] } });
    let sandbox = Sandbox::new();
    sandbox.write("card.gltf", asset.gltf());
    sandbox
}

#[track_caller]
fn run(sandbox: &Sandbox, command: &str) {
    sandbox.run(&Vec::from_iter(command.split_whitespace()));
}

#[track_caller]
fn shoot(sandbox: &Sandbox, arguments: &str) -> Shot {
    run(sandbox, &format!("render {arguments} {SMALL} -o shot.exr"));
    Shot::read(sandbox, "shot.exr")
}

#[test]
fn lights_of_any_strength_give_one_picture_before_one_backdrop() {
    for kind in ["point", "directional"] {
        let usual = shoot(&card(kind, 1.0, 0.5), "card.gltf");
        assert!((0.4..0.8).contains(&usual.pixel(16, 12).x), "{}", usual.pixel(16, 12));
        for intensity in [1e-4, 54_351.0, 1e9] {
            let shot = shoot(&card(kind, intensity, 0.5), "card.gltf");
            assert_near(shot.pixel(16, 12).x, usual.pixel(16, 12).x, 0.07, kind);
            assert_near(shot.pixel(0, 0).z, 0.5, 1e-5, "backdrop");
        }
    }
}

#[test]
fn an_unlit_part_keeps_its_colour_beside_a_strong_light() {
    let mut asset = Asset::square();
    let mut label = asset.json["meshes"][0].clone();
    let grey = json!({ "baseColorFactor": [0.25, 0.25, 0.25, 1] });
    let unlit = json!({ "pbrMetallicRoughness": grey, "extensions": { "KHR_materials_unlit": {} } });
    label["primitives"][0]["material"] = asset.add("materials", unlit).into();
    let label = asset.add("meshes", label);
    asset.add("nodes", json!({ "mesh": label, "translation": [0.3, 0.3, 0.01], "scale": [0.4, 0.4, 1] }));
    asset.paint(json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } }));
    asset.light(json!({ "type": "point", "intensity": 5e4 }), [0.5, 0.5, 2.0]);
    let sandbox = Sandbox::new();
    sandbox.write("card.gltf", asset.gltf());
    assert_near(shoot(&sandbox, "card.gltf --view front").pixel(16, 12).x, 0.25, 1e-4, "label");
}

#[test]
fn a_dark_model_stays_dark() {
    let shot = shoot(&card("directional", 1e5, 0.1), "card.gltf --environment 0");
    assert_near(shot.pixel(16, 12).x, 0.08, 0.25, "card");
}

#[test]
fn an_exposure_that_is_given_is_kept() {
    for flag in ["--exposure 0", "-D render.exposure=0"] {
        let arguments = format!("card.gltf --environment 0 {flag}");
        let [weak, strong] = [10.0, 1e4].map(|intensity| shoot(&card("point", intensity, 0.5), &arguments));
        assert_near(strong.pixel(16, 12).x / weak.pixel(16, 12).x, 1e3, 1e-3, flag);
        assert_eq!(strong.pixel(0, 0).z, 0.5);
    }
}

#[test]
fn shards_a_resumed_render_and_the_scene_of_init_have_the_same_bytes() {
    let sandbox = card("point", 54_351.0, 0.5);
    run(&sandbox, &format!("render card.gltf {SMALL} -o whole.exr"));
    run(&sandbox, &format!("render card.gltf {SMALL} --shard 0/2 --threads 1 -o 0.part"));
    run(&sandbox, &format!("render card.gltf {SMALL} --shard 1/2 --simd baseline -o 1.part"));
    run(&sandbox, "merge 0.part 1.part -o merged.exr");
    run(&sandbox, "render card.gltf --size 32x24 --samples 1 --checkpoint saved -o resumed.exr");
    run(&sandbox, &format!("render card.gltf {SMALL} --checkpoint saved -o resumed.exr"));
    run(&sandbox, "init card.gltf");
    run(&sandbox, &format!("render card.toml {SMALL} -o scene.exr"));
    for name in ["merged.exr", "resumed.exr", "scene.exr"] {
        assert!(sandbox.read(name) == sandbox.read("whole.exr"), "{name}");
    }
}

#[test]
fn a_glow_changes_the_exposure_only_if_it_would_burn_the_model() {
    let sandbox = Sandbox::new();
    let floor = "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nusemtl floor\nf 1 2 3 4\n";
    let lamp = "v -1 1 -1\nv 0 1 -1\nv -1 1 0\nusemtl lamp\nf 5 6 7\n";
    sandbox.write("lit.obj", format!("mtllib lit.mtl\n{floor}{lamp}"));
    let shots = |glow: f32| {
        sandbox.write("lit.mtl", format!("newmtl floor\nKd 0.5\nnewmtl lamp\nKd 0\nKe {glow}\n"));
        [shoot(&sandbox, "lit.obj"), shoot(&sandbox, "lit.obj --exposure 0")]
    };
    for glow in [0.5, 10.0] {
        let [metered, plain] = shots(glow);
        assert_eq!(metered, plain);
    }
    let [metered, plain] = shots(1e4);
    assert!(metered.mean() < 0.6 && plain.mean() > 10.0);
}
