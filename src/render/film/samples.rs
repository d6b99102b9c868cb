//! What the integrator hands to the film.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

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

    /// The name of each of [`Self::values`] as a layer.
    pub(super) const NAMES: [&str; 9] =
        ["albedo.R", "albedo.G", "albedo.B", "normal.X", "normal.Y", "normal.Z", "depth.Z", "object.id", "material.id"];
    /// How many of them, from the first, can be averaged.
    pub(super) const AVERAGED: usize = 6;

    pub(super) fn values(&self) -> &[f32; Self::NAMES.len()] {
        bytemuck::cast_ref(self)
    }
}
