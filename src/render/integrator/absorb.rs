//! Stage: dims the paths that have just gone through coloured glass.

use crate::accel::Hit;
use crate::render::medium::transmittance_of_one;
use crate::render::prepared::PreparedScene;
use crate::render::wavefront::PathState;
use glam::Vec3;

pub(super) fn attenuate(scene: &PreparedScene, paths: &mut [PathState], hits: &[Hit]) {
    if !scene.materials.any_absorbs {
        return;
    }
    for (path, hit) in paths.iter_mut().zip(hits) {
        if path.absorption != Vec3::ZERO && hit.is_hit() {
            path.throughput *= transmittance_of_one(path.absorption, hit.t);
        }
    }
}
