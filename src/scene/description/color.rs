//! Colours as text, as on a command line.

use crate::picture::color::srgb_to_linear;
use glam::{Vec3, vec3};

/// The linear colour of an sRGB `#rrggbb` or `#rgb`.
pub(crate) fn parse_hex_color(text: &str) -> Option<Vec3> {
    let digits: Vec<u32> = text.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let codes = match digits[..] {
        [r, g, b] => [r * 17, g * 17, b * 17],
        [r1, r0, g1, g0, b1, b0] => [r1 * 16 + r0, g1 * 16 + g0, b1 * 16 + b0],
        _ => return None,
    };
    Some(codes.map(|code| srgb_to_linear(code as f32 / 255.0)).into())
}

/// Reads a colour: an sRGB `#rrggbb`, a linear `R,G,B`, one number for grey, `white` or `black`.
pub fn parse_color(text: &str) -> Option<Vec3> {
    let words: Vec<&str> = text.trim_matches(['[', ']']).split(',').collect();
    match words[..] {
        ["white"] => Some(Vec3::ONE),
        ["black"] => Some(Vec3::ZERO),
        [one] => parse_hex_color(one).or(parse_channel(one).map(Vec3::splat)),
        [r, g, b] => Some(vec3(parse_channel(r)?, parse_channel(g)?, parse_channel(b)?)),
        _ => None,
    }
}

fn parse_channel(text: &str) -> Option<f32> {
    text.trim().parse().ok().filter(|value| (0.0..f32::INFINITY).contains(value))
}
