//! The texture map statements of an MTL file, and their options.

use crate::formats::model::map_image::{Channel, ValueRange};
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
    Specular,
    Emission,
    Opacity,
    Roughness,
    Metallic,
    Sheen,
    Normals,
    /// Heights, or normals under the wrong keyword.
    Bump,
    /// Heights that are meant to move the surface. They are read as a bump map.
    Displacement,
    /// A factor on `Ns`, and where Blender puts roughness.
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
            b"map_ks" => Self::Specular,
            b"map_ke" | b"map_emissive" => Self::Emission,
            b"map_d" | b"map_opacity" => Self::Opacity,
            b"map_pr" => Self::Roughness,
            b"map_pm" => Self::Metallic,
            b"map_ps" => Self::Sheen,
            b"norm" | b"map_kn" | b"map_norm" | b"map_normal" => Self::Normals,
            b"bump" | b"map_bump" => Self::Bump,
            b"map_ns" => Self::Shininess,
            b"refl" | b"map_refl" => Self::Reflection,
            b"disp" | b"map_disp" => Self::Displacement,
            b"decal" => Self::Unused,
            other if other.starts_with(b"map_") => Self::Unused,
            _ => return None,
        })
    }
}

fn channel_of(letter: &[u8]) -> Option<Channel> {
    match letter.to_ascii_lowercase()[..] {
        [b'l'] => Some(Channel::Luminance),
        [b'a'] => Some(Channel::ALPHA),
        [letter] => b"rgbm".find_byte(letter).map(Channel::Stored),
        _ => None,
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
    pub channel: Option<Channel>,
    /// From `-bm`.
    pub bump_multiplier: f32,
    /// From `-mm`.
    pub range: ValueRange,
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
            range: ValueRange::UNIT,
        };
        let mut words = OptionWords { rest: statement.name(), ends_with_file: true };
        while map.apply_option(&mut words) {}
        let file = map.apply_trailing_options(words.rest);
        // Blender writes a dot for an image that has no file.
        if matches!(file, b"" | b".") {
            return None;
        }
        map.file = file.to_vec();
        Some(map)
    }

    /// Applies the options after a file's name, and returns the name. It may have spaces and dashes of its own.
    fn apply_trailing_options<'a>(&mut self, text: &'a [u8]) -> &'a [u8] {
        let mut start = 0;
        while let Some(length) = text[start..].windows(2).position(|pair| pair[0] <= b' ' && pair[1] == b'-') {
            let name = text[..start + length].trim_ascii_end();
            let mut words = OptionWords { rest: &text[start + length + 1..], ends_with_file: false };
            let mut with_options = self.clone();
            while with_options.apply_option(&mut words) {}
            if words.rest.is_empty() {
                *self = with_options;
                return name;
            }
            start = text.len() - words.rest.len();
        }
        text
    }

    /// Takes the next option and applies it, if there is one.
    fn apply_option(&mut self, words: &mut OptionWords) -> bool {
        let mut after = *words;
        match &after.word().to_ascii_lowercase()[..] {
            b"-s" => self.scale = Vec2::from_slice(&after.numbers([1.0; 3])),
            b"-o" => self.offset = Vec2::from_slice(&after.numbers([0.0; 3])),
            b"-mm" => {
                let [base, gain] = after.numbers([0.0, 1.0]);
                self.range = ValueRange { base, gain };
            }
            b"-bm" => [self.bump_multiplier] = after.numbers([1.0]),
            b"-clamp" => {
                let is_on = after.word().eq_ignore_ascii_case(b"on");
                self.wrap = if is_on { Wrap::Clamp } else { Wrap::Repeat };
            }
            b"-imfchan" => self.channel = channel_of(after.word()),
            b"-t" | b"-boost" | b"-texres" => _ = after.numbers([0.0; 3]),
            b"-blendu" | b"-blendv" | b"-cc" | b"-type" | b"-colorspace" => _ = after.word(),
            _ => return false,
        }
        *words = after;
        true
    }

    /// Lays an image out as the options say.
    pub fn texture(&self, bitmap: Arc<Bitmap>) -> Texture {
        let transform = Affine2::from_translation(self.offset) * Affine2::from_scale(self.scale);
        Texture { transform, wrap: [self.wrap; 2], ..Texture::new(bitmap) }
    }
}

/// What is left of a statement.
#[derive(Clone, Copy)]
struct OptionWords<'a> {
    rest: &'a [u8],
    /// If so, the last word is no option's value, even if it looks like a number.
    ends_with_file: bool,
}

impl<'a> OptionWords<'a> {
    fn word(&mut self) -> &'a [u8] {
        let length = self.rest.iter().position(u8::is_ascii_whitespace).unwrap_or(self.rest.len());
        let (word, after) = self.rest.split_at(length);
        self.rest = after.trim_ascii_start();
        word
    }

    /// Replaces as many of the defaults as there are numbers.
    fn numbers<const N: usize>(&mut self, mut numbers: [f32; N]) -> [f32; N] {
        for number in &mut numbers {
            let mut after = *self;
            let Some(value) = parse_finite(after.word()) else { break };
            if self.ends_with_file && after.rest.is_empty() {
                break;
            }
            *number = value;
            *self = after;
        }
        numbers
    }
}
