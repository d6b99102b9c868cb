//! The kinds of errors and warnings, which programs that use the library match on.

use super::*;
use raywright::ErrorKind;
use raywright::formats::{Files, model};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

#[test]
fn an_error_has_its_kind_and_its_file() {
    let gltf = |members: &str| format!(r#"{{"asset": {{"version": "2.0"}}, {members}}}"#);
    let cases = [
        ("a.max", TRIANGLE.into(), ErrorKind::Unsupported),
        ("a.obj", String::new(), ErrorKind::Malformed),
        ("a.obj", "v 0 0 0\nf 1 2 3\n".into(), ErrorKind::Malformed),
        ("a.obj", "v 0 0 0\np 1\n".into(), ErrorKind::Unsupported),
        ("a.stl", "solid a\nfacet".into(), ErrorKind::Malformed),
        ("a.ply", "ply\nformat ascii 1.0\n".into(), ErrorKind::Malformed),
        ("a.gltf", gltf(r#""scene": 3"#), ErrorKind::Malformed),
        ("a.gltf", gltf(r#""extensionsRequired": ["VENDOR_unknown"]"#), ErrorKind::Unsupported),
        ("a.gltf", gltf(r#""buffers": [{"byteLength": 4, "uri": "gone.bin"}]"#), ErrorKind::Io),
    ];
    let sandbox = Sandbox::new();
    for (name, contents, kind) in cases {
        let path = sandbox.write(name, contents).path(name);
        let Err(error) = model::load(&path, &Files::default()) else { panic!("{name} loads") };
        assert_eq!(error.kind(), kind, "{error}");
        assert_eq!(error.path(), Some(&*path));
    }
}

#[test]
fn a_warning_has_the_kind_of_its_cause() {
    let cases = [
        ("mtllib gone.mtl", ErrorKind::Io),
        ("surf 0 1 0 1 1 2 3", ErrorKind::Unsupported),
        ("v nan 0 0\nf 1 2 4", ErrorKind::Malformed),
    ];
    for (statements, kind) in cases {
        let loaded = Sandbox::new().write("a.obj", format!("{TRIANGLE}{statements}\n")).model("a.obj");
        let kinds: Vec<ErrorKind> = loaded.warnings.iter().map(|warning| warning.kind()).collect();
        assert_eq!(kinds, [kind], "{statements}");
    }
}
