//! Values of flags that several commands share.

use raywright::glam::UVec2;
use raywright::scene::{Background, parse_color};
use raywright::{Error, Result};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

pub fn parse_within<T: FromStr + PartialOrd + Display>(text: &str, range: RangeInclusive<T>) -> Result<T> {
    match text.parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ => Err(Error::new(format!("expected a number from {} to {}", range.start(), range.end()))),
    }
}

/// Two whole numbers with one of `separators` between them.
pub fn parse_pair(text: &str, separators: &[char]) -> Option<UVec2> {
    let (first, second) = text.split_once(separators)?;
    Some(UVec2::new(first.trim().parse().ok()?, second.trim().parse().ok()?))
}

pub fn parse_size(text: &str) -> Result<UVec2> {
    parse_pair(text, &['x', 'X']).ok_or(Error::new("expected WIDTHxHEIGHT, such as 1920x1080"))
}

pub fn parse_background(text: &str) -> Result<Background> {
    match text {
        "transparent" => Ok(Background::Transparent),
        "environment" => Ok(Background::Environment),
        _ => parse_color(text).map(Background::Color).ok_or(Error::new(
            "expected transparent, environment, white, black, #rrggbb, a linear R,G,B or one number for grey",
        )),
    }
}
