//! What every BSDF gives to the integrator.
//!
//! Its file has three items: `const FLAGS: BsdfFlags`; `fn shades(&Material) -> bool`, which claims materials; and a
//! struct that is a [`Bxdf`].
//!
//! Directions are local, with the shading normal as `z`, and point away from the surface: `wo` back along the path,
//! always above the surface, and `wi` onwards.

use crate::math::Vectors;
use crate::math::lanes::{Floats, LANES, Mask};
use crate::math::record::Record;
use crate::render::mesh_point::MeshPoint;
use crate::scene::Material;
use fearless_simd::prelude::*;

/// A model of scattering, at sixteen points. Each method must be `#[simd]` or `#[inline(always)]`, and no lane may
/// affect another's values.
pub(crate) trait Bxdf<S: Simd> {
    fn new(context: &BsdfContext<S>, points: &impl MaterialPoints) -> Self;

    /// Zero for lobes that scatter in a single direction.
    fn eval(&self, wi: Vectors<S>) -> BsdfEval<S>;

    /// `u_lobe` picks a lobe, and `u` a direction in it. All are in `[0, 1)`.
    fn sample(&self, u_lobe: Floats<S>, u: [Floats<S>; 2]) -> BsdfSample<S>;

    /// Whether all lanes scatter only in single directions, so that sampling lights is of no use.
    #[inline(always)]
    fn is_delta(&self) -> bool {
        false
    }

    /// The share of its samples that go to a diffuse lobe, if it has one. A guide may take its part of those.
    #[inline(always)]
    fn diffuse_share(&self) -> Option<Floats<S>> {
        None
    }

    /// The lanes that one can see through, so that the background shows in place of the sky.
    #[inline(always)]
    fn is_clear(&self, simd: S) -> Mask<S> {
        Mask::splat(simd, false)
    }
}

/// What the integrator must know of a kind of BSDF.
#[derive(Clone, Copy)]
pub(crate) struct BsdfFlags {
    /// It mirrors `wo`, so on an opaque surface the shading normal is turned where that would lead into the surface.
    pub is_glossy: bool,
    /// Light from behind the surface counts too.
    pub transmits: bool,
    /// All that it scatters is in proportion to its colour, so a texel that is drawn at random does as well as a blend.
    pub is_linear_in_color: bool,
}

/// What is known on lanes before a BSDF is made.
pub(crate) struct BsdfContext<S: Simd> {
    pub simd: S,
    pub wo: Vectors<S>,
    /// The material's colour, with its texture and the vertex colours.
    pub color: Vectors<S>,
    /// On a solid, the index of refraction beyond the surface over that on the side of `wo`.
    pub eta: Floats<S>,
    /// Not set where a solid's surface lies within another that owns the space, and so is not there.
    pub is_interface: Mask<S>,
}

/// The material and the point of a mesh that each lane stands for.
pub(crate) trait MaterialPoints {
    fn material(&self, lane: usize) -> &Material;
    fn point(&self, lane: usize) -> MeshPoint<'_>;

    /// Finds a record of parameters for each lane, and turns them into lanes.
    #[inline(always)]
    fn gather<S: Simd, P: Record>(&self, simd: S, parameters: impl Fn(&Material, &MeshPoint) -> P) -> P::Lanes<S> {
        let mut records = [P::default(); LANES];
        for (lane, record) in records.iter_mut().enumerate() {
            *record = parameters(self.material(lane), &self.point(lane));
        }
        P::gather(simd, |lane| &records[lane])
    }
}

/// What a surface does with light from a given direction.
pub(crate) struct BsdfEval<S: Simd> {
    /// The BSDF times the cosine of `wi`.
    pub value: Vectors<S>,
    /// With which sampling would have drawn `wi`, per solid angle.
    pub pdf: Floats<S>,
}

/// A drawn direction.
pub(crate) struct BsdfSample<S: Simd> {
    pub wi: Vectors<S>,
    /// Value over pdf; zero where no direction was found.
    pub weight: Vectors<S>,
    /// Infinite for a lobe of a single direction.
    pub pdf: Floats<S>,
    /// The squared ratio of the indices of refraction, by which `weight` has been divided; 1 if light was not bent.
    pub eta_scale: Floats<S>,
}

impl<S: Simd> BsdfSample<S> {
    #[inline(always)]
    pub fn reflected(wi: Vectors<S>, weight: Vectors<S>, pdf: Floats<S>) -> Self {
        Self { wi, weight, pdf, eta_scale: Floats::splat(pdf.simd, 1.0) }
    }
}
