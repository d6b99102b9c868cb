//! Light that comes by way of glass and mirrors, against closed forms and plain path tracing.

use super::shot::*;
use crate::support::Sandbox;

/// A dark scrap of floor that fills the view, and sends next to nothing back to what lights it.
const SCRAP: &str = "[camera]; type = 'orthographic'; height = 0.1; from = [0, 0.01, 0]; at = [0, 0, 0]
    [materials.scrap]; color = 0.1
    [[world.children]]; mesh = 'plane'; scale = 0.1; material = 'scrap'";
const MATERIALS: &str = "[materials.glass]; type = 'glass'
    [materials.water]; type = 'glass'; ior = 1.33
    [materials.air]; type = 'glass'; ior = 1
    [materials.sheet]; type = 'pbr'; color = 1; roughness = 0; transmission = 1; thin = true
    [materials.mirror]; type = 'metal'; color = 1";
/// Each of these lights shows the open scrap as 1.
const POINT: &str = "[[lights]]; type = 'point'; position = [0, 1, 0]; intensity = 31.416";
const SPOT: &str =
    "[[lights]]; type = 'spot'; position = [0, 1, 0]; at = [0, 0, 0]; intensity = 31.416; inner = 60; outer = 70";
const LOW_SUN: &str = "[[lights]]; type = 'sun'; direction = [1, -1, 0]; irradiance = 44.429";
const HIGH_SUN: &str = "[[lights]]; type = 'sun'; direction = [0, -1, 0]; irradiance = 31.416";
const SMALL_LAMP: &str = "[materials.bright]; color = 0; emission = 78540
    [[world.children]]; mesh = 'plane'; material = 'bright'; scale = 0.01; rotate = [180, 0, 0]; translate = [0, 1, 0]";

fn wall_mirror() -> String {
    object("plane", "mirror", "scale = 3; rotate = [0, 0, 90]; translate = [0.5, 0, 0]")
}

#[track_caller]
fn assert_scrap_is(parts: &[&str], samples: u32, expected: f32, what: &str) {
    let shot = render(&[&settings(16, samples, 16), SCRAP, MATERIALS, &parts.join("\n")]);
    assert_near(shot.mean(), expected, 0.015, what);
    shot.assert_blocks_are(expected, 0.03, what);
}

#[test]
fn every_kind_of_light_shines_through_panes_within_a_few_samples() {
    let pane = |height: f32| object("box", "glass", &format!("scale = [3, 0.001, 3]; translate = [0, {height}, 0]"));
    let sheet = object("plane", "sheet", "scale = 3; translate = [0, 0.5, 0]");
    for light in [POINT, SPOT, HIGH_SUN, SMALL_LAMP] {
        // Each surface reflects 4%, and some of that comes through after all.
        assert_scrap_is(&[light, &pane(0.5)], 16, 0.96 / 1.04, light);
        assert_scrap_is(&[light, &pane(0.5), &pane(0.51)], 16, 0.96 / 1.12, light);
    }
    let through_sheet = render(&[&settings(16, 16, 16), SCRAP, MATERIALS, HIGH_SUN, &sheet]);
    through_sheet.assert_blocks_are(0.94, 0.03, "a thin wall");
}

#[test]
fn a_bulb_keeps_none_of_its_light() {
    let outside = object("sphere", "glass", "scale = 0.1; translate = [0, 1, 0]");
    let inside = object("sphere", "air", "scale = 0.098; translate = [0, 1, 0]");
    assert_scrap_is(&[POINT, &outside, &inside], 256, 1.0, "a point in a bulb");
}

#[test]
fn a_mirror_adds_the_light_of_an_image() {
    for (light, image) in [(POINT, 0.35355), (SPOT, 0.35355), (LOW_SUN, 1.0), (SMALL_LAMP, 0.25)] {
        assert_scrap_is(&[light, &wall_mirror()], 200, 1.0 + image, light);
    }
}

#[test]
fn water_brings_a_point_light_nearer() {
    let water = object("plane", "water", "scale = 3; translate = [0, 0.5, 0]");
    let distance = 0.5 + 0.5 / 1.33;
    assert_scrap_is(&[POINT, &water], 400, 0.98 / (distance * distance), "under water");
}

#[test]
fn thick_glass_moves_the_shadows_of_a_sun() {
    let slab = object("box", "glass", "scale = [3, 0.25, 3]; translate = [0, 0.5, 0]");
    let bar = |x: f32| object("plane", "black", &format!("scale = [0.1, 1, 3]; translate = [{x}, 1, 0]"));
    assert_scrap_is(&[LOW_SUN, LAMP_AND_BLACK, &slab, &bar(-1.0)], 1200, 0.904, "behind the straight line");
    let shadow = render(&[&settings(16, 64, 16), SCRAP, MATERIALS, LOW_SUN, LAMP_AND_BLACK, &slab, &bar(-0.767)]);
    assert!(shadow.mean() < 0.02, "{}", shadow.mean());
}

#[test]
fn a_light_within_a_solid_is_absorbed_once_on_every_way() {
    let fog = "[materials.fog]; type = 'glass'; ior = 1; absorption = 0.5
        [[world.children]]; mesh = 'box'; material = 'fog'; scale = 5";
    let left = |distance: f32| (-0.5 * (distance + 0.01)).exp();
    let pane = object("box", "glass", "scale = [3, 0.001, 3]; translate = [0, 0.5, 0]");
    assert_scrap_is(&[POINT, fog, &pane], 16, left(1.0) * 0.96 / 1.04, "through a pane");
    assert_scrap_is(&[POINT, fog, &wall_mirror()], 200, left(1.0) + 0.35355 * left(1.414), "in a mirror");
}

#[test]
fn a_range_ends_a_caustic_too() {
    assert_scrap_is(&[POINT, "range = 1.2", &wall_mirror()], 64, 1.0 - 1.2f32.powi(-4), "the image is out of range");
}

#[test]
fn a_surface_that_is_half_there_shows_half_of_a_caustic() {
    for keys in ["opacity = 0.5", "transmission = 0.5; roughness = 0; thin = true; ior = 1"] {
        let scrap = SCRAP.replace("color = 0.1", &format!("type = 'pbr'; color = 0.1; specular = 0; {keys}"));
        let shot = render(&[&settings(16, 200, 16), &scrap, MATERIALS, LOW_SUN, &wall_mirror()]);
        assert_near(shot.mean(), 1.0, 0.03, keys);
    }
}

#[test]
fn no_photon_lights_a_sealed_room_beside_a_pool() {
    let camera = "[camera]; from = [0.6, 0.9, 0.9]; at = [0, 0, 0]";
    let room = object("box", "floor", "translate = [1, 0.5, 0]");
    let pool = object("plane", "water", "translate = [-1, 0.5, 0]");
    assert_eq!(render(&[&settings(32, 20, 4), camera, FLOOR, MATERIALS, LOW_SUN, &room, &pool]).mean(), 0.0);
}

/// A ball's caustic, which is also seen through the ball and in a mirror.
fn still_life(light: &str) -> String {
    let camera = "[camera]; from = [0, 2, 3]; at = [0, 0.2, 0]; fov = 35";
    let ball = object("sphere", "glass", "scale = 0.5; translate = [0, 0.6, 0]");
    let mirror = object("plane", "mirror", "rotate = [90, 0, 0]; translate = [0, 1, -0.8]");
    [camera, FLOOR, MATERIALS, &ball, &mirror, light].join("\n")
}

#[test]
fn photons_give_the_picture_that_path_tracing_takes_far_longer_for() {
    let lamp = "[materials.lamp]; color = 0; emission = 100
        [[world.children]]; mesh = 'plane'; material = 'lamp'; scale = 0.3; rotate = [180, 0, 0]; translate = [1, 4, 0]";
    let scene = still_life(lamp);
    let oracle = render(&[&settings(32, 4096, 8), "integrator = 'path'", &scene]);
    let guided = render(&[&settings(32, 256, 8), &scene]);
    assert_near(guided.mean(), oracle.mean(), 0.01, "the mean");
    for (found, expected) in guided.blocks().into_iter().zip(oracle.blocks()) {
        assert!((found - expected).abs() < 0.04 * expected + 0.002, "{found}, and not {expected}");
    }
}

#[test]
fn photons_are_the_same_however_the_work_is_done() {
    assert_same_bytes_always(&[&settings(24, 140, 8), &still_life(POINT.replace("0, 1, 0", "1, 3, 0").as_str())]);
}

#[test]
fn noise_that_photons_share_among_pixels_is_no_change_to_test() {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, &[&settings(32, 8, 8), &still_life(LOW_SUN)]);
    sandbox.run(&["test", "scene.toml", "--update"]);
    for seed in 1..=8 {
        write_scene(&sandbox, &[&settings(32, 8, 8), &format!("seed = {seed}"), &still_life(LOW_SUN)]);
        sandbox.run(&["test", "scene.toml"]);
    }
}
