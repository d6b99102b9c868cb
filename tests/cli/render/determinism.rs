//! One scene and one seed give one picture, however the work is done.

use super::light_sources::PROFILE;
use super::media::vol;
use super::shot::*;
use crate::support::{Sandbox, repository};
use clap::ValueEnum;
use raywright::accel::Structure;
use raywright::formats::{LoadOptions, load};
use raywright::math::Isa;
use raywright::render::{Channels, Progress};
use std::ops::ControlFlow;

/// A scene with every kind of material, light and node.
fn everything() -> String {
    repository("tests/data/release-0.1/everything.toml")
}

fn names<T: ValueEnum>() -> Vec<String> {
    T::value_variants().iter().map(|value| value.to_possible_value().unwrap().get_name().to_owned()).collect()
}

#[track_caller]
fn assert_same_bytes_with_every_flag(sandbox: &Sandbox, scene: &str) {
    sandbox.run(&["render", scene, "--size", "29x19", "-o", "shot.exr"]);
    assert!(Shot::read(sandbox, "shot.exr").mean() > 0.05);
    let threads = ["1", "7"].map(String::from).into();
    for (flag, values) in [("--threads", threads), ("--simd", names::<Isa>()), ("--accel", names::<Structure>())] {
        for value in values {
            sandbox.run(&["render", scene, "--size", "29x19", "-o", "other.exr", flag, &value]);
            assert!(sandbox.read("other.exr") == sandbox.read("shot.exr"), "{flag} {value}");
        }
    }
}

#[test]
fn threads_instruction_sets_and_structures_give_the_same_bytes() {
    assert_same_bytes_with_every_flag(&Sandbox::new(), &everything());
}

#[test]
fn layers_patterns_media_curves_and_motion_give_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", include_str!("busy.toml")).write("lamp.ies", PROFILE);
    sandbox
        .write("smoke.vol", vol(12, |place| [4.0 * place.x * place.y]))
        .write("tint.vol", vol(3, |place| place.to_array()));
    assert_same_bytes_with_every_flag(&sandbox, "scene.toml");
}

#[test]
fn samples_may_be_added_in_any_steps_and_interrupted() {
    let mut scene = load(everything().as_ref(), &LoadOptions::default()).unwrap().scene;
    scene.settings.samples = 40;
    with_renderer(&scene, |renderer| {
        let channels = Channels { alpha: true, variance: true, layers: true, exact_layers: true, backdrop: None };
        let (whole, go_on) = (renderer.render(channels), |_: Progress| ControlFlow::Continue(()));

        let mut film = renderer.film(channels);
        for goal in [1, 2, 5, 3, 38, 40] {
            let _ = renderer.add_samples(&mut film, |_| goal, go_on);
        }
        assert!(film == whole, "in steps");

        let mut film = renderer.film(channels);
        let _ = renderer.add_samples(&mut film, |tile| (tile.corner.x + 3 * tile.corner.y) % 11, go_on);
        while renderer.add_samples(&mut film, |_| 40, |_| ControlFlow::Break(())).is_break() {}
        assert!(film == whole, "unevenly, and interrupted");
    });
}

#[test]
fn other_seeds_and_other_pixels_have_independent_noise() {
    // Half of the sky is hidden, so each pixel's one sample is the toss of a coin.
    let wall = object("plane", "black", "scale = 1000; rotate = [0, 0, 90]; translate = [0.01, 0, 0]");
    let tosses = [0, 1, 2, 1u64 << 32].map(|seed| {
        let seed = format!("seed = {seed}");
        let shot = render(&[&settings(64, 1, 1), &seed, &probe(0.0, 0.0), FLOOR, WHITE_SKY, LAMP_AND_BLACK, &wall]);
        shot.pixels.iter().map(|pixel| if pixel.x > 0.0 { 1.0 } else { -1.0 }).collect::<Vec<f32>>()
    });
    for (a, b) in (0..4).flat_map(|a| (0..4).map(move |b| (a, b))) {
        for shift in [0, 1, 64].into_iter().filter(|&shift| a != b || shift > 0) {
            let agreement: f32 = tosses[a].iter().zip(&tosses[b][shift..]).map(|(a, b)| a * b).sum();
            assert!(agreement.abs() < 4.0 * 64.0, "seeds {a} and {b}, {shift} pixels apart: {agreement}");
        }
    }
}
