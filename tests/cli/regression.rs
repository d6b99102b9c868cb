//! `raywright test`.

use crate::support::{Sandbox, repository};
use raywright::formats::reference::{Reference, Sampling};
use std::path::Path;

const SQUARE: &str = "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n";
/// A lamp that is out of view, and a green tile that shades a floor.
const SCENE: &str = r#"
render = { size = [40, 32], samples = 32, bounces = 2 }
camera = { from = [0, 2, 2], at = [0, 0, 0], fov = 30 }
materials.lamp = { type = "diffuse", color = 0, emission = 10 }
materials.tile = { type = "diffuse", color = [0.1, 0.5, 0.1] }
world.children = [
  { mesh = "square.obj", scale = 2 },
  { mesh = "square.obj", material = "tile", scale = 0.3, translate = [0, 0.3, 0] },
  { mesh = "square.obj", material = "lamp", scale = 0.5, rotate = [180, 0, 0], translate = [1, 2, 0] },
]
"#;

/// The folder `s`, with references for these scenes.
fn suite(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s/square.obj", SQUARE);
    for name in names {
        sandbox.write(&format!("s/{name}.toml"), SCENE);
    }
    sandbox.run(&["test", "s", "--update"]);
    sandbox
}

#[track_caller]
fn prints(sandbox: &Sandbox, code: i32, flags: &[&str], expected: &str) {
    let stdout = sandbox.expect(code, &[&["test", "s"], flags].concat()).stdout;
    assert!(stdout.contains(expected), "no {expected:?} in:\n{stdout}");
}

#[test]
fn the_same_scene_is_identical_under_any_structure_and_other_noise_passes_unless_exact() {
    let sandbox = suite(&["a"]);
    prints(&sandbox, 0, &["--exact", "--accel", "none", "--threads", "1"], "identical");
    for seed in ["1", "2", "3"] {
        prints(&sandbox, 0, &["--seed", seed], "only the noise differs");
    }
    prints(&sandbox, 1, &["--seed", "1", "--exact"], "1 failed");
}

#[test]
fn slight_real_changes_fail_under_a_new_seed() {
    let sandbox = suite(&["a"]);
    for (old, new, expected) in [
        ("emission = 10", "emission = 9.8", "brightness fell by"),
        ("[0.1, 0.5, 0.1]", "[0.1, 0.465, 0.1]", "green fell by"),
        ("[0, 0.3, 0]", "[0.03, 0.3, 0]", "1 failed"),
        ("[40, 32]", "[40, 30]", "size changed from 40x32 to 40x30"),
        ("bounces = 2", "bounces = 2, exposure = 0.05", "rose by"),
        ("bounces = 2", "bounces = 2, tone = 'agx'", "tone curve changed"),
    ] {
        prints(sandbox.write("s/a.toml", SCENE.replace(old, new)), 1, &["--seed", "1"], expected);
    }
}

#[test]
fn under_the_same_seed_any_change_fails_and_is_placed() {
    let sandbox = suite(&["a"]);
    prints(&sandbox, 1, &["-D", "materials.lamp.emission=9"], "by more than the noise");
    let slightest = ["-D", "materials.tile.color=[0.1, 0.50001, 0.1]"];
    prints(&sandbox, 1, &slightest, "changed, by less than the noise");
    prints(&sandbox, 0, &[&slightest[..], &["--seed", "1"]].concat(), "only the noise differs");

    // A reference that does not say how it was sampled, or that was sampled in another way, is left to the statistics.
    let path = sandbox.path("s/a.reference.exr");
    let stored = Reference::read(&path).unwrap();
    for sampling in [None, Some(Sampling { seed: 0, version: 1 })] {
        Reference { sampling, ..stored.clone() }.write(&path).unwrap();
        prints(&sandbox, 0, &slightest, "only the noise differs");
    }
}

#[test]
#[cfg(unix)]
fn a_failure_comes_with_the_command_that_accepts_it() {
    let sandbox = suite(&["a", "-it's $(b)\n"]);
    let flags = ["test", "s", "-D", "materials.lamp.color='#102030'", "--size", "8x8", "--exact", "--json"];
    let results = sandbox.expect(1, &flags).json();
    assert!(sandbox.shell(results[0]["accept"].as_str().unwrap()).output().unwrap().status.success());
    let results = sandbox.expect(1, &flags).json();
    assert_eq!([&results[0]["status"], &results[1]["status"]], ["passed", "failed"]);
}

#[test]
fn other_sample_counts_are_tested_at_that_of_the_reference() {
    let sandbox = suite(&["a"]);
    prints(&sandbox, 0, &["--samples", "8"], "identical at the reference's 32 samples");
    prints(&sandbox, 1, &["--samples", "8", "--exact"], "changed from 32 to 8");
    prints(&sandbox, 0, &["--samples", "8", "--update"], "1 updated");
    prints(&sandbox, 0, &["--samples", "8", "--exact"], "1 passed");
}

#[test]
fn update_says_what_changed_and_touches_only_the_scenes_that_are_picked() {
    let sandbox = suite(&["a", "b"]);
    let before = sandbox.read("s/a.reference.exr");
    assert_eq!(sandbox.read("s/b.reference.exr"), before);
    prints(&sandbox, 0, &["b.toml", "--update", "-D", "materials.lamp.emission=5"], "fell by");
    assert_eq!(sandbox.read("s/a.reference.exr"), before);
    prints(&sandbox, 1, &[], "1 failed, 1 passed");
    sandbox.run(&["test", "s/a.toml"]);
    sandbox.expect(2, &["test", "s", "c"]).says(&["c.toml"]);
}

#[test]
fn a_reference_is_the_picture_that_render_writes() {
    let sandbox = suite(&["a"]);
    sandbox.run(&["render", "s/a.toml", "-o", "a.exr"]);
    sandbox.run(&["compare", "s/a.reference.exr", "a.exr"]);
    sandbox.write("s/a.reference.exr", sandbox.read("a.exr")).expect(2, &["test", "s"]).says(&["plain picture"]);
}

#[test]
fn missing_and_broken_files_fail_without_stopping_the_rest() {
    let sandbox = suite(&["a", "b"]);
    prints(sandbox.write("s/new.toml", SCENE), 1, &[], "`--update`");
    sandbox.write("s/a.reference.exr", &sandbox.read("s/a.reference.exr")[..2000]).write("s/bad.toml", "[rendr]");
    let output = sandbox.write("s/gone.reference.exr", "").expect(2, &["test", "s"]);
    output.says(&["a.reference.exr", "bad.toml:1", "gone.reference.exr"]);
    assert!(output.stdout.contains("1 failed, 2 errors, 1 passed"), "{}", output.stdout);
    prints(&sandbox, 0, &["a", "new", "--update"], "2 updated");
    sandbox.expect(2, &["test", "."]).says(&["no scene files"]);
}

#[test]
fn references_of_version_1_still_open_and_later_versions_are_named() {
    let path = repository("tests/data/version-1.reference.exr");
    let estimate = Reference::read(Path::new(&path)).unwrap().estimate;
    assert_eq!((estimate.picture.size.to_array(), estimate.samples), ([4, 3], 32));
    // As the OpenEXR library reads them.
    assert_eq!(estimate.picture.pixels[6].truncate().to_array(), [0.35470465, 0.28524607, 0.2904155]);
    assert_eq!(estimate.variance[6].to_array(), [0.00037531735, 0.000605134, 0.00059616636]);

    let sandbox = suite(&["a"]);
    let later = bstr::ByteSlice::replace(&sandbox.read("s/a.reference.exr")[..], "\"version\":2", "\"version\":9");
    sandbox.write("s/a.reference.exr", later).expect(2, &["test", "s"]).says(&["version 9", "later release"]);
}

#[test]
#[cfg(unix)]
fn reports_put_failures_first_and_keep_names_as_text() {
    let sandbox = suite(&["a", "z<b>&\""]);
    sandbox.write("s/z<b>&\".toml", SCENE.replace("emission = 10", "emission = 9"));
    let results = sandbox.expect(1, &["test", "s", "--report", "r.html", "--junit", "r.xml", "--json"]).json();
    assert_eq!([&results[0]["status"], &results[1]["status"]], ["passed", "failed"]);
    let page = String::from_utf8(sandbox.read("r.html")).unwrap();
    let xml = String::from_utf8(sandbox.read("r.xml")).unwrap();
    assert!(page.find("z&lt;b&gt;&amp;&quot;").unwrap() < page.find(">a<").unwrap() && !page.contains("<b>"));
    assert!(xml.contains(r#"tests="2" failures="1""#) && xml.contains(r#"name="z&lt;b&gt;&amp;&quot;""#), "{xml}");
    sandbox.expect(2, &["test", "s", "--report", "s/a.toml"]).says(&[".html"]);
}
