use super::*;
use image::{DynamicImage, Rgb, Rgb32FImage, RgbImage, Rgba, RgbaImage};

type Pattern = fn(u32, u32, u32) -> u32;

const CHECKS: Pattern = |x, y, channel| (x * (channel + 1) + y * (3 - channel)) % 128 + (x / 13 + y / 9) % 2 * 120;
const NOISY: Pattern =
    |x, y, channel| (CHECKS(x, y, channel) + (x * x * 7 + y * y * 13 + x * y * 3 + channel * 5) % 17).saturating_sub(8);
const SHIFTED: Pattern = |x, y, channel| CHECKS(x + 1, y, channel);
const RECOLORED: Pattern = |x, y, channel| CHECKS(x, y, (channel + 1) % 3);

/// Four tiles, of which three are partial.
fn codes(pattern: Pattern) -> RgbImage {
    RgbImage::from_fn(150, 131, |x, y| Rgb([0, 1, 2].map(|channel| pattern(x, y, channel) as u8)))
}

fn floats(pattern: Pattern) -> Rgb32FImage {
    Rgb32FImage::from_fn(150, 131, |x, y| Rgb([0, 1, 2].map(|channel| (pattern(x, y, channel) as f32 / 128.0).powi(6))))
}

fn scores(reference: impl Into<Image>, test: impl Into<Image>) -> Scores {
    measure(&reference.into(), &test.into(), Options::default()).unwrap().scores
}

/// The values are those of scikit-image 0.26 (`structural_similarity` with `gaussian_weights=True`, `sigma=1.5`,
/// `use_sample_covariance=False` and `data_range=1`) and of flip-evaluator 1.7, on the same patterns.
#[test]
fn ssim_and_flip_agree_with_the_published_programs() {
    for (pattern, ldr, hdr) in [
        (NOISY, [0.983922, 0.047510], [0.944650, 0.099011]),
        (SHIFTED, [0.746027, 0.225084], [0.694025, 0.336503]),
        (RECOLORED, [0.788201, 0.668760], [0.346366, 0.822677]),
    ] {
        let found = [scores(codes(CHECKS), codes(pattern)), scores(floats(CHECKS), floats(pattern))];
        for (found, [ssim, flip]) in found.into_iter().zip([ldr, hdr]) {
            assert!((found.ssim.unwrap() / ssim - 1.0).abs() < 1e-4, "{found:?} for {ssim}");
            assert!((found.flip.unwrap() / flip - 1.0).abs() < 1e-4, "{found:?} for {flip}");
        }
    }
}

#[test]
fn every_instruction_set_gives_the_same_scores_and_map() {
    let reference = codes(CHECKS).into();
    let test = codes(NOISY).into();
    let found =
        Isa::ALL.map(|isa| measure(&reference, &test, Options { isa, map: true, ..Options::default() }).unwrap());
    assert!(found.iter().all(|measurement| *measurement == found[0]));
    let mean = found[0].map.iter().flatten().map(|&error| f64::from(error)).sum::<f64>() / (150.0 * 131.0);
    assert!((mean - found[0].scores.flip.unwrap()).abs() < 1e-9);
}

#[test]
fn pointwise_scores_match_their_definitions() {
    let reference = Rgb32FImage::from_pixel(17, 2, Rgb([0.3; 3]));
    let mut test = reference.clone();
    test[(16, 1)][1] += 0.5;
    let found = scores(reference, test);
    let mean_square: f64 = 0.25 / (17.0 * 2.0 * 3.0);
    let expected = [1.0, 0.5, mean_square.sqrt(), -10.0 * mean_square.log10(), mean_square / 0.1];
    for (metric, expected) in Metric::ALL.into_iter().zip(expected) {
        assert!((found.get(metric).unwrap() / expected - 1.0).abs() < 1e-6, "{metric:?}");
    }
}

#[test]
fn the_same_colours_agree_across_depths_and_channel_counts() {
    let bytes = DynamicImage::from(codes(CHECKS));
    assert_eq!(scores(bytes.to_rgba16(), bytes).differing_pixels, Some(0));
    let straight = RgbaImage::from_pixel(1, 1, Rgba([255, 188, 0, 51]));
    let premultiplied = image::Rgba32FImage::from_pixel(1, 1, Rgba([0.2, 0.2 * 0.5029, 0.0, 0.2]));
    assert!(scores(straight, premultiplied).max_error.unwrap() < 1e-4);
}

#[test]
fn images_with_no_pixels_are_equal() {
    let empty = Image::from(Rgb32FImage::new(5, 0));
    let found = measure(&empty, &empty, Options { map: true, ..Options::default() }).unwrap();
    assert_eq!(found.scores.rmse, Some(0.0));
    assert_eq!(found.scores.flip, Some(0.0));
    assert_eq!(found.map, Some(Vec::new()));
}

#[test]
fn nan_leaves_scores_undefined_but_an_infinity_in_both_does_not() {
    let with = |value, other| Rgb32FImage::from_fn(12, 12, |x, y| Rgb([if x + y == 0 { value } else { other }; 3]));
    for (a, b) in [(f32::NAN, f32::NAN), (1.0, f32::NAN), (f32::INFINITY, 1.0)] {
        let found = scores(with(a, 0.5), with(b, 0.5));
        assert_eq!((found.invalid_pixels, found.rmse, found.flip), (Some(1), None, None));
    }
    // A black reference gives HDR-FLIP no exposures to go by.
    for found in [scores(with(f32::INFINITY, 0.5), with(f32::INFINITY, 0.6)), scores(with(0.0, 0.0), with(1.0, 0.0))] {
        assert!(Metric::ALL.iter().all(|&metric| found.get(metric).unwrap().is_finite()), "{found:?}");
        assert!(found.flip.unwrap() > 0.0);
    }
}
