//! No command loses a file that the user did not mean to replace, and what is written is what was asked for.

use crate::support::{Sandbox, words};
use raywright::formats::decode_image;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn with_library(library: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", format!("mtllib a.mtl\nusemtl used\n{TRIANGLE}")).write("a.mtl", library);
    sandbox
}

#[test]
fn the_default_picture_gives_way_to_images_that_a_model_names_but_that_are_not_read() {
    for library in ["newmtl used\nmap_Ks a.png", "newmtl used\nnewmtl idle\nmap_Kd maps\\a.png"] {
        let sandbox = with_library(library);
        sandbox.write("a.png", "mine").run(&words("render a.obj --size 8x8 --spp 1"));
        assert_eq!(sandbox.read("a.png"), b"mine");
        assert!(sandbox.path("a-render.png").exists());
    }
}

#[test]
fn a_picture_never_becomes_a_missing_texture() {
    let sandbox = with_library("newmtl used\nmap_Kd a.png");
    sandbox.run(&words("render a.obj --size 8x8 --spp 1")).says(&["a.png"]);
    assert!(!sandbox.path("a.png").exists());
}

#[test]
fn side_outputs_replace_no_file_of_another_kind_and_not_each_other() {
    let sandbox = with_library("newmtl used\nKd 1 0 0");
    sandbox.write("b.obj", TRIANGLE).write("c.mtl", "mine");
    for (command, cause) in [
        ("draw --stats b.obj a.obj", "JSON"),
        ("render a.obj --stats b.obj", "JSON"),
        ("cast a.obj --rays r.npy -o b.obj", ".npy"),
        ("draw a.obj -o d.svg --stats ./d.svg", "twice"),
        ("render a.obj --shard 0/2 -o e.png", "part"),
        ("mesh subdivide a.obj -o c.obj", "c.mtl"),
    ] {
        sandbox.expect(2, &words(command)).says(&[cause]);
    }
    assert_eq!((sandbox.read("b.obj"), sandbox.read("c.mtl")), (TRIANGLE.into(), b"mine".into()));
}

#[test]
fn a_shard_that_is_run_again_goes_on_from_its_part() {
    let sandbox = with_library("newmtl used");
    sandbox.run(&words("render a.obj --size 16x16 --spp 64 --shard 0/2 -o p --stats s.json"));
    sandbox.run(&words("render a.obj --size 16x16 --spp 65 --shard 0/2 -o p --stats s.json")).says(&["Going on"]);
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&sandbox.read("s.json")).unwrap()["samples"], 128);
}

#[test]
fn a_backdrop_has_the_colour_that_was_asked_for_under_every_tone_curve() {
    let sandbox = with_library("newmtl used");
    for (name, codes) in [("white", [255; 3]), ("#204060", [0x20, 0x40, 0x60])] {
        for tone in ["natural", "neutral", "agx"] {
            sandbox.run(&words(&format!(
                "render a.obj --size 32x32 --spp 4 --view front --background {name} --tone {tone}"
            )));
            assert_eq!(decode_image(&sandbox.path("a.png")).unwrap().into_rgb8().get_pixel(31, 0).0, codes);
        }
    }
}

#[test]
fn colours_in_8_bit_codes_are_read_in_a_library_and_refused_in_a_scene_file() {
    let pictures = ["Kd 255 0 0", "Kd 1 0 0"].map(|color| {
        let sandbox = with_library(&format!("newmtl used\n{color}"));
        sandbox.run(&words("render a.obj --size 8x8 --spp 1"));
        sandbox.read("a.png")
    });
    assert!(pictures[0] == pictures[1]);
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "[materials.orange]\ncolor = [255, 128, 0]");
    sandbox.expect(2, &words("check a.toml")).says(&["a.toml:2", "#rrggbb"]);
}

#[test]
fn a_trillion_copies_in_one_place_render() {
    let level = |level: u32| format!("[nodes.n{}]\nchildren = {:?}\n", level + 1, vec![format!("n{level}"); 10]);
    let levels: String = (0..12).map(level).collect();
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", format!("[nodes.n0]\nmesh = 'box'\n{levels}[world]\nchildren = ['n12']"));
    sandbox.write("b.toml", "[world]\nmesh = 'box'");
    let centre = |name: &str| {
        sandbox.run(&words(&format!("render {name}.toml --size 16x16 --spp 16")));
        decode_image(&sandbox.path(&format!("{name}.png"))).unwrap().into_rgb8().get_pixel(8, 8).0
    };
    let many = centre("a");
    let one = centre("b");
    assert!(many[0].abs_diff(one[0]) < 8, "{many:?} and {one:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_an_error_and_no_abort() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "[world]\nmesh = 'box'\nrepeat = { count = 49_000_000, step = [3, 0, 0] }");
    let script = "ulimit -v 2000000 && exec \"$0\" info \"$1\"";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_raywright")]).arg(sandbox.path("a.toml"));
    let output = shell.output().unwrap();
    assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("limit"));
}

#[test]
fn a_hash_in_a_models_name_is_no_frame_number() {
    let sandbox = Sandbox::new();
    sandbox.write("a #1.obj", TRIANGLE);
    let turntable = ["render", "a #1.obj", "--size", "8x8", "--turntable", "2"];
    sandbox.run(&turntable);
    sandbox.run(&[&turntable[..], &["-o", "{name}.jpg", "-o", "{name}_#.exr"]].concat());
    let mut names: Vec<_> = sandbox.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["a #1-0000.jpg", "a #1-0001.jpg", "a #1.obj", "a #1.png", "a #1_0.exr", "a #1_1.exr"]);
    let stopped = sandbox.run(&[&turntable[..], &words("--samples 1000000000 --time-limit 0.01")].concat());
    stopped.says(&["--output '{name}.png'"]);
}

#[test]
fn frame_numbers_go_where_the_hashes_were_typed() {
    let sandbox = Sandbox::new();
    sandbox.write("#.obj", TRIANGLE);
    let turntable = "render #.obj --size 8x8 --turntable 2 -o {name}-{name}.png -o f-##.png";
    sandbox.run(&words(turntable));
    assert!(["#-#.png", "f-00.png", "f-01.png"].iter().all(|name| sandbox.path(name).exists()));
    let stopped = sandbox.run(&words(&format!("{turntable} --samples 1000000000 --time-limit 0.01")));
    stopped.says(&["'{name}-{name}.png'", "f-##.png"]);
}

#[test]
fn check_refuses_what_render_refuses() {
    let sandbox = Sandbox::new();
    let suns = "[world]\nmesh = 'plane'\nlights = [{ type = 'sun', direction = [1, -1, 0], irradiance = 1 }]\n";
    for (copies, code) in [(10, 0), (10_001, 2)] {
        sandbox.write("a.toml", format!("{suns}repeat = {{ count = {copies}, radius = 1 }}"));
        sandbox.expect(code, &words("check a.toml"));
        sandbox.expect(code, &words("render a.toml --size 8x8 --spp 1"));
    }
}

#[cfg(unix)]
#[test]
fn the_deepest_graph_is_drawn_on_a_small_stack() {
    let level = |level: u32| format!("[nodes.n{level}]\nchildren = ['n{}']\ntranslate = [0.01, 0, 0]\n", level + 1);
    let levels: String = (1..1000).map(level).collect();
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", format!("[world]\nchildren = ['n1']\n{levels}[nodes.n1000]\nmesh = 'box'"));
    let output = sandbox.shell("ulimit -s 1024 && \"$RAYWRIGHT\" draw a.toml").output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// `script` gives the program a terminal that answers no query.
#[cfg(target_os = "linux")]
#[test]
fn a_preview_asks_the_terminal_nothing() {
    let sandbox = with_library("newmtl used");
    for (terminal, mark) in [("xterm-256color", "▄"), ("xterm-kitty", "\x1b_Ga=T,f=32,s=8,v=8,")] {
        let render = "$RAYWRIGHT render a.obj --size 8x8 --spp 1 --preview -q";
        let script = format!("TERM={terminal} timeout 100 script -qec '{render}' /dev/null");
        let output = sandbox.shell(&script).env_remove("TERM_PROGRAM").output().unwrap();
        let shown = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && shown.contains(mark) && !shown.contains("\x1b[c"), "{shown:?}");
    }
}
