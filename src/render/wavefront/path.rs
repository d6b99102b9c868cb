//! What a path carries along its current ray.

use crate::math::record::record;
use crate::render::sampling::Sampler;
use fearless_simd::prelude::*;
use glam::Vec3;

record! {
    /// One cache line. What few scenes need, such as more media or a wavelength, can lie beside it by slot.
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
        /// How often it has scattered.
        bounces: u32,
        /// For its [`Sampler`].
        pixel_key: u32,
        reversed_index: u32,
        /// Of the medium that the ray goes through.
        absorption: Vec3,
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
        Sampler { pixel_key: self.pixel_key, reversed_index: self.reversed_index, bounces: self.bounces }
    }
}
