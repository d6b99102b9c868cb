//! A scene as a list of pieces in the world: triangles, or the boxes of spheres, of segments, and of things that are
//! too many to open.

use super::visibility::Visibility;
use crate::math::{DAabb, parallel};
use crate::scene::compile::survey::Survey;
use crate::scene::description::graph::{MaterialId, MeshId, NodeId, Scene};
use crate::scene::measurement::point_tree::{PointTree, ball_bounds};
use crate::scene::measurement::support::{Contents, Portion, is_unseen};
use glam::{DAffine3, DVec3};
use std::collections::VecDeque;
use std::ops::RangeInclusive;

/// Nodes are opened until they have given about this many parts.
const MOST_PARTS: usize = 1 << 16;
/// Past this many drawn primitives, each instance of a shared mesh is one piece.
const MOST_PRIMITIVES: usize = 1 << 20;
/// Each task fills a summary of its own, so there are few, and none is short.
const MOST_TASKS: usize = 64;
const LEAST_PER_TASK: usize = 1 << 15;

pub(super) struct Piece {
    pub bounds: DAabb,
    /// An estimate for a box, and 0 for what cannot be seen.
    pub area: f64,
    /// `None` for a box.
    pub corners: Option<[DVec3; 3]>,
}

/// A rule that picks pieces.
#[derive(Clone)]
pub(super) struct Selection {
    /// Their middles lie in this box.
    pub region: DAabb,
    /// They do not lie wholly within any of these ranges of height.
    pub grounds: Vec<RangeInclusive<f64>>,
}

impl Selection {
    /// All that can be seen.
    pub fn all() -> Self {
        Self { region: DAabb { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY }, grounds: Vec::new() }
    }

    pub fn contains(&self, piece: &Piece) -> bool {
        let middle = piece.bounds.center();
        let is_in_region = middle.cmpge(self.region.min).all() && middle.cmple(self.region.max).all();
        piece.area > 0.0 && is_in_region && !self.grounds.iter().any(|heights| piece.lies_within(heights))
    }
}

impl Piece {
    pub fn lies_within(&self, heights: &RangeInclusive<f64>) -> bool {
        heights.contains(&self.bounds.min.y) && heights.contains(&self.bounds.max.y)
    }
}

#[derive(Clone, Copy)]
enum Kind {
    /// A node that was not opened, which is one piece.
    Node(NodeId),
    /// One piece too.
    Mesh(MeshId),
    /// A piece for each triangle, sphere or segment.
    Primitives(MeshId),
}

#[derive(Clone, Copy)]
struct Part {
    kind: Kind,
    /// From a node's parent or a mesh's file to the world.
    transform: DAffine3,
    material: Option<MaterialId>,
}

/// Pieces are worked out anew for each pass, since there may be hundreds of millions.
pub(super) struct Pieces<'a> {
    survey: &'a Survey<'a>,
    visibility: Visibility<'a>,
    parts: Vec<Part>,
    /// The number of each part's first piece, and last the number of all.
    starts: Vec<usize>,
}

impl<'a> Pieces<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let scene = survey.scene();
        let mut parts = open_nodes(survey);
        close_shared_meshes(scene, &mut parts);
        let mut starts = vec![0];
        let mut count = 0;
        for part in &parts {
            count += if let Kind::Primitives(id) = part.kind { scene[id].primitive_count() } else { 1 };
            starts.push(count);
        }
        Self { survey, visibility: Visibility::new(scene), parts, starts }
    }

    /// A box around all pieces.
    pub fn loose_bounds(&self) -> DAabb {
        self.survey.bounds(Scene::ROOT)
    }

    /// Adds each piece to one of several copies of `empty`, on all cores. The runs do not depend on the threads.
    pub fn summaries<T: Clone + Send + Sync>(&self, empty: T, add: impl Fn(&mut T, &Piece) + Sync) -> Vec<T> {
        let count = self.starts[self.parts.len()];
        parallel::map_ranges(count, count.div_ceil(MOST_TASKS).max(LEAST_PER_TASK), |run| {
            let mut summary = empty.clone();
            let mut part = self.starts.partition_point(|&start| start <= run.start) - 1;
            for index in run {
                if index == self.starts[part + 1] {
                    part += 1;
                }
                add(&mut summary, &self.piece(&self.parts[part], index - self.starts[part]));
            }
            summary
        })
    }

    /// The selected pieces, with what is in those that are boxes.
    pub fn portions(&self, selection: &Selection) -> Vec<Portion> {
        let portion = |part: &Part| {
            let is_selected = |index: usize| selection.contains(&self.piece(part, index));
            let contents = match part.kind {
                Kind::Node(id) => is_selected(0).then_some(Contents::Node(id))?,
                Kind::Mesh(id) => is_selected(0).then_some(Contents::Mesh(id))?,
                Kind::Primitives(id) => {
                    Contents::Points(id, PointTree::of_picked(&self.survey.scene()[id], &is_selected))
                }
            };
            Some(Portion { contents, transform: part.transform })
        };
        parallel::map_slice(&self.parts, 1, portion).into_iter().flatten().collect()
    }

    #[inline]
    fn piece(&self, part: &Part, index: usize) -> Piece {
        let of_box = |bounds: DAabb, is_visible: bool| {
            let bounds = bounds.transformed(&part.transform);
            Piece { bounds, area: if is_visible { bounds.half_area() } else { 0.0 }, corners: None }
        };
        match part.kind {
            Kind::Node(id) => of_box(self.survey.bounds(id), true),
            Kind::Mesh(id) => of_box(self.survey.mesh_bounds(id), self.visibility.of_mesh(id, part.material)),
            Kind::Primitives(id) if let Some(exact) = &self.survey.scene()[id].exact => {
                let origin = self.survey.scene()[id].mesh.origin;
                let [from, to] = exact.ends(index);
                let DAabb { min, max } = ball_bounds(from).join(ball_bounds(to));
                of_box(DAabb { min: min + origin, max: max + origin }, self.visibility.of_mesh(id, part.material))
            }
            Kind::Primitives(id) => {
                let mesh = &self.survey.scene()[id].mesh;
                let place = |corner: glam::Vec3| part.transform.transform_point3(mesh.origin + corner.as_dvec3());
                let [a, b, c] = mesh.corners(index).map(place);
                let is_visible = self.visibility.of_triangle(id, index, part.material);
                let area = if is_visible { (b - a).cross(c - a).length() / 2.0 } else { 0.0 };
                Piece { bounds: DAabb { min: a.min(b).min(c), max: a.max(b).max(c) }, area, corners: Some([a, b, c]) }
            }
        }
    }
}

/// Goes down level by level, so that one crowded branch does not keep the others shut. No part is empty.
fn open_nodes(survey: &Survey) -> Vec<Part> {
    let scene = survey.scene();
    let mut parts = Vec::new();
    let mut room = MOST_PARTS;
    let mut queue = VecDeque::from([(Scene::ROOT, DAffine3::IDENTITY, None)]);
    while let Some((id, above, inherited)) = queue.pop_front() {
        let node = &scene[id];
        if survey.bounds(id).is_empty() || is_unseen(scene, node) {
            continue;
        }
        let material = node.material.or(inherited);
        let cost = node.copy_count().saturating_mul(1 + node.children.len());
        if cost > room {
            parts.push(Part { kind: Kind::Node(id), transform: above, material });
            continue;
        }
        room -= cost;
        for (_, copy) in node.drawn_copies() {
            let transform = above * copy;
            if let Some(mesh) = node.mesh
                && scene[mesh].primitive_count() > 0
            {
                parts.push(Part { kind: Kind::Primitives(mesh), transform, material });
            }
            queue.extend(node.children.iter().map(|&child| (child, transform, material)));
        }
    }
    parts
}

/// Keeps the number of pieces near that of the stored primitives.
fn close_shared_meshes(scene: &Scene, parts: &mut [Part]) {
    let mut uses = vec![0_usize; scene.meshes.len()];
    let mut primitives = 0;
    for part in &*parts {
        if let Kind::Primitives(id) = part.kind {
            uses[id.index()] += 1;
            primitives += scene[id].primitive_count();
        }
    }
    if primitives <= MOST_PRIMITIVES {
        return;
    }
    for part in parts {
        if let Kind::Primitives(id) = part.kind
            && uses[id.index()] > 1
        {
            part.kind = Kind::Mesh(id);
        }
    }
}
