//! Fog and smoke, against Beer and Lambert, furnaces, and integrals of single scattering.

use super::shot::*;
use crate::support::Sandbox;
use glam::{Vec3, vec3};
use std::f32::consts::PI;

const DENSITY: Vec3 = vec3(0.2, 0.5, 1.0);
/// Puts the middle of a grid at the origin, and keeps its side of 1.
const CENTRED: &str = "matrix = [1, 0, 0, -0.5, 0, 1, 0, -0.5, 0, 0, 1, -0.5, 0, 0, 0, 1]";
const EYE: Vec3 = vec3(0.0, 0.0, 3.0);

/// A Mitsuba grid that fills a cube. `voxel` gives the channels at the middle of each, from 0 to 1 along each axis.
pub fn vol<const N: usize>(side: u32, voxel: impl Fn(Vec3) -> [f32; N]) -> Vec<u8> {
    let mut bytes = b"VOL\x03".to_vec();
    bytes.extend([1, side, side, side, N as u32].map(u32::to_le_bytes).as_flattened());
    bytes.extend([0.0, 0.0, 0.0, 1.0, 1.0, 1.0].map(f32::to_le_bytes).as_flattened());
    for index in 0..side.pow(3) {
        let corner = glam::uvec3(index % side, index / side % side, index / side / side);
        bytes.extend(voxel((corner.as_vec3() + 0.5) / side as f32).map(f32::to_le_bytes).as_flattened());
    }
    bytes
}

fn with_grids() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("half.vol", vol(4, |_| [0.5]));
    sandbox.write("ramp.vol", vol(16, |place| [place.x * (1.0 + 2.0 * place.y)]));
    sandbox.write("tint.vol", vol(4, |_| [1.0, 0.5, 0.25]));
    sandbox
}

/// A medium in a box with no surface.
fn cloud(name: &str, medium: &str, keys: &str) -> String {
    made_of(name, &format!("type = 'invisible'; medium = {{ {medium} }}"), "box", keys)
}

/// A medium of [`DENSITY`] that only absorbs.
fn ink_in(mesh: &str, keys: &str) -> String {
    made_of("ink", &format!("type = 'invisible'; medium = {{ density = {DENSITY}, color = 0 }}"), mesh, keys)
}

/// What is left after a way through [`DENSITY`].
fn left(distance: f32) -> Vec3 {
    (-DENSITY * distance).exp()
}

/// A lamp at y = -2, seen straight down from a point.
fn lamp_from(eye: Vec3, parts: &[&str]) -> Vec3 {
    let camera = along_ray(eye, eye - Vec3::Y);
    let lamp = object("plane", "lamp", "scale = 3; translate = [0, -2, 0]");
    render_in(&with_grids(), &[&[&settings(16, 16, 8), &camera, LAMP_AND_BLACK, &lamp], parts].concat()).mean_color()
}

fn lamp_through(parts: &[&str]) -> Vec3 {
    lamp_from(Vec3::Y * 3.0, parts)
}

#[test]
fn a_medium_dims_each_colour_by_the_way_through_it() {
    assert_color(lamp_through(&[&ink_in("box", "")]), left(2.0), 0.02, "a box");
    assert_color(lamp_through(&[&ink_in("box", "scale = [2, 0.25, -1]")]), left(0.5), 0.02, "a scaled box");
    assert_color(lamp_from(Vec3::Y * 0.5, &[&ink_in("box", "")]), left(1.5), 0.02, "from inside");
    for (mesh, way) in [("sphere", 1.6), ("plane", 2.0)] {
        assert_color(lamp_from(vec3(0.6, 3.0, 0.0), &[&ink_in(mesh, "")]), left(way), 0.02, mesh);
    }
    let fog = format!("[fog]; density = {DENSITY}; color = 0");
    assert_color(lamp_from(Vec3::ZERO, &[&fog]), left(2.0), 0.02, "fog");
    let wine = made_of("wine", &format!("type = 'glass'; medium = {{ density = {DENSITY}, color = 0 }}"), "box", "");
    assert_color(lamp_through(&[&wine]), 0.96 * 0.96 * left(2.0), 0.02, "in glass");
}

#[test]
fn a_medium_fills_each_of_many_spheres() {
    let beads = "[meshes.beads]; shape = 'spheres'; radius = 0.25; points = [[0, 0, 0], [0, 1, 0]]";
    assert_color(lamp_through(&[beads, &ink_in("beads", "")]), left(1.0), 0.02, "two beads");
}

#[test]
fn the_smaller_solid_fills_what_two_share() {
    let outer = ink_in("box", "");
    let thin = |keys| cloud("thin", &format!("density = {}, color = 0", DENSITY / 2.0), keys);
    assert_color(lamp_through(&[&outer, &thin("scale = 0.5")]), left(1.5), 0.02, "nested");
    assert_color(lamp_through(&[&thin("scale = 0.5; translate = [0, 1, 0]"), &outer]), left(2.0), 0.02, "overlapping");
    let bubble = made_of("air", "type = 'glass'; ior = 1", "box", "scale = 0.5");
    assert_color(lamp_through(&[&outer, &bubble]), left(1.0), 0.02, "clear glass in a medium");
    let fog = format!("[fog]; density = {DENSITY}; color = 0");
    assert_color(lamp_from(Vec3::Y, &[&fog, &thin("scale = 0.5")]), left(2.5), 0.03, "in fog");
    assert_color(lamp_from(Vec3::ZERO, &[&outer, &thin("scale = 0.5")]), left(0.75), 0.02, "from inside both");
}

#[test]
fn a_grid_multiplies_the_density() {
    let smoke = |keys: &str| cloud("smoke", &format!("density = {DENSITY}, color = 0, {keys}"), "");
    assert_color(lamp_through(&[&smoke("density_grid = 'half.vol'")]), left(1.0), 0.03, "even");
    for x in [-0.5, 0.25] {
        // Along Y, the ramp's mean is twice its x.
        let found = lamp_from(vec3(x, 3.0, 0.3), &[&smoke("density_grid = 'ramp.vol'")]);
        assert_color(found, left(2.0 * (x + 1.0)), 0.06, "a ramp");
    }
    let placed = smoke(&format!("density_grid = 'half.vol', {CENTRED}"));
    assert_color(lamp_through(&[&placed]), left(0.5), 0.03, "placed by a matrix");
    let fog = format!("[fog]; density = {DENSITY}; color = 0; density_grid = 'half.vol'; {CENTRED}");
    assert_color(lamp_through(&[&fog]), left(0.5), 0.03, "in fog");
    assert_color(lamp_from(vec3(0.75, 3.0, 0.0), &[&placed]), Vec3::ONE, 1e-4, "beside the grid");
}

#[test]
fn a_medium_glows_by_its_length_less_what_it_hides() {
    let glow = |medium: &str| {
        let fire = cloud("fire", &format!("color = 0, emission = [3, 2, 1], {medium}"), "");
        let parts = [&settings(8, 256, 8), &from_above(1.0), "[environment]; color = 0", &fire];
        render_in(&with_grids(), &parts).mean_color()
    };
    let emission = vec3(3.0, 2.0, 1.0);
    let over = |way| emission * (1.0 - left(way)) / DENSITY;
    assert_color(glow("density = 0"), emission * 2.0, 0.02, "clear");
    assert_color(glow(&format!("density = {DENSITY}")), over(2.0), 0.02, "even");
    let grid = format!("density = {DENSITY}, density_grid = 'half.vol'");
    assert_color(glow(&grid), over(1.0), 0.03, "a grid");
    let tinted = glow(&format!("{grid}, emission_grid = 'tint.vol'"));
    assert_color(tinted, over(1.0) * vec3(1.0, 0.5, 0.25), 0.03, "a grid of emission");
}

#[test]
fn a_medium_that_absorbs_nothing_vanishes_in_a_furnace() {
    let sandbox = with_grids();
    let milk = "density = [0.5, 1, 2], anisotropy = 0.5";
    for medium in [
        cloud("milk", milk, ""),
        cloud("milk", &format!("{milk}, density_grid = 'ramp.vol'"), ""),
        made_of("milk", &format!("type = 'glass'; ior = 1.33; medium = {{ {milk} }}"), "sphere", ""),
        format!("[fog]; density = [0.1, 0.2, 0.4]; {}", made_of("white", "color = 1", "torus", "")),
    ] {
        for surroundings in [WHITE_SKY, WHITE_WALLS] {
            assert_vanishes(&sandbox, &[surroundings, &medium]);
        }
    }
}

#[test]
fn a_medium_casts_a_shadow_from_every_light() {
    let over_floor = |light: &str, medium: &str| {
        let parts = [&settings(16, 16, 1), &probe(0.0, 0.0), FLOOR, LAMP_AND_BLACK, light, medium];
        render_in(&with_grids(), &parts).mean_color()
    };
    let keys = "scale = 0.5; translate = [0, 1, 0]";
    let grid = cloud("smoke", &format!("density = {}, color = 0, density_grid = 'half.vol'", DENSITY * 2.0), keys);
    let bulb = "[materials.bulb]; color = 0; emission = 4e4; [[world.children]]; material = 'bulb'; scale = 0.01";
    for light in [
        "[[lights]]; type = 'sun'; direction = [0, -1, 0]; irradiance = 3.14159",
        "[[lights]]; type = 'point'; position = [0, 2, 0]; intensity = 12.5664",
        &format!("{bulb}; mesh = 'sphere'; translate = [0, 2, 0]"),
    ] {
        assert_color(over_floor(light, &ink_in("box", keys)), RHO * left(1.0), 0.02, light);
        assert_color(over_floor(light, &grid), RHO * left(1.0), 0.04, light);
    }
}

#[test]
fn fog_reaches_to_a_lamp_above_all_meshes() {
    let light = "[[lights]]; type = 'point'; position = [0, 2, 0]; intensity = 12.5664";
    let fog = format!("[fog]; density = {DENSITY}; color = 0");
    let shot = render(&[&settings(8, 64, 1), &probe(0.0, 0.0), FLOOR, light, &fog]);
    assert_color(shot.mean_color(), RHO * left(2.01), 0.02, "on the floor");
}

/// How light from one source arrives at a point of a medium.
struct Arrival {
    direction: Vec3,
    irradiance: f32,
    way_through_medium: f32,
}

/// The radiance that is scattered once towards [`EYE`], on the Z axis between two depths.
fn scattered_once([far, near]: [f32; 2], anisotropy: f32, arrival: impl Fn(Vec3) -> Arrival) -> Vec3 {
    let phase = |cosine: f32| {
        let squared = anisotropy * anisotropy;
        (1.0 - squared) / (4.0 * PI * (1.0 + squared - 2.0 * anisotropy * cosine).powf(1.5))
    };
    DENSITY.map(|density| {
        integral(far, near, |z| {
            let Arrival { direction, irradiance, way_through_medium } = arrival(Vec3::Z * z);
            density * phase(direction.z) * irradiance * (-density * (near - z + way_through_medium)).exp()
        })
    })
}

fn seen_along_z(parts: &[&str]) -> Vec3 {
    let view = [&settings(8, 256, 1), &along_ray(EYE, Vec3::ZERO), LAMP_AND_BLACK];
    render_in(&with_grids(), &[&view, parts].concat()).mean_color()
}

#[test]
fn fog_scatters_the_light_of_points_spots_and_lamps() {
    let position = vec3(0.0, 1.0, 1.0);
    let point = format!("[[lights]]; type = 'point'; position = {position}; intensity = 1");
    let cone = "'spot'; direction = [0, -1, 0]; inner = 0; outer = 60; falloff = 'squared'";
    let spot = point.replace("'point'", cone);
    let bulb =
        made_of("bulb", "color = 0; emission = 3183.1", "sphere", &format!("scale = 0.01; translate = {position}"));
    let room = object("box", "black", "scale = 4");
    for (light, anisotropy) in [(&point, 0.0), (&point, 0.6), (&spot, -0.4), (&bulb, 0.6)] {
        let expected = scattered_once([-4.0, EYE.z], anisotropy, |place| {
            let (direction, distance) = (place - position).normalize_and_length();
            let share = if *light == spot { (-2.0 * direction.y - 1.0).max(0.0).powi(2) } else { 1.0 };
            Arrival { direction, irradiance: share / (distance * distance), way_through_medium: distance }
        });
        let fog = format!("[fog]; density = {DENSITY}; color = 0.5; anisotropy = {anisotropy}");
        assert_color(seen_along_z(&[&fog, &room, light]), expected * 0.5, 0.03, light);
    }
}

#[test]
fn a_sunbeam_shows_in_the_colour_of_the_medium() {
    let direction = vec3(0.0, -0.8, 0.6);
    let sun = format!("[[lights]]; type = 'sun'; direction = {direction}; irradiance = 1");
    // It comes in by the top of the box, or by its back.
    let arrival =
        |place: Vec3| Arrival { direction, irradiance: 1.0, way_through_medium: ((place.z + 1.0) / 0.6).min(1.25) };
    let (white, tint) = (scattered_once([-1.0, 1.0], 0.5, arrival), vec3(1.0, 0.5, 0.25));
    for medium in [
        format!("density = {DENSITY}, color = {tint}"),
        format!("density = {DENSITY}, color_grid = 'tint.vol'"),
        format!("density = {}, density_grid = 'half.vol', color_grid = 'tint.vol'", DENSITY * 2.0),
    ] {
        let haze = cloud("haze", &format!("anisotropy = 0.5, {medium}"), "");
        assert_color(seen_along_z(&[&sun, &haze]), white * tint, 0.03, &medium);
    }

    // The fog's box reaches up to a roof, which shades all that is behind z = 0.75.
    let roof = object("plane", "black", "scale = 40; translate = [0, 1, -40]");
    let fog =
        format!("[fog]; density = {DENSITY}; anisotropy = 0.5; {}", object("plane", "black", "translate = [0, -1, 0]"));
    assert_color(seen_along_z(&[&sun, &fog, &roof]), scattered_once([0.75, EYE.z], 0.5, arrival), 0.03, "fog");
}

#[test]
fn light_reaches_a_medium_behind_glass() {
    // It is so dark that only single scattering counts, and so dense that nothing reaches the bottom.
    let albedo = 0.01;
    let material = format!("type = 'glass'; medium = {{ density = 10, color = {albedo} }}");
    let pool = made_of("pool", &material, "box", "scale = [2, 1, 2]; translate = [0, -1, 0]");
    let entering = PI * (1.0 - fresnel(0.5, 1.5));
    let refracted_cosine = (1.0 - 0.75 / 2.25f32).sqrt();
    let expected = entering * albedo / (4.0 * PI * (1.0 + refracted_cosine)) * 0.96 / 2.25;
    // Photons carry this light, and their noise is about 2% here.
    let far_point = "[[lights]]; type = 'point'; position = [-86.6025, 50, 0]; intensity = 62832";
    let far_lamp =
        made_of("bulb", "color = 0; emission = 80000", "sphere", "scale = 0.5; translate = [-86.6025, 50, 0]");
    for light in [SUN, far_point, &far_lamp] {
        assert_near(render(&[&settings(16, 64, 8), &from_above(1.0), light, &pool]).mean(), expected, 0.07, light);
    }
}

#[test]
fn fog_dims_a_caustic_as_much_as_the_sun() {
    let fog = "[fog]; density = 0.1; color = 0";
    let sun = "[[lights]]; type = 'sun'; direction = [1, -3, 0]; irradiance = 3";
    let mirror = "scale = 3; rotate = [0, 0, 90]; translate = [0.5, 2, 0]";
    let mirror = made_of("mirror", "type = 'metal'; color = 1", "plane", mirror);
    let parts = [&settings(16, 64, 8), "[camera]; from = [0, 20, 0.01]; at = [0, 0, 0]; fov = 1", fog, sun, FLOOR];
    let direct = render(&parts).mean();
    assert_near(render(&[&parts[..], &[&mirror]].concat()).mean(), 2.0 * direct, 0.08, "beside a mirror");
}

#[test]
fn coloured_glass_dims_what_its_medium_scatters() {
    let [apart, as_one] =
        ["absorption = 1; medium = { density = 1 }", "medium = { density = 2, color = 0.5 }"].map(|keys| {
            let block = made_of("juice", &format!("type = 'glass'; {keys}"), "box", "");
            render(&[&settings(8, 256, 64), &from_above(1.0), WHITE_SKY, &block]).mean()
        });
    assert_near(apart, as_one, 0.03, "absorption");
}

#[test]
fn a_lamp_behind_an_upright_sheet_sends_its_photons_through_the_medium() {
    let lamp = "[[lights]]; type = 'point'; position = [0, 1, 0]; intensity = 3";
    let mirror =
        made_of("mirror", "type = 'metal'; color = 1", "plane", "rotate = [0, 0, 90]; translate = [0.5, 1, 0]");
    let ink = "type = 'invisible'; medium = { density = 1, color = 0 }";
    let [behind_sheet, in_box] =
        [("plane", "scale = 9; rotate = [90, 0, 0]; translate = [0, 0, 2]"), ("box", "scale = 3")].map(
            |(mesh, keys)| {
                render(&[
                    &settings(16, 64, 2),
                    &from_above(0.2),
                    lamp,
                    FLOOR,
                    &mirror,
                    &made_of("ink", ink, mesh, keys),
                ])
            },
        );
    // The camera is 2 above the box.
    assert_near(behind_sheet.mean(), in_box.mean() * (-2.0_f32).exp(), 0.05, "behind a sheet");
}

/// A block in even light, seen head on, with the default number of bounces.
fn dense_block(surface: &str, medium: &str) -> f32 {
    let block = made_of("block", &format!("{surface}; medium = {{ {medium} }}"), "box", "");
    let film = "[render]; size = [16, 16]; samples = 24; filter = 'box'; integrator = 'path'";
    render_in(&Sandbox::new(), &[film, &from_above(0.5), WHITE_SKY, &block]).mean()
}

#[test]
fn a_thick_medium_looks_the_same_however_dense() {
    // One less the root of 0.2 times Chandrasekhar's H(1) for an albedo of 0.8.
    let expected = 1.0 - 0.2_f32.sqrt() * 1.5982;
    for density in ["1e2", "1e6", "1e12"] {
        let found = dense_block("type = 'invisible'", &format!("density = {density}, color = 0.8"));
        assert_near(found, expected, 0.03, density);
    }
    let in_glass = |density| dense_block("type = 'glass'", &format!("density = {density}, color = 0.8"));
    assert_near(in_glass(1e9), in_glass(1e2), 0.05, "in glass");
}

#[test]
fn a_thick_white_medium_gives_its_light_back() {
    assert_near(dense_block("type = 'invisible'", "density = 100"), 1.0, 0.03, "white");
    assert_near(dense_block("type = 'glass'", "density = 1000"), 1.0, 0.06, "in glass");
    // H(1) is 2.7559 for an albedo of 0.999.
    let expected = 1.0 - 0.001_f32.sqrt() * 2.7559;
    assert_near(dense_block("type = 'invisible'", "density = 1000, color = 0.999"), expected, 0.03, "nearly white");
}

#[test]
fn long_steps_make_no_light_in_a_thin_glow() {
    let glass = made_of("block", "type = 'glass'; ior = 2.4; medium = { density = 0.5, emission = 0.1 }", "box", "");
    let mean = |bounces: &str| {
        let film = format!("[render]; size = [8, 8]; samples = 64; integrator = 'path'; {bounces}");
        render_in(&Sandbox::new(), &[&film, &from_above(1.9), "[environment]; color = 0", &glass]).mean()
    };
    assert_near(mean(""), mean("bounces = 1000"), 0.03, "by default");
}

#[test]
fn a_dense_film_far_from_the_origin_stays_opaque() {
    let mean = |x: f32| {
        let place = |x: f32| format!("scale = [1, 0.0025, 1]; translate = [{x}, 0, 0]");
        let films = [cloud("film", "density = 2000, color = 0.5", &place(x)), object("box", "film", &place(-x))];
        let camera = along_ray(vec3(x, 3.0, 0.0), vec3(x, 0.0, 0.0));
        render_in(&Sandbox::new(), &[&settings(16, 32, 100), &camera, WHITE_SKY, &films[0], &films[1]]).mean()
    };
    assert_near(mean(300.0), mean(3.0), 0.15, "far out");
}
