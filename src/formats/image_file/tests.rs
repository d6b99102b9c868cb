use super::*;
use crate::ErrorKind;
use crate::picture::{Backdrop, Layer, ToneCurve};
use glam::{UVec2, Vec3, Vec4};
use std::io::Cursor;

const CLIPPED: Encoding = Encoding { tone: Tone::CLIP, sixteen_bit: false };

/// A white lamp that covers all, half and none of a pixel, above a row of colours.
fn picture() -> Picture {
    let lamp = [Vec4::ONE, Vec4::splat(0.5), Vec4::ZERO];
    let colors = [Vec4::new(1e5, 0.0, 0.0, 1.0), Vec4::new(0.0, 0.503, 0.0, 1.0), Vec4::new(0.0, 0.0, 0.25, 1.0)];
    let depth = Layer { name: "depth.Z".into(), values: vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0] };
    Picture {
        size: UVec2::new(3, 2),
        pixels: [lamp, colors].concat(),
        has_alpha: true,
        layers: vec![depth],
        backdrop: None,
    }
}

fn saved(name: &str, picture: &Picture, encoding: Encoding) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    save(&folder.path().join(name), picture, encoding).unwrap();
    std::fs::read(folder.path().join(name)).unwrap()
}

#[test]
fn png_is_tagged_srgb_and_has_straight_alpha() {
    let file = saved("a.PNG", &picture(), CLIPPED);
    assert!(::png::Decoder::new(Cursor::new(&file)).read_info().unwrap().info().srgb.is_some());
    let pixels = image::load_from_memory(&file).unwrap().into_bytes();
    let expected = [[255; 4], [255, 255, 255, 128], [0; 4], [255, 0, 0, 255], [0, 188, 0, 255], [0, 0, 137, 255]];
    assert_eq!(pixels, expected.concat());
}

#[test]
fn sixteen_bit_png_keeps_finer_steps() {
    let opaque = Picture { has_alpha: false, ..picture() };
    let image = image::load_from_memory(&saved("a.png", &opaque, Encoding { sixteen_bit: true, ..CLIPPED })).unwrap();
    assert_eq!(image.as_rgb16().unwrap().get_pixel(2, 1).0, [0, 0, 35_199]);
}

#[test]
fn jpeg_shows_the_picture_over_black() {
    let half_covered =
        Picture { size: UVec2::splat(8), pixels: vec![Vec4::splat(0.503); 64], layers: Vec::new(), ..picture() };
    let image = image::load_from_memory(&saved("a.jpg", &half_covered, CLIPPED)).unwrap();
    assert!(image.as_rgb8().unwrap().iter().all(|code| code.abs_diff(188) <= 1));
}

#[test]
fn exr_holds_exposed_radiance_and_untouched_layers() {
    let file = tempfile::Builder::new().suffix(".exr").tempfile().unwrap();
    let tone = Tone { exposure: 1.0, curve: ToneCurve::Agx };
    save(file.path(), &picture(), Encoding { tone, sixteen_bit: false }).unwrap();
    let channels = ::exr::prelude::read_first_flat_layer_from_file(file.path()).unwrap().layer_data.channel_data.list;
    let values = |index: usize| channels[index].sample_data.values_as_f32().collect::<Vec<_>>();
    assert!(channels.iter().map(|channel| channel.name.to_string()).eq(["A", "B", "G", "R", "depth.Z"]));
    assert_eq!(values(0), [1.0, 0.5, 0.0, 1.0, 1.0, 1.0]);
    assert_eq!(values(3), [2.0, 1.0, 0.0, 2e5, 0.0, 0.0]);
    assert_eq!(values(4), picture().layers[0].values);
}

#[test]
fn an_animation_has_every_frame_or_is_not_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    let stopped = save_animation(&path, [Ok(picture()), Err(Error::conflict("stopped"))].into_iter(), 25, CLIPPED);
    assert_eq!(stopped, Err(Error::conflict("stopped")));
    assert!(!path.exists());

    let frames = (0..3).map(|frame| Ok(Picture { pixels: vec![Vec4::splat((frame % 2) as f32); 6], ..picture() }));
    save_animation(&path, frames, 25, CLIPPED).unwrap();
    let mut reader = ::png::Decoder::new(Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    assert_eq!(reader.info().animation_control.unwrap().num_frames, 3);
    for expected in [0, 255, 0] {
        let mut frame = [1; 24];
        reader.next_frame(&mut frame).unwrap();
        assert_eq!(frame, [expected; 24]);
    }
}

#[test]
fn an_unknown_extension_is_refused_with_the_known_ones() {
    assert!(check_output(Path::new("a.tif")).unwrap_err().message().contains(".png, .jpg or .exr"));
}

#[test]
fn a_picture_that_does_not_match_its_size_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let faulty = [
        Picture::default(),
        Picture { size: UVec2::new(3, 3), ..picture() },
        Picture { size: UVec2::new(1, 1), ..picture() },
        Picture { size: UVec2::MAX, ..picture() },
        Picture { layers: vec![Layer { name: "Z".into(), values: vec![1.0] }], ..picture() },
        Picture { backdrop: Some(Backdrop { color: Vec3::ONE, shares: Vec::new() }), ..picture() },
    ];
    for name in ["a.png", "a.jpg", "a.exr"] {
        let path = folder.path().join(name);
        for picture in &faulty {
            assert_eq!(save(&path, picture, CLIPPED).unwrap_err().kind(), ErrorKind::Invalid);
        }
        assert!(!path.exists());
    }
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |name, picture: &Picture| save(&folder.path().join(name), picture, CLIPPED).unwrap_err().kind();
    for name in ["", "R", "深さ"] {
        let layers = vec![Layer { name: name.into(), values: vec![0.0; 6] }];
        assert_eq!(refusal("a.exr", &Picture { layers, ..picture() }), ErrorKind::Invalid, "{name}");
    }
    let wide = Picture { size: UVec2::new(70_000, 1), pixels: vec![Vec4::ONE; 70_000], ..Picture::default() };
    assert_eq!(refusal("a.jpg", &wide), ErrorKind::Invalid);
}

#[test]
fn an_animation_needs_a_rate_and_frames_that_agree() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    for (frames, frames_per_second) in [
        (vec![], 25),
        (vec![picture()], 0),
        (vec![Picture::default()], 25),
        (vec![picture(), Picture { size: UVec2::new(2, 3), ..picture() }], 25),
        (vec![picture(), Picture { has_alpha: false, ..picture() }], 25),
        (vec![picture(), Picture { pixels: Vec::new(), ..picture() }], 25),
    ] {
        let error = save_animation(&path, frames.into_iter().map(Ok), frames_per_second, CLIPPED).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
        assert!(!path.exists());
    }
}

#[test]
fn an_image_that_cannot_be_read_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::write(path("cut.png"), &saved("a.png", &picture(), CLIPPED)[..60]).unwrap();
    std::fs::write(path("text.xyz"), "text").unwrap();
    assert_eq!(load(&path("absent.exr")).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(load(&path("cut.png")).unwrap_err().kind(), ErrorKind::Malformed);
    let unknown = load(&path("text.xyz")).unwrap_err();
    assert_eq!(unknown.kind(), ErrorKind::Unsupported);
    assert!(unknown.message().contains("xyz"), "{unknown}");
}
