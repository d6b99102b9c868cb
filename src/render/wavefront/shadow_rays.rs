//! Light that counts for a sample if nothing is in its way.

use super::path::PathStateLanes;
use super::queue::{RayLanes, RayQueue};
use super::sample_ids::WAVE_SIZE;
use crate::accel::Hit;
use crate::math::Vectors;
use crate::math::lanes::Mask;
use crate::math::record::record;
use crate::render::lights::LightKind;
use fearless_simd::prelude::*;
use glam::Vec3;

const SLOT_BITS: u32 = WAVE_SIZE.ilog2();
/// A vertex may send two rays to one kind of light: the shadow catcher does, to the sky.
const CAPACITY: usize = 2 * WAVE_SIZE;

record! {
    #[repr(align(16))]
    pub(crate) struct ShadowPayload / ShadowPayloadLanes {
        radiance: Vec3,
        /// The path's slot, with its depth in the bits above, which keeps the record to four words.
        vertex: u32,
    }
}

impl ShadowPayload {
    #[inline(always)]
    pub fn slot(&self) -> u32 {
        self.vertex % (1 << SLOT_BITS)
    }

    /// Of the vertex that the ray leaves.
    #[inline(always)]
    pub fn depth(&self) -> u32 {
        self.vertex >> SLOT_BITS
    }
}

/// Sixteen shadow rays, before they are queued.
pub(crate) struct ShadowRayLanes<S: Simd> {
    pub rays: RayLanes<S>,
    pub radiance: Vectors<S>,
    /// The lanes that are worth tracing.
    pub is_lit: Mask<S>,
}

/// The shadow rays of one round.
pub(crate) struct ShadowRays {
    /// By kind of light. Apart, a sun's rays stay together and can be traced in packets.
    pub queues: [RayQueue<ShadowPayload>; LightKind::ALL.len()],
    /// Room for the answers to one queue.
    pub hits: Vec<Hit>,
}

impl ShadowRays {
    pub fn new() -> Self {
        Self { queues: LightKind::ALL.map(|_| RayQueue::new(CAPACITY)), hits: bytemuck::zeroed_vec(CAPACITY) }
    }

    /// Queues rays that leave the ends of some paths.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, kind: LightKind, paths: &PathStateLanes<S>, shadow: &ShadowRayLanes<S>) {
        let payloads = ShadowPayloadLanes { radiance: shadow.radiance, vertex: paths.depth << SLOT_BITS | paths.slot };
        self.queues[kind as usize].push(shadow.is_lit, &shadow.rays, &payloads);
    }
}
