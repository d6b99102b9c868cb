//! The kinds of EXR, Radiance and TIFF files that programs write.

use super::*;
use crate::support::repository;
use exr::meta::attribute::Chromaticities;
use exr::prelude::{
    AnyChannel, AnyChannels, AttributeValue, Encoding, FlatSamples, Image, ImageAttributes, IntegerBounds, Layer,
    LayerAttributes, Vec2, WritableImage,
};
use raywright::ErrorKind;
use raywright::formats::decode_image;
use raywright::glam::{UVec2, Vec4};
use raywright::picture::Bitmap;
use raywright::picture::color::luminance;
use std::path::PathBuf;

type ExrPart = Layer<AnyChannels<FlatSamples>>;

const SKY_BLUE: Vec3 = Vec3::new(0.25, 0.5, 1.0);

fn decode(contents: impl AsRef<[u8]>) -> raywright::Result<Bitmap> {
    let sandbox = Sandbox::new();
    decode_image(&sandbox.write("image", contents).path("image")).map(Bitmap::from)
}

/// The files in `tests/inputs/images` that have an extension.
fn stored_files(extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(repository("tests/inputs/images")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().unwrap() == extension).collect()
}

/// Two by two pixels, with channels such as `R=1 G=0.5`.
fn part(name: &str, channels: &str) -> ExrPart {
    let channel = |text: &str| {
        let (name, value) = text.split_once('=').unwrap();
        AnyChannel::new(name, FlatSamples::F32(vec![value.parse().unwrap(); 4]))
    };
    let attributes = if name.is_empty() { LayerAttributes::default() } else { LayerAttributes::named(name) };
    Layer::new(
        (2, 2),
        attributes,
        Encoding::SMALL_LOSSLESS,
        AnyChannels::sort(channels.split(' ').map(channel).collect()),
    )
}

fn exr_with(attributes: ImageAttributes, parts: Vec<ExrPart>) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    Image::from_layers(attributes, parts).write().non_parallel().to_buffered(&mut file).unwrap();
    file.into_inner()
}

fn exr(parts: Vec<ExrPart>) -> Vec<u8> {
    exr_with(ImageAttributes::with_size((2, 2)), parts)
}

#[track_caller]
fn assert_color(file: Vec<u8>, expected: Vec3, tolerance: f32) {
    let found = decode(file).unwrap().color(0, 0).truncate();
    assert!(found.abs_diff_eq(expected, tolerance), "{found} for {expected}");
}

#[test]
fn an_exr_file_is_read_from_its_main_layer_and_view() {
    let blue = |layer: &str| format!("{layer}R=0.25 {layer}G=0.5 {layer}B=1");
    let other = |layer: &str| format!("{layer}R=7 {layer}G=7 {layer}B=7");
    let one_part = |channels: &[String]| part("", &channels.join(" "));
    let mut listed_views = one_part(&[blue("beauty.top."), other("beauty.bottom.")]);
    listed_views.attributes.multi_view_names = Some(vec!["top".into(), "bottom".into()]);
    let view = |name: &str, channels: &str| {
        let mut part = part(&format!("rgba.{name}"), channels);
        part.attributes.view_name = Some(name.into());
        part
    };
    let files = [
        vec![one_part(&[blue(""), other("right."), other("diffuse.")])],
        vec![one_part(&[other("V.AO."), blue("V.Combined.")])],
        vec![one_part(&[blue("V.Combined.left."), other("V.Combined.right.")])],
        vec![part("", "sky.red=0.25 sky.green=0.5 sky.blue=1 N.X=7 N.Y=7 N.Z=7 Z=7")],
        vec![listed_views],
        vec![part("V.Depth", "V.Depth.Z=7"), part("V.Combined", &blue("V.Combined."))],
        vec![part("diffuse", &other("")), part("rgba", &blue(""))],
        vec![view("right", &blue("")), view("left", &other(""))],
    ];
    for parts in files {
        assert_color(exr(parts), SKY_BLUE, 0.0);
    }
    for grey in ["Y=0.25", "R=0.25", "A=0.25", "A=1 Y=0.25 Z=7", "height.V=0.25"] {
        assert_color(exr(vec![part("", grey)]), Vec3::splat(0.25), 0.0);
    }
    let unclear = decode(exr(vec![one_part(&[other("a."), other("b.")])])).unwrap_err();
    assert!(unclear.kind() == ErrorKind::Unsupported && unclear.message().contains("b.R"), "{unclear}");
}

#[test]
fn exr_colours_come_out_in_rec_709() {
    let in_space = |xy: [f32; 8], channels: &str| {
        let [red, green, blue, white] = [0, 2, 4, 6].map(|at| Vec2(xy[at], xy[at + 1]));
        let chromaticities = Some(Chromaticities { red, green, blue, white });
        exr_with(ImageAttributes { chromaticities, ..ImageAttributes::with_size((2, 2)) }, vec![part("", channels)])
    };
    // Rec. 709's red in ACEScg, from the matrix that ACES publishes.
    let aces_red = "R=0.613097 G=0.070194 B=0.020616";
    assert_color(in_space([0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767], aces_red), Vec3::X, 1e-4);
    let mut named = part("", aces_red);
    named.attributes.other.insert("colorInteropID".into(), AttributeValue::Text("lin_ap1_scene".into()));
    assert_color(exr(vec![named]), Vec3::X, 1e-4);
    let xyz = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0 / 3.0, 1.0 / 3.0];
    assert_color(in_space(xyz, "X=0.4124 Y=0.2126 Z=0.0193"), Vec3::X, 1e-3);
    for same in [[0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329], [0.0; 8]] {
        assert_color(in_space(same, "R=0.25 G=0.5 B=1"), SKY_BLUE, 0.0);
    }
}

#[test]
fn an_exr_picture_is_its_display_window() {
    let mut part = part("", "R=1 G=1 B=1 A=1");
    part.attributes.layer_position = Vec2(1, -2);
    let image = decode(exr_with(ImageAttributes::new(IntegerBounds::new((-1, -1), (3, 2))), vec![part])).unwrap();
    assert_eq!(image.size(), UVec2::new(3, 2));
    assert_eq!([image.color(2, 0), image.color(1, 0), image.color(2, 1)], [Vec4::ONE, Vec4::ZERO, Vec4::ZERO]);
}

#[test]
fn luminance_and_subsampled_chroma_are_read_under_every_compression() {
    let paths = stored_files("exr");
    assert_eq!(paths.len(), 9);
    for path in paths {
        let image = Bitmap::from(decode_image(&path).unwrap());
        let is_lossy = ["b44", "dwa"].iter().any(|name| path.file_name().unwrap().to_str().unwrap().contains(name));
        // The last row and column lie beyond the last samples of chroma.
        for y in 0..35 {
            for x in 0..17 {
                let color = image.color(x, y).truncate();
                let found = Vec3::new(luminance(color), color.x, color.z);
                let [x, y] = [x as f32, y as f32];
                let expected = (1.0 + x / 64.0 + y / 128.0) * Vec3::new(1.0, 1.25 + x / 256.0, 0.5 + y / 256.0);
                assert!(
                    found.abs_diff_eq(expected, if is_lossy { 0.03 } else { 2e-4 }),
                    "{path:?}: {found} {expected}"
                );
            }
        }
    }
}

#[test]
fn every_kind_of_tiff_gives_the_same_picture() {
    let paths = stored_files("tif");
    assert_eq!(paths.len(), 15);
    for path in paths {
        let image = Bitmap::from(decode_image(&path).unwrap());
        let (channels, kind) = path.file_stem().unwrap().to_str().unwrap().split_once('-').unwrap();
        let tolerance = match kind {
            "jpeg" | "4-bits" => 9.0,
            "ycbcr" => 3.0,
            _ => 0.1,
        };
        assert_eq!(image.size(), UVec2::new(20, 18), "{path:?}");
        for y in 0..18 {
            for x in 0..20 {
                let [column, row] = [x, y].map(|at| (at / 2) as f32);
                let rgb = Vec3::new(40.0 + 8.0 * column, 60.0 + 10.0 * row, 200.0 - 4.0 * column - 6.0 * row);
                let color = if channels.starts_with("grey") { Vec3::splat(rgb.x) } else { rgb };
                let expected = color.extend(if channels.ends_with('a') { 102.0 } else { 255.0 });
                let found = image.data(x, y) * 255.0;
                assert!(found.abs_diff_eq(expected, tolerance), "{path:?} at {x}, {y}: {found} for {expected}");
            }
        }
    }
}

/// A file of flat scan lines, whose values are these mantissas over 128.
fn radiance(header: &str, resolution: &str, pixels: &[[u8; 3]]) -> Vec<u8> {
    let mut file = format!("{header}\n\n{resolution}\n").into_bytes();
    file.extend(pixels.iter().flat_map(|&[red, green, blue]| [red, green, blue, 129]));
    file
}

#[test]
fn radiance_pixels_come_in_any_of_eight_orders() {
    // The picture has the rows 1 2 3 and 4 5 6.
    let orders = [
        ("-Y 2 +X 3", [1, 2, 3, 4, 5, 6]),
        ("-Y 2 -X 3", [3, 2, 1, 6, 5, 4]),
        ("+Y 2 +X 3", [4, 5, 6, 1, 2, 3]),
        ("+Y 2 -X 3", [6, 5, 4, 3, 2, 1]),
        ("+X 3 -Y 2", [1, 4, 2, 5, 3, 6]),
        ("+X 3 +Y 2", [4, 1, 5, 2, 6, 3]),
        ("-X 3 -Y 2", [3, 6, 2, 5, 1, 4]),
        ("-X 3 +Y 2", [6, 3, 5, 2, 4, 1]),
    ];
    for (resolution, order) in orders {
        let image = decode(radiance("#?RGBE", resolution, &order.map(|number| [number, 128, 0]))).unwrap();
        let reds = [0, 1].map(|y| [0, 1, 2].map(|x| image.color(x, y).x * 128.0));
        assert_eq!(reds, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], "{resolution}");
    }
}

#[test]
fn a_radiance_header_gives_the_scale_and_the_primaries() {
    let pixel = |header: &str, stored| radiance(&format!("#?RADIANCE\n{header}"), "-Y 1 +X 1", &[stored]);
    for header in ["EXPOSURE=0\r\nPRIMARIES=0 0 0 0 0 0 0 0", "old.hdr:\n\tEXPOSURE=8", "FORMAT=32-bit_rle_rgbe"] {
        assert_color(pixel(header, [32, 64, 128]), SKY_BLUE, 0.0);
    }
    assert_color(pixel("EXPOSURE=4\nEXPOSURE= 5e-1\nCOLORCORR=2 1 0.5", [128; 3]), SKY_BLUE, 0.0);
    assert_color(pixel("FORMAT=32-bit_rle_xyze", [179; 3]), Vec3::splat(1.0 / 128.0), 1e-6);
    // Rec. 709's red in Rec. 2020 (ITU-R BT.2087), times 200.
    let rec_2020 = "PRIMARIES=0.708 0.292 0.17 0.797 0.131 0.046 0.3127 0.329";
    assert_color(pixel(rec_2020, [125, 14, 3]), Vec3::X * 200.0 / 128.0, 0.01);
}

#[test]
fn damaged_images_are_errors_of_their_own_kind() {
    let mut files = vec![radiance("#?RADIANCE", "-Y 2 +X 2", &[[128; 3]; 4])];
    for name in ["chroma-piz.exr", "chroma-b44a.exr", "rgb-palette.tif"] {
        files.push(std::fs::read(repository(&format!("tests/inputs/images/{name}"))).unwrap());
    }
    for file in files {
        for length in [8, 22, file.len() / 2, file.len() - 9] {
            assert_eq!(decode(&file[..length]).unwrap_err().kind(), ErrorKind::Malformed, "{length} bytes");
        }
    }
    assert_eq!(decode(radiance("#?RADIANCE", "-Y 60000 +X 60000", &[])).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn skies_and_compared_folders_are_read_as_textures_are() {
    let sandbox = Sandbox::new();
    let layered = exr(vec![part("", "V.Combined.R=0.25 V.Combined.G=0.5 V.Combined.B=1 V.Depth.Z=7")]);
    sandbox.write("a/sky.exr", layered).write("b/sky.exr", exr(vec![part("", "R=0.25 G=0.5 B=1")]));
    sandbox.run(&["compare", "a", "b"]);
    sandbox.write("scene.toml", "[environment]\nimage = 'a/sky.exr'\n[world]\nmesh = 'box'\n");
    sandbox.run(&["check", "scene.toml", "--strict"]);
}
