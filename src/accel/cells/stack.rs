//! What a ray has yet to visit, with the nearest on top.

use super::reference::{CellRef, EMPTY};
use super::thick_ray::{CELL_SLACK, RayInterval};
use fearless_simd::{f32x8, mask32x8, prelude::*, u32x8};

const WIDTH: usize = 8;

/// Its bottom entry is `EMPTY`, and stays. It grows as needed: neither nests nor lists have a useful bound.
pub(super) struct CellStack {
    /// Three rows, each with `capacity` places: references, and the bits of their intervals' near and far ends.
    words: Vec<u32>,
    capacity: usize,
    top: usize,
}

/// The children of a node, from far to near.
pub(super) struct ChildIntervals<S: Simd> {
    pub references: u32x8<S>,
    pub near: f32x8<S>,
    pub far: f32x8<S>,
}

impl CellStack {
    pub fn new() -> Self {
        const CAPACITY: usize = 48;
        Self { words: vec![EMPTY; 3 * CAPACITY], capacity: CAPACITY, top: 0 }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.top = 0;
    }

    #[inline(always)]
    pub fn peek(&self) -> CellRef {
        self.words[self.top]
    }

    #[inline(always)]
    pub fn pop(&mut self) -> RayInterval {
        let near = f32::from_bits(self.words[self.capacity + self.top]);
        let far = f32::from_bits(self.words[2 * self.capacity + self.top]);
        self.top -= 1;
        RayInterval { near, far }
    }

    /// Changes the reference on top if `stays`, and otherwise pops it.
    #[inline(always)]
    pub fn replace_or_pop(&mut self, stays: bool, reference: CellRef) {
        self.words[self.top] = reference;
        self.top -= usize::from(!stays);
    }

    /// Pushes an entry if it is wanted, with no branch on that.
    #[inline(always)]
    pub fn push_if(&mut self, is_wanted: bool, reference: CellRef, interval: RayInterval) {
        self.reserve();
        for (row, word) in [reference, interval.near.to_bits(), interval.far.to_bits()].into_iter().enumerate() {
            self.words[row * self.capacity + self.top + 1] = word;
        }
        self.top += usize::from(is_wanted);
    }

    /// Pushes the children that the ray visits and that hold anything.
    #[inline(always)]
    pub fn push_children<S: Simd>(&mut self, ChildIntervals { references, near, far }: ChildIntervals<S>) {
        self.reserve();
        let is_wanted = near.simd_le(far * CELL_SLACK) & references.simd_ne(EMPTY);
        self.top += self.store(self.top + 1, [references, near.to_bits(), far.to_bits()], is_wanted);
    }

    /// Removes what the ray enters only after a hit. The hit may lie beyond the cell in which it was found, so
    /// nearer entries stay.
    #[inline(always)]
    pub fn drop_beyond<S: Simd>(&mut self, simd: S, t: f32) {
        self.reserve();
        let lane = u32x8::from_fn(simd, |lane| lane as u32);
        let mut kept = 1;
        let mut first = 1;
        while first <= self.top {
            let mut rows = [lane; 3];
            for (row, words) in rows.iter_mut().enumerate() {
                *words = u32x8::from_slice(simd, &self.words[row * self.capacity + first..][..WIDTH]);
            }
            let stays = f32x8::from_bits(rows[1]).simd_le(t * CELL_SLACK) & lane.simd_le((self.top - first) as u32);
            kept += self.store(kept, rows, stays);
            first += WIDTH;
        }
        self.top = kept - 1;
    }

    /// Writes some lanes as entries from `first` on, and returns how many they are.
    #[inline(always)]
    fn store<S: Simd>(&mut self, first: usize, rows: [u32x8<S>; 3], lanes: mask32x8<S>) -> usize {
        let capacity = self.capacity;
        let all = &mut self.words[first..];
        for (row, words) in rows.into_iter().enumerate() {
            words.compress(lanes).store_slice(&mut all[row * capacity..row * capacity + WIDTH]);
        }
        lanes.to_bitmask().count_ones() as usize
    }

    /// Makes space for a whole vector above the top.
    #[inline(always)]
    fn reserve(&mut self) {
        if self.top + WIDTH >= self.capacity {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let mut words = vec![EMPTY; 2 * self.words.len()];
        for (new_row, row) in words.chunks_mut(2 * self.capacity).zip(self.words.chunks(self.capacity)) {
            new_row[..row.len()].copy_from_slice(row);
        }
        self.words = words;
        self.capacity *= 2;
    }
}
