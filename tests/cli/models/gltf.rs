use super::asset::Asset;
use super::*;
use raywright::glam::{Vec2, Vec4};
use raywright::scene::{Alpha, Falloff, Light, Projection, PunctualLight, Scene, SpotCone, Wrap};
use serde_json::{Value, json};

#[track_caller]
fn scene(asset: &Asset) -> Scene {
    let loaded = Sandbox::new().write("a.glb", asset.glb()).model("a.glb");
    assert_eq!(loaded.warnings, []);
    loaded.scene
}

fn info(asset: &Asset) -> Value {
    Sandbox::new().write("a.glb", asset.glb()).run(&["info", "a.glb", "--json"]).json()
}

#[test]
fn every_container_gives_one_mesh() {
    let mut asset = Asset::square();
    asset.json["animations"] = json!([{"channels": [{"sampler": 0, "target": {"path": "pointer"}}], "samplers": []}]);
    asset.json["scenes"] = json!([{}, {"nodes": [0]}]);
    asset.json["scene"] = 1.into();
    let expected = mesh_of("a.GLB", asset.glb());
    assert_eq!(vector_area(&expected), Vec3::Z);
    assert_eq!(expected.uvs[..2], [Vec2::ZERO, Vec2::X]);
    assert_eq!(mesh_of("a.gltf", format!("\u{feff}{}", asset.gltf())), expected);
    for (uri, name) in
        [("caf%C3%A9%20a.bin", "café a.bin"), ("100%e9.bin", "100%e9.bin"), ("Data\\A.BIN", "data/a.bin")]
    {
        let (json, buffer) = asset.in_two_files(uri);
        let loaded = Sandbox::new().write(name, buffer).write("a.gltf", json).model("a.gltf");
        assert_eq!(loaded.scene.meshes[0].mesh, expected);
        assert_eq!(loaded.files.len(), 2);
    }
}

#[test]
fn a_repeated_key_takes_its_last_value() {
    let text = Asset::square().gltf();
    let repeated = text.replacen('{', r#"{"nodes": [],"#, 1);
    assert_eq!(mesh_of("a.gltf", repeated), mesh_of("a.gltf", text));
}

#[test]
fn a_value_of_the_wrong_type_is_reported_with_its_line() {
    let text = "{\n\"asset\": {\"version\": \"2.0\"},\n\"scene\": \"first\"\n}";
    Sandbox::new().refuses("a.gltf", text, &["a.gltf:3:", "first"]);
}

#[test]
fn strips_fans_and_unindexed_data_face_the_same_way() {
    let mut strip = Asset::square();
    strip.primitive()["indices"] = strip.bytes(&[[0], [1], [3], [2]]).into();
    let mut fan = Asset::square();
    fan.primitive()["indices"] = Value::Null;
    for (mut asset, mode) in [(strip, 5), (fan, 6)] {
        asset.primitive()["mode"] = mode.into();
        assert_eq!(vector_area(&scene(&asset).meshes[0].mesh), Vec3::Z);
    }
}

#[test]
fn sparse_interleaved_and_quantized_data_is_read() {
    let mut asset = Asset::square();
    let view = asset.view(&[9, 0, 0, 0, 9, 255, 0, 0, 9, 0, 0, 0, 9, 0, 255, 0]);
    asset.json["bufferViews"][view]["byteStride"] = 4.into();
    let indices = asset.view(&[2]);
    let values = asset.view(&[255, 255, 0]);
    asset.json["accessors"][0] = json!({
        "bufferView": view, "byteOffset": 1, "componentType": 5121, "normalized": true, "type": "VEC3", "count": 4,
        "sparse": {"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}},
    });
    asset.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_eq!(scene(&asset).meshes[0].mesh, scene(&Asset::square()).meshes[0].mesh);
}

#[test]
fn primitives_become_slots_with_their_attributes_in_step() {
    let mut asset = Asset::square();
    let mut colored = asset.primitive().clone();
    colored["attributes"] = json!({"POSITION": 0, "COLOR_0": asset.bytes(&[[255, 0, 0]; 4])});
    let lines = json!({"attributes": {"POSITION": 0}, "mode": 1});
    asset.json["meshes"][0]["primitives"].as_array_mut().unwrap().extend([lines, colored]);
    let Loaded { scene, warnings, .. } = Sandbox::new().write("a.glb", asset.glb()).model("a.glb");
    assert!(matches!(&warnings[..], [only] if only.message().contains("points and lines")));
    let mesh = &scene.meshes[0].mesh;
    let materials = &scene.meshes[0].materials;
    assert_eq!(mesh.slots, [0, 0, 1, 1]);
    assert_eq!([mesh.colors[3], mesh.colors[4]], [Vec4::ONE, Vec4::X + Vec4::W]);
    assert!(!scene[materials[0].unwrap()].vertex_colors && scene[materials[1].unwrap()].vertex_colors);
}

#[test]
fn nodes_and_gpu_instances_share_one_mesh() {
    let mut asset = Asset::square();
    let attributes = json!({"TRANSLATION": asset.floats(&[[0.0; 3], [0.0, 0.0, 1.0], [0.0, 0.0, 2.0]])});
    let instanced = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    asset.json["nodes"] = json!([
        {"mesh": 0, "rotation": [0, 0, 1, 0], "translation": [-1, 0, 0]},
        {"mesh": 0, "scale": [2, 2, 2], "children": [0], "extensions": instanced},
        {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}},
    ]);
    let info = info(&asset);
    assert_eq!([&info["triangles"], &info["instances"]], [2, 4]);
    assert_eq!(bounds(&info), [DVec3::new(-4.0, -2.0, 0.0), DVec3::new(2.0, 2.0, 4.0)]);
}

#[test]
fn skins_and_morph_targets_take_their_default_pose() {
    let mut asset = Asset::square();
    asset.primitive()["attributes"]["JOINTS_0"] = asset.bytes(&[[0, 1, 0, 0]; 4]).into();
    asset.primitive()["attributes"]["WEIGHTS_0"] = asset.floats(&[[0.75, 0.25, 0.0, 0.0]; 4]).into();
    asset.primitive()["targets"] = json!([{"POSITION": asset.floats(&[[0.0, 0.0, 2.0]; 4])}]);
    asset.json["meshes"][0]["weights"] = json!([0.5]);
    let inverse_binds =
        [Vec3::ZERO, Vec3::NEG_Y * 4.0].map(|by| raywright::glam::Mat4::from_translation(by).to_cols_array());
    asset.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": asset.floats(&inverse_binds)}]);
    asset.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "scale": [100, 100, 100]},
        {"translation": [5, 0, 0], "children": [2]},
        {"translation": [0, 8, 0]},
    ]);
    assert_eq!(bounds(&info(&asset)), [DVec3::new(5.0, 1.0, 1.0), DVec3::new(6.0, 2.0, 1.0)]);
}

#[test]
fn cameras_and_lights_follow_their_nodes() {
    let mut asset = Asset::square();
    asset.add("cameras", json!({"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}));
    let lights = json!([{"type": "spot", "color": [1, 0.5, 0], "intensity": 4, "spot": {}}]);
    asset.json["extensions"] = json!({"KHR_lights_punctual": {"lights": lights}});
    asset.add(
        "nodes",
        json!({"camera": 0, "translation": [0, 0, 3], "extensions": {"KHR_lights_punctual": {"light": 0}}}),
    );
    asset.add("nodes", json!({"rotation": [0, 1, 0, 0], "children": [1]}));
    let scene = scene(&asset);
    let camera = scene.camera.unwrap();
    assert_eq!(camera.from, DVec3::NEG_Z * 3.0);
    assert_eq!(camera.axes().z_axis, DVec3::Z);
    assert_eq!(camera.projection, Projection::Perspective { fov: 0.5_f64.to_degrees() });
    let intensity = Vec3::new(4.0, 2.0, 0.0);
    let cone = SpotCone { direction: DVec3::NEG_Z, inner: 0.0, outer: 45.0, falloff: Falloff::Squared };
    let spot = Light::Punctual(PunctualLight { intensity, cone: Some(cone), ..Default::default() });
    let lights: Vec<Light> = scene.nodes.iter().flat_map(|node| node.lights.clone()).collect();
    assert_eq!(lights, [spot]);
}

#[test]
fn material_extensions_reach_the_material() {
    let mut asset = Asset::square();
    let texture = asset.texture(&[[0, 51, 255, 102]]);
    asset.paint(json!({
        "pbrMetallicRoughness": {"baseColorTexture": texture, "metallicRoughnessTexture": texture, "metallicFactor": 0.5},
        "emissiveFactor": [1, 0.5, 0], "doubleSided": true, "alphaMode": "MASK",
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 8},
            "KHR_materials_ior": {"ior": 1.33},
            "KHR_materials_transmission": {"transmissionFactor": 0.75},
            "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0.5, 1]},
            "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.25},
        },
    }));
    let material = scene(&asset).materials.remove(0);
    assert_eq!(material.emission.value, Vec3::new(8.0, 4.0, 0.0));
    assert!(material.emits_both_ways);
    let pbr = pbr(&material);
    let numbers = [&pbr.metallic, &pbr.roughness, &material.opacity, &pbr.transmission, &pbr.coat, &pbr.coat_roughness];
    assert_eq!(numbers.map(|number| number.at(Vec2::ZERO)), [0.5, 0.2, 0.4, 0.75, 1.0, 0.25]);
    assert_eq!(pbr.ior, 1.33);
    assert_eq!(material.alpha, Alpha::Mask(0.5));
    assert_eq!(pbr.volume, Some(Vec3::Y * std::f32::consts::LN_2 / 2.0));
    assert_eq!(info(&asset)["textures"], 1);
}

#[test]
fn the_texture_transform_of_the_specification_picks_the_lower_left_quadrant() {
    let mut asset = Asset::square();
    let mut texture = asset.texture(&[[255; 4]]);
    let transform = json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.5]});
    texture["extensions"] = json!({"KHR_texture_transform": transform});
    asset.paint(json!({"normalTexture": texture, "pbrMetallicRoughness": {"baseColorTexture": texture}}));
    for texture in scene(&asset).materials[0].textures() {
        assert_eq!(texture.wrap, [Wrap::Clamp, Wrap::Repeat]);
        assert!(texture.transform.transform_point2(Vec2::Y).abs_diff_eq(Vec2::ZERO, 1e-6));
        assert!(texture.transform.transform_point2(Vec2::X).abs_diff_eq(Vec2::splat(0.5), 1e-6));
    }
}

#[test]
fn a_lost_image_is_a_warning_and_a_lost_buffer_an_error() {
    let sandbox = Sandbox::new();
    let mut asset = Asset::square();
    let texture = asset.texture(&[[255; 4]]);
    asset.paint(json!({"pbrMetallicRoughness": {"baseColorTexture": texture}}));
    for (uri, cause) in [("gone.png", "not found"), ("https://example.invalid/a.png", "not a local file")] {
        asset.json["images"][0] = json!({"uri": uri});
        sandbox.write("a.gltf", asset.gltf()).run(&["info", "a.gltf"]).says(&[uri, cause]);
        sandbox.refuses("a.gltf", asset.in_two_files(uri).0, &["buffer 0", uri, cause]);
    }
}

#[test]
fn broken_files_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    let chain: Vec<Value> = (1..=5000).map(|next| json!({"children": [next]})).chain([json!({"mesh": 0})]).collect();
    let unbacked = json!({"componentType": 5126, "type": "VEC3", "count": 600_000_000});
    let cases: [(&str, Value, &[&str]); 12] = [
        ("/extensionsRequired", json!(["VENDOR_unknown"]), &["VENDOR_unknown"]),
        ("/asset/version", json!("1.0"), &["glTF 1.0"]),
        ("/nodes", json!([{"children": [1], "mesh": 0}, {"children": [0]}]), &["cycle"]),
        ("/nodes", chain.into(), &["limit", "1000"]),
        ("/nodes/0/mesh", json!(7), &["mesh 7", "does not exist"]),
        ("/nodes/0/mesh", json!("seven"), &["not valid glTF", "seven"]),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), &["accessor 9"]),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(1), &["accessor 1", "wrong type"]),
        ("/accessors/0/count", json!(3), &["vertex 3"]),
        ("/accessors/0", unbacked, &["limit"]),
        ("/accessors/2/count", json!(1_u64 << 60), &["limit", "250000000"]),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), &["buffer view 0"]),
    ];
    for (place, value, words) in cases {
        let mut asset = Asset::square();
        asset.json["extensionsRequired"] = json!([]);
        asset.json["scenes"] = json!([{"nodes": [0]}]);
        *asset.json.pointer_mut(place).unwrap() = value;
        sandbox.refuses("a.gltf", asset.gltf(), words);
    }
    sandbox.refuses("a.glb", &Asset::square().glb()[..200], &["ends too soon"]);
    sandbox.refuses("a.glb", b"glTF\x02\0\0\0\x03\0\0\0", &["ends too soon"]);
}

#[test]
fn valid_but_unusual_files_open() {
    let expected = mesh_of("a.glb", Asset::square().glb());
    let changes: [fn(&mut Value); 6] = [
        |json| json["nodes"][0]["extras"] = json!([1, 2]),
        |json| json["asset"]["extras"] = "text".into(),
        |json| json["accessors"][0]["count"] = 4.0.into(),
        |json| json["nodes"][0]["mesh"] = (-0.0).into(),
        |json| json["extensionsRequired"] = json!(["KHR_materials_variants", "KHR_interactivity"]),
        |json| drop(json.as_object_mut().unwrap().remove("nodes")),
    ];
    for change in changes {
        let mut asset = Asset::square();
        change(&mut asset.json);
        assert_eq!(mesh_of("a.gltf", asset.gltf()), expected);
    }

    let mut text = Asset::square().gltf().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let glb = [b"glTF", &word(2), &word(32 + text.len()), &word(text.len()), b"JSON", &text[..], &word(4), b"MINEdata"];
    assert_eq!(mesh_of("a.glb", glb.concat()), expected);

    let mut coated = Asset::square();
    let texture = json!({"index": coated.texture(&[[255; 4]])["index"].as_f64(), "extras": [1, 2]});
    coated
        .paint(json!({"extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatTexture": texture}}}));
    assert!(pbr(&scene(&coated).materials[0]).coat.texture.is_some());

    let empty = Sandbox::new().write("a.glb", Asset::new().glb()).model("a.glb");
    assert!(empty.warnings[0].message().contains("nothing to see"));
}

#[test]
fn an_extension_that_would_show_is_named_in_a_warning() {
    let warnings = |asset: &Asset| Sandbox::new().write("a.glb", asset.glb()).model("a.glb").warnings;
    for (name, members, shows) in [
        ("KHR_materials_sheen", json!({"sheenColorFactor": [0, 0, 1]}), false),
        ("KHR_materials_to_come", json!({}), true),
        ("KHR_xmp_json_ld", json!({"packet": 0}), false),
    ] {
        let mut asset = Asset::square();
        asset.paint(json!({"extensions": {name: members}}));
        asset.json["extensionsUsed"] = json!([name]);
        asset.json["extensionsRequired"] = json!([name]);
        let warnings = warnings(&asset);
        assert_eq!(warnings.len(), usize::from(shows), "{name}");
        assert!(warnings.iter().all(|warning| warning.message().contains(name)));
    }
    let mut asset = Asset::square();
    asset.json["extensionsUsed"] = json!(["EXT_lights_image_based"]);
    assert!(warnings(&asset)[0].message().contains("EXT_lights_image_based"));
}

#[test]
fn lights_have_one_unit_whoever_wrote_them() {
    for (generator, intensity) in [("Blender", 54.0), ("Blender", 5435.0), ("other", 5435.0), ("other", 1e9)] {
        let mut asset = Asset::square();
        asset.json["asset"]["generator"] = generator.into();
        asset.light(json!({"type": "point", "intensity": intensity}), [0.0; 3]);
        let expected = Light::Point { position: DVec3::ZERO, intensity: Vec3::splat(intensity) };
        assert_eq!(scene(&asset).nodes.last().unwrap().lights, [expected]);
    }
}

#[test]
fn a_camera_shapes_the_picture_and_aims_at_its_subject() {
    let perspective = |ratio: f64| {
        let lens = json!({"yfov": 0.5, "znear": 2, "zfar": 64, "aspectRatio": ratio});
        json!({"type": "perspective", "perspective": lens})
    };
    let orthographic = json!({"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 2, "znear": 2, "zfar": 64}});
    for (lens, size) in [(perspective(2.5), [800, 320]), (perspective(0.5), [300, 600]), (orthographic, [600, 600])] {
        let mut asset = Asset::square();
        asset.add("cameras", lens);
        // It looks down at the square's middle from 5 away, and a wide backdrop stands far behind that.
        let pitch = [-0.1_f64.sqrt(), 0.0, 0.0, 0.9_f64.sqrt()];
        asset.add("nodes", json!({"camera": 0, "translation": [0.5, 3.5, 4], "rotation": pitch, "scale": [3, 3, 3]}));
        asset.add("nodes", json!({"mesh": 0, "translation": [-50, -65, -20], "scale": [100, 100, 100]}));
        let scene = scene(&asset);
        let camera = scene.camera.unwrap();
        assert_eq!(scene.settings.size.to_array(), size);
        assert_eq!([camera.near, camera.far], [2.0, 64.0]);
        assert!(camera.at.abs_diff_eq(DVec3::new(0.5, 0.5, 0.0), 1e-6), "{camera:?}");
        assert_eq!(camera.up, DVec3::Y);

        let sandbox = Sandbox::new();
        sandbox.write("a.glb", asset.glb()).run(&["init", "a.glb"]);
        let written = sandbox.model("a.toml").scene;
        assert_eq!(written.camera, scene.camera);
        assert_eq!(written.settings.size, scene.settings.size);
    }
}

#[test]
fn a_skinned_mesh_is_hidden_by_its_parent_and_mirrored_by_its_skeleton() {
    let mut asset = Asset::square();
    asset.primitive()["attributes"]["JOINTS_0"] = asset.bytes(&[[0; 4]; 4]).into();
    asset.primitive()["attributes"]["WEIGHTS_0"] = asset.floats(&[[1.0, 0.0, 0.0, 0.0]; 4]).into();
    asset.json["skins"] = json!([{"joints": [3, 4]}]);
    asset.json["nodes"] = json!([
        {"mesh": 0, "skin": 0},
        {"children": [0]},
        {"children": [3, 4], "scale": [-1, 1, 1]},
        {},
        {},
    ]);
    assert_eq!(vector_area(&scene(&asset).meshes[0].mesh), Vec3::Z);
    asset.json["nodes"][1]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
    assert_eq!(info(&asset)["instances"], 0);
}

#[test]
fn nodes_keep_survey_coordinates() {
    let mut asset = Asset::square();
    asset.json["nodes"][0]["translation"] = json!([6_378_137.125, 0, 0]);
    assert_eq!(bounds(&info(&asset))[0].x, 6_378_137.125);
}

#[test]
fn roughness_is_one_less_the_glossiness() {
    let mut asset = Asset::square();
    let texture = asset.texture(&[[255, 255, 255, 102]]);
    let members = json!({"glossinessFactor": 0.5, "specularGlossinessTexture": texture});
    asset.paint(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": members}}));
    assert!((pbr(&scene(&asset).materials[0]).roughness.at(Vec2::ZERO) - 0.8).abs() < 1e-6);
}
