//! glTF cameras.

use super::document::GltfDocument;
use super::hierarchy::NodeHierarchy;
use crate::formats::model::errors::in_context;
use crate::math::DAabb;
use crate::scene::{Camera, Projection, Scene, Settings, Survey};
use crate::{Error, Result};
use glam::{DAffine3, DVec2, UVec2};
use gltf::json::{self, Index};

/// About this many instances are looked at to find what a camera shows.
const MOST_INSTANCES: u64 = 4096;
/// What is this many times as wide as the view is the subject's ground or surroundings.
const BACKDROP_WIDTHS: f64 = 2.0;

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
        Ok(mut shot) => {
            if let Some(depth) = subject_depth(&shot, survey) {
                let aimed = Camera { at: shot.camera.from + shot.camera.axes().z_axis * depth, ..shot.camera };
                // Too short a step is lost in rounding.
                if aimed.axes().abs_diff_eq(shot.camera.axes(), 1e-6) {
                    shot.camera = aimed;
                }
            }
            Some(shot)
        }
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

/// glTF gives a camera no target, but a turntable turns about one and a lens is sharp there. This is the depth of the
/// middle of the things in view, or failing that of all that lies ahead.
fn subject_depth(shot: &Shot, survey: &Survey) -> Option<f64> {
    let camera = &shot.camera;
    let to_view = DAffine3::from_mat3(camera.axes().transpose()) * DAffine3::from_translation(-camera.from);
    let paths = survey.paths(Scene::ROOT);
    let mut subject = DAabb::EMPTY;
    for path in (0..paths).step_by(paths.div_ceil(MOST_INSTANCES).max(1) as usize) {
        let placed = survey.placed(path);
        // The mesh's box has its origin in it already.
        let unshifted = DAffine3::from_translation(-survey.scene()[placed.mesh].mesh.origin);
        let bounds = survey.mesh_bounds(placed.mesh).transformed(&(to_view * placed.transform * unshifted));
        if is_framed(shot, bounds) {
            subject = subject.join(bounds);
        }
    }
    if subject.is_empty() {
        subject = survey.bounds(Scene::ROOT).transformed(&to_view);
    }
    let nearest = subject.min.z.max(camera.near);
    let farthest = subject.max.z.min(camera.far);
    (nearest <= farthest).then(|| nearest.midpoint(farthest))
}

/// Whether a box in the camera's space has its middle in the picture, and is no backdrop.
fn is_framed(Shot { camera, size }: &Shot, bounds: DAabb) -> bool {
    let middle = bounds.center();
    let viewport = camera.viewport(*size);
    let spread = if viewport.is_perspective { middle.z } else { 1.0 };
    let half_view = viewport.center * viewport.units_per_pixel() * spread;
    (camera.near..camera.far).contains(&middle.z)
        && middle.truncate().abs().cmplt(half_view).all()
        && bounds.size().max_element() < BACKDROP_WIDTHS * 2.0 * half_view.max_element()
}
