//! A target for a camera that has only a direction. A turntable turns about it, and a lens is sharp there.

use crate::math::DAabb;
use crate::scene::compile::survey::Survey;
use crate::scene::description::camera::Camera;
use crate::scene::description::graph::Scene;
use glam::{DAffine3, UVec2};

/// About this many instances are looked at to find what a camera shows.
const MOST_INSTANCES: u64 = 4096;
/// What is this many times as wide as the view is the subject's ground or surroundings.
const BACKDROP_WIDTHS: f64 = 2.0;

/// The same view, with its `at` as far ahead as its subject is.
pub fn with_target(camera: Camera, size: UVec2, survey: &Survey) -> Camera {
    let Some(depth) = subject_depth(&camera, size, survey) else { return camera };
    let aimed = Camera { at: camera.from + camera.axes().z_axis * depth, ..camera };
    // Too short a step is lost in rounding.
    if aimed.axes().abs_diff_eq(camera.axes(), 1e-6) { aimed } else { camera }
}

/// The depth of the middle of the things in view, or failing that of all that lies ahead.
fn subject_depth(camera: &Camera, size: UVec2, survey: &Survey) -> Option<f64> {
    let to_view = DAffine3::from_mat3(camera.axes().transpose()) * DAffine3::from_translation(-camera.from);
    let paths = survey.paths(Scene::ROOT);
    let mut subject = DAabb::EMPTY;
    for path in (0..paths).step_by(paths.div_ceil(MOST_INSTANCES).max(1) as usize) {
        let placed = survey.placed(path);
        // The mesh's box has its origin in it already.
        let unshifted = DAffine3::from_translation(-survey.scene()[placed.mesh].mesh.origin);
        let bounds = survey.mesh_bounds(placed.mesh).transformed(&(to_view * placed.transform * unshifted));
        if is_framed(camera, size, bounds) {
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
fn is_framed(camera: &Camera, size: UVec2, bounds: DAabb) -> bool {
    let middle = bounds.center();
    let viewport = camera.viewport(size);
    let spread = if viewport.is_perspective { middle.z } else { 1.0 };
    let picture_height = f64::from(size.y) * viewport.units_per_pixel() * spread;
    let half_view = size.as_dvec2() / 2.0 * viewport.units_per_pixel() * spread;
    (camera.near..camera.far).contains(&middle.z)
        && (middle.truncate() - camera.shift * picture_height).abs().cmplt(half_view).all()
        && bounds.size().max_element() < BACKDROP_WIDTHS * 2.0 * half_view.max_element()
}
