//! What a path remembers of the glass and mirrors that it has just met, to tell which method owns the light beyond.
//!
//! A **receiver** is a vertex that gathers photons: one that is not specular, or else the first that is not a delta.
//! A path is **straight** while it has only gone through smooth glass since its **anchor**, the last vertex that could
//! sample lights.

use crate::math::lanes::{Ints, Mask};
use crate::math::record::record;
use fearless_simd::prelude::*;
use glam::Vec3;

/// A path is back in the medium of its anchor if their scales differ by less than this.
pub(super) const SAME_MEDIUM: f32 = 1e-3;

/// The bits of a path's `history`.
pub(crate) mod history {
    pub const HAS_RECEIVER: u32 = 1;
    /// One or more specular vertices lie between the last receiver and the ray.
    pub const IS_CAUSTIC: u32 = 2;
    pub const IS_STRAIGHT: u32 = 4;
    /// Glass has parted its colours, and it has those of its sample's wavelength. This bit stays.
    pub const IS_MONOCHROME: u32 = 8;
    /// Its ray is the last of a walk beneath a surface.
    pub const IS_BENEATH: u32 = 16;
    /// It has met only polished glass and mirrors since a medium scattered it. With any of those, it is a caustic too.
    pub const IS_FROM_MEDIUM: u32 = 32;
}

/// The lanes that have any of some bits.
#[inline(always)]
pub(crate) fn has<S: Simd>(history: Ints<S>, bits: u32) -> Mask<S> {
    (history & bits).simd_ne(0)
}

record! {
    /// It lies beside a path by slot, and is written only at specular vertices.
    #[repr(align(64))]
    pub(crate) struct Chain / ChainLanes {
        /// The ray and the path as they left the anchor.
        origin: Vec3,
        direction: Vec3,
        normal: Vec3,
        pdf: f32,
        eta_scale: f32,
        history: u32,
        depth: u32,
        /// How far the path has gone through other media since.
        glass_length: f32,
        /// With which the last receiver drew its direction.
        receiver_pdf: f32,
    }
}

impl Chain {
    pub fn is_in_other_medium(&self, eta_scale: f32) -> bool {
        (eta_scale - self.eta_scale).abs() > SAME_MEDIUM * self.eta_scale
    }
}
