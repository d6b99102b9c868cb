use super::*;
use raywright::scene::{Pattern, Scene};

const BUILD: &str = "<build><item objectid='1'/></build>";

/// Object 1: a square from the origin to (1, 0, 2), whose two triangles have these further attributes.
fn wall([first, second]: [&str; 2]) -> String {
    format!(
        "<object id='1' pid='9' pindex='0'><mesh><vertices><vertex x='0' y='0' z='0'/><vertex x='1' y='0' z='0'/>\
        <vertex x='1' y='0' z='2'/><vertex x='0' y='0' z='2'/></vertices><triangles>\n\
        <triangle v1='0' v2='1' v3='2' {first}/><triangle v1='0' v2='2' v3='3' {second}/></triangles></mesh></object>"
    )
}

fn part(resources: &str, build: &str) -> String {
    let base = "<basematerials id='9'><base name='red' displaycolor='#FF0000'/></basematerials>";
    format!("<model unit='centimeter'><resources>{base}{resources}</resources>{build}</model>")
}

fn package(model: &str) -> Vec<u8> {
    zip_of(&[("3D/3dmodel.model", model.as_bytes()), ("3D/a b.png", &png(&[[0, 255, 0, 128]]))])
}

fn scene_of(resources: &str) -> Scene {
    let loaded = Sandbox::new().write("a.3mf", package(&part(resources, BUILD))).model("a.3mf");
    assert_eq!(loaded.warnings, []);
    loaded.scene
}

fn material_of(scene: &Scene, triangle: usize) -> &Material {
    let stored = &scene.meshes[0];
    &scene[stored.materials[stored.mesh.slot(triangle)].unwrap()]
}

#[test]
fn objects_of_other_parts_are_shared_and_stand_up_in_metres() {
    let components = "<object id='1'><components><component q:path='/3D/Wall.model' objectid='1'/>\
        <component q:path='/3D/wall.model' objectid='1' transform='0 1 0 -1 0 0 0 0 1 0 0 3'/></components></object>";
    let relationships = "<Relationships><Relationship Target='/main.model' Type='x/3dmodel'/></Relationships>";
    let file = zip_of(&[
        ("_rels/.rels", relationships.as_bytes()),
        ("main.model", part(components, BUILD).as_bytes()),
        ("3D/wall.model", part(&wall(["", ""]), "").as_bytes()),
    ]);
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.write("a.3mf", file).model("a.3mf").scene.meshes.len(), 1);
    let [low, high] = bounds(&sandbox.run(&["info", "a.3mf", "--json"]).json());
    assert!(low.abs_diff_eq(DVec3::new(0.0, 0.0, -0.01), 1e-6), "{low}");
    assert!(high.abs_diff_eq(DVec3::new(0.01, 0.05, 0.0), 1e-6), "{high}");
}

#[test]
fn a_triangle_has_its_own_colours_or_else_its_object_s() {
    let colors = "<m:colorgroup id='2'><m:color color='#00ff00'/><m:color color='#0000FF80'/></m:colorgroup>";
    let scene = scene_of(&format!("{colors}{}", wall(["", "pid='2' p1='0' p2='1' p3='0'"])));
    assert_eq!((&*material_of(&scene, 0).name, material_of(&scene, 0).color.value), ("red", Vec3::X));
    assert!(material_of(&scene, 1).vertex_colors);
    let mesh = &scene.meshes[0].mesh;
    assert_eq!(mesh.triangles[1].map(|vertex| mesh.colors[vertex as usize].truncate()), [Vec3::Y, Vec3::Z, Vec3::Y]);
}

#[test]
fn a_texture_stands_alone_or_lies_over_a_colour() {
    let groups = "<m:texture2d id='2' path='/3D/a%20b.png'/>\
        <m:texture2dgroup id='3' texid='2'><m:tex2coord u='0.25' v='0.5'/></m:texture2dgroup>\
        <m:multiproperties id='4' pids='9 3'><m:multi pindices='0 0'/></m:multiproperties>";
    let scene = scene_of(&format!("{groups}{}", wall(["pid='3' p1='0'", "pid='4' p1='0'"])));
    assert_eq!(scene.meshes[0].mesh.uvs[0].to_array(), [0.25, 0.5]);
    let [alone, layered] = [0, 1].map(|triangle| material_of(&scene, triangle).color.texture.as_ref().unwrap());
    assert!(alone.bitmap().is_some());
    let Pattern::Mix(mix) = &layered.pattern else { panic!("not a mix: {layered:?}") };
    assert_eq!(mix.colors[0].value, Vec3::X);
}

#[test]
fn broken_files_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    let sound = part(&wall(["", ""]), BUILD);
    let cycle = "<object id='1'><components><component objectid='1'/></components></object>";
    let cases: [(String, &[&str]); 6] = [
        (sound.replace("v3='3'", "v3='4'"), &["3dmodel.model:2:", "vertex 4"]),
        (sound.replace("objectid='1'", "objectid='5'"), &["object 5"]),
        (sound.replace("centimeter", "cubit"), &["cubit"]),
        (sound.replace(BUILD, ""), &["no items"]),
        (sound.replace("</model>", ""), &["never closed"]),
        (part(cycle, BUILD), &["cycle"]),
    ];
    for (model, words) in cases {
        sandbox.refuses("a.3mf", package(&model), words);
    }
    sandbox.refuses("a.3mf", &package(&sound)[..200], &["damaged"]);
    sandbox.refuses("a.3mf", zip_of(&[("a.txt", b"")]), &["no 3MF model"]);
}
