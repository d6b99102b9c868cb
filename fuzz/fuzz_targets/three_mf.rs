#![no_main]

use std::io::{Cursor, Write};

// The bytes are the XML, since a changed zip would seldom get past its checksum.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut package = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in [("3D/3dmodel.model", bytes), ("a.ppm", b"P3 1 1 255 0 9 0\n")] {
        package.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        package.write_all(contents).unwrap();
    }
    raywright_fuzz::check(package.finish().unwrap().get_ref(), "input.3mf", "input.3mf");
});
