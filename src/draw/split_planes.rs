//! Picking the planes of the BSP tree.
//!
//! Only an *autopartition*, by the facets' own planes, finishes a tree. But on a convex surface each of those has all
//! other facets to one side, which takes quadratic time. So every strategy falls back on *free* planes, which hold no
//! facet and merely halve a crowd.

use super::facets::{Facet, Fragment, bounds, centroid, edge_planes};
use super::tolerance::TOLERANCE;
use crate::accel::PlaneStrategy;
use crate::math::{DAabb, Plane, Side};
use glam::DVec3;
use smallvec::SmallVec;

/// Planes are judged on at most this many fragments.
const SAMPLE: usize = 32;
/// The number of fragments whose own planes are tried.
const FACET_CANDIDATES: usize = 6;
/// The number of fragments whose edges' planes are tried.
const EDGE_CANDIDATES: usize = 3;
/// Sets of up to this many fragments are not worth a free plane.
const SMALL: usize = 12;
/// A plane is unbalanced if one side gets more than this share of the fragments.
const UNBALANCED: f64 = 0.85;

/// A plane that faces away from the eye, or passes through it.
#[derive(Clone, Copy)]
pub(super) struct PartitionPlane {
    pub plane: Plane,
    /// The facet that it is the plane of, unless it is free.
    facet: Option<usize>,
}

impl PartitionPlane {
    #[inline]
    pub fn side(&self, fragment: &Fragment) -> Side {
        // No rounding may take a facet out of its own plane, or the tree would never end.
        if self.facet == Some(fragment.facet) { Side::On } else { self.plane.side(&fragment.corners, TOLERANCE) }
    }
}

struct SampledFragment<'a> {
    fragment: &'a Fragment,
    bounds: DAabb,
}

/// The sampled fragments that reach into one side of a plane.
struct HalfSpaceLoad {
    count: usize,
    bounds: DAabb,
}

impl HalfSpaceLoad {
    const EMPTY: Self = Self { count: 0, bounds: DAabb::EMPTY };

    #[inline]
    fn add(&mut self, bounds: DAabb) {
        self.count += 1;
        self.bounds = self.bounds.join(bounds);
    }

    fn sah_cost(&self) -> f64 {
        if self.count == 0 { 0.0 } else { self.count as f64 * self.bounds.half_area() }
    }
}

/// What a plane does to the sample.
#[derive(Clone, Copy)]
struct ScoredPlane {
    partition: PartitionPlane,
    cost: f64,
    is_balanced: bool,
}

/// The cheaper of two, or the first.
fn cheaper(a: ScoredPlane, b: ScoredPlane) -> ScoredPlane {
    if b.cost < a.cost { b } else { a }
}

/// Judges planes by a strategy, on a sample of the fragments.
struct PlaneScorer<'a> {
    sample: SmallVec<SampledFragment<'a>, SAMPLE>,
    strategy: PlaneStrategy,
}

impl<'a> PlaneScorer<'a> {
    fn new(fragments: &'a [Fragment], strategy: PlaneStrategy) -> Self {
        let sampled = |fragment: &'a Fragment| SampledFragment { fragment, bounds: bounds(&fragment.corners) };
        Self { sample: spread(fragments, SAMPLE).map(sampled).collect(), strategy }
    }

    fn score(&self, partition: PartitionPlane) -> ScoredPlane {
        let mut front = HalfSpaceLoad::EMPTY;
        let mut back = HalfSpaceLoad::EMPTY;
        let mut cuts = 0;
        for &SampledFragment { fragment, bounds } in &self.sample {
            match partition.side(fragment) {
                Side::On => {}
                Side::Front => front.add(bounds),
                Side::Back => back.add(bounds),
                Side::Both => {
                    front.add(bounds);
                    back.add(bounds);
                    cuts += 1;
                }
            }
        }
        let fuller = front.count.max(back.count);
        let cost = match self.strategy {
            PlaneStrategy::Sah => front.sah_cost() + back.sah_cost(),
            PlaneStrategy::LeastCut => (cuts * (SAMPLE + 1) + fuller) as f64,
            PlaneStrategy::Balanced | PlaneStrategy::Random | PlaneStrategy::AxisAligned => (fuller + cuts) as f64,
        };
        let is_balanced = fuller as f64 <= UNBALANCED * self.sample.len() as f64;
        ScoredPlane { partition, cost, is_balanced }
    }

    fn score_free(&self, plane: Plane) -> ScoredPlane {
        self.score(PartitionPlane { plane, facet: None })
    }

    /// Across each axis, the plane that touches the median fragment.
    fn axis_planes(&self) -> [ScoredPlane; 3] {
        DVec3::AXES.map(|normal| self.score_free(self.median_plane(normal)))
    }

    fn median_plane(&self, normal: DVec3) -> Plane {
        struct Projected {
            center: f64,
            start: f64,
        }
        let project = |sampled: &SampledFragment| Projected {
            center: centroid(&sampled.fragment.corners).dot(normal),
            start: sampled.bounds.min.dot(normal),
        };
        let mut projected: SmallVec<_, SAMPLE> = self.sample.iter().map(project).collect();
        let (_, median, _) =
            projected.select_nth_unstable_by(self.sample.len() / 2, |a, b| a.center.total_cmp(&b.center));
        Plane { normal, offset: median.start }
    }
}

/// A plane that leaves fewer fragments on each side than there are now.
pub(super) fn choose(fragments: &[Fragment], facets: &[Facet], strategy: PlaneStrategy) -> PartitionPlane {
    let scorer = PlaneScorer::new(fragments, strategy);
    let own_plane = |&Fragment { facet, .. }: &Fragment| {
        scorer.score(PartitionPlane { plane: facets[facet].plane, facet: Some(facet) })
    };
    let at_random = own_plane(pick_at_random(fragments));
    let others = if strategy == PlaneStrategy::Random { 0 } else { FACET_CANDIDATES };
    let facet_planes: SmallVec<_, FACET_CANDIDATES> = spread(fragments, others).map(own_plane).collect();
    let best_facet_plane = facet_planes.iter().copied().fold(at_random, cheaper);
    if fragments.len() <= SMALL {
        return best_facet_plane.partition;
    }

    let preferred = match strategy {
        PlaneStrategy::AxisAligned => cheapest_balanced(scorer.axis_planes()),
        PlaneStrategy::Random => cheapest_balanced([at_random]),
        PlaneStrategy::Sah | PlaneStrategy::LeastCut | PlaneStrategy::Balanced => None,
    };
    if let Some(preferred) = preferred {
        return preferred.partition;
    }
    let through_edges = spread(fragments, EDGE_CANDIDATES).flat_map(|fragment| edge_planes(&fragment.corners));
    let free_planes = scorer.axis_planes().into_iter().chain(through_edges.map(|plane| scorer.score_free(plane)));
    let all_planes = facet_planes.into_iter().chain([at_random]).chain(free_planes);
    cheapest_balanced(all_planes).unwrap_or(best_facet_plane).partition
}

fn cheapest_balanced(planes: impl IntoIterator<Item = ScoredPlane>) -> Option<ScoredPlane> {
    planes.into_iter().filter(|plane| plane.is_balanced).reduce(cheaper)
}

/// At most `count` fragments, from all over the list.
fn spread(fragments: &[Fragment], count: usize) -> impl Iterator<Item = &Fragment> {
    let count = count.min(fragments.len());
    (0..count).map(move |index| &fragments[(2 * index + 1) * fragments.len() / (2 * count)])
}

/// It depends on the list alone, so that a drawing is the same each time.
fn pick_at_random(fragments: &[Fragment]) -> &Fragment {
    let seed = fragments[0].facet ^ (fragments.len() << 24);
    let hash = xxhash_rust::xxh3::xxh3_64(&(seed as u64).to_le_bytes()) as u32;
    &fragments[hash as usize % fragments.len()]
}
