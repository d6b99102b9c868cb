//! Cuts polygons into triangles, and drops those that have no area unless they close the mesh.

use crate::formats::Files;
use crate::math::area_vector;
use crate::mesh::{Mesh, needless_flat_faces};
use crate::{Error, Result};
use earcut::Earcut;
use glam::{DVec3, Vec3Swizzles};
use std::collections::BTreeSet;
use std::path::Path;

/// Larger coordinates count as infinite, since their differences would be in `f32`.
const LARGEST_COORDINATE: f64 = f32::MAX as f64 / 2.0;

/// Cuts polygons into triangles, keeping their winding.
#[derive(Default)]
pub struct Triangulator {
    pub triangles: Vec<[u32; 3]>,
    /// The triangles whose corners are three points on a line, for [`drop_needless_faces`].
    pub flat_faces: Vec<u32>,
    /// How many polygons were left out for a corner that is NaN or infinite.
    pub non_finite_faces: usize,
    earcut: Earcut<f64>,
    ears: Vec<u32>,
}

impl Triangulator {
    /// Adds a polygon, given as valid indices into `positions`.
    #[inline]
    pub fn add(&mut self, polygon: &[u32], positions: &[DVec3]) {
        if let [a, b, c] = *polygon {
            let corners = [positions[a as usize], positions[b as usize], positions[c as usize]];
            if is_in_range(corners[0]) & is_in_range(corners[1]) & is_in_range(corners[2]) && has_area(corners) {
                return self.triangles.push([a, b, c]);
            }
        }
        self.add_any(polygon, positions);
    }

    fn add_any(&mut self, polygon: &[u32], positions: &[DVec3]) {
        let position = |vertex: u32| positions[vertex as usize];
        if !polygon.iter().all(|&vertex| is_in_range(position(vertex))) {
            self.non_finite_faces += 1;
            return;
        }
        let mut keep = |triangle: [u32; 3]| {
            let corners @ [a, b, c] = triangle.map(position);
            if !has_area(corners) {
                if a == b || b == c || c == a {
                    return;
                }
                self.flat_faces.push(self.triangles.len() as u32);
            }
            self.triangles.push(triangle);
        };
        match *polygon {
            [] | [_] | [_, _] => {}
            [a, b, c] => keep([a, b, c]),
            // Ear clipping can lose half of a bent quad, so a quad is cut along a diagonal that lies inside it.
            [a, b, c, d] => {
                let is_inside = |quad: [u32; 4]| is_first_diagonal_inside(quad.map(position));
                if is_inside([a, b, c, d]) || !is_inside([b, c, d, a]) {
                    keep([a, b, c]);
                    keep([a, c, d]);
                } else {
                    keep([b, c, d]);
                    keep([b, d, a]);
                }
            }
            _ => {
                let corners: Vec<DVec3> = polygon.iter().map(|&vertex| position(vertex)).collect();
                clip_ears(&mut self.earcut, &corners, &mut self.ears);
                for ear in self.ears.as_chunks::<3>().0 {
                    keep(ear.map(|corner| polygon[corner as usize]));
                }
            }
        }
    }

    /// Gives a mesh the triangles. Its slots, if it has any, are those of the triangles so far.
    pub fn finish(self, mesh: &mut Mesh, positions: &[DVec3]) {
        mesh.triangles = self.triangles;
        drop_needless_faces(mesh, &self.flat_faces, positions);
    }
}

/// Drops those of the faces without area that close no gap, and says whether there were any.
pub fn drop_needless_faces(mesh: &mut Mesh, flat_faces: &[u32], positions: &[DVec3]) -> bool {
    let needless = needless_flat_faces(&mesh.triangles, flat_faces, positions.len(), &|vertex| positions[vertex]);
    mesh.remove_faces(&needless);
    !needless.is_empty()
}

/// Warns of faces that were left out, and refuses a model of which nothing is left.
pub fn check_faces_left(triangles: usize, non_finite_faces: usize, path: &Path, files: &Files) -> Result<()> {
    if non_finite_faces > 0 {
        let dropped = format!("faces with a corner that is NaN or infinite are left out ({non_finite_faces} in all)");
        if triangles == 0 {
            return Err(Error::malformed(format!("no faces are left: {dropped}")));
        }
        files.warn(Error::malformed(dropped).in_file(path));
    }
    if triangles == 0 {
        return Err(Error::unsupported("there are no faces with an area; points and lines cannot be rendered"));
    }
    Ok(())
}

#[inline]
fn is_in_range(position: DVec3) -> bool {
    position.abs().cmplt(DVec3::splat(LARGEST_COORDINATE)).all()
}

/// Whether the two triangles on the diagonal from `a` to `c` face the same way.
#[inline]
fn is_first_diagonal_inside([a, b, c, d]: [DVec3; 4]) -> bool {
    scaled_normal([a, b, c]).dot(scaled_normal([a, c, d])) > 0.0
}

/// Replaces `ears` with the corner numbers of a polygon's triangles.
fn clip_ears(earcut: &mut Earcut<f64>, corners: &[DVec3], ears: &mut Vec<u32>) {
    let normal = area_vector(corners);
    if normal == DVec3::ZERO || is_convex(corners, normal) {
        ears.clear();
        for corner in 2..corners.len() as u32 {
            ears.extend([0, corner - 1, corner]);
        }
        return;
    }
    // Leaving out a coordinate projects without rounding, so corners that coincide or line up still do.
    let axis = normal.abs().max_position();
    let projected = corners.iter().map(|corner| [corner[(axis + 1) % 3], corner[(axis + 2) % 3]]);
    earcut.earcut(projected, &[], ears);
    for ear in ears.as_chunks_mut::<3>().0 {
        let ear_normal = scaled_normal(ear.map(|corner| corners[corner as usize]));
        if ear_normal[axis] * normal[axis] < 0.0 {
            ear.swap(1, 2);
        }
    }
    if ears.len() < 3 * (corners.len() - 2) {
        add_flat_ears(corners, ears);
    }
}

/// Ear clipping skips corners that lie on a straight side, where the next polygon may well have a corner.
fn add_flat_ears(corners: &[DVec3], ears: &mut Vec<u32>) {
    let count = corners.len() as u32;
    let mut open: BTreeSet<[u32; 2]> = (0..count).map(|corner| [corner, (corner + 1) % count]).collect();
    for &[a, b, c] in ears.as_chunks().0 {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            if !open.remove(&[from, to]) {
                open.insert([to, from]);
            }
        }
    }
    // The sides that are left form loops.
    while let Some([start, mut last]) = open.pop_first() {
        while let Some(&[_, next]) = open.range([last, 0]..=[last, u32::MAX]).next() {
            open.remove(&[last, next]);
            if next == start {
                break;
            }
            if !has_area([start, last, next].map(|corner| corners[corner as usize])) {
                ears.extend([start, last, next]);
            }
            last = next;
        }
    }
}

fn is_convex(corners: &[DVec3], normal: DVec3) -> bool {
    let corner = |index: usize| corners[index % corners.len()];
    let turn = |first: usize| scaled_normal([corner(first), corner(first + 1), corner(first + 2)]);
    (0..corners.len()).all(|first| turn(first).dot(normal) > 0.0)
}

/// A triangle's normal, as long as twice its area.
#[inline]
fn scaled_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// Whether a triangle is wider than the rounding of its decimal coordinates to `f64` can explain.
#[inline]
fn has_area([a, b, c]: [DVec3; 3]) -> bool {
    let magnitude = a.abs().max(b.abs()).max(c.abs());
    let sides = (b - a).abs() + (c - a).abs();
    let error_bound = (magnitude * sides.yzx() + sides * magnitude.yzx()).yzx() * (2.0 * f64::EPSILON);
    scaled_normal([a, b, c]).abs().cmpgt(error_bound).any()
}
