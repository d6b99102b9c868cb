//! What the integrator hands to the film.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec4};

/// Finished samples, in the order in which they were asked for.
pub(crate) struct Samples {
    /// Premultiplied colour, and alpha.
    pub colors: Vec<Vec4>,
    /// Empty unless they were asked for.
    pub aovs: Vec<Aov>,
    /// How many rays they took.
    pub rays: u64,
}

/// Arbitrary output variables: what a sample sees first. They become the film's layers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Aov {
    pub albedo: Vec3,
    pub normal: Vec3,
    pub depth: f32,
    pub object: f32,
    pub material: f32,
}

impl Aov {
    /// Of a sample that meets nothing.
    pub const MISS: Self =
        Self { albedo: Vec3::ZERO, normal: Vec3::ZERO, depth: f32::INFINITY, object: 0.0, material: 0.0 };

    /// The number of its [`Self::values`].
    pub(super) const COUNT: usize = 9;
    /// How many of them, from the first, can be averaged.
    pub(super) const AVERAGED: usize = 6;

    pub(super) fn values(&self) -> &[f32; Self::COUNT] {
        bytemuck::cast_ref(self)
    }
}

/// What the ray through the centre of a pixel meets.
#[derive(Clone, Copy)]
pub(crate) struct CenterHit {
    pub depth: f32,
    pub object: f32,
    pub material: f32,
    /// In the scene's coordinates.
    pub position: DVec3,
}

impl CenterHit {
    pub const MISS: Self = Self { depth: f32::INFINITY, object: 0.0, material: 0.0, position: DVec3::ZERO };

    /// The number of its [`Self::values`].
    pub(super) const COUNT: usize = 6;

    pub(super) fn values(&self) -> [f64; Self::COUNT] {
        let DVec3 { x, y, z } = self.position;
        [self.depth.into(), self.object.into(), self.material.into(), x, y, z]
    }
}

/// The id that layers give an instance's path number or a material's index.
///
/// Ids count from 1, and wrap round at 2^24, the most that an EXR float holds exactly.
pub(crate) fn layer_id(index: u64) -> u32 {
    (index % (1 << 24) + 1) as u32
}
