//! Hands each ray to the traversal that suits it. They find the same hits, so the choice is free.

use super::layout::Bvh;
use super::packet::{PACKET, PacketTracer};
use super::stream::{self, BvhStream};
use crate::accel::ray::{Query, RayBatch};
use fearless_simd::Simd;

pub(in crate::accel) struct BvhTracer<'a> {
    packets: PacketTracer<'a>,
    stream: BvhStream<'a>,
    /// The rays of the batch that were not traced in a packet.
    incoherent: Vec<u32>,
}

impl<'a> BvhTracer<'a> {
    pub fn new(bvh: &'a Bvh) -> Self {
        Self { packets: PacketTracer::new(bvh), stream: BvhStream::new(bvh), incoherent: Vec::new() }
    }

    pub fn trace<S: Simd>(&mut self, simd: S, batch: &mut RayBatch) {
        self.incoherent.clear();
        for first in (0..batch.rays.len()).step_by(PACKET) {
            // A packet's cost is shared, so it cannot be counted ray by ray.
            if batch.work.is_some() || !self.packets.try_trace(simd, batch, first) {
                let end = batch.rays.len().min(first + PACKET);
                self.incoherent.extend(first as u32..end as u32);
            }
        }
        match batch.query {
            Query::Closest => stream::trace::<S, false>(simd, &mut self.stream, &self.incoherent, batch),
            Query::Any => stream::trace::<S, true>(simd, &mut self.stream, &self.incoherent, batch),
        }
    }
}
