//! Planes of any direction (after Ize, Wald and Parker 2008).
//!
//! The candidates are the planes of a few triangles, and the planes that stand upright on their edges. Sixteen are
//! weighed at once; the last of them is the best axis-aligned plane, so that all are measured alike.

use super::cost::{SideWeights, cheapest, leaf_cost};
use super::kd;
use super::polytope::Polytope;
use super::region::CellRegion;
use super::split_plane::SplitPlane;
use crate::accel::cells::input::BuildInput;
use crate::accel::{Group, PlaneStrategy};
use crate::math::lanes::{Floats, LANES, Mask, only};
use crate::math::{Plane, Polygon, area_vector};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DVec3, Vec3};

/// The fragments that the candidates are weighed on.
const SAMPLE: usize = 48;
/// An oblique plane must seem this much better: its node is larger and slower, and a sample flatters the best of many.
const OBLIQUE_PENALTY: f32 = 1.1;
/// The strategies that know no costs leave at least this share of the fragments on each side, to keep the tree shallow.
const LEAST_SHARE: f32 = 0.1;
const AXIAL_LANE: usize = LANES - 1;

/// The plane that the strategy picks, if any is worth splitting by.
#[simd]
pub(super) fn choose<S: Simd>(
    simd: S,
    input: &BuildInput,
    region: &CellRegion,
    polytope: &Polytope,
    step_cost: f32,
) -> Option<SplitPlane> {
    let strategy = input.options.planes;
    let axial = kd::choose(simd, input.group, region, step_cost);
    // Not random, so that a scene always gets the same tree.
    let seed = xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&[region.fragments[0].primitive, region.depth]));
    let mut candidates = candidates(input.group, region, seed);
    candidates[AXIAL_LANE] = if strategy == PlaneStrategy::Sah { axial } else { None };
    let planes = PlaneLanes::new(simd, &candidates, polytope.bounds.center());
    let weights = planes.weigh(input.group, region);

    let [low, high] = weights.sides(false);
    let scores = match strategy {
        PlaneStrategy::Random => Floats::from_fn(simd, |lane| ((lane as u64 + (seed >> 60)) % LANES as u64) as f32),
        PlaneStrategy::LeastCut => low + high,
        PlaneStrategy::Balanced => low.max(high),
        PlaneStrategy::Sah | PlaneStrategy::AxisAligned => {
            return match best_by_area(&planes, &weights, region, polytope, step_cost) {
                Some((lane, planar_go_high)) => candidates[lane].map(|plane| SplitPlane { planar_go_high, ..plane }),
                None => axial,
            };
        }
    };
    let parts_enough = planes.is_used & low.max(high).simd_le(region.weight * (1.0 - LEAST_SHARE));
    match cheapest(parts_enough.select(scores, Floats::splat(simd, f32::INFINITY)), f32::INFINITY) {
        Some((lane, _)) => candidates[lane],
        None => axial,
    }
}

/// The planes of four triangles and of their edges.
fn candidates(group: &Group, region: &CellRegion, seed: u64) -> [Option<SplitPlane>; LANES] {
    let count = region.fragments.len();
    let first = seed as u32 as usize;
    let stride = (count / 4).max(1);
    let mut reader = group.reader();
    let mut planes = [None; LANES];
    for (index, planes) in planes.as_chunks_mut::<4>().0.iter_mut().enumerate().take(count) {
        let fragment = &region.fragments[(first + index * stride) % count];
        if fragment.is_triangle(group) {
            let [a, b, c] = fragment.corners(&mut reader);
            let normal = (b - a).cross(c - a);
            *planes = [
                plane_through(a, normal),
                plane_through(a, normal.cross(b - a)),
                plane_through(b, normal.cross(c - b)),
                plane_through(c, normal.cross(a - c)),
            ];
        }
    }
    planes
}

fn plane_through(point: DVec3, normal: DVec3) -> Option<SplitPlane> {
    // Facing up, so that a plane across an axis is known as one.
    let normal = (normal.try_normalize()? * normal.element_sum().signum()).as_vec3();
    let offset = Plane::through(point, normal.as_dvec3()).offset as f32;
    Some(SplitPlane { normal, offset, planar_go_high: false })
}

/// The lane of a candidate that beats both the axis-aligned plane and a leaf, and whether planar fragments go high.
#[inline(always)]
fn best_by_area<S: Simd>(
    planes: &PlaneLanes<S>,
    weights: &SideWeights<S>,
    region: &CellRegion,
    polytope: &Polytope,
    step_cost: f32,
) -> Option<(usize, bool)> {
    let shares = planes.shares_of_area(polytope, region.padding);
    let with_planar_low = planes.split_costs(shares, weights.sides(false));
    let with_planar_high = planes.split_costs(shares, weights.sides(true));
    let costs = with_planar_low.min(with_planar_high);
    let as_leaf = leaf_cost(Floats::splat(costs.simd, region.weight))[0] - step_cost;
    let (lane, _) = cheapest(costs * OBLIQUE_PENALTY, as_leaf.min(costs[AXIAL_LANE]))?;
    Some((lane, with_planar_high[lane] < with_planar_low[lane]))
}

/// Sixteen planes, as seen from a point near them.
struct PlaneLanes<S: Simd> {
    center: DVec3,
    normal: [Floats<S>; 3],
    offset: Floats<S>,
    is_used: Mask<S>,
}

impl<S: Simd> PlaneLanes<S> {
    #[inline(always)]
    fn new(simd: S, candidates: &[Option<SplitPlane>; LANES], center: DVec3) -> Self {
        let mut normals = [[0.0; LANES]; 3];
        let mut offsets = [0.0; LANES];
        let mut used = 0;
        for (lane, candidate) in candidates.iter().enumerate() {
            let Some(candidate) = candidate else { continue };
            for (row, component) in normals.iter_mut().zip(candidate.normal.to_array()) {
                row[lane] = component;
            }
            offsets[lane] = -candidate.plane().distance(center) as f32;
            used |= 1 << lane;
        }
        let [x, y, z] = normals;
        Self {
            center,
            normal: [Floats::load_array(simd, x), Floats::load_array(simd, y), Floats::load_array(simd, z)],
            offset: Floats::load_array(simd, offsets),
            is_used: Mask::from_bitmask(simd, used),
        }
    }

    #[inline(always)]
    fn distance(&self, point: DVec3) -> Floats<S> {
        let Vec3 { x, y, z } = (point - self.center).as_vec3();
        self.normal[0] * x + self.normal[1] * y + self.normal[2] * z - self.offset
    }

    #[inline(always)]
    fn weigh(&self, group: &Group, region: &CellRegion) -> SideWeights<S> {
        let simd = self.offset.simd;
        let sample = region.sample(SAMPLE);
        let share = region.weight / sample.clone().map(|fragment| fragment.weight(group)).sum::<f32>();
        let mut reader = group.reader();
        let mut weights = SideWeights::new(simd);
        for fragment in sample {
            let corners = if fragment.is_triangle(group) {
                region.polygon(fragment, &mut reader)
            } else {
                Polygon::from(&fragment.box_corners())
            };
            let mut lowest = Floats::splat(simd, f32::MAX);
            let mut highest = Floats::splat(simd, f32::MIN);
            for &corner in &corners {
                let distance = self.distance(corner);
                lowest = lowest.min(distance);
                highest = highest.max(distance);
            }
            let is_low = lowest.simd_lt(-fragment.padding);
            let is_high = highest.simd_gt(fragment.padding);
            weights.add(is_low, is_high, share * fragment.weight(group));
        }
        weights
    }

    /// From the low and high sides' shares of the area, and their weights. It is infinite in unused lanes.
    #[inline(always)]
    fn split_costs(&self, [low_share, high_share]: [Floats<S>; 2], [low, high]: [Floats<S>; 2]) -> Floats<S> {
        let costs = low_share * leaf_cost(low) + high_share * leaf_cost(high);
        self.is_used.select(costs, Floats::splat(costs.simd, f32::INFINITY))
    }

    /// The surfaces of the two halves of a polytope, as shares of its own.
    #[inline(always)]
    fn shares_of_area(&self, polytope: &Polytope, padding: f32) -> [Floats<S>; 2] {
        let zero = Floats::splat(self.offset.simd, 0.0);
        let unit = 1.0 / polytope.bounds.size().length_squared();
        let mut whole = 0.0;
        let mut low = zero;
        let mut opening = [zero; 3];
        for face in polytope.faces().iter().filter(|face| face.corners.len() >= 3) {
            // A fan of triangles.
            let apex = face.corners[0];
            let to_apex = self.distance(apex);
            let mut to_previous = self.distance(face.corners[1]);
            let mut below = zero;
            for pair in face.corners[1..].windows(2) {
                let to_next = self.distance(pair[1]);
                let area = (area_vector(&[apex, pair[0], pair[1]]).dot(face.plane.normal).abs() * unit) as f32;
                whole += area;
                below += share_below([to_apex, to_previous, to_next]) * area;
                to_previous = to_next;
            }
            low += below;
            for (axis, opening) in opening.iter_mut().enumerate() {
                *opening += below * face.plane.normal[axis] as f32;
            }
        }
        // The normals of a closed surface, each times its area, sum to zero. That gives the area of the new face.
        let cap = (opening[0] * opening[0] + opening[1] * opening[1] + opening[2] * opening[2]).sqrt();
        let cap = cap + (f64::from(padding) * 4.0 * unit.sqrt()) as f32;
        [(low + cap) * (1.0 / whole), (whole - low + cap) * (1.0 / whole)]
    }
}

/// How much of a triangle lies below a plane, from the distances of its corners.
#[inline(always)]
fn share_below<S: Simd>([a, b, c]: [Floats<S>; 3]) -> Floats<S> {
    let lowest = a.min(b).min(c);
    let highest = a.max(b).max(c);
    let middle = a.min(b).max(a.max(b).min(c));
    // The corner that is alone on its side is the tip of a smaller triangle.
    let is_mostly_above = middle.simd_ge(0.0);
    let tip = is_mostly_above.select(lowest, highest);
    let opposite = is_mostly_above.select(highest, lowest);
    let is_crossed = lowest.simd_lt(0.0) & highest.simd_ge(0.0);
    let share = only(is_crossed, tip / (tip - middle) * (tip / (tip - opposite)));
    is_mostly_above.select(share, 1.0 - share)
}
