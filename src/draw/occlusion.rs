//! Hidden-surface removal. A facet hides all that lies within the planes of its edges and behind its own.

use super::facet_bvh::FacetBvh;
use super::facets::{Facet, bounds, edge_planes};
use super::tolerance::TOLERANCE;
use crate::math::{DAabb, Plane, Polygon, Side, parallel};
use smallvec::SmallVec;

/// The fewest polygons or segments that are worth a task. One alone may have thousands of occluders.
pub(super) const GRAIN: usize = 8;
/// A facet that takes more tests or falls into more pieces than this is left for the BSP tree to sort.
const MOST_TESTS: usize = 400;
const MOST_PIECES: usize = 24;

/// How much of a polygon is seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Visibility {
    Visible,
    /// Or too hard to tell.
    PartlyHidden,
    Hidden,
}

/// All facets, as things that may hide others.
pub(super) struct Occluders {
    pub facets: Vec<Facet>,
    pub bvh: FacetBvh,
}

impl Occluders {
    pub fn new(facets: Vec<Facet>) -> Self {
        Self { bvh: FacetBvh::new(&facets), facets }
    }

    pub fn visibility_of_facets(&self) -> Vec<Visibility> {
        parallel::map(self.facets.len(), GRAIN, |facet| self.visibility_of(&self.facets[facet].corners, facet))
    }

    /// Subtracts what the others hide from a facet or a fragment of it, and sees what is left.
    pub fn visibility_of(&self, corners: &Polygon, facet: usize) -> Visibility {
        let mut pieces = vec![corners.clone()];
        let mut pieces_bounds = bounds(corners);
        let mut visibility = Visibility::Visible;
        let mut query = self.bvh.query(corners);
        for _ in 0..MOST_TESTS {
            let Some(occluder) = query.next(|aabb| may_hide(aabb, &pieces_bounds)) else { return visibility };
            if occluder == facet {
                continue;
            }
            // Of two faces in one plane the earlier one shows, as it does for a ray.
            let volume = OcclusionVolume::of(&self.facets[occluder], occluder < facet);
            if !volume.subtract_from(&mut pieces) {
                continue;
            }
            if pieces.is_empty() {
                return Visibility::Hidden;
            }
            if pieces.len() >= MOST_PIECES {
                break;
            }
            pieces_bounds = DAabb::around(pieces.iter().flatten().copied());
            visibility = Visibility::PartlyHidden;
        }
        Visibility::PartlyHidden
    }
}

/// Whether something in one box may lie in front of something in another.
#[inline]
pub(super) fn may_hide(occluder: &DAabb, occludee: &DAabb) -> bool {
    occluder.min.cmple(occludee.max + TOLERANCE).all()
        && occluder.max.truncate().cmpge(occludee.min.truncate() - TOLERANCE).all()
}

/// The space that a facet hides, which is in front of all of these planes.
struct OcclusionVolume {
    edge_planes: SmallVec<Plane, 4>,
    facet_plane: Plane,
    hides_coplanar: bool,
}

impl OcclusionVolume {
    #[inline]
    fn of(facet: &Facet, hides_coplanar: bool) -> Self {
        Self { edge_planes: edge_planes(&facet.corners).collect(), facet_plane: facet.plane, hides_coplanar }
    }

    /// Returns whether any piece has lost something.
    fn subtract_from(&self, pieces: &mut Vec<Polygon>) -> bool {
        let mut has_cut = false;
        for index in (0..pieces.len()).rev() {
            if let Some(outside) = self.parts_outside(&pieces[index]) {
                pieces.swap_remove(index);
                pieces.extend(outside);
                has_cut = true;
            }
        }
        has_cut
    }

    /// The parts of a polygon that are not hidden, or `None` if that is all of it.
    fn parts_outside(&self, polygon: &Polygon) -> Option<SmallVec<Polygon, 4>> {
        if self.is_separated_from(polygon) {
            return None;
        }
        let mut inside = polygon.clone();
        let mut outside = SmallVec::new();
        for (index, plane) in self.edge_planes.iter().chain([&self.facet_plane]).enumerate() {
            let is_facet_plane = index == self.edge_planes.len();
            match plane.side(&inside, TOLERANCE) {
                Side::Front => {}
                Side::On if is_facet_plane && self.hides_coplanar => {}
                Side::On | Side::Back => return None,
                Side::Both => {
                    let [front, back] = plane.split(&inside, TOLERANCE);
                    inside = front;
                    outside.push(back);
                }
            }
        }
        Some(outside)
    }

    /// Whether one plane alone shows that a polygon is outside, which is found without cutting it.
    #[inline]
    fn is_separated_from(&self, polygon: &Polygon) -> bool {
        let is_beside = |plane: &Plane| matches!(plane.side(polygon, TOLERANCE), Side::Back | Side::On);
        self.edge_planes.iter().any(is_beside) || self.facet_plane.side(polygon, TOLERANCE) == Side::Back
    }
}
