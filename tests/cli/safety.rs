//! Whatever stops a command, and whatever lies in its way, earlier files stay whole.

use crate::long_renders::{render, sandbox, wait_until};
use crate::support::{Sandbox, words};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Child, Stdio};

/// Every command that writes, and the files that it writes under names of its own making.
const COMMANDS: [(&str, &[&str]); 15] = [
    ("render s.toml", &["s.png"]),
    ("render s.toml -o {name}.exr -o out.jpg --stats stats.json", &["s.exr"]),
    ("render s.toml --heatmap steps -o heat.png", &[]),
    ("render s.toml --checkpoint ck -o ck.png", &[]),
    ("render s.toml --shard 0/1", &["s-0.part"]),
    ("render s.toml --turntable 2 -o f-##.png", &["f-01.png"]),
    ("render s.toml --turntable 2 -o spin.png", &[]),
    ("merge whole.part -o merged.png", &[]),
    ("draw s.toml", &["s.svg"]),
    ("mesh subdivide --levels 3 m.obj -o out.obj", &["out.mtl", "out.texture1.png"]),
    ("cast m.obj --rays rays.npy -o hits.npy", &[]),
    ("bench m.obj --accel bvh --repeats 1 --chart chart.svg", &[]),
    ("test s.toml --update --report report.html --junit junit.xml", &["s.reference.exr"]),
    ("compare a b --diff maps --metric rmse --threshold -1", &["maps/a.png.diff.png"]),
    ("slurm s.toml -o big.exr --shards 40 --dry-run", &["big.exr.parts", "big.exr.parts/merge.sh"]),
];

fn with_inputs() -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("m.obj", "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    sandbox.write("m.mtl", "newmtl m\nmap_Kd a/a.png").write("a/a.png", "").write("b/a.png", "");
    let header = format!("{:<117}\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (100, 6), }");
    let rays = [0.2_f32, 0.2, 1.0, 0.0, 0.0, -1.0].map(f32::to_le_bytes).concat().repeat(100);
    sandbox.write("rays.npy", [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &rays].concat());
    for flags in ["-o a/a.png --size 4x4", "-o b/a.png --size 4x4 --seed 1", "--shard 0/1 -o whole.part"] {
        sandbox.run(&render(flags));
    }
    sandbox
}

/// Every file of a folder and those below it.
fn contents(sandbox: &Sandbox) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(sandbox.path("")).into_iter().flatten().filter(|entry| entry.path().is_file());
    files.map(|entry| (entry.path().to_owned(), std::fs::read(entry.path()).unwrap())).collect()
}

fn hidden_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    contents(sandbox).into_keys().filter(|path| path.file_name().unwrap().as_encoded_bytes()[0] == b'.').collect()
}

fn start(sandbox: &Sandbox, flags: &str) -> Child {
    sandbox.command(&render(flags)).stderr(Stdio::null()).spawn().unwrap()
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

/// A limit on the size of files stands in for a full disk. Unless its signal is ignored, it kills in mid-write.
#[test]
fn a_full_disk_or_a_kill_leaves_earlier_files_whole_and_the_next_run_clears_up() {
    for (command, _) in COMMANDS.into_iter().chain([("init m.obj", &[][..])]) {
        let sandbox = with_inputs();
        let run = |limits: &str| sandbox.shell(&format!("{limits} exec \"$RAYWRIGHT\" {command}")).output().unwrap();
        if !command.starts_with("init") {
            assert_ne!(run("").status.code(), Some(2), "{command}");
        }
        // Another picture, or more of it, so that each command has something to write.
        let scene = String::from_utf8(sandbox.read("s.toml")).unwrap();
        sandbox.write("s.toml", scene.replace("samples = 8", "samples = 9"));
        let before = contents(&sandbox);

        assert_eq!(run("trap '' XFSZ; ulimit -f 0;").status.code(), Some(2), "{command}");
        assert!(contents(&sandbox) == before, "{command}");
        assert_eq!(run("ulimit -c 0; ulimit -f 0;").status.code(), None, "{command}");
        let after = contents(&sandbox);
        assert!(before.iter().all(|(path, bytes)| after.get(path) == Some(bytes)), "{command}");
        assert!(!hidden_files(&sandbox).is_empty(), "{command}");

        assert_ne!(run("").status.code(), Some(2), "{command}");
        assert!(hidden_files(&sandbox).is_empty(), "{command}");
    }
}

#[test]
fn a_mesh_and_its_materials_are_replaced_together() {
    let sandbox = with_inputs();
    let command = "mesh subdivide --levels 5 m.obj -o out.obj";
    // There is room for the library and the image, but not for the mesh.
    let fails = || {
        let before = contents(&sandbox);
        let output = sandbox.shell(&format!("trap '' XFSZ; ulimit -f 4; \"$RAYWRIGHT\" {command}")).output().unwrap();
        assert!(output.status.code() == Some(2) && contents(&sandbox) == before);
    };
    fails();
    sandbox.run(&words(command));
    sandbox.write("m.mtl", "newmtl m\nmap_Kd b/a.png\nKe 1 1 1");
    fails();
    // A library that the earlier mesh does not use is somebody else's.
    sandbox.write("out.obj", "v 0 0 0").expect(2, &words(command)).says(&["out.mtl"]);
}

#[test]
fn a_mesh_replaces_only_the_files_that_the_earlier_one_names_in_full() {
    let sandbox = with_inputs();
    let command = words("mesh repair m.obj -o out.obj");
    sandbox.write("out.mtl", "map_Kd my out.texture1.png\nmap_Ks layout.texture1.png");
    for line in ["mtllib layout.mtl", "mtllib my out.mtl", "mtllib out.mtl.old", "# out.mtl"] {
        sandbox.write("out.obj", line).expect(2, &command).says(&["out.mtl"]);
    }
    sandbox.write("out.obj", "mtllib out.mtl").write("out.texture1.png", "mine");
    sandbox.expect(2, &command).says(&["out.texture1.png"]);
    sandbox.write("out.mtl", "map_Kd -s 2 2 1 -clamp on out.texture1.png").run(&command);
}

#[test]
fn no_other_output_replaces_a_part() {
    let sandbox = with_inputs();
    let part = sandbox.read("whole.part");
    for (command, name) in [
        ("draw s.toml -o p.svg", "p.svg"),
        ("render s.toml", "s.png"),
        ("render s.toml --turntable 2 -o f-#.png", "f-1.png"),
        ("mesh repair m.obj -o p.obj", "p.obj"),
        ("cast m.obj --rays rays.npy -o p.npy", "p.npy"),
        ("compare a b --diff maps", "maps/a.png.diff.png"),
    ] {
        sandbox.write(name, &part).expect(2, &words(command));
        assert!(sandbox.read(name) == part, "{command}");
    }
}

#[test]
fn only_a_name_that_was_typed_is_written_through_a_link() {
    for (command, names) in COMMANDS {
        for name in names {
            let sandbox = with_inputs();
            sandbox.write("private/notes", "mine");
            sandbox.link(name, if name.ends_with(".parts") { "private" } else { "private/notes" });
            sandbox.command(&words(command)).output().unwrap();
            assert_eq!(sandbox.read("private/notes"), b"mine", "{command}");
            assert_eq!(sandbox.path("private").read_dir().unwrap().count(), 1, "{command}");
        }
    }
    let sandbox = sandbox();
    sandbox.link("s.png", "elsewhere.png").run(&render("")).says(&["s-render.png"]);
    sandbox.run(&render("-o s.png"));
    assert!(sandbox.read("elsewhere.png") == sandbox.read("s-render.png"));
}

#[test]
fn a_shard_replaces_only_a_part_that_it_can_go_on_from() {
    let sandbox = sandbox();
    sandbox.write("notes", "mine").run(&render("--shard 0/2 -o part"));
    let before = contents(&sandbox);
    for flags in [
        "--shard 1/2 -o part",
        "--shard 0/2 -o part --seed 1",
        "--shard 0/2 -o part --samples 4",
        "--shard 0/2 -o notes",
        "--shard 0/2 -o notes --checkpoint other",
        "--shard 1/2 -o part --checkpoint other",
        "--stats part",
    ] {
        sandbox.expect(2, &render(flags));
        assert!(contents(&sandbox) == before, "{flags}");
    }
}

#[test]
fn two_runs_never_share_a_checkpoint_and_a_killed_one_lets_go() {
    let sandbox = sandbox();
    let first = start(&sandbox, "--samples 1000000000 --checkpoint ck --checkpoint-every 0.01");
    wait_until(|| sandbox.path("ck").exists());
    let second = sandbox.link("alias", "ck").command(&render("--checkpoint alias -o b.png")).output().unwrap();
    kill(first);
    assert!(String::from_utf8_lossy(&second.stderr).contains("in use by another run"));
    sandbox.run(&render("--samples 1000000000 --checkpoint ck --time-limit 0.01")).says(&["Going on"]);
    assert!(hidden_files(&sandbox).is_empty());
}

#[test]
fn the_frames_of_a_killed_turntable_are_cleared_by_the_next() {
    let sandbox = sandbox();
    let first = start(&sandbox, "--turntable 10000");
    wait_until(|| sandbox.path("s.png.checkpoint.frames/00003.png").exists());
    kill(first);
    sandbox.run(&render("--turntable 2"));
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn a_turntable_leaves_pictures_that_no_run_wrote() {
    let sandbox = sandbox();
    let names = [0, 1, 2].map(|frame| format!("s.png.checkpoint.frames/0000{frame}.png"));
    for name in &names {
        sandbox.write(name, "mine");
    }
    sandbox.run(&render("--turntable 2"));
    sandbox.expect(2, &render("--turntable 2 --checkpoint s.png.checkpoint")).says(&["s.png.checkpoint.frames"]);
    assert!(names.iter().all(|name| sandbox.read(name) == b"mine"));
}

#[test]
fn frames_without_a_marker_go_on_with_their_checkpoint() {
    let sandbox = sandbox();
    let flags = "--turntable 2 --samples 64 --checkpoint ck";
    sandbox.run(&render(&format!("{flags} --time-limit 0.000001")));
    std::fs::remove_file(sandbox.path("ck.frames/raywright-frames.txt")).unwrap();
    sandbox.write("ck.frames/00002.png", "mine").run(&render(flags));
    assert_eq!(sandbox.path("ck.frames").read_dir().unwrap().count(), 1);
    assert_eq!(sandbox.read("ck.frames/00002.png"), b"mine");
}
