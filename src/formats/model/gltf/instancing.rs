//! `EXT_mesh_gpu_instancing`.

use super::accessor::{Accessor, VEC3, VEC4};
use super::document::GltfDocument;
use super::hierarchy::{NodeHierarchy, node_extension};
use super::parse::parse_index;
use super::transforms::trs_transform;
use crate::{Result, limits};
use glam::DAffine3;
use gltf::json::{self, Index};

/// Refuses too many instances before any is stored.
pub fn check_total_count(document: &GltfDocument, hierarchy: &NodeHierarchy) -> Result<()> {
    let mut total = 0_u64;
    for node in &hierarchy.nodes {
        if let Some(count) = instance_count(document, node.json)? {
            total = total.saturating_add(count);
        }
    }
    limits::COPIES.check(total)
}

/// The transform of each instance of a node's mesh, if it is instanced.
pub fn instance_transforms(document: &GltfDocument, node: &json::Node) -> Result<Option<Vec<DAffine3>>> {
    let Some(count) = instance_count(document, node)? else { return Ok(None) };
    limits::COPIES.check(count)?;
    let count = count as usize;
    let open = |name, width| Accessor::open_optional(document, attribute(node, name), &[width], count);
    let translations = open("TRANSLATION", VEC3)?;
    let rotations = open("ROTATION", VEC4)?;
    let scales = open("SCALE", VEC3)?;
    let transform = |instance: usize| {
        let translation = translations.as_ref().map(|all| all.vec3(instance).as_dvec3());
        let rotation = rotations.as_ref().map(|all| all.vec4(instance).as_dvec4());
        let scale = scales.as_ref().map(|all| all.vec3(instance).as_dvec3());
        trs_transform(translation, rotation, scale)
    };
    Ok(Some((0..count).map(transform).collect()))
}

/// How many instances of its mesh a node claims to have.
fn instance_count(document: &GltfDocument, node: &json::Node) -> Result<Option<u64>> {
    match ["TRANSLATION", "ROTATION", "SCALE"].into_iter().find_map(|name| attribute(node, name)) {
        Some(accessor) => Ok(Some(document.get(accessor)?.count.0)),
        None => Ok(None),
    }
}

fn attribute(node: &json::Node, name: &str) -> Option<Index<json::Accessor>> {
    parse_index(&node_extension(node, "EXT_mesh_gpu_instancing")?["attributes"][name])
}
