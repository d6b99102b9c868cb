//! Built-in environments. They are smooth images, which the renderer samples with little noise.

use super::light::Sky;
use super::view::View;
use crate::picture::Bitmap;
use glam::{UVec2, Vec3};
use std::sync::{Arc, OnceLock};

/// A built-in environment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SkyPreset {
    /// Neutral soft boxes in a grey room, set up for a camera on the +Z side
    #[default]
    Studio,
    /// A blue sky with a hazy sun, high on the left of a camera on the +Z side
    Daylight,
    /// A warm sun low towards -X, under a blue sky
    Sunset,
}

static IMAGES: [OnceLock<Arc<Bitmap>>; 3] = [const { OnceLock::new() }; 3];

impl SkyPreset {
    /// The environment's image.
    pub fn sky(self) -> Sky {
        let image = IMAGES[self as usize].get_or_init(|| {
            Arc::new(match self {
                Self::Studio => paint(studio()),
                Self::Daylight => paint(daylight()),
                Self::Sunset => paint(sunset()),
            })
        });
        Sky::Image(image.clone())
    }

    /// The preset that an image came from.
    pub(crate) fn of(image: &Arc<Bitmap>) -> Option<Self> {
        let is_source = |preset: &Self| IMAGES[*preset as usize].get().is_some_and(|own| Arc::ptr_eq(own, image));
        [Self::Studio, Self::Daylight, Self::Sunset].into_iter().find(is_source)
    }
}

fn paint(radiance: impl Fn(Vec3) -> Vec3) -> Bitmap {
    const SIZE: UVec2 = UVec2::new(512, 256);
    let center = |texel: u32, count: u32| (f64::from(texel) + 0.5) / f64::from(count);
    let columns: Vec<Vec3> = (0..SIZE.x).map(|x| toward(180.0 - center(x, SIZE.x) * 360.0, 0.0)).collect();
    let rows: Vec<Vec3> = (0..SIZE.y).map(|y| toward(0.0, 90.0 - center(y, SIZE.y) * 180.0)).collect();
    Bitmap::from_fn(SIZE, |x, y| {
        let row = rows[y as usize];
        radiance(columns[x as usize] * row.z + Vec3::Y * row.y)
    })
}

/// The unit vector at an azimuth from +Z towards +X, and an elevation.
fn toward(azimuth: f64, elevation: f64) -> Vec3 {
    View { azimuth, elevation }.axes().z_axis.as_vec3()
}

/// From 0 at `from` to 1 at `to`, with no kinks.
fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// A rectangle of light with soft edges, whose half width and half height are given at a distance of 1.
fn soft_box(azimuth: f64, elevation: f64, [half_width, half_height]: [f32; 2]) -> impl Fn(Vec3) -> f32 {
    let center = toward(azimuth, elevation);
    let right = toward(azimuth + 90.0, 0.0);
    let up = center.cross(right);
    move |direction| {
        let depth = direction.dot(center).max(1e-3);
        let within = |axis: Vec3, half: f32| smoothstep(1.15 * half, 0.85 * half, (direction.dot(axis) / depth).abs());
        within(right, half_width) * within(up, half_height)
    }
}

/// 1 towards `center`, and a quarter at about `width` radians from it.
fn halo(direction: Vec3, center: Vec3, width: f32) -> f32 {
    let falloff = 1.0 + direction.distance_squared(center) / (width * width);
    1.0 / (falloff * falloff)
}

fn studio() -> impl Fn(Vec3) -> Vec3 {
    let key = soft_box(-62.0, 53.0, [0.33, 0.29]);
    let fill = soft_box(68.0, 15.0, [0.22, 0.55]);
    // These two outline dark and shiny things from behind.
    let top = soft_box(150.0, 60.0, [0.45, 0.18]);
    let edge = soft_box(-125.0, 15.0, [0.14, 0.6]);
    move |direction| {
        let room = 0.13 + 0.13 * smoothstep(-0.2, 0.8, direction.y);
        Vec3::splat(room + 6.5 * key(direction) + 1.5 * top(direction) + 0.7 * (fill(direction) + edge(direction)))
    }
}

/// A sky that runs from the horizon's colour to the zenith's, over a plain ground.
fn outdoors(direction: Vec3, ground: Vec3, horizon: Vec3, zenith: Vec3) -> Vec3 {
    let haze = 1.0 / (1.0 + 5.0 * direction.y.max(0.0));
    zenith.lerp(horizon, haze * haze).lerp(ground, smoothstep(-0.02, -0.2, direction.y))
}

fn daylight() -> impl Fn(Vec3) -> Vec3 {
    let sun = toward(-55.0, 42.0);
    let ground = Vec3::new(0.2, 0.19, 0.17);
    let horizon = Vec3::new(0.72, 0.8, 0.9);
    let zenith = Vec3::new(0.14, 0.28, 0.62);
    move |direction| {
        let sky = outdoors(direction, ground, horizon, zenith);
        let disc = smoothstep(0.085, 0.04, direction.distance(sun));
        sky + Vec3::new(1.0, 0.92, 0.78) * (200.0 * disc + 0.8 * halo(direction, sun, 0.4))
    }
}

fn sunset() -> impl Fn(Vec3) -> Vec3 {
    let sun = toward(-90.0, 19.0);
    let ground = Vec3::new(0.08, 0.07, 0.07);
    let zenith = Vec3::new(0.16, 0.28, 0.52);
    move |direction| {
        let horizon = Vec3::new(0.7, 0.62, 0.62).lerp(Vec3::new(2.0, 1.15, 0.55), halo(direction, sun, 1.3));
        let sky = outdoors(direction, ground, horizon, zenith);
        let disc = smoothstep(0.085, 0.04, direction.distance(sun));
        sky + Vec3::new(1.0, 0.7, 0.4) * (330.0 * disc + 2.5 * halo(direction, sun, 0.25))
    }
}
