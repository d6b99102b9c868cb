//! The nodes of the default scene, and their transforms.

use super::document::GltfDocument;
use crate::Result;
use crate::scene::keeping_sides;
use glam::{DAffine3, DQuat, Mat4, Vec3, Vec4};
use gltf::json::{self, Index};
use serde_json::Value;

pub struct NodeHierarchy<'a> {
    pub roots: Vec<Index<json::Node>>,
    /// The nodes that the roots reach, depth first, each once.
    pub nodes: Vec<ReachedNode<'a>>,
    /// From each node of the file to the world, if it is reached.
    global_transforms: Vec<Option<DAffine3>>,
}

pub struct ReachedNode<'a> {
    pub index: Index<json::Node>,
    pub json: &'a json::Node,
}

impl<'a> NodeHierarchy<'a> {
    pub fn of_default_scene(document: &'a GltfDocument) -> Result<Self> {
        let roots = root_nodes(document)?;
        let mut nodes = Vec::new();
        let mut global_transforms = vec![None; document.root.nodes.len()];
        let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, DAffine3::IDENTITY)).collect();
        while let Some((index, parent_transform)) = stack.pop() {
            let json = document.get(index)?;
            if global_transforms[index.value()].is_some() {
                continue;
            }
            let transform = parent_transform * local_transform(json);
            global_transforms[index.value()] = Some(transform);
            nodes.push(ReachedNode { index, json });
            for &child in children(json).iter().rev() {
                stack.push((child, transform));
            }
        }
        Ok(Self { roots, nodes, global_transforms })
    }

    /// From a node to the world, by the first path that reaches it.
    pub fn global_transform(&self, node: Index<json::Node>) -> Option<DAffine3> {
        *self.global_transforms.get(node.value())?
    }
}

/// The nodes of the default scene, or of the first, or else all that have no parent.
fn root_nodes(document: &GltfDocument) -> Result<Vec<Index<json::Node>>> {
    let root = &document.root;
    if let Some(scene) = root.scene {
        return Ok(document.get(scene)?.nodes.clone());
    }
    if let Some(scene) = root.scenes.first() {
        return Ok(scene.nodes.clone());
    }
    let with_parent: foldhash::HashSet<_> = root.nodes.iter().flat_map(children).collect();
    let all = (0..root.nodes.len() as u32).map(Index::new);
    Ok(all.filter(|node| !with_parent.contains(node)).collect())
}

pub fn children(node: &json::Node) -> &[Index<json::Node>] {
    node.children.as_deref().unwrap_or_default()
}

/// An extension that the crate has no type for.
pub fn node_extension<'a>(node: &'a json::Node, name: &str) -> Option<&'a Value> {
    node.extensions.as_ref()?.others.get(name)
}

pub fn local_transform(node: &json::Node) -> DAffine3 {
    if let Some(matrix) = node.matrix {
        return DAffine3::from_mat4(Mat4::from_cols_array(&matrix).as_dmat4());
    }
    let rotation = node.rotation.map(|quaternion| Vec4::from(quaternion.0));
    trs_transform(node.translation.map(Vec3::from), rotation, node.scale.map(Vec3::from))
}

/// The transform of a translation, a quaternion and a scale, each of which may be absent.
pub fn trs_transform(translation: Option<Vec3>, rotation: Option<Vec4>, scale: Option<Vec3>) -> DAffine3 {
    let translation = translation.unwrap_or_default().as_dvec3();
    let unit_quaternion = rotation.and_then(|rotation| rotation.as_dvec4().try_normalize());
    let rotation = unit_quaternion.map_or(DQuat::IDENTITY, DQuat::from_vec4);
    let scale = keeping_sides(scale.unwrap_or(Vec3::ONE).as_dvec3());
    DAffine3::from_scale_rotation_translation(scale, rotation, translation)
}
