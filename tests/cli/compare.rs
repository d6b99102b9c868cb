//! `raywright compare`.

use crate::support::{Sandbox, words};
use image::{DynamicImage, Rgb, Rgb32FImage, Rgba, RgbaImage};

fn gradient() -> RgbaImage {
    RgbaImage::from_fn(40, 30, |x, y| Rgba([6 * x as u8, 8 * y as u8, 100, 255]))
}

fn edited(x: u32, y: u32, channel: usize, code: u8) -> RgbaImage {
    let mut image = gradient();
    image[(x, y)][channel] = code;
    image
}

fn save(sandbox: &Sandbox, name: &str, image: impl Into<DynamicImage>) {
    image.into().save(sandbox.write(name, "").path(name)).unwrap();
}

/// `a.png`, and `b.png` with one pixel a fifth bluer.
fn pair() -> Sandbox {
    let sandbox = Sandbox::new();
    save(&sandbox, "a.png", gradient());
    save(&sandbox, "b.png", edited(30, 20, 2, 151));
    sandbox
}

#[test]
fn equal_pixels_pass_in_any_format_and_one_changed_pixel_does_not() {
    let sandbox = pair();
    save(&sandbox, "a.tga", gradient());
    let same = sandbox.run(&["compare", "a.png", "a.tga", "--json"]).json();
    assert_eq!([&same["rmse"], &same["flip"], &same["ssim"]], [0.0, 0.0, 1.0]);

    let found = sandbox.expect(1, &["compare", "a.png", "b.png", "--json"]).json();
    assert_eq!(found["differing_pixels"], 1);
    assert!((found["rmse"].as_f64().unwrap() - 0.2 / 60.0).abs() < 1e-7);
    let table = sandbox.expect(1, &["compare", "a.png", "b.png"]).stdout;
    assert!(table.contains("49.54 dB") && table.contains("different: 1 pixel,"), "{table}");
}

#[test]
fn each_threshold_works_in_the_direction_of_its_metric() {
    let sandbox = pair();
    for (metric, passing, failing) in [
        ("differing-pixels", "1", "0"),
        ("max_error", "0.21", "0.19"),
        ("RMSE", "0.004", "0.003"),
        ("psnr", "49", "50"),
        ("relative-mse", "0.001", "0.00001"),
        ("ssim", "0.9", "0.9999"),
        ("flip", "0.1", "0.00001"),
    ] {
        sandbox.run(&["compare", "a.png", "b.png", "--metric", metric, "--threshold", passing]);
        sandbox.expect(1, &["compare", "a.png", "b.png", "--metric", metric, "--threshold", failing]);
    }
    sandbox.expect(2, &["compare", "a.png", "b.png", "--threshold", "1"]).says(&["--metric"]);
    sandbox.expect(2, &["compare", "a.png", "b.png", "--metric", "rmse", "--threshold", "nan"]).says(&["finite"]);
}

#[test]
fn sizes_and_nan_pass_no_threshold() {
    let sandbox = pair();
    save(&sandbox, "small.png", RgbaImage::new(4, 3));
    save(&sandbox, "nan.exr", Rgb32FImage::from_pixel(2, 2, Rgb([f32::NAN; 3])));
    for (a, b, verdict) in [("a.png", "small.png", "sizes_differ"), ("nan.exr", "nan.exr", "invalid_pixels")] {
        let found = sandbox.expect(1, &["compare", a, b, "--metric", "rmse", "--threshold", "9", "--json"]).json();
        assert_eq!(found["verdict"], verdict);
    }
}

#[test]
fn alpha_obeys_the_threshold_and_colour_counts_as_far_as_it_is_seen() {
    let sandbox = Sandbox::new();
    let compare = |code, pixels: [[u8; 4]; 2], flags: &str| {
        save(&sandbox, "a.png", RgbaImage::from_pixel(12, 12, Rgba(pixels[0])));
        save(&sandbox, "b.png", RgbaImage::from_pixel(12, 12, Rgba(pixels[1])));
        sandbox.expect(code, &words(&format!("compare a.png b.png --json {flags}"))).json()
    };
    let error = |found: serde_json::Value| (found["max_error"].as_f64().unwrap() * 255.0).round();
    assert_eq!(error(compare(0, [[9, 9, 9, 255], [9, 9, 9, 254]], "--metric max-error --threshold 0.01")), 1.0);
    assert_eq!(error(compare(1, [[0, 0, 0, 51], [255, 255, 255, 51]], "")), 51.0);
    assert_eq!(compare(0, [[0, 0, 0, 0], [255, 255, 255, 0]], "")["verdict"], "equivalent");
    for grey in [0, 128, 255] {
        let pixels = [[grey, grey, grey, 255], [grey, grey, grey, 100]];
        for flags in ["--metric flip --threshold 0.2", "--metric ssim --threshold 0.9", "--metric rmse --threshold 0.5"]
        {
            compare(1, pixels, flags);
        }
        assert_eq!(compare(0, pixels, "--ignore-alpha")["verdict"], "equivalent");
    }
}

#[test]
fn every_channel_of_every_part_counts() {
    use exr::prelude::*;
    let sandbox = Sandbox::new();
    let write = |name: &str, depth: f32, id: u32, picture: &str| {
        let part = |name: &str, channels: Vec<AnyChannel<FlatSamples>>| {
            Layer::new((1, 1), LayerAttributes::named(name), Encoding::default(), AnyChannels::sort(channels.into()))
        };
        let float = |name: &str, value| AnyChannel::new(name, FlatSamples::F32(vec![value]));
        let color = || ["R", "G", "B"].map(|name| float(name, 0.5)).to_vec();
        let data = vec![float("Z", depth), AnyChannel::new("id", FlatSamples::U32(vec![id]))];
        let parts = vec![part("data", data), part("ao", color()), part(picture, color())];
        let attributes = ImageAttributes::new(IntegerBounds::from_dimensions((1, 1)));
        Image::from_layers(attributes, parts).write().to_file(sandbox.path(name)).unwrap();
    };
    for picture in ["Combined", "unnamed"] {
        write("a.exr", 1.0, 1 << 30, picture);
        write("b.exr", 1.5, 1 << 30, picture);
        write("c.exr", 1.0, (1 << 30) + 1, picture);
        assert!(sandbox.expect(1, &words("compare a.exr b.exr")).stdout.contains("differ: data.Z\n"));
        assert!(sandbox.expect(1, &words("compare a.exr c.exr")).stdout.contains("differ: data.id\n"));
        sandbox.run(&words("compare a.exr b.exr --metric max-error --threshold 0.6"));
        sandbox.expect(1, &words("compare a.exr b.exr --metric max-error --threshold 0.4"));
    }
    write("a.exr", 1.0, 0, "Combined");
    save(&sandbox, "plain.exr", Rgb32FImage::from_pixel(1, 1, Rgb([0.5; 3])));
    let said = sandbox.run(&words("compare a.exr plain.exr")).stdout;
    assert!(said.contains("data.Z") && !said.contains("identical"), "{said}");
}

#[test]
fn every_frame_and_page_counts() {
    use raywright::formats::image_file::{Encoding, save_animation};
    use raywright::picture::{Picture, Tone};
    let sandbox = Sandbox::new();
    for (name, greys) in [("a", &[0, 100][..]), ("b", &[0, 200]), ("c", &[0])] {
        let frames = greys.iter().map(|&grey| Ok(Picture::false_color([1, 1].into(), &[f32::from(grey) / 255.0])));
        let encoding = Encoding { tone: Tone::CLIP, sixteen_bit: false };
        save_animation(&sandbox.path(&format!("{name}.png")), frames, 1, encoding).unwrap();
        let file = std::fs::File::create(sandbox.path(&format!("{name}.tif"))).unwrap();
        let mut pages = tiff::encoder::TiffEncoder::new(file).unwrap();
        for &grey in greys {
            pages.write_image::<tiff::encoder::colortype::Gray8>(1, 1, &[grey]).unwrap();
        }
    }
    for files in ["a.png b.png", "a.png c.png", "a.tif b.tif", "c.tif b.tif"] {
        assert!(sandbox.expect(1, &words(&format!("compare {files}"))).stdout.contains("frame 2"), "{files}");
    }
    sandbox.run(&words("compare a.tif b.tif --metric max-error --threshold 0.4"));
}

#[test]
fn a_first_frame_behind_a_stand_in_counts_and_other_delays_are_not_identical() {
    let sandbox = Sandbox::new();
    for (name, first_frame, delay) in [("a.png", 10, 1), ("b.png", 20, 1), ("slow.png", 10, 9)] {
        let mut encoder = png::Encoder::new(std::fs::File::create(sandbox.path(name)).unwrap(), 1, 1);
        encoder.set_animated(2, 0).unwrap();
        encoder.set_sep_def_img(true).unwrap();
        encoder.set_frame_delay(delay, 10).unwrap();
        let mut writer = encoder.write_header().unwrap();
        for grey in [255, first_frame, 0] {
            writer.write_image_data(&[grey]).unwrap();
        }
    }
    assert!(sandbox.expect(1, &words("compare a.png b.png")).stdout.contains("differ: frame 1\n"));
    assert_eq!(sandbox.run(&words("compare a.png slow.png --json")).json()["verdict"], "equivalent");
    assert_eq!(sandbox.run(&words("compare a.png a.png --json")).json()["verdict"], "identical");
}

#[test]
fn the_map_is_lit_where_the_images_differ_and_never_replaces_one() {
    let sandbox = pair();
    for metric in ["flip", "ssim", "rmse"] {
        sandbox.expect(1, &["compare", "a.png", "b.png", "--diff", "diff.png", "--metric", metric]);
        let map = image::open(sandbox.path("diff.png")).unwrap().into_rgb8();
        assert!(map[(30, 20)].0 != [0; 3] && map[(5, 5)].0 == [0; 3], "{metric}");
    }
    let before = sandbox.read("b.png");
    sandbox.expect(2, &["compare", "a.png", "b.png", "--diff", "./b.png"]);
    assert_eq!(sandbox.read("b.png"), before);
}

#[test]
fn exr_files_of_other_renderers_are_read_from_their_main_layer() {
    use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
    let sandbox = Sandbox::new();
    save(&sandbox, "plain.exr", Rgb32FImage::from_pixel(2, 1, Rgb([0.5; 3])));
    let layers = |names: [&str; 2]| names.map(|layer| ["R", "G", "B"].map(|c| format!("{layer}.{c}"))).concat();
    for (code, channels) in [(0, vec!["Y".into()]), (0, layers(["V.AO", "V.Combined"])), (2, layers(["a", "b"]))] {
        let samples = |name: &str| FlatSamples::F32(vec![if name.contains("AO") { 1.0 } else { 0.5 }; 2]);
        let channels = channels.iter().map(|name| AnyChannel::new(name.as_str(), samples(name)));
        let image = Image::from_channels((2, 1), AnyChannels::sort(channels.collect()));
        image.write().to_file(sandbox.path("other.exr")).unwrap();
        sandbox.expect(code, &["compare", "plain.exr", "other.exr"]);
    }
}

#[test]
fn unreadable_files_are_errors() {
    let sandbox = pair();
    sandbox.write("cut.png", &sandbox.read("a.png")[..60]);
    for name in ["cut.png", "absent.png", "."] {
        sandbox.expect(2, &["compare", "a.png", name]).says(&[name]);
    }
}

#[test]
fn folders_compare_file_by_file_and_a_missing_file_counts() {
    let sandbox = Sandbox::new();
    for name in ["a/same.png", "b/same.png", "a/sub/edited.png", "b/sub/edited.png"] {
        save(&sandbox, name, gradient());
    }
    sandbox.write("a/notes.txt", "").write("a/._same.png", "").run(&["compare", "a", "b"]);

    save(&sandbox, "b/sub/edited.png", edited(1, 1, 0, 99));
    save(&sandbox, "b/extra.png", gradient());
    let found = sandbox.expect(1, &["compare", "a", "b", "--json", "--diff", "maps"]).json();
    let verdicts: Vec<_> = found["files"].as_array().unwrap().iter().map(|file| &file["verdict"]).collect();
    assert_eq!(verdicts, ["missing", "identical", "different"]);
    assert!(sandbox.path("maps/sub/edited.png.diff.png").exists() && !sandbox.path("maps/same.png.diff.png").exists());
    sandbox.expect(2, &["compare", "a", "b", "--diff", "b/maps"]).says(&["outside"]);

    let broken = sandbox.write("a/same.png", "text").expect(2, &["compare", "a", "b"]);
    assert!(broken.stdout.contains("missing from a"), "{}", broken.stdout);
}
