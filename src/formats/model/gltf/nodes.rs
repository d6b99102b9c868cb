//! From glTF's nodes to the scene's.

use super::document::GltfDocument;
use super::hierarchy::{NodeHierarchy, ReachedNode, children, hides_itself};
use super::meshes::MeshIds;
use super::{instancing, lights};
use crate::Result;
use crate::scene::{Node, NodeId, Scene};
use gltf::json::{self, Index};

/// Adds the file's nodes to a scene that has only its root.
pub fn add_nodes(
    scene: &mut Scene,
    document: &GltfDocument,
    hierarchy: &NodeHierarchy,
    meshes: &MeshIds,
) -> Result<()> {
    instancing::check_total_count(document, hierarchy)?;
    scene.nodes.resize_with(1 + document.root.nodes.len(), Node::default);
    scene[Scene::ROOT].children = node_ids(&hierarchy.roots);
    for &ReachedNode { index, json, is_hidden, .. } in &hierarchy.nodes {
        let mut node = Node {
            name: json.name.clone().unwrap_or_else(|| format!("node {index}")),
            transform: document.local_transform(index),
            children: node_ids(children(json)),
            lights: Vec::from_iter(lights::of_node(document, json)?),
            hidden: hides_itself(json),
            ..Node::default()
        };
        let mesh = meshes.of_node(json);
        let copies = instancing::instance_transforms(document, json)?;
        if json.skin.is_some() {
            // Its joints alone place a skinned mesh.
            scene.place(Node { mesh, hidden: is_hidden, ..Node::default() });
        } else if copies.is_some() {
            // Only the mesh is instanced, not the node's children.
            node.children.push(scene.add_node(Node { mesh, copies, ..Node::default() }));
        } else {
            node.mesh = mesh;
        }
        scene[node_id(index)] = node;
    }
    Ok(())
}

/// The file's nodes follow the scene's root, in order.
fn node_id(index: Index<json::Node>) -> NodeId {
    NodeId(index.value() as u32 + 1)
}

fn node_ids(indices: &[Index<json::Node>]) -> Vec<NodeId> {
    indices.iter().copied().map(node_id).collect()
}
