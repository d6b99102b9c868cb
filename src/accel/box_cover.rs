//! Tight boxes for instances.

use super::group::Group;
use super::motion::Motion;
use super::primitive::{Instance, padded};
use crate::math::{Aabb, Track, parallel};
use glam::{Affine3A, DAffine3};
use std::ops::Range;

/// The boxes are those of the primitives whose centres share a cell of a grid with this many cells along each axis.
const SIDE: usize = 4;
const CELLS: usize = SIDE.pow(3);
const PRIMITIVES_PER_TASK: usize = 1 << 14;

/// A few boxes that cover a group. Turned, they give a tighter box than the one around them does.
pub(crate) struct BoxCover {
    parts: Vec<Aabb>,
    whole: Aabb,
}

impl BoxCover {
    /// `rough` is a loose box around the group's triangles, those of its instances too.
    pub fn new(group: &Group, rough: Aabb) -> Self {
        let cover = |primitives| cover_by_cell(group, primitives, rough);
        let mut cells = [Aabb::EMPTY; CELLS];
        for more in parallel::map_ranges(group.primitive_count(), PRIMITIVES_PER_TASK, cover) {
            for (cell, bounds) in cells.iter_mut().zip(more) {
                *cell = cell.join(bounds);
            }
        }
        let parts: Vec<_> = cells.into_iter().filter(|cell| !cell.is_empty()).collect();
        let whole = parts.iter().copied().fold(Aabb::EMPTY, Aabb::join);
        Self { parts, whole }
    }

    /// What moves the group along a track.
    pub fn motion(&self, track: &Track) -> Motion {
        Motion { track: track.clone(), contents: padded(padded(self.whole)) }
    }

    /// A box around the group's image, with room for the rounding of the transform.
    fn transformed(&self, matrix: &Affine3A) -> Aabb {
        let tight = self.parts.iter().fold(Aabb::EMPTY, |all, part| all.join(part.transformed(matrix)));
        // Rounding in the transform goes with the size of its terms, which may be larger than their sum.
        let error = matrix.matrix3.abs() * self.whole.reach() * (4.0 * f32::EPSILON);
        padded(Aabb { min: tight.min - error, max: tight.max + error })
    }
}

fn cover_by_cell(group: &Group, primitives: Range<usize>, rough: Aabb) -> [Aabb; CELLS] {
    let scale = SIDE as f32 / rough.size();
    let mut cells = [Aabb::EMPTY; CELLS];
    let mut reader = group.reader();
    for primitive in primitives {
        let bounds = reader.padded_bounds(primitive).overlap(rough);
        let coordinates = ((bounds.center() - rough.min) * scale).to_array();
        let cell = coordinates.iter().fold(0, |cell, &x| cell * SIDE + (x as usize).min(SIDE - 1));
        cells[cell] = cells[cell].join(bounds);
    }
    cells
}

impl Instance {
    /// Places the group with some index, whose cover is given.
    pub fn new(group: usize, cover: &BoxCover, to_parent: &DAffine3, path: u64) -> Self {
        let matrix = Affine3A::from_mat3_translation(to_parent.matrix3.as_mat3(), to_parent.translation.as_vec3());
        let Aabb { min, max } = cover.transformed(&matrix);
        let inverse = to_parent.inverse().to_cols_array().map(|number| number as f32);
        Self { inverse, min: min.into(), max: max.into(), path, group: group as u32, track: 0 }
    }

    /// The same instance, moved by the track of the [`Motion`] with some index.
    #[must_use]
    pub fn moving(self, cover: &BoxCover, track: &Track, index: usize) -> Self {
        let as_one = BoxCover { parts: vec![cover.whole], whole: cover.whole };
        let swept = track.steps().map(|step| as_one.transformed(&step.as_affine3a())).fold(Aabb::EMPTY, Aabb::join);
        Self { min: swept.min.into(), max: swept.max.into(), track: index as u32 + 1, ..self }
    }
}
