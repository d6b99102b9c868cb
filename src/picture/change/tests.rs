use super::*;
use crate::ErrorKind;
use crate::picture::Picture;
use fastrand::Rng;
use glam::{Vec3, Vec4};

const SIZE: UVec2 = UVec2::new(44, 37);
const SAMPLES: u32 = 32;
const RATE: f64 = 1e-3;

/// A grey picture from a sampler that is given each pixel's position.
fn render(seed: u64, sample: impl Fn(UVec2, &mut Rng) -> f64) -> Estimate {
    let mut random = Rng::with_seed(seed);
    let count = f64::from(SAMPLES);
    let pixel = |index| {
        let samples = [(); SAMPLES as usize].map(|()| sample(UVec2::new(index % SIZE.x, index / SIZE.x), &mut random));
        let mean = samples.iter().sum::<f64>() / count;
        let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / (count - 1.0);
        (Vec3::splat(mean as f32).extend(1.0), Vec3::splat((variance / count) as f32))
    };
    let (pixels, variance) = (0..SIZE.element_product()).map(pixel).unzip();
    Estimate {
        picture: Picture { size: SIZE, pixels, has_alpha: false, ..Picture::default() },
        variance,
        samples: SAMPLES,
    }
}

/// Even noise around 1, and now and then a sample a thousand times as bright.
fn with_fireflies(random: &mut Rng) -> f64 {
    if random.f64() < 2e-4 { 1000.0 } else { 2.0 * random.f64() }
}

fn change(reference: &Estimate, result: &Estimate) -> Option<Change> {
    analyse(reference, result, RATE).change
}

#[test]
fn noise_of_any_shape_raises_no_more_alarms_than_asked() {
    let samplers: [fn(UVec2, &mut Rng) -> f64; 3] = [
        |_, random| with_fireflies(random),
        // No finite variance.
        |_, random| (1.0 - random.f64()).powf(-0.8),
        // From pixels that never meet the light to ones that always do.
        |at, random| f64::from(random.f64() < (f64::from(at.x) / 40.0).powi(4)),
    ];
    for sampler in samplers {
        let pool: Vec<_> = (0..12).map(|seed| render(seed, sampler)).collect();
        let pairs = pool.iter().enumerate().flat_map(|(index, a)| pool[..index].iter().map(move |b| (a, b)));
        let alarms = pairs.filter(|(a, b)| analyse(a, b, 0.1).change.is_some()).count();
        assert!(alarms <= 6, "{alarms} of 66 pairs");
    }
}

#[test]
fn a_less_noisy_sampler_of_the_same_picture_is_no_change() {
    let skewed = render(1, |_, random| -(1.0 - random.f64()).ln());
    assert_eq!(change(&skewed, &render(2, |_, random| 0.5 + random.f64())), None);
}

#[test]
fn fireflies_do_not_hide_a_slight_dimming() {
    let dimmed = render(2, |_, random| 0.96 * with_fireflies(random));
    let found = change(&render(1, |_, random| with_fireflies(random)), &dimmed).unwrap();
    assert!(found.block.size.min_element() >= 32, "{found}");
}

#[test]
fn one_changed_pixel_is_found_and_placed() {
    let spot = UVec2::new(43, 20);
    let result = render(2, |at, random| random.f64() + if at == spot { 3.0 } else { 0.0 });
    let reference = render(1, |_, random| random.f64());
    let found = change(&reference, &result).unwrap();
    assert_eq!(found.block, Region { corner: spot, size: UVec2::ONE });
    assert!(found.to_string().starts_with("brightness rose from 0."), "{found}");
    assert!(difference_map(&reference, &result)[20 * 44 + 43] > 0.25);
}

#[test]
fn faint_stripes_that_move_are_found_though_every_block_keeps_its_mean() {
    let stripes = |shift| move |at: UVec2, random: &mut Rng| random.f64() + 0.1 * f64::from((at.x + shift) / 2 % 2);
    assert_eq!(change(&render(1, stripes(0)), &render(2, stripes(2))).unwrap().means, None);
}

#[test]
fn without_noise_rounding_passes_and_a_thousandth_does_not() {
    let flat = |level| render(0, move |_, _| level);
    assert_eq!(change(&flat(0.7), &flat(0.700_001)), None);
    assert_eq!(change(&flat(0.0), &flat(0.0)), None);
    assert!(change(&flat(0.7), &flat(0.6993)).unwrap().to_string().starts_with("brightness fell by 0.10%"));
}

#[test]
fn renders_that_cannot_be_compared_are_refused_and_never_pass() {
    let sound = render(1, |_, random| random.f64());
    let turned = Picture { size: UVec2::new(SIZE.y, SIZE.x), ..sound.picture.clone() };
    for (bad, kind) in [
        (Estimate { samples: 1, ..sound.clone() }, ErrorKind::Conflict),
        (Estimate { picture: turned, ..sound.clone() }, ErrorKind::Conflict),
        (Estimate { variance: Vec::new(), ..sound.clone() }, ErrorKind::Invalid),
        (Estimate { picture: Picture::default(), ..sound.clone() }, ErrorKind::Invalid),
        (render(1, |_, _| f64::NAN), ErrorKind::Invalid),
    ] {
        assert_eq!(try_analyse(&sound, &bad, RATE).unwrap_err().kind(), kind);
        assert!(change(&sound, &bad).is_some() && change(&bad, &sound).is_some());
        assert_eq!(difference_map(&sound, &bad), vec![1.0; sound.variance.len()]);
    }
    assert_eq!(try_analyse(&sound, &sound, f64::NAN).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_change_in_alpha_alone_is_found() {
    let reference = render(1, |_, _| 0.0);
    let mut result = reference.clone();
    result.picture.has_alpha = true;
    result.picture.pixels[100] = Vec4::ZERO;
    assert_eq!(change(&reference, &result).unwrap().channel, "alpha");
}
