//! The nodes of the default scene, with what they inherit.

use super::document::GltfDocument;
use crate::Result;
use glam::DAffine3;
use gltf::json::{self, Index};
use serde_json::Value;

pub struct NodeHierarchy<'a> {
    pub roots: Vec<Index<json::Node>>,
    /// The nodes that the roots reach, depth first, each once.
    pub nodes: Vec<ReachedNode<'a>>,
    /// For each node of the file, its place in `nodes`.
    places: Vec<Option<usize>>,
}

/// A node, on the first path that reaches it.
pub struct ReachedNode<'a> {
    pub index: Index<json::Node>,
    pub json: &'a json::Node,
    /// From the node to the world.
    pub global_transform: DAffine3,
    /// Whether it is hidden, or a node above it is.
    pub is_hidden: bool,
    /// As a place in [`NodeHierarchy::nodes`].
    parent: Option<usize>,
}

impl<'a> NodeHierarchy<'a> {
    pub fn of_default_scene(document: &'a GltfDocument) -> Result<Self> {
        let roots = root_nodes(document)?;
        let mut nodes: Vec<ReachedNode> = Vec::new();
        let mut places = vec![None; document.root.nodes.len()];
        let mut stack: Vec<(_, Option<usize>)> = roots.iter().rev().map(|&root| (root, None)).collect();
        while let Some((index, parent)) = stack.pop() {
            let json = document.get(index)?;
            if places[index.value()].is_some() {
                continue;
            }
            let place = Some(nodes.len());
            let above = parent.map(|parent| &nodes[parent]);
            let parent_transform = above.map_or(DAffine3::IDENTITY, |above| above.global_transform);
            let global_transform = parent_transform * document.local_transform(index);
            let is_hidden = hides_itself(json) || above.is_some_and(|above| above.is_hidden);
            nodes.push(ReachedNode { index, json, global_transform, is_hidden, parent });
            places[index.value()] = place;
            for &child in children(json).iter().rev() {
                stack.push((child, place));
            }
        }
        Ok(Self { roots, nodes, places })
    }

    /// From a node to the world, if it is reached.
    pub fn global_transform(&self, node: Index<json::Node>) -> Option<DAffine3> {
        Some(self.nodes[self.place(node)?].global_transform)
    }

    /// The lowest node that has all of these at or below it.
    pub fn common_ancestor(&self, nodes: &[Index<json::Node>]) -> Option<Index<json::Node>> {
        let places = nodes.iter().filter_map(|&node| self.place(node));
        // In depth-first order, it is the first on the way up from the last that does not come after the first.
        let first = places.clone().min()?;
        let mut place = places.max()?;
        while place > first {
            place = self.nodes[place].parent?;
        }
        Some(self.nodes[place].index)
    }

    fn place(&self, node: Index<json::Node>) -> Option<usize> {
        *self.places.get(node.value())?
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

pub fn hides_itself(node: &json::Node) -> bool {
    node_extension(node, "KHR_node_visibility").is_some_and(|extension| extension["visible"] == false)
}
