//! The texture map statements of an MTL file, and their options.

use crate::formats::model::obj::statements::Statement;
use crate::formats::model::text::parse_finite;
use crate::picture::Bitmap;
use crate::scene::{Texture, Wrap};
use bstr::ByteSlice;
use glam::{Affine2, Vec2};
use std::sync::Arc;

/// What a map controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapKind {
    Color,
    Emission,
    Opacity,
    Roughness,
    Metallic,
    Normals,
    /// Heights, or normals under the wrong keyword.
    Bump,
    /// Where Blender puts roughness.
    Shininess,
    /// Where Blender puts metalness.
    Reflection,
    /// Any other map. It is not read.
    Unused,
}

impl MapKind {
    fn of(statement: &Statement) -> Option<Self> {
        Some(match &statement.keyword.to_ascii_lowercase()[..] {
            b"map_kd" => Self::Color,
            b"map_ke" | b"map_emissive" => Self::Emission,
            b"map_d" | b"map_opacity" => Self::Opacity,
            b"map_pr" => Self::Roughness,
            b"map_pm" => Self::Metallic,
            b"norm" | b"map_kn" => Self::Normals,
            b"bump" | b"map_bump" => Self::Bump,
            b"map_ns" => Self::Shininess,
            b"refl" | b"map_refl" => Self::Reflection,
            b"disp" | b"decal" => Self::Unused,
            other if other.starts_with(b"map_") => Self::Unused,
            _ => return None,
        })
    }
}

/// A statement such as `map_Kd -s 2 2 wood.png`.
#[derive(Clone, Debug)]
pub struct TextureMap {
    pub kind: MapKind,
    pub file: Vec<u8>,
    pub line: usize,
    /// From `-s`.
    scale: Vec2,
    /// From `-o`.
    offset: Vec2,
    /// From `-clamp`.
    wrap: Wrap,
    /// From `-imfchan`.
    pub channel: Option<usize>,
    /// From `-bm`.
    pub bump_multiplier: f32,
    /// From `-mm`.
    pub gain: f32,
}

impl TextureMap {
    /// Reads a statement, if it is a map that names a file.
    pub fn parse(statement: &Statement, line: usize) -> Option<Self> {
        let mut map = Self {
            kind: MapKind::of(statement)?,
            file: Vec::new(),
            line,
            scale: Vec2::ONE,
            offset: Vec2::ZERO,
            wrap: Wrap::Repeat,
            channel: None,
            bump_multiplier: 1.0,
            gain: 1.0,
        };
        let mut rest = statement.name();
        while let Some(after) = map.apply_option(rest) {
            rest = after;
        }
        // Blender writes a dot for an image that has no file.
        if matches!(rest, b"" | b".") {
            return None;
        }
        map.file = rest.to_vec();
        Some(map)
    }

    /// Applies the option that `text` starts with, if it does, and returns what follows.
    fn apply_option<'a>(&mut self, text: &'a [u8]) -> Option<&'a [u8]> {
        let mut rest = text;
        match &take_word(&mut rest).to_ascii_lowercase()[..] {
            b"-s" => self.scale = Vec2::from_slice(&take_numbers(&mut rest, 1.0)),
            b"-o" => self.offset = Vec2::from_slice(&take_numbers(&mut rest, 0.0)),
            b"-mm" => {
                let [_base, gain, _] = take_numbers(&mut rest, 1.0);
                self.gain = gain.max(0.0);
            }
            b"-bm" => self.bump_multiplier = take_numbers(&mut rest, 1.0)[0],
            b"-clamp" => {
                let setting = take_word(&mut rest);
                if setting == b"on" {
                    self.wrap = Wrap::Clamp;
                }
            }
            b"-imfchan" => {
                if let [letter] = take_word(&mut rest) {
                    self.channel = b"rgbm".find_byte(*letter);
                }
            }
            b"-t" | b"-boost" | b"-texres" => _ = take_numbers(&mut rest, 0.0),
            b"-blendu" | b"-blendv" | b"-cc" | b"-type" | b"-colorspace" => _ = take_word(&mut rest),
            _ => return None,
        }
        Some(rest)
    }

    /// Lays an image out as the options say.
    pub fn texture(&self, bitmap: &Arc<Bitmap>) -> Texture {
        let transform = Affine2::from_translation(self.offset) * Affine2::from_scale(self.scale);
        Texture { bitmap: Arc::clone(bitmap), transform, wrap: [self.wrap; 2], channel: self.channel.unwrap_or(0) }
    }
}

/// Reads a word, and the space after it, off the front of `rest`.
fn take_word<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let length = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
    let (word, after) = rest.split_at(length);
    *rest = after.trim_ascii_start();
    word
}

/// Reads up to three numbers off the front of `rest`.
fn take_numbers(rest: &mut &[u8], default: f32) -> [f32; 3] {
    let mut numbers = [default; 3];
    for number in &mut numbers {
        let mut after = *rest;
        let Some(value) = parse_finite(take_word(&mut after)) else { break };
        // The last word is the file, even if it looks like a number.
        if after.is_empty() {
            break;
        }
        *number = value;
        *rest = after;
    }
    numbers
}
