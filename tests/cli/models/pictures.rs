//! Pictures of models whose right result follows from physics.

use super::asset::Asset;
use super::*;
use serde_json::json;
use std::f32::consts::PI;

/// The side of every picture, in pixels.
const SIDE: u32 = 16;
/// The square of `a.glb`, centred.
const CENTRED: &str = "{ mesh = 'a.glb', translate = [-0.5, -0.5, 0] }";
/// A wall of colour 0.5 at z = -1, which faces +Z.
const WALL: &str = "{ mesh = 'plane', material = 'wall', rotate = [90, 0, 0], scale = 9, translate = [0, 0, -1] }";

/// A camera on the Z axis that looks down -Z, and sees a square of side `width` at `distance`.
struct View {
    height: f32,
    distance: f32,
    width: f32,
}

/// Most of a unit square at z = 0, by nearly parallel rays.
const FROM_AFAR: View = View { height: 50.0, distance: 50.0, width: 0.8 };

/// Renders some nodes, and returns the mean green of the picture's left and right edges.
fn sides(sandbox: &Sandbox, nodes: &[&str], tables: &str, view: View, bounces: u32) -> [f32; 2] {
    let View { height, distance, width } = view;
    let fov = 2.0 * (width / 2.0 / distance).atan().to_degrees();
    let scene = format!(
        "render = {{ size = [{SIDE}, {SIDE}], samples = 512, bounces = {bounces}, filter = 'box' }}
        camera = {{ from = [0, 0, {height}], at = [0, 0, -1], fov = {fov} }}
        materials.wall = {{ type = 'diffuse', color = 0.5 }}
        world.children = [{}]
        {tables}",
        nodes.join(", ")
    );
    sandbox.write("a.toml", scene).run(&["render", "a.toml", "-o", "a.exr", "--strict"]);
    let picture = image::open(sandbox.path("a.exr")).unwrap().into_rgb32f();
    [0, SIDE - 4].map(|left| {
        let edge = (0..SIDE).flat_map(|y| (left..left + 4).map(move |x| (x, y)));
        edge.map(|(x, y)| picture[(x, y)][1]).sum::<f32>() / (4 * SIDE) as f32
    })
}

fn sun(direction: [f32; 3]) -> String {
    format!("lights = [{{ type = 'sun', direction = {direction:?}, irradiance = {PI} }}]")
}

#[track_caller]
fn assert_near(got: [f32; 2], expected: [f32; 2], tolerance: f32) {
    let is_near = |side: usize| (got[side] - expected[side]).abs() <= tolerance * expected[side];
    assert!(is_near(0) && is_near(1), "{got:?}, not {expected:?}");
}

#[test]
fn the_clear_half_of_stacked_cut_outs_hides_nothing_and_casts_no_shadow() {
    for (mode, left) in [("MASK", 0.5), ("BLEND", 0.5), ("OPAQUE", 0.0)] {
        let sandbox = Sandbox::new();
        let mut asset = Asset::square();
        let texture = asset.texture(&[[[0; 4]; 8], [[0, 0, 0, 255]; 8]].concat());
        let matte = json!({"KHR_materials_unlit": {}});
        asset.paint(
            json!({"alphaMode": mode, "pbrMetallicRoughness": {"baseColorTexture": texture}, "extensions": matte}),
        );
        asset.json["nodes"] =
            (0..30).map(|layer| json!({"mesh": 0, "translation": [0, 0, -0.01 * f64::from(layer)]})).collect();
        sandbox.write("a.glb", asset.glb());
        // From above the stack, and from between it and the wall.
        for view in [FROM_AFAR, View { height: -0.5, distance: 0.5, width: 0.8 }] {
            assert_near(sides(&sandbox, &[CENTRED, WALL], &sun([0.0, 0.0, -1.0]), view, 1), [left, 0.0], 0.01);
        }
    }
}

#[test]
fn mirrored_uvs_are_equally_bright_with_and_without_tangents() {
    // The map leans 0.4 along u and 0.4 up the image, and the sun comes from up the image.
    let normal = Vec3::new(179.0, 179.0, 233.0) / 127.5 - 1.0;
    let expected = 0.5 * normal.normalize().dot(Vec3::new(0.0, 0.6, 0.8));
    for given in [&["NORMAL", "TANGENT"][..], &["NORMAL"], &[]] {
        let sandbox = Sandbox::new();
        let mut asset = Asset::square();
        let texture = asset.texture(&[[179, 179, 233, 255]]);
        asset.paint(json!({
            "normalTexture": texture,
            "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0},
            "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
        }));
        let right = asset.primitive().clone();
        let mut left = right.clone();
        let mirrored = [[0.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [-1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
        left["attributes"]["POSITION"] = asset.floats(&mirrored).into();
        left["indices"] = asset.bytes(&[[0], [2], [1], [0], [3], [2]]).into();
        let halves = [(left, -1.0), (right, 1.0)].map(|(mut half, side)| {
            let attributes = [asset.floats(&[[0.0, 0.0, 1.0]; 4]), asset.floats(&[[side, 0.0, 0.0, side]; 4])];
            for (name, accessor) in given.iter().zip(attributes) {
                half["attributes"][name] = accessor.into();
            }
            half
        });
        asset.json["meshes"][0]["primitives"] = json!(halves);
        sandbox.write("a.glb", asset.glb());
        let both = "{ mesh = 'a.glb', translate = [0, -0.5, 0] }";
        let [left, right] = sides(&sandbox, &[both], &sun([0.0, -0.6, -0.8]), FROM_AFAR, 1);
        assert_near([left, right], [right, left], 0.01);
        assert_near([left, right], [expected; 2], 0.05);
    }
}

#[test]
fn a_mirror_with_a_steep_normal_map_absorbs_nothing() {
    let sandbox = Sandbox::new();
    let mut asset = Asset::square();
    let texture = asset.texture(&[[252, 128, 150, 255], [30, 30, 140, 255], [128, 250, 160, 255], [5, 128, 135, 255]]);
    asset.paint(json!({"normalTexture": texture, "pbrMetallicRoughness": {"roughnessFactor": 0}}));
    sandbox.write("a.glb", asset.glb());
    for turn in [0, 45, 80] {
        let mirror = format!("{{ children = [{CENTRED}], scale = 4, rotate = [0, {turn}, 0] }}");
        assert_near(sides(&sandbox, &[&mirror], "environment.color = 1", FROM_AFAR, 8), [1.0; 2], 0.05);
    }
}

#[test]
fn a_textured_lamp_gives_the_light_of_its_texels() {
    const LAMP: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nusemtl m\nf 1/1 2/2 3/2 4/1";
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", LAMP).write("a.mtl", "newmtl m\nKd 0\nmap_Ke -clamp on glow.png");
    let grey = [188, 188, 188, 255];
    let black = [0, 0, 0, 255];
    for (texels, share) in [([grey; 2], 1.0), ([black, grey], 0.5)] {
        let mut asset = Asset::square();
        let texture = asset.texture(&texels);
        asset.paint(json!({"emissiveTexture": texture, "emissiveFactor": [1, 1, 1]}));
        sandbox.write("a.glb", asset.glb()).write("glow.png", png(&texels));
        for file in ["a.glb", "a.obj"] {
            let lamp = format!("{{ mesh = '{file}', scale = 2, rotate = [0, 180, 0], translate = [1, -1, 0] }}");
            // A square of side 2 at a distance of 1 has a form factor of 0.554.
            let below_centre = View { height: -0.5, distance: 0.5, width: 0.01 };
            let lit = sides(&sandbox, &[&lamp, WALL], "", below_centre, 1);
            assert_near(lit, [0.554 * 0.5 * 0.503 * share; 2], 0.01);
        }
    }
}

#[test]
fn an_obj_texture_lies_the_right_way_up_and_vertex_colours_show() {
    let sandbox = Sandbox::new();
    let square = |[a, b]: [&str; 2]| format!("v -1 -1 0 {a}\nv 1 -1 0 {b}\nv 1 1 0 {b}\nv -1 1 0 {a}\n");
    let halves = image::GrayImage::from_fn(1, 16, |_, y| [if y < 8 { 255 } else { 188 }].into());
    halves.save(sandbox.path("halves.png")).unwrap();
    sandbox.write("a.mtl", "newmtl m\nmap_Kd halves.png");
    sandbox.write("textured.obj", square([""; 2]) + "mtllib a.mtl\nusemtl m\nvt 0 0\nvt 0 1\nf 1/1 2/2 3/2 4/1");
    sandbox.write("colored.obj", square(["0 188 0"; 2]) + "f 1 2 3 4");
    for (file, expected) in [("textured.obj", [0.503, 1.0]), ("colored.obj", [0.503; 2])] {
        let model = format!("{{ mesh = '{file}' }}");
        assert_near(sides(&sandbox, &[&model], &sun([0.0, 0.0, -1.0]), FROM_AFAR, 1), expected, 0.01);
    }
}
