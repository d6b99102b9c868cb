//! The attributes of an element, and the numbers in them.

use super::parameters::Parameters;
use crate::formats::import::decimal::short_decimal;
use crate::formats::xml_reader::Node;
use crate::{Error, Result};
use glam::DVec3;
use std::borrow::Cow;

/// The characters of a bad value that an error shows.
const QUOTED: usize = 40;

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub node: &'a Node<'a>,
    pub parameters: &'a Parameters,
}

impl<'a> Element<'a> {
    pub fn tag(self) -> &'a str {
        self.node.tag
    }

    /// An attribute, with the values of any parameters in it.
    pub fn optional(self, name: &str) -> Result<Option<Cow<'a, str>>> {
        self.node.attribute(name).map(|text| self.parameters.substitute(text)).transpose()
    }

    pub fn text(self, name: &str) -> Result<Cow<'a, str>> {
        self.optional(name)?.ok_or_else(|| Error::malformed(format!("`<{}>` needs the attribute `{name}`", self.tag())))
    }

    pub fn number_or(self, name: &str, default: f64) -> Result<f64> {
        self.optional(name)?.map_or(Ok(default), |text| number(&text))
    }

    /// From a `value`, or else from `x`, `y` and `z`, each of which has a default.
    pub fn vector(self, default: f64) -> Result<DVec3> {
        match self.optional("value")? {
            Some(text) => one_or_three(&text),
            None => Ok(DVec3::new(
                self.number_or("x", default)?,
                self.number_or("y", default)?,
                self.number_or("z", default)?,
            )),
        }
    }

    /// The first attribute that means nothing on this element.
    pub fn unknown_attribute(self) -> Option<&'a str> {
        let known: &[&str] = match self.tag() {
            "float" | "integer" | "boolean" | "string" | "default" | "path" | "matrix" => &["name", "value"],
            "point" | "vector" | "translate" | "scale" => &["name", "value", "x", "y", "z"],
            "rotate" => &["value", "x", "y", "z", "angle"],
            "lookat" | "lookAt" => &["origin", "target", "up"],
            "rgb" | "srgb" | "spectrum" => &["name", "value", "filename", "intent", "type", "id", "version"],
            "blackbody" => &["name", "temperature", "scale"],
            "transform" => &["name", "time"],
            "include" => &["name", "filename"],
            "alias" => &["id", "as"],
            _ => &["name", "id", "type", "version"],
        };
        let is_of_namespace = |name: &str| name == "xmlns" || name.contains(':');
        self.node.attributes.iter().map(|&(name, _)| name).find(|name| !known.contains(name) && !is_of_namespace(name))
    }
}

pub fn expected(what: &str, found: &str) -> Error {
    Error::malformed(format!("expected {what}, not `{}`", found.chars().take(QUOTED).collect::<String>()))
}

pub fn number(text: &str) -> Result<f64> {
    let number = fast_float2::parse(text.trim_ascii()).ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| expected("a finite number", text))
}

/// The numbers of a list, in which spaces, commas, colons and semicolons are alike.
pub fn numbers(text: &str) -> impl Iterator<Item = Result<f64>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(|byte| !is_separator(byte))?..];
        if let Some((number, after @ ([] | [b' ' | b',', ..]))) = short_decimal(rest.as_bytes()) {
            rest = &rest[rest.len() - after.len()..];
            return Some(Ok(number));
        }
        // The parser finds where a good number ends, which saves a pass over it.
        if let Ok((number, length)) = fast_float2::parse_partial::<f64, _>(rest)
            && number.is_finite()
            && rest.as_bytes().get(length).is_none_or(|&byte| is_separator(byte))
        {
            rest = &rest[length..];
            return Some(Ok(number));
        }
        let (word, after) = rest.split_at(rest.bytes().position(is_separator).unwrap_or(rest.len()));
        rest = after;
        Some(Err(expected("a finite number", word)))
    })
}

fn is_separator(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b',' | b':' | b';')
}

/// Puts the numbers of a list in a buffer. If there are too many, it gives none.
pub fn numbers_in<'a>(text: &str, buffer: &'a mut [f64]) -> Result<&'a [f64]> {
    let mut count = 0;
    for number in numbers(text) {
        let Some(place) = buffer.get_mut(count) else { return Ok(&[]) };
        *place = number?;
        count += 1;
    }
    Ok(&buffer[..count])
}

pub fn one_or_three(text: &str) -> Result<DVec3> {
    match *numbers_in(text, &mut [0.0; 3])? {
        [all] => Ok(DVec3::splat(all)),
        [x, y, z] => Ok(DVec3::new(x, y, z)),
        _ => Err(expected("one number or three", text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_holds_whole_words_that_are_finite_numbers() {
        assert_eq!(numbers(" 400:+.5,\n-1e2; ").collect::<Result<Vec<_>>>(), Ok(vec![400.0, 0.5, -100.0]));
        for word in ["1-2", "1e", "1é", "inf", "1e999"] {
            assert_eq!(numbers(&format!("0 {word} 0")).nth(1), Some(Err(expected("a finite number", word))));
        }
    }
}
