//! Loop subdivision surfaces.
//!
//! Our own [`subdivide`](crate::mesh::subdivide) has Loop's weights, and stops short of the limit. pbrt has Warren's,
//! which give another surface around a vertex with other than six neighbours, and moves vertices to the limit.

use super::meshes::triangle_mesh;
use crate::formats::import::pbrt::parameters::Parameters;
use crate::mesh::Mesh;
use crate::{Result, limits};
use glam::Vec3;

/// The weights of a vertex's neighbours.
struct Weights {
    /// Of each of the two along a boundary.
    boundary: f32,
    /// Of all together, for a vertex with three, and for any other.
    of_three: f32,
    of_more: f32,
}

const ONE_LEVEL: Weights = Weights { boundary: 1.0 / 8.0, of_three: 9.0 / 16.0, of_more: 3.0 / 8.0 };
const LIMIT: Weights = Weights { boundary: 1.0 / 5.0, of_three: 3.0 / 5.0, of_more: 1.0 / 2.0 };

/// A side of a triangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    /// The lower first.
    ends: [u32; 2],
    /// Three times the triangle's index, plus that of the corner across from it.
    opposite: u32,
}

/// The offsets from a vertex to some of its neighbours.
#[derive(Clone, Copy, Default)]
struct Ring {
    sum: Vec3,
    count: u32,
}

pub fn loop_surface(given: &Parameters, warn: &mut dyn FnMut(&str)) -> Result<Mesh> {
    given.ignore(&["scheme"]);
    let levels = given.number_or(given.name_or("levels", "nlevels"), 3.0) as u32;
    let cage = triangle_mesh(given, warn)?;
    limits::TRIANGLES.check((cage.triangles.len().max(1) as u64).saturating_mul(4_u64.saturating_pow(levels)))?;
    // pbrt drops all else too.
    let mut mesh = Mesh::new(cage.positions, cage.triangles);
    for _ in 0..levels {
        mesh = subdivided(&mesh);
    }
    mesh.positions = smoothed(&mesh.positions, &sorted_sides(&mesh), &LIMIT);
    mesh.smooth_normals();
    // pbrt takes its normals from a clockwise walk around each vertex, so the front is behind that of the cage.
    mesh.flip();
    Ok(mesh)
}

fn sorted_sides(mesh: &Mesh) -> Vec<Side> {
    let ends = mesh.triangles.iter().flat_map(|&[a, b, c]| [[b, c], [c, a], [a, b]]);
    let side = |([from, to], opposite): ([u32; 2], u32)| Side { ends: [from.min(to), from.max(to)], opposite };
    let mut sides: Vec<_> = ends.zip(0..).map(side).collect();
    sides.sort_unstable();
    sides
}

/// The sides along each edge. An edge that has other than two counts as a boundary.
fn edges(sides: &[Side]) -> impl Iterator<Item = &[Side]> {
    sides.chunk_by(|one, next| one.ends == next.ends)
}

fn subdivided(mesh: &Mesh) -> Mesh {
    let sides = sorted_sides(mesh);
    let mut positions = smoothed(&mesh.positions, &sides, &ONE_LEVEL);
    let corners = mesh.triangles.as_flattened();
    let across = |side: &Side| mesh.positions[corners[side.opposite as usize] as usize];
    let mut middles = vec![0; corners.len()];
    for edge in edges(&sides) {
        edge.iter().for_each(|side| middles[side.opposite as usize] = positions.len() as u32);
        let [from, to] = edge[0].ends.map(|vertex| mesh.positions[vertex as usize]);
        positions.push(match edge {
            [left, right] => (from + to) * (3.0 / 8.0) + (across(left) + across(right)) / 8.0,
            _ => from.midpoint(to),
        });
    }
    let faces = mesh.triangles.iter().zip(middles.as_chunks().0);
    let triangles = faces.flat_map(|(&[a, b, c], &[bc, ca, ab])| [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
    Mesh::new(positions, triangles.collect())
}

/// Moves each vertex towards its neighbours.
fn smoothed(positions: &[Vec3], sides: &[Side], weights: &Weights) -> Vec<Vec3> {
    let mut rings = vec![Ring::default(); positions.len()];
    let mut boundaries = rings.clone();
    for edge in edges(sides) {
        let [one, other] = edge[0].ends.map(|vertex| vertex as usize);
        let rings = if edge.len() == 2 { &mut rings } else { &mut boundaries };
        for (from, to) in [(one, other), (other, one)] {
            rings[from].sum += positions[to] - positions[from];
            rings[from].count += 1;
        }
    }
    let offset = |ring: Ring, boundary: Ring| match (boundary.count, ring.count) {
        (0, 3) => ring.sum * weights.of_three / 3.0,
        (0, valence @ 1..) => ring.sum * weights.of_more / valence as f32,
        (2, _) => boundary.sum * weights.boundary,
        _ => Vec3::ZERO,
    };
    positions
        .iter()
        .zip(rings)
        .zip(boundaries)
        .map(|((position, ring), boundary)| position + offset(ring, boundary))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vertex_has_the_same_limit_at_every_level() {
        let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]].map(Vec3::from);
        let mut mesh = Mesh::new(corners.into(), vec![[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]);
        for _ in 0..3 {
            let limit = smoothed(&mesh.positions, &sorted_sides(&mesh), &LIMIT)[0];
            assert!(limit.abs_diff_eq(Vec3::splat(0.2), 1e-6));
            mesh = subdivided(&mesh);
        }
    }
}
