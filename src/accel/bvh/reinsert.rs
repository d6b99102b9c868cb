//! Improves the top of a binary tree by taking subtrees out and putting each where it adds the least area
//! (Bittner et al. 2013). Greedy splits go wrong mostly there, where large triangles lie among small ones, and
//! every ray pays for it.

use super::binary_node::BinaryNode;
use crate::math::Aabb;
use std::collections::BinaryHeap;

const NO_PARENT: usize = usize::MAX;
const PASSES: usize = 3;
/// A subtree moves only to where it costs less than this share of the best so far.
const WORTH_MOVING: f32 = 0.999;

/// An interior node of the top, or a subtree that hangs from it whole.
#[derive(Clone, Copy)]
pub(super) struct TopNode {
    /// Where it is stored in the binary tree.
    pub stored_at: usize,
    pub bounds: Aabb,
    pub children: Option<[usize; 2]>,
    parent: usize,
}

pub(super) struct TreeTop {
    pub nodes: Vec<TopNode>,
    pub root: usize,
}

/// A node that the search has yet to try as a sibling.
struct SiblingCandidate {
    node: usize,
    /// What the nodes above it would grow by.
    induced_cost: f32,
}

impl TreeTop {
    /// Up to `count` of a tree's largest interior nodes, and their children.
    pub fn new(tree: &[BinaryNode], count: usize) -> Self {
        let unopened =
            |stored_at: usize, parent| TopNode { stored_at, bounds: tree[stored_at].bounds(), children: None, parent };
        let mut nodes = vec![unopened(0, NO_PARENT)];
        let mut by_area = BinaryHeap::from([(0, 0)]);
        while nodes.len() < 2 * count
            && let Some((_, index)) = by_area.pop()
        {
            let stored_at = nodes[index].stored_at;
            let Some(interior) = tree[stored_at].interior() else { continue };
            nodes[index].children = Some([nodes.len(), nodes.len() + 1]);
            for child in interior.children(stored_at) {
                let child = unopened(child, index);
                by_area.push((child.bounds.half_area().to_bits(), nodes.len()));
                nodes.push(child);
            }
        }
        Self { nodes, root: 0 }
    }

    pub fn optimize(&mut self) {
        let mut stack = Vec::new();
        for _ in 0..PASSES {
            // The nodes are listed roughly from the largest down.
            for node in 0..self.nodes.len() {
                self.reinsert(node, &mut stack);
            }
        }
        // The binary tree stores its root first, whichever node has become the root.
        let first_place = self.nodes[0].stored_at;
        self.nodes[0].stored_at = self.nodes[self.root].stored_at;
        self.nodes[self.root].stored_at = first_place;
    }

    fn reinsert(&mut self, moved: usize, stack: &mut Vec<SiblingCandidate>) {
        let TopNode { parent, bounds, .. } = self.nodes[moved];
        let Some([first, second]) = self.children_of(parent) else { return };
        let old_sibling = first + second - moved;
        self.replace(parent, old_sibling);

        let sibling = self.best_sibling(bounds, old_sibling, stack);
        self.nodes[parent].children = Some([sibling, moved]);
        self.nodes[parent].bounds = self.nodes[sibling].bounds.join(bounds);
        self.replace(sibling, parent);
        self.nodes[sibling].parent = parent;
    }

    /// Where a box adds the least area. Branch and bound: what the nodes above grow by is paid anywhere below them.
    fn best_sibling(&self, bounds: Aabb, old_sibling: usize, stack: &mut Vec<SiblingCandidate>) -> usize {
        let mut best = old_sibling;
        let mut best_cost = self.insertion_cost(old_sibling, bounds);
        stack.push(SiblingCandidate { node: self.root, induced_cost: 0.0 });
        while let Some(candidate) = stack.pop() {
            let node = &self.nodes[candidate.node];
            let cost = candidate.induced_cost + node.bounds.join(bounds).half_area();
            if cost < best_cost * WORTH_MOVING {
                best = candidate.node;
                best_cost = cost;
            }
            let induced_cost = cost - node.bounds.half_area();
            if let Some(children) = node.children
                && induced_cost + bounds.half_area() < best_cost * WORTH_MOVING
            {
                stack.extend(children.map(|node| SiblingCandidate { node, induced_cost }));
            }
        }
        best
    }

    /// The area that a new parent of a box and a node adds to the tree.
    fn insertion_cost(&self, sibling: usize, bounds: Aabb) -> f32 {
        let to_root = std::iter::successors(Some(&self.nodes[sibling]), |node| self.nodes.get(node.parent));
        let growth = to_root.map(|node| node.bounds.join(bounds).half_area() - node.bounds.half_area());
        self.nodes[sibling].bounds.half_area() + growth.sum::<f32>()
    }

    /// `None` also for `NO_PARENT`.
    fn children_of(&self, node: usize) -> Option<[usize; 2]> {
        self.nodes.get(node)?.children
    }

    /// Hangs one node where another was.
    fn replace(&mut self, old: usize, new: usize) {
        let parent = self.nodes[old].parent;
        self.nodes[new].parent = parent;
        let Some(children) = self.children_of(parent) else {
            self.root = new;
            return;
        };
        self.nodes[parent].children = Some(children.map(|child| if child == old { new } else { child }));
        self.refit(parent);
    }

    /// Fits the boxes from a node upwards, for as long as they change.
    fn refit(&mut self, mut index: usize) {
        while let Some([first, second]) = self.children_of(index) {
            let bounds = self.nodes[first].bounds.join(self.nodes[second].bounds);
            let node = &mut self.nodes[index];
            if std::mem::replace(&mut node.bounds, bounds) == bounds {
                break;
            }
            index = node.parent;
        }
    }
}
