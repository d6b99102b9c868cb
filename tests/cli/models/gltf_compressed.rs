//! Draco, meshopt and KTX2.

use super::*;
use crate::support::repository;

fn input(name: &str) -> Vec<u8> {
    std::fs::read(repository(&format!("tests/inputs/{name}"))).unwrap()
}

#[test]
#[cfg(not(feature = "compressed-gltf"))]
fn a_build_without_the_decoders_names_their_feature() {
    for name in ["draco.gltf", "meshopt.glb"] {
        Sandbox::new().refuses(name, input(&format!("gltf/{name}")), &["compressed-gltf"]);
    }
}

#[cfg(feature = "compressed-gltf")]
mod decoded {
    use super::*;
    use crate::models::asset::Asset;
    use serde_json::{Value, json};

    #[test]
    fn draco_gives_triangles_and_attributes_by_their_ids() {
        let mesh = mesh_of("a.gltf", input("gltf/draco.gltf"));
        assert_eq!(vector_area(&mesh), Vec3::Z * 4.0);
        assert_eq!(mesh.colors, [Vec3::X.extend(1.0); 4]);
    }

    #[test]
    fn meshopt_gives_a_closed_ball() {
        let mesh = mesh_of("a.glb", input("gltf/meshopt.glb"));
        assert_eq!(mesh.triangles.len(), 224);
        let width = mesh.positions.iter().fold(0.0, |widest: f32, it| widest.max(it.distance(mesh.positions[0])));
        assert!(vector_area(&mesh).length() < 1e-3 * width * width);
    }

    #[test]
    fn a_ktx2_texture_colours_the_picture() {
        let mut asset = Asset::square();
        asset.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
        asset.add("images", json!({"uri": "a.ktx2"}));
        asset.add("textures", json!({"extensions": {"KHR_texture_basisu": {"source": 0}}}));
        asset.paint(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
        let image = input("images/green.ktx2");
        let sandbox = Sandbox::new();
        let loaded = sandbox.write("a.ktx2", &image).write("a.gltf", asset.gltf()).model("a.gltf");
        assert_eq!(loaded.warnings, []);
        assert!(loaded.scene.materials[0].color.texture.is_some());
        let texels = formats::decode_image(&sandbox.path("a.ktx2")).unwrap().into_rgba8().into_raw();
        assert_eq!(texels, [0, 255, 0, 255].repeat(16));

        let loaded = sandbox.write("a.ktx2", &image[..image.len() - 1]).model("a.gltf");
        assert!(loaded.warnings[0].message().contains("KTX2"));
    }

    #[test]
    fn damaged_data_is_refused_with_its_cause() {
        let sandbox = Sandbox::new();
        let mut draco: Value = serde_json::from_slice(&input("gltf/draco.gltf")).unwrap();
        draco["bufferViews"][0]["byteLength"] = 40.into();
        sandbox.refuses("a.gltf", draco.to_string(), &["mesh 0", "Draco"]);

        for (count, cause) in [(4, "cannot be decoded"), (100_000, "too short"), (4_000_000_000_u32, "limit")] {
            let mut asset = Asset::square();
            let packed = json!({"buffer": 0, "byteLength": 48, "byteStride": 12, "count": count, "mode": "ATTRIBUTES"});
            asset.json["bufferViews"][0]["extensions"] = json!({"EXT_meshopt_compression": packed});
            sandbox.refuses("a.gltf", asset.gltf(), &[cause]);
        }
    }
}
