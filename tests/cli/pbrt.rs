//! Scenes of pbrt's.

use crate::render::shot::{Shot, assert_near};
use crate::support::Sandbox;

const VIEW: &str = r#"LookAt 0 0 5  0 0 0  0 1 0 Camera "perspective" "float fov" 10
Sampler "halton" "integer pixelsamples" 256
"#;
const FILM: &str = r#"Film "rgb" "integer xresolution" 4 "integer yresolution" 4"#;
const SKY: &str = r#"LightSource "infinite" "rgb L" [2 2 2]"#;
/// It fills the view, and faces the camera.
const WALL: &str =
    r#"Shape "trianglemesh" "integer indices" [0 1 2 0 2 3] "point3 P" [-1 -1 0  1 -1 0  1 1 0  -1 1 0]"#;

/// The `world` starts on line 5.
fn scene(film: &str, world: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("scene.pbrt", format!("{VIEW}{film}\nWorldBegin\n{world}"));
    sandbox
}

fn mean(film: &str, world: &str) -> f32 {
    let sandbox = scene(film, world);
    sandbox.run(&["render", "scene.pbrt", "--strict", "-o", "out.exr"]);
    Shot::read(&sandbox, "out.exr").mean()
}

#[test]
fn a_material_may_be_used_before_it_is_defined() {
    let grey = r#"MakeNamedMaterial "grey" "string type" "diffuse" "rgb reflectance" [.25 .25 .25]"#;
    assert_near(mean(FILM, &format!(r#"{SKY} NamedMaterial "grey" {WALL} {grey}"#)), 0.5, 0.02, "a wall");
}

#[test]
fn a_shape_of_version_3_overrides_its_material() {
    let world = format!(r#"{SKY} Material "matte" {WALL} "color Kd" [.25 .25 .25] WorldEnd"#);
    assert_near(mean(&FILM.replace("rgb", "image"), &world), 0.5, 0.02, "a wall");
}

#[test]
fn a_lamp_shines_from_its_front_even_when_mirrored() {
    let lamp = |before: &str| format!(r#"{before} AreaLightSource "diffuse" "rgb L" [3 3 3] {WALL}"#);
    assert_near(mean(FILM, &lamp("Scale -1 1 1")), 3.0, 0.001, "mirrored");
    assert_near(mean(&format!(r#"{FILM} "float iso" 200"#), &lamp("")), 6.0, 0.001, "a faster film");
    let sandbox = scene(FILM, &lamp("ReverseOrientation"));
    sandbox.run(&["render", "scene.pbrt", "-o", "back.exr"]);
    assert_eq!(Shot::read(&sandbox, "back.exr").mean(), 0.0);
}

#[test]
fn a_subdivision_surface_faces_the_other_way_from_its_cage() {
    let lamp =
        format!(r#"ReverseOrientation AreaLightSource "diffuse" {}"#, WALL.replace("trianglemesh", "loopsubdiv"));
    assert_near(mean(FILM, &lamp), 1.0, 0.001, "a lamp");
}

#[test]
fn a_mirrored_ball_of_glass_is_inside_out() {
    let ball = |before: &str| format!(r#"{before} Material "dielectric" Shape "sphere" "float radius" .7"#);
    let lamp = format!(r#"Translate 0 0 -3 AreaLightSource "diffuse" {WALL}"#);
    let seen_through = |before: &str| mean(FILM, &format!("AttributeBegin {} AttributeEnd {lamp}", ball(before)));
    assert_near(seen_through("Scale -1 1 1"), seen_through("ReverseOrientation"), 0.03, "a bubble");
}

#[test]
fn a_part_of_a_mix_looks_as_it_does_alone() {
    // The mesh has no texture coordinates, and the image of the second has an alpha of 0.
    let textures = [r#""bilerp""#, r#""imagemap" "string filename" "clear.tga""#];
    let clear = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, 8, 128, 128, 128, 0];
    for texture in textures {
        let leaf = r#"MakeNamedMaterial "leaf" "string type" "diffusetransmission" "texture reflectance" "t""#;
        let [alone, mixed] =
            [r#"NamedMaterial "leaf""#, r#"Material "mix" "string materials" ["leaf" "leaf"]"#].map(|choice| {
                let sandbox = scene(FILM, &format!(r#"{SKY} Texture "t" "spectrum" {texture} {leaf} {choice} {WALL}"#));
                sandbox.write("clear.tga", clear).run(&["render", "scene.pbrt", "-o", "out.exr"]);
                Shot::read(&sandbox, "out.exr").mean()
            });
        assert_near(mixed, alone, 0.05, texture);
    }
}

#[test]
fn what_exporters_leave_behind_does_not_stop_a_scene() {
    let normals = r#""normal N" [nan -nan nan  0 0 1  0 0 1  0 0 1]"#;
    assert_near(mean(FILM, &format!(r#"{SKY} {WALL} {normals} "float shadowalpha" 1"#)), 1.0, 0.02, "a wall");
    let empty = r#"Shape "trianglemesh" "integer indices" [] "point3 P" []"#;
    scene(FILM, &format!("{WALL} {empty}")).run(&["info", "scene.pbrt"]).says(&["scene.pbrt:5", "left out"]);
}

#[test]
fn init_writes_a_scene_that_gives_the_same_bytes() {
    let sandbox = scene(FILM, &format!(r#"{SKY} {WALL} Material "conductor" Shape "sphere" "float radius" .2"#));
    sandbox.run(&["init", "scene.pbrt", "-o", "ours.toml"]);
    sandbox.run(&["render", "scene.pbrt", "-o", "theirs.png"]);
    sandbox.run(&["render", "ours.toml", "-o", "ours.png"]);
    assert!(sandbox.read("theirs.png") == sandbox.read("ours.png"));
}

#[test]
fn what_is_replaced_is_named_and_strict_refuses_it() {
    let sandbox = scene(FILM, &format!("Material \"measured\"\n{WALL}\n\"float radios\" 2"));
    sandbox.run(&["info", "scene.pbrt"]).says(&["scene.pbrt:5", "`measured`", "scene.pbrt:7", "`radios`"]);
    sandbox.expect(2, &["render", "scene.pbrt", "--strict"]);
}

#[test]
fn faults_are_refused_with_their_lines() {
    let cycle = r#"Texture "a" "float" "scale" "texture tex" "a" Shape "sphere" "texture alpha" "a""#;
    let faults = [
        (r#"Include "scene.pbrt""#, "includes itself"),
        (r#"Shape "trianglemesh" "integer indices" [0 1 3] "point3 P" [0 0 0 1 0 0 0 1 0]"#, "index 3"),
        ("Translate 1 nan 0", "finite number"),
        (r#"NamedMaterial "lost" Shape "sphere""#, "no material `lost`"),
        (cycle, "contains itself"),
        (&format!(r#"Attribute "shape" "point3 P" [{}]"#, "0 0 0 ".repeat(400)), "defaults for shapes"),
    ];
    for (world, message) in faults {
        scene(FILM, world).expect(2, &["info", "scene.pbrt"]).says(&["scene.pbrt:5", message]);
    }
}

#[test]
fn an_included_file_that_is_no_scene_is_not_quoted() {
    let sandbox = scene(FILM, r#"Include "notes.txt""#);
    for notes in ["hunter2", "Include /etc/hunter2", r#"Camera "door" "password hunter2""#] {
        let output = sandbox.write("notes.txt", notes).expect(2, &["info", "scene.pbrt"]);
        output.says(&["notes.txt:1"]);
        assert!(!output.stderr.contains("hunter2"));
    }
}

#[test]
fn a_file_with_no_texture_coordinates_is_textured_as_a_mesh_in_the_text_is() {
    let checks = r#"Texture "t" "spectrum" "checkerboard" "float uscale" 5 "float vscale" 3
        Material "diffuse" "texture reflectance" "t""#;
    let picture = |shape: &str| {
        let sandbox = scene(FILM, &format!("{SKY} {checks} {shape}"));
        sandbox.write(
            "wall.ply",
            "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
             element face 2\nproperty list uchar int vertex_indices\nend_header\n\
             -1 -1 0\n1 -1 0\n1 1 0\n-1 1 0\n3 0 1 2\n3 0 2 3\n",
        );
        sandbox.run(&["render", "scene.pbrt", "--strict", "-o", "out.png"]);
        sandbox.read("out.png")
    };
    assert!(picture(WALL) == picture(r#"Shape "plymesh" "string filename" "wall.ply""#));
}
