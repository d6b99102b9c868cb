//! What a picture of a scene is of: all that can be seen, but for stray specks and a wide ground under the rest.
//!
//! Files keep these in one mesh with the model as often as not, so they are told apart by place and size alone.

mod ground;
mod pieces;
mod specks;
mod visibility;

use super::support::{Portion, Support, bounds_of};
use crate::math::DAabb;
use crate::scene::compile::survey::Survey;
use glam::DVec3;
use pieces::{Pieces, Selection};

/// A model may stand on a painted shadow, on a mat, on a floor.
const MOST_GROUNDS: usize = 3;

pub(in crate::scene) struct Subject<'a> {
    support: Support<'a>,
    /// `None` if it is the whole scene, but for nodes that the camera does not show.
    portions: Option<Vec<Portion>>,
    /// The tightest box around it.
    pub bounds: DAabb,
    /// The height of its lowest point, or that of a ground under it.
    pub floor: f64,
}

impl<'a> Subject<'a> {
    pub fn of(survey: &'a Survey<'a>) -> Self {
        let pieces = Pieces::new(survey);
        let mut found = specks::leave_out(&pieces, Selection::all(), pieces.loose_bounds());
        let mut ground_level = f64::INFINITY;
        for _ in 0..MOST_GROUNDS {
            let Some(rest) = ground::leave_out(&pieces, &found) else { break };
            ground_level = ground_level.min(found.bounds.min.y);
            found = rest;
        }

        let is_whole = found.bounds.is_empty() || found.bounds.join(found.left_out) == found.bounds;
        let portions = if is_whole { None } else { Some(pieces.portions(&found.selection)) };
        let mut subject = Self { support: Support::of_seen(survey), portions, bounds: DAabb::EMPTY, floor: 0.0 };
        subject.bounds = bounds_of(|direction| subject.along(direction));
        subject.floor = subject.bounds.min.y.min(ground_level);
        subject
    }

    /// The largest dot product of `direction` with one of its points; minus infinity if it has none.
    pub fn along(&mut self, direction: DVec3) -> f64 {
        match &mut self.portions {
            Some(portions) => self.support.of_portions(portions, direction),
            None => self.support.along(direction),
        }
    }
}
