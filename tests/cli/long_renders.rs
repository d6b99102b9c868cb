//! Checkpoints, signals, shards and adaptive sampling: every way of splitting a render gives the same bytes.

use crate::support::{Sandbox, repository};
use raywright::formats::decode_image;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

/// Its size is no multiple of a tile's.
const SCENE: &str = r#"
[render]
size = [37, 21]
samples = 8
[camera]
from = [0, 2, 7]
at = [0, 0.5, 0]
[environment]
color = 0.3
[[lights]]
type = "point"
position = [3, 4, 2]
intensity = 40
[materials.gold]
type = "metal"
color = [1, 0.77, 0.34]
roughness = 0.3
[world]
children = [{ mesh = "plane", scale = 4 }, { mesh = "box", material = "gold", translate = [0, 1, 0] }]
"#;
const ENDLESS: &str = "1000000000";

pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", SCENE);
    sandbox
}

/// The words of `render s.toml` and some flags.
pub fn render(flags: &str) -> Vec<&str> {
    ["render", "s.toml"].into_iter().chain(flags.split_whitespace()).collect()
}

/// The EXR file that `render s.toml` gives with some flags.
pub fn picture(sandbox: &Sandbox, flags: &str) -> Vec<u8> {
    sandbox.run(&render(&format!("{flags} -o picture.exr")));
    sandbox.read("picture.exr")
}

pub fn wait_until(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[cfg(unix)]
pub fn send(signal: &str, child: &Child) {
    let command = format!("kill -{signal} {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &command]).status().unwrap().success());
}

/// Runs the command that a stopped render has printed, through a shell.
#[cfg(unix)]
pub fn go_on(sandbox: &Sandbox, stderr: &str) -> String {
    let command = stderr.lines().skip_while(|line| !line.ends_with("To go on:")).nth(1).expect(stderr);
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", command]).current_dir(sandbox.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// Goes on from a checkpoint of an endless render, for a little past what it holds.
fn assert_goes_on_like_a_single_run(sandbox: &Sandbox, checkpoint: &str) {
    let probe = sandbox.command(&render(&format!("--samples 1 --checkpoint {checkpoint}"))).output().unwrap();
    let refusal = String::from_utf8(probe.stderr).unwrap();
    let held = refusal.split_once("already has ").map_or("1", |(_, rest)| rest.split(' ').next().unwrap());
    let samples = format!("--samples {}", held.parse::<u32>().unwrap() + 3);
    assert!(picture(sandbox, &format!("{samples} --checkpoint {checkpoint}")) == picture(sandbox, &samples));
}

#[test]
fn added_samples_give_the_bytes_of_a_single_run_on_any_structure() {
    let sandbox = sandbox();
    picture(&sandbox, "--checkpoint c --samples 5 --layers --accel none --simd baseline --threads 1 --exposure 2");
    sandbox.write("s.toml", SCENE.replace("samples = 8", "samples = 70 # more"));
    assert!(picture(&sandbox, "--checkpoint c --layers") == picture(&sandbox, "--layers"));
    assert!(picture(&sandbox, "--checkpoint c --stats stats.json") == picture(&sandbox, ""));
    assert!(String::from_utf8(sandbox.read("stats.json")).unwrap().contains("\"rays\": 0"));
}

#[cfg(unix)]
#[test]
fn a_render_goes_on_after_any_signal() {
    for (signal, code) in [("INT", Some(130)), ("TERM", Some(143)), ("KILL", None)] {
        let sandbox = sandbox();
        let flags = format!("--samples {ENDLESS} --checkpoint c --checkpoint-every 0.02");
        let child = sandbox.command(&render(&flags)).stderr(Stdio::piped()).spawn().unwrap();
        wait_until(|| sandbox.path("s.png").exists());
        send(signal, &child);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), code);
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("To go on"), code.is_some());
        assert_eq!(decode_image(&sandbox.path("s.png")).unwrap().width(), 37);
        assert_goes_on_like_a_single_run(&sandbox, "c");
    }
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_a_checkpoint_unasked_and_overwrites_no_other_file() {
    let sandbox = sandbox();
    sandbox.write("s.png.checkpoint", "mine");
    // A signal that comes before the first sample has nothing to save.
    let mut delay = Duration::from_millis(25);
    wait_until(|| {
        let mut child =
            sandbox.command(&render(&format!("--samples {ENDLESS}"))).stderr(Stdio::null()).spawn().unwrap();
        delay *= 2;
        std::thread::sleep(delay);
        send("TERM", &child);
        child.wait().unwrap().code() == Some(143) && sandbox.path("s.png").exists()
    });
    assert_eq!(sandbox.read("s.png.checkpoint"), b"mine");
    assert_goes_on_like_a_single_run(&sandbox, "s.png-2.checkpoint");
}

#[cfg(unix)]
#[test]
fn a_time_limit_prints_a_command_that_survives_the_shell() {
    let sandbox = sandbox();
    let name = "-it's a \"$(name)\"; #.png";
    let output = format!("--output={name}");
    let flags =
        ["--samples", ENDLESS, "--time-limit", "0.02", "--exposure", "-1", "-D", "camera.up=[0, 1, 0.1]", &output];
    let stopped = sandbox.run(&[&render("")[..], &flags].concat());
    let before = sandbox.read(&format!("{name}.checkpoint"));
    std::fs::remove_file(sandbox.path(name)).unwrap();
    assert!(go_on(&sandbox, &stopped.stderr).contains("Going on from"));
    assert!(sandbox.path(name).exists() && sandbox.read(&format!("{name}.checkpoint")) != before);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 3);
}

#[test]
fn a_checkpoint_of_anything_else_is_refused_and_kept() {
    let sandbox = sandbox();
    let paint = |grey: u8| image::RgbImage::from_pixel(2, 2, [grey; 3].into()).save(sandbox.path("paint.png")).unwrap();
    paint(100);
    sandbox.write("s.toml", SCENE.replace("[1, 0.77, 0.34]", "'paint.png'")).run(&render("--checkpoint c"));
    let good = sandbox.read("c");
    let earlier = sandbox.read("s.png");
    let refusal = |flags: &str| sandbox.expect(2, &render(&format!("--checkpoint c {flags}")));
    for (flags, reason) in [
        ("--seed 1", "seed"),
        ("--size 37x22", "size"),
        ("--bounces 2", "bounces"),
        ("-D camera.fov=30", "camera"),
        ("-D lights.0.intensity=41", "lights"),
        ("-D materials.gold.roughness=0.4", "materials"),
        ("-D world.children.1.mesh=sphere", "meshes"),
        ("--crop 0,0,8,8", "crop"),
        ("--shard 0/2", "whole picture"),
        ("--samples 7", "already has 8"),
        ("--noise 0.1", "noise"),
        ("--layers -o s.exr", "layers"),
    ] {
        refusal(flags).says(&["c: this checkpoint", reason]);
    }
    paint(101);
    refusal("").says(&["images"]);
    assert!(sandbox.read("c") == good);

    paint(100);
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    for (bad, reason) in [(&flipped[..], "damaged"), (&good[..good.len() - 1], "cut short"), (b"notes", "not a")] {
        sandbox.write("c", bad);
        refusal("").says(&[reason]);
        assert!(sandbox.read("c") == bad && sandbox.read("s.png") == earlier);
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_last_good_checkpoint() {
    let sandbox = sandbox();
    sandbox.run(&render("--checkpoint c"));
    let good = sandbox.read("c");
    // The limit on file size, in blocks of 512 bytes, lets the picture through but not the checkpoint.
    let script = "trap '' XFSZ; ulimit -f 16; exec \"$0\" render s.toml --samples 9 --checkpoint c -o new.png";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_raywright")]).current_dir(sandbox.path(""));
    assert_eq!(shell.output().unwrap().status.code(), Some(2));
    assert!(sandbox.read("c") == good && sandbox.path("new.png").exists());
}

#[test]
fn shards_merge_in_any_order_into_the_bytes_of_a_single_run() {
    for shape in ["", "--layers --background transparent --exposure 1 --tone agx --bit-depth 16", "--crop 9,3,7,4"] {
        let sandbox = sandbox();
        // The same scene on another machine lies in another folder.
        sandbox.write("elsewhere/copy.toml", SCENE);
        sandbox.run(&render(&format!("{shape} -o single.exr -o single.png")));
        sandbox.run(&render(&format!("{shape} --shard 0/3 -o 0 --accel none")));
        sandbox.run(&render(&format!("{shape} --shard 1/3 -o 1 --simd baseline --threads 1")));
        let last = format!("render elsewhere/copy.toml {shape} --shard 2/3 -o 2");
        sandbox.run(&last.split_whitespace().collect::<Vec<_>>());
        sandbox.run(&["merge", "2", "0", "1", "-o", "merged.exr", "-o", "merged.png"]);
        assert!(sandbox.read("merged.exr") == sandbox.read("single.exr"), "{shape}");
        assert!(sandbox.read("merged.png") == sandbox.read("single.png"), "{shape}");
    }
}

#[test]
fn merge_names_a_missing_repeated_foreign_or_unfinished_part() {
    let sandbox = sandbox();
    for flags in ["0/3 -o a", "1/3 -o b", "2/3 -o c", "2/3 -o seeded --seed 1", "2/3 -o more --spp 9", "1/2 -o half"] {
        sandbox.run(&render(&format!("--shard {flags}")));
    }
    let merge =
        |code, parts: &str| sandbox.expect(code, &format!("merge -o m.png {parts}").split(' ').collect::<Vec<_>>());
    merge(2, "a c").says(&["shard 1/3 is missing"]);
    merge(2, "a b c b").says(&["b: shard 1/3 is repeated"]);
    merge(2, "seeded a b").says(&["seeded: does not belong", "seed)"]);
    merge(2, "a more b").says(&["more: does not belong", "samples"]);
    merge(2, "a c half").says(&["half: does not belong", "1/2"]);
    merge(2, "a b s.toml").says(&["s.toml: is not a"]);
    merge(2, "a b c --denoise").says(&["no layers"]);
    sandbox.run(&render(&format!("--shard 0/1 -o stopped --samples {ENDLESS} --time-limit 0.01")));
    merge(2, "stopped").says(&["unfinished: stopped"]);
    assert!(!sandbox.path("m.png").exists());
    merge(0, "stopped --unfinished");
}

/// The file stands for one from an earlier release, so it must never be made again. Its sampling version is 0.
#[test]
fn a_checkpoint_of_format_1_still_gives_its_picture_but_takes_no_new_samples() {
    let sandbox = sandbox();
    sandbox.write("c", std::fs::read(repository("tests/data/version-1.checkpoint")).unwrap());
    sandbox.run(&["merge", "c", "-o", "old.exr"]);
    let old = decode_image(&sandbox.path("old.exr")).unwrap().into_rgb32f();
    assert!(old.dimensions() == (3, 2) && old.pixels().all(|pixel| pixel.0 == [0.25, 0.5, 1.0]));
    sandbox.expect(2, &render("--checkpoint c")).says(&["samples in another way"]);
}

/// This fails if samples, or the hash of a scene, change. Keep them, or raise `SAMPLING_VERSION` and store a new file.
#[test]
fn a_stored_checkpoint_of_this_sampling_version_goes_on_to_the_bytes_of_a_single_run() {
    let sandbox = sandbox();
    let version = raywright::render::SAMPLING_VERSION;
    sandbox.write("c", std::fs::read(repository(&format!("tests/data/sampling-{version}.checkpoint"))).unwrap());
    let resumed = picture(&sandbox, "--size 8x8 --samples 8 --checkpoint c");
    assert!(resumed == picture(&sandbox, "--size 8x8 --samples 8"));
}

#[test]
fn a_stored_checkpoint_of_an_earlier_sampling_version_gives_its_picture_and_no_more() {
    let sandbox = sandbox();
    let old = std::fs::read(repository("tests/data/sampling-2.checkpoint")).unwrap();
    sandbox.write("c", &old);
    sandbox.expect(2, &render("--size 8x8 --samples 8 --checkpoint c")).says(&["`raywright merge`"]);
    assert!(sandbox.read("c") == old);
    sandbox.run(&["merge", "c", "-o", "old.exr"]);
    assert_eq!(decode_image(&sandbox.path("old.exr")).unwrap().width(), 8);
}

#[test]
fn a_crop_has_the_pixels_of_the_whole_picture() {
    let sandbox = sandbox();
    for goal in ["", "--noise 0.2"] {
        sandbox.run(&render(&format!("{goal} -o whole.exr")));
        sandbox.run(&render(&format!("{goal} -o crop.exr --crop 13,5,24,10")));
        let whole = decode_image(&sandbox.path("whole.exr")).unwrap();
        let crop = decode_image(&sandbox.path("crop.exr")).unwrap();
        assert!(whole.crop_imm(13, 5, 24, 10) == crop);
    }
}

#[test]
fn noise_stops_tiles_alike_in_shards_and_resumed_runs() {
    let sandbox = sandbox();
    let single = picture(&sandbox, "--noise 0.1 --samples 1000 --stats stats.json");
    let stats: serde_json::Value = serde_json::from_slice(&sandbox.read("stats.json")).unwrap();
    assert!((20.0..500.0).contains(&stats["samples_per_pixel"].as_f64().unwrap()), "{stats}");

    picture(&sandbox, "--noise 0.3 --samples 21 --checkpoint c");
    picture(&sandbox, "--noise 0.2 --samples 1000 --checkpoint c");
    assert!(picture(&sandbox, "--noise 0.1 --samples 1000 --checkpoint c") == single);
    sandbox.expect(2, &render("--noise 0.2 --samples 1000 --checkpoint c")).says(&["lower noise threshold"]);
    for shard in 0..2 {
        sandbox.run(&render(&format!("--noise 0.1 --samples 1000 --shard {shard}/2")));
    }
    sandbox.run(&["merge", "s-0.part", "s-1.part", "-o", "merged.exr"]);
    assert!(sandbox.read("merged.exr") == single);
}

/// The relative error of the picture that some flags give, and its brightness, against one of 1,024 samples.
fn quality(sandbox: &Sandbox, flags: &str) -> (f32, f32) {
    let values = |flags: &str| {
        picture(sandbox, flags);
        decode_image(&sandbox.path("picture.exr")).unwrap().into_rgb32f().into_raw()
    };
    let reference = values("--samples 1024 --seed 1");
    let values = values(flags);
    let squared_errors = values.iter().zip(&reference).map(|(a, b)| (a - b).powi(2) / (b * b + 0.01));
    let error = (squared_errors.sum::<f32>() / reference.len() as f32).sqrt();
    (error, values.iter().sum::<f32>() / reference.iter().sum::<f32>())
}

#[test]
fn noise_meets_its_threshold_without_darkening() {
    let (error, brightness) = quality(&sandbox(), "--noise 0.1");
    assert!(error < 0.1 && (brightness - 1.0).abs() < 0.005, "error {error}, brightness {brightness}");
}

/// The error of a small Cornell box at 16 samples with some flags, over that without; and its brightness.
fn denoised_quality(flags: &str) -> (f32, f32) {
    let sandbox = Sandbox::new();
    let cornell = std::fs::read_to_string(repository("scenes/cornell.toml")).unwrap();
    let small = cornell.lines().map(|line| if line.starts_with("size = ") { "size = [96, 96]" } else { line });
    sandbox.write("s.toml", small.collect::<Vec<_>>().join("\n"));
    let (noisy, _) = quality(&sandbox, "--spp 16");
    let (clean, brightness) = quality(&sandbox, &format!("--spp 16 {flags}"));
    (clean / noisy, brightness)
}

#[test]
#[ignore = "needs Open Image Denoise: run tests/denoise.sh"]
fn denoising_lowers_the_error_and_keeps_the_brightness() {
    let (error, brightness) = denoised_quality("--denoiser oidn");
    assert!(error < 0.7 && (brightness - 1.0).abs() < 0.03, "error {error}, brightness {brightness}");
}

#[test]
#[ignore = "needs Open Image Denoise: run tests/denoise.sh"]
fn denoising_is_left_to_the_library_where_it_is_installed() {
    let sandbox = sandbox();
    let default = picture(&sandbox, "--denoise");
    assert!(default == picture(&sandbox, "--denoiser oidn"));
    assert!(default != picture(&sandbox, "--denoiser builtin"));
}

fn check_denoising_after_a_merge(denoiser: &str) {
    let sandbox = sandbox();
    let flags = format!("--denoiser {denoiser} --background transparent");
    for shard in 0..2 {
        sandbox.run(&render(&format!("{flags} --shard {shard}/2")));
    }
    sandbox.run(&["merge", "s-0.part", "s-1.part", "-o", "merged.exr"]);
    assert!(sandbox.read("merged.exr") == picture(&sandbox, &flags));
    assert_eq!(decode_image(&sandbox.path("merged.exr")).unwrap().into_rgba32f()[(0, 0)].0, [0.0; 4]);
}

#[test]
#[ignore = "needs Open Image Denoise: run tests/denoise.sh"]
fn denoising_after_a_merge_is_that_of_a_single_run() {
    check_denoising_after_a_merge("oidn");
}

#[test]
fn the_builtin_denoiser_gives_the_same_bytes_however_a_render_is_split() {
    check_denoising_after_a_merge("builtin");
    let sandbox = sandbox();
    let single = picture(&sandbox, "--denoiser builtin --crop 3,2,30,17 --threads 1");
    picture(&sandbox, "--layers --crop 3,2,30,17 --samples 3 --checkpoint c");
    assert!(picture(&sandbox, "--denoiser builtin --crop 3,2,30,17 --threads 3 --checkpoint c") == single);
}

#[test]
fn the_builtin_denoiser_halves_the_error_and_keeps_the_brightness() {
    let (error, brightness) = denoised_quality("--denoiser builtin");
    assert!(error < 0.5 && (brightness - 1.0).abs() < 0.03, "error {error}, brightness {brightness}");
}

#[test]
fn denoise_needs_nothing_installed() {
    let sandbox = sandbox();
    let mut command = sandbox.command(&render("--denoise -o clean.exr"));
    assert!(command.env_remove("RAYWRIGHT_OIDN").env_remove("CONDA_PREFIX").output().unwrap().status.success());
    assert!(sandbox.read("clean.exr") != picture(&sandbox, ""));
}

#[test]
fn a_denoising_library_that_was_named_and_is_missing_is_an_error_before_rendering() {
    let sandbox = sandbox();
    for flag in ["--denoise", "--denoiser oidn"] {
        let mut command = sandbox.command(&render(&format!("{flag} --samples {ENDLESS}")));
        let output = command.env("RAYWRIGHT_OIDN", sandbox.path("")).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("conda install -c conda-forge openimagedenoise"));
    }
}
