#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| raywright_fuzz::check(bytes, "input.fbx", "input.fbx"));
