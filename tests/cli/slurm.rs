//! `raywright slurm`, with a stand-in for `sbatch`. `tests/slurm.sh` runs it on the real one.

use crate::long_renders::{picture, sandbox};
use crate::support::{Sandbox, words};

/// Submits through an `sbatch` that prints a banner round its answer, and returns the arguments of each call.
fn submitted(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let sbatch = r#"#!/bin/sh
        echo "$@" >> calls
        printf 'Welcome to cluster 7\nJobs:\n3\n%s;west\nCore hours left:\n  1200\n' $((500 + $(wc -l < calls)))"#;
    sandbox.write("mock/sbatch", sbatch).write("calls", "");
    let script = format!("chmod +x mock/sbatch; PATH=$PWD/mock:$PATH \"$RAYWRIGHT\" slurm s.toml -o s.exr {flags}");
    assert!(sandbox.shell(&script).output().unwrap().status.success());
    String::from_utf8(sandbox.read("calls")).unwrap().lines().map(str::to_owned).collect()
}

/// Runs the scripts as Slurm would. `tests/slurm.sh` has Slurm do it.
#[test]
fn the_scripts_for_slurm_keep_odd_paths_whole() {
    let sandbox = sandbox();
    let scene = "it's a \"$(scene)\".toml";
    let output = "100% `done`.exr";
    sandbox.write(scene, sandbox.read("s.toml"));
    let printed = sandbox.run(&["slurm", scene, "-o", output, "--shards", "2", "--seed", "3", "--dry-run"]).stdout;
    assert!(printed.contains("--array=0-1") && printed.contains("--dependency=afterok:"), "{printed}");
    for (script, task) in [("shard.sh", "1"), ("shard.sh", "0"), ("merge.sh", "")] {
        let mut shell = std::process::Command::new("sh");
        shell.arg(sandbox.path(&format!("{output}.parts/{script}"))).env("SLURM_ARRAY_TASK_ID", task);
        assert!(shell.output().unwrap().status.success());
    }
    assert!(sandbox.read(output) == picture(&sandbox, "--seed 3"));
    sandbox.expect(2, &["slurm", scene, "-o", output, "--shards", "2", "--dry-run"]).says(&["0.part", "seed"]);
}

#[test]
fn many_shards_go_in_arrays_that_slurm_allows_and_the_merge_waits_for_all() {
    let sandbox = sandbox();
    let calls = submitted(&sandbox, "--shards 2100 --cpus 1");
    assert!(calls[0].contains("--array=0-999 ") && calls[0].ends_with("shard.sh"), "{calls:?}");
    assert!(calls[2].contains("--array=0-99 ") && calls[2].ends_with("shard.sh 2000"), "{calls:?}");
    assert!(calls[3].contains("afterok:501:502:503 ") && calls[3].contains("--clusters=west"), "{calls:?}");

    let task = "sed 's/ render / render --stats s.json /' s.exr.parts/shard.sh | SLURM_ARRAY_TASK_ID=7 sh -s 2000";
    assert!(sandbox.shell(task).output().unwrap().status.success());
    assert!(sandbox.path("s.exr.parts/2007.part").exists());
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&sandbox.read("s.json")).unwrap()["threads"], 1);
}

#[test]
fn options_that_would_spoil_the_merge_go_to_the_shards_alone() {
    let sandbox = sandbox();
    let options = ["-a", "0-1%1", "--dep=afterok:9", "-H", "--quiet", "--wait", "--mem=1G"];
    let calls = submitted(&sandbox, &format!("--shards 2 --sbatch={}", options.join(" --sbatch=")));
    let passed = |call: &str| Vec::from_iter(options.into_iter().filter(|option| words(call).contains(option)));
    assert_eq!(passed(&calls[0]), ["-a", "0-1%1", "--dep=afterok:9", "-H", "--mem=1G"]);
    assert_eq!(passed(&calls[1]), ["--wait", "--mem=1G"]);
    sandbox.expect(2, &words("slurm s.toml -o s.exr --shards 2 --sbatch=--test-only")).says(&["--dry-run"]);
}

#[test]
fn a_script_of_the_users_own_is_left_as_it_is() {
    let sandbox = sandbox();
    sandbox.write("merge.sh", "mine").expect(2, &words("slurm s.toml -o s.exr --shards 2 --folder . --dry-run"));
    assert_eq!(sandbox.read("merge.sh"), b"mine");
}

#[test]
fn an_option_in_a_bundle_is_sorted_like_any_other() {
    let calls = submitted(&sandbox(), "--shards 4 --sbatch=-va0-3");
    assert!(calls[0].contains(" -v -a0-3 ") && !calls[0].contains("--array"), "{calls:?}");
    assert!(calls[1].contains(" -v ") && !calls[1].contains("a0-3"), "{calls:?}");
}

#[test]
fn what_the_cluster_could_not_finish_is_told_before_any_wait() {
    let sandbox = sandbox();
    let long_folder = format!("--shards 9999 --folder {}", "f".repeat(200));
    for (code, flags, said) in [
        (2, "--shards 4 --sbatch=--array=1-4", "0 to 3"),
        (0, "--shards 4 --sbatch=-a --sbatch=0-3:2,1", "shard 3"),
        (0, "--shards 2000 --sbatch=--array=0-1999%50", "MaxArraySize"),
        (2, "--shards 2 --cpus 2 --threads 16", "--cpus 2"),
        (2, "--shards 10000", "9999"),
        (2, &long_folder, "--folder"),
    ] {
        sandbox.expect(code, &words(&format!("slurm s.toml -o s.exr --dry-run {flags}"))).says(&[said]);
    }
}
