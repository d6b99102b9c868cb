//! Images of skies that are laid out or turned in other ways than the renderer takes them.

use super::light::Sky;
use super::texture::{Texture, Wrap};
use crate::math::{check_memory, parallel};
use crate::picture::Bitmap;
use crate::{Error, Result, limits};
use glam::{DMat3, Mat3, UVec2, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use std::f32::consts::{FRAC_2_PI, PI, TAU};
use std::sync::Arc;

/// A small image is made this high, so that a second blend of its texels does not show.
const LEAST_ROWS: u32 = 256;
/// Up to this height, each texel is the mean of four places, which keeps the power of a small sun.
const MOST_SUPERSAMPLED_ROWS: u32 = 1024;

/// How an image lies over the directions of its own space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SkyLayout {
    /// +Y is the top row, -Z the edges, +X a quarter of the way across
    #[default]
    Equirectangular,
    /// pbrt's square: +Z is the centre, -Z the corners, +X to the right and +Y downwards
    EqualArea,
}

impl SkyLayout {
    /// The sky of an image in this layout, under a matrix from its own space to the scene's, and times a colour. Unless
    /// those change nothing, the image is resampled.
    pub fn sky(self, image: Arc<Bitmap>, to_scene: DMat3, tint: Vec3) -> Result<Sky> {
        if self == Self::Equirectangular && to_scene == DMat3::IDENTITY && tint == Vec3::ONE {
            return Ok(Sky::Image(image));
        }
        let UVec2 { x: width, y: height } = image.size();
        if self == Self::EqualArea && width != height {
            return Err(Error::malformed(format!("an equal-area image must be square, and not {width} by {height}")));
        }
        // A narrow image gets no more than a few times the texels that it has.
        let most_rows = 2 * (u64::from(width) * u64::from(height)).isqrt() as u32;
        let rows = height.max(width / 2).min(most_rows).max(LEAST_ROWS);
        let texels = 2 * u64::from(rows).pow(2);
        limits::TEXTURE_PIXELS.check(texels)?;
        check_memory(texels * size_of::<Vec3>() as u64)?;

        let across = if self == Self::Equirectangular { Wrap::Repeat } else { Wrap::Clamp };
        let texture = Texture { wrap: [across, Wrap::Clamp], ..Texture::new(image) };
        Ok(Sky::Image(Arc::new(self.resample(&texture, to_scene.inverse().as_mat3(), tint, rows))))
    }

    fn resample(self, texture: &Texture, to_image: Mat3, tint: Vec3, rows: u32) -> Bitmap {
        let steps = if rows <= MOST_SUPERSAMPLED_ROWS { 2 } else { 1 };
        let weight = tint / (steps * steps) as f32;
        let sin_cos = |step: u32| libm::sincosf((step as f32 + 0.5) * PI / (rows * steps) as f32);
        let meridians: Vec<_> = (0..2 * rows * steps).map(sin_cos).collect();
        let mut image = image::Rgb32FImage::new(2 * rows, rows);
        let texels: &mut [Vec3] = bytemuck::cast_slice_mut(&mut image);
        parallel::for_each((0..).zip(texels.chunks_mut(2 * rows as usize)), |(row, texels)| {
            for (sin_theta, cos_theta) in (row * steps..(row + 1) * steps).map(sin_cos) {
                for (texel, meridians) in texels.iter_mut().zip(meridians.chunks(steps as usize)) {
                    for (sin_phi, cos_phi) in meridians {
                        let direction = to_image * Vec3::new(sin_phi * sin_theta, cos_theta, -cos_phi * sin_theta);
                        let place = self.place_of(direction.normalize_or(Vec3::Y));
                        *texel += texture.color(place).truncate() * weight;
                    }
                }
            }
        });
        image.into()
    }

    /// As texture coordinates.
    fn place_of(self, direction: Vec3) -> Vec2 {
        let Vec3 { x, y, z } = direction;
        if self == Self::Equirectangular {
            return Vec2::new(libm::atan2f(x, -z) / TAU, libm::atan2f(direction.xz().length(), -y) / PI);
        }
        // Clarberg 2008. The radius is the root of 1 - |z|, in a form that stays precise at the poles.
        let radius = (direction.xy().length_squared() / (1.0 + z.abs())).sqrt();
        let down = radius * libm::atan2f(y.abs(), x.abs()) * FRAC_2_PI;
        let upper = Vec2::new(radius - down, down);
        let folded = if z < 0.0 { 1.0 - upper.yx() } else { upper };
        0.5 + 0.5 * folded.copysign(Vec2::new(x, -y))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_areas_of_the_square_are_equal_solid_angles() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut counts = [0_u32; 16];
        for _ in 0..160_000 {
            let z = 2.0 * rng.f32() - 1.0;
            let direction = (Vec2::from_angle(rng.f32() * TAU) * (1.0 - z * z).sqrt()).extend(z);
            let cell = (SkyLayout::EqualArea.place_of(direction) * 3.9999).as_uvec2();
            counts[(4 * cell.y + cell.x) as usize] += 1;
        }
        assert!(counts.iter().all(|count| count.abs_diff(10_000) < 400), "{counts:?}");
        let places = [Vec3::Z, Vec3::X, Vec3::Y].map(|direction| SkyLayout::EqualArea.place_of(direction));
        for (found, expected) in places.into_iter().zip([[0.5, 0.5], [1.0, 0.5], [0.5, 0.0]]) {
            assert!(found.abs_diff_eq(expected.into(), 1e-6), "{found}");
        }
    }

    #[test]
    fn a_turned_sky_is_bright_where_its_top_has_gone() {
        let image = Bitmap::from_fn(UVec2::new(16, 8), |_, row| Vec3::splat(f32::from(row < 2)));
        let top_to_x = DMat3::from_cols_array(&[0.0, -1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
        let Ok(Sky::Image(turned)) = SkyLayout::Equirectangular.sky(Arc::new(image), top_to_x, Vec3::ONE) else {
            panic!()
        };
        let at = |column, row| turned.color(column, row).x;
        assert_eq!([at(128, 128), at(384, 128), at(128, 0)], [1.0, 0.0, 0.0]);
    }
}
