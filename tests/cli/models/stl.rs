use super::*;

const SQUARE: [[[f32; 3]; 3]; 2] =
    [[[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0]], [[-0.0, 0.0, 0.0], [2.0, 2.0, 0.0], [0.0, 2.0, 0.0]]];

const MESHLAB: &str = "COLOR=\x7f\x7f\x7f MATERIAL=\x7f\x7f\x7f";

fn binary(header: &str, count: u32, attributes: [u16; 2]) -> Vec<u8> {
    let mut file = [format!("{header:80}").as_bytes(), &count.to_le_bytes()].concat();
    for (corners, attribute) in SQUARE.iter().zip(attributes) {
        file.extend([f32::NAN; 3].iter().chain(corners.as_flattened()).flat_map(|number| number.to_le_bytes()));
        file.extend(attribute.to_le_bytes());
    }
    file
}

fn solid(corners: [[f32; 3]; 3]) -> String {
    let vertices = corners.map(|[x, y, z]| format!("  vertex {x:e} {y} {z}\n")).concat();
    format!("solid vertex 1\nfacet normal nan -1.#IND 0\n outer loop\n{vertices} endloop\nendfacet\nendsolid facet\n")
}

#[test]
fn every_way_of_writing_a_square_gives_one_mesh() {
    let text = SQUARE.map(solid).concat();
    let expected = mesh_of("a.stl", &text);
    assert_eq!(expected.positions.len(), 4);
    assert_eq!(vector_area(&expected), Vec3::Z * 4.0);
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let shouted = text.to_uppercase().replace('\n', "\r").into_bytes();
    let padded = [binary("solid x\n", 2, [0; 2]), vec![0; 7]].concat();
    for file in [binary("solid x\n", 2, [0; 2]), binary("", 0, [0xffe0; 2]), padded, utf16, shouted] {
        assert_eq!(mesh_of("A.STL", file), expected);
    }
}

#[test]
fn facets_have_colours_by_each_convention() {
    let viscam = binary("", 2, [0xfc00, 0x801f]);
    let magics = binary("COLOR=1234", 2, [0x001f, 0x7c00]);
    let mut magics_with_default = binary("COLOR=1234", 2, [0x8000, 0x7c00]);
    magics_with_default[6..9].copy_from_slice(&[255, 0, 0]);
    for file in [viscam, magics, magics_with_default, binary(MESHLAB, 2, [0x801f, 0xfc00])] {
        let mesh = mesh_of("a.stl", file);
        assert_eq!([0, 1].map(|face| mesh.colors[mesh.triangles[face][0] as usize].truncate()), [Vec3::X, Vec3::Z]);
    }
}

#[test]
fn one_colour_all_over_counts_only_if_someone_chose_it() {
    assert_eq!(mesh_of("a.stl", binary(MESHLAB, 2, [0x801f; 2])).colors[0].truncate(), Vec3::X);
    for file in [binary(MESHLAB, 2, [0; 2]), binary(MESHLAB, 2, [0xffff; 2]), binary("COLOR=1a3b", 2, [0x8000; 2])] {
        assert!(mesh_of("a.stl", file).colors.is_empty());
    }
}

#[test]
fn broken_files_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    sandbox.refuses("a.stl", binary("solid", 3, [0; 2]), &["ends too soon", "2 of 3"]);
    sandbox.refuses("a.stl", binary("", u32::MAX, [0; 2]), &["limit", "250000000"]);
    sandbox.refuses("a.stl", &solid(SQUARE[0])[..80], &["ends too soon"]);
    sandbox.refuses("a.stl", solid(SQUARE[0]).replace("2e0", "two"), &[":5:", "\"two\""]);
    sandbox.refuses("a.stl", "<!DOCTYPE html>", &[":1:", "solid"]);
    sandbox.refuses("a.stl", "solid a\nendsolid a", &["no faces"]);
    sandbox.refuses("a.stl", "", &["empty"]);
}
