//! `raywright cast`: its files byte by byte, and what the numbers in them mean.

use crate::support::Sandbox;

const INFINITY: f32 = f32::INFINITY;
/// Two triangles in the plane z = 0, which cover x and y from 0 to 1.
const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n";

/// A record of the output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Hit {
    t: f32,
    instance: u64,
    triangle: u32,
    u: f32,
    v: f32,
}

const MISS: Hit = Hit { t: INFINITY, instance: 0, triangle: 0, u: 0.0, v: 0.0 };

impl Hit {
    fn from_bytes(record: &[u8; 24]) -> Self {
        let word = |offset: usize| *record[offset..].first_chunk::<4>().unwrap();
        Self {
            t: f32::from_le_bytes(word(0)),
            instance: u64::from_le_bytes(*record[4..].first_chunk().unwrap()),
            triangle: u32::from_le_bytes(word(12)),
            u: f32::from_le_bytes(word(16)),
            v: f32::from_le_bytes(word(20)),
        }
    }
}

/// A file as NumPy's format documents it.
fn npy(kind: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{:117}\n", format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': {shape}, }}"));
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn rays<const N: usize>(rays: &[[f32; N]]) -> Vec<u8> {
    let data: Vec<_> = rays.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
    npy("<f4", false, &format!("({}, {N})", rays.len()), &data)
}

/// From z = 1, along -Z.
fn down(x: f32, y: f32) -> [f32; 6] {
    [x, y, 1.0, 0.0, 0.0, -1.0]
}

fn with_square() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("square.obj", SQUARE);
    sandbox
}

#[track_caller]
fn cast(sandbox: &Sandbox, arguments: &[&str], rays: &[u8]) -> Vec<Hit> {
    sandbox.write("rays.npy", rays).run(&[&["cast", "--rays", "rays.npy", "-o", "hits.npy"], arguments].concat());
    let file = sandbox.read("hits.npy");
    let (header, data) = file[10..].split_at(u16::from_le_bytes([file[8], file[9]]).into());
    let header = str::from_utf8(header).unwrap().replace(' ', "");
    let (records, rest) = data.as_chunks();
    assert!(file.starts_with(b"\x93NUMPY\x01\x00") && rest.is_empty());
    assert!(header.contains("[('t','<f4'),('instance','<u8'),('triangle','<u4'),('u','<f4'),('v','<f4')"), "{header}");
    assert!(header.contains(&format!("'shape':({},)", records.len())), "{header}");
    records.iter().map(Hit::from_bytes).collect()
}

#[test]
fn hits_give_distance_triangle_and_weights_and_any_gives_only_zeros() {
    let sandbox = with_square();
    let long = [0.25, 0.75, -2.0, 0.0, 0.0, 8.0];
    let rays = rays(&[down(0.75, 0.25), long, down(2.0, 0.0)]);
    let first = Hit { t: 1.0, instance: 0, triangle: 0, u: 0.5, v: 0.25 };
    let second = Hit { t: 0.25, instance: 0, triangle: 1, u: 0.25, v: 0.5 };
    assert_eq!(cast(&sandbox, &["square.obj"], &rays), [first, second, MISS]);
    assert_eq!(cast(&sandbox, &["square.obj", "--any"], &rays), [Hit::default(), Hit::default(), MISS]);
}

#[test]
fn a_hit_counts_after_tmin_and_up_to_tmax_and_broken_rays_miss() {
    let within = |z: f32, tmin: f32, tmax: f32| [0.75, 0.25, z, 0.0, 0.0, -1.0, tmin, tmax];
    let hitting = [within(1.0, 0.0, 1.0), within(1.0, 1f32.next_down(), INFINITY), within(1.0, -INFINITY, 2.0)];
    let missing = [
        within(1.0, 1.0, 2.0),
        within(1.0, 0.0, 1f32.next_down()),
        within(0.0, -1.0, 1.0),
        within(-0.5, -1.0, 1.0),
        within(1.0, 2.0, 0.0),
        within(1.0, f32::NAN, 2.0),
        within(1.0, 0.0, f32::NAN),
        within(f32::NAN, 0.0, 2.0),
        within(INFINITY, 0.0, INFINITY),
        [0.75, 0.25, 1.0, 0.0, 0.0, 0.0, 0.0, INFINITY],
        [0.75, 0.25, 1.0, 0.0, 0.0, -INFINITY, 0.0, INFINITY],
    ];
    for arguments in [&["square.obj"][..], &["square.obj", "--any"]] {
        let hits = cast(&with_square(), arguments, &rays(&[&hitting[..], &missing].concat()));
        assert!(hits[..3].iter().all(|hit| hit.t <= 1.0) && hits[3..] == missing.map(|_| MISS), "{hits:?}");
    }
}

#[test]
fn rays_may_be_in_either_byte_order_and_either_layout_or_be_none() {
    let sandbox = with_square();
    let two = [down(0.75, 0.25), down(0.25, 0.5)];
    let expected = cast(&sandbox, &["square.obj"], &rays(&two));
    let by_columns: Vec<_> = (0..6).flat_map(|column| two.map(|ray| ray[column].to_be_bytes())).flatten().collect();
    assert_eq!(cast(&sandbox, &["square.obj"], &npy(">f4", true, "(2, 6)", &by_columns)), expected);
    assert_eq!(cast(&sandbox, &["square.obj"], &rays::<8>(&[])), []);
}

#[test]
fn instances_are_numbered_depth_first_and_ties_go_to_the_lowest() {
    let sandbox = with_square();
    let scene = "
        nodes.square = { mesh = 'square.obj' }
        nodes.pair = { mesh = 'square.obj', children = [{ children = ['square'], translate = [2, 0, 0] }] }
        [world]
        children = [
            { children = ['pair'], translate = [0, 4, 0] },
            { children = ['pair'], visible = false },
            { children = ['pair'], repeat = { count = 2, step = [0, 2, 0] } },
            'square',
        ]";
    let places = [4.5, 0.5, 2.5].map(|y| [down(0.5, y), down(2.5, y)]);
    let hits = cast(sandbox.write("scene.toml", scene), &["scene.toml"], &rays(places.as_flattened()));
    assert_eq!(hits, [0, 1, 2, 3, 4, 5].map(|instance| Hit { t: 1.0, instance, triangle: 0, u: 0.0, v: 0.5 }));
}

#[test]
fn instance_numbers_reach_a_trillion() {
    let mut scene = "world.children = ['level12']\nnodes.level0.mesh = 'square.obj'\n".to_owned();
    for level in 0..12 {
        let mut step = [0; 3];
        step[level / 4] = 2 * 10i32.pow(level as u32 % 4);
        let copies = format!("children = ['level{level}'], repeat = {{ count = 10, step = {step:?} }}");
        scene += &format!("nodes.level{} = {{ {copies} }}\n", level + 1);
    }
    let onto = |[x, y, z]: [f32; 3]| [2.0 * x + 0.75, 2.0 * y + 0.25, 2.0 * z + 1.0, 0.0, 0.0, -1.0];
    let rays = rays(&[[0.0; 3], [9012.0, 5678.0, 1234.0], [9999.0; 3]].map(onto));
    let hits = cast(with_square().write("scene.toml", scene), &["scene.toml"], &rays);
    assert_eq!(
        hits,
        [0, 1234_5678_9012, 9999_9999_9999].map(|instance| Hit { t: 1.0, instance, triangle: 0, u: 0.5, v: 0.25 })
    );
}

#[test]
fn far_off_scenes_keep_detail_that_f32_coordinates_would_lose() {
    let sandbox = with_square();
    let corners = "v 4999999.9 -7000000.1 0\nv 5000000.3 -7000000.1 0\nv 4999999.9 -6999999.7 0\nf 1 2 3";
    let moved = "[world]\nmesh = 'near.obj'\ntranslate = [4999999.9, -7000000.1, 0]";
    sandbox
        .write("far.obj", corners)
        .write("near.obj", "v 0 0 0\nv 0.4 0 0\nv 0 0.4 0\nf 1 2 3")
        .write("far.toml", moved);
    for scene in ["far.obj", "far.toml"] {
        let hits = cast(&sandbox, &[scene], &rays(&[down(5e6, -7e6), down(5e6 + 0.5, -7e6)]));
        let Hit { t, u, v, .. } = hits[0];
        assert!(t == 1.0 && (u - 0.25).abs() < 1e-5 && (v - 0.25).abs() < 1e-5 && hits[1] == MISS, "{hits:?}");
    }
}

#[test]
fn cut_outs_and_nodes_hidden_from_the_camera_are_solid() {
    let scene = "materials.air = { type = 'pbr', opacity = 0 }
        world = { mesh = 'square.obj', material = 'air', hidden_from_camera = true }";
    assert_eq!(cast(with_square().write("scene.toml", scene), &["scene.toml"], &rays(&[down(0.5, 0.2)]))[0].t, 1.0);
    assert_eq!(cast(Sandbox::new().write("empty.toml", ""), &["empty.toml"], &rays(&[down(0.5, 0.2)])), [MISS]);
}

#[test]
fn stats_hold_times_and_counts() {
    let sandbox = with_square();
    cast(&sandbox, &["square.obj", "--stats", "stats.json"], &rays(&[down(0.5, 0.2), down(2.0, 0.0)]));
    let stats: serde_json::Value = serde_json::from_slice(&sandbox.read("stats.json")).unwrap();
    let [load, build, cast, total] =
        ["load", "build", "cast", "total"].map(|key| stats["seconds"][key].as_f64().unwrap());
    assert!(load + build + cast <= total && stats["rays"] == 2 && stats["hits"] == 1, "{stats}");
}

#[test]
fn bad_ray_files_are_refused_with_the_cause_and_nothing_is_written() {
    let sandbox = with_square();
    let good = rays(&[down(0.0, 0.0); 4]);
    for (file, cause) in [
        (Vec::new(), "not a .npy file"),
        (b"0 0 1 0 0 -1\n".to_vec(), "not a .npy file"),
        (good[..40].to_vec(), "not a .npy file"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(), "not a .npy file"),
        (good[..good.len() - 1].to_vec(), "ends before"),
        (npy("<f4", false, "(1000000000000, 8)", &[]), "ends before"),
        (npy("<f4", false, "(9223372036854775807, 8)", &[]), "rays.npy"),
        (npy("<f4", false, "(-1, 8)", &[]), "not a .npy file"),
        (npy("<f4", false, "(1, 7)", &[0; 28]), "(N, 8) or (N, 6)"),
        (npy("<f4", false, "(8,)", &[0; 32]), "(N, 8) or (N, 6)"),
        (npy("<f8", false, "(1, 6)", &[0; 48]), "float32"),
        (npy("<f2", false, "(100, 6)", &[0; 1200]), "float32"),
        (npy("<i4", false, "(1, 6)", &[0; 24]), "float32"),
    ] {
        sandbox.write("rays.npy", file);
        sandbox.expect(2, &["cast", "square.obj", "--rays", "rays.npy", "-o", "hits.npy"]).says(&["rays.npy", cause]);
        assert!(!sandbox.path("hits.npy").exists());
    }
    sandbox.expect(2, &["cast", "square.obj", "--rays", "absent.npy", "-o", "hits.npy"]).says(&["absent.npy"]);
}

#[test]
fn no_output_replaces_an_input_or_the_other_output() {
    let sandbox = with_square();
    let good = rays(&[down(0.0, 0.0)]);
    sandbox.write("rays.npy", &good);
    for [hits, stats] in
        [["./rays.npy", "s.json"], ["square.obj", "s.json"], ["h.npy", "rays.npy"], ["h.npy", "./h.npy"]]
    {
        sandbox.expect(2, &["cast", "square.obj", "--rays", "rays.npy", "-o", hits, "--stats", stats]);
    }
    assert!(sandbox.read("rays.npy") == good && sandbox.read("square.obj") == SQUARE.as_bytes());
}
