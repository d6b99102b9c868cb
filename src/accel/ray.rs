//! Questions to a structure, and its answers.

use super::motion::Motion;
use super::ties::{NearTies, TieWindow, least};
use crate::math::record::record;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use std::mem::offset_of;

/// The points `origin + t * direction` with `max(tmin, 0) < t <= tmax`.
///
/// A ray with a zero direction, or with a NaN or infinite origin or direction, misses everything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it goes; of any length.
    pub direction: Vec3,
    /// Hits must be farther than this.
    pub tmin: f32,
    /// Hits may be this far.
    pub tmax: f32,
}

impl Ray {
    /// Its line within a window of some distance, on either side of that.
    #[inline(always)]
    pub(crate) fn around(&self, t: f32, window: TieWindow) -> Self {
        let tmax = window.end(t);
        Self { tmin: t - (tmax - t), tmax, ..*self }
    }

    /// A ray without an end.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction, tmin: 0.0, tmax: f32::INFINITY }
    }

    /// The ends as structures use them: the start not negative, and the end finite. NaN stays NaN, and so misses.
    #[inline(always)]
    pub(crate) fn range(&self) -> (f32, f32) {
        let tmin = if self.tmin < 0.0 { 0.0 } else { self.tmin };
        let tmax = if self.tmax > f32::MAX { f32::MAX } else { self.tmax };
        (tmin, tmax)
    }
}

record! {
    /// A [`Ray`], as a record.
    pub(crate) struct RayRecord / RayLanes {
        origin: Vec3,
        direction: Vec3,
        tmin: f32,
        tmax: f32,
    }
}

const _: () = {
    assert!(offset_of!(Ray, direction) == offset_of!(RayRecord, direction));
    assert!(offset_of!(Ray, tmin) == offset_of!(RayRecord, tmin));
    assert!(offset_of!(Ray, tmax) == offset_of!(RayRecord, tmax));
};

/// Where a ray meets a triangle, a sphere or a straight piece of a curve.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Hit {
    /// The distance in units of the direction's length; infinite for a miss.
    pub t: f32,
    /// The weight of the triangle's second corner; a sphere's longitude; or the way along a piece. All run from 0 to 1.
    pub u: f32,
    /// The weight of the third corner; the latitude; or the way across.
    pub v: f32,
    /// The index of the triangle, sphere or piece in its mesh.
    pub triangle: u32,
    /// Which instance: the number of its path through the scene graph, counted depth first.
    pub path: u64,
}

impl Hit {
    /// The answer for a ray that meets nothing.
    pub const MISS: Self = Self { t: f32::INFINITY, ..Self::ANY };
    /// The answer to [`Query::Any`] for a ray that meets something.
    pub const ANY: Self = Self { t: 0.0, u: 0.0, v: 0.0, triangle: 0, path: 0 };

    /// Whether the ray met anything.
    #[inline(always)]
    pub fn is_hit(&self) -> bool {
        self.t < f32::INFINITY
    }

    /// Ties go to the lowest path and then triangle, so the order in which hits are found does not matter.
    #[inline(always)]
    pub(crate) fn beats(&self, other: &Self) -> bool {
        self.t < other.t || (self.t == other.t && (self.path, self.triangle) < (other.path, other.triangle))
    }

    /// Takes the place of `closest` if it beats that and passes the filter, and lowers `runner_up` to the distance of
    /// the one that loses.
    #[inline(always)]
    pub(super) fn challenge(self, filter: Option<RayFilter>, closest: &mut Self, runner_up: &mut f32) {
        if closest.beats(&self) {
            *runner_up = least(*runner_up, self.t);
        } else if self.beats(closest) && filter.is_none_or(|filter| filter.accepts(&self)) {
            *runner_up = closest.t;
            *closest = self;
        }
    }
}

impl Default for Hit {
    fn default() -> Self {
        Self::MISS
    }
}

/// What is asked about a ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// The first thing that it meets.
    Closest,
    /// Only whether it meets anything, which is quicker.
    Any,
}

/// What one ray cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Nodes, cells and instances visited.
    pub steps: u32,
    /// Triangles, spheres and pieces of curves tested.
    pub tests: u32,
}

impl Work {
    #[inline(always)]
    pub(super) fn add_steps(&mut self, steps: u32) {
        self.steps = self.steps.saturating_add(steps);
    }

    #[inline(always)]
    pub(super) fn add_tests(&mut self, tests: u32) {
        self.tests = self.tests.saturating_add(tests);
    }
}

/// Says whether a hit of the ray with some index counts. It must be pure: structures call it in different orders.
pub(crate) type HitFilter<'a> = &'a dyn Fn(usize, &Hit) -> bool;

/// A batch's filter, for one of its rays.
#[derive(Clone, Copy)]
pub(super) struct RayFilter<'a> {
    filter: HitFilter<'a>,
    ray: usize,
}

impl RayFilter<'_> {
    #[inline(always)]
    pub fn accepts(self, hit: &Hit) -> bool {
        (self.filter)(self.ray, hit)
    }
}

/// Rays, and a place for the answer to each.
pub(crate) struct RayBatch<'a> {
    pub query: Query,
    pub rays: &'a [Ray],
    pub hits: &'a mut [Hit],
    pub filter: Option<HitFilter<'a>>,
    /// If present, zeros that each ray counts its cost in.
    pub work: Option<&'a mut [Work]>,
    /// Only for [`Query::Closest`].
    pub near_ties: Option<NearTies<'a>>,
    /// For each ray, from 0 to 1 while the shutter is open. Rays without one see the scene as it is posed.
    pub times: &'a [f32],
    /// Those of the instances that move. The tracer fills this in.
    pub motions: &'a [Motion],
}

/// When a ray is traced.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub motions: &'a [Motion],
    pub times: &'a [f32],
    pub ray: usize,
}

impl<'a> RayBatch<'a> {
    pub fn new(query: Query, rays: &'a [Ray], hits: &'a mut [Hit]) -> Self {
        Self { query, rays, hits, filter: None, work: None, near_ties: None, times: &[], motions: &[] }
    }

    #[inline(always)]
    pub(super) fn moment(&self, ray: usize) -> Moment<'a> {
        Moment { motions: self.motions, times: self.times, ray }
    }

    #[inline(always)]
    pub(super) fn tie_window(&self) -> TieWindow {
        self.near_ties.as_ref().map_or(TieWindow::NONE, |ties| ties.window)
    }

    /// Notes a ray whose runner-up lies within the window behind its hit.
    #[cold]
    pub(super) fn report_near_tie(&mut self, ray: usize) {
        if self.query == Query::Closest
            && let Some(ties) = &mut self.near_ties
        {
            ties.rays.push(ray as u32);
        }
    }

    #[inline(always)]
    pub(super) fn filter_for(&self, ray: usize) -> Option<RayFilter<'a>> {
        self.filter.map(|filter| RayFilter { filter, ray })
    }

    /// Stores what the query asks to know of a ray's hit.
    #[inline(always)]
    pub(super) fn answer(&mut self, ray: usize, hit: Hit) {
        self.hits[ray] = if self.query == Query::Any && hit.is_hit() { Hit::ANY } else { hit };
    }
}
