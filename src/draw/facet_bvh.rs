//! A bounding volume hierarchy in picture space, for finding the facets that may lie in front of something.

use super::facets::{Facet, bounds};
use super::oriented_rect::OrientedRect;
use crate::math::{DAabb, parallel};
use glam::DVec3;
use smallvec::SmallVec;

/// Subtrees of fewer facets are built on one thread.
const PARALLEL: usize = 1 << 12;

/// Each node splits its facets at the median, so the tree's shape follows from their count and needs no links.
pub(super) struct FacetBvh {
    /// In depth-first order.
    nodes: Vec<FacetBounds>,
    /// The facet of each leaf.
    leaves: Vec<u32>,
}

/// Two volumes around the same facets.
#[derive(Clone, Copy)]
struct FacetBounds {
    aabb: DAabb,
    rect: OrientedRect,
}

/// A facet while the tree is built.
#[derive(Clone, Copy)]
struct FacetRef {
    aabb: DAabb,
    facet: u32,
}

/// A node, and the range of leaves below it.
#[derive(Clone, Copy)]
struct NodeSpan {
    node: u32,
    first_leaf: u32,
    leaf_count: u32,
}

/// A traversal that tends to meet nearer facets first. What it looks for may shrink on the way.
pub(super) struct FacetQuery<'a> {
    bvh: &'a FacetBvh,
    points: &'a [DVec3],
    stack: SmallVec<NodeSpan, 32>,
}

impl FacetBvh {
    pub fn new(facets: &[Facet]) -> Self {
        if facets.is_empty() {
            return Self { nodes: Vec::new(), leaves: Vec::new() };
        }
        let mut refs = Vec::with_capacity(facets.len());
        for (index, facet) in facets.iter().enumerate() {
            refs.push(FacetRef { aabb: bounds(&facet.corners), facet: index as u32 });
        }
        let unset = FacetBounds { aabb: DAabb::EMPTY, rect: OrientedRect::default() };
        let mut nodes = vec![unset; 2 * facets.len() - 1];
        build(facets, &mut refs, &mut nodes);
        Self { nodes, leaves: refs.iter().map(|leaf| leaf.facet).collect() }
    }

    /// Looks among the facets that may overlap the convex hull of some points.
    pub fn query<'a>(&'a self, points: &'a [DVec3]) -> FacetQuery<'a> {
        let mut stack = SmallVec::new();
        if !self.leaves.is_empty() {
            stack.push(NodeSpan { node: 0, first_leaf: 0, leaf_count: self.leaves.len() as u32 });
        }
        FacetQuery { bvh: self, points, stack }
    }
}

/// Fills in the nodes of a subtree, and puts its facets in the order of their leaves.
fn build(facets: &[Facet], refs: &mut [FacetRef], nodes: &mut [FacetBounds]) {
    if let [FacetRef { aabb, facet }] = *refs {
        nodes[0] = FacetBounds { aabb, rect: OrientedRect::of(&facets[facet as usize].corners) };
        return;
    }
    let half = refs.len() / 2;
    let axis = DAabb::around(refs.iter().map(|leaf| leaf.aabb.center())).size().max_position();
    let key = |leaf: &FacetRef| leaf.aabb.min[axis] + leaf.aabb.max[axis];
    refs.select_nth_unstable_by(half, |a, b| key(a).total_cmp(&key(b)));

    let (low_refs, high_refs) = refs.split_at_mut(half);
    let (low_nodes, high_nodes) = nodes[1..].split_at_mut(2 * half - 1);
    if half < PARALLEL {
        build(facets, low_refs, low_nodes);
        build(facets, high_refs, high_nodes);
    } else {
        parallel::join(|| build(facets, low_refs, low_nodes), || build(facets, high_refs, high_nodes));
    }
    let low = low_nodes[0];
    let high = high_nodes[0];
    nodes[0] = FacetBounds { aabb: low.aabb.join(high.aabb), rect: low.rect.join(high.rect) };
}

impl NodeSpan {
    #[inline]
    fn children(self) -> [Self; 2] {
        let Self { node, first_leaf, leaf_count } = self;
        let half = leaf_count / 2;
        let low = Self { node: node + 1, first_leaf, leaf_count: half };
        let high = Self { node: node + 2 * half, first_leaf: first_leaf + half, leaf_count: leaf_count - half };
        [low, high]
    }
}

impl FacetQuery<'_> {
    /// The next facet whose box, and every box around it, `is_wanted`.
    #[inline]
    pub fn next(&mut self, is_wanted: impl Fn(&DAabb) -> bool) -> Option<usize> {
        let bounds_of = |span: NodeSpan| &self.bvh.nodes[span.node as usize];
        while let Some(span) = self.stack.pop() {
            let bounds = bounds_of(span);
            if !is_wanted(&bounds.aabb) || !bounds.rect.may_touch(self.points) {
                continue;
            }
            if span.leaf_count == 1 {
                return Some(self.bvh.leaves[span.first_leaf as usize] as usize);
            }
            let [low, high] = span.children();
            let is_low_nearer = bounds_of(low).aabb.min.z <= bounds_of(high).aabb.min.z;
            let near = if is_low_nearer { low } else { high };
            let far = if is_low_nearer { high } else { low };
            self.stack.push(far);
            self.stack.push(near);
        }
        None
    }
}
