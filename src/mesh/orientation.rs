//! Winding the faces of a surface alike.

use super::{FaceId, NeighborMesh};
use crate::math::area_vector;
use glam::DVec3;
use std::ops::Range;

/// Which faces to turn over so that neighbours are wound alike. Most of each patch's area stays as it is.
#[derive(Clone, Debug)]
pub struct Orientation {
    /// For each face, whether to turn it over.
    pub turned: Vec<bool>,
    /// Whether that makes all neighbours agree, which it cannot on a Möbius strip.
    pub is_consistent: bool,
    /// The faces, patch by patch. A patch is connected across edges that have exactly two faces.
    faces: Vec<FaceId>,
    patches: Vec<Range<usize>>,
}

impl Orientation {
    pub(super) fn patches(&self) -> impl Iterator<Item = &[FaceId]> {
        self.patches.iter().map(|range| &self.faces[range.clone()])
    }

    /// A face's corners, once it is oriented.
    pub(super) fn triangle(&self, surface: &NeighborMesh, face: FaceId) -> [DVec3; 3] {
        let [a, b, c] = surface.triangle(face);
        if self.turned[face] { [a, c, b] } else { [a, b, c] }
    }

    /// The signed volume of the cone from a point to some faces, once they are oriented.
    pub(super) fn volume(&self, surface: &NeighborMesh, faces: impl Iterator<Item = FaceId>, apex: DVec3) -> f64 {
        let base_times_height = |face| {
            let triangle = self.triangle(surface, face);
            area_vector(&triangle).dot(triangle[0] - apex)
        };
        faces.map(base_times_height).sum::<f64>() / 3.0
    }

    /// Winds a patch like its seed, and returns where in `faces` it is. The end of that list serves as the queue.
    fn flood_fill(&mut self, surface: &NeighborMesh, seed: FaceId, is_reached: &mut [bool]) -> Range<usize> {
        let start = self.faces.len();
        is_reached[seed.index()] = true;
        self.faces.push(seed);
        let mut next = start;
        while let Some(&face) = self.faces.get(next) {
            next += 1;
            for half_edge in face.sides() {
                let Some(mate) = surface.mate(half_edge) else { continue };
                let neighbor = mate.face();
                let must_flip = self.turned[face] == surface.are_opposed(half_edge, mate);
                if is_reached[neighbor.index()] {
                    self.is_consistent &= self.turned[neighbor] == must_flip;
                } else {
                    is_reached[neighbor.index()] = true;
                    self.turned[neighbor] = must_flip;
                    self.faces.push(neighbor);
                }
            }
        }
        start..self.faces.len()
    }

    /// Takes a patch's other orientation if that flips less of its area.
    fn follow_majority(&mut self, surface: &NeighborMesh, patch: Range<usize>) {
        let faces = &self.faces[patch];
        if !faces.iter().any(|&face| self.turned[face]) {
            return;
        }
        let mut flipped_excess = 0.0;
        for &face in faces {
            let area = area_vector(&surface.triangle(face)).length();
            flipped_excess += if self.turned[face] { area } else { -area };
        }
        if flipped_excess > 0.0 {
            for &face in faces {
                self.turned[face] ^= true;
            }
        }
    }
}

impl NeighborMesh<'_> {
    /// Spreads one face's winding over its patch, breadth first, for every patch.
    pub fn orientation(&self) -> Orientation {
        let count = self.faces().len();
        let mut orientation = Orientation {
            turned: vec![false; count],
            is_consistent: true,
            faces: Vec::with_capacity(count),
            patches: Vec::new(),
        };
        let mut is_reached = vec![false; count];
        for seed in self.proper_faces() {
            if !is_reached[seed] {
                let patch = orientation.flood_fill(self, seed, &mut is_reached);
                orientation.follow_majority(self, patch.clone());
                orientation.patches.push(patch);
            }
        }
        orientation
    }
}

/// Reverses the winding of the marked triangles.
pub(super) fn flip_faces(triangles: &mut [[u32; 3]], is_flipped: &[bool]) {
    for (triangle, &is_flipped) in triangles.iter_mut().zip(is_flipped) {
        if is_flipped {
            triangle.swap(1, 2);
        }
    }
}
