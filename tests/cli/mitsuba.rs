//! Scenes of Mitsuba's.

use crate::render::shot::{Shot, assert_near};
use crate::support::Sandbox;

/// A rectangle that fills the view, in even light.
const WALL: &str = "<scene version='3.0.0'>
<default name='reflectance' value='0.25'/><default name='angle' value='0'/>
<sensor type='perspective'>
  <float name='fov' value='10'/>
  <transform name='to_world'><lookat origin='0, 0, 5' target='0, 0, 0' up='0, 1, 0'/></transform>
  <sampler type='independent'><integer name='sample_count' value='256'/></sampler>
  <film type='hdrfilm'><integer name='width' value='4'/><integer name='height' value='4'/></film>
</sensor>
<emitter type='constant'><rgb name='radiance' value='2'/></emitter>
<shape type='rectangle'>
  <transform name='to_world'><rotate y='1' angle='$angle'/></transform>
  <bsdf type='diffuse'><float name='reflectance' value='$reflectance'/></bsdf>
</shape>
</scene>";

fn mean_of_wall(flags: &[&str]) -> f32 {
    let sandbox = Sandbox::new();
    sandbox.write("wall.xml", WALL).run(&[&["render", "wall.xml", "-o", "wall.exr"], flags].concat());
    Shot::read(&sandbox, "wall.exr").mean()
}

#[test]
fn a_wall_reflects_its_share_from_the_front_alone() {
    assert_near(mean_of_wall(&[]), 0.5, 0.02, "the default");
    assert_near(mean_of_wall(&["-D", "reflectance=0.5"]), 1.0, 0.02, "a parameter");
    assert_eq!(mean_of_wall(&["-D", "angle=180"]), 0.0);
}

#[test]
fn init_writes_a_scene_that_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox.write("wall.xml", WALL).run(&["init", "wall.xml", "-o", "wall.toml"]);
    sandbox.run(&["render", "wall.xml", "-o", "theirs.png"]);
    sandbox.run(&["render", "wall.toml", "-o", "ours.png"]);
    assert!(sandbox.read("theirs.png") == sandbox.read("ours.png"));
}

#[test]
fn what_is_replaced_is_named_and_strict_refuses_it() {
    let sandbox = Sandbox::new();
    sandbox.write("wall.xml", WALL.replace("'diffuse'", "'measured'"));
    sandbox.run(&["render", "wall.xml", "-o", "wall.png"]).says(&["wall.xml:12", "the BSDF `measured`"]);
    sandbox.expect(2, &["render", "wall.xml", "--strict", "-o", "strict.png"]).says(&["wall.xml:12"]);
}

#[test]
fn bad_input_is_refused_and_other_files_are_not_quoted() {
    let sandbox = Sandbox::new();
    sandbox.write("wall.xml", WALL).write("notes.txt", "<secret>");
    sandbox.expect(2, &["render", "wall.xml", "-D", "typo=1"]).says(&["$typo"]);
    sandbox.write("entity.xml", format!("<!DOCTYPE scene [<!ENTITY a 'b'>]>{WALL}"));
    sandbox.expect(2, &["render", "entity.xml"]).says(&["entity.xml:1", "entities"]);
    sandbox.write("nosy.xml", "<scene version='3.0.0'><include filename='notes.txt'/></scene>");
    let output = sandbox.expect(2, &["render", "nosy.xml"]);
    output.says(&["notes.txt"]);
    assert!(!output.stderr.contains("secret"));
}

#[test]
fn a_mesh_with_no_coordinates_is_textured_by_its_barycentric_weights() {
    let shape = "<shape type='obj'><string name='filename' value='wall.obj'/><bsdf type='diffuse'>
        <texture type='checkerboard' name='reflectance'/></bsdf></shape></scene>";
    let scene = WALL[..WALL.find("<shape").unwrap()].to_owned() + shape;
    let picture = |coordinates: &str| {
        let sandbox = Sandbox::new();
        sandbox.write("wall.xml", &scene).write("wall.obj", format!("v -1 -1 0\nv 2 -1 0\nv -1 3 0\n{coordinates}"));
        sandbox.run(&["render", "wall.xml", "-o", "wall.png"]);
        sandbox.read("wall.png")
    };
    // Mitsuba turns the `v` of an OBJ file over.
    assert!(picture("f 1 2 3") == picture("vt 0 1\nvt 1 1\nvt 0 0\nf 1/1 2/2 3/3"));
}
