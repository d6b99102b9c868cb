//! Changing one of a model's materials by its name.

use crate::support::{Sandbox, repository, words};
use glam::Vec3;
use raywright::formats::{self, LoadOptions, Loaded};
use raywright::scene::{Material, Surface};

const MODEL: &str = "mtllib m.mtl
v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0
usemtl body\nf 1/1 2/1 3/1
usemtl Paint.001\nf 1 2 3
usemtl pane\nf 1 2 3
";
const LIBRARY: &str = "
newmtl body\nKd 1 1 1\nPr 0.7\nPm 0.25\nmap_Kd noise.png
newmtl Paint.001\nKd 0 0 1
newmtl pane\nillum 7\nNi 1.3\nd 0.1
";

fn with_scene(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m.obj", MODEL).write("m.mtl", LIBRARY).write("s.toml", format!("world.mesh = 'm.obj'\n{text}"));
    sandbox.write("noise.png", std::fs::read(repository("tests/data/release-0.1/noise.png")).unwrap());
    sandbox
}

fn load(sandbox: &Sandbox, file: &str, overrides: &[&str]) -> Loaded {
    let overrides = overrides.iter().map(|text| text.parse().unwrap()).collect();
    formats::load(&sandbox.path(file), &LoadOptions { overrides, ..LoadOptions::default() }).unwrap()
}

/// A model's materials come after the scene's own.
fn material(loaded: &Loaded, name: &str) -> Material {
    loaded.scene.materials.iter().rfind(|material| material.name == name).unwrap().clone()
}

#[test]
fn keys_that_are_not_given_keep_the_models_values() {
    let sandbox = with_scene("model_materials.body = { roughness = 0.125, coat = 0.5 }");
    let plain = load(&sandbox, "m.obj", &[]);
    let mut expected = material(&plain, "body");
    let Surface::Pbr(pbr) = &mut expected.surface else { panic!("not pbr") };
    pbr.roughness = 0.125.into();
    pbr.coat = 1.0.into();
    assert!(expected.color.texture.is_some());

    let by_flags = load(&sandbox, "m.obj", &["materials.body.roughness=0.125", "materials.body.coat=1"]);
    for changed in [by_flags, load(&sandbox, "s.toml", &["materials.body.coat=1"])] {
        assert_eq!(material(&changed, "body"), expected);
        assert_eq!(material(&changed, "pane"), material(&plain, "pane"));
    }
}

#[test]
fn a_surface_keeps_its_type_unless_a_key_needs_another() {
    let sandbox = with_scene("");
    let changed =
        |name: &str, key: &str| material(&load(&sandbox, "m.obj", &[&format!("materials.{name}.{key}")]), name);
    let paint = changed("Paint.001", "color=[1, 0, 0]");
    assert_eq!((paint.surface, paint.color), (Surface::Diffuse, Vec3::X.into()));
    let paint = changed("Paint.001", "type=metal");
    assert_eq!((paint.surface, paint.color), (Surface::Metal { roughness: 0.0 }, Vec3::Z.into()));
    assert!(matches!(changed("Paint.001", "roughness=0.25").surface, Surface::Pbr(pbr) if pbr.specular == 1.0));
    let pane = changed("pane", "roughness=0.25").surface;
    assert!(matches!(pane, Surface::Glass(glass) if glass.roughness == 0.25 && glass.ior == 1.3));
}

#[test]
fn a_scenes_own_materials_leave_those_of_models_alone() {
    let sandbox = with_scene("materials = { body.color = 0.5, pane = {}, spare = {} }\nnodes.other.material = 'pane'");
    let plain = load(&sandbox, "m.obj", &[]);
    let loaded =
        load(&sandbox, "s.toml", &["materials.Paint={}", "nodes.more.material=Paint", "materials.pane.color=0"]);
    for name in ["body", "pane"] {
        assert_eq!(material(&loaded, name), material(&plain, name));
    }
    assert_eq!(loaded.warnings.len(), plain.warnings.len() + 1);
    assert!(loaded.warnings.iter().any(|warning| warning.message().contains("nothing uses the material `body`")));
}

#[test]
fn names_are_listed_and_a_wrong_one_gets_a_suggestion() {
    let sandbox = with_scene("[model_materials.bdoy]\ncolor = 0");
    assert!(sandbox.run(&["info", "m.obj"]).stdout.contains("Paint.001, body, pane"));
    sandbox.expect(2, &["check", "s.toml"]).says(&["s.toml:2", "did you mean `body`?"]);
    sandbox.expect(2, &words("check m.obj -D materials.pain.color=0")).says(&["`pain`", "did you mean"]);
    sandbox.expect(2, &words("check m.obj -D materials.body.colour=0")).says(&["did you mean `color`?"]);
}
