//! Light that has to be learned, against plain path tracing.

use super::shot::*;

/// Two rooms, with a wall at `x = 0` that ends `gap` short of the far side. The camera is in that towards +X.
fn two_rooms(gap: f32) -> String {
    let camera = "[camera]; from = [1.8, 0, 0.8]; at = [0.7, -0.3, -1]; fov = 50";
    let rooms = object("box", "wall", "scale = [2, 1, 1]");
    let wall = object("box", "wall", &format!("scale = [0.02, 1.1, 1]; translate = [0, 0, {gap}]"));
    [camera, "[materials.wall]; color = 0.6", &rooms, &wall].join("\n")
}

fn light_through_a_gap() -> String {
    let lamp = object("plane", "lamp", "scale = 0.3; rotate = [180, 0, 0]; translate = [-1, 0.99, 0.5]");
    [&two_rooms(0.06), "[materials.lamp]; color = 0; emission = 300", &lamp].join("\n")
}

fn lamps_behind_a_wall() -> String {
    let point = |x: f32, z: f32, intensity: f32| {
        format!("[[lights]]; type = 'point'; position = [{x}, 0.3, {z}]; intensity = {intensity}\n")
    };
    let hidden: String = (0..20).map(|index| point(-0.3, 0.08 * index as f32 - 0.8, 5.0)).collect();
    let lamp = object("plane", "lamp", "scale = 0.3; rotate = [180, 0, 0]; translate = [1, 0.99, 0]");
    [&two_rooms(0.0), &hidden, &point(1.0, 0.5, 1.0), "[materials.lamp]; color = 0; emission = 5", &lamp].join("\n")
}

/// Holds the picture against plain path tracing, and returns how many times less relative variance it has.
#[track_caller]
fn gain_over_path_tracing(scene: &str) -> f32 {
    let shot = |keys: &str, samples| render(&[&settings(32, samples, 4), keys, scene]);
    let oracle = shot("integrator = 'path'; seed = 2", 4096);
    let guided = shot("", 512);
    assert_near(guided.mean(), oracle.mean(), 0.015, "the mean");
    for (found, expected) in guided.blocks().into_iter().zip(oracle.blocks()) {
        // In dark blocks, two seeds of the oracle differ by up to 9%.
        assert_near(found, expected, 0.15, "a block");
    }
    let variance = |a: &Shot, b: &Shot| -> f32 {
        let pixels = a.pixels.iter().zip(&b.pixels).zip(&oracle.pixels);
        pixels.map(|((a, b), right)| ((a.x - b.x) / (right.x + 1e-3)).powi(2)).sum()
    };
    let plain = [0, 1].map(|seed| shot(&format!("integrator = 'path'; seed = {seed}"), 512));
    variance(&plain[0], &plain[1]) / variance(&guided, &shot("seed = 1", 512))
}

#[test]
fn the_guide_finds_a_gap() {
    let gain = gain_over_path_tracing(&light_through_a_gap());
    assert!(gain > 8.0, "{gain}");
}

#[test]
fn lamps_behind_a_wall_are_seldom_sampled() {
    let gain = gain_over_path_tracing(&lamps_behind_a_wall());
    assert!(gain > 3.0, "{gain}");
}

#[test]
fn what_is_learned_is_the_same_however_the_work_is_done() {
    for scene in [light_through_a_gap(), lamps_behind_a_wall()] {
        assert_same_bytes_always(&[&settings(24, 140, 4), &scene]);
    }
}
