//! The stacks of the rays in flight: references to visit, and the distances at which the ray enters them.
//!
//! Their size is known from the tree's depth, so the hot accesses go unchecked.

use super::layout::{DONE, NodeRef, WIDTH};
use fearless_simd::{f32x8, mask32x8, prelude::*, u32x8};

pub(super) struct Stacks {
    references: Vec<NodeRef>,
    distances: Vec<f32>,
    stride: usize,
}

impl Stacks {
    /// Stacks that hold `DONE`, with room for `size` entries on top of that.
    pub fn new(count: usize, size: usize) -> Self {
        // Whole vectors are written past the top. An odd number of cache lines spreads stacks over the cache's sets.
        let stride = (1 + size + WIDTH).next_multiple_of(32) + 16;
        Self { references: vec![DONE; (count + 1) * stride], distances: vec![0.0; (count + 1) * stride], stride }
    }

    /// The index of a stack's first entry. It starts a cache line, so that few vectors straddle two.
    pub fn bottom(&self, stack: usize) -> usize {
        stack * self.stride + self.references.as_ptr().align_offset(64) % 16
    }

    #[inline(always)]
    pub fn borrow(&mut self) -> StacksMut<'_> {
        let shift = (self.distances.as_ptr().align_offset(64) + 16 - self.bottom(0)) % 16;
        StacksMut { references: &mut self.references, distances: &mut self.distances[shift..] }
    }
}

pub(super) struct StacksMut<'a> {
    references: &'a mut [NodeRef],
    distances: &'a mut [f32],
}

impl StacksMut<'_> {
    /// Stores a reference that no hit can drop.
    #[inline(always)]
    pub fn set(&mut self, index: usize, reference: NodeRef) {
        self.references[index] = reference;
        self.distances[index] = 0.0;
    }

    /// # Safety
    /// The index must lie within a stack's size.
    #[inline(always)]
    pub unsafe fn get(&self, index: usize) -> NodeRef {
        // SAFETY: by the caller's promise.
        unsafe { *self.references.get_unchecked(index) }
    }

    /// Stores some lanes from an index on, and returns the index after them.
    ///
    /// # Safety
    /// The index must lie within a stack's size.
    #[inline(always)]
    pub unsafe fn put<S: Simd>(
        &mut self,
        index: usize,
        lanes: mask32x8<S>,
        references: u32x8<S>,
        distances: Option<f32x8<S>>,
    ) -> usize {
        // SAFETY: each stack has room for a whole vector beyond its size.
        unsafe {
            references.compress(lanes).store_slice(self.references.get_unchecked_mut(index..index + WIDTH));
            if let Some(distances) = distances {
                distances.compress(lanes).store_slice(self.distances.get_unchecked_mut(index..index + WIDTH));
            }
        }
        index + lanes.to_bitmask().count_ones() as usize
    }

    /// Removes what the ray enters only beyond a distance, and returns the new top. Doing that when a hit is found,
    /// and not as entries are popped, keeps the pop free of branches.
    ///
    /// # Safety
    /// `bottom` and `top` must be the first and last entries of one stack.
    #[inline(always)]
    pub unsafe fn drop_beyond<S: Simd>(&mut self, simd: S, bottom: usize, top: usize, distance: f32) -> usize {
        let lane = u32x8::from_fn(simd, |lane| lane as u32);
        let mut kept = bottom;
        let mut first = bottom;
        loop {
            // SAFETY: `kept <= first <= top`, and the stack has room for a whole vector beyond its size.
            unsafe {
                let distances = f32x8::from_slice(simd, self.distances.get_unchecked(first..first + WIDTH));
                let references = u32x8::from_slice(simd, self.references.get_unchecked(first..first + WIDTH));
                let live = distances.simd_le(distance) & lane.simd_le((top - first) as u32);
                kept = self.put(kept, live, references, Some(distances));
            }
            first += WIDTH;
            if first > top {
                return kept - 1;
            }
        }
    }
}
