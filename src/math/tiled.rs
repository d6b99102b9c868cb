//! Arrays of two or three dimensions that keep neighbours near each other in memory.

use super::{check_memory, morton};
use glam::{UVec2, UVec3};
use std::ops::{Index, IndexMut};

/// Asking the system takes longer than making a small array does, so below this size it is not asked.
const SURELY_FITS: usize = 1 << 30;

fn fits_in_memory<T>(count: usize) -> bool {
    let bytes = count.saturating_mul(size_of::<T>().max(1));
    bytes <= SURELY_FITS || check_memory(bytes as u64).is_ok()
}

/// Where each element of an array is stored.
pub trait Layout {
    /// The coordinates of an element, and also the size of the array.
    type Point: Copy;

    /// The layout of an array of some size.
    fn new(size: Self::Point) -> Self;

    /// How many places the array takes, with those that round it up to whole tiles; `usize::MAX` if the array
    /// is too large to lay out.
    fn places(&self) -> usize;

    /// The place of a point. No two points inside the array share one; that of any other point means nothing.
    fn place(&self, point: Self::Point) -> usize;
}

/// An array in some [`Layout`].
///
/// ```
/// use raywright::glam::uvec2;
/// use raywright::math::tiled::{Tiled, Tiles};
///
/// let mut heights = Tiled::<f32, Tiles<4>>::new(uvec2(100, 30), 0.0);
/// heights[uvec2(99, 29)] = 2.5;
/// assert_eq!(heights.stored().iter().sum::<f32>(), 2.5);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Tiled<T, L> {
    layout: L,
    elements: Vec<T>,
}

impl<T: Clone, L: Layout> Tiled<T, L> {
    /// An array that holds one value everywhere.
    ///
    /// If it is too large for this machine's memory, it has no elements: [`Self::stored`] is empty.
    pub fn new(size: L::Point, value: T) -> Self {
        let layout = L::new(size);
        let length = if fits_in_memory::<T>(layout.places()) { layout.places() } else { 0 };
        Self { elements: vec![value; length], layout }
    }

    /// Where its elements are.
    pub fn layout(&self) -> &L {
        &self.layout
    }

    /// The elements by their places, with the unused ones between them.
    pub fn stored(&self) -> &[T] {
        &self.elements
    }

    /// Like [`Self::stored`], to write to.
    pub fn stored_mut(&mut self) -> &mut [T] {
        &mut self.elements
    }
}

impl<T, L: Layout> Index<L::Point> for Tiled<T, L> {
    type Output = T;

    #[inline(always)]
    fn index(&self, point: L::Point) -> &T {
        &self.elements[self.layout.place(point)]
    }
}

impl<T, L: Layout> IndexMut<L::Point> for Tiled<T, L> {
    #[inline(always)]
    fn index_mut(&mut self, point: L::Point) -> &mut T {
        &mut self.elements[self.layout.place(point)]
    }
}

/// Square tiles of `SIDE` by `SIDE` elements, row by row, with an [`Order`] within each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tiles<const SIDE: u32, O = Rows> {
    tiles: UVec2,
    order: std::marker::PhantomData<O>,
}

/// Row after row, with no tiles.
pub type RowMajor = Tiles<1>;
/// Along the Z-shaped Morton curve. Curves fill only squares, so they do that within tiles of 64 by 64.
pub type Morton = Tiles<64, MortonCurve>;
/// Along the Hilbert curve, which never jumps, within tiles of 64 by 64.
pub type Hilbert = Tiles<64, HilbertCurve>;

impl<const SIDE: u32, O: Order> Layout for Tiles<SIDE, O> {
    type Point = UVec2;

    fn new(size: UVec2) -> Self {
        const { assert!(SIDE.is_power_of_two()) };
        Self { tiles: size.map(|length| length.div_ceil(SIDE)), order: std::marker::PhantomData }
    }

    fn places(&self) -> usize {
        let tiles = (self.tiles.x as usize).saturating_mul(self.tiles.y as usize);
        tiles.saturating_mul(const { (SIDE as usize).pow(2) })
    }

    #[inline(always)]
    fn place(&self, point: UVec2) -> usize {
        let tile = (point.y / SIDE) as usize * self.tiles.x as usize + (point.x / SIDE) as usize;
        tile.wrapping_mul(const { (SIDE as usize).pow(2) }).wrapping_add(O::place(point % SIDE, SIDE))
    }
}

/// The order of the elements of a square.
pub trait Order {
    /// The place of a point in a square whose side is a power of two.
    fn place(point: UVec2, side: u32) -> usize;
}

/// Row after row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rows;

impl Order for Rows {
    #[inline(always)]
    fn place(point: UVec2, side: u32) -> usize {
        point.y as usize * side as usize + point.x as usize
    }
}

/// See [`Morton`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MortonCurve;

impl Order for MortonCurve {
    #[inline(always)]
    fn place(point: UVec2, _side: u32) -> usize {
        morton::encode_2d(point.x, point.y) as usize
    }
}

/// See [`Hilbert`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HilbertCurve;

impl Order for HilbertCurve {
    #[inline(always)]
    fn place(point: UVec2, side: u32) -> usize {
        fast_hilbert::xy2h(point.x, point.y, side.max(1).ilog2() as u8) as usize
    }
}

/// Two levels in three dimensions: tiles of 4 x 4 x 4 elements, in bricks of 4 x 4 x 4 tiles.
///
/// A place is a sum of one term per axis, and those are looked up. Along a short axis, tiles and bricks are thinner,
/// so that a flat array is not rounded up to many times its size.
#[derive(Clone, Debug, PartialEq)]
pub struct Bricks {
    terms: [Box<[usize]>; 3],
    /// Along each axis, the elements of a tile, the tiles of a brick, and the bricks.
    levels: [[usize; 3]; 3],
    places: usize,
}

impl Bricks {
    /// The point that is stored at a place, if that is a used one. For any other place it means nothing.
    pub fn point(&self, mut place: usize) -> UVec3 {
        if self.places == 0 {
            return UVec3::ZERO;
        }
        let mut point = [0; 3];
        let mut below = [1; 3];
        for level in self.levels {
            for (axis, base) in level.into_iter().enumerate() {
                point[axis] += (place % base * below[axis]) as u32;
                below[axis] *= base;
                place /= base;
            }
        }
        point.into()
    }
}

impl Layout for Bricks {
    type Point = UVec3;

    fn new(size: UVec3) -> Self {
        let size = size.to_array().map(|length| length as usize);
        let tile = size.map(|length| length.clamp(1, 4));
        let brick = [0, 1, 2].map(|axis| if size[axis] > 32 { 4 } else { 1 });
        let bricks = [0, 1, 2].map(|axis| size[axis].div_ceil(tile[axis] * brick[axis]));
        let levels = [tile, brick, bricks];
        let places = levels.as_flattened().iter().fold(1, |places: usize, &base| places.saturating_mul(base));
        if places == 0 {
            return Self { terms: Default::default(), levels, places };
        }
        if places == usize::MAX || !fits_in_memory::<usize>(size.iter().sum()) {
            return Self { terms: Default::default(), levels, places: usize::MAX };
        }

        // A coordinate has a digit at each level, and the nine digits are those of the place.
        let mut terms = size.map(|length| vec![0; length].into_boxed_slice());
        let mut below = [1; 3];
        let mut stride = 1;
        for level in levels {
            for (axis, base) in level.into_iter().enumerate() {
                for (coordinate, term) in terms[axis].iter_mut().enumerate() {
                    *term += coordinate / below[axis] % base * stride;
                }
                below[axis] *= base;
                stride *= base;
            }
        }
        Self { terms, levels, places }
    }

    fn places(&self) -> usize {
        self.places
    }

    #[inline(always)]
    fn place(&self, point: UVec3) -> usize {
        let [x_terms, y_terms, z_terms] = &self.terms;
        let Some(x) = x_terms.get(point.x as usize) else { return usize::MAX };
        let Some(y) = y_terms.get(point.y as usize) else { return usize::MAX };
        let Some(z) = z_terms.get(point.z as usize) else { return usize::MAX };
        x + y + z
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{uvec2, uvec3};

    fn assert_one_place_each<L: Layout>(size: L::Point, points: impl Iterator<Item = L::Point>) {
        let mut visits = Tiled::<u8, L>::new(size, 0);
        for point in points {
            visits[point] += 1;
        }
        assert!(visits.stored().iter().all(|&count| count <= 1));
    }

    #[test]
    fn every_point_has_a_place_of_its_own_at_sizes_that_fit_no_tile() {
        for size in [uvec2(0, 3), uvec2(1, 1), uvec2(7, 13), uvec2(65, 130), uvec2(200, 1)] {
            let points = || (0..size.y).flat_map(|y| (0..size.x).map(move |x| uvec2(x, y)));
            assert_one_place_each::<RowMajor>(size, points());
            assert_one_place_each::<Tiles<8>>(size, points());
            assert_one_place_each::<Morton>(size, points());
            assert_one_place_each::<Hilbert>(size, points());
        }
        for size in [uvec3(0, 1, 2), uvec3(1, 1, 1), uvec3(3, 5, 17), uvec3(37, 50, 33), uvec3(101, 1, 70)] {
            let point = |index| uvec3(index % size.x, index / size.x % size.y, index / size.x / size.y);
            assert_one_place_each::<Bricks>(size, (0..size.element_product()).map(point));
            let bricks = Bricks::new(size);
            assert!(bricks.places() <= 3 * size.element_product() as usize);
            assert!((0..size.element_product()).map(point).all(|point| bricks.point(bricks.place(point)) == point));
        }
    }

    #[test]
    fn an_array_too_large_for_memory_has_no_elements() {
        assert!(Tiled::<u32, RowMajor>::new(UVec2::MAX, 1).stored().is_empty());
        assert!(Tiled::<u32, Hilbert>::new(UVec2::MAX, 1).stored().is_empty());
        assert!(Tiled::<u32, Bricks>::new(UVec3::MAX, 1).stored().is_empty());
        assert!(Tiled::<u32, Bricks>::new(UVec3::splat(1 << 20), 1).stored().is_empty());
        assert_eq!(Morton::new(UVec2::MAX).places(), usize::MAX);
    }

    #[test]
    fn points_and_places_outside_the_array_do_no_harm() {
        assert!(Morton::new(uvec2(10, 10)).place(UVec2::MAX) >= 64 * 64);
        assert_eq!(Rows::place(UVec2::MAX, u32::MAX), (u32::MAX as usize) << 32);
        assert_eq!(HilbertCurve::place(UVec2::ZERO, 0), 0);
        assert_eq!(Bricks::new(UVec3::ONE).place(UVec3::MAX), usize::MAX);
        assert_eq!(Bricks::new(UVec3::ONE).point(usize::MAX), UVec3::ZERO);
        assert_eq!(Bricks::new(uvec3(0, 1, u32::MAX)).point(5), UVec3::ZERO);
    }

    #[test]
    fn neighbours_are_stored_together() {
        assert_eq!(RowMajor::new(uvec2(10, 10)).place(uvec2(3, 2)), 23);
        assert_eq!(Tiles::<4>::new(uvec2(10, 10)).place(uvec2(5, 6)), (3 + 1) * 16 + 2 * 4 + 1);
        assert_eq!(Morton::new(uvec2(10, 10)).place(uvec2(3, 2)), 0b1101);
        let bricks = Bricks::new(UVec3::splat(64));
        assert_eq!([3, 15].map(|corner| bricks.place(UVec3::splat(corner))), [63, 4095]);

        let mut curve = Tiled::<_, Hilbert>::new(uvec2(64, 64), UVec2::ZERO);
        for index in 0..4096 {
            let point = uvec2(index % 64, index / 64);
            curve[point] = point;
        }
        assert!(curve.stored().windows(2).all(|pair| pair[0].manhattan_distance(pair[1]) == 1));
    }
}
