//! Which cells each primitive touches.

use super::layout::{Grid, MARGIN};
use crate::accel::Group;
use crate::accel::cells::fragment::{PrimFragment, axis_plane};
use crate::accel::group::PrimitiveReader;
use crate::math::radix::Keyed;
use crate::math::tiled::Layout;
use crate::math::{DAabb, area_vector, parallel};
use glam::{DVec3, UVec3};

const FRAGMENTS_PER_TASK: usize = 1 << 11;

/// How many entries [`list`] is expected to make with cells of some side.
pub(super) fn estimate(group: &Group, fragments: &[PrimFragment], side: f32) -> f64 {
    let side = f64::from(side);
    // The volume of a primitive swept by a cell with its margin, in cells.
    let cells = |reader: &mut PrimitiveReader, fragment: &PrimFragment| {
        let size = fragment.bounds().size().as_dvec3() / side;
        let sweep = 1.0 + 2.0 * margin(fragment, side);
        if !fragment.is_triangle(group) {
            return (size + sweep).element_product();
        }
        let projected_areas = area_vector(&fragment.corners(reader)).abs().element_sum() / (side * side);
        sweep * (projected_areas + sweep * (size.element_sum() + sweep))
    };
    let sum = |fragments: &[PrimFragment]| {
        let mut reader = group.reader();
        fragments.iter().map(|fragment| cells(&mut reader, fragment)).sum::<f64>()
    };
    parallel::map_each(fragments.chunks(FRAGMENTS_PER_TASK), sum).iter().sum()
}

/// How far beyond itself a primitive counts as touching a cell, in cells.
fn margin(fragment: &PrimFragment, side: f64) -> f64 {
    f64::from(MARGIN) + f64::from(fragment.padding) / side
}

/// The place of a cell and the number of a primitive, for each that touch, in the order of the primitives.
pub(super) fn list(group: &Group, fragments: &[PrimFragment], grid: &Grid) -> Vec<Keyed> {
    let corner = grid.bounds.min.as_dvec3();
    let side = f64::from(grid.side);
    let in_cells = |point: DVec3| (point - corner) * (1.0 / side);
    let list = |fragments: &[PrimFragment]| {
        let mut reader = group.reader();
        let mut entries = Vec::new();
        for fragment in fragments {
            let mut voxelizer = Voxelizer {
                grid,
                primitive: fragment.primitive,
                margin: margin(fragment, side),
                entries: &mut entries,
            };
            let [first, last] =
                voxelizer.range(&[in_cells(fragment.min.as_dvec3()), in_cells(fragment.max.as_dvec3())]);
            // A triangle whose box is one row of cells touches them all.
            if fragment.is_triangle(group) && first.cmplt(last).bitmask().count_ones() > 1 {
                voxelizer.polygon(&fragment.corners(&mut reader).map(in_cells), 2, UVec3::ZERO);
            } else {
                voxelizer.block(first, last);
            }
        }
        entries
    };
    parallel::map_each(fragments.chunks(FRAGMENTS_PER_TASK), list).concat()
}

/// Lists the cells of one primitive. Coordinates are in cells.
struct Voxelizer<'a> {
    grid: &'a Grid,
    primitive: u32,
    margin: f64,
    entries: &'a mut Vec<Keyed>,
}

impl Voxelizer<'_> {
    /// The first and last cells of the box around some points.
    fn range(&self, points: &[DVec3]) -> [UVec3; 2] {
        let DAabb { min, max } = DAabb::around(points.iter().copied());
        [min - self.margin, max + self.margin].map(|corner| corner.as_uvec3().min(self.grid.last))
    }

    fn block(&mut self, first: UVec3, last: UVec3) {
        for z in first.z..last.z + 1 {
            for y in first.y..last.y + 1 {
                let place = |x| self.grid.cells.layout().place(UVec3::new(x, y, z)) as u32;
                self.entries.extend((first.x..last.x + 1).map(|x| Keyed { key: place(x), value: self.primitive }));
            }
        }
    }

    /// Cuts a polygon into layers along z, and those into rows along y, each of which touches all the cells of its
    /// box. That is exact, and takes time only for the rows that are touched, however large the polygon's box.
    /// `cell` has the coordinates that are fixed already.
    fn polygon(&mut self, corners: &[DVec3], axis: usize, mut cell: UVec3) {
        let [first, last] = self.range(corners);
        if axis == 0 {
            return self.block(cell.with_x(first.x), cell.with_x(last.x));
        }
        for layer in first[axis]..last[axis] + 1 {
            cell[axis] = layer;
            let floor = f64::from(layer) - self.margin;
            let ceiling = f64::from(layer + 1) + self.margin;
            let above;
            let below;
            let mut part = corners;
            if layer > first[axis] {
                above = axis_plane(axis, floor).clip(part, 0.0);
                part = &above;
            }
            if layer < last[axis] {
                below = axis_plane(axis, ceiling).flipped().clip(part, 0.0);
                part = &below;
            }
            if !part.is_empty() {
                self.polygon(part, axis - 1, cell);
            }
        }
    }
}
