//! The geometry and colour of sixteen hits, in the accelerator's space.

use super::attributes::HitAttributes;
use super::geometry::HitGeometry;
use super::hit_batch::HitBlock;
use crate::math::Vectors;
use crate::math::lanes::{Bits, Floats, Mask};
use crate::math::record::Record;
use crate::render::bsdf::BsdfFlags;
use crate::render::learned::{Sheet, Site};
use crate::render::prepared::PlacementTransform;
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
        let wo = -hits.rays(simd).direction;

        let HitGeometry { position, normal: geometric_normal, is_front, mut offset } =
            HitGeometry::new(&triangle, &transform, wo);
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
            let local = triangle.interpolate(normals.corners);
            let normal = transform.matrix.cofactors().transform(local).normalize();
            let cosine = normal.dot(geometric_normal);
            let is_usable = local.dot(local).simd_gt(1e-4) & cosine.abs().simd_gt(1e-3);
            let same_side = normal * Floats::splat(simd, 1.0).copysign(cosine);
            shading_normal = Vectors::select(is_usable, same_side, geometric_normal);
        }

        Self { position, wo, geometric_normal, shading_normal, is_front, offset, color }
    }

    /// Where a lane's hit is, for a photon map.
    #[inline(always)]
    pub fn site(&self, hits: &HitBlock, lane: usize) -> Site {
        let normal = self.geometric_normal.lane(lane);
        let mut sheet = Sheet::Opaque;
        if hits.batch.scene.materials.flags[hits.material_index(lane)].transmits() {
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

    /// Where rays in some directions start. They are used only in the lanes that are set.
    ///
    /// A shading normal lets an opaque surface send rays under its triangle's plane. Those start from the curved
    /// surface that the normals describe, or a coarse ball would shadow its own lit side.
    #[inline(always)]
    pub fn spawn_points(&self, hits: &HitBlock, flags: BsdfFlags, wi: Vectors<S>, is_used: Mask<S>) -> Vectors<S> {
        let mut origins = self.above();
        let goes_under = wi.dot(self.geometric_normal).simd_lt(0.0);
        if flags.transmits {
            let below = self.position - self.geometric_normal * self.offset;
            return Vectors::select(goes_under, below, origins);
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

    /// The shading normal, turned just enough that it mirrors `wo` above the triangle. Otherwise the light would go
    /// into the surface and be lost, as a black rim.
    #[inline(always)]
    pub fn reflecting_normal(&self) -> Vectors<S> {
        let mirrored = self.wo.reflect(self.shading_normal);
        let least_cosine = (0.5 * self.wo.dot(self.geometric_normal)).min(0.02);
        let shortfall = least_cosine - mirrored.dot(self.geometric_normal);
        let raised = (mirrored + self.geometric_normal * shortfall).normalize();
        let turned = (self.wo + raised).normalize();
        let is_turned = shortfall.simd_gt(0.0) & turned.dot(self.geometric_normal).simd_gt(0.0);
        Vectors::select(is_turned, turned, self.shading_normal)
    }
}
