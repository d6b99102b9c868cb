//! glTF cameras.

use super::document::GltfDocument;
use super::hierarchy::NodeHierarchy;
use crate::formats::model::errors::in_context;
use crate::scene::{Camera, Projection};
use crate::{Error, Result};
use glam::DAffine3;
use gltf::json::{self, Index};

/// The first camera in the node tree. If that cannot be used, there is a warning and no camera.
pub fn first_camera(document: &GltfDocument, hierarchy: &NodeHierarchy) -> Option<Camera> {
    let node = hierarchy.nodes.iter().find(|node| node.json.camera.is_some())?;
    let index = node.json.camera?;
    match convert(document, index, &hierarchy.global_transform(node.index)?) {
        Ok(camera) => Some(camera),
        Err(error) => {
            document.warn(in_context(&format!("camera {index} is not used"), &error));
            None
        }
    }
}

fn convert(document: &GltfDocument, index: Index<json::Camera>, transform: &DAffine3) -> Result<Camera> {
    let json = document.get(index)?;
    let projection = if let Some(perspective) = &json.perspective {
        Projection::Perspective { fov: f64::from(perspective.yfov).to_degrees() }
    } else if let Some(orthographic) = &json.orthographic {
        Projection::Orthographic { height: 2.0 * f64::from(orthographic.ymag.abs()) }
    } else {
        return Err(Error::malformed("the camera has no projection"));
    };
    let from = transform.translation;
    let forward = -transform.matrix3.z_axis.normalize_or_zero();
    let camera = Camera { up: transform.matrix3.y_axis, projection, ..Camera::looking(from, from + forward) };
    camera.validate()?;
    Ok(camera)
}
