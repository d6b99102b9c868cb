//! The parts of a surface that have an inside.

use crate::math::{DAabb, area_vector};
use crate::mesh::{FaceId, HalfEdgeId, NeighborMesh, Orientation};
use foldhash::HashSet;
use glam::DVec3;

/// A patch has an inside if its openings, seen from the worst side, are under this share of its area.
const MOST_OPENING: f64 = 0.25;
/// How far inside a shell its [`Shell::inner_point`] lies, as a share of a face's size.
const DEPTH: f64 = 1e-4;

/// A surface whose neighbouring faces are wound alike.
pub struct OrientedSurface<'a> {
    pub surface: &'a NeighborMesh<'a>,
    pub orientation: Orientation,
}

/// Faces that are closed, or nearly, and that can only be turned over together.
pub struct Shell {
    pub faces: Vec<FaceId>,
    pub bounds: DAabb,
    /// Negative if it faces inwards.
    pub volume: f64,
    /// Just inside, so that it does not lie on another shell that this one touches.
    pub inner_point: DVec3,
}

impl OrientedSurface<'_> {
    pub fn triangle(&self, face: FaceId) -> [DVec3; 3] {
        self.orientation.triangle(self.surface, face)
    }

    /// Where both sides of a wall are wound alike, turns one if that closes edges. Each such face is a patch by itself,
    /// so no neighbour has wound it.
    pub fn oppose_sides_of_walls(&mut self) {
        let lone_faces: Vec<FaceId> =
            self.orientation.patches().filter(|patch| patch.len() == 1).map(|patch| patch[0]).collect();
        let mut seen = HashSet::default();
        for face in lone_faces {
            let [a, b, c] = self.surface.corners(face).map(|vertex| vertex.0);
            if seen.insert([a, b, c].min([b, c, a]).min([c, a, b])) {
                continue;
            }
            let excess = |edge| self.surface.ring(edge).map(|side| self.direction(edge, side)).sum::<i32>();
            let closed_by_turning = face.sides().into_iter().filter(|&edge| excess(edge) >= 2).count();
            self.orientation.turned[face] = closed_by_turning >= 2;
        }
    }

    /// Solids that share a wall fall into many patches, which have an inside only together.
    pub fn shells(&self) -> Vec<Shell> {
        let patches: Vec<&[FaceId]> = self.orientation.patches().collect();
        let mut patch_of = vec![0; self.surface.faces().len()];
        for (patch, faces) in patches.iter().enumerate() {
            faces.iter().for_each(|&face| patch_of[face] = patch);
        }
        let components = self.surface.components();
        let is_patch_closed = self.are_closed(patches.len(), &|face| patch_of[face]);
        // A closed patch adds nothing to an edge's count, so this tells of the rest of each component.
        let is_component_closed = self.are_closed(components.len(), &|face| components[face] as usize);

        let mut groups: Vec<Vec<FaceId>> = Vec::new();
        let mut group_of_component = vec![None; components.len()];
        for (faces, is_closed) in patches.into_iter().zip(is_patch_closed) {
            let component = components[faces[0]] as usize;
            let mut group = groups.len();
            if !is_closed && is_component_closed[component] {
                group = *group_of_component[component].get_or_insert(group);
            }
            groups.resize_with(groups.len().max(group + 1), Vec::new);
            groups[group].extend(faces);
        }
        groups.into_iter().filter_map(|faces| self.shell(faces)).collect()
    }

    /// For each set of faces, whether as many of its sides run one way along each edge as the other.
    fn are_closed(&self, count: usize, set_of: &dyn Fn(FaceId) -> usize) -> Vec<bool> {
        let mut is_closed = vec![true; count];
        let mut sums = vec![0; count];
        for edge in self.surface.edges() {
            for side in self.surface.ring(edge) {
                sums[set_of(side.face())] += self.direction(edge, side);
            }
            for set in self.surface.ring(edge).map(|side| set_of(side.face())) {
                is_closed[set] &= std::mem::take(&mut sums[set]) == 0;
            }
        }
        is_closed
    }

    /// 1 if a side, once it is oriented, runs the way that `edge` is stored, and else -1.
    fn direction(&self, edge: HalfEdgeId, side: HalfEdgeId) -> i32 {
        let is_backward = self.surface.are_opposed(edge, side) != self.orientation.turned[side.face()];
        if is_backward { -1 } else { 1 }
    }

    fn shell(&self, faces: Vec<FaceId>) -> Option<Shell> {
        // The area vectors of a closed surface cancel, so their sum is that of its openings.
        let mut opening = DVec3::ZERO;
        let mut area = 0.0;
        let mut largest = (0.0, faces[0]);
        for &face in &faces {
            let of_face = area_vector(&self.triangle(face));
            opening += of_face;
            area += of_face.length();
            if of_face.length() > largest.0 {
                largest = (of_face.length(), face);
            }
        }
        let has_inside = opening.length() < MOST_OPENING * area;
        if !has_inside {
            return None;
        }
        let bounds = DAabb::around(faces.iter().flat_map(|&face| self.triangle(face)));
        let volume = self.orientation.volume(self.surface, faces.iter().copied(), bounds.center());
        let (largest_area, largest_face) = largest;
        let corners = self.triangle(largest_face);
        let inwards = area_vector(&corners) * -volume.signum() / largest_area.sqrt();
        let inner_point = corners.into_iter().sum::<DVec3>() / 3.0 + DEPTH * inwards;
        Some(Shell { faces, bounds, volume, inner_point })
    }
}
