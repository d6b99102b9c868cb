#![no_main]

// The bytes are one Draco stream.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let members = r#""meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "extensions":
        {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}}]}],
        "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": LENGTH}]"#;
    raywright_fuzz::check_gltf_buffer(bytes, members);
});
