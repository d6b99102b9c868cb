//! A ray in one group's space, and the one rule by which it enters an instance.

use super::primitive::Instance;
use super::ray::{Moment, Ray};
use crate::math::{Aabb, Track};
use glam::{Affine3A, Vec3A};

/// Stretches a box's exit distance to cover the rounding of slab and triangle tests (Ize 2013).
pub(super) const SLACK: f32 = 1.0 + 10.0 * f32::EPSILON;

/// The least size of a direction's component, as a share of the origin's or of 1. With it, neither the inverse nor its
/// product with the origin overflows, so no slab test meets 0 x infinity; and it moves no ray beyond its padding.
pub(super) const LEAST_DIRECTION: f32 = 1e-37;

#[derive(Clone, Copy, Default)]
pub(super) struct LocalRay {
    pub origin: Vec3A,
    pub direction: Vec3A,
    /// The path number of the way into the group.
    pub path: u64,
    /// Where the ray has entered the boxes of all the instances that it is in. No hit is reported nearer.
    pub entry_t: f32,
}

impl LocalRay {
    /// A ray in the root group.
    #[inline(always)]
    pub fn new(ray: &Ray) -> Self {
        let numbers: &[f32; 8] = bytemuck::cast_ref(ray);
        let load = |first: usize| Vec3A::from_vec4(glam::Vec4::from_slice(&numbers[first..]));
        Self { origin: load(0), direction: load(3), path: 0, entry_t: 0.0 }
    }

    /// Other rays miss, whatever an instruction set's minimum and maximum make of NaN.
    #[inline(always)]
    pub fn is_traceable(&self) -> bool {
        let size = self.direction.abs();
        let is_finite = self.origin.abs().cmplt(Vec3A::INFINITY) & size.cmplt(Vec3A::INFINITY);
        is_finite.all() & size.cmpge(Vec3A::splat(f32::MIN_POSITIVE)).any()
    }

    /// One over the direction, finite and with its signs, even those of zeros.
    #[inline(always)]
    pub fn inverse_direction(&self) -> Vec3A {
        let least = self.origin.abs().max(Vec3A::ONE) * LEAST_DIRECTION;
        self.direction.abs().max(least).copysign(self.direction).recip()
    }

    /// The ray inside an instance, if it meets the instance's box between `tmin` and `tmax`.
    ///
    /// Rounding moves a transformed ray by more than any padding covers, so every structure, brute force too,
    /// applies this test and its `entry_t`.
    #[inline(always)]
    pub fn enter(
        &self,
        instance: &Instance,
        inverse_direction: Vec3A,
        [tmin, tmax]: [f32; 2],
        moment: Moment,
    ) -> Option<Self> {
        let (meets_box, near) = self.meets(instance.bounds(), inverse_direction, [tmin, tmax]);
        let matrix = Affine3A::from_cols_array(&instance.inverse);
        let inner = Self {
            origin: matrix.transform_point3a(self.origin),
            direction: matrix.transform_vector3a(self.direction),
            path: self.path + instance.path,
            entry_t: if near > self.entry_t { near } else { self.entry_t },
        };
        match instance.track() {
            Some(motion) if meets_box => self.enter_moving(inner, motion, [tmin, tmax], moment),
            _ => (meets_box & inner.is_traceable()).then_some(inner),
        }
    }

    /// The box of such an instance holds its whole way, so the ray must also meet the one around it at its own time.
    #[inline(never)]
    fn enter_moving(&self, posed: Self, motion: usize, range: [f32; 2], moment: Moment) -> Option<Self> {
        let motion = &moment.motions[motion];
        let [origin, direction] = motion.enter(self.origin, self.direction, Track::time_of(moment.times, moment.ray));
        let inner = Self { origin, direction, ..posed };
        (inner.is_traceable() && inner.meets(motion.contents, inner.inverse_direction(), range).0).then_some(inner)
    }

    /// Whether it meets a box between two distances, and where it enters that.
    #[inline(always)]
    fn meets(&self, bounds: Aabb, inverse_direction: Vec3A, [tmin, tmax]: [f32; 2]) -> (bool, f32) {
        let low = (bounds.min - self.origin) * inverse_direction;
        let high = (bounds.max - self.origin) * inverse_direction;
        let near = low.min(high).max_element();
        let far = low.max(high).min_element() * SLACK;
        ((near <= far) & (tmin <= far) & (near <= tmax), near)
    }
}
