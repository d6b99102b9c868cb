//! The bounds that let one slab test stand for many rays.

use super::rays::{PACKET, PerRay, RayPacket, vector_mask};
use crate::accel::bvh::layout::{Octant, SlabRay, Slabs, WideNode, slab_test};
use crate::accel::bvh::precalc::{RayPrecalc, UNTRACEABLE};
use crate::math::lanes::{Floats, LANES, Mask};
use fearless_simd::prelude::*;

/// Those rays of a packet that share an octant and a longest axis.
pub(super) struct Frustum<'a, S: Simd> {
    pub packet: &'a RayPacket<'a, S>,
    pub members: u64,
    pub octant: Octant,
    /// The axes that the triangle test calls x, y and z.
    pub axes: [usize; 3],
    /// A lower bound on all members' distances to near planes.
    pub to_near: SlabRay<f32>,
    /// An upper bound on their distances to far planes.
    pub to_far: SlabRay<f32>,
}

/// The range of some values, lane by lane. The highest are negated, so that both ends are minima.
#[derive(Clone, Copy)]
struct LaneRange<S: Simd> {
    lowest: Floats<S>,
    negated_highest: Floats<S>,
}

impl<S: Simd> LaneRange<S> {
    #[inline(always)]
    fn empty(simd: S) -> Self {
        let infinity = Floats::splat(simd, f32::INFINITY);
        Self { lowest: infinity, negated_highest: infinity }
    }

    #[inline(always)]
    fn include(&mut self, lanes: Mask<S>, values: Floats<S>) {
        self.lowest = lanes.select(self.lowest.min(values), self.lowest);
        self.negated_highest = lanes.select(self.negated_highest.min(-values), self.negated_highest);
    }

    /// The two ends over all lanes: the lowest first, unless they are to be reversed.
    #[inline(always)]
    fn ends(&self, is_reversed: bool) -> [f32; 2] {
        let lowest = self.lowest.reduce_min();
        let highest = -self.negated_highest.reduce_min();
        if is_reversed { [highest, lowest] } else { [lowest, highest] }
    }
}

/// Sets one axis of a bound. One ray's origin times another's inverse direction may overflow: then every plane is put
/// at the distance `unbounded`, so that the axis culls nothing.
#[inline(always)]
fn set_axis(bound: &mut SlabRay<f32>, axis: usize, origin: f32, inverse: f32, unbounded: f32) {
    let offset = -origin * inverse;
    let is_finite = offset.is_finite();
    bound.scale[axis] = if is_finite { inverse } else { 1e-30f32.copysign(inverse) };
    bound.offset[axis] = if is_finite { offset } else { unbounded };
}

impl<'a, S: Simd> Frustum<'a, S> {
    /// Takes the first of the rays, and all of them that are of its class.
    #[inline(always)]
    pub fn take(simd: S, packet: &'a RayPacket<'a, S>, rays: &mut u64) -> Self {
        let lead = rays.trailing_zeros() as usize % PACKET;
        let class = packet.precalc[lead / LANES].class[lead % LANES];
        let mut origins = [LaneRange::empty(simd); 3];
        let mut inverses = [LaneRange::empty(simd); 3];
        let mut members = 0;
        for (vector, precalc) in packet.precalc.iter().enumerate() {
            let is_member = vector_mask(simd, *rays, vector) & precalc.class.simd_eq(class);
            for axis in [0, 1, 2] {
                origins[axis].include(is_member, precalc.origin[axis]);
                inverses[axis].include(is_member, precalc.slab.scale[axis]);
            }
            members |= is_member.to_bitmask() << (vector * LANES);
        }
        *rays &= !members;

        let mut to_near = SlabRay::default();
        let mut to_far = SlabRay::default();
        for axis in [0, 1, 2] {
            let is_negative = class >> axis & 1 == 1;
            let [rear_origin, front_origin] = origins[axis].ends(is_negative);
            let [least_inverse, greatest_inverse] = inverses[axis].ends(is_negative);
            set_axis(&mut to_near, axis, front_origin, least_inverse, -f32::MAX);
            set_axis(&mut to_far, axis, rear_origin, greatest_inverse, f32::MAX);
        }
        let z = class as usize / 8 % 3;
        Self {
            packet,
            members: if class == UNTRACEABLE { 0 } else { members },
            octant: Octant::new(class),
            axes: [(z + 1) % 3, (z + 2) % 3, z],
            to_near,
            to_far,
        }
    }

    /// The members that enter one child of a node.
    #[inline(always)]
    pub fn entering(&self, node: &WideNode, lane: usize, tmin: &PerRay<S>, tmax: &PerRay<S>) -> u64 {
        let simd = tmin[0].simd;
        let zeros = [Floats::splat(simd, 0.0); 3];
        let mut slabs = Slabs { near: zeros, far: zeros };
        for axis in [0, 1, 2] {
            slabs.near[axis] = Floats::splat(simd, node.row(axis, self.octant.near[axis])[lane]);
            slabs.far[axis] = Floats::splat(simd, node.row(axis, self.octant.far[axis])[lane]);
        }
        let mut inside = 0;
        for (vector, RayPrecalc { slab, .. }) in self.packet.precalc.iter().enumerate() {
            let (near, far) = slab_test(slabs, slab, slab, tmin[vector], tmax[vector]);
            inside |= near.simd_le(far).to_bitmask() << (vector * LANES);
        }
        inside & self.members
    }
}
