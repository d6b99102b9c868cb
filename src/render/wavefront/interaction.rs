//! The geometry and colour of sixteen hits, in the accelerator's space.

use super::attributes::HitAttributes;
use super::curves::place_on_curves;
use super::geometry::HitGeometry;
use super::hit_batch::HitBlock;
use super::relief;
use crate::math::lanes::{Bits, Floats, Mask};
use crate::math::record::Record;
use crate::math::{Frame, Vectors};
use crate::render::bsdf::BsdfFlags;
use crate::render::learned::{Sheet, Site};
use crate::render::prepared::{Materials, PlacementTransform, PlacementTransformLanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

pub(crate) struct SurfaceInteraction<S: Simd> {
    pub position: Vectors<S>,
    /// The unit vector back along the ray.
    pub wo: Vectors<S>,
    /// The triangle's unit normal, on the side of `wo`.
    pub geometric_normal: Vectors<S>,
    /// A unit vector, on that side too.
    pub shading_normal: Vectors<S>,
    /// Whether that side is the triangle's front.
    pub is_front: Mask<S>,
    /// How far off the surface a ray must start to be sure to miss it.
    offset: Floats<S>,
    pub color: Vectors<S>,
}

impl<S: Simd> SurfaceInteraction<S> {
    /// `flags` are those of the BSDF that all sixteen hits have.
    #[simd]
    pub fn new(simd: S, hits: &HitBlock, flags: BsdfFlags) -> Self {
        let HitAttributes { triangle, normals } = HitAttributes::read(simd, hits, flags);
        let transform = PlacementTransform::gather(simd, |lane| &hits.placement(lane).transform);
        let direction = hits.rays(simd).direction;
        // Where a walk comes out, the surface is shaded as if it were seen from outside.
        let wo = if flags.is_exit { direction } else { -direction };

        let mut geometry = HitGeometry::new(&triangle, &transform, wo);
        if hits.batch.scene.has_curves {
            place_on_curves(simd, hits, &transform, flags.is_fibre, &mut geometry);
        }
        let HitGeometry { position, normal: geometric_normal, is_front, mut offset } = geometry;
        let mut color = triangle.color;
        let coincidences = &hits.batch.coincidences.by_ray;
        if !coincidences.is_empty() {
            let coincidence = |lane: usize| &coincidences[hits.block.index(lane)];
            offset += Floats::from_fn(simd, |lane| coincidence(lane).thickness);
            if !hits.batch.coincidences.solid_faces.is_empty() {
                let tint = |channel: usize| Floats::from_fn(simd, |lane| coincidence(lane).tint[channel]);
                color = color * Vectors::new(tint(0), tint(1), tint(2));
            }
        }

        let mut shading_normal = geometric_normal;
        if let Some(normals) = &normals {
            shading_normal = to_world(triangle.interpolate(normals.corners), &transform, geometric_normal);
        }
        if hits.batch.scene.materials.any_has_relief
            && let Some(tilted) = relief::base_normals(hits, &transform)
        {
            let has_relief = tilted.dot(tilted).simd_gt(0.0);
            shading_normal = Vectors::select(has_relief, beside(tilted, geometric_normal), shading_normal);
        }

        Self { position, wo, geometric_normal, shading_normal, is_front, offset, color }
    }

    /// Where a lane's hit is, for a photon map.
    #[inline(always)]
    pub fn site(&self, hits: &HitBlock, lane: usize) -> Site {
        let normal = self.geometric_normal.lane(lane);
        let mut sheet = Sheet::Opaque;
        if hits.batch.scene.materials.flags[hits.material_index(lane)].transmits {
            // Any direction will do that tidy models do not lie along.
            let faces_up = (normal.dot(Vec3::new(0.31, 0.83, 0.47)) > 0.0) == self.is_front.test(lane);
            sheet = if faces_up { Sheet::UpperGlass } else { Sheet::LowerGlass };
        }
        Site { position: self.position.lane(lane), normal, sheet }
    }

    /// The point just off the surface, on the side of `wo`.
    #[inline(always)]
    pub fn above(&self) -> Vectors<S> {
        self.position + self.geometric_normal * self.offset
    }

    /// The same on the other side.
    #[inline(always)]
    pub fn below(&self) -> Vectors<S> {
        self.position - self.geometric_normal * self.offset
    }

    /// Where rays in some directions start. They are used only in the lanes that are set.
    ///
    /// A shading normal lets an opaque surface send rays under its triangle's plane. Those start from the curved
    /// surface that the normals describe, or a coarse ball would shadow its own lit side. With
    /// `flat_shadows` it does.
    #[inline(always)]
    pub fn spawn_points(&self, hits: &HitBlock, flags: BsdfFlags, wi: Vectors<S>, is_used: Mask<S>) -> Vectors<S> {
        let mut origins = self.above();
        let goes_under = wi.dot(self.geometric_normal).simd_lt(0.0);
        if flags.transmits {
            return Vectors::select(goes_under, self.below(), origins);
        }
        if hits.batch.context.settings.flat_shadows {
            return origins;
        }
        for lane in Bits((goes_under & is_used).to_bitmask()) {
            let local_offset = hits.point(lane).terminator_offset(self.is_front.test(lane));
            let offset = hits.placement(lane).transform.affine().transform_vector3(local_offset.into());
            origins.set_lane(lane, origins.lane(lane) + offset);
        }
        origins
    }

    /// The shading normal, or the triangle's where `wo` is behind that. Glass takes this one: a turned normal would
    /// refract light at angles from which it cannot get out again.
    #[inline(always)]
    pub fn visible_normal(&self) -> Vectors<S> {
        Vectors::select(self.wo.dot(self.shading_normal).simd_gt(0.0), self.shading_normal, self.geometric_normal)
    }

    /// A shading normal, turned just enough that it mirrors `wo` above the triangle. Otherwise the light would go
    /// into the surface and be lost, as a black rim.
    #[inline(always)]
    pub fn reflecting_normal(&self, normal: Vectors<S>) -> Vectors<S> {
        let mirrored = self.wo.reflect(normal);
        let least_cosine = (0.5 * self.wo.dot(self.geometric_normal)).min(0.02);
        let shortfall = least_cosine - mirrored.dot(self.geometric_normal);
        let raised = (mirrored + self.geometric_normal * shortfall).normalize();
        let turned = (self.wo + raised).normalize();
        let is_turned = shortfall.simd_gt(0.0) & turned.dot(self.geometric_normal).simd_gt(0.0);
        Vectors::select(is_turned, turned, normal)
    }

    /// The normals of the coats, in a frame. They are `z` in the lanes whose coats follow their bases.
    #[inline(never)]
    #[simd]
    pub fn coat_normals(&self, simd: S, hits: &HitBlock, frame: &Frame<S>) -> Option<Vectors<S>> {
        let transform = PlacementTransform::gather(simd, |lane| &hits.placement(lane).transform);
        let tilted = relief::coat_normals(hits, &transform)?;
        let has_own = tilted.dot(tilted).simd_gt(0.0);
        let normal = self.reflecting_normal(beside(tilted, self.geometric_normal));
        Some(Vectors::select(has_own, frame.to_local(normal), Vectors::splat(simd, Vec3::Z)))
    }
}

/// Takes normals out of their meshes' space, to the side of the triangles' own, which stand in for the unusable.
#[inline(always)]
pub(super) fn to_world<S: Simd>(
    local: Vectors<S>,
    transform: &PlacementTransformLanes<S>,
    geometric: Vectors<S>,
) -> Vectors<S> {
    let normal = transform.matrix.cofactors().transform(local).normalize();
    beside(normal.only(local.dot(local).simd_gt(1e-4)), geometric)
}

/// Unit normals on the side of the triangles' own, which stand in for those that are zero or lie flat.
#[inline(always)]
fn beside<S: Simd>(normal: Vectors<S>, geometric: Vectors<S>) -> Vectors<S> {
    let cosine = normal.dot(geometric);
    Vectors::select(cosine.abs().simd_gt(1e-3), normal * Floats::splat(cosine.simd, 1.0).copysign(cosine), geometric)
}

/// The way along each fibre, or in which each surface is rougher; zero where there is neither.
#[inline(never)]
#[simd]
pub(super) fn tangents<S: Simd>(simd: S, hits: &HitBlock, is_fibre: bool) -> Vectors<S> {
    let mut tangents = Vectors::splat(simd, Vec3::ZERO);
    for lane in 0..hits.block.count {
        let local = match Materials::anisotropy(hits.material(lane)) {
            Some(anisotropy) => hits.point(lane).rough_direction(anisotropy),
            None if is_fibre => hits.point(lane).edges()[0].normalize_or_zero(),
            None => continue,
        };
        tangents.set_lane(lane, hits.placement(lane).transform.matrix * Vec3::from(local));
    }
    tangents
}
