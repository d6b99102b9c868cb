//! Still and animated PNG files.

use super::format::Encoding;
use crate::formats::write_atomically;
use crate::picture::Picture;
use crate::{Error, Result};
use png::{BitDepth, ColorType, Compression, Encoder, SrgbRenderingIntent};
use std::io::{self, Write};
use std::path::Path;

type FrameIterator<'a> = &'a mut dyn ExactSizeIterator<Item = Result<Picture>>;

/// Writes a picture that has passed [`Picture::validate`].
pub fn write(file: &mut dyn Write, picture: &Picture, encoding: Encoding) -> io::Result<()> {
    let mut writer = encoder(file, picture, encoding).write_header()?;
    writer.write_image_data(&stored_bytes(picture, encoding))?;
    Ok(writer.finish()?)
}

/// Writes an animated PNG that loops for ever. It asks for one frame at a time and keeps none. If a frame is an
/// error, that error is returned and `path` stays as it was.
///
/// There must be at least one frame, and all must agree in size and in `has_alpha`.
pub fn save_animation(
    path: &Path,
    mut frames: impl ExactSizeIterator<Item = Result<Picture>>,
    frames_per_second: u16,
    encoding: Encoding,
) -> Result<()> {
    save_frames(path, &mut frames, frames_per_second, encoding)
}

fn save_frames(path: &Path, frames: FrameIterator, frames_per_second: u16, encoding: Encoding) -> Result<()> {
    if frames_per_second == 0 {
        return Err(Error::invalid("an animation needs at least one frame per second").in_file(path));
    }
    let count = u32::try_from(frames.len()).map_err(|_| Error::invalid("too many frames").in_file(path))?;
    let mut frames = CheckedFrames { path, frames, first: None, failure: None };
    let written = write_atomically(path, |file| {
        let mut frame = frames.next()?;
        let mut encoder = encoder(file, &frame, encoding);
        encoder.set_animated(count, 0)?;
        encoder.set_frame_delay(1, frames_per_second)?;
        let mut writer = encoder.write_header()?;
        for _ in 1..count {
            writer.write_image_data(&stored_bytes(&frame, encoding))?;
            frame = frames.next()?;
        }
        writer.write_image_data(&stored_bytes(&frame, encoding))?;
        Ok(writer.finish()?)
    });
    match frames.failure {
        Some(error) => Err(error),
        None => written,
    }
}

/// What the frames of an animation must share.
#[derive(Clone, Copy, PartialEq)]
struct FrameLayout {
    size: glam::UVec2,
    has_alpha: bool,
}

struct CheckedFrames<'a> {
    path: &'a Path,
    frames: FrameIterator<'a>,
    first: Option<FrameLayout>,
    /// Kept as it is, since a frame that fails is not a failure to write.
    failure: Option<Error>,
}

impl CheckedFrames<'_> {
    fn next(&mut self) -> io::Result<Picture> {
        self.next_checked().map_err(|error| {
            self.failure = Some(error);
            io::Error::other("a frame failed")
        })
    }

    fn next_checked(&mut self) -> Result<Picture> {
        let Some(frame) = self.frames.next().transpose()? else {
            return Err(Error::invalid("an animation needs a frame").in_file(self.path));
        };
        frame.validate().map_err(|error| error.in_file(self.path))?;
        let layout = FrameLayout { size: frame.size, has_alpha: frame.has_alpha };
        if *self.first.get_or_insert(layout) != layout {
            return Err(Error::invalid("the frames of an animation differ in size or in alpha").in_file(self.path));
        }
        Ok(frame)
    }
}

fn encoder<'a>(file: &'a mut dyn Write, picture: &Picture, encoding: Encoding) -> Encoder<'static, &'a mut dyn Write> {
    let mut encoder = Encoder::new(file, picture.size.x, picture.size.y);
    encoder.set_color(if picture.has_alpha { ColorType::Rgba } else { ColorType::Rgb });
    encoder.set_depth(if encoding.sixteen_bit { BitDepth::Sixteen } else { BitDepth::Eight });
    encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
    encoder.set_compression(Compression::Fast);
    encoder
}

fn stored_bytes(picture: &Picture, Encoding { tone, sixteen_bit }: Encoding) -> Vec<u8> {
    if sixteen_bit {
        let channels = if picture.has_alpha { 4 } else { 3 };
        let mut bytes = Vec::with_capacity(picture.pixels.len() * channels * size_of::<u16>());
        for pixel in picture.to_rgba16(tone).pixels() {
            for code in &pixel.0[..channels] {
                bytes.extend(code.to_be_bytes());
            }
        }
        bytes
    } else if picture.has_alpha {
        picture.to_rgba8(tone).into_raw()
    } else {
        picture.to_rgb8(tone).into_raw()
    }
}
