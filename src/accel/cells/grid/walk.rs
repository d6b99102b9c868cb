//! A ray's way through a grid. Each step pushes the next few cells that hold anything, over an entry to go on from.

use super::layout::Grid;
use crate::accel::cells::reference::{self, CellRef, CellTag, EMPTY};
use crate::accel::cells::stack::CellStack;
use crate::accel::cells::thick_ray::{CELL_SLACK, RayInterval, THICKNESS, ThickRay};
use crate::accel::triangle::longest_axis;
use fearless_simd::{f32x4, i32x4, prelude::*};
use glam::{UVec3, Vec3A};

/// The cells of one step. Their loads overlap, and no branch depends on them.
const STRIDE: usize = 8;
/// Up to this many cells from its origin, the margin covers a ray's thickness, the nudge, and the walk's rounding.
const THIN_CELLS: f32 = 6000.0;
/// A walk goes on from the wall of a cell. This share of a side takes it to the cell behind.
const NUDGE: f32 = 1.0 / 256.0;

impl Grid {
    /// Takes one step from the reference to this grid that is on top of the stack, and returns the cells in it.
    #[inline(always)]
    pub fn walk<S: Simd>(&self, simd: S, ray: &ThickRay, reference: CellRef, stack: &mut CellStack) -> u32 {
        let entry = stack.pop();
        let interval = RayInterval { near: entry.near, far: ray.interval_in(&self.bounds).far };
        if reference::count(reference) > 0 {
            self.walk_thick(ray, reference, interval, Some(entry.far as u32), stack)
        } else if interval.far < THIN_CELLS * self.side * ray.inverse.abs().min_element() {
            self.walk_thin(simd, ray, reference, interval, stack)
        } else {
            self.walk_thick(ray, reference, interval, None, stack)
        }
    }

    /// The 3D DDA of Amanatides and Woo (1987).
    #[inline(always)]
    fn walk_thin<S: Simd>(
        &self,
        simd: S,
        ray: &ThickRay,
        grid: CellRef,
        interval: RayInterval,
        stack: &mut CellStack,
    ) -> u32 {
        let origin = lanes(simd, ray.origin - self.bounds.min);
        let inverse = lanes(simd, ray.inverse);
        let sign = f32x4::splat(simd, 1.0).copysign(inverse);
        let last = lanes(simd, self.last.as_vec3a());
        let start = (origin + lanes(simd, ray.direction) * interval.near) * (1.0 / self.side) + sign * NUDGE;
        let mut cell = start.max(0.0).min(last).to_int::<i32x4<S>>();
        let wall = cell.to_float::<f32x4<S>>() + sign.max(0.0);
        let mut crossings = (wall * self.side - origin) * inverse;
        let period = inverse.abs() * self.side;

        let step = sign.to_int::<i32x4<S>>();
        let last = last.to_int::<i32x4<S>>();
        let zero = i32x4::splat(simd, 0);
        // By cell, from place 1 on: what it holds, and where the ray leaves it.
        let mut contents = [EMPTY; STRIDE + 1];
        let mut walls = [interval.near; STRIDE + 1];
        for index in 1..=STRIDE {
            let inside = cell.max(zero).min(last).cast_unsigned();
            contents[index] = self.cells[UVec3::new(inside[0], inside[1], inside[2])];
            walls[index] = crossings.reduce_min();
            let is_crossed = crossings.simd_eq(walls[index]);
            cell += is_crossed.select(step, zero);
            crossings = is_crossed.select(crossings + period, crossings);
        }

        let end = (interval.far * CELL_SLACK).min(f32::MAX);
        stack.push_if(walls[STRIDE] <= end, grid, RayInterval { near: walls[STRIDE].max(interval.near), ..interval });
        let mut steps = 0;
        let mut behind = EMPTY;
        let mut far = end;
        for index in (1..=STRIDE).rev() {
            // Cells in a row often share a leaf, and those past the grid's end stand for its last. One visit does.
            let is_new = (contents[index] != EMPTY) & (contents[index] != contents[index - 1]);
            far = if contents[index] == behind { far } else { walls[index] };
            behind = contents[index];
            let interval = RayInterval { near: walls[index - 1], far };
            stack.push_if(is_new & (interval.near <= end), contents[index], interval);
            steps += u32::from(interval.near <= end);
        }
        steps
    }

    /// For a ray from so far away that rounding makes it thicker than the margin: pushes all the cells that it may
    /// touch in one layer across its longest axis. The entry to go on from holds the next layer as its far end.
    #[cold]
    fn walk_thick(
        &self,
        ray: &ThickRay,
        grid: CellRef,
        interval: RayInterval,
        layer: Option<u32>,
        stack: &mut CellStack,
    ) -> u32 {
        let axis = longest_axis(ray.direction);
        let origin = ray.origin - self.bounds.min;
        let is_rising = ray.inverse[axis] > 0.0;
        let [low, high] = self.cells_around(ray, interval);
        let first = if is_rising { low[axis] } else { high[axis] };
        let last = if is_rising { high[axis] } else { low[axis] };
        let layer = layer.unwrap_or(first);
        let distance_to = |wall: u32| (wall as f32 * self.side - origin[axis]) * ray.inverse[axis];
        let floor = distance_to(layer);
        let ceiling = distance_to(layer + 1);
        let inside =
            RayInterval { near: floor.min(ceiling).max(interval.near), far: floor.max(ceiling).min(interval.far) };

        let has_next = if is_rising { layer < last } else { layer > last };
        if has_next {
            let next = if is_rising { layer + 1 } else { layer - 1 };
            let resume = CellTag::Grid.counted_reference(reference::index(grid), 1);
            stack.push_if(true, resume, RayInterval { near: inside.far.max(interval.near), far: next as f32 });
        }
        let [mut low, mut high] = self.cells_around(ray, inside);
        low[axis] = layer;
        high[axis] = layer;
        let stretched = RayInterval { near: inside.near / CELL_SLACK, far: inside.far * CELL_SLACK };
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                for x in low.x..=high.x {
                    let contents = self.cells[UVec3::new(x, y, z)];
                    stack.push_if(contents != EMPTY, contents, stretched);
                }
            }
        }
        (high - low + 1).element_product()
    }

    /// The first and last cells of the box around a stretch of a thick ray.
    fn cells_around(&self, ray: &ThickRay, interval: RayInterval) -> [UVec3; 2] {
        let origin = ray.origin - self.bounds.min;
        let from = origin + ray.direction * interval.near;
        let to = origin + ray.direction * interval.far;
        let thickness = ray.direction.abs() * interval.far.max(interval.near) * (3.0 * THICKNESS);
        [from.min(to) - thickness, from.max(to) + thickness]
            .map(|corner| (corner / self.side).as_uvec3().min(self.last))
    }
}

/// With z twice, so that the fourth lane does nothing of its own.
#[inline(always)]
fn lanes<S: Simd>(simd: S, vector: Vec3A) -> f32x4<S> {
    f32x4::load_array(simd, glam::Vec3Swizzles::xyzz(vector).to_array())
}
