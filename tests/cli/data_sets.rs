//! Many views of one scene: their cameras, their exact layers and the names of their ids.

use crate::support::{Output, Sandbox, words};
use glam::{DMat3, DMat4, DVec3};
use serde_json::Value;

/// A ball of radius 1 at (1, 2, 3), in fog that most rays do not get through. Each camera has a habit of its own.
const BALL: &str = r#"
render = { size = [24, 16], samples = 2 }
environment.color = 1
fog.density = 5
materials.veil = { opacity = 0.6 }
nodes.ball = { mesh = "sphere", material = "veil", translate = [1, 2, 3] }
world.children = ["ball"]
cameras = [
  { from = [4, 4, 5], aperture = 0.5, focus = 1 },
  { from = [1, 2, -2], up = [1, 1, 0], fov = 30, shift = [0.1, -0.2], mirror = true },
  { type = "orthographic", view = "top" },
]
"#;

fn ball() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", BALL);
    sandbox
}

#[track_caller]
fn render(sandbox: &Sandbox, code: i32, flags: &str) -> Output {
    sandbox.expect(code, &words(&format!("render s.toml {flags}")))
}

fn json(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_slice(&sandbox.read(name)).unwrap()
}

fn layer(sandbox: &Sandbox, file: &str, name: &str) -> Vec<f64> {
    let image = exr::prelude::read_first_flat_layer_from_file(sandbox.path(file)).unwrap();
    let channel = image.layer_data.channel_data.list.iter().find(|channel| channel.name == *name).unwrap();
    channel.sample_data.values_as_f32().map(f64::from).collect()
}

fn numbers<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

/// The point at some depth behind the centre of a pixel, by one of `cameras.json`.
fn by_opencv(camera: &Value, [x, y]: [f64; 2], depth: f64) -> DVec3 {
    let [intrinsics, rotation] = ["K", "R"].map(|key| DMat3::from_cols_array_2d(&numbers(&camera[key])).transpose());
    let seen = intrinsics.inverse() * DVec3::new(x, y, 1.0);
    let seen = if camera["projection"] == "perspective" { seen * depth } else { seen.with_z(depth) };
    rotation.transpose() * (seen - DVec3::from_array(numbers(&camera["t"])))
}

/// The same by a frame of `transforms.json`.
fn by_nerf(frame: &Value, [x, y]: [f64; 2], depth: f64) -> DVec3 {
    let [fl_x, fl_y, cx, cy] = ["fl_x", "fl_y", "cx", "cy"].map(|key| numbers::<f64>(&frame[key]));
    let seen = DVec3::new((x + 0.5 - cx) / fl_x, -(y + 0.5 - cy) / fl_y, -1.0) * depth;
    DMat4::from_cols_array_2d(&numbers(&frame["transform_matrix"])).transpose().transform_point3(seen)
}

#[test]
fn a_pixel_and_its_depth_project_back_onto_the_surface() {
    let sandbox = ball();
    for flags in ["", "--crop 5,3,16,10", "--views 3"] {
        render(&sandbox, 0, &format!("--layers -o set/#.exr -o set/#.png {flags}"));
        let nerf = json(&sandbox, "set/transforms.json");
        let opencv = json(&sandbox, "set/cameras.json");
        for view in 0..3 {
            let (camera, frame) = (&opencv["cameras"][view], &nerf["frames"][view]);
            assert_eq!(frame["file_path"], format!("{view}.png"));
            let [depths, ids, xs, ys, zs] = ["depth.Z", "object.id", "position.X", "position.Y", "position.Z"]
                .map(|name| layer(&sandbox, &format!("set/{view}.exr"), name));
            let width: usize = numbers(&camera["width"]);
            assert!(ids.iter().sum::<f64>() > 30.0, "{flags}: view {view}");
            for (index, &depth) in depths.iter().enumerate() {
                let pixel = [(index % width) as f64, (index / width) as f64];
                // The mask has no holes, and no ragged edge.
                let [near, far] = [0.0, 1.0].map(|depth| by_opencv(camera, pixel, depth));
                let center = DVec3::new(1.0, 2.0, 3.0);
                let is_on_ball = (center - near).reject_from(far - near).length() < 1.0;
                assert_eq!((ids[index], depth.is_finite()), (f64::from(is_on_ball), is_on_ball));
                if !is_on_ball {
                    continue;
                }
                let point = by_opencv(camera, pixel, depth);
                assert!((point.distance(center) - 1.0).abs() < 1e-5, "{flags}: view {view} at {pixel:?}");
                assert!(point.distance(DVec3::new(xs[index], ys[index], zs[index])) < 1e-5);
                assert!(camera["projection"] != "perspective" || point.distance(by_nerf(frame, pixel, depth)) < 1e-9);
                let rows: [[f64; 4]; 3] = numbers(&camera["P"]);
                let [u, v, w] = rows.map(|row| point.extend(1.0).dot(row.into()));
                assert!((u / w - pixel[0]).abs().max((v / w - pixel[1]).abs()) < 1e-9);
            }
        }
    }
}

#[test]
fn ids_come_with_their_names() {
    let sandbox = ball();
    render(
        &sandbox,
        0,
        "--layers -o v.exr -D materials.a={} -D world.children=[{mesh='box',material='a',scale=0.01},'ball']",
    );
    let names = json(&sandbox, "ids.json");
    for (kind, key, name) in [("object", "node", "world/ball"), ("material", "name", "veil")] {
        let id = layer(&sandbox, "v-0002.exr", &format!("{kind}.id")).into_iter().fold(0.0, f64::max);
        let entry = names[format!("{kind}s")].as_array().unwrap().iter().find(|entry| entry["id"] == id).unwrap();
        assert_eq!((id, entry[key].as_str()), (2.0, Some(name)));
    }
}

#[test]
fn exact_layers_are_the_same_from_shards_checkpoints_and_any_seed() {
    let sandbox = ball();
    let still = |flags: &str| render(&sandbox, 0, &format!("--view front --layers {flags}"));
    still("-o whole.exr");
    still("-o resumed.exr --samples 1 --checkpoint c");
    still("-o resumed.exr --checkpoint c");
    still("--shard 0/2 -o a");
    still("--shard 1/2 -o b");
    sandbox.run(&words("merge b a -o merged.exr"));
    assert!(sandbox.read("resumed.exr") == sandbox.read("whole.exr"));
    assert!(sandbox.read("merged.exr") == sandbox.read("whole.exr"));
    still("-o other.exr --seed 7 --filter box");
    for name in ["depth.Z", "position.X", "object.id"] {
        assert_eq!(layer(&sandbox, "other.exr", name), layer(&sandbox, "whole.exr", name));
    }
}

#[test]
fn a_checkpoint_is_of_one_list_of_cameras() {
    let sandbox = ball();
    render(&sandbox, 0, "-o whole/#.png");
    render(&sandbox, 0, "--checkpoint c --time-limit 0.000001");
    render(&sandbox, 2, "--checkpoint c -D cameras.1.fov=31").says(&["differs in: views"]);
    render(&sandbox, 0, "--checkpoint c");
    for view in 0..3 {
        assert!(sandbox.read(&format!("s-views/000{view}.png")) == sandbox.read(&format!("whole/{view}.png")));
    }
}

#[test]
fn a_bare_model_is_seen_whole_from_every_side() {
    let sandbox = Sandbox::new();
    sandbox.write("m.obj", "v 0 0 0\nv 4 0 0\nv 0 1 0\nv 0 0 2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    sandbox.run(&words("render m.obj --views 12 --size 16x24 --samples 1 --layers -o ##.exr"));
    let mut sum = DVec3::ZERO;
    for (view, camera) in json(&sandbox, "cameras.json")["cameras"].as_array().unwrap().iter().enumerate() {
        let ids = layer(&sandbox, &format!("{view:02}.exr"), "object.id");
        let is_at_edge = |index: usize| [0, 15].contains(&(index % 16)) || [0, 23].contains(&(index / 16));
        assert!(ids.contains(&1.0) && (0..ids.len()).all(|index| ids[index] == 0.0 || !is_at_edge(index)));
        sum += DVec3::from_array(numbers(&camera["R"][2]));
    }
    assert!(sum.length() < 0.5, "{sum}");
}

#[test]
fn what_would_spoil_a_data_set_is_refused() {
    let sandbox = ball();
    sandbox.write("t.toml", BALL).write("theirs/transforms.json", "{}");
    render(&sandbox, 2, "-o theirs/#.png").says(&["transforms.json", "not written by raywright"]);
    assert_eq!(sandbox.read("theirs/transforms.json"), b"{}");
    render(&sandbox, 2, "t.toml -o {name}-#.png").says(&["a folder of their own"]);
    render(&sandbox, 0, "-o set/train-#.png");
    render(&sandbox, 2, "-o set/test-#.png").says(&["cameras.json", "train-0.png", "would be lost"]);
    render(&sandbox, 2, "-o #.png --stats cameras.json").says(&["a data set needs"]);
    render(&sandbox, 2, "--shard 0/2").says(&["cannot be sharded"]);
    render(&sandbox, 2, "--views 0").says(&["at least one view"]);
    render(&sandbox, 2, "--views 5,60,10").says(&["the lower one first"]);
    render(&sandbox, 2, "-D cameras.0.keys=[{time=0}]").says(&["stand still"]);
}
