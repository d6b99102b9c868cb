use super::*;
use raywright::glam::Vec2;

const TILES: &str = include_str!("../../inputs/fbx/tiles.fbx");
const POSED: &str = include_str!("../../inputs/fbx/posed.fbx");

#[test]
fn visible_instances_share_a_mesh_in_metres_with_y_up() {
    let sandbox = Sandbox::new();
    sandbox.write("a.fbx", TILES).has_bounds("a.fbx", [0.0, 0.0, -0.5], [1.0, 3.0, 0.0]);
    let scene = sandbox.model("a.fbx").scene;
    assert_eq!(scene.meshes.len(), 1);
    assert_eq!(scene.nodes.iter().filter(|node| node.mesh.is_some()).count(), 2);
}

#[test]
fn faces_have_their_own_materials() {
    let loaded = Sandbox::new().write("a.fbx", TILES).model("a.fbx");
    assert_eq!(loaded.warnings, []);
    assert_eq!(loaded.scene.meshes[0].mesh.slots, [0, 0, 1, 1]);
    let [clay, glaze] = &loaded.scene.materials[..] else { panic!("not two materials") };
    assert_eq!([&clay.name, &glaze.name], ["clay", "glaze"]);
    assert_eq!(clay.surface, Surface::Diffuse);
    assert_eq!(clay.color.value, Vec3::new(0.5, 0.25, 0.0));
    assert_eq!(clay.opacity.value, 0.25);
    assert_eq!(pbr(glaze).roughness.value, 0.5);
    assert_eq!(glaze.color.value, Vec3::ONE);
    let texture = glaze.color.texture.as_ref().unwrap();
    assert_eq!(texture.transform.transform_point2(Vec2::ONE), Vec2::new(2.0, 3.0));
}

#[test]
fn an_image_that_is_not_embedded_is_looked_for_beside_the_model() {
    let sandbox = Sandbox::new();
    sandbox.write("a.fbx", TILES.replace("Content:", "Nothing:"));
    sandbox.run(&["info", "a.fbx"]).says(&["blue.png", "not found"]);
    sandbox.write("maps/blue.png", png(&[[0, 0, 255, 255]]));
    assert!(sandbox.model("a.fbx").scene.materials[1].color.texture.is_some());
}

#[test]
fn an_embedded_tga_is_known_without_a_signature() {
    let start = TILES.find("iVBOR").unwrap();
    let end = start + TILES[start..].find('"').unwrap();
    let file = TILES.replace(&TILES[start..end], "AAACAAAAAAAAAAAAAQABABgA/wAA");
    assert!(Sandbox::new().write("a.fbx", file).model("a.fbx").scene.materials[1].color.texture.is_some());
}

#[test]
fn blend_shapes_and_bones_keep_their_stored_pose() {
    let mesh = mesh_of("a.fbx", POSED);
    assert_eq!(mesh.corners(0), [Vec3::ZERO, Vec3::X * 3.0, Vec3::Y * 5.0]);
    assert_eq!(mesh.colors[1].truncate(), Vec3::Y);
}

#[test]
fn broken_files_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    sandbox.refuses("a.fbx", &TILES[..TILES.find("PolygonVertexIndex").unwrap()], &["ends too soon"]);
    sandbox.refuses("a.fbx", "<!DOCTYPE html>", &["not FBX"]);
    sandbox.refuses("a.fbx", POSED.replace("C: \"OO\",1,10", ""), &["no faces"]);
}
