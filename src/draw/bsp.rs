//! Painter's order from a BSP tree (Fuchs, Kedem and Naylor, 1980), which cuts facets that no order would suit.
//!
//! The eye is known, so the tree is walked as it is built and never stored.

use super::facets::{Facet, Fragment};
use super::limit::check_limit;
use super::split_planes::{self, PartitionPlane};
use super::tolerance::TOLERANCE;
use crate::accel::PlaneStrategy;
use crate::math::Side;
use crate::{Result, limits};
use serde::Serialize;

/// The shape of a BSP tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct TreeStats {
    /// How its planes were picked.
    pub strategy: PlaneStrategy,
    /// How often a plane cut a polygon in two.
    pub cuts: usize,
    /// Its levels.
    pub depth: usize,
}

/// What is left to do. These are kept on a stack of their own, as the tree may be too deep for recursion.
enum BspStep {
    Split { fragments: Vec<Fragment>, depth: usize },
    Paint(Vec<Fragment>),
}

/// The fragments beyond a plane, in it and before it, each in the order given.
#[derive(Default)]
struct SplitFragments {
    far: Vec<Fragment>,
    coplanar: Vec<Fragment>,
    near: Vec<Fragment>,
    cuts: usize,
}

/// The chosen facets in fragments, of which none is hidden by an earlier one.
pub(super) fn back_to_front(
    facets: &[Facet],
    chosen: &[usize],
    strategy: PlaneStrategy,
) -> Result<(Vec<Fragment>, TreeStats)> {
    let mut painted = Vec::new();
    let mut stats = TreeStats { strategy, cuts: 0, depth: 0 };
    let whole = |&facet: &usize| Fragment { corners: facets[facet].corners.clone(), facet };
    let mut steps = vec![BspStep::Split { fragments: chosen.iter().map(whole).collect(), depth: 1 }];
    while let Some(step) = steps.pop() {
        match step {
            // Of facets in one plane the first is to show, and so is painted last.
            BspStep::Paint(fragments) => painted.extend(fragments.into_iter().rev()),
            BspStep::Split { fragments, .. } if fragments.is_empty() => {}
            BspStep::Split { fragments, depth } => {
                let plane = split_planes::choose(&fragments, facets, strategy);
                let SplitFragments { far, coplanar, near, cuts } = split(fragments, plane);
                stats.cuts += cuts;
                stats.depth = stats.depth.max(depth);
                check_limit(limits::DRAWING_CUTS, stats.cuts as u64)?;
                steps.push(BspStep::Split { fragments: near, depth: depth + 1 });
                steps.push(BspStep::Paint(coplanar));
                steps.push(BspStep::Split { fragments: far, depth: depth + 1 });
            }
        }
    }
    Ok((painted, stats))
}

fn split(fragments: Vec<Fragment>, partition: PartitionPlane) -> SplitFragments {
    let mut sides = SplitFragments::default();
    for fragment in fragments {
        match partition.side(&fragment) {
            Side::Front => sides.far.push(fragment),
            Side::On => sides.coplanar.push(fragment),
            Side::Back => sides.near.push(fragment),
            Side::Both => {
                let [beyond, before] = partition.plane.split(&fragment.corners, TOLERANCE);
                sides.far.push(Fragment { corners: beyond, ..fragment });
                sides.near.push(Fragment { corners: before, ..fragment });
                sides.cuts += 1;
            }
        }
    }
    sides
}
