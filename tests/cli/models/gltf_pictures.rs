//! Pictures of glTF models whose right result follows from the specification.

use super::asset::Asset;
use super::*;
use serde_json::{Value, json};
use std::f32::consts::PI;

const WHITE_SKY: &str = "environment.color = 1";
/// With no light at all, the studio would give its own.
const NO_LIGHT: &str = "environment.color = 0";
const SUN_FROM_THE_FRONT: &str = "lights = [{ type = 'sun', direction = [0, 0, -1], irradiance = 3.14159265 }]";

fn render(asset: &Asset, tables: &str) -> image::Rgb32FImage {
    let sandbox = Sandbox::new();
    sandbox.write("a.glb", asset.glb()).write("a.toml", format!("world.mesh = 'a.glb'\n{tables}"));
    sandbox.run(&["render", "a.toml", "-o", "a.exr", "--strict"]);
    image::open(sandbox.path("a.exr")).unwrap().into_rgb32f()
}

/// The mean colour at a point of the plane z = 0, as seen from z = 5.
fn color_at(asset: &Asset, [x, y]: [f32; 2], tables: &str) -> Vec3 {
    let scene = format!(
        "render.size = [4, 4]
        camera.from = [{x}, {y}, 5]
        camera.at = [{x}, {y}, 0]
        camera.fov = 0.01
        {tables}"
    );
    let picture = render(asset, &scene);
    picture.pixels().map(|pixel| Vec3::from(pixel.0)).sum::<Vec3>() / 16.0
}

#[track_caller]
fn assert_shows(asset: &Asset, tables: &str, expected: impl Into<Vec3>) {
    assert_near(color_at(asset, [0.4, 0.4], tables), expected.into());
}

#[track_caller]
fn assert_near(got: Vec3, expected: Vec3) {
    assert!(got.abs_diff_eq(expected, 0.01), "{got}, not {expected}");
}

fn matte(color: [f32; 4]) -> Value {
    json!({
        "pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0},
        "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
    })
}

fn unlit(color: [f32; 4]) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": {"KHR_materials_unlit": {}}})
}

fn square_of(material: Value) -> Asset {
    let mut asset = Asset::square();
    asset.paint(material);
    asset
}

/// Adds a second square, with a material of its own.
fn add_square(asset: &mut Asset, material: Value, mut node: Value) {
    let mut primitive = asset.primitive().clone();
    primitive["material"] = asset.add("materials", material).into();
    node["mesh"] = asset.add("meshes", json!({"primitives": [primitive]})).into();
    asset.add("nodes", node);
}

/// A node for a square from 0 to 1 at a height, which faces -Z.
fn facing_away(height: f32) -> Value {
    json!({"translation": [1, 0, height], "rotation": [0, 1, 0, 0]})
}

const GREY: [f32; 4] = [0.5, 0.5, 0.5, 1.0];
const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

#[test]
fn the_camera_and_the_light_come_in_through_the_back_of_a_single_sided_face() {
    let mut double_sided = matte(BLACK);
    double_sided["doubleSided"] = true.into();
    let mirrored = json!({"translation": [0, 0, 1], "scale": [1, 1, -1]});
    let mirrored_front = json!({"translation": [1, 0, 1], "scale": [-1, 1, 1]});
    for (material, node, expected) in [
        (matte(BLACK), facing_away(1.0), 0.5),
        (unlit(BLACK), mirrored, 0.5),
        (matte(BLACK), mirrored_front, 0.0),
        (double_sided, facing_away(1.0), 0.0),
    ] {
        let mut asset = square_of(matte(GREY));
        add_square(&mut asset, material, node);
        assert_shows(&asset, SUN_FROM_THE_FRONT, [expected; 3]);
        assert_shows(&asset, WHITE_SKY, [expected; 3]);
    }
}

#[test]
fn light_comes_in_through_a_mesh_whose_material_mostly_shows_its_front() {
    let mut asset = square_of(matte(GREY));
    // This one covers a fifth of the view.
    let mut lid = facing_away(0.1);
    lid["translation"][0] = 0.2.into();
    lid["mesh"] = asset.add("meshes", asset.json["meshes"][0].clone()).into();
    asset.add("nodes", lid);
    let view = "render.size = [20, 20]
        camera = { type = 'orthographic', from = [0.5, 0.5, 5], at = [0.5, 0.5, 0], height = 1 }";
    let picture = render(&asset, &format!("{view}\n{SUN_FROM_THE_FRONT}"));
    assert_near(picture[(2, 10)].0.into(), Vec3::splat(0.5));
}

#[test]
fn a_single_sided_face_out_of_view_casts_shadows_from_both_sides() {
    // It is behind the camera.
    for node in [facing_away(6.0), json!({"translation": [0, 0, 6]})] {
        let mut asset = square_of(matte(GREY));
        add_square(&mut asset, matte(BLACK), node);
        assert_shows(&asset, SUN_FROM_THE_FRONT, [0.0; 3]);
    }
}

#[test]
fn a_volume_keeps_its_back_faces() {
    let mut asset = Asset::square();
    asset.json["nodes"][0] = facing_away(0.0);
    asset.json["nodes"][0]["mesh"] = 0.into();
    let mut metal = json!({"pbrMetallicRoughness": {"baseColorFactor": BLACK, "roughnessFactor": 0}});
    asset.paint(metal.clone());
    assert_shows(&asset, WHITE_SKY, [1.0; 3]);
    metal["extensions"]["KHR_materials_transmission"] = json!({"transmissionFactor": 1});
    metal["extensions"]["KHR_materials_volume"] = json!({"thicknessFactor": 1});
    asset.paint(metal);
    assert_shows(&asset, WHITE_SKY, [0.0; 3]);
}

#[test]
fn an_unlit_surface_shows_its_colour_whatever_the_light() {
    let mut asset = square_of(unlit([1.0, 0.5, 0.25, 0.5]));
    asset.primitive()["attributes"]["COLOR_0"] = asset.floats(&[[0.5, 1.0, 1.0]; 4]).into();
    asset.json["materials"][0]["emissiveFactor"] = json!([1, 1, 1]);
    for light in [WHITE_SKY, NO_LIGHT, SUN_FROM_THE_FRONT] {
        assert_shows(&asset, light, [0.5, 0.5, 0.25]);
    }
    asset.json["materials"][0]["alphaMode"] = "MASK".into();
    asset.json["materials"][0]["alphaCutoff"] = 0.75.into();
    assert_shows(&asset, WHITE_SKY, [1.0; 3]);

    let mut mirror = square_of(json!({"pbrMetallicRoughness": {"roughnessFactor": 0}}));
    add_square(&mut mirror, unlit(GREY), facing_away(6.0));
    assert_shows(&mirror, NO_LIGHT, [0.5; 3]);
}

#[test]
fn an_unlit_surface_leaves_the_studio_light_on() {
    let mut asset = square_of(matte(GREY));
    add_square(&mut asset, unlit(GREY), json!({"translation": [0, 0, -1]}));
    assert!(color_at(&asset, [0.4, 0.4], "").min_element() > 0.1);
}

#[test]
fn the_camera_sees_only_between_its_clipping_planes() {
    let mut asset = square_of(unlit(GREY));
    add_square(&mut asset, unlit(BLACK), json!({"translation": [0, 0, 1]}));
    for (planes, expected) in [("near = 3.9", 0.0), ("near = 4.1", 0.5), ("far = 4.1", 0.0), ("far = 3.9", 1.0)] {
        assert_shows(&asset, &format!("{WHITE_SKY}\ncamera.{planes}"), [expected; 3]);
    }
}

#[test]
fn a_nearest_sampler_does_not_blend() {
    let mut asset = square_of(unlit([1.0; 4]));
    asset.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = asset.texture(&[[255; 4], [0, 0, 0, 255]]);
    assert_shows(&asset, NO_LIGHT, [0.7; 3]);
    asset.json["samplers"][0]["magFilter"] = 9728.into();
    assert_shows(&asset, NO_LIGHT, [1.0; 3]);
}

#[test]
fn each_texture_lies_on_its_own_set_of_uvs() {
    let mut asset = square_of(matte([1.0, 0.0, 0.0, 1.0]));
    let mut texture = asset.texture(&[[255, 255, 0, 255], [0, 0, 255, 255]]);
    asset.primitive()["attributes"]["TEXCOORD_0"] = asset.floats(&[[1.0, 0.0]; 4]).into();
    asset.primitive()["attributes"]["TEXCOORD_1"] = asset.floats(&[[0.0, 0.0]; 4]).into();
    asset.json["materials"][0]["emissiveFactor"] = json!([1, 1, 1]);
    asset.json["materials"][0]["emissiveTexture"] = texture.clone();
    texture["texCoord"] = 1.into();
    asset.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = texture;
    assert_shows(&asset, WHITE_SKY, [1.0, 0.0, 1.0]);
}

#[test]
fn specular_extensions_set_the_reflectance_head_on() {
    let gold = [1.0, 0.768, 0.342];
    let mut asset = square_of(
        json!({"pbrMetallicRoughness": {"baseColorFactor": BLACK, "metallicFactor": 0, "roughnessFactor": 0}}),
    );
    let texture = asset.texture(&[[255, 227, 158, 255]]);
    let faint = asset.texture(&[[0, 0, 0, 51]]);
    let ior = json!({"ior": 0});
    let glossy = json!({"diffuseFactor": BLACK, "specularGlossinessTexture": texture});
    for (extensions, expected) in [
        (json!({"KHR_materials_specular": {"specularColorFactor": [2, 1, 99]}}), [0.08, 0.04, 1.0]),
        (json!({"KHR_materials_specular": {"specularColorTexture": texture}, "KHR_materials_ior": ior}), gold),
        (json!({"KHR_materials_specular": {"specularTexture": faint}, "KHR_materials_ior": ior}), [0.2; 3]),
        (json!({"KHR_materials_pbrSpecularGlossiness": glossy}), gold),
        (json!({"KHR_materials_pbrSpecularGlossiness": {"specularFactor": [0.5, 0, 0]}}), [1.0, 0.5, 0.5]),
    ] {
        asset.json["materials"][0]["extensions"] = extensions;
        let got = color_at(&asset, [0.4, 0.4], WHITE_SKY);
        assert!(got.abs_diff_eq(expected.into(), 0.02), "{got}, not {expected:?}");
    }
}

#[test]
fn lights_fade_by_their_range_and_their_cone() {
    let x = 0.6_f32;
    let distance = x.hypot(1.0);
    let in_cone = (1.0 / distance - 0.5_f32.sqrt()) / (1.0 - 0.5_f32.sqrt());
    for (mut light, share) in [
        (json!({"type": "point", "range": 1.5}), 1.0 - (distance / 1.5).powi(4)),
        (json!({"type": "point", "range": 1.1}), 0.0),
        (json!({"type": "spot", "spot": {}}), in_cone * in_cone),
    ] {
        let mut asset = square_of(matte([1.0; 4]));
        light["intensity"] = PI.into();
        asset.light(light, [0.0, 0.5, 1.0]);
        assert_near(color_at(&asset, [x, 0.5], ""), Vec3::splat(share / distance.powi(3)));
    }
}

#[test]
fn a_texture_transform_turns_a_normal_map_only_where_the_file_has_no_tangents() {
    let normal = (Vec3::new(204.0, 166.0, 218.0) / 127.5 - 1.0).normalize();
    let quarter_turn = json!({"rotation": PI / 2.0, "scale": [1, 3]});
    for (transform, has_tangents, expected) in [
        (json!({"scale": [8, 1]}), true, normal),
        (json!({"scale": [8, 1]}), false, normal),
        (json!({"scale": [1, -1]}), true, normal),
        (json!({"scale": [1, -1]}), false, normal.with_y(-normal.y)),
        (quarter_turn.clone(), true, normal),
        // The image's `u` then runs down the square, and its top is to the right.
        (quarter_turn, false, Vec3::new(normal.y, -normal.x, normal.z)),
    ] {
        let mut asset = square_of(matte([1.0; 4]));
        let mut texture = asset.texture(&[[204, 166, 218, 255]]);
        texture["extensions"] = json!({"KHR_texture_transform": transform});
        asset.json["materials"][0]["normalTexture"] = texture;
        asset.primitive()["attributes"]["NORMAL"] = asset.floats(&[[0.0, 0.0, 1.0]; 4]).into();
        if has_tangents {
            asset.primitive()["attributes"]["TANGENT"] = asset.floats(&[[1.0, 0.0, 0.0, 1.0]; 4]).into();
        }
        let sun = "lights = [{ type = 'sun', direction = [-0.36, -0.48, -0.8], irradiance = 3.14159265 }]";
        let direct_light = format!("{sun}\nrender.bounces = 1");
        let brightness = expected.dot(Vec3::new(0.36, 0.48, 0.8));
        let got = color_at(&asset, [0.4, 0.4], &direct_light);
        assert!(got.abs_diff_eq(Vec3::splat(brightness), 0.02), "{transform}: {got}, not {brightness}");
    }
}
