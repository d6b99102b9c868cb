//! glTF cameras.

use super::document::GltfDocument;
use super::hierarchy::NodeHierarchy;
use crate::formats::model::errors::in_context;
use crate::scene::{Camera, Projection, Settings, Survey, with_target};
use crate::{Error, Result};
use glam::{DAffine3, DVec2, UVec2};
use gltf::json::{self, Index};

pub struct Shot {
    pub camera: Camera,
    /// The default picture, cut down to the camera's aspect ratio if it has one.
    pub size: UVec2,
}

/// The first camera in the node tree. If that cannot be used, there is a warning and no camera.
pub fn first_shot(document: &GltfDocument, hierarchy: &NodeHierarchy, survey: &Survey) -> Option<Shot> {
    let node = hierarchy.nodes.iter().find(|node| node.json.camera.is_some())?;
    let index = node.json.camera?;
    match convert(document, index, &node.global_transform) {
        Ok(Shot { camera, size }) => Some(Shot { camera: with_target(camera, size, survey), size }),
        Err(error) => {
            document.warn(in_context(&format!("camera {index} is not used"), &error));
            None
        }
    }
}

/// The node's scale changes neither the view nor its clipping planes.
fn convert(document: &GltfDocument, index: Index<json::Camera>, transform: &DAffine3) -> Result<Shot> {
    let json = document.get(index)?;
    let from = transform.translation;
    let forward = -transform.matrix3.z_axis.normalize_or_zero();
    let mut camera = Camera { up: transform.matrix3.y_axis, ..Camera::looking(from, from + forward) };
    let aspect_ratio = if let Some(lens) = &json.perspective {
        camera.projection = Projection::Perspective { fov: f64::from(lens.yfov).to_degrees() };
        clip(&mut camera, lens.znear, lens.zfar.unwrap_or(f32::INFINITY));
        lens.aspect_ratio
    } else if let Some(lens) = &json.orthographic {
        camera.projection = Projection::Orthographic { height: 2.0 * f64::from(lens.ymag.abs()) };
        clip(&mut camera, lens.znear, lens.zfar);
        Some((lens.xmag / lens.ymag).abs())
    } else {
        return Err(Error::malformed("the camera has no projection"));
    };
    camera.validate()?;
    Ok(Shot { camera: camera.upright(), size: picture_size(aspect_ratio) })
}

/// Planes that make no sense are left out, since the rest of the view is still of use.
fn clip(camera: &mut Camera, near: f32, far: f32) {
    if near < far {
        camera.near = near.max(0.0).into();
        camera.far = far.into();
    }
}

fn picture_size(aspect_ratio: Option<f32>) -> UVec2 {
    let whole = Settings::default().size;
    let Some(ratio) = aspect_ratio.filter(|&ratio| ratio > 0.0).map(f64::from) else { return whole };
    let fitted = DVec2::new(f64::from(whole.y) * ratio, f64::from(whole.x) / ratio);
    fitted.round().as_uvec2().clamp(UVec2::ONE, whole)
}
