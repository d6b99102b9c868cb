//! What a release wrote opens in every later one, and samples keep their values until their version rises.
//!
//! The files in `tests/data/release-0.1` were written by that release, so they must never be made again.

use crate::support::{Sandbox, repository};
use raywright::formats::reference::Reference;
use raywright::render::SAMPLING_VERSION;
use xxhash_rust::xxh3::Xxh3;

fn released(name: &str) -> String {
    repository(&format!("tests/data/release-0.1/{name}"))
}

/// A hash of the values in every channel of an EXR file, however they are compressed.
fn pixel_hash(path: impl AsRef<std::path::Path>) -> u64 {
    let image = exr::prelude::read_first_flat_layer_from_file(path).unwrap();
    let mut hash = Xxh3::new();
    for channel in &image.layer_data.channel_data.list {
        for value in channel.sample_data.values_as_f32() {
            hash.update(&value.to_le_bytes());
        }
    }
    hash.digest()
}

/// If this fails, a change has given samples other values. Undo that, or raise the version and pin the new hashes.
#[test]
fn samples_have_the_values_of_their_sampling_version() {
    let sandbox = Sandbox::new();
    let scene = released("everything.toml");
    let hash_with = |flags: &str| {
        let mut arguments = vec!["render", &scene, "--size", "64x40", "-o", "pinned.exr"];
        arguments.extend(flags.split_whitespace());
        sandbox.run(&arguments);
        pixel_hash(sandbox.path("pinned.exr"))
    };
    let with_layers = hash_with("--samples 8 --layers");
    let with_sky = hash_with(
        "--samples 4 --filter box --background environment
         -D render.bounces=2 -D environment.strength=2 -D camera.aperture=0",
    );
    assert_eq!((SAMPLING_VERSION, with_layers, with_sky), (6, 0x6329_448e_1dc6_7591, 0xbf23_e646_72e5_15f5));
}

#[test]
fn a_checkpoint_and_parts_of_release_0_1_give_their_picture() {
    let sandbox = Sandbox::new();
    sandbox.run(&["merge", &released("whole.checkpoint"), "-o", "whole.exr"]);
    sandbox.run(&["merge", &released("1.part"), &released("0.part"), "-o", "parts.exr"]);
    for name in ["whole.exr", "parts.exr"] {
        assert_eq!(pixel_hash(sandbox.path(name)), pixel_hash(released("everything.exr")), "{name}");
    }
}

#[test]
fn files_of_release_0_1_are_never_resumed_replaced_or_mixed_with_new_ones() {
    let sandbox = Sandbox::new();
    let scene = released("everything.toml");
    let render = |code, flags: &str| {
        let mut arguments = vec!["render", &scene, "--layers"];
        arguments.extend(flags.split_whitespace());
        sandbox.expect(code, &arguments)
    };
    let cases = [
        ("whole.checkpoint", "--checkpoint old -o new.exr"),
        ("0.part", "--shard 0/2 -o old"),
        ("0.part", "--shard 0/2 -o old --checkpoint old"),
        ("0.part", "--shard 0/2 -o old --checkpoint other"),
    ];
    for (name, flags) in cases {
        let old = std::fs::read(released(name)).unwrap();
        sandbox.write("old", &old);
        render(2, flags).says(&["old: this checkpoint was made by", "`raywright merge`"]);
        assert!(sandbox.read("old") == old, "{flags}");
    }

    render(0, "--shard 1/2 -o new");
    sandbox.expect(2, &["merge", "new", "old", "-o", "mixed.exr"]).says(&["old: does not belong", "one release"]);
}

#[test]
fn a_reference_of_release_0_1_still_judges_its_scene() {
    // Its glass hid the background then, and the test finds that.
    let output = Sandbox::new().expect(1, &["test", &released("everything.toml"), "--json"]);
    assert_eq!(output.json()[0]["status"], "failed");
    let reference = Reference::read(released("everything.reference.exr").as_ref()).unwrap().estimate;
    assert_eq!((reference.picture.size.to_array(), reference.samples), ([19, 11], 64));
}
