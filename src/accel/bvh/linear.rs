//! The linear BVH (Lauterbach et al. 2009): primitives are sorted once, by the Morton codes of their centres, and each
//! range is split where the highest bit of its codes changes.

use super::classic::split_at_midpoint;
use super::prim_ref::{CenterBounds, PARALLEL_PRIMS, PrimRef, Split, center_bounds};
use crate::Result;
use crate::math::radix::{self, Keyed};
use crate::math::{Isa, Pages, morton, parallel, with_simd};
use fearless_simd::{i32x4, prelude::*};
use fearless_simd_macros::simd;

/// The codes of a group's primitives, in order.
pub(super) struct MortonCodes(Pages<Keyed>);

impl MortonCodes {
    /// Puts the primitives in the order of their codes.
    pub fn sort(prims: &mut Pages<PrimRef>, isa: Isa) -> Result<Self> {
        let mut codes = Pages::dense(prims.len())?;
        with_simd!(isa, simd => encode(simd, prims, 0, center_bounds(simd, prims), &mut codes));
        radix::sort(&mut codes, 3 * morton::BITS_3D)?;

        let unsorted = &prims[..];
        let mut sorted = Pages::dense(prims.len())?;
        parallel::for_each(sorted.chunks_mut(PARALLEL_PRIMS).zip(codes.chunks(PARALLEL_PRIMS)), |(sorted, codes)| {
            for (prim, code) in sorted.iter_mut().zip(codes) {
                *prim = unsorted[code.value as usize];
            }
        });
        *prims = sorted;
        Ok(Self(codes))
    }

    /// Splits the primitives from place `first` on.
    #[inline(always)]
    pub fn split<S: Simd>(&self, simd: S, prims: &mut [PrimRef], first: usize) -> Split {
        let codes = &self.0[first..first + prims.len()];
        // Primitives that one code cannot tell apart, such as a teapot's in a stadium, are split as finer codes would.
        let Some(bit) = (codes[0].key ^ codes[codes.len() - 1].key).checked_ilog2() else {
            return split_at_midpoint(simd, prims);
        };
        Split { axis: bit as usize % 3, count: codes.partition_point(|code| code.key >> bit & 1 == 0) }
    }
}

/// Codes the primitives from place `first` on, in a cube around all centres.
#[simd]
fn encode<S: Simd>(simd: S, prims: &[PrimRef], first: usize, centers: CenterBounds<S>, codes: &mut [Keyed]) {
    if codes.len() > PARALLEL_PRIMS {
        let (left, right) = codes.split_at_mut(codes.len() / 2);
        let middle = first + left.len();
        parallel::join(|| encode(simd, prims, first, centers, left), || encode(simd, prims, middle, centers, right));
        return;
    }
    let size = centers.high - centers.low;
    let scale = ((1 << morton::BITS_3D) as f32 * 0.9999) / size[0].max(size[1]).max(size[2]).max(1e-30);
    for (code, index) in codes.iter_mut().zip(first..) {
        let cell = ((prims[index].center(simd) - centers.low) * scale).to_int::<i32x4<S>>().cast_unsigned();
        let bits = morton::spread_3d(cell);
        *code = Keyed { key: bits[0] | bits[1] << 1 | bits[2] << 2, value: index as u32 };
    }
}
