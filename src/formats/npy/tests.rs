use super::*;
use crate::ErrorKind;

const PLAIN: &str = "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 6), }\n";

/// A file that holds the numbers from 1 to 6.
fn file(version: u8, dictionary: &str) -> Vec<u8> {
    let length = (dictionary.len() as u32).to_le_bytes();
    let length = if version == 1 { &length[..2] } else { &length };
    let data = [1_f32, 2.0, 3.0, 4.0, 5.0, 6.0].map(f32::to_le_bytes);
    [b"\x93NUMPY".as_slice(), &[version, 0], length, dictionary.as_bytes(), data.as_flattened()].concat()
}

#[test]
fn every_version_and_spelling_of_a_header_is_read() {
    let terse = r#"{"shape":[1,6],"fortran_order":True,"descr":"<f4"}"#;
    let loose = "{ 'descr' : '<f4' , 'by': ('é\\'', None, 1.5, {}), 'fortran_order': False, 'shape': (0x1, 6,) }  \n";
    for version in 1..=3 {
        for dictionary in [PLAIN, terse, loose] {
            let rays = parse_rays(&file(version, dictionary)).unwrap();
            assert_eq!(rays, [Ray::new(Vec3::new(1.0, 2.0, 3.0), Vec3::new(4.0, 5.0, 6.0))]);
        }
    }
    assert_eq!(parse_rays(&file(4, PLAIN)).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn a_damaged_file_is_malformed() {
    let whole = file(2, PLAIN);
    let mut damaged: Vec<_> = (0..whole.len()).map(|length| whole[..length].to_vec()).collect();
    damaged.extend((0..PLAIN.len() - 1).map(|length| file(2, &PLAIN[..length])));
    damaged.push(file(2, &"[".repeat(1_000_000)));
    for shape in ["(1 6)", "(1.5, 6)", "(18446744073709551615, 6)", "(18446744073709551616, 6)", "6"] {
        damaged.push(file(2, &PLAIN.replace("(1, 6)", shape)));
    }
    for bytes in damaged {
        assert_eq!(parse_rays(&bytes).unwrap_err().kind(), ErrorKind::Malformed);
    }
}

#[test]
fn a_written_header_is_aligned_and_reads_back() {
    for length in [0, 1, 123_456_789] {
        let bytes = header::for_array(HIT_FIELDS, &[length]);
        assert!(bytes.len().is_multiple_of(64) && bytes.ends_with(b"\n"));
        let (header, data) = ArrayHeader::parse(&bytes).unwrap();
        assert_eq!(header.descr, HIT_FIELDS);
        assert_eq!(header.shape, [length as u64]);
        assert!(data.is_empty());
    }
}
