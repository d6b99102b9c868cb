//! From JSON text to the gltf crate's types.

use super::extensions;
use super::transforms::node_transform;
use crate::{Error, Result};
use glam::DAffine3;
use gltf::json::{Index, Root};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::fmt::Display;

pub struct ParsedJson {
    pub root: Root,
    /// Of each node. The crate's are in `f32`, which is too coarse for survey coordinates.
    pub local_transforms: Vec<DAffine3>,
}

/// `Root` is only ever read from text: reading it from a `Value` would compile all of its code again. It is read
/// here, and not by its own `from_slice`, because its crate is not optimised.
pub fn parse_json(text: &[u8]) -> Result<ParsedJson> {
    let text = without_padding(text);
    let tree = parse_tree(text)?;
    check_version(&tree)?;
    extensions::check_required(&tree)?;
    let local_transforms = tree["nodes"].as_array().into_iter().flatten().map(node_transform).collect();
    // It is not kept for a repair: that is rare, and data URIs make it as large as the model.
    drop(tree);
    let root = serde_json::from_slice(text).or_else(|error| parse_repaired(text, &error))?;
    Ok(ParsedJson { root, local_transforms })
}

/// Reads an extension that the crate has no type for.
pub fn parse_extension<T: DeserializeOwned>(extension: &Value) -> Result<T> {
    let mut extension = extension.clone();
    normalize(&mut extension);
    T::deserialize(&extension).map_err(Error::malformed)
}

/// Reads a reference within such an extension.
pub fn parse_index<T>(index: &Value) -> Option<Index<T>> {
    Some(Index::new(whole_number(index)?.try_into().unwrap_or(u32::MAX)))
}

fn parse_tree(text: &[u8]) -> Result<Value> {
    serde_json::from_slice(text).map_err(|error| invalid_json(&error))
}

/// Some programs pad GLB's JSON chunk with zeros, where it should have spaces.
fn without_padding(mut text: &[u8]) -> &[u8] {
    while let [rest @ .., 0] = text {
        text = rest;
    }
    text
}

/// Another version may not fit the crate's types.
fn check_version(tree: &Value) -> Result<()> {
    match tree["asset"]["version"].as_str() {
        Some(version) if !version.starts_with('2') => Err(wrong_version(version.escape_debug())),
        _ => Ok(()),
    }
}

/// The crate refuses some valid files, with `first_error`. This tries the same content in the forms that it takes.
fn parse_repaired(text: &[u8], first_error: &serde_json::Error) -> Result<Root> {
    let mut tree = parse_tree(text)?;
    repair(&mut tree);
    serde_json::from_slice(tree.to_string().as_bytes()).map_err(|error| {
        // Only the first error has a line of the file.
        if cause(&error) == cause(first_error) { invalid_json(first_error) } else { invalid(cause(&error)) }
    })
}

/// The crate refuses animations of anything but nodes, and a scene with no nodes.
fn repair(tree: &mut Value) {
    normalize(tree);
    let Some(root) = tree.as_object_mut() else { return };
    root.remove("animations");
    let Some(Value::Array(scenes)) = root.get_mut("scenes") else { return };
    for scene in scenes.iter_mut().filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
}

/// `extras` may have any type, and an integer may be written as `4.0` or `4e0`. The parser has limited the depth.
fn normalize(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.remove("extras");
            members.values_mut().for_each(normalize);
        }
        Value::Array(items) => items.iter_mut().for_each(normalize),
        _ => {
            if let Some(whole) = whole_number(value) {
                *value = whole.into();
            }
        }
    }
}

fn whole_number(value: &Value) -> Option<u64> {
    let exact = |number: f64| (number == number as u64 as f64).then_some(number as u64);
    value.as_u64().or_else(|| exact(value.as_f64()?))
}

pub fn wrong_version(version: impl Display) -> Error {
    Error::unsupported(format!("this is glTF {version}, and only version 2 is read"))
}

/// The message without its line and column.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause).to_owned()
}

fn invalid_json(error: &serde_json::Error) -> Error {
    invalid(error).at_line(error.line())
}

fn invalid(cause: impl Display) -> Error {
    Error::malformed(format!("not valid glTF: {cause}"))
}
