//! The ways to divide primitives in two, which are all that the kinds of BVH differ in.

use super::linear::MortonCodes;
use super::prim_ref::{PrimRef, Split};
use super::{classic, sah};
use crate::Result;
use crate::accel::Structure;
use crate::math::{Isa, Pages};
use fearless_simd::Simd;

pub(super) enum Splitter {
    Sah,
    Median,
    Midpoint,
    Linear(MortonCodes),
}

impl Splitter {
    /// The splitter of a structure, for one group. It may reorder the primitives.
    pub fn new(structure: Structure, prims: &mut Pages<PrimRef>, isa: Isa) -> Result<Self> {
        Ok(match structure {
            Structure::BvhMedian => Self::Median,
            Structure::BvhMidpoint => Self::Midpoint,
            Structure::Lbvh => Self::Linear(MortonCodes::sort(prims, isa)?),
            _ => Self::Sah,
        })
    }

    /// Reorders two or more primitives so that the low side comes first. `first` is their place among the group's.
    /// If a side is left empty, the builder halves them as they lie.
    #[inline(always)]
    pub fn split<S: Simd>(&self, simd: S, prims: &mut [PrimRef], first: usize) -> Split {
        match self {
            Self::Sah => sah::split(simd, prims),
            Self::Median => classic::split_at_median(simd, prims),
            Self::Midpoint => classic::split_at_midpoint(simd, prims),
            Self::Linear(codes) => codes.split(simd, prims, first),
        }
    }

    /// How many of the largest interior nodes are rearranged afterwards, in a tree of some number of primitives.
    pub fn nodes_to_reinsert(&self, primitives: usize) -> usize {
        match self {
            // More gains little, and this stage runs on one thread.
            Self::Sah => (primitives / 256).clamp(64, 2048),
            Self::Median | Self::Midpoint | Self::Linear(_) => 0,
        }
    }
}
