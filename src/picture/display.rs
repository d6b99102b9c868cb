//! A picture as the sRGB codes that a display or an 8- or 16-bit file takes.

use super::buffer::Picture;
use super::color::{SrgbBytes, linear_to_srgb};
use super::tone::Tone;
use crate::math::parallel;
use glam::{Vec3, Vec4};
use image::{ImageBuffer, Pixel, RgbImage, Rgba, RgbaImage};

/// Enough work to be worth handing to another thread.
const PIXELS_PER_TASK: usize = 4096;

/// A picture that [`Picture::validate`] refuses gives an image of 0 by 0.
impl Picture {
    /// Tone-mapped 8-bit sRGB. Whatever is transparent shows black behind it.
    pub fn to_rgb8(&self, tone: Tone) -> RgbImage {
        let srgb = SrgbBytes::get();
        self.map(tone, Vec4::truncate, |shown, _| shown.to_array().map(|value| srgb.encode(value)))
    }

    /// Tone-mapped 8-bit sRGB with straight alpha.
    pub fn to_rgba8(&self, tone: Tone) -> RgbaImage {
        let srgb = SrgbBytes::get();
        self.map(tone, straight, |shown, alpha| {
            let [r, g, b] = shown.to_array().map(|value| srgb.encode(value));
            [r, g, b, (alpha * 255.0 + 0.5) as u8]
        })
    }

    /// Tone-mapped 16-bit sRGB with straight alpha.
    pub fn to_rgba16(&self, tone: Tone) -> ImageBuffer<Rgba<u16>, Vec<u16>> {
        let code = |value: f32| (value * 65535.0 + 0.5) as u16;
        self.map(tone, straight, |shown, alpha| shown.map(linear_to_srgb).extend(alpha).to_array().map(code))
    }

    /// Takes each pixel's `radiance` through the curve, and encodes that with its alpha.
    fn map<P: Pixel<Subpixel: Send>, const CHANNELS: usize>(
        &self,
        tone: Tone,
        radiance: impl Fn(Vec4) -> Vec3 + Sync,
        encode: impl Fn(Vec3, f32) -> [P::Subpixel; CHANNELS] + Sync,
    ) -> ImageBuffer<P, Vec<P::Subpixel>> {
        if self.validate().is_err() {
            return ImageBuffer::new(0, 0);
        }
        let gain = tone.gain();
        // Giving back what the curve takes from the backdrop leaves a denoised picture as smooth as it is.
        let backdrop_color = self.backdrop.as_ref().map_or(Vec3::ZERO, |backdrop| backdrop.color * gain);
        let loss = backdrop_color.min(Vec3::ONE) - tone.curve.apply(backdrop_color);
        let codes = parallel::map(self.pixels.len(), PIXELS_PER_TASK, |index| {
            let pixel = self.pixels[index];
            let mut shown = tone.curve.apply(radiance(pixel) * gain);
            if let Some(backdrop) = &self.backdrop {
                shown = (shown + loss * backdrop.shares[index]).saturate();
            }
            encode(shown, pixel.w)
        });
        ImageBuffer::from_vec(self.size.x, self.size.y, codes.into_flattened()).expect("a value for every pixel")
    }
}

/// The colour of whatever covers part of a pixel. The curve must see that, or edges would differ from interiors.
fn straight(premultiplied: Vec4) -> Vec3 {
    if premultiplied.w > 0.0 { premultiplied.truncate() / premultiplied.w } else { Vec3::ZERO }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;
    use crate::picture::{Backdrop, Layer};
    use glam::UVec2;

    #[test]
    fn a_picture_that_does_not_match_its_size_is_refused_and_shows_nothing() {
        let sound = Picture { size: UVec2::new(2, 3), pixels: vec![Vec4::ONE; 6], ..Picture::default() };
        assert_eq!(sound.to_rgb8(Tone::CLIP).dimensions(), (2, 3));
        for bad in [
            Picture::default(),
            Picture { size: UVec2::MAX, ..sound.clone() },
            Picture { pixels: vec![Vec4::ONE; 7], ..sound.clone() },
            Picture { layers: vec![Layer { name: "depth.Z".to_owned(), values: Vec::new() }], ..sound.clone() },
            Picture { backdrop: Some(Backdrop { color: Vec3::ONE, shares: vec![1.0] }), ..sound.clone() },
        ] {
            assert_eq!(bad.validate().unwrap_err().kind(), ErrorKind::Invalid);
            assert_eq!(bad.to_rgb8(Tone::CLIP).dimensions(), (0, 0));
            assert_eq!(bad.to_rgba16(Tone::CLIP).dimensions(), (0, 0));
        }
    }
}
