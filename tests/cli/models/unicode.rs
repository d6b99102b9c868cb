//! Text that only looks plain.

use super::*;

const OBJ: &str = "v 0 0 0\nv -1 0 0\nv 0 1 0\nf 1 2 3\n";
const STL: &str = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex -1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid a\n";
const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n-1 0 0\n0 1 0\n3 0 1 2\n";

#[test]
fn every_kind_of_space_separates_words() {
    for (name, text) in [("a.obj", OBJ), ("a.stl", STL), ("a.ply", PLY)] {
        let expected = mesh_of(name, text);
        for space in ["\u{a0}", "\u{202f}", "\u{3000}", "\u{2003}\u{a0}", " \u{200b}"] {
            assert_eq!(mesh_of(name, text.replace(' ', space)), expected, "{name} with {space:?}");
        }
        assert_eq!(mesh_of(name, text.replace('\n', "\n\u{feff}").replace('-', "\u{2212}")), expected, "{name}");
        let latin_1: Vec<u8> = text.bytes().map(|byte| if byte == b' ' { 0xa0 } else { byte }).collect();
        assert_eq!(mesh_of(name, latin_1), expected, "{name}");
    }
}

#[test]
fn names_match_whatever_their_spaces_and_accents() {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", format!("mtllib a.mtl\nusemtl old rose\u{301}\0\n{OBJ}"));
    sandbox.write("a.mtl", "newmtl\u{a0}old\u{a0}ros\u{e9}\nKd\u{a0}1\u{a0}0\u{a0}0\nmap_Ke caf\u{e9} 9\u{202f}AM.png");
    sandbox.write("cafe\u{301} 9\u{202f}AM.png", png(&[[255; 4]]));
    let loaded = sandbox.model("a.obj");
    assert_eq!(loaded.warnings, []);
    assert_eq!(loaded.scene.materials[0].color.value, Vec3::X);
    assert!(loaded.scene.materials[0].emission.texture.is_some());
}

#[test]
fn a_mistyped_statement_is_not_dropped_in_silence() {
    for line in ["f1 3 2", "\u{ff46} 1 3 2"] {
        let loaded = Sandbox::new().write("a.obj", format!("{OBJ}vp 1\n{line}")).model("a.obj");
        assert_eq!(Vec::from_iter(loaded.warnings.iter().map(|warning| warning.line())), [Some(6)]);
    }
}

#[test]
fn a_scene_file_is_told_what_cannot_be_seen() {
    let sandbox = Sandbox::new();
    sandbox.refuses("a.toml", "[world]\nmesh\u{a0}= 'box'\n", &[":2:", "no-break space"]);
    sandbox.refuses("a.toml", "[world]\rmesh = 'box'\r", &["CR alone"]);
}
