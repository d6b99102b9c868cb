//! Random walks under a surface.

use super::shot::*;
use crate::support::Sandbox;
use glam::vec3;

fn wax(keys: &str, mesh: &str, placement: &str) -> String {
    made_of("wax", &format!("type = 'subsurface'; {keys}"), mesh, placement)
}

#[test]
fn a_thick_piece_in_even_light_has_its_colour() {
    let color = vec3(0.8, 0.5, 0.2);
    for keys in ["ior = 1; distance = 0.002", "ior = 1; distance = [0.004, 0.002, 0.001]", "distance = 0.002"] {
        let piece = wax(&format!("color = {color}; {keys}"), "sphere", "");
        // This square is the disc of the sphere but for its rim, so the surface is seen at all angles.
        let found = render(&[&settings(8, 128, 8), &from_above(1.4), WHITE_SKY, &piece]).mean_color();
        assert!(found.abs_diff_eq(color, 0.03), "{keys}: {found}");
    }
}

#[test]
fn a_white_piece_vanishes_in_a_furnace() {
    for (mesh, keys, surroundings) in [
        ("sphere", "ior = 1; distance = 0.3", WHITE_SKY),
        ("box", "distance = [0.8, 0.5, 0.3]", WHITE_SKY),
        ("torus", "roughness = 0; distance = 0.2", WHITE_WALLS),
        // Walks leave these through their holes, and around their edges.
        ("box", "ior = 1; distance = 0.3; opacity = 0.5", WHITE_SKY),
        ("plane", "ior = 1; distance = 0.3", WHITE_SKY),
    ] {
        assert_vanishes(&Sandbox::new(), &[surroundings, &wax(&format!("color = 1; {keys}"), mesh, "")]);
    }
}

#[test]
fn a_thin_slab_lets_light_through() {
    let sun = "[[lights]]; type = 'sun'; direction = [0, 1, 0]; irradiance = 3.14159";
    // What a slab that scatters evenly and absorbs nothing passes of diffuse light, at optical depths of 1 and 2.
    for (distance, transmittance) in [(0.1, 0.5534), (0.05, 0.3901)] {
        let slab = wax(&format!("color = 1; ior = 1; distance = {distance}"), "box", "scale = [5, 0.05, 5]");
        let found = render(&[&settings(8, 128, 8), &from_above(1.0), sun, &slab]).mean();
        assert_near(found, transmittance, 0.04, &slab);
    }
}

#[test]
fn a_white_piece_loses_no_light_to_what_it_touches() {
    let slab = wax("color = 1; distance = 0.1", "box", "scale = [1, 0.1, 1]");
    let white = |keys: &str| made_of("white", "color = 1", "plane", &format!("scale = 3; {keys}"));
    let twin = object("box", "wax", "scale = [1, 0.1, 1]; translate = [0, -0.2, 0]");
    for other in [white("translate = [0, -0.1, 0]"), white("translate = [0, -0.05, 0]"), twin] {
        assert_vanishes(&Sandbox::new(), &[WHITE_SKY, &slab, &other]);
    }
}

#[test]
fn a_walk_leaves_the_mist_that_it_has_come_from() {
    let piece = wax("color = 1; distance = 5; ior = 1", "box", "");
    let mist = "type = 'invisible'; medium = { density = 0.3, color = 0 }";
    let mist = made_of("mist", mist, "box", "scale = [1.1, 0.55, 1.1]; translate = [0, 0.55, 0]");
    // Mist that was never left would reach as far as the scene does.
    let [near, far] = [3, 100].map(|depth| {
        let speck = object("box", "wax", &format!("scale = 0.01; translate = [0, -{depth}, 0]"));
        render(&[&settings(8, 128, 64), &from_above(1.0), WHITE_SKY, &piece, &mist, &speck]).mean()
    });
    assert_near(far, near, 0.01, "in a larger scene");
}

#[test]
fn an_open_sheet_is_matte_and_has_its_colour() {
    let color = vec3(1.0, 0.9, 0.4);
    for distance in [0.01, 10.0] {
        let sheet = wax(&format!("color = {color}; ior = 1; distance = {distance}"), "plane", "rotate = [20, 30, 0]");
        let found = render(&[&settings(8, 64, 8), &from_above(1.0), WHITE_SKY, &sheet]).mean_color();
        assert!(found.abs_diff_eq(color, 0.02), "{distance}: {found}");
    }
}
