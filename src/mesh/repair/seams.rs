//! Closing seams whose sides differ by rounding.

use super::kd_tree::KdTree;
use crate::math::DAabb;
use crate::mesh::{HalfEdgeId, Mesh, NeighborMesh, VertexId};
use glam::Vec3;

/// The widest seam, as a share of the largest coordinate. Text with six digits rounds this much.
const WIDEST_SEAM: f32 = 1e-5;
/// No vertex moves by more than this share of its shortest edge, so fine detail stays.
const SHARE_OF_EDGE: f32 = 0.1;
/// An edge this short, beside its coordinates or its neighbours, is only rounding. The poles of a ball have such edges.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// Moves vertices on open edges onto others that are within rounding of them. A closed surface stays as it is.
pub fn close_seams(mesh: &mut Mesh) {
    let surface = NeighborMesh::new(mesh);
    let rim = rim_vertices(&surface);
    if rim.is_empty() {
        return;
    }
    let reach = reaches(&surface);
    let tree = KdTree::new(rim.iter().map(|&vertex| surface.position(vertex).as_dvec3()));
    let mut places = surface.positions.clone();
    let mut is_settled = vec![false; places.len()];
    for &vertex in &rim {
        if is_settled[vertex] {
            continue;
        }
        let place = surface.position(vertex);
        let center = place.as_dvec3();
        let radius = f64::from(reach[vertex]);
        tree.visit(DAabb { min: center - radius, max: center + radius }, &mut |number| {
            let other = rim[number];
            if !is_settled[other] && (surface.position(other) - place).abs().max_element() <= reach[other] {
                is_settled[other] = true;
                places[other] = place;
            }
        });
    }
    let corners: Vec<Vec3> = surface.tails.iter().map(|&vertex| places[vertex]).collect();
    *mesh = mesh.with_corners(corners);
}

/// The ends of the edges that have an odd number of faces, or only copies of one.
fn rim_vertices(surface: &NeighborMesh) -> Vec<VertexId> {
    let mut is_on_rim = vec![false; surface.positions.len()];
    let apex = |side: HalfEdgeId| surface.tails[side.next().next()];
    let is_open = |&edge: &HalfEdgeId| {
        surface.ring(edge).count() % 2 == 1 || surface.ring(edge).all(|side| apex(side) == apex(edge))
    };
    for edge in surface.edges().filter(is_open) {
        for vertex in surface.ends(edge) {
            is_on_rim[vertex] = true;
        }
    }
    surface.vertices().filter(|&vertex| is_on_rim[vertex]).collect()
}

/// How far each vertex may move.
fn reaches(surface: &NeighborMesh) -> Vec<f32> {
    let length = |[from, to]: [VertexId; 2]| (surface.position(from) - surface.position(to)).abs().max_element();
    let mut scales: Vec<f32> = surface.positions.iter().map(|position| position.abs().max_element()).collect();
    let largest = scales.iter().copied().fold(0.0, f32::max);
    for ends in surface.edges().map(|edge| surface.ends(edge)) {
        for vertex in ends {
            scales[vertex] = scales[vertex].max(length(ends));
        }
    }
    let mut reaches = vec![WIDEST_SEAM * largest; scales.len()];
    for ends in surface.edges().map(|edge| surface.ends(edge)) {
        for vertex in ends {
            if length(ends) > ROUNDING * scales[vertex] {
                reaches[vertex] = reaches[vertex].min(SHARE_OF_EDGE * length(ends));
            }
        }
    }
    reaches
}
