//! The values of 3MF's attributes.

use crate::formats::model::errors::quoted;
use crate::formats::xml_reader::{Elements, Node};
use crate::picture::color::srgb_to_linear;
use crate::{Error, Result};
use glam::{DAffine3, Vec3, Vec4};
use std::str::FromStr;

/// A name without its namespace's prefix, which each file chooses for itself.
#[inline]
pub fn local_name(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(_, local)| local)
}

/// What `read` makes of each child with some tag.
pub fn read_children<T>(
    elements: &mut Elements,
    parent: &Node,
    tag: &str,
    mut read: impl FnMut(&Node) -> Result<T>,
) -> Result<Vec<T>> {
    let mut all = Vec::new();
    while let Some(child) = elements.next_child(parent)? {
        if local_name(child.tag) == tag {
            all.push(read(&child)?);
        }
    }
    Ok(all)
}

pub fn text<'a>(node: &'a Node, name: &str) -> Result<&'a str> {
    node.attribute(name).ok_or_else(|| Error::malformed(format!("{} has no `{name}`", quoted(node.tag.as_bytes()))))
}

pub fn number<T: FromStr>(node: &Node, name: &str) -> Result<T> {
    let value = text(node, name)?;
    value.trim_ascii().parse().map_err(|_| bad_value(name, value))
}

pub fn optional_number<T: FromStr>(node: &Node, name: &str) -> Result<Option<T>> {
    node.attribute(name).map(|_| number(node, name)).transpose()
}

pub fn numbers<T: FromStr>(node: &Node, name: &str) -> Result<Vec<T>> {
    let value = text(node, name)?;
    value.split_ascii_whitespace().map(|word| word.parse().map_err(|_| bad_value(name, value))).collect()
}

/// 3MF's matrices multiply rows from the right, so their rows are our columns.
pub fn transform(node: &Node) -> Result<DAffine3> {
    let Some(value) = node.attribute("transform") else { return Ok(DAffine3::IDENTITY) };
    let matrix = numbers(node, "transform")?.as_array().map(DAffine3::from_cols_array);
    matrix.filter(DAffine3::is_finite).ok_or_else(|| bad_value("transform", value))
}

/// `#RRGGBB` or `#RRGGBBAA` in sRGB, made linear.
pub fn color(node: &Node, name: &str) -> Result<Vec4> {
    let value = text(node, name)?;
    let digits = value.trim_ascii().trim_start_matches('#');
    let code = match (digits.len(), u32::from_str_radix(digits, 16)) {
        (6, Ok(code)) => code << 8 | 0xff,
        (8, Ok(code)) => code,
        _ => return Err(bad_value(name, value)),
    };
    let [red, green, blue, alpha] = code.to_be_bytes().map(|code| f32::from(code) / 255.0);
    Ok(Vec3::new(red, green, blue).map(srgb_to_linear).extend(alpha))
}

#[cold]
pub fn bad_value(name: &str, value: &str) -> Error {
    Error::malformed(format!("`{name}` cannot be {}", quoted(value.as_bytes())))
}
