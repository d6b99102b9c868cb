#![no_main]

// Four bytes say how the rest is packed.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [mode, filter, stride, count, packed @ ..] = bytes else { return };
    let mode = ["ATTRIBUTES", "TRIANGLES", "INDICES"][usize::from(mode % 3)];
    let filter = ["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"][usize::from(filter % 5)];
    let members = format!(
        r#""bufferViews": [{{"buffer": 0, "byteLength": 0, "extensions": {{"KHR_meshopt_compression": {{"buffer": 0,
        "byteLength": LENGTH, "byteStride": {stride}, "count": {count}, "mode": "{mode}", "filter": "{filter}"}}}}}}]"#
    );
    raywright_fuzz::check_gltf_buffer(packed, &members);
});
