#![no_main]

// The model's library names this image, whose content tells its format.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| raywright_fuzz::check(bytes, "a.ppm", "a.obj"));
