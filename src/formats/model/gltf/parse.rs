//! From the bytes of a file to the gltf crate's JSON types.

use crate::formats::model::errors::{quoted, truncated};
use crate::{Error, Result};
use gltf::Glb;
use gltf::json::Root;
use serde_json::Value;
use std::fmt::Display;

/// The magic, the version and the length.
const GLB_HEADER_BYTES: usize = 12;

/// The extensions that a file may require.
const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

pub fn is_glb(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF")
}

/// The header is checked here, since the crate panics on a length that is too small.
pub fn split_glb(bytes: &[u8]) -> Result<Glb<'_>> {
    let header_field = |index: usize| match bytes.as_chunks().0.get(index) {
        Some(&field) => Ok(u32::from_le_bytes(field) as usize),
        None => Err(truncated()),
    };
    let version = header_field(1)?;
    if version != 2 {
        return Err(wrong_version(version));
    }
    let length = header_field(2)?;
    if !(GLB_HEADER_BYTES..=bytes.len()).contains(&length) {
        return Err(truncated());
    }
    Glb::from_slice(&bytes[..length]).map_err(Error::malformed)
}

/// `Root` is only ever read from text: reading it from a `Value` would compile all of its code again. It is read
/// here, and not by its own `from_slice`, because its crate is not optimised.
pub fn parse_json(text: &[u8]) -> Result<Root> {
    let text = without_padding(text);
    // This tree is not kept for a repair: that is rare, and data URIs make it as large as the model.
    check_support(&parse_tree(text)?)?;
    let error = match serde_json::from_slice::<Root>(text) {
        Ok(root) => return Ok(root),
        Err(error) => error,
    };
    let mut tree = parse_tree(text)?;
    repair(&mut tree);
    // Only the first error has a line of the file.
    serde_json::from_slice::<Root>(tree.to_string().as_bytes()).map_err(|_| invalid_json(error))
}

fn parse_tree(text: &[u8]) -> Result<Value> {
    serde_json::from_slice(text).map_err(invalid_json)
}

/// Some programs pad GLB's JSON chunk with zeros, where it should have spaces.
fn without_padding(mut text: &[u8]) -> &[u8] {
    while let [rest @ .., 0] = text {
        text = rest;
    }
    text
}

/// Refuses another version or an unknown required extension, either of which may not fit the crate's types.
fn check_support(tree: &Value) -> Result<()> {
    if let Some(version) = tree["asset"]["version"].as_str()
        && !version.starts_with('2')
    {
        return Err(wrong_version(version.escape_debug()));
    }
    let Some(required) = tree["extensionsRequired"].as_array() else { return Ok(()) };
    let unknown = required.iter().filter_map(Value::as_str).filter(|name| !EXTENSIONS.contains(name));
    let names: Vec<String> = unknown.map(|name| quoted(name.as_bytes())).collect();
    if names.is_empty() {
        return Ok(());
    }
    let names = names.join(", ");
    Err(Error::unsupported(format!("requires an extension that is not supported: {names}; export it without")))
}

/// The crate refuses animations of anything but nodes, and a scene with no nodes.
fn repair(tree: &mut Value) {
    let Some(root) = tree.as_object_mut() else { return };
    root.remove("animations");
    let Some(Value::Array(scenes)) = root.get_mut("scenes") else { return };
    for scene in scenes.iter_mut().filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
}

fn wrong_version(version: impl Display) -> Error {
    Error::unsupported(format!("this is glTF {version}, and only version 2 is read"))
}

fn invalid_json(error: serde_json::Error) -> Error {
    Error::malformed(format!("not valid glTF: {error}")).at_line(error.line())
}
