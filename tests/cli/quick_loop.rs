//! The everyday use of `render`: its outputs, its refusals, several scenes, turntables, `--watch` and `--pixel`.

use crate::long_renders::{picture, render, sandbox};
use crate::support::Sandbox;
use image::codecs::png::PngDecoder;
use image::{AnimationDecoder, ColorType, DynamicImage, GenericImageView};
use raywright::formats::decode_image;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";

fn image(sandbox: &Sandbox, name: &str) -> DynamicImage {
    decode_image(&sandbox.path(name)).unwrap()
}

fn names(sandbox: &Sandbox) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path("")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Writes `NAME.obj`, whose texture is a 2x2 image.
fn textured_model(sandbox: &Sandbox, name: &str, texture: &str) {
    sandbox.write(&format!("{name}.obj"), format!("mtllib {name}.mtl\nusemtl m\n{TRIANGLE}"));
    sandbox.write(&format!("{name}.mtl"), format!("newmtl m\nmap_Kd {texture}\n"));
    image::RgbImage::new(2, 2).save(sandbox.path(texture)).unwrap();
}

#[test]
fn a_render_writes_its_picture_its_figures_and_one_clean_line() {
    let sandbox = sandbox();
    let output = sandbox.run(&render("--stats stats.json"));
    output.says(&["Wrote s.png: 37x21, 8 samples per pixel", "Mrays/s"]);
    assert!(output.stdout.is_empty() && output.stderr.lines().count() == 1 && !output.stderr.contains(['\x1b', '\r']));
    assert_eq!(names(&sandbox), ["s.png", "s.toml", "stats.json"]);
    let stats: serde_json::Value = serde_json::from_slice(&sandbox.read("stats.json")).unwrap();
    assert_eq!(stats["samples"], 37 * 21 * 8);
    assert!(["load", "build", "render", "total"].iter().all(|stage| stats["seconds"][stage].as_f64().unwrap() > 0.0));
    assert!(stats["peak_memory_bytes"].as_u64() > Some(1 << 20) || !cfg!(target_os = "linux"));
    let quiet = sandbox.run(&render("--quiet --preview"));
    assert!(quiet.stdout.is_empty() && quiet.stderr.is_empty());
}

#[test]
fn bad_flags_and_outputs_are_refused_before_the_scene_is_read() {
    let sandbox = Sandbox::new();
    for (flags, reason) in [
        ("--size 0x5", "at least 1 by 1"),
        ("--size 70000x5", "limit"),
        ("--size 12", "WIDTHxHEIGHT"),
        ("--samples 0", "at least 1"),
        ("--size 8x8 --crop 4,4,5,1", "does not lie within"),
        ("--exposure nan", "expected a number"),
        ("--time-limit 0", "above 0"),
        ("--background blurple", "transparent"),
        ("--shard 2/2", "I from 0"),
        ("--shard 0/2 -o a -o b", "one -o"),
        ("--checkpoint-every 5", "--checkpoint"),
        ("--layers", "EXR"),
        ("-o s.bmp", "unknown picture format"),
        ("-o nowhere/s.png", "does not exist"),
        ("--checkpoint nowhere/c", "does not exist"),
        ("--stats nowhere/s.json", "does not exist"),
        ("-o a.png --checkpoint ./a.png", "written twice"),
        ("other.toml -o a.png", "{name}"),
        ("--pixel 1,1 --time-limit 3", "cannot be used with"),
    ] {
        sandbox.expect(2, &render(flags)).says(&[reason]);
    }
    assert!(names(&sandbox).is_empty());
}

#[test]
fn no_picture_goes_over_a_file_that_is_read() {
    let sandbox = Sandbox::new();
    let small = ["render", "--size", "8x8", "--samples", "1"];
    textured_model(&sandbox, "wall", "wall.png");
    sandbox.run(&[&small[..], &["wall.obj"]].concat()).says(&["wall-render.png"]);
    sandbox.expect(2, &[&small[..], &["wall.obj", "-o", "./wall.png"]].concat()).says(&["input"]);
    sandbox.expect(2, &[&small[..], &["wall.obj", "--stats", "wall.mtl"]].concat()).says(&["input"]);
    textured_model(&sandbox, "house", "brick.png");
    sandbox.write("brick.obj", TRIANGLE).run(&[&small[..], &["brick.obj", "house.obj"]].concat());
    let widths = ["wall.png", "brick.png", "brick-render.png", "house.png"].map(|name| image(&sandbox, name).width());
    assert_eq!(widths, [2, 2, 8, 8]);
}

#[test]
fn several_models_give_a_picture_each_past_any_that_fail() {
    let sandbox = Sandbox::new();
    sandbox.write("a/m.obj", TRIANGLE).write("bad.obj", "f 1 2 3\n").write("b/m.obj", TRIANGLE);
    let call = ["render", "a/m.obj", "bad.obj", "b/m.obj", "--size", "8x8"];
    sandbox.expect(2, &call).says(&["bad.obj:1", "1 of 3 scenes failed"]);
    sandbox.expect(2, &[&call[..], &["-o", "a/{name}.jpg"]].concat());
    assert_eq!(names(&sandbox), ["a", "b", "bad.obj", "m-2.png", "m.png"]);
    assert!(sandbox.path("a/m.jpg").exists() && sandbox.path("a/m-2.jpg").exists());
}

#[test]
fn flags_do_what_the_scene_keys_do() {
    let sandbox = sandbox();
    let plain = picture(&sandbox, "");
    for (key, value) in [("seed", "5"), ("bounces", "1"), ("filter", "box"), ("clamp", "0.01"), ("exposure", "-1")] {
        let flagged = picture(&sandbox, &format!("--{key} {value}"));
        assert!(flagged != plain && flagged == picture(&sandbox, &format!("-D render.{key}={value}")), "{key}");
    }
    sandbox.run(&render("--quick -D render.size=[4800,40] -D render.samples=999")).says(&["480x4, 8 samples"]);
}

#[test]
fn a_transparent_background_gives_alpha_and_layers_name_what_is_seen() {
    let sandbox = sandbox();
    sandbox.run(&render("--background transparent --bit-depth 16 --layers -o s.png -o s.exr"));
    let png = image(&sandbox, "s.png");
    assert_eq!((png.color(), png.get_pixel(0, 0)[3], png.get_pixel(18, 10)[3]), (ColorType::Rgba16, 0, 255));

    let exr = exr::prelude::read_first_flat_layer_from_file(sandbox.path("s.exr")).unwrap().layer_data.channel_data;
    let at = |name: &str, x: usize, y: usize| {
        let channel = exr.list.iter().find(|channel| channel.name == *name).unwrap();
        channel.sample_data.value_by_flat_index(y * 37 + x).to_f32()
    };
    // The corner sees nothing, the middle the front of the box, and the bottom the floor.
    assert_eq!([at("A", 0, 0), at("object.id", 0, 0), at("depth.Z", 0, 0)], [0.0, 0.0, f32::INFINITY]);
    assert!(
        at("normal.Z", 18, 10) > 0.99 && at("normal.Y", 18, 19) > 0.99 && (6.0..6.3).contains(&at("depth.Z", 18, 10))
    );
    assert!((at("albedo.R", 18, 19) - 0.8).abs() < 1e-3);
    assert!(["object.id", "material.id"].iter().all(|id| at(id, 18, 10) != at(id, 18, 19)));
}

#[test]
fn a_turntable_gives_numbered_frames_and_an_animation_of_the_same_pixels() {
    let sandbox = sandbox();
    sandbox.run(&render("--turntable 2 -o spin.png -o f##.png -o g.exr"));
    assert_eq!(names(&sandbox), ["f00.png", "f01.png", "g-0000.exr", "g-0001.exr", "s.toml", "spin.png"]);
    assert!(sandbox.read("g-0000.exr") == picture(&sandbox, ""));
    sandbox.run(&render("-D camera.from=[0,2,-7]"));
    let behind = image(&sandbox, "s.png").into_rgb8().into_raw();
    let second = image(&sandbox, "f01.png").into_rgb8().into_raw();
    assert!(behind.iter().zip(&second).filter(|(a, b)| a.abs_diff(**b) > 1).count() < 20);

    let animation = PngDecoder::new(std::io::Cursor::new(sandbox.read("spin.png"))).unwrap().apng().unwrap();
    let frames: Vec<_> = animation.into_frames().map(|frame| frame.unwrap().into_buffer()).collect();
    assert!(frames == ["f00.png", "f01.png"].map(|name| image(&sandbox, name).into_rgba8()));
}

#[cfg(unix)]
#[test]
fn a_turntable_that_is_stopped_again_and_again_gives_the_same_animation() {
    let sandbox = sandbox();
    sandbox.run(&render("--turntable 3 --samples 2 -o single.png"));
    let mut said = sandbox.run(&render("--turntable 3 --samples 2 --time-limit 0.000001")).stderr;
    assert!(said.contains("Stopped"));
    while said.contains("Stopped") {
        said = crate::long_renders::go_on(&sandbox, &said);
    }
    assert!(sandbox.read("s.png") == sandbox.read("single.png"));
    assert_eq!(names(&sandbox), ["s.png", "s.png.checkpoint", "s.toml", "single.png"]);
}

#[cfg(unix)]
#[test]
fn watch_renders_each_change_and_survives_a_half_saved_file() {
    use crate::long_renders::{send, wait_until};
    let sandbox = Sandbox::new();
    let scene = |width: u32| format!("render = {{ size = [{width}, 8], samples = 1 }}\nworld.mesh = 'm.obj'");
    sandbox.write("s.toml", scene(8)).write("m.obj", TRIANGLE);
    let log = std::fs::File::create(sandbox.path("log")).unwrap();
    let mut child = sandbox.command(&render("--watch")).stderr(log).spawn().unwrap();
    let wait_for = |words: &str| wait_until(|| String::from_utf8_lossy(&sandbox.read("log")).contains(words));
    wait_for("8x8");
    let first = sandbox.read("s.png");
    sandbox.write("s.toml", &scene(9)[..20]);
    wait_for("error: s.toml:1");
    assert!(sandbox.read("s.png") == first);
    sandbox.write("s.toml", scene(9));
    wait_for("9x8");
    let second = sandbox.read("s.png");
    sandbox.write("m.obj", TRIANGLE.replace("v 1 0 0", "v 0.2 0 0"));
    wait_until(|| sandbox.read("s.png") != second);
    send("INT", &child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn pixel_prints_the_paths_behind_a_pixel_of_the_picture() {
    let sandbox = sandbox();
    let printed = sandbox.run(&render("--pixel 18,10 --samples 8")).stdout;
    assert!(printed.contains("sample 7") && printed.contains("mesh box, material gold"), "{printed}");
    assert_eq!(names(&sandbox), ["s.toml"]);
    picture(&sandbox, "");
    let [r, g, b] = image(&sandbox, "picture.exr").into_rgb32f()[(18, 10)].0;
    assert!(printed.starts_with(&format!("pixel 18,10: radiance ({r:.4}, {g:.4}, {b:.4})")), "{printed}");
    sandbox.expect(2, &render("--pixel 37,0")).says(&["outside the 37x21 picture"]);
}

#[test]
fn a_heatmap_counts_the_triangles_that_are_tested() {
    let sandbox = sandbox();
    // The floor has 2 triangles and the box 12, and they are tested four at a time.
    sandbox.run(&render("--heatmap tests --accel none --heatmap-top 20")).says(&["at most 16"]);
    assert_eq!(image(&sandbox, "s.png").width(), 37);
}
