//! Noisy pictures whose truth is known.

use super::{Sampling, denoise};
use crate::math::Isa;
use crate::picture::{Layer, Picture};
use glam::{UVec2, Vec3, Vec4};

const SIZE: UVec2 = UVec2::new(53, 40);

/// A wall that faces the camera. `pixel` gives its grey and its albedo.
fn wall(size: UVec2, mut pixel: impl FnMut(u32, u32) -> (f32, f32)) -> Picture {
    let values: Vec<_> = (0..size.element_product()).map(|index| pixel(index % size.x, index / size.x)).collect();
    let layer = |name: &str, values: Vec<f32>| Layer { name: name.to_owned(), values };
    let albedo = ["albedo.R", "albedo.G", "albedo.B"].map(|name| layer(name, values.iter().map(|v| v.1).collect()));
    let normal = [("normal.X", 0.0), ("normal.Y", 0.0), ("normal.Z", 1.0)];
    let normal = normal.map(|(name, value)| layer(name, vec![value; values.len()]));
    let pixels = values.iter().map(|&(grey, _)| Vec3::splat(grey).extend(1.0)).collect();
    Picture { size, pixels, layers: [albedo, normal].concat(), ..Picture::default() }
}

/// A texture of single texels, in a light with a sharp shadow.
fn truth(x: u32, y: u32) -> (f32, f32) {
    let albedo = if (x * x + 3 * y + x * y) % 5 < 2 { 0.3 } else { 0.7 };
    (albedo * if x < 25 { 1.0 } else { 0.2 }, albedo)
}

/// Each sample lies evenly between nothing and twice the truth.
fn render(size: UVec2, samples: u32) -> (Picture, Sampling) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut variance = Vec::new();
    let picture = wall(size, |x, y| {
        let (grey, albedo) = truth(x, y);
        variance.push(Vec3::splat(grey * grey / 3.0 / samples as f32));
        ((0..samples).map(|_| 2.0 * grey * random.f32()).sum::<f32>() / samples as f32, albedo)
    });
    (picture, Sampling { variance: Some(variance), samples: Some(samples) })
}

fn denoised(isa: Isa, picture: &Picture, sampling: &Sampling) -> Picture {
    let mut picture = picture.clone();
    assert!(denoise(isa, &mut picture, sampling, &|| false).unwrap().is_continue());
    picture
}

fn squared_error(picture: &Picture) -> f32 {
    picture
        .pixels
        .iter()
        .zip(wall(picture.size, truth).pixels)
        .map(|(pixel, truth)| pixel.distance_squared(truth))
        .sum()
}

fn light(picture: &Picture) -> f32 {
    picture.pixels.iter().map(|pixel| pixel.x).sum()
}

#[test]
fn it_is_worth_four_times_the_samples_at_any_count_and_keeps_the_mean() {
    for samples in [1, 16, 1024] {
        let (noisy, sampling) = render(SIZE, samples);
        let clean = denoised(Isa::default(), &noisy, &sampling);
        let gain = squared_error(&noisy) / squared_error(&clean);
        let brightness = light(&clean) / light(&noisy);
        assert!(gain > 4.0 && (brightness - 1.0).abs() < 0.02, "{samples}: gain {gain}, brightness {brightness}");
    }
}

#[test]
fn it_finds_the_noise_without_a_variance() {
    let (noisy, _) = render(SIZE, 16);
    let gain = squared_error(&noisy) / squared_error(&denoised(Isa::default(), &noisy, &Sampling::default()));
    assert!(gain > 4.0, "{gain}");
}

#[test]
fn a_firefly_is_spread_out() {
    let (mut noisy, mut sampling) = render(SIZE, 16);
    let firefly = (20 * SIZE.x + 12) as usize;
    noisy.pixels[firefly] = Vec3::splat(20.0).extend(1.0);
    sampling.variance.as_mut().unwrap()[firefly] = Vec3::splat(380.0);
    let clean = denoised(Isa::default(), &noisy, &sampling);
    assert!(clean.pixels.iter().all(|pixel| pixel.x < 1.2));
}

#[test]
fn every_instruction_set_gives_the_same_pixels_at_every_size() {
    for size in [UVec2::ONE, UVec2::new(1, 19), UVec2::new(33, 1), UVec2::splat(2), SIZE] {
        let (noisy, sampling) = render(size, 4);
        let [first, others @ ..] = Isa::ALL.map(|isa| denoised(isa, &noisy, &sampling));
        assert!(first.pixels.iter().all(|pixel| pixel.is_finite() && pixel.w == 1.0), "{size}");
        assert!(others.iter().all(|other| *other == first), "{size}");
    }
}

#[test]
fn values_that_are_not_finite_stay_in_their_pixels() {
    let (mut noisy, sampling) = render(SIZE, 4);
    noisy.pixels[100] = Vec4::NAN;
    noisy.pixels[500] = Vec4::INFINITY;
    noisy.pixels[900] = Vec4::MAX;
    noisy.layers[0].values[1300] = f32::NAN;
    let clean = denoised(Isa::default(), &noisy, &sampling);
    assert_eq!(clean.pixels.iter().filter(|pixel| !pixel.abs().cmplt(Vec4::splat(2.0)).all()).count(), 3);
}

#[test]
fn a_cancelled_or_refused_picture_stays_as_it_was() {
    let (noisy, sampling) = render(SIZE, 4);
    let mut picture = noisy.clone();
    assert!(denoise(Isa::default(), &mut picture, &sampling, &|| true).unwrap().is_break());
    assert!(picture == noisy);
    picture.layers.pop();
    assert!(denoise(Isa::default(), &mut picture, &sampling, &|| false).is_err());
    assert!(picture.pixels == noisy.pixels);
}
