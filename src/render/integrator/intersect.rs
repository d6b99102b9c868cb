//! Stage: finds what each path's ray meets, and lists the rays that have met another face just behind that.

use crate::accel::{Hit, HitFilter, NearTies, Query, RayBatch, Tracer};
use crate::render::wavefront::PathRays;

pub(super) fn trace(rays: &PathRays, tracer: &mut Tracer, query: Query, hits: &mut [Hit], near_ties: &mut Vec<u32>) {
    let alpha_test = |ray: usize, hit: &Hit| rays.alpha_test(ray, hit);
    near_ties.clear();
    tracer.run(RayBatch {
        filter: rays.may_pass().then_some(&alpha_test as HitFilter),
        near_ties: Some(NearTies { window: rays.scene.tie_window, rays: near_ties }),
        ..RayBatch::new(query, rays.queue.rays(), hits)
    });
}
