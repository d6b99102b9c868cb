//! The warning for a picture that no light reaches.

use crate::render::shot::*;
use crate::support::{Sandbox, repository};

const NO_SKY: &str = "[environment]; color = 0";

#[test]
fn a_black_picture_names_its_cause() {
    let sandbox = Sandbox::new();
    let dome = "[nodes.dome]; mesh = 'sphere'; scale = 9; [[world.children]]; children = ['dome']";
    let skylight = object("plane", "lamp", "translate = [0, 6, 0]; scale = 9");
    let roof = object("plane", "floor", "translate = [-10.4, 6, 0]; scale = 3");
    let cases: [(u32, &[&str], &str); 7] = [
        (8, &[FLOOR, NO_SKY], "has no light"),
        (8, &[SUN, &object("box", "lamp", "translate = [0, 9, 0]")], "looks at nothing"),
        (0, &[FLOOR, WHITE_SKY], "--bounces 1"),
        (8, &[FLOOR, &skylight], "emits_both_ways"),
        (8, &[&object("plane", "black", ""), WHITE_SKY], "sees is black"),
        (8, &[FLOOR, WHITE_SKY, SUN, dome], "shut in by `dome`"),
        (1, &[FLOOR, SUN, &roof], "in shadow"),
    ];
    for (bounces, parts, cause) in cases {
        write_scene(&sandbox, &[&settings(8, 2, bounces), &from_above(1.0), LAMP_AND_BLACK, &parts.join("\n")]);
        sandbox.run(&["render", "scene.toml", "-q"]).says(&["warning: scene.toml: no light reaches", cause]);
    }
    sandbox.run(&["render", "scene.toml", "--shard", "0/1", "-o", "0.part"]);
    sandbox.run(&["merge", "0.part", "-o", "merged.png"]).says(&["warning: no light reaches"]);
}

#[test]
fn a_backdrop_alone_is_warned_of_if_the_scene_hides_what_is_there() {
    let sandbox = Sandbox::new();
    let card = object("plane", "card", "rotate = [180, 0, 0]");
    let render = |camera: &str, material: &str| {
        let parts = [&settings(8, 2, 2), "background = 0.5", &from_above(1.0), camera, "[materials.card]", material];
        write_scene(&sandbox, &[&parts.join("\n"), WHITE_SKY, &card]);
        sandbox.run(&["render", "scene.toml", "-q"])
    };
    render("", "single_sided = true").says(&["only the backdrop", "single-sided"]);
    render("far = 2", "").says(&["only the backdrop", "clipping"]);
    assert_eq!(render("far = 9", "").stderr, "");
}

#[test]
fn a_black_model_before_a_backdrop_is_warned_of_and_a_lit_one_is_not() {
    let sandbox = Sandbox::new();
    let teapot = repository("assets/teapot.obj");
    let render =
        |flags: &[&str]| sandbox.run(&[&["render", &teapot, "--size", "24x18", "--spp", "2", "-q"], flags].concat());
    render(&["--bounces", "0"]).says(&["`bounces`"]);
    render(&["--environment", "black"]).says(&["has no light"]);
    assert_eq!(render(&[]).stderr, "");
    assert_eq!(render(&["--environment", "1e-9", "--background", "black"]).stderr, "");
}
