//! Solids of glass that touch, nest and overlap, against Fresnel's equations and the conservation of light.

use super::shot::*;
use crate::support::Sandbox;
use glam::{DVec3, Vec3};

const GLASS: &str = "[materials.glass]; type = 'glass'
    [materials.water]; type = 'glass'; ior = 1.33
    [materials.flint]; type = 'glass'; ior = 1.8";

/// Of a box, by the numbers of its corners in an OBJ file.
const FACES: [[u8; 4]; 6] = [[1, 3, 4, 2], [5, 6, 8, 7], [1, 2, 6, 5], [3, 7, 8, 4], [1, 5, 7, 3], [2, 4, 8, 6]];

/// The share of light that gets through a row of media head on, with all its reflections between them.
fn transmittance(indices: &[f32]) -> f32 {
    let reflectance = |pair: &[f32]| ((pair[0] - pair[1]) / (pair[0] + pair[1])).powi(2);
    1.0 / (1.0 + indices.windows(2).map(reflectance).map(|share| share / (1.0 - share)).sum::<f32>())
}

/// A box that lies between two heights.
fn slab(mesh: &str, material: &str, half_width: f32, [bottom, top]: [f32; 2]) -> String {
    let half_height = (top - bottom) / 2.0;
    let middle = (top + bottom) / 2.0;
    object(
        mesh,
        material,
        &format!("scale = [{half_width}, {half_height}, {half_width}]; translate = [0, {middle}, 0]"),
    )
}

/// Writes cubes from -1 to 1: `inward.obj`; `mixed.obj`, with two faces turned; and `doubled.obj`, with all faces twice.
fn with_odd_cubes() -> Sandbox {
    let corner = |bits: i32| format!("v {} {} {}\n", (bits & 1) * 2 - 1, (bits & 2) - 1, (bits & 4) / 2 - 1);
    let corners: String = (0..8).map(corner).collect();
    let faces = |is_turned: &dyn Fn(usize) -> bool| -> String {
        let face = |(index, [a, b, c, d]): (usize, [u8; 4])| {
            if is_turned(index) { format!("f {a} {d} {c} {b}\n") } else { format!("f {a} {b} {c} {d}\n") }
        };
        FACES.into_iter().enumerate().map(face).collect()
    };
    let sandbox = Sandbox::new();
    sandbox.write("inward.obj", corners.clone() + &faces(&|_| true));
    sandbox.write("mixed.obj", corners.clone() + &faces(&|index| index == 3 || index == 4));
    sandbox.write("doubled.obj", corners + &faces(&|_| false) + &faces(&|_| true));
    sandbox
}

/// Looks down through some objects at a lamp of radiance 1, with the objects in both orders.
#[track_caller]
fn assert_seen_through(objects: &[String], expected: f32, what: &str) {
    let sandbox = with_odd_cubes();
    let lamp = object("plane", "lamp", "scale = 9");
    let backwards: Vec<_> = objects.iter().rev().cloned().collect();
    for objects in [objects.join("\n"), backwards.join("\n")] {
        let parts = [&settings(16, 256, 64), &from_above(0.2), GLASS, LAMP_AND_BLACK, &lamp, &objects];
        assert_near(render_in(&sandbox, &parts).mean(), expected, 0.004, what);
    }
}

#[test]
fn solids_that_touch_nest_or_overlap_refract_by_the_ratio_of_their_indices() {
    let glass = slab("box", "glass", 2.0, [1.0, 2.0]);
    let with_glass = |other: String| [glass.clone(), other];
    let doublet = transmittance(&[1.0, 1.8, 1.5, 1.0]);
    assert_seen_through(&with_glass(slab("box", "flint", 2.0, [2.0, 3.0])), doublet, "touching");
    assert_seen_through(&with_glass(slab("box", "flint", 1.0, [1.9, 3.0])), doublet, "overlapping");
    let nested = transmittance(&[1.0, 1.5, 1.33, 1.5, 1.0]);
    assert_seen_through(&with_glass(slab("box", "water", 1.0, [1.2, 1.8])), nested, "nested");
    let one_block = transmittance(&[1.0, 1.5, 1.0]);
    assert_seen_through(&with_glass(slab("box", "glass", 2.0, [2.0, 2.5])), one_block, "touching its like");
    assert_seen_through(&with_glass(glass.clone()), one_block, "twice in one place");
}

#[test]
fn a_closed_mesh_is_a_solid_however_it_is_wound_and_a_bubble_is_a_bubble() {
    for mesh in ["inward.obj", "mixed.obj", "doubled.obj"] {
        let objects = [slab(mesh, "glass", 2.0, [1.0, 2.0]), slab("box", "flint", 1.0, [1.2, 1.8])];
        assert_seen_through(&objects, transmittance(&[1.0, 1.5, 1.8, 1.5, 1.0]), mesh);
    }
    let bubble = [slab("box", "glass", 2.0, [1.0, 2.0]), slab("inward.obj", "glass", 1.0, [1.2, 1.8])];
    assert_seen_through(&bubble, transmittance(&[1.0, 1.5, 1.0, 1.5, 1.0]), "a bubble");

    let drink = slab("box", "water", 3.0, [0.5, 2.5]);
    let in_ice = [&bubble[..], &[drink]].concat();
    assert_seen_through(&in_ice, transmittance(&[1.0, 1.33, 1.5, 1.0, 1.5, 1.33, 1.0]), "a bubble in a drink's ice");
    let filling = slab("box", "water", 1.1, [1.15, 1.85]);
    let flask = [&bubble[..], &[filling]].concat();
    assert_seen_through(&flask, transmittance(&[1.0, 1.5, 1.33, 1.5, 1.0]), "a drink in a sealed flask");
}

#[test]
fn an_open_sheet_is_the_surface_of_a_liquid_or_else_a_pane() {
    let block = slab("box", "glass", 1.0, [1.0, 2.0]);
    let sheet = |material: &str| object("plane", material, "scale = 9; translate = [0, 3, 0]");
    // Radiance goes by the square of the index that the lamp lies in.
    let sunken = transmittance(&[1.0, 1.33, 1.5, 1.33]) / (1.33 * 1.33);
    assert_seen_through(&[sheet("water"), block.clone()], sunken, "under water");
    let behind_a_pane = transmittance(&[1.5, 1.0, 1.5, 1.0]) / (1.5 * 1.5);
    assert_seen_through(&[sheet("glass"), block], behind_a_pane, "behind a pane");
}

#[test]
fn the_smaller_solid_or_the_higher_priority_absorbs_where_two_overlap() {
    for (priority, depth) in [(0, 1.5f32), (1, 2.0)] {
        let materials = format!(
            "[materials.wine]; type = 'glass'; ior = 1; absorption = 0.5; priority = {priority}
            [materials.ice]; type = 'glass'; ior = 1"
        );
        let wine = slab("box", "wine", 2.0, [1.0, 3.0]);
        let ice = slab("box", "ice", 0.5, [2.5, 3.5]);
        let shot = render(&[&settings(8, 4, 3), &from_above(0.2), WHITE_SKY, &materials, &wine, &ice]);
        assert_near(shot.mean(), (-0.5 * depth).exp(), 1e-3, "absorption");
    }
}

#[test]
fn a_camera_may_start_inside() {
    let tank = slab("box", "water", 9.0, [1.0, 8.0]);
    let block = slab("box", "glass", 1.0, [2.0, 3.0]);
    let lamp = object("plane", "lamp", "scale = 20");
    let lid = object("plane", "black", "scale = 5; translate = [0, 6, 0]");
    let perspective = "[camera]; from = [0, 5, 0]; at = [0, 0, 0]; up = [0, 0, -1]; fov = 1";
    for camera in [&from_above(0.2), perspective] {
        let shot = render(&[&settings(16, 256, 64), camera, GLASS, LAMP_AND_BLACK, &tank, &block, &lamp, &lid]);
        assert_near(shot.mean(), transmittance(&[1.33, 1.5, 1.33, 1.0]) * 1.33 * 1.33, 0.004, camera);
    }
}

#[test]
fn glass_absorbs_nothing_before_the_near_plane_or_where_it_is_hidden() {
    let wine = "[materials.wine]; type = 'glass'; ior = 1; absorption = 0.5";
    let perspective = "[camera]; from = [0, 5, 0]; at = [0, 0, 0]; up = [0, 0, -1]; fov = 1";
    let lamp = object("plane", "lamp", "scale = 20");
    for camera in [&from_above(0.2), perspective] {
        let seen = |near: f32, solid: &str| {
            render(&[&settings(4, 4, 8), camera, &format!("near = {near}"), wine, LAMP_AND_BLACK, &lamp, solid]).mean()
        };
        let around_camera = slab("box", "wine", 2.0, [4.0, 6.0]);
        assert_near(seen(3.0, &slab("box", "wine", 2.0, [1.0, 3.0])), (-0.5f32).exp(), 1e-3, "cut by the near plane");
        assert_near(seen(2.0, &around_camera), 1.0, 1e-3, "before the near plane");
        assert_near(seen(0.0, &format!("{around_camera}; hidden_from_camera = true")), 1.0, 1e-3, "hidden");
    }
}

#[test]
fn solids_of_one_mesh_that_share_an_edge_or_a_face_conserve_light() {
    let bar = |size: Vec3| {
        let corner = |bits: i32| size * glam::IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2).as_vec3();
        let corners: String = (0..8).map(corner).map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n")).collect();
        let face = |face: [u8; 4]| face.map(|corner| (i32::from(corner) - 9).to_string()).join(" ");
        corners + &FACES.map(|corners| format!("f {}\n", face(corners))).concat()
    };
    let sandbox = Sandbox::new();
    let camera = "[camera]; from = [-2, -3, 5]; at = [0.3, 0.7, 0.5]; fov = 20";
    let bars = object("bars.obj", "glass", "");
    // The second one is mirrored, and so inside out.
    for other in [Vec3::new(1.0, 2.0, 1.0), Vec3::new(-2.0, 1.0, 1.0)] {
        sandbox.write("bars.obj", bar(Vec3::new(2.0, 1.0, 1.0)) + &bar(other));
        let shot = render_in(&sandbox, &[&settings(16, 16, 2000), camera, WHITE_SKY, GLASS, &bars]);
        shot.assert_blocks_are(1.0, 0.01, "a furnace");
    }
}

#[test]
fn a_film_that_lies_on_a_solid_tints_it() {
    let film = "[materials.film]; type = 'pbr'; transmission = 1; thin = true; roughness = 0; color = 0.5";
    let objects = [
        slab("box", "glass", 2.0, [1.0, 2.0]),
        format!("{}\n{film}", object("plane", "film", "translate = [0, 2, 0]")),
    ];
    assert_seen_through(&objects, 0.5 * transmittance(&[1.0, 1.5, 1.0]), "a film");
}

/// Boxes on a lattice share faces, hold each other and overlap; balls and a turn of the whole make it less tidy.
#[test]
fn random_clear_solids_conserve_light_in_any_order() {
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let turn = [0; 3].map(|_| if seed % 2 == 0 { 0 } else { rng.u32(0..90) });
        let mut solids = Vec::new();
        for _ in 0..8 {
            let mesh = ["box", "box", "box", "sphere"][rng.usize(..4)];
            let material = ["glass", "water", "flint"][rng.usize(..3)];
            let scale = [0; 3].map(|_| f32::from(rng.u8(1..4)) * 0.25);
            let translate = [0; 3].map(|_| f32::from(rng.i8(-2..3)) * 0.25);
            solids.push(format!(
                "{{ mesh = '{mesh}', material = '{material}', scale = {scale:?}, translate = {translate:?} }}"
            ));
        }
        let mut means = Vec::new();
        for _ in 0..2 {
            rng.shuffle(&mut solids);
            let world = format!("[[world.children]]; rotate = {turn:?}; children = [{}]", solids.join(", "));
            let camera = "[camera]; from = [2, 3, 4]; at = [0, 0, 0]; fov = 20";
            let shot = render(&[&settings(16, 16, 2000), camera, WHITE_SKY, GLASS, &world]);
            shot.assert_blocks_are(1.0, 0.01, &world);
            means.push(shot.mean());
        }
        assert_near(means[0], means[1], 0.003, "the two orders");
    }
}

#[test]
fn coarse_smooth_glass_keeps_its_rim() {
    let sandbox = Sandbox::new();
    sandbox.write("ball.obj", ellipsoid(DVec3::ONE, [12, 8], 1.0));
    let ball = object("ball.obj", "glass", "rotate = [70, 0, 10]");
    let shot = render_in(&sandbox, &[&settings(32, 16, 200), &from_above(2.2), WHITE_SKY, GLASS, &ball]);
    shot.assert_blocks_are(1.0, 0.01, "a furnace");
}

#[test]
fn glass_uses_up_only_bounces_that_were_given() {
    let panes: Vec<_> =
        (0..8u8).map(|pane| slab("box", "glass", 2.0, [1.0, 1.1].map(|y| y + 0.3 * f32::from(pane)))).collect();
    let seen = |settings: &str| {
        let lamp = object("plane", "lamp", "scale = 9");
        render(&[settings, &from_above(0.2), GLASS, LAMP_AND_BLACK, &lamp, &panes.join("\n")]).mean()
    };
    let indices: Vec<_> = (0..=16).map(|layer| if layer % 2 == 0 { 1.0 } else { 1.5 }).collect();
    assert_near(seen("[render]; size = [32, 32]"), transmittance(&indices), 0.015, "by default");
    assert_eq!(seen(&settings(8, 16, 15)), 0.0);
    assert_near(seen(&settings(32, 64, 16)), 0.96f32.powi(16), 0.015, "with no bounce to spare");
}

#[test]
fn clear_glass_shows_the_background_and_frosted_glass_the_sky() {
    let through = |background: &str, roughness: f32, floor: &str| {
        let background = format!("background = {background}");
        let materials = format!(
            "[materials.pane]; type = 'glass'; roughness = {roughness}; [materials.catcher]; type = 'shadow-catcher'"
        );
        let pane = slab("box", "pane", 0.5, [3.0, 3.01]);
        let sky = "[environment]; color = [0, 0, 1]";
        let shot = render(&[&settings(16, 64, 16), &background, &from_above(0.2), sky, &materials, &pane, floor]);
        shot.pixels.iter().sum::<glam::Vec4>() / shot.pixels.len() as f32
    };
    let straight = 0.96 * 0.96;
    for floor in ["", &object("plane", "catcher", "scale = 9")] {
        for roughness in [0.0, 0.1] {
            assert_near(through("[1, 0, 0]", roughness, floor).x, straight, 0.02, "a backdrop");
            assert_near(1.0 - through("'transparent'", roughness, floor).w, straight, 0.02, "alpha");
        }
    }
    let frosted = through("[1, 0, 0]", 0.5, "").truncate();
    assert!(frosted.with_z(0.0) == Vec3::ZERO && frosted.z > 0.5, "{frosted}");
}
