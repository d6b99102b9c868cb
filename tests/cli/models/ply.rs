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
    for (kind, color) in [
        ("uchar", "255 188 0"),
        ("float", "1 0.73725 0"),
        ("ushort", "65535 48316 0"),
        ("ushort", "255 188 0"),
        ("char", "-1 -68 0"),
    ] {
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
    sandbox.refuses("a.ply", text(&POSITIONS.replace('4', "0"), ""), &["no faces"]);
    sandbox.refuses("a.ply", text(&elements.replace("float y", "y"), ""), &[":7:", "property y"]);
    let unknown_type = file("binary_little_endian", &elements.replace("float y", "real y"), [0; 99]);
    sandbox.refuses("a.ply", unknown_type, &[":7:", "unknown type"]);
    sandbox.refuses("a.ply", text(&elements.replace("face 1", "face 4000000000"), ""), &["limit", "250000000"]);
    let unbacked = file("binary_little_endian", &elements.replace('4', "900000000"), [0; 99]);
    sandbox.refuses("a.ply", unbacked, &["ends too soon"]);
    sandbox.refuses("a.ply", "ply\nformat ascii 1.0", &["end_header"]);
}

#[test]
fn properties_of_any_name_and_type_are_skipped() {
    let expected = mesh_of("a.ply", text(&format!("{POSITIONS}{FACES}"), &format!("{SQUARE}4 0 1 2 3")));
    let extras = "property float weight.001\nproperty float Mean curvature (0.05)\nproperty int é\nproperty int é\n\
        property string label\n";
    let body = SQUARE.replace('\n', " 1 2 3 4 leaf\n") + "4 0 1 2 3";
    assert_eq!(mesh_of("a.ply", text(&format!("{POSITIONS}{extras}{FACES}"), &body)), expected);

    let mut body = Vec::new();
    for position in [[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]] {
        body.extend(position.map(|number| (number as f32).to_le_bytes()).as_flattened());
        body.extend([0xff; 10]);
    }
    body.extend([4_u64, 0, 1, 2, 3].map(u64::to_le_bytes).as_flattened());
    let faces = FACES.replace("uchar int vertex_indices", "uint64 int64 corners");
    let elements = format!("{POSITIONS}property int64 a\nproperty half b\n{faces}element note 1\nproperty string c\n");
    assert_eq!(mesh_of("a.ply", file("binary_little_endian", &elements, body)), expected);
}

#[test]
fn the_colours_that_someone_set_win() {
    let rgb = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    let faces = FACES.replace('1', "2");
    let face_colors = |elements: String, body: String| {
        let mesh = mesh_of("a.ply", text(&elements, &body));
        [0, 1].map(|face| mesh.colors[mesh.triangles[face][0] as usize].truncate())
    };
    let both = |vertices: String, [first, second]: [&str; 2]| {
        face_colors(format!("{POSITIONS}{rgb}{faces}{rgb}"), format!("{vertices}3 0 1 2 {first}\n3 2 3 0 {second}"))
    };
    let painted = |color: &str| SQUARE.replace('\n', &format!(" {color}\n"));
    let [red, blue, white] = ["255 0 0", "0 0 255", "255 255 255"];
    assert_eq!(both(painted(white), [red, blue]), [Vec3::X, Vec3::Z]);
    assert_eq!(both(painted(white), [red, red]), [Vec3::X; 2]);
    assert_eq!(both(painted(blue), [white, white]), [Vec3::Z; 2]);
    assert_eq!(both(painted(white).replacen(white, blue, 1), [red, blue]), [Vec3::Z, Vec3::ONE]);

    let materials = rgb.replace("uchar ", "uchar diffuse_");
    let elements = format!("{POSITIONS}{faces}property int material_index\nelement material 2\n{materials}");
    assert_eq!(face_colors(elements, format!("{SQUARE}3 0 1 2 1\n3 2 3 0 0\n{blue}\n{red}")), [Vec3::X, Vec3::Z]);
}
