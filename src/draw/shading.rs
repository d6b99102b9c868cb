//! One flat colour for each triangle. The scene's lights are ignored: a figure should show shape, not mood.

use super::culling::MeshInView;
use super::projector::Projector;
use crate::math::area_vector;
use crate::mesh::Mesh;
use crate::scene::{Material, Scene, Uvs};
use glam::{DVec3, Vec2, Vec3, Vec4};
use std::iter::Sum;
use std::ops::Div;

/// The way to the light in the camera's space: up, to the left and behind the viewer.
const TO_LIGHT: DVec3 = DVec3::new(-0.36, 0.64, -0.68);
/// The brightness of a face that is turned from the light, and of one that faces it. White stays off white paper.
const DARKEST: f32 = 0.12;
const BRIGHTEST: f32 = 0.92;

pub(super) fn color(scene: &Scene, instance: &MeshInView, triangle: usize, projector: &Projector) -> Vec3 {
    let mesh = &scene[instance.mesh].mesh;
    let default_material = Material::default();
    let material = match scene.material_of(instance.mesh, mesh.slot(triangle), instance.material) {
        Some(id) => &scene[id],
        None => &default_material,
    };
    let first = at_centroid(mesh, &mesh.uvs, triangle).unwrap_or(Vec2::ZERO);
    let uv = Uvs { first, second: at_centroid(mesh, &mesh.second_uvs, triangle).unwrap_or(first) };
    let mut albedo = material.color.at(uv);
    if material.vertex_colors {
        albedo *= at_centroid(mesh, &mesh.colors, triangle).unwrap_or(Vec4::ONE).truncate();
    }
    let color = albedo * brightness(instance.corners(scene, triangle), projector) + material.emission.at(uv);
    // Scaling, unlike clipping, keeps a lamp's hue.
    color / color.max_element().max(1.0)
}

/// Of the side of a triangle that faces the eye.
fn brightness(corners: [DVec3; 3], projector: &Projector) -> f32 {
    let normal = area_vector(&corners).normalize_or_zero();
    let facing_sign = -normal.dot(projector.line_of_sight(corners[0])).signum();
    let cosine = facing_sign * normal.dot(TO_LIGHT);
    // Light that wraps around the model leaves no side flat.
    let half_lambert = 0.5 + 0.5 * cosine as f32;
    DARKEST + (BRIGHTEST - DARKEST) * half_lambert * half_lambert * half_lambert
}

/// The mean of an attribute over a triangle's corners, if the mesh has it.
fn at_centroid<T: Copy + Sum + Div<f32, Output = T>>(mesh: &Mesh, attribute: &[T], triangle: usize) -> Option<T> {
    if attribute.is_empty() {
        return None;
    }
    let sum: T = mesh.triangles[triangle].iter().map(|&vertex| attribute[vertex as usize]).sum();
    Some(sum / 3.0)
}
