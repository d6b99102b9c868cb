//! The axis-aligned plane with the least expected cost, by the surface area heuristic.
//!
//! Sixteen planes are weighed at once, against each fragment in turn. A small region tries every side of every
//! fragment's box; a large one a fixed number of planes, on a sample. So a level of the tree takes linear time, with no
//! sorting.

use super::cost::{SideWeights, cheapest, leaf_cost};
use super::region::CellRegion;
use super::split_plane::SplitPlane;
use crate::accel::Group;
use crate::math::Aabb;
use crate::math::lanes::{Floats, LANES, only};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

/// Cutting off empty space pays more than it seems to at once, as all later splits gain by it.
const EMPTY_BONUS: f32 = 0.85;
/// Regions with up to this many fragments try all their planes.
const EXHAUSTIVE: usize = 24;
const SAMPLE: usize = 1024;

/// The best plane, if it is better than none.
#[simd]
pub(super) fn choose<S: Simd>(simd: S, group: &Group, region: &CellRegion, step_cost: f32) -> Option<SplitPlane> {
    let cell = cell_bounds(region);
    // Scaled to about 1, so that areas neither overflow nor vanish. Rays are thick, so cells seem padded.
    let unit = 1.0 / (cell.size().max_element() + 2.0 * region.padding).max(1e-30);
    let size = (cell.size() + 2.0 * region.padding) * unit;
    let padding = 2.0 * region.padding * unit;
    let area = size.x * size.y + size.y * size.z + size.z * size.x;
    let as_leaf = leaf_cost(Floats::splat(simd, region.weight))[0];

    let mut best = None;
    let mut least_cost = area * (as_leaf - step_cost);
    for axis in 0..3 {
        let width = size[(axis + 1) % 3];
        let height = size[(axis + 2) % 3];
        let start = cell.min[axis];
        let end = cell.max[axis];
        let (positions, count) = candidates(region, axis);
        for positions in positions[..count.next_multiple_of(LANES)].as_chunks::<LANES>().0 {
            let position = Floats::load_array_ref(simd, positions).max(start).min(end);
            let low_length = (position - start) * unit;
            let high_length = (end - position) * unit;
            let low_area = (low_length + padding) * (width + height) + width * height;
            let high_area = (high_length + padding) * (width + height) + width * height;
            let weights = weigh(group, region, axis, position);
            for planar_go_high in [false, true] {
                let [low, high] = weights.sides(planar_go_high);
                let empty_length = only(low.simd_eq(0.0), low_length) + only(high.simd_eq(0.0), high_length);
                let bonus = (1.0 - empty_length * (1.0 / size[axis])).max(EMPTY_BONUS);
                let costs = (low_area * leaf_cost(low) + high_area * leaf_cost(high)) * bonus;
                if let Some((lane, cost)) = cheapest(costs, least_cost) {
                    best = Some(SplitPlane::across(axis, position[lane], planar_go_high));
                    least_cost = cost;
                }
            }
        }
    }
    best
}

/// A region's box, less what oblique planes have cut off.
#[inline(always)]
fn cell_bounds(region: &CellRegion) -> Aabb {
    let Some(polytope) = &region.polytope else { return region.bounds };
    let of_polytope = Aabb { min: polytope.bounds.min.as_vec3a(), max: polytope.bounds.max.as_vec3a() };
    region.bounds.overlap(of_polytope.join(region.tight))
}

/// Positions to try and how many they are. The rest repeat one of them.
#[inline(always)]
fn candidates(region: &CellRegion, axis: usize) -> ([f32; 2 * EXHAUSTIVE], usize) {
    let start = region.tight.min[axis];
    let end = region.tight.max[axis];
    let is_large = region.fragments.len() > EXHAUSTIVE;
    let mut positions = [end; 2 * EXHAUSTIVE];
    let mut count = 0;
    for fragment in region.sample(if is_large { LANES } else { EXHAUSTIVE }) {
        positions[count] = fragment.min[axis];
        positions[count + 1] = fragment.max[axis];
        count += 2;
    }
    if is_large {
        for step in 0..LANES - 1 {
            positions[2 * LANES + step] = start + (end - start) * (step as f32 / (LANES - 1) as f32);
        }
        count = 3 * LANES;
    }
    (positions, count)
}

#[inline(always)]
fn weigh<S: Simd>(group: &Group, region: &CellRegion, axis: usize, position: Floats<S>) -> SideWeights<S> {
    let sample = region.sample(SAMPLE);
    let share = region.fragments.len() as f32 / sample.len() as f32;
    let mut weights = SideWeights::new(position.simd);
    for fragment in sample {
        let is_low = position.simd_gt(fragment.min[axis]);
        let is_high = position.simd_lt(fragment.max[axis]);
        weights.add(is_low, is_high, share * fragment.weight(group));
    }
    // A side that the sample misses is not empty for that.
    let one = Floats::splat(position.simd, 1.0);
    weights.low = weights.low.max(only(position.simd_gt(region.tight.min[axis]), one));
    weights.high = weights.high.max(only(position.simd_lt(region.tight.max[axis]), one));
    weights
}
