//! Three levels of a binary tree of planes in one node, so that a ray takes them in one step, on eight lanes.
//!
//! Planes are numbered as in a heap: plane 1 has plane 2 below and plane 3 above it, and so on down to 8 to 15, which
//! are the children. A missing plane lies at infinity, with all below it.

use super::split_plane::SplitPlane;
use crate::accel::cells::reference::CellRef;
use crate::accel::cells::stack::ChildIntervals;
use crate::accel::cells::thick_ray::{RayInterval, THICKNESS, ThickRay};
use crate::math::intrinsics::permute;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*, u32x8};

pub(super) const CHILDREN: usize = 8;
/// The planes of a node by their numbers. There is none with number 0.
pub(super) type NodePlanes = [Option<SplitPlane>; CHILDREN];

/// A node whose planes are all axis-aligned.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(in crate::accel::cells) struct AxialNode {
    /// In place 0 is how far beyond a plane the primitives of each side may be hit. That is rounded up, to make room
    /// for the planes' axes in its low bits, two each.
    positions: [f32; CHILDREN],
    pub children: [CellRef; CHILDREN],
}

/// A node with planes of any direction.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(in crate::accel::cells) struct ObliqueNode {
    normals: [[f32; CHILDREN]; 3],
    /// In place 0 is how far beyond a plane the primitives of each side may be hit.
    offsets: [f32; CHILDREN],
    pub children: [CellRef; CHILDREN],
}

/// Where a ray meets each plane of a node.
struct Crossings<S: Simd> {
    /// Where it has left the side that it is on first...
    leaves: f32x8<S>,
    /// ...and, a little before that, where it comes to the other.
    arrives: f32x8<S>,
    /// 1 where it is first above the plane, and otherwise 0.
    is_falling: u32x8<S>,
}

impl AxialNode {
    /// `None` if a plane is oblique.
    pub(super) fn new(planes: &NodePlanes, padding: f32, children: [CellRef; CHILDREN]) -> Option<Self> {
        let mut positions = [f32::INFINITY; CHILDREN];
        let mut axes = 0;
        for (number, plane) in planes.iter().enumerate() {
            let Some(plane) = plane else { continue };
            positions[number] = plane.offset;
            axes |= (plane.axis()? as u32) << (2 * number);
        }
        positions[0] = f32::from_bits((padding.to_bits() | 0xffff) + 1 + axes);
        Some(Self { positions, children })
    }

    #[inline(always)]
    pub fn children<S: Simd>(&self, simd: S, ray: &ThickRay, interval: RayInterval) -> ChildIntervals<S> {
        let axes = u32x8::splat(simd, self.positions[0].to_bits()) >> (lane_numbers(simd) << 1) & 3;
        let (distance, inverse) = self.towards(simd, ray, axes);
        descend(self.crossings(distance, inverse), &self.children, interval, ray)
    }

    /// Like [`Self::children`] for an octree, where the planes of a level are one: across x, then y, then z.
    #[inline(always)]
    pub fn octants<S: Simd>(&self, simd: S, ray: &ThickRay, interval: RayInterval) -> ChildIntervals<S> {
        let (distance, inverse) = self.towards(simd, ray, u32x8::load_array(simd, [0, 0, 1, 1, 2, 2, 2, 2]));
        let crossings = self.crossings(distance, inverse);
        let mut children = whole(simd, interval, ray);
        for level in 0..3 {
            children.narrow(level, &crossings, u32x8::splat(simd, 1 << level));
        }
        let order = lane_numbers(simd) ^ (!ray.octant.reverse_bits() >> 29);
        ChildIntervals { references: permute(u32x8::load_array_ref(simd, &self.children), order), ..children }
    }

    /// From the ray's origin to each plane, and the inverse of its direction along that plane's axis.
    #[inline(always)]
    fn towards<S: Simd>(&self, simd: S, ray: &ThickRay, axes: u32x8<S>) -> (f32x8<S>, f32x8<S>) {
        let origin_and_inverse = u32x8::load_array(simd, bytemuck::cast([ray.origin, ray.inverse]));
        let origin = f32x8::from_bits(permute(origin_and_inverse, axes));
        let inverse = f32x8::from_bits(permute(origin_and_inverse, axes | 4));
        (f32x8::load_array_ref(simd, &self.positions) - origin, inverse)
    }

    #[inline(always)]
    fn crossings<S: Simd>(&self, distance: f32x8<S>, inverse: f32x8<S>) -> Crossings<S> {
        Crossings::new(distance, inverse, f32x8::splat(inverse.simd, self.positions[0]))
    }
}

impl ObliqueNode {
    pub(super) fn new(planes: &NodePlanes, padding: f32, children: [CellRef; CHILDREN]) -> Self {
        let normals = [0, 1, 2].map(|axis| planes.map(|plane| plane.map_or(1.0, |plane| plane.normal[axis])));
        let mut offsets = planes.map(|plane| plane.map_or(f32::INFINITY, |plane| plane.offset));
        // Up to sqrt(3) paddings along a normal, one that the builder takes as on the plane, and the rounding here.
        offsets[0] = 4.0 * padding;
        Self { normals, offsets, children }
    }

    #[inline(always)]
    pub fn children<S: Simd>(&self, simd: S, ray: &ThickRay, interval: RayInterval) -> ChildIntervals<S> {
        let mut distance = f32x8::load_array_ref(simd, &self.offsets);
        let mut speed = f32x8::splat(simd, 0.0);
        let mut magnitude = f32x8::splat(simd, 0.0);
        for (axis, normal) in self.normals.iter().enumerate() {
            let normal = f32x8::load_array_ref(simd, normal);
            distance -= normal * ray.origin[axis];
            speed += normal * ray.direction[axis];
            magnitude += (normal * ray.direction[axis]).abs();
        }
        // A ray nearly in a plane is thick across it all the same, which no slack on distances could cover.
        let thickness = magnitude * (interval.far.min(ray.tmax) * (2.0 * THICKNESS)) + self.offsets[0];
        let inverse = 1.0 / speed.abs().max(f32::MIN_POSITIVE).copysign(speed);
        descend(Crossings::new(distance, inverse, thickness), &self.children, interval, ray)
    }
}

impl<S: Simd> Crossings<S> {
    #[inline(always)]
    fn new(distance: f32x8<S>, inverse_speed: f32x8<S>, thickness: f32x8<S>) -> Self {
        let beyond = thickness.copysign(inverse_speed);
        let leaves = (distance + beyond) * inverse_speed;
        let arrives = (distance - beyond) * inverse_speed;
        Self { leaves, arrives, is_falling: inverse_speed.to_bits() >> 31 }
    }
}

/// Goes down all eight ways at once. The bits of a lane's number, from the highest, are set where it takes the side
/// that the ray is on first, so the lanes end up from far to near.
#[inline(always)]
fn descend<S: Simd>(
    crossings: Crossings<S>,
    references: &[CellRef; CHILDREN],
    interval: RayInterval,
    ray: &ThickRay,
) -> ChildIntervals<S> {
    let simd = crossings.leaves.simd;
    let mut children = whole(simd, interval, ray);
    let mut planes = u32x8::splat(simd, 1);
    for level in 0..3 {
        children.narrow(level, &crossings, planes);
        let takes_second = !lane_numbers(simd) >> (2 - level) & 1;
        planes = planes << 1 | takes_second ^ permute(crossings.is_falling, planes);
    }
    ChildIntervals { references: permute(u32x8::load_array_ref(simd, references), planes), ..children }
}

/// The ray's whole interval in every lane.
#[inline(always)]
fn whole<S: Simd>(simd: S, interval: RayInterval, ray: &ThickRay) -> ChildIntervals<S> {
    let near = f32x8::splat(simd, interval.near);
    let far = f32x8::splat(simd, interval.far).min(ray.tmax);
    ChildIntervals { references: u32x8::splat(simd, 0), near, far }
}

impl<S: Simd> ChildIntervals<S> {
    /// Clips each lane's interval at its plane of one level.
    #[inline(always)]
    fn narrow(&mut self, level: u32, crossings: &Crossings<S>, planes: u32x8<S>) {
        let takes_first = (lane_numbers(planes.simd) & (4 >> level)).simd_ne(0);
        let leaves = f32x8::from_bits(permute(crossings.leaves.to_bits(), planes));
        let arrives = f32x8::from_bits(permute(crossings.arrives.to_bits(), planes));
        self.far = takes_first.select(self.far.min(leaves), self.far);
        self.near = takes_first.select(self.near, self.near.max(arrives));
    }
}

#[inline(always)]
fn lane_numbers<S: Simd>(simd: S) -> u32x8<S> {
    u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7])
}
