//! Stage: finds what each path's ray meets.

use crate::accel::{Hit, HitFilter, Query, RayBatch, Tracer};
use crate::render::prepared::PreparedScene;
use crate::render::sampling::Dimension;
use crate::render::wavefront::{PathState, RayQueue, SampleIds};

pub(super) fn trace(
    scene: &PreparedScene,
    tracer: &mut Tracer,
    ids: &SampleIds,
    paths: &RayQueue<PathState>,
    query: Query,
    is_from_camera: bool,
    hits: &mut [Hit],
) {
    let alpha_test = |ray: usize, hit: &Hit| {
        let path = &paths.payloads()[ray];
        scene.alpha_test(hit, is_from_camera, ids.rng_bits(path.slot, Dimension::AlphaTest, path.bounces))
    };
    let may_pass = scene.materials.any_is_cut_out || (is_from_camera && scene.placements.any_is_hidden_from_camera);
    let filter = may_pass.then_some(&alpha_test as HitFilter);
    tracer.run(RayBatch { query, rays: paths.rays(), hits, filter, work: None });
}
