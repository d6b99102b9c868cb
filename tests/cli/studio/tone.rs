//! The default tone curve.

use crate::render::shot::*;
use crate::support::{Sandbox, repository};

#[test]
fn a_surface_under_unit_light_shows_its_own_colour() {
    let sandbox = Sandbox::new();
    for codes in [[0x30_u8; 3], [0x08; 3], [0x10, 0x20, 0x40], [0xc0, 0x40, 0x30], [0xe7; 3]] {
        let [red, green, blue] = codes;
        let paint = format!("[materials.paint]; color = '#{red:02x}{green:02x}{blue:02x}'");
        let card = object("plane", "paint", "");
        write_scene(&sandbox, &[&settings(1, 16, 8), &from_above(1.0), WHITE_SKY, &paint, &card]);
        sandbox.run(&["render", "scene.toml", "-o", "card.png"]);
        assert_eq!(image::open(sandbox.path("card.png")).unwrap().into_rgb8().get_pixel(0, 0).0, codes);
    }
}

#[test]
fn a_checkpoint_of_release_0_1_keeps_the_curve_of_that_release() {
    let sandbox = Sandbox::new();
    let checkpoint = repository("tests/data/release-0.1/whole.checkpoint");
    sandbox.run(&["merge", &checkpoint, "-o", "stored.png"]);
    sandbox.run(&["merge", &checkpoint, "--tone", "neutral", "-o", "neutral.png"]);
    assert!(sandbox.read("stored.png") == sandbox.read("neutral.png"));
}
