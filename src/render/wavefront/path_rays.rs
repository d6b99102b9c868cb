//! The rays of one round, before it is known what they meet.

use super::chain::history;
use super::context::RenderContext;
use super::path::PathState;
use super::queue::RayQueue;
use super::sample_ids::SampleIds;
use crate::accel::Hit;
use crate::math::Track;
use crate::render::prepared::PreparedScene;
use crate::render::sampling::Dimension;

/// What rays can meet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sight {
    /// They come straight from the camera, which some things are hidden from.
    Camera,
    All,
    /// They are probes, whose way is known to be free of all else.
    Glass,
}

pub(crate) struct PathRays<'a, 'b> {
    pub context: &'a RenderContext<'a>,
    /// The context's, one step nearer.
    pub scene: &'a PreparedScene<'a>,
    pub ids: &'b SampleIds,
    pub queue: &'b RayQueue<PathState>,
    /// By ray; empty if samples have none.
    pub times: &'b [f32],
    pub sight: Sight,
}

impl PathRays<'_, '_> {
    /// Random bits for the vertex at the end of a ray.
    #[inline(always)]
    pub fn rng_bits(&self, ray: usize, dimension: Dimension) -> u32 {
        let path = &self.queue.payloads()[ray];
        self.ids.rng_bits(path.slot, dimension, path.depth)
    }

    #[inline(always)]
    pub fn time(&self, ray: usize) -> f32 {
        Track::time_of(self.times, ray)
    }

    /// Whether a ray is the last of a subsurface walk.
    #[inline(always)]
    pub fn is_beneath(&self, ray: usize) -> bool {
        self.queue.payloads()[ray].history & history::IS_BENEATH != 0
    }

    /// Whether any hit could fail [`Self::alpha_test`].
    pub fn may_pass(&self) -> bool {
        let has_gaps = match self.sight {
            Sight::Camera => self.scene.placements.any_is_hidden_from_camera,
            Sight::All => !self.context.cutaway.is_empty(),
            Sight::Glass => true,
        };
        self.scene.materials.any_is_cut_out || has_gaps
    }

    /// Whether they pass through the backs of single-sided faces.
    pub fn cull_back_faces(&self) -> bool {
        self.sight == Sight::Camera && self.scene.materials.any_culls_back_faces
    }

    /// Whether a hit is on a boundary that the rays cross without stopping.
    pub fn is_invisible_boundary(&self, hit: &Hit) -> bool {
        self.scene.is_invisible_boundary(hit, self.sight == Sight::Camera)
    }

    /// Whether a hit stops its ray.
    pub fn alpha_test(&self, ray: usize, hit: &Hit) -> bool {
        // A walk has already found its way out.
        if self.scene.materials.any_has_subsurface && self.is_beneath(ray) {
            return self.scene.flags_at(hit).has_subsurface || !self.scene.flags_at(hit).is_cut_out;
        }
        if self.ids.are_centers {
            return self.scene.is_at_least_half_opaque(hit) && !self.context.is_cut_away(&self.queue.rays()[ray], hit);
        }
        (self.sight != Sight::Glass || self.scene.transmits(hit))
            && self.scene.alpha_test(hit, self.sight == Sight::Camera, self.rng_bits(ray, Dimension::AlphaTest))
            && !self.context.is_cut_away(&self.queue.rays()[ray], hit)
    }
}
