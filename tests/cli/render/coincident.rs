//! Faces in one plane are one interface, in either order in the file and however the scene is turned.

use super::shot::*;
use glam::Vec3;

const PAINTS: &str = "[materials.red]; color = [1, 0, 0]
    [materials.blue]; color = [0, 0, 1]
    [materials.decal]; type = 'pbr'; specular = 0; color = [0, 0, 1]; opacity = 0.25
    [materials.glass]; type = 'glass'
    [materials.dim]; color = 0; emission = 0.5";

/// The mean colour that a camera sees from `height` down the middle of some nodes, in each order and turn.
fn colors(head: &[&str], height: f32, nodes: &[&str]) -> Vec<Vec3> {
    let backwards: Vec<_> = nodes.iter().rev().copied().collect();
    let mut colors = Vec::new();
    for degrees in [0.0f32, 37.0] {
        let up = glam::Quat::from_rotation_z(degrees.to_radians()) * Vec3::Y;
        let center = Vec3::new(3.0, 2.0, 1.0);
        let camera = format!("[camera]; from = {}; at = {center}; up = [0, 0, 1]; fov = 2", center + up * height);
        for nodes in [nodes.join(", "), backwards.join(", ")] {
            let world =
                format!("[[world.children]]; rotate = [0, 0, {degrees}]; translate = {center}; children = [{nodes}]");
            colors.push(render(&[&head.join("\n"), &camera, PAINTS, LAMP_AND_BLACK, &world]).mean_color());
        }
    }
    colors
}

#[track_caller]
fn assert_colors(found: Vec<Vec3>, expected: Vec3, tolerance: f32) {
    assert!(found.iter().all(|color| color.abs_diff_eq(expected, tolerance)), "{found:?}, and not {expected}");
}

#[test]
fn a_front_beats_a_back_and_a_decal_beats_its_wall() {
    let seen = |nodes: &[&str]| colors(&[&settings(16, 64, 1), WHITE_SKY], 4.0, nodes);
    let wall = "{ mesh = 'plane', material = 'red', scale = 3 }";
    assert_colors(seen(&[wall, "{ mesh = 'plane', material = 'blue', rotate = [180, 0, 0] }"]), Vec3::X, 1e-3);
    assert_colors(seen(&[wall, "{ mesh = 'plane', material = 'blue', rotate = [0, 20, 0] }"]), Vec3::Z, 1e-3);
    let decal = "{ mesh = 'plane', material = 'decal', scale = 5 }";
    assert_colors(seen(&[wall, decal]), Vec3::new(0.75, 0.0, 0.25), 0.015);
}

#[test]
fn a_translucent_wall_with_two_sides_is_one_layer() {
    let front = "{ mesh = 'plane', material = 'decal' }";
    let back = "{ mesh = 'plane', material = 'decal', rotate = [180, 0, 0] }";
    let found = colors(&[&settings(16, 64, 1), WHITE_SKY], 4.0, &[front, back]);
    assert_colors(found, Vec3::new(0.75, 0.75, 1.0), 0.02);
}

#[test]
fn glass_makes_no_hole_in_the_floor_that_it_stands_on() {
    let nodes = [
        "{ mesh = 'box', material = 'glass', translate = [0, 1, 0] }",
        "{ mesh = 'plane', material = 'black', scale = 60 }",
    ];
    assert_colors(colors(&[&settings(16, 64, 16), WHITE_SKY], 5.0, &nodes), Vec3::splat(0.04), 0.005);
}

#[test]
fn lamps_that_overlap_count_once_where_they_are_too_many_to_copy() {
    let lit_by = |count: u32| {
        let place = format!("translate = [0, 2, 0]; repeat = {{ count = {count}, step = [0.001, 0, 0] }}");
        let far_below = "translate = [0, -20, 0]; repeat = { count = 5000, step = [3, 0, 0] }";
        let lamps = [object("cylinder", "lamp", &place), object("cylinder", "lamp", far_below)].join("\n");
        render(&[&settings(16, 64, 1), &probe(0.0, 0.0), FLOOR, LAMP_AND_BLACK, &lamps]).mean()
    };
    // The form factor of a disc of radius 1, from 1 below its centre.
    for count in [1, 2] {
        assert_near(lit_by(count), RHO * 0.5, 0.03, "the floor");
    }
}

#[test]
fn a_flush_lamp_shines_and_lamps_that_overlap_count_once() {
    let ceiling = |material: &str, half_width: f32, turn: u32| {
        let place = format!("scale = {half_width}, rotate = [180, {turn}, 0], translate = [0, 2, 0]");
        format!("{{ mesh = 'plane', material = '{material}', {place} }}")
    };
    let floor = "{ mesh = 'plane', scale = 5 }";
    // The form factor of a square 4 wide, from 2 below its centre.
    let expected = Vec3::splat(0.8 * 0.554_126);
    for other in [ceiling("black", 50.0, 0), ceiling("lamp", 1.0, 30), ceiling("lamp", 2.0, 90), ceiling("dim", 2.0, 0)]
    {
        let nodes = [floor, &ceiling("lamp", 2.0, 0), &other];
        assert_colors(colors(&[&settings(16, 64, 1)], 1.0, &nodes), expected, 0.006);
    }
}
