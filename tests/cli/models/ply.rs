use super::*;
use raywright::glam::Vec2;

const POSITIONS: &str = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n";
const FACES: &str = "element face 1\nproperty list uchar int vertex_indices\n";
const SQUARE: &str = "0 0 0\n2. 0 0\n+2 2 0\n0 .2e1 0\n";

fn file(format: &str, elements: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let header = format!("format {format} 1.0\n{elements}end_header\n");
    [b"ply\ncomment caf\xe9\nCreated by Blender\n", header.as_bytes(), body.as_ref()].concat()
}

fn text(elements: &str, body: &str) -> Vec<u8> {
    file("ascii", elements, body)
}

#[test]
fn every_way_of_writing_a_square_gives_one_mesh() {
    let elements = format!("{POSITIONS}{FACES}");
    let expected = mesh_of("a.ply", text(&elements, &format!("{SQUARE}4 0 1 2 3")));
    assert_eq!(expected.triangles.len(), 2);
    assert_eq!(vector_area(&expected), Vec3::Z * 4.0);
    let binary = |format, word: fn(u32) -> [u8; 4]| {
        let positions = [0, 0, 0, 2, 0, 0, 2, 2, 0, 0, 2, 0].map(|number| word((number as f32).to_bits()));
        file(format, &elements, [positions.as_flattened(), &[4], [0, 1, 2, 3].map(word).as_flattened()].concat())
    };
    let faces_first =
        format!("{FACES}element edge 1\nproperty list uchar int ends\nelement none 9999999999\n{POSITIONS}");
    let files = [
        binary("binary_little_endian", u32::to_le_bytes),
        binary("binary_big_endian", u32::to_be_bytes),
        text(&faces_first, &format!("4 0 1 2 3 extra\r\n\r\n2 0 1\r\n{SQUARE}")),
    ];
    for file in files {
        assert_eq!(mesh_of("A.Ply", file), expected);
    }
    let strip = format!("{POSITIONS}element tristrips 1\nproperty list int int vertex_indices\n");
    assert_eq!(vector_area(&mesh_of("a.ply", text(&strip, &format!("{SQUARE}5 0 1 3 2 -1")))), Vec3::Z * 4.0);
}

#[test]
fn colours_are_srgb_and_reach_the_material() {
    for (kind, color) in [("uchar", "255 188 0"), ("float", "1 0.73725 0"), ("ushort", "65535 48316 0")] {
        let properties = ["red", "green", "blue"].map(|name| format!("property {kind} {name}\n")).concat();
        let on_vertices = SQUARE.replace('\n', &format!(" {color}\n")) + "3 0 1 2";
        let on_vertices = text(&format!("{POSITIONS}{properties}{FACES}"), &on_vertices);
        let on_faces = text(&format!("{POSITIONS}{FACES}{properties}"), &format!("{SQUARE}3 0 1 2 {color}"));
        for file in [on_vertices, on_faces] {
            let scene = Sandbox::new().write("a.ply", file).model("a.ply").scene;
            assert!(scene.meshes[0].mesh.colors[2].truncate().abs_diff_eq(Vec3::new(1.0, 0.503, 0.0), 1e-3));
            assert!(scene.materials[0].vertex_colors && scene.meshes[0].mesh.colors.len() == 3);
        }
    }
}

#[test]
fn meshlab_textures_use_the_coordinates_of_faces() {
    let elements = format!("comment TextureFile a b.png\n{POSITIONS}{FACES}property list uchar float texcoord\n");
    let sandbox = Sandbox::new();
    sandbox
        .write("a b.png", png(&[[255; 4]]))
        .write("a.ply", text(&elements, &format!("{SQUARE}3 2 3 0 6 1 1 0 1 0 0")));
    let scene = sandbox.model("a.ply").scene;
    assert_eq!(scene.meshes[0].mesh.uvs, [Vec2::ONE, Vec2::Y, Vec2::ZERO]);
    assert!(scene.materials[0].color.texture.is_some());
}

#[test]
fn broken_files_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    let elements = format!("{POSITIONS}{FACES}");
    sandbox.refuses("a.ply", text(&elements, &format!("{SQUARE}3 0 1 4")), &[":16:", "vertex 4"]);
    sandbox.refuses("a.ply", text(&elements, SQUARE), &["ends too soon"]);
    sandbox.refuses("a.ply", text(POSITIONS, SQUARE), &["no faces"]);
    sandbox.refuses("a.ply", text(&elements.replace("float y", "real y"), ""), &[":7:", "real y"]);
    sandbox.refuses("a.ply", text(&elements.replace("face 1", "face 4000000000"), ""), &["limit", "250000000"]);
    let unbacked = file("binary_little_endian", &elements.replace('4', "900000000"), [0; 99]);
    sandbox.refuses("a.ply", unbacked, &["ends too soon"]);
    sandbox.refuses("a.ply", "ply\nformat ascii 1.0", &["end_header"]);
}
