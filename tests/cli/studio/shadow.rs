//! A bare model's shadow.

use crate::render::shot::Shot;
use crate::support::{Sandbox, repository};

/// The most alpha in the outermost pixels of a picture of 64 by 48.
fn border(shot: &Shot) -> f32 {
    let rows = (0..64).flat_map(|x| [shot.pixel(x, 0), shot.pixel(x, 47)]);
    let columns = (0..48).flat_map(|y| [shot.pixel(0, y), shot.pixel(63, y)]);
    rows.chain(columns).map(|pixel| pixel.w).fold(0.0, f32::max)
}

#[test]
fn it_fades_out_inside_the_picture_and_stays_under_the_model() {
    let sandbox = Sandbox::new();
    let teapot = repository("assets/teapot.obj");
    let render = |flags: &str| {
        let flags = format!("--size 64x48 --samples 8 --background transparent --environment sunset {flags}");
        sandbox.run(&[vec!["render", &teapot], flags.split_whitespace().collect()].concat());
    };
    render("-o whole.exr -D render.fade_shadows=false");
    render("-o faded.exr");
    render("-o turn-#.exr --turntable 3");

    let [whole, faded] = ["whole.exr", "faded.exr"].map(|name| Shot::read(&sandbox, name));
    assert!(border(&whole) > 0.1);
    for name in ["faded.exr", "turn-0.exr", "turn-1.exr", "turn-2.exr"] {
        assert_eq!(border(&Shot::read(&sandbox, name)), 0.0, "{name}");
    }
    for y in 12..36 {
        assert!(faded.pixel(40, y).w >= 0.9 * whole.pixel(40, y).w);
    }
}
