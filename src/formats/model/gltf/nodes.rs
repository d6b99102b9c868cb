//! From glTF's nodes to the scene's.

use super::document::GltfDocument;
use super::hierarchy::{NodeHierarchy, ReachedNode, children, local_transform, node_extension};
use super::instancing;
use super::lights::PunctualLights;
use super::meshes::MeshIds;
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
    let lights = PunctualLights::new(document);
    scene.nodes.resize_with(1 + document.root.nodes.len(), Node::default);
    scene[Scene::ROOT].children = node_ids(&hierarchy.roots);
    for &ReachedNode { index, json } in &hierarchy.nodes {
        let mut node = Node {
            name: json.name.clone().unwrap_or_else(|| format!("node {index}")),
            transform: local_transform(json),
            children: node_ids(children(json)),
            lights: Vec::from_iter(lights.of_node(json)?),
            hidden: is_hidden(json),
            ..Node::default()
        };
        let mesh = meshes.of_node(json);
        let copies = instancing::instance_transforms(document, json)?;
        if json.skin.is_some() {
            // Its joints alone place a skinned mesh.
            scene.place(Node { mesh, hidden: node.hidden, ..Node::default() });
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

fn is_hidden(node: &json::Node) -> bool {
    node_extension(node, "KHR_node_visibility").is_some_and(|extension| extension["visible"] == false)
}
