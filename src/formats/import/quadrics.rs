//! Triangles for the curved shapes that we have no exact form of, and the way that both renderers lay out a sphere.

use crate::mesh::Mesh;
use glam::{DAffine3, DMat3, DVec2, DVec3, UVec2};
use std::f64::consts::TAU;

/// Faces around a full circle, whose area is then 0.04% short.
pub const SEGMENTS: u32 = 128;

/// Turns our sphere so that `u` runs from +X towards +Y, and `v` from -Z to +Z.
pub const SPHERE_ABOUT_Z: DAffine3 =
    DAffine3 { matrix3: DMat3::from_cols(DVec3::NEG_Y, DVec3::Z, DVec3::NEG_X), translation: DVec3::ZERO };

/// A point of a surface.
pub struct SurfacePoint {
    pub position: DVec3,
    /// Of any length.
    pub normal: DVec3,
}

/// A grid of cells over texture coordinates from 0 to 1. Its front is the side that its normals point to.
pub fn tessellate(cells: UVec2, point_at: &dyn Fn(DVec2) -> SurfacePoint) -> Mesh {
    let mut mesh = Mesh::default();
    for row in 0..=cells.y {
        for column in 0..=cells.x {
            let uv = UVec2::new(column, row).as_dvec2() / cells.as_dvec2();
            let SurfacePoint { position, normal } = point_at(uv);
            mesh.positions.push(position.as_vec3());
            mesh.normals.push(normal.normalize_or_zero().as_vec3());
            mesh.uvs.push(uv.as_vec2());
        }
    }
    for first in (0..cells.y).flat_map(|row| (0..cells.x).map(move |column| row * (cells.x + 1) + column)) {
        let above = first + cells.x + 1;
        mesh.triangles.extend([[first, first + 1, above + 1], [first, above + 1, above]]);
    }
    mesh.wind_by_normals();
    mesh
}

/// A curve in the XZ plane that is swept about Z, by some share of a turn from +X towards +Y, along which `u` grows.
/// `profile` gives its point at each `v`.
pub fn revolve(turns: f64, rows: u32, profile: &dyn Fn(f64) -> SurfacePoint) -> Mesh {
    let columns = ((turns * f64::from(SEGMENTS)).ceil() as u32).clamp(1, SEGMENTS);
    tessellate(UVec2::new(columns, rows), &|uv| {
        // A whole turn ends just where it began, so that the seam is closed.
        let (sin, cos) = libm::sincos((uv.x * turns).fract() * TAU);
        let turned = |vector: DVec3| DVec3::new(vector.x * cos, vector.x * sin, vector.z);
        let SurfacePoint { position, normal } = profile(uv.y);
        SurfacePoint { position: turned(position), normal: turned(normal) }
    })
}
