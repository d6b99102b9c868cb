//! Groups lamps into a hierarchy, from the top down. It sees only their bounds.

use super::bounds::LightBounds;
use crate::math::lanes::LANES;
use crate::math::{Aabb, parallel};

const BINS: usize = 16;
/// A part with more leaves than this is worth a task of its own.
const PARALLEL_LEAVES: usize = 256;

/// An emitter or an instance.
pub(super) struct LightLeaf {
    pub bounds: LightBounds,
    pub index: u32,
}

pub(super) struct LightCluster {
    pub bounds: LightBounds,
    pub content: ClusterContent,
}

pub(super) enum ClusterContent {
    Leaf(u32),
    Children(Vec<LightCluster>),
}

/// Up to sixteen clusters over some leaves. Parts of `least_split` leaves or fewer are not split further to fill a node.
pub(super) fn cluster(leaves: &mut [LightLeaf], least_split: usize) -> Vec<LightCluster> {
    let parts = if leaves.len() <= LANES { leaves.chunks_mut(1).collect() } else { partition(leaves, least_split) };
    let cluster_of = |part: &mut [LightLeaf]| match part {
        [leaf] => LightCluster { bounds: leaf.bounds, content: ClusterContent::Leaf(leaf.index) },
        _ => LightCluster {
            bounds: LightBounds::union(part.iter().map(|leaf| &leaf.bounds)),
            content: ClusterContent::Children(cluster(part, least_split)),
        },
    };
    if parts.iter().any(|part| part.len() > PARALLEL_LEAVES) {
        parallel::map_each(parts, cluster_of)
    } else {
        parts.into_iter().map(cluster_of).collect()
    }
}

struct CostedLeaves<'a> {
    leaves: &'a mut [LightLeaf],
    cost: f32,
}

/// Splits the leaves into up to sixteen parts, always the one that a point could misjudge most.
fn partition(leaves: &mut [LightLeaf], least_split: usize) -> Vec<&mut [LightLeaf]> {
    let mut parts = vec![CostedLeaves { leaves, cost: 0.0 }];
    while parts.len() < LANES {
        let large = (0..parts.len()).filter(|&part| parts[part].leaves.len() > least_split);
        let Some(worst) = large.max_by(|&a, &b| parts[a].cost.total_cmp(&parts[b].cost)) else { break };
        let halves = split(parts.remove(worst).leaves);
        parts.splice(worst..worst, halves);
    }
    parts.into_iter().map(|part| part.leaves).collect()
}

/// Reorders leaves about the plane that leaves the least cost, or halves them if all lie in one place.
fn split(leaves: &mut [LightLeaf]) -> [CostedLeaves<'_>; 2] {
    let centers = Aabb::around(leaves.iter().map(|leaf| leaf.bounds.aabb.center()));
    let scale = BINS as f32 / centers.size();
    let bin_of = |leaf: &LightLeaf, axis: usize| {
        let place = (leaf.bounds.aabb.center() - centers.min) * scale;
        (place[axis] as usize).min(BINS - 1)
    };
    let mut bins = [[LightBin::EMPTY; BINS]; 3];
    for leaf in leaves.iter() {
        for (axis, row) in bins.iter_mut().enumerate() {
            let bin = &mut row[bin_of(leaf, axis)];
            *bin = bin.join(&LightBin { aabb: leaf.bounds.aabb, power: leaf.bounds.power, count: 1 });
        }
    }

    let mut low_count = leaves.len() / 2;
    let mut costs = [leaves.len() as f32 * f32::MIN_POSITIVE; 2];
    if let Some(plane) = cheapest_plane(&bins) {
        costs = plane.costs;
        low_count = 0;
        for index in 0..leaves.len() {
            if bin_of(&leaves[index], plane.axis) < plane.first_high_bin {
                leaves.swap(index, low_count);
                low_count += 1;
            }
        }
    }
    let (low, high) = leaves.split_at_mut(low_count);
    [CostedLeaves { leaves: low, cost: costs[0] }, CostedLeaves { leaves: high, cost: costs[1] }]
}

#[derive(Clone, Copy)]
struct LightBin {
    aabb: Aabb,
    power: f32,
    count: usize,
}

impl LightBin {
    const EMPTY: Self = Self { aabb: Aabb::EMPTY, power: 0.0, count: 0 };

    fn join(&self, other: &Self) -> Self {
        Self { aabb: self.aabb.join(other.aabb), power: self.power + other.power, count: self.count + other.count }
    }

    /// Power times squared size.
    fn cost(&self) -> f32 {
        self.power * self.aabb.size().length_squared()
    }
}

struct BinPlane {
    axis: usize,
    first_high_bin: usize,
    /// Of the low side and the high.
    costs: [f32; 2],
}

fn cheapest_plane(bins: &[[LightBin; BINS]; 3]) -> Option<BinPlane> {
    let mut best: Option<BinPlane> = None;
    for (axis, row) in bins.iter().enumerate() {
        let mut from_bin_up = [LightBin::EMPTY; BINS + 1];
        for bin in (1..BINS).rev() {
            from_bin_up[bin] = from_bin_up[bin + 1].join(&row[bin]);
        }
        let mut low = LightBin::EMPTY;
        for first_high_bin in 1..BINS {
            low = low.join(&row[first_high_bin - 1]);
            let high = from_bin_up[first_high_bin];
            let costs = [low.cost(), high.cost()];
            let is_cheaper = best.as_ref().is_none_or(|best| costs[0] + costs[1] < best.costs[0] + best.costs[1]);
            if low.count > 0 && high.count > 0 && is_cheaper {
                best = Some(BinPlane { axis, first_high_bin, costs });
            }
        }
    }
    best
}
