use super::*;
use std::io::{Cursor, Write};

const TILES: &str = include_str!("../../inputs/usd/tiles.usda");
const TRIANGLE: &str = "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]";

fn layer(prims: &str) -> String {
    format!("#usda 1.0\n(metersPerUnit = 1)\n{prims}\n")
}

fn package(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[track_caller]
fn assert_bounds(prims: &str, min: [f64; 3], max: [f64; 3]) {
    Sandbox::new().write("a.usda", layer(prims)).has_bounds("a.usda", min, max);
}

#[test]
fn text_binary_and_packages_give_the_same_model() {
    let blue = png(&[[0, 0, 255, 255]]);
    let mut binary = Cursor::new(Vec::new());
    openusd::usdc::CrateWriter::write(&openusd::usda::parse(TILES).unwrap(), &mut binary).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("a.usda", TILES).write("a.usd", binary.into_inner()).write("maps/blue.png", &blue);
    sandbox.write("packed/a.usdz", package(&[("in/a.usda", TILES.as_bytes()), ("in/maps/blue.png", &blue)]));
    for name in ["a.usda", "a.usd", "packed/a.usdz"] {
        sandbox.has_bounds(name, [0.0, 0.0, -0.5], [1.0, 0.0, 0.0]);
        let Loaded { scene, warnings, .. } = sandbox.model(name);
        assert_eq!(warnings, []);
        let stored = &scene.meshes[0];
        assert_eq!(stored.mesh.slots, [0, 0, 1, 1]);
        assert_eq!(stored.mesh.colors[stored.mesh.triangles[0][0] as usize].truncate(), Vec3::X);
        assert_eq!(stored.mesh.uvs[stored.mesh.triangles[2][2] as usize].to_array(), [1.0, 1.0]);
        let glaze = &scene[stored.materials[1].unwrap()];
        assert_eq!(glaze.name, "Glaze");
        assert_eq!(pbr(glaze).roughness.value, 0.25);
        assert!(glaze.color.texture.is_some());
    }
}

#[test]
fn xform_ops_apply_from_last_to_first() {
    let prims = format!(
        r#"def Mesh "A" {{
            {TRIANGLE}
            double3 xformOp:translate:pivot = (1, 0, 0)
            float3 xformOp:rotateXYZ = (90, 90, 0)
            float3 xformOp:scale = (2, 3, 1)
            token[] xformOpOrder = ["!invert!xformOp:translate:pivot", "xformOp:rotateXYZ", "xformOp:scale"]
        }}"#
    );
    assert_bounds(&prims, [-1.0, 0.0, -2.0], [2.0, 0.0, 0.0]);
}

#[test]
fn only_what_is_defined_active_visible_and_for_rendering_is_drawn() {
    let prims = r#"def Cylinder "Shown" { double height = 6 }
        class Cube "Class" { double size = 9 }
        def Cube "Inactive" (active = false) { double size = 9 }
        def Xform "Invisible" { token visibility = "invisible"
            def Cube "Below" { double size = 9 } }
        def Cube "Proxy" { token purpose = "proxy"
            double size = 9 }"#;
    assert_bounds(prims, [-1.0, -1.0, -3.0], [1.0, 1.0, 3.0]);
}

#[test]
fn the_selected_variant_is_drawn() {
    let prims = r#"def Cube "A" (variants = { string size = "large" }
            prepend variantSets = "size") {
        variantSet "size" = { "small" { double size = 1 } "large" { double size = 8 } } }"#;
    assert_bounds(prims, [-4.0; 3], [4.0; 3]);
}

#[test]
fn instances_share_their_mesh_and_material() {
    let instance = |name: &str, z: u32| {
        format!(
            r#"def "{name}" (instanceable = true
                references = @parts/tiles.usda@) {{
                double3 xformOp:translate = (0, 0, {z})
                token[] xformOpOrder = ["xformOp:translate"] }}"#
        )
    };
    let sandbox = Sandbox::new();
    sandbox.write("parts/tiles.usda", TILES).write("parts/maps/blue.png", png(&[[0, 0, 255, 255]]));
    sandbox.write("a.usda", layer(&[instance("A", 0), instance("B", 5)].join("\n")));
    sandbox.has_bounds("a.usda", [0.0; 3], [2.0, 1.0, 5.0]);
    let scene = sandbox.model("a.usda").scene;
    assert_eq!(scene.meshes.len(), 1);
    assert_eq!(scene.materials.iter().filter(|material| material.name == "Glaze").count(), 1);
}

#[test]
fn a_point_instancer_draws_only_its_visible_instances() {
    let prims = format!(
        r#"def PointInstancer "A" {{
            rel prototypes = [</A/Triangle>]
            int[] protoIndices = [0, 0, 0]
            point3f[] positions = [(0, 0, 2), (0, 0, 3), (0, 0, 9)]
            quath[] orientations = [(1, 0, 0, 0), (0, 0, 0, 1), (1, 0, 0, 0)]
            float3[] scales = [(1, 1, 1), (2, 2, 2), (1, 1, 1)]
            int64[] invisibleIds = [2]
            def Mesh "Triangle" {{ {TRIANGLE} }}
        }}"#
    );
    assert_bounds(&prims, [-2.0, -2.0, 2.0], [1.0, 1.0, 3.0]);
}

#[test]
fn a_layer_outside_the_folder_is_not_read() {
    let sandbox = Sandbox::new();
    sandbox.write("private/b.usda", layer(r#"def Cube "B" {}"#));
    sandbox.refuses("model/a.usda", "#usda 1.0\n(subLayers = [@../private/b.usda@])", &["--allow-folder"]);
    sandbox.run(&["info", "model/a.usda", "--allow-folder", "private"]);
}

#[test]
fn broken_files_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    let mesh = |body: &str| layer(&format!("def Mesh \"A\" {{ {body} }}"));
    sandbox.refuses("a.usda", mesh("int[] faceVertexCounts = [three]"), &["a.usda:3"]);
    sandbox.refuses("a.usda", mesh(&TRIANGLE.replace("1, 2]", "1, 7]")), &["</A>", "vertex 7"]);
    sandbox.refuses("a.usda", mesh(&TRIANGLE.replace("[3]", "[4]")), &["</A>", "4 corners"]);
    sandbox.refuses("a.usda", layer(&"def \"A\" {".repeat(100_000)), &["limit", "brackets"]);
    sandbox.refuses("a.usda", "<!DOCTYPE html>", &["not USD"]);
    sandbox.refuses("a.usdc", "PXR-USDC\0\x08\0", &["damaged"]);
    sandbox.refuses("a.usdz", "PK\x03\x04", &["damaged"]);
    sandbox.refuses("a.usda", layer(""), &["no faces"]);
}
