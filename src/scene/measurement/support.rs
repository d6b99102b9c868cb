//! The support function of a scene: how far it reaches in a direction. This gives exact bounds and tight framing
//! without listing instances.

use super::point_tree::{PointTree, box_support};
use crate::math::DAabb;
use crate::scene::compile::survey::Survey;
use crate::scene::description::graph::{MaterialId, MeshId, Node, NodeId, Scene};
use crate::scene::description::material::Surface;
use glam::{DAffine3, DVec3};

/// Up to this many paths, measurements are exact whatever they cost.
pub(super) const EXACT_PATHS: u64 = 1_000_000;
/// Past that, the number of nodes and copies to look into before boxes stand in for what is in them.
const BUDGET: u64 = 200_000;

/// The dot product that is sought, as a function of the points of some node's space.
#[derive(Clone, Copy)]
struct Objective {
    direction: DVec3,
    offset: f64,
}

impl Objective {
    /// The same function, in the space that a transform leads from.
    fn inside(self, transform: &DAffine3) -> Self {
        Self {
            direction: transform.matrix3.transpose() * self.direction,
            offset: self.offset + transform.translation.dot(self.direction),
        }
    }

    fn upper_bound(self, bounds: DAabb) -> f64 {
        self.offset + box_support(bounds, self.direction)
    }
}

/// A branch-and-bound search over the graph's cached boxes.
pub(in crate::scene) struct Support<'a> {
    survey: &'a Survey<'a>,
    /// For each mesh, once it is needed.
    trees: Vec<Option<PointTree>>,
    budget: u64,
    best: f64,
    skips_unseen: bool,
    /// Whether a box has stood in for its contents, which makes an answer too large if anything.
    pub is_estimate: bool,
}

impl<'a> Support<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let trees = survey.scene().meshes.iter().map(|_| None).collect();
        Self { survey, trees, budget: 0, best: 0.0, skips_unseen: false, is_estimate: false }
    }

    /// Leaves out what the camera does not show: shadow catchers, and nodes that are hidden from it.
    pub fn of_subject(survey: &'a Survey<'a>) -> Self {
        Self { skips_unseen: true, ..Self::new(survey) }
    }

    /// The largest dot product of `direction` with a point of the scene; minus infinity if it has none.
    pub fn along(&mut self, direction: DVec3) -> f64 {
        self.budget = if self.survey.paths(Scene::ROOT) <= EXACT_PATHS { u64::MAX } else { BUDGET };
        self.best = f64::NEG_INFINITY;
        self.node(Scene::ROOT, Objective { direction, offset: 0.0 });
        self.best
    }

    /// The tightest box around the scene.
    pub fn bounds(&mut self) -> DAabb {
        // Adding zero turns -0 into 0.
        let mut corner = |sign: f64| DVec3::from(DVec3::AXES.map(|axis| sign * self.along(sign * axis) + 0.0));
        DAabb { min: corner(-1.0), max: corner(1.0) }
    }

    fn skips(&self, node: &Node) -> bool {
        let catches = |material: MaterialId| self.survey.scene()[material].surface == Surface::ShadowCatcher;
        self.skips_unseen && (node.hidden_from_camera || node.material.is_some_and(catches))
    }

    /// Whether a bound leaves room for more than rounding error.
    fn may_improve(&self, bound: f64) -> bool {
        bound - bound.abs() * 1e-14 > self.best
    }

    fn node(&mut self, id: NodeId, objective: Objective) {
        let node = &self.survey.scene()[id];
        if self.skips(node) || !self.may_improve(objective.upper_bound(self.survey.bounds(id))) {
            return;
        }
        let contents = self.survey.content_bounds(id);
        let bound_of_copy = |copy| objective.inside(&node.copy_transform(copy)).upper_bound(contents);
        for copy in most_promising_first(node.copy_count(), bound_of_copy) {
            let transform = node.copy_transform(copy);
            let inner = objective.inside(&transform);
            let bound = inner.upper_bound(contents);
            if !self.may_improve(bound) || !node.draws(&transform) {
                continue;
            }
            if self.budget == 0 {
                self.best = bound;
                self.is_estimate = true;
            } else {
                self.contents(node, inner);
            }
        }
        self.budget = self.budget.saturating_sub(node.copy_count() as u64 / 16);
    }

    fn contents(&mut self, node: &Node, objective: Objective) {
        self.budget = self.budget.saturating_sub(1 + node.children.len() as u64);
        if let Some(mesh) = node.mesh {
            self.mesh(mesh, objective);
        }
        let survey = self.survey;
        let bound_of_child = |child: usize| box_support(survey.bounds(node.children[child]), objective.direction);
        for child in most_promising_first(node.children.len(), bound_of_child) {
            self.node(node.children[child], objective);
        }
    }

    fn mesh(&mut self, id: MeshId, objective: Objective) {
        if self.may_improve(objective.upper_bound(self.survey.mesh_bounds(id))) {
            let mesh = &self.survey.scene()[id].mesh;
            let offset = objective.offset + mesh.origin.dot(objective.direction);
            let tree = self.trees[id.index()].get_or_insert_with(|| PointTree::new(mesh));
            self.best = self.best.max(offset + tree.support(objective.direction, self.best - offset));
        }
    }
}

/// All indices below `count`, starting with the one whose bound is highest, which then rules out most others.
fn most_promising_first<F: Fn(usize) -> f64>(count: usize, bound: F) -> impl Iterator<Item = usize> + use<F> {
    let mut first = 0;
    if count > 1 {
        let mut highest = bound(0);
        for index in 1..count {
            let candidate = bound(index);
            if candidate.total_cmp(&highest).is_ge() {
                highest = candidate;
                first = index;
            }
        }
    }
    (first..count).chain(0..first)
}
