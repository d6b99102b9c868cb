//! Finding cycles in a scene graph, and chains that are too deep.

use crate::scene::{NodeId, Scene};
use crate::{Error, limits};

/// A longer cycle is cut short in its message.
const MOST_NAMED: usize = 50;

/// A child that its parent must not have.
pub struct BadEdge {
    pub parent: NodeId,
    pub child: NodeId,
    pub error: Error,
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    Open { stack_position: usize },
    Done { levels_below: u64 },
}

struct NestingVisit {
    node: NodeId,
    next_child: usize,
    /// Of the children so far.
    levels_below: u64,
}

/// Every edge that closes a cycle, and the first that makes the graph too deep.
///
/// The depth-first search keeps its own stack, since a chain may be of any length.
pub fn find_bad_edges(scene: &Scene) -> Vec<BadEdge> {
    let mut search = NestingSearch {
        scene,
        states: vec![State::Unseen; scene.nodes.len()],
        stack: Vec::new(),
        bad_edges: Vec::new(),
        is_too_deep: false,
    };
    for start in 0..scene.nodes.len() {
        if matches!(search.states[start], State::Unseen) {
            search.open(NodeId(start as u32));
            search.run();
        }
    }
    search.bad_edges
}

struct NestingSearch<'a> {
    scene: &'a Scene,
    states: Vec<State>,
    stack: Vec<NestingVisit>,
    bad_edges: Vec<BadEdge>,
    is_too_deep: bool,
}

impl NestingSearch<'_> {
    fn open(&mut self, node: NodeId) {
        self.states[node.index()] = State::Open { stack_position: self.stack.len() };
        self.stack.push(NestingVisit { node, next_child: 0, levels_below: 0 });
    }

    fn run(&mut self) {
        while let Some(visit) = self.stack.last_mut() {
            let parent = visit.node;
            let Some(&child) = self.scene[parent].children.get(visit.next_child) else {
                self.states[parent.index()] = State::Done { levels_below: visit.levels_below };
                self.stack.pop();
                continue;
            };
            match self.states[child.index()] {
                // The parent meets this child again once it is done.
                State::Unseen => self.open(child),
                State::Open { stack_position } => {
                    visit.next_child += 1;
                    let error = self.describe_cycle(stack_position);
                    self.bad_edges.push(BadEdge { parent, child, error });
                }
                State::Done { levels_below } => {
                    visit.next_child += 1;
                    visit.levels_below = visit.levels_below.max(levels_below + 1);
                    if levels_below == limits::GRAPH_DEPTH.most && !self.is_too_deep {
                        self.is_too_deep = true;
                        self.bad_edges.push(BadEdge { parent, child, error: limits::GRAPH_DEPTH.exceeded() });
                    }
                }
            }
        }
    }

    /// The cycle from a position on the stack to its top, and back.
    fn describe_cycle(&self, stack_position: usize) -> Error {
        let cycle = &self.stack[stack_position..];
        let name = |visit: &NestingVisit| self.scene[visit.node].name.as_str();
        let mut names: Vec<&str> =
            cycle.iter().map(name).filter(|name| !name.is_empty()).take(MOST_NAMED + 1).collect();
        if let Some(one_too_many) = names.get_mut(MOST_NAMED) {
            *one_too_many = "...";
        }
        Error::malformed(format!("the scene graph has a cycle: {} -> {}", names.join(" -> "), name(&cycle[0])))
    }
}
