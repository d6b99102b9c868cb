use super::*;

const SQUARE: &str = "0 0 0\n2 0 0\n2 2 0\n0 2 0\n";

#[test]
fn every_way_of_writing_a_square_gives_one_mesh() {
    let expected = mesh_of("a.off", format!("OFF\n4 1 4\n{SQUARE}4 0 1 2 3\n"));
    assert_eq!(vector_area(&expected), Vec3::Z * 4.0);
    let positions = [0, 0, 0, 2, 0, 0, 2, 2, 0, 0, 2, 0].map(|number| (number as f32).to_bits());
    let words = [&[4, 1, 0][..], &positions, &[4, 0, 1, 2, 3, 0]].concat();
    let files = [
        format!("# a square\r\nOFF # of four\r\n\r\n4 1\r\n{SQUARE}4 0 1 2 3 7 # from a colour map").into_bytes(),
        format!("OFF4 1 0\n{SQUARE}4 0 1 2 3").into_bytes(),
        format!("4 1 0\n{SQUARE}4 0 1 2 3").into_bytes(),
        b"nOFF\n2\n4 1 0\n0 0\n2 0\n2 2\n0 2\n4 0 1 2 3".to_vec(),
        b"4OFF\n4 1 0\n0 0 0 1\n4 0 0 2\n1 1 0 .5\n0 2 0 1\n4 0 1 2 3".to_vec(),
        b"OFF BINARY\n".iter().copied().chain(words.into_iter().flat_map(u32::to_be_bytes)).collect(),
    ];
    for file in files {
        assert_eq!(mesh_of("A.Off", file), expected);
    }
}

#[test]
fn vertices_have_normals_colours_and_coordinates() {
    for color in ["255 0 0 255", "1.0 0 0"] {
        let vertices = SQUARE.replace('\n', &format!(" 0 0 2 {color} 0.25 0.5\n"));
        let mesh = mesh_of("a.off", format!("STCNOFF\n4 1 0\n{vertices}4 0 1 2 3"));
        assert_eq!(mesh.normals, [Vec3::Z; 4]);
        assert_eq!(mesh.colors[3].truncate(), Vec3::X);
        assert_eq!(mesh.uvs[3].to_array(), [0.25, 0.5]);
    }
}

#[test]
fn a_face_with_no_colour_is_grey_among_those_with_one() {
    let mesh = mesh_of("a.off", format!("OFF\n4 2 0\n{SQUARE}3 0 1 2 0 0 255\n3 2 3 0\n"));
    let colors = [0, 1].map(|face| mesh.colors[mesh.triangles[face][0] as usize].truncate());
    assert_eq!(colors, [Vec3::Z, Vec3::splat(0.8)]);
}

#[test]
fn broken_files_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    sandbox.refuses("a.off", format!("OFF\n4 1 0\n{SQUARE}3 0 1 4"), &[":7:", "vertex 4"]);
    sandbox.refuses("a.off", format!("OFF\n900000000 1 0\n{SQUARE}"), &["ends too soon"]);
    sandbox.refuses("a.off", "OFF\n4 4000000000 0\n", &["limit"]);
    sandbox.refuses("a.off", "OFF\n4 1 0\n0 zero 0", &[":3:", "zero"]);
    sandbox.refuses("a.off", "ply\n", &["expected `OFF`"]);
}
