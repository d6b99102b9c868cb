//! What a path carries along its current ray.

use crate::math::record::{Flag, record};
use crate::render::sampling::Sampler;
use fearless_simd::prelude::*;
use glam::Vec3;

record! {
    /// One cache line. What few scenes need, such as a wavelength, can lie beside it by slot.
    #[repr(align(64))]
    pub(crate) struct PathState / PathStateLanes {
        /// The share of the light along this ray that reaches the camera.
        throughput: Vec3,
        /// Which of the wave's samples it is.
        slot: u32,
        /// The normal that lamps were chosen by at its last vertex.
        normal: Vec3,
        /// With which its direction was drawn, per solid angle. Infinite where no light sample could have found it.
        pdf: f32,
        /// Undoes the change of radiance inside glass, which says nothing about whether the path is worth going on.
        eta_scale: f32,
        /// How many vertices lie behind it.
        depth: u32,
        /// How many of those count against `Settings::bounces`.
        bounces: u32,
        /// For its [`Sampler`].
        pixel_key: u32,
        reversed_index: u32,
        /// The solids that the ray is in, as one of the wave's `MediumStacks`.
        medium: u32,
        /// Whether it has met nothing since the camera but clear glass, and has gone through that.
        sees_background: Flag,
    }
}

impl PathState {
    /// Whether its ray left the camera, or a lobe of a single direction.
    #[inline(always)]
    pub fn is_delta(&self) -> bool {
        !self.pdf.is_finite()
    }
}

impl<S: Simd> PathStateLanes<S> {
    /// The random numbers of the vertex at the end of each ray.
    #[inline(always)]
    pub fn sampler(&self) -> Sampler<S> {
        Sampler { pixel_key: self.pixel_key, reversed_index: self.reversed_index, depth: self.depth }
    }
}
