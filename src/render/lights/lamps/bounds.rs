//! A guess at how much light some lamps give to a point. It is never 0 where the truth is not.

use crate::math::Aabb;
use crate::math::lanes::{Floats, only};
use crate::math::record::record;
use crate::render::lights::sample::LightSampleContextLanes;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3, Vec3A};

/// Where one or more lamps are, how strong, and which way they shine.
#[derive(Clone, Copy)]
pub(super) struct LightBounds {
    pub aabb: Aabb,
    /// Area times radiance, or what a point light has to match it.
    pub power: f32,
    /// The mean of the normals: zero for lamps that shine all round.
    axis: Vec3A,
    /// How far any normal is from `axis`.
    spread: f32,
    /// How far any lamp's plane is behind the centre.
    depth: f32,
}

impl LightBounds {
    /// Shines alike in all directions.
    pub fn omnidirectional(aabb: Aabb, power: f32) -> Self {
        Self { aabb, power, axis: Vec3A::ZERO, spread: 1.0, depth: 0.0 }
    }

    /// Shines to one side of the plane through a point.
    pub fn one_sided(aabb: Aabb, power: f32, normal: Vec3A, point: Vec3A) -> Self {
        Self { aabb, power, axis: normal, spread: 0.0, depth: normal.dot(aabb.center() - point) }
    }

    pub fn union<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let mut aabb = Aabb::EMPTY;
        let mut power = 0.0;
        let mut weighted_axes = DVec3::ZERO;
        for part in parts.clone() {
            aabb = aabb.join(part.aabb);
            power += f64::from(part.power);
            weighted_axes += part.axis.as_dvec3() * f64::from(part.power);
        }
        let axis = (weighted_axes / f64::max(power, 1e-300)).as_vec3a();

        let mut spread = 0.0f32;
        let mut depth = f32::MIN;
        for part in parts {
            let shift = aabb.center() - part.aabb.center();
            spread = spread.max(part.axis.distance(axis) + part.spread);
            depth = depth.max(part.depth + part.axis.dot(shift) + part.spread * shift.length());
        }
        Self { aabb, power: power as f32, axis, spread, depth }
    }

    pub fn pack(&self) -> PackedLightBounds {
        let half_size = self.aabb.size() * 0.5;
        PackedLightBounds {
            center: self.aabb.center().into(),
            half_size: half_size.into(),
            axis: self.axis.into(),
            spread: self.spread,
            depth: self.depth,
            softening: (0.25 * half_size.length_squared()).max(1e-30),
            // A bound on the cosine overstates its mean: four times over for a ball.
            power: self.power / (1.0 + 3.0 * self.spread * self.spread),
            ..Default::default()
        }
    }
}

record! {
    /// [`LightBounds`] as `importance` reads them.
    pub(super) struct PackedLightBounds / LightBoundsLanes {
        center: Vec3,
        half_size: Vec3,
        axis: Vec3,
        spread: f32,
        depth: f32,
        /// Added to the squared distance, so that importance stays finite within the box.
        softening: f32,
        power: f32,
    }
}

impl PackedLightBounds {
    /// Its size without the padding.
    pub const USED_WORDS: usize = std::mem::offset_of!(Self, padding) / 4;
}

impl<S: Simd> LightBoundsLanes<S> {
    /// Power, times bounds on the cosines at both ends, over the squared distance (after Conty Estevez and Kulla
    /// 2018). The lanes hold either many bounds for one point, or many points for the same bounds.
    #[inline(always)]
    pub fn importance(&self, context: &LightSampleContextLanes<S>) -> Floats<S> {
        let normal = context.normal;
        let to_center = self.center - context.position;
        let inverse_distance = 1.0 / (to_center.dot(to_center) + self.softening).sqrt();

        let both_sides = only(normal.dot(normal).simd_eq(0.0), Floats::splat(self.power.simd, 1.0));
        let height = normal.dot(to_center) + normal.abs().dot(self.half_size);
        let cos_receiver = (height * inverse_distance + both_sides).min(1.0).max(0.0);

        let in_front = self.depth - self.axis.dot(to_center);
        let cos_emitter = (in_front * inverse_distance + self.spread).min(1.0 + self.spread).max(0.0);
        (self.power * inverse_distance * inverse_distance).min(1e36) * cos_receiver * cos_emitter
    }
}
