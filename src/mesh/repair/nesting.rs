//! Which shells lie inside which, and so which way each should face.

use super::kd_tree::KdTree;
use super::shells::{OrientedSurface, Shell};
use crate::math::DAabb;
use crate::mesh::{FaceId, Mesh, NeighborMesh};
use glam::DVec3;

/// A direction that no model is likely to be aligned with.
const RAY: DVec3 = DVec3::new(0.531_7, 0.719_3, 0.447_1);
/// A shell with over this many times the volume of all that it holds is a sky or a room, and no hollow solid.
const VAST: f64 = 1000.0;

/// For each shell, whether to turn it over. Solids end up facing outwards, and their cavities inwards.
pub fn shells_to_turn(oriented: &OrientedSurface, shells: &[Shell]) -> Vec<bool> {
    let mut is_turned = vec![false; shells.len()];
    if shells.iter().all(|shell| shell.volume >= 0.0) {
        return is_turned;
    }
    let mut largest_first: Vec<usize> = (0..shells.len()).collect();
    largest_first.sort_by(|&a, &b| shells[b].volume.abs().total_cmp(&shells[a].volume.abs()));
    let parents = parents(oriented, shells, &largest_first);
    let is_hollow = hollow_shells(shells, &parents);

    for &index in &largest_first {
        let faces_inwards = shells[index].volume < 0.0;
        is_turned[index] = match parents[index] {
            // A hollow solid that is inside out has cavities that are too.
            Some(parent) if is_turned[parent] && shells[parent].volume < 0.0 => faces_inwards || is_hollow[parent],
            Some(parent) if !is_turned[parent] && shells[parent].volume > 0.0 => false,
            _ => faces_inwards,
        };
    }
    is_turned
}

/// For each point, whether it lies in one of a mesh's solids.
pub fn are_inside(mesh: &Mesh, points: &[DVec3]) -> Vec<bool> {
    let surface = NeighborMesh::new(mesh);
    let oriented = OrientedSurface { surface: &surface, orientation: surface.orientation() };
    let faces: Vec<FaceId> = oriented.shells().into_iter().flat_map(|shell| shell.faces).collect();
    winding_numbers(&oriented, &faces, points).into_iter().map(|winding| winding != 0).collect()
}

/// For each shell, the smallest that it lies inside.
fn parents(oriented: &OrientedSurface, shells: &[Shell], largest_first: &[usize]) -> Vec<Option<usize>> {
    let tree = KdTree::new(shells.iter().map(|shell| shell.inner_point));
    let mut parents = vec![None; shells.len()];
    for &outer in largest_first {
        let container = &shells[outer];
        let mut candidates = Vec::new();
        tree.visit(container.bounds, &mut |inner| {
            let is_smaller = shells[inner].volume.abs() < container.volume.abs();
            if is_smaller && container.bounds.contains(shells[inner].bounds) {
                candidates.push(inner);
            }
        });
        let points: Vec<DVec3> = candidates.iter().map(|&inner| shells[inner].inner_point).collect();
        for (inner, winding) in candidates.into_iter().zip(winding_numbers(oriented, &container.faces, &points)) {
            if winding != 0 {
                parents[inner] = Some(outer);
            }
        }
    }
    parents
}

/// How often the faces of shells wind round each point, by those that a ray from there crosses.
fn winding_numbers(oriented: &OrientedSurface, faces: &[FaceId], points: &[DVec3]) -> Vec<i32> {
    let mut windings = vec![0; points.len()];
    if points.is_empty() {
        return windings;
    }
    let along_ray = |point: DVec3| (point - RAY * (point.z / RAY.z)).with_z(0.0);
    let tree = KdTree::new(points.iter().copied().map(along_ray));
    for &face in faces {
        let triangle = oriented.triangle(face);
        tree.visit(DAabb::around(triangle.map(along_ray)), &mut |point| {
            windings[point] += crossing(points[point], triangle);
        });
    }
    windings
}

/// 1 if the ray from a point meets a triangle's back, -1 if it meets its front, and else 0.
fn crossing(origin: DVec3, triangle: [DVec3; 3]) -> i32 {
    let [a, b, c] = triangle.map(|corner| corner - origin);
    let signed_volume = a.cross(b).dot(c);
    let edge_normals = [a.cross(b), b.cross(c), c.cross(a)];
    let is_met = edge_normals.iter().all(|normal| normal.dot(RAY) * signed_volume > 0.0);
    if is_met { signed_volume.signum() as i32 } else { 0 }
}

/// For each shell, whether those inside it can be its cavities. Furniture stands on the floor of its room.
fn hollow_shells(shells: &[Shell], parents: &[Option<usize>]) -> Vec<bool> {
    let mut contents = vec![DAabb::EMPTY; shells.len()];
    let mut volumes = vec![0.0; shells.len()];
    for (shell, parent) in shells.iter().zip(parents) {
        if let &Some(parent) = parent {
            contents[parent] = contents[parent].join(shell.bounds);
            volumes[parent] += shell.volume.abs();
        }
    }
    let is_hollow = |(index, shell): (usize, &Shell)| {
        let wall = (contents[index].min - shell.bounds.min).min(shell.bounds.max - contents[index].max);
        wall.min_element() > 0.0 && shell.volume.abs() < VAST * volumes[index]
    };
    shells.iter().enumerate().map(is_hollow).collect()
}
