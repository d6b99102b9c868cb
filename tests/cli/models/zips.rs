use super::*;

const MODEL: &[u8] = b"mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n";
const SQUARE: &[u8] = b"OFF\n4 1 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n";

fn triangles(sandbox: &Sandbox, name: &str) -> usize {
    sandbox.model(name).scene.meshes[0].mesh.triangles.len()
}

#[test]
fn a_model_in_a_nested_zip_finds_its_side_files() {
    let library = b"newmtl m\nmap_Kd D:\\work\\Old Oak.tga\n";
    let source = zip_of(&[("chair\\m.obj", MODEL), ("chair\\M.MTL", library), ("__MACOSX/chair/._m.obj", b"junk")]);
    let download = zip_of(&[("source/chair.zip", &source), ("textures/old_oak.png", &png(&[[255; 4]]))]);
    let sandbox = Sandbox::new();
    sandbox.write("a.zip", download);
    for name in ["a.zip", "a.zip/source/chair.zip/chair/m.obj"] {
        let loaded = sandbox.model(name);
        assert_eq!(loaded.warnings, []);
        assert!(loaded.scene.materials[0].color.texture.is_some());
        assert!(loaded.files.contains(&sandbox.path("a.zip")));
    }
}

#[test]
fn the_richest_format_wins_and_a_path_chooses_among_equals() {
    let sandbox = Sandbox::new();
    assert_eq!(triangles(sandbox.write("a.zip", zip_of(&[("m.off", SQUARE), ("m.obj", MODEL)])), "a.zip"), 1);
    let pack = zip_of(&[("x/one.off", SQUARE), ("two.off", SQUARE)]);
    sandbox.refuses("a.zip", pack, &["several", "one.off", "two.off"]);
    assert_eq!(triangles(&sandbox, "a.zip/x/one.off"), 2);
    assert_eq!(triangles(sandbox.write("a.toml", "[world]\nmesh = 'a.zip/two.off'\n"), "a.toml"), 2);
}

#[test]
fn no_name_leads_out_of_the_archive() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write("outside.png", png(&[[255; 4]])).path("outside.png");
    for name in ["../outside.png", "outside.png", outside.to_str().unwrap()] {
        let library = format!("newmtl m\nmap_Kd {name}\n");
        let loaded = sandbox.write("a.zip", zip_of(&[("m.obj", MODEL), ("m.mtl", library.as_bytes())])).model("a.zip");
        assert!(loaded.scene.materials[0].color.texture.is_none());
        assert!(loaded.warnings[0].message().contains("was not found"));
    }
    sandbox.refuses("a.zip", zip_of(&[("../m.off", SQUARE)]), &["no model"]);
}

#[test]
fn broken_and_swollen_archives_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    let sound = zip_of(&[("m.off", SQUARE)]);
    // A field of the one record in the central directory.
    let with_field = |offset: usize, value: u32| {
        let start = sound.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap() + offset;
        [&sound[..start], &value.to_le_bytes(), &sound[start + 4..]].concat()
    };
    let [checksum, length] = [16, 24];
    sandbox.refuses("a.zip", with_field(checksum, 1), &["m.off", "cannot be unpacked"]);
    sandbox.refuses("a.zip", with_field(length, 9), &["m.off"]);
    sandbox.refuses("a.zip", &sound[..sound.len() / 2], &["damaged"]);
    sandbox.refuses("a.zip", zip_of(&[("notes.txt", b"")]), &["no model", "notes.txt"]);
    sandbox.refuses("a.zip", zip_of(&[("m.obj", b"")]), &["m.obj", "empty"]);
    let deep = (0..5).fold(sound, |inner, _| zip_of(&[("a.zip", &inner)]));
    sandbox.refuses("a.zip", deep, &["no model"]);
}
