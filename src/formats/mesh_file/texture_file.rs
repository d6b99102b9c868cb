//! The PNG files that an MTL file names.

use crate::formats::FileSet;
use crate::picture::Bitmap;
use crate::picture::color::linear_to_srgb;
use crate::scene::{TextureEncoding, channel_of};
use crate::{Error, Result};
use glam::Vec3;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, Rgb, RgbImage};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

pub struct TextureFile {
    pub path: PathBuf,
    pub bitmap: Arc<Bitmap>,
    pub encoding: TextureEncoding,
    pub content: MapContent,
}

/// What is taken from a texture. Programs disagree on factors and channels in MTL, so the image has them built in.
#[derive(Clone, Copy, PartialEq)]
pub enum MapContent {
    Color { factor: Vec3 },
    Number { factor: f32, channel: usize },
    Normals,
}

impl TextureFile {
    pub fn check(&self) -> Result<()> {
        if self.bitmap.size().min_element() == 0 {
            return Err(Error::invalid("the texture has no texels").in_file(&self.path));
        }
        if let MapContent::Number { channel: channel @ 6.., .. } = self.content {
            return Err(Error::invalid(format!("a texture has channels 0 to 5, not {channel}")).in_file(&self.path));
        }
        Ok(())
    }

    pub fn add_to(&self, files: &FileSet) -> Result<()> {
        let size = self.bitmap.size();
        let image = RgbImage::from_fn(size.x, size.y, |x, y| self.texel(x, y));
        files.add(&self.path, |file| {
            // Pictures are written through this type too, so the encoder is compiled once.
            let file: &mut dyn Write = file;
            PngEncoder::new(file).write_image(&image, size.x, size.y, ExtendedColorType::Rgb8).map_err(io::Error::other)
        })
    }

    fn texel(&self, x: u32, y: u32) -> Rgb<u8> {
        let is_srgb = self.encoding.is_srgb(matches!(self.content, MapContent::Color { .. }));
        let texel = if is_srgb { self.bitmap.color(x, y) } else { self.bitmap.data(x, y) };
        let value = match self.content {
            MapContent::Color { factor } => (texel.truncate() * factor).map(linear_to_srgb),
            MapContent::Number { factor, channel } => Vec3::splat(channel_of(texel, channel) * factor),
            MapContent::Normals => texel.truncate(),
        };
        Rgb((value * 255.0 + 0.5).as_u8vec3().to_array())
    }
}
