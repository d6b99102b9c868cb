//! The normals of sixteen hits under normal maps and height maps, in the accelerator's space.

use super::hit_batch::HitBlock;
use crate::math::lanes::LANES;
use crate::math::record::Record;
use crate::math::{Frame, Vectors};
use crate::render::mesh_point::{Tilt, TiltLanes};
use crate::render::prepared::{Materials, PlacementTransformLanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

/// Those of the materials themselves. They are zero in the lanes that have no relief, and `None` if none has.
#[inline(always)]
pub(super) fn base_normals<S: Simd>(hits: &HitBlock, transform: &PlacementTransformLanes<S>) -> Option<Vectors<S>> {
    tilted_normals(transform.handedness.simd, hits, transform, &|lane| {
        let of_whole = || hits.whole_material(lane).relief.as_ref();
        let has_parts = hits.batch.scene.materials.any_has_parts;
        let relief = hits.material(lane).relief.as_ref().or_else(|| has_parts.then(of_whole)?)?;
        Some(hits.point(lane).tilt(relief))
    })
}

/// The same for coats that do not follow their bases.
#[inline(always)]
pub(super) fn coat_normals<S: Simd>(hits: &HitBlock, transform: &PlacementTransformLanes<S>) -> Option<Vectors<S>> {
    tilted_normals(transform.handedness.simd, hits, transform, &|lane| {
        let relief = Materials::coat_relief(hits.material(lane))?;
        let point = hits.point(lane);
        Some(relief.map_or_else(|| Tilt::none(point.shading_normal()), |relief| point.tilt(relief)))
    })
}

#[inline(never)]
#[simd]
fn tilted_normals<S: Simd>(
    simd: S,
    hits: &HitBlock,
    transform: &PlacementTransformLanes<S>,
    tilt_of_lane: &dyn Fn(usize) -> Option<Tilt>,
) -> Option<Vectors<S>> {
    let mut tilts: Option<[Tilt; LANES]> = None;
    for lane in (0..hits.block.count).filter(|&lane| hits.placement(lane).curves().is_none()) {
        if let Some(tilt) = tilt_of_lane(lane) {
            tilts.get_or_insert_with(bytemuck::Zeroable::zeroed)[lane] = tilt;
        }
    }
    let tilts = tilts.as_ref()?;
    let TiltLanes { normal, tangent, local } = Tilt::gather(simd, |lane| &tilts[lane]);
    // The frame is made square in the world, so that a stretched mesh keeps its relief.
    let normal = transform.matrix.cofactors().transform(normal).normalize() * transform.handedness;
    let frame = Frame::from_z(normal).turned_to(transform.matrix.transform(tangent));
    let tilted = frame.to_world(Vectors::new(local.x, local.y * transform.handedness, local.z)).normalize();
    Some(Vectors::select(tilted.dot(tilted).simd_gt(0.5), tilted, normal))
}
