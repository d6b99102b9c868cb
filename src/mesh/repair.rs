//! Mending the faults that exporters and scanners leave in meshes.

use super::orientation::flip_faces;
use super::weld::Welding;
use super::{FaceId, Mesh, NeighborMesh, Orientation};
use crate::Result;
use crate::math::{DAabb, area_vector};
use foldhash::{HashSet, HashSetExt};
use glam::DVec3;

/// A patch has an inside if its openings, seen from the worst side, are under this share of its area.
const MOST_OPENING: f64 = 0.25;
/// Cavities are looked for in this many of the largest solids, which keeps the time linear in their number.
const MOST_CONTAINERS: usize = 8;

/// What [`repair`] has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Repairs {
    /// Vertices that were joined to equal ones, or that no face used.
    pub welded_vertices: usize,
    /// Faces that had no area.
    pub degenerate_faces: usize,
    /// Faces with the same corners as an earlier one, in either order.
    pub repeated_faces: usize,
    /// Faces that were turned over.
    pub turned_faces: usize,
}

/// Welds equal vertices, drops degenerate and repeated faces, and winds the rest alike and outwards.
///
/// A sheet has no outside, and follows the most of its area. The wall of a cavity in a solid keeps facing the cavity.
pub fn repair(mesh: &mut Mesh) -> Result<Repairs> {
    mesh.validate()?;
    let vertices_before = mesh.positions.len();
    let degenerate_faces = mesh.retain_faces(|mesh, face| face_area_vector(mesh, face) != DVec3::ZERO);
    let repeated_faces = mesh.drop_repeated_faces();
    let is_flipped = orient_outwards(&NeighborMesh::new(mesh));
    flip_faces(&mut mesh.triangles, &is_flipped);
    flip_backward_normals(mesh, &is_flipped);
    mesh.weld();
    Ok(Repairs {
        welded_vertices: vertices_before.saturating_sub(mesh.positions.len()),
        degenerate_faces,
        repeated_faces,
        turned_faces: is_flipped.iter().filter(|&&is_flipped| is_flipped).count(),
    })
}

impl Mesh {
    /// Keeps the first of the faces that have the same three positions, and returns how many have gone.
    pub(crate) fn drop_repeated_faces(&mut self) -> usize {
        let class_of = Welding::by_position(self).class_of;
        let mut seen = HashSet::with_capacity(self.triangles.len());
        self.retain_faces(|mesh, face| {
            let mut corners = mesh.triangles[face].map(|vertex| class_of[vertex as usize]);
            corners.sort_unstable();
            seen.insert(corners)
        })
    }
}

fn face_area_vector(mesh: &Mesh, face: usize) -> DVec3 {
    area_vector(&mesh.corners(face).map(DVec3::from))
}

/// Reverses those normals of the flipped faces that now point backwards.
fn flip_backward_normals(mesh: &mut Mesh, is_flipped: &[bool]) {
    const FORWARD: u32 = 0;
    const BACKWARD: u32 = 1;
    if mesh.normals.is_empty() || !is_flipped.contains(&true) {
        return;
    }
    let mut corner_labels = Vec::with_capacity(3 * mesh.triangles.len());
    for (face, triangle) in mesh.triangles.iter().enumerate() {
        let front = face_area_vector(mesh, face);
        for &vertex in triangle {
            let is_backward = is_flipped[face] && mesh.normals[vertex as usize].as_dvec3().dot(front) < 0.0;
            corner_labels.push(if is_backward { BACKWARD } else { FORWARD });
        }
    }
    for (vertex, label) in mesh.split_vertices(&corner_labels).into_iter().enumerate() {
        if label == Some(BACKWARD) {
            mesh.normals[vertex] *= -1.0;
            if let Some(tangent) = mesh.tangents.get_mut(vertex) {
                tangent.w *= -1.0;
            }
        }
    }
}

/// A patch that is closed, or nearly.
struct Shell<'a> {
    faces: &'a [FaceId],
    bounds: DAabb,
    /// Negative if it faces inwards.
    volume: f64,
}

impl<'a> Shell<'a> {
    fn of(faces: &'a [FaceId], surface: &NeighborMesh, orientation: &Orientation) -> Option<Self> {
        // The area vectors of a closed surface cancel, so their sum is that of its openings.
        let mut opening = DVec3::ZERO;
        let mut area = 0.0;
        for &face in faces {
            let of_face = area_vector(&orientation.triangle(surface, face));
            opening += of_face;
            area += of_face.length();
        }
        let has_inside = opening.length() < MOST_OPENING * area;
        if !has_inside {
            return None;
        }
        let bounds = DAabb::around(faces.iter().flat_map(|&face| surface.triangle(face)));
        let volume = orientation.volume(surface, faces.iter().copied(), bounds.center());
        Some(Self { faces, bounds, volume })
    }

    /// Whether another shell lies inside, going by whether a ray from it crosses this one an odd number of times.
    fn contains(&self, other: &Self, surface: &NeighborMesh) -> bool {
        if self.bounds.join(other.bounds) != self.bounds {
            return false;
        }
        let origin = surface.triangle(other.faces[0]).into_iter().sum::<DVec3>() / 3.0;
        let crossings = self.faces.iter().filter(|&&face| ray_crosses(origin, surface.triangle(face))).count();
        crossings % 2 == 1
    }
}

/// Whether a ray from a point, in a direction that no model is likely to be aligned with, meets a triangle.
fn ray_crosses(origin: DVec3, triangle: [DVec3; 3]) -> bool {
    const DIRECTION: DVec3 = DVec3::new(0.531_7, 0.719_3, 0.447_1);
    let [a, b, c] = triangle.map(|corner| corner - origin);
    let signed_volume = a.cross(b).dot(c);
    let edge_normals = [a.cross(b), b.cross(c), c.cross(a)];
    edge_normals.iter().all(|normal| normal.dot(DIRECTION) * signed_volume > 0.0)
}

/// For each face, whether to flip it so that all face outwards.
fn orient_outwards(surface: &NeighborMesh) -> Vec<bool> {
    let orientation = surface.orientation();
    let shells: Vec<_> = orientation.patches().filter_map(|faces| Shell::of(faces, surface, &orientation)).collect();
    let containers = largest_solids(&shells);
    let mut is_flipped = orientation.turned.clone();
    for shell in shells.iter().filter(|shell| shell.volume < 0.0) {
        let is_cavity = containers.iter().any(|container| container.contains(shell, surface));
        if !is_cavity {
            for &face in shell.faces {
                is_flipped[face] ^= true;
            }
        }
    }
    is_flipped
}

/// The largest of the shells that face outwards. Of equal ones, the earlier comes first.
fn largest_solids<'a>(shells: &'a [Shell<'a>]) -> Vec<&'a Shell<'a>> {
    let mut largest: Vec<&Shell> = Vec::new();
    for shell in shells.iter().filter(|shell| shell.volume > 0.0) {
        let rank = largest.partition_point(|other| other.volume >= shell.volume);
        largest.insert(rank, shell);
        largest.truncate(MOST_CONTAINERS);
    }
    largest
}
