#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = if bytes.starts_with(b"PK") { "input.usdz" } else { "input.usd" };
    raywright_fuzz::check(bytes, name, name);
});
