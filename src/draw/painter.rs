//! The order in which faces are painted.

use super::facets::Fragment;
use super::occlusion::{GRAIN, Occluders, Visibility};
use crate::math::{Polygon, parallel};

/// A facet or a fragment of one.
#[derive(Clone, Copy)]
pub(super) struct PaintedPolygon<'a> {
    pub corners: &'a Polygon,
    pub facet: usize,
}

struct DepthKey {
    depth: f64,
    index: usize,
}

/// The fragments that are partly hidden, back to front as they are given, and then all that nothing hides.
///
/// Many fragments are wholly hidden or wholly visible. Left in place, hidden ones would show faintly along the cuts.
pub(super) fn order<'a>(
    fragments: &'a [Fragment],
    visible_facets: &[usize],
    occluders: &'a Occluders,
) -> Vec<PaintedPolygon<'a>> {
    let visibilities =
        parallel::map_slice(fragments, GRAIN, |fragment| occluders.visibility_of(&fragment.corners, fragment.facet));
    let mut painted = Vec::new();
    let mut visible = Vec::new();
    for (fragment, visibility) in fragments.iter().zip(visibilities) {
        let polygon = PaintedPolygon { corners: &fragment.corners, facet: fragment.facet };
        match visibility {
            Visibility::Visible => visible.push(polygon),
            Visibility::PartlyHidden => painted.push(polygon),
            Visibility::Hidden => {}
        }
    }
    for &facet in visible_facets {
        visible.push(PaintedPolygon { corners: &occluders.facets[facet].corners, facet });
    }
    // These do not overlap, but their hairline-closing borders do, and the nearer one's should show.
    painted.extend(far_to_near(&visible).iter().map(|key| visible[key.index]));
    painted
}

/// Polygons of equal depth keep their order.
fn far_to_near(polygons: &[PaintedPolygon]) -> Vec<DepthKey> {
    let mut keys = Vec::with_capacity(polygons.len());
    for (index, polygon) in polygons.iter().enumerate() {
        keys.push(DepthKey { depth: polygon.corners[0].z, index });
    }
    keys.sort_unstable_by(|a, b| b.depth.total_cmp(&a.depth).then(a.index.cmp(&b.index)));
    keys
}
