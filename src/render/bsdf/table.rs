//! Tables of integrals that have no closed form.

use crate::math::lanes::{Floats, LANES};
use fearless_simd::prelude::*;
use std::sync::OnceLock;

/// `WIDTH` numbers at each point of an even grid over the unit cube, and linear between them. A point is worked
/// out when it is first read, since a scene's materials need few.
pub(super) struct Table<const AXES: usize, const WIDTH: usize> {
    /// The number of points along each axis. The first axis runs fastest.
    sides: [usize; AXES],
    entries: Vec<OnceLock<[f32; WIDTH]>>,
    entry_at: Box<dyn Fn([f32; AXES]) -> [f32; WIDTH] + Send + Sync>,
}

impl<const AXES: usize, const WIDTH: usize> Table<AXES, WIDTH> {
    pub fn new(sides: [usize; AXES], entry_at: impl Fn([f32; AXES]) -> [f32; WIDTH] + Send + Sync + 'static) -> Self {
        Self { sides, entries: vec![OnceLock::new(); sides.iter().product()], entry_at: Box::new(entry_at) }
    }

    #[inline(always)]
    fn entry(&self, mut index: usize) -> &[f32; WIDTH] {
        self.entries[index].get_or_init(|| {
            (self.entry_at)(self.sides.map(|side| {
                let step = index % side;
                index /= side;
                step as f32 / (side - 1) as f32
            }))
        })
    }

    /// The numbers at each lane's place.
    #[inline(always)]
    pub fn at<S: Simd>(&self, place: [Floats<S>; AXES]) -> [[f32; WIDTH]; LANES] {
        let mut places = [[0.0; AXES]; LANES];
        for (lane, coordinates) in places.iter_mut().enumerate() {
            *coordinates = std::array::from_fn(|axis| place[axis][lane]);
        }
        self.at_each(&places)
    }

    #[inline(never)]
    fn at_each(&self, places: &[[f32; AXES]; LANES]) -> [[f32; WIDTH]; LANES] {
        let mut found = [[0.0; WIDTH]; LANES];
        for lane in 0..LANES {
            // Neighbouring lanes often share a material.
            let repeats = lane > 0 && places[lane] == places[lane - 1];
            found[lane] = if repeats { found[lane - 1] } else { self.interpolate(places[lane]) };
        }
        found
    }

    /// The numbers at one place.
    #[inline(always)]
    pub fn interpolate(&self, place: [f32; AXES]) -> [f32; WIDTH] {
        let cells: [_; AXES] = std::array::from_fn(|axis| locate(place[axis], self.sides[axis]));
        let mut sums = [0.0; WIDTH];
        for corner in 0..1 << AXES {
            let mut index = 0;
            let mut weight = 1.0;
            for (axis, &(cell, share)) in cells.iter().enumerate().rev() {
                let step = corner >> axis & 1;
                index = index * self.sides[axis] + cell + step;
                weight *= if step == 1 { share } else { 1.0 - share };
            }
            if weight != 0.0 {
                for (sum, number) in sums.iter_mut().zip(self.entry(index)) {
                    *sum += weight * number;
                }
            }
        }
        sums
    }
}

/// The cell of a coordinate among `side` points from 0 to 1, and how far into that cell it lies.
#[inline(always)]
pub(super) fn locate(coordinate: f32, side: usize) -> (usize, f32) {
    let steps = coordinate.clamp(0.0, 1.0) * (side - 1) as f32;
    let cell = (steps as usize).min(side - 2);
    (cell, steps - cell as f32)
}

/// Some of the points of a Fibonacci lattice. The second coordinate is an angle in turns, and may be over 1.
#[inline(always)]
pub(super) fn lattice<S: Simd>(indices: Floats<S>, points: usize) -> [Floats<S>; 2] {
    let step = indices + 0.5;
    [step / points as f32, step * 0.618_034]
}
