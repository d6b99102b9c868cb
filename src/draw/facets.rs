//! The parts of triangles that are in view, in picture space.

use super::projector::Projector;
use crate::math::{DAabb, Plane, Polygon, area_vector, parallel};
use glam::DVec3;

/// A facet that covers fewer square pixels than this is seen edge on.
const LEAST_AREA: f64 = 1e-9;
const TRIANGLES_PER_TASK: usize = 1 << 12;

/// The part of a triangle that is in view, in the camera's space.
pub(super) struct ClippedTriangle {
    pub corners: Polygon,
    /// Its mesh's place among those in view.
    pub mesh: usize,
    pub triangle: usize,
}

/// A [`ClippedTriangle`] in picture space, wound so that its plane faces away from the eye.
pub(super) struct Facet {
    pub corners: Polygon,
    pub plane: Plane,
    pub mesh: usize,
    pub triangle: usize,
}

/// A facet, or a part of one that the BSP tree has cut off.
pub(super) struct Fragment {
    pub corners: Polygon,
    pub facet: usize,
}

impl Facet {
    /// `None` if the triangle is seen edge on.
    fn of(clipped: &ClippedTriangle, projector: &Projector) -> Option<Self> {
        let mut corners = Polygon::from(clipped.corners.as_slice());
        for corner in &mut corners {
            *corner = projector.project(*corner);
        }
        let signed_area = area_vector(&corners).z;
        if signed_area.abs() < LEAST_AREA {
            return None;
        }
        if signed_area < 0.0 {
            corners.reverse();
        }
        let plane = Plane::of(&corners)?;
        Some(Self { corners, plane, mesh: clipped.mesh, triangle: clipped.triangle })
    }
}

/// How far in front of the camera the middle one of some triangles is.
pub(super) fn median_depth(triangles: &[ClippedTriangle]) -> Option<f64> {
    if triangles.is_empty() {
        return None;
    }
    let mut depths: Vec<f64> = triangles.iter().map(|triangle| centroid(&triangle.corners).z).collect();
    let (_, median, _) = depths.select_nth_unstable_by(triangles.len() / 2, f64::total_cmp);
    Some(*median)
}

/// The facets of some triangles, in the same order.
pub(super) fn project(triangles: Vec<ClippedTriangle>, projector: &Projector) -> Vec<Facet> {
    let batches = parallel::map_ranges(triangles.len(), TRIANGLES_PER_TASK, |range| {
        let mut batch = Vec::with_capacity(range.len());
        batch.extend(triangles[range].iter().filter_map(|triangle| Facet::of(triangle, projector)));
        batch
    });
    drop(triangles);
    let mut facets = Vec::with_capacity(batches.iter().map(Vec::len).sum());
    for mut batch in batches {
        facets.append(&mut batch);
    }
    facets
}

/// The mean of the corners.
pub(super) fn centroid(corners: &[DVec3]) -> DVec3 {
    corners.iter().sum::<DVec3>() / corners.len() as f64
}

pub(super) fn bounds(corners: &[DVec3]) -> DAabb {
    DAabb::around(corners.iter().copied())
}

/// The ends of each edge of a polygon.
#[inline]
pub(super) fn edges(corners: &[DVec3]) -> impl Iterator<Item = [DVec3; 2]> {
    let successors = corners.iter().cycle().skip(1);
    corners.iter().zip(successors).map(|(&from, &to)| [from, to])
}

/// The planes through the eye and each edge of a polygon that is wound like a facet, facing inwards.
pub(super) fn edge_planes(corners: &[DVec3]) -> impl Iterator<Item = Plane> {
    edges(corners).filter_map(|[from, to]| {
        let inwards = (to - from).truncate().perp().try_normalize()?;
        Some(Plane::through(from, inwards.extend(0.0)))
    })
}
