//! Scene files, and the commands that read or write them without rendering.

use crate::support::{Sandbox, repository};
use raywright::ErrorKind;
use raywright::formats::scene_file::{Template, Up};
use raywright::formats::{self, LoadOptions};
use raywright::glam::{DVec3, Vec3};
use raywright::scene::{
    Alpha, Background, Light, MaterialId, Node, NodeId, Projection, Scene, Studio, Surface, Survey,
};
use serde_json::{Value, json};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n";

fn sandbox(scene: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("triangle.obj", TRIANGLE).write("scene.toml", scene);
    sandbox
}

#[track_caller]
fn info(scene: &str, flags: &[&str]) -> Value {
    sandbox(scene).run(&[&["info", "scene.toml", "--json"], flags].concat()).json()
}

#[track_caller]
fn refused(scene: &str, words: &[&str]) {
    sandbox(scene).expect(2, &["info", "scene.toml"]).says(words);
}

fn load(sandbox: &Sandbox) -> Scene {
    formats::load(&sandbox.path("scene.toml"), &LoadOptions::default()).unwrap().scene
}

/// `levels` named nodes, each with `fan` children that all lead to the next.
fn chain(levels: usize, fan: impl Fn(&str) -> String) -> String {
    let node = |level| format!("[nodes.n{level}]\nchildren = [{}]\n", fan(&format!("'n{}'", level + 1)));
    let nodes: String = (1..levels).map(node).collect();
    format!("[world]\nchildren = ['n1']\n{nodes}[nodes.n{levels}]\nmesh = 'triangle.obj'\n")
}

#[test]
fn a_point_is_scaled_rotated_translated_and_moved_by_the_parent() {
    let inner = "{ mesh = 'triangle.obj', scale = [3, 1, 1], rotate = [90, 90, 0], translate = [0, 0, 1] }";
    let figures = info(&format!("[world]\ntranslate = [10, 0, 0]\nchildren = [{inner}]"), &[]);
    assert_eq!(figures["bounds"], json!([[10.0, 0.0, -2.0], [12.0, 0.0, 1.0]]));
    assert_eq!(figures["area"], 3.0);
    let matrix = "[world]\nmesh = 'triangle.obj'\nmatrix = [0, 2, 0, 10, 0, 0, -1, 0, -3, 0, 0, 1, 0, 0, 0, 1]";
    assert_eq!(info(matrix, &[])["bounds"], json!([[10.0, 0.0, -2.0], [14.0, 0.0, 1.0]]));
}

#[test]
fn a_file_is_stored_once_and_the_nearest_material_wins() {
    let scene = "
        materials = { near = {}, far = {}, unseen = {}, unused = {} }
        meshes.named = { file = './triangle.obj' }
        nodes.shared = { mesh = 'named', material = 'near' }
        [world]
        material = 'far'
        children = ['shared', 'shared', { mesh = 'triangle.obj', visible = false, material = 'unseen' }]";
    let figures = info(scene, &[]);
    assert_eq!(
        [&figures["triangles"], &figures["instances"], &figures["materials"]],
        [&json!(1), &json!(2), &json!(["near"])]
    );
    let figures = info(scene, &["-D", "world.children.2.visible=true", "-D", "world.children.2.material="]);
    assert_eq!([&figures["triangles"], &figures["materials"]], [&json!(1), &json!(["far", "near"])]);
}

#[test]
fn keys_reach_the_scene() {
    let sandbox = sandbox(
        "render = { size = [3, 2], samples = 1e3, background = 'transparent', exposure = -1, accel = 'grid', density = 3 }
        camera = { type = 'orthographic', from = [0, 0, 5], at = [0, 0, 0], height = 4 }
        lights = [{ type = 'spot', position = [0, 4, 0], at = [0, 0, 0], intensity = 9, outer = 20 }]
        materials.leaf = { type = 'pbr', color = { image = 'leaf.png', scale = 2 }, alpha_cutoff = 0.5 }
        materials.wine = { type = 'glass', absorption = [0, 2, 2], emission = '#ffffff', emission_strength = 3 }
        world = { mesh = 'sphere', scale = 2 }",
    );
    image::RgbaImage::new(2, 2).save(sandbox.path("leaf.png")).unwrap();
    let scene = load(&sandbox);
    let settings = scene.settings;
    assert_eq!((settings.size.x, settings.samples, settings.background), (3, 1000, Background::Transparent));
    assert_eq!((settings.tone.exposure, settings.accel.density), (-1.0, Some(3.0)));
    assert_eq!(scene.camera.unwrap().projection, Projection::Orthographic { height: 4.0 });

    let root = &scene[Scene::ROOT];
    let position = DVec3::Y * 4.0;
    let intensity = Vec3::splat(9.0);
    assert_eq!(root.lights, [Light::Spot { position, direction: -position, intensity, inner: 15.0, outer: 20.0 }]);
    assert_eq!(root.transform, Default::default(), "the world's scale must leave `lights` alone");

    let [leaf, wine] = &scene.materials[..] else { panic!("two materials") };
    assert!(matches!(leaf.surface, Surface::Pbr(_)));
    let Surface::Glass(glass) = &wine.surface else { panic!("the wine is glass") };
    assert_eq!((leaf.alpha, leaf.opacity.texture.as_ref().unwrap().channel), (Alpha::Mask(0.5), 3));
    assert_eq!((glass.absorption.y, wine.color.value, wine.emission.value), (2.0, Vec3::ONE, Vec3::splat(3.0)));
}

#[test]
fn models_stand_up_from_z() {
    let standing = json!([[0.0, 0.0, -2.0], [1.0, 0.0, 0.0]]);
    assert_eq!(info("meshes.m = { file = 'triangle.obj', up = 'z' }\nworld.mesh = 'm'", &[])["bounds"], standing);
    assert_eq!(sandbox("").run(&["info", "triangle.obj", "--json", "--up", "z"]).json()["bounds"], standing);
}

#[test]
fn meshes_are_subdivided_before_their_normals_are_made() {
    let with = |keys: &str| {
        let scene = load(&sandbox(&format!("meshes.m = {{ shape = 'box', {keys} }}\nworld.mesh = 'm'")));
        scene.meshes.into_iter().next().unwrap().mesh
    };
    let fine = with("subdivide = 2, normals = 'smooth'");
    assert_eq!(fine.triangles.len(), 12 * 16);
    assert!(fine.positions.iter().zip(&fine.normals).all(|(position, normal)| position.normalize().dot(*normal) > 0.8));
    assert!(with("normals = 'flat'").normals.is_empty());
    assert!(with("crease_angle = 60").normals.iter().all(|normal| normal.abs().max_element() > 0.999));
    assert!(with("crease_angle = 100").normals.iter().all(|normal| normal.abs().max_element() < 0.9));
    refused("meshes.m = { shape = 'box', subdivide = 40 }\nworld.mesh = 'm'", &["scene.toml:1", "limit"]);
}

#[test]
fn nodes_repeat_in_rows_grids_and_rings() {
    for (repeat, instances, bounds) in [
        ("count = 3, step = [2, 1, 0]", 3, [[0.0, 0.0, 0.0], [5.0, 4.0, 0.0]]),
        ("count = [2, 1, 3], step = [4, 9, 1], centered = true", 6, [[-2.0, 0.0, -1.0], [3.0, 2.0, 1.0]]),
        ("count = 4, radius = 5", 4, [[-5.0, 0.0, -5.0], [5.0, 2.0, 5.0]]),
        ("count = 2, radius = 1, axis = 'x'", 2, [[0.0, -3.0, 0.0], [1.0, 3.0, 0.0]]),
    ] {
        let figures = info(&format!("[world]\nmesh = 'triangle.obj'\nrepeat = {{ {repeat} }}"), &[]);
        assert_eq!((&figures["instances"], &figures["bounds"]), (&json!(instances), &json!(bounds)), "{repeat}");
    }
}

#[test]
fn scattering_covers_a_transformed_node_alike_on_any_number_of_threads() {
    let sandbox = sandbox(
        "nodes.field = { mesh = 'plane', scale = 100, translate = [0, 7, 0] }
        world = { mesh = 'triangle.obj', scatter = { over = 'field', count = 20_000, scale = [0.5, 1] } }",
    );
    let on = |threads| sandbox.run(&["info", "scene.toml", "--json", "--threads", threads]).json();
    assert_eq!(on("1"), on("3"));
    let figures = on("2");
    let [min, max]: [[f64; 3]; 2] = serde_json::from_value(figures["bounds"].clone()).unwrap();
    assert_eq!((&figures["instances"], min[1]), (&json!(20_000), 7.0));
    assert!([-min[0], -min[2], max[0], max[2]].iter().all(|edge| (99.0..101.0).contains(edge)));
}

#[test]
fn a_trillion_instances_are_measured_and_shown_briefly() {
    let moved = |next: &str| (0..10).map(|x| format!("{{ children = [{next}], translate = [{x}, 0, 0] }},")).collect();
    let figures = info(&chain(13, moved), &[]);
    assert_eq!((&figures["instances"], &figures["area"]), (&json!(10_u64.pow(12)), &json!(1e12)));
    assert_eq!((&figures["bounds"][1], &figures["estimated"]), (&json!([109.0, 2.0, 0.0]), &json!(false)));

    let twist = |next: &str, k| format!("{{ children = [{next}], rotate = [{k}7, 3{k}, 0], scale = [1, 0.9{k}, 1] }},");
    let twisted = chain(13, |next| (1..=10).map(|k| twist(next, k)).collect());
    let text = sandbox(&twisted).run(&["info", "scene.toml"]).stdout;
    assert!(text.contains("(estimate)") && text.contains("10 × n13") && text.lines().count() < 40, "{text}");
}

#[test]
fn limits_are_named_with_their_figures() {
    assert_eq!(info(&chain(1000, str::to_owned), &[])["instances"], 1);
    refused(&chain(1001, str::to_owned), &["scene.toml:", "limit", "1000"]);
    refused(&chain(30_000, str::to_owned), &["limit", "1000"]);
    refused(&chain(66, |next| format!("{next}, {next}")), &["scene.toml:1", "limit", "2^63"]);
    refused(&format!("world = {}", "{ children = [".repeat(5000)), &["scene.toml:1", "limit", "80"]);
    refused("render.size = [20000, 20000]", &["scene.toml:1", "limit", "268435456"]);
    refused("meshes.m = { shape = 'sphere', segments = 1e6 }\nworld.mesh = 'm'", &["limit", "triangles"]);
    let half = "{ mesh = 'box', repeat = { count = 3e7, radius = 1 } }";
    refused(&format!("world.children = [\n{half},\n{half}]"), &["scene.toml:3", "limit", "50000000"]);
}

#[test]
fn an_error_has_a_line_a_caret_and_the_nearest_name() {
    let message = sandbox("[materials.gold]\ntype = 'metal'\nroughnes = 0.2\n").expect(2, &["info", "scene.toml"]);
    let expected = "error: scene.toml:3: unknown key `roughnes`; did you mean `roughness`?\n  |\n3 | roughnes = 0.2\n  | ^^^^^^^^\n";
    assert_eq!(message.stderr, expected);
}

#[test]
fn check_lists_every_problem_in_one_run() {
    let lines = [
        ("camera = { from = [1, 2, 3], at = [1, 2, 3] }", "own target"),
        ("render.filter = 'gausian'", "`gaussian`?"),
        ("environment.image = 'sky.hdr'", "sky.hdr"),
        ("lights = [{ type = 'sun', direction = [0, 0, 0], irradiance = 1 }]", "no length"),
        ("materials.gold = { type = 'metal', ior = 2 }", "`ior` does not apply to a metal"),
        ("materials.wood = { color = 'broken.png' }", "broken.png"),
        ("nodes.wheel = { mesh = 'sphre' }", "`sphere`?"),
        ("nodes.axle = { children = ['whel'] }", "`wheel`?"),
        ("nodes.hub = { material = 'glod' }", "`gold`?"),
        ("nodes.far = { translate = [0, nan, 0] }", "NaN"),
        ("nodes.loop = { children = [{ children = ['loop'] }] }", "cycle: loop -> loop"),
        ("world.mesh = 'broken.obj'", "broken.obj:2"),
    ];
    let sandbox = sandbox(&lines.map(|(line, _)| line).join("\n"));
    let output =
        sandbox.write("broken.png", "?").write("broken.obj", "v 0 0 0\nf 1 2 3\n").expect(2, &["check", "scene.toml"]);
    let errors: Vec<&str> = output.stderr.lines().filter(|line| line.starts_with("error")).collect();
    assert_eq!(errors.len(), lines.len(), "{}", output.stderr);
    for (number, (error, (_, cause))) in (1..).zip(errors.iter().zip(lines)) {
        assert!(error.contains(&format!("scene.toml:{number}: ")) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_failed_load_lists_the_files_that_it_looked_for() {
    let sandbox = sandbox("world.mesh = 'later.obj'");
    let failure = formats::scene_file::examine(&sandbox.path("scene.toml"), &LoadOptions::default()).unwrap_err();
    assert_eq!(failure.files, [sandbox.path("later.obj"), sandbox.path("scene.toml")]);
}

#[test]
fn an_error_keeps_its_kind_when_it_is_given_a_line() {
    for (scene, kind) in [
        ("world = {", ErrorKind::Malformed),
        ("world.mesh = 'sphre'", ErrorKind::Malformed),
        ("nodes.a.children = ['a']", ErrorKind::Malformed),
        ("world.mesh = 'absent.obj'", ErrorKind::Io),
        ("environment.image = 'triangle.obj'", ErrorKind::Unsupported),
        ("render.size = [20000, 20000]", ErrorKind::Limit),
        ("world.repeat = { count = 1e9, radius = 1 }", ErrorKind::Limit),
    ] {
        let error = formats::load(&sandbox(scene).path("scene.toml"), &LoadOptions::default()).unwrap_err();
        assert_eq!((error.kind(), error.line()), (kind, Some(1)), "{error}");
    }
    let options = LoadOptions { overrides: vec!["camera.fob=3".parse().unwrap()], ..LoadOptions::default() };
    assert_eq!(formats::load(&sandbox("").path("scene.toml"), &options).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_template_passes_over_ids_that_lead_nowhere() {
    let mut dangling = Scene::default();
    let node = dangling.add_node(Node { material: Some(MaterialId(7)), ..Node::default() });
    dangling[Scene::ROOT].children = vec![NodeId(9), node];
    let mut rootless = Scene::default();
    rootless.nodes.clear();
    for scene in [&dangling, &rootless] {
        let text =
            Template { scene, model: "a.obj", up: Up::Y, variant: None, material: None, sky_file: None }.to_string();
        assert!(text.ends_with("children = [\"model\"]\n"), "{text}");
    }
}

#[test]
fn an_override_is_blamed_for_its_own_errors() {
    let sandbox = sandbox("camera.fov = 30");
    sandbox.expect(2, &["info", "scene.toml", "-D", "camera.fob=3"]).says(&["-D camera.fob=3", "`fov`?"]);
    sandbox.expect(2, &["info", "triangle.obj", "-D", "render.size=[0, 1]"]).says(&["-D render.size=[0, 1]"]);
    sandbox.expect(2, &["info", "scene.toml", "-D", "camera"]).says(&["KEY=VALUE"]);
}

#[test]
fn strict_makes_a_warning_an_error() {
    let sandbox = sandbox("world.mesh = 'bare.obj'");
    sandbox.write("bare.obj", format!("mtllib gone.mtl\n{TRIANGLE}"));
    sandbox.run(&["check", "scene.toml"]).says(&["warning:", "gone.mtl"]);
    sandbox.expect(2, &["check", "scene.toml", "--strict"]).says(&["error:", "gone.mtl"]);
}

#[test]
fn scene_files_from_windows_read_the_same() {
    let text = "\u{feff}# Café\r\n[world]\r\nmesh = 'parts\\triangle.obj'\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16, b"# Caf\xe9\nworld.mesh = 'triangle.obj'"] {
        let sandbox = sandbox("");
        sandbox.write("parts/triangle.obj", TRIANGLE).write("scene.toml", bytes);
        assert_eq!(sandbox.run(&["info", "scene.toml", "--json"]).json()["area"], 1.0);
    }
}

#[test]
fn init_quotes_odd_names_and_overwrites_nothing() {
    let sandbox = sandbox("");
    let name = if cfg!(unix) { "a \"b\"\n[c]\\'.obj" } else { "a 'b' [c].obj" };
    sandbox.write(name, TRIANGLE).write("shots/keep.toml", "mine");
    sandbox.run(&["init", name, "-o", "shots/new.toml"]);
    assert_eq!(sandbox.run(&["info", "shots/new.toml", "--json"]).json()["triangles"], 3);
    sandbox.expect(2, &["init", name, "-o", "shots/keep.toml"]).says(&["keep.toml", "exists"]);
    assert_eq!(sandbox.read("shots/keep.toml"), b"mine");
}

#[test]
fn init_writes_a_scene_that_renders_as_the_bare_model_does() {
    let teapot = repository("assets/teapot.obj");
    let looks = ["--material", "#c04030", "--view", "-50,30", "--environment", "sunset", "--up", "z"];
    for flags in [&[][..], &looks, &["--material", "glass", "--view", "bottom"]] {
        let sandbox = Sandbox::new();
        sandbox.run(&[&["init", &teapot], flags].concat());
        let small = ["--size", "40x30", "--samples", "2"];
        sandbox.run(&[&["render", &teapot, "-o", "bare.exr"], &small[..], flags].concat());
        sandbox.run(&[&["render", "teapot.toml", "-o", "scene.exr"], &small[..]].concat());
        assert!(sandbox.read("bare.exr") == sandbox.read("scene.exr"), "{flags:?}");
    }
}

#[test]
fn the_studio_lights_only_scenes_that_show_no_other_light() {
    let lamp = "materials.lamp.emission = 1\nmaterials.matte = {}\n";
    for (world, is_lit_by_studio) in [
        ("{ mesh = 'box' }", true),
        ("{ mesh = 'box', material = 'lamp' }", false),
        ("{ mesh = 'box', children = [{ mesh = 'box', material = 'lamp', visible = false }] }", true),
        ("{ material = 'lamp', children = [{ mesh = 'box', material = 'matte' }] }", true),
        ("{ mesh = 'box', lights = [{ type = 'point', intensity = 1 }] }", false),
    ] {
        let mut scene = load(&sandbox(&format!("{lamp}world = {world}")));
        Studio::default().furnish(&mut scene, false).unwrap();
        assert_eq!((scene.environment.is_some(), scene.camera.is_some()), (is_lit_by_studio, true), "{world}");
    }
}

#[test]
fn framing_ignores_a_shadow_catcher() {
    let with_ground = |ground: &str| {
        let scene =
            format!("materials.ground.type = 'shadow-catcher'\nworld = {{ mesh = 'torus', children = [{ground}] }}");
        load(&sandbox(&scene)).camera_or_framing().unwrap()
    };
    assert_eq!(with_ground("{ mesh = 'plane', scale = 100, material = 'ground' }"), with_ground(""));
}

#[test]
fn a_scene_without_a_world_and_a_file_of_another_kind_are_named_as_such() {
    sandbox("nodes.ball.mesh = 'sphere'").run(&["check", "scene.toml"]).says(&["warning:", "`[world]`"]);
    sandbox("").write("model.max", "Scene\0").expect(2, &["check", "model.max"]).says(&["model.max", "OBJ"]);
}

#[test]
fn topology_has_an_entry_for_each_mesh() {
    let entries = &info(
        "meshes.ball = { shape = 'sphere', segments = 96 }
        world.children = [{ mesh = 'torus' }, { mesh = 'ball' }, { mesh = 'torus' }]",
        &["--topology"],
    )["topology"];
    let genera: Vec<_> =
        entries.as_array().unwrap().iter().map(|entry| json!([entry["mesh"], entry["genus"]])).collect();
    assert_eq!(genera, [json!(["torus", 1]), json!(["ball", 0])]);
}

#[test]
fn a_lone_sphere_has_the_topology_of_its_stand_in() {
    assert_eq!(info("world.mesh = 'sphere'", &["--topology"])["topology"][0]["genus"], 0);
}

#[test]
fn far_spheres_keep_their_places() {
    let points = "[[500000, 0, 5000000], [500000, 0, 5000000.2]]";
    let scene = format!("world.mesh = 's'\nmeshes.s = {{ shape = 'spheres', radius = 0.1, points = {points} }}");
    let scene = load(&sandbox(&scene));
    assert_eq!(scene.meshes[0].mesh.origin, DVec3::new(5e5, 0.0, 5e6));
    let bounds = Survey::new(&scene).unwrap().bounds(Scene::ROOT);
    assert!(bounds.max.abs_diff_eq(DVec3::new(500_000.1, 0.1, 5_000_000.3), 1e-4), "{bounds:?}");
}

#[test]
fn a_text_of_points_takes_the_radius_and_names_the_line_of_a_short_strand() {
    let sandbox = sandbox("world.mesh = 'c'\nmeshes.c = { shape = 'curves', file = 'c.txt', radius = 0.5 }");
    sandbox.write("c.txt", "0 0 0\n0 1 0\n");
    assert_eq!(load(&sandbox).meshes[0].exact.as_ref().unwrap().points()[0].w, 0.5);
    sandbox.write("c.txt", "0 0 0\n0 1 0\n\n1 0 0\n");
    sandbox.expect(2, &["info", "scene.toml"]).says(&["c.txt:4", "curve 1 has 1 point"]);
}

#[test]
fn a_hair_file_as_a_model_is_pointed_to_curves() {
    let sandbox = sandbox("world.mesh = 'x.hair'");
    sandbox.write("x.hair", "HAIR").expect(2, &["info", "scene.toml"]).says(&["shape = \"curves\""]);
}

#[test]
fn a_black_picture_is_blamed_on_a_sun_that_has_set() {
    for elevation in [-90, -17] {
        let scene = format!("world.mesh = 'box'\nenvironment.sun = [0, {elevation}]");
        let arguments = ["render", "scene.toml", "--size", "8x6", "--samples", "1"];
        sandbox(&scene).run(&arguments).says(&["sun below the horizon"]);
    }
}

#[test]
fn init_writes_the_variant() {
    let model = json!({
        "asset": { "version": "2.0" },
        "extensions": { "KHR_materials_variants": { "variants": [{ "name": "beach" }] } },
        "buffers": [{ "uri": "a.bin", "byteLength": 36 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [{
            "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]
        }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "nodes": [{ "mesh": 0 }],
        "scenes": [{ "nodes": [0] }]
    });
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    let sandbox = Sandbox::new();
    sandbox.write("a.gltf", model.to_string()).write("a.bin", corners.as_flattened());
    sandbox.run(&["init", "a.gltf", "--variant", "beach"]);
    assert!(String::from_utf8_lossy(&sandbox.read("a.toml")).contains("variant = \"beach\""));
    sandbox.run(&["check", "a.toml"]);
}

#[test]
fn the_example_scenes_have_no_problems() {
    let paths = std::fs::read_dir(repository("scenes")).unwrap().map(|entry| entry.unwrap().path());
    let scenes: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).collect();
    let names = scenes.iter().map(|path| path.to_str().unwrap());
    Sandbox::new().run(&["check", "--strict"].into_iter().chain(names).collect::<Vec<_>>());
}

#[test]
fn the_published_schema_is_current_and_the_manual_has_every_key() {
    let schema = Sandbox::new().run(&["generate", "schema"]).json();
    let read = |path| std::fs::read_to_string(repository(path)).unwrap();
    let published: Value = serde_json::from_str(&read("docs/scene.schema.json")).unwrap();
    assert!(schema == published, "run `raywright generate schema > docs/scene.schema.json`");
    let pages = ["docs/scene-format.md", "docs/materials.md", "docs/media.md", "docs/motion.md"];
    let manual = pages.map(read).concat();
    let tables = schema["definitions"].as_object().unwrap().values();
    for key in tables.filter_map(|table| table["properties"].as_object()).flat_map(|keys| keys.keys()) {
        assert!(manual.contains(&format!("`{key}`")), "none of {pages:?} has `{key}`");
    }
}

#[test]
fn generated_help_covers_the_flags_of_every_command() {
    for product in [&["man"][..], &["reference"], &["completions", "bash"], &["completions", "fish"]] {
        let text = Sandbox::new().run(&[&["generate"], product].concat()).stdout;
        assert!(["strict", "material", "topology"].iter().all(|flag| text.contains(flag)), "{product:?}");
    }
}
