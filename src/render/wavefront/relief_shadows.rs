//! The shadows that relief casts on itself, as a factor on its BSDF (Estevez et al. 2019).

use super::hit_batch::HitBlock;
use super::interaction::{SurfaceInteraction, to_world};
use crate::math::Vectors;
use crate::math::lanes::{Floats, only};
use crate::math::record::Record;
use crate::render::prepared::PlacementTransform;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

/// The share of the light from `wi` that is left. It is 1 where the material does not ask for this.
#[inline(never)]
#[simd]
pub(super) fn unshadowed_share<S: Simd>(
    simd: S,
    hits: &HitBlock,
    surface: &SurfaceInteraction<S>,
    wi: Vectors<S>,
) -> Floats<S> {
    let mut local = Vectors::splat(simd, Vec3::ZERO);
    for lane in (0..hits.block.count).filter(|&lane| hits.material(lane).relief_shadowing) {
        local.set_lane(lane, hits.point(lane).shading_normal().into());
    }
    let transform = PlacementTransform::gather(simd, |lane| &hits.placement(lane).transform);
    let smooth_normal = to_world(local, &transform, surface.geometric_normal);

    // The relief counts as GGX microfacets whose roughness follows from its tilt here.
    let alpha_squared = (tan_squared(surface.shading_normal.dot(smooth_normal)) * 0.125).min(1.0);
    let cos_theta = wi.dot(smooth_normal);
    let share = 2.0 / (1.0 + (1.0 + alpha_squared * tan_squared(cos_theta)).sqrt());
    let is_on_one_side = (cos_theta * wi.dot(surface.shading_normal)).simd_gt(0.0);
    local.dot(local).simd_gt(0.0).select(only(is_on_one_side, share), Floats::splat(simd, 1.0))
}

#[inline(always)]
fn tan_squared<S: Simd>(cosine: Floats<S>) -> Floats<S> {
    (1.0 / (cosine * cosine).max(1e-12) - 1.0).max(0.0)
}
