//! Sums over square blocks of pixels, at ever coarser sizes.

use super::region::Region;
use glam::UVec2;

/// A sum of terms, and the spread that noise gives it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sums {
    pub total: f64,
    pub spread: f64,
}

/// A grid of blocks. Those at the right and bottom are cut off by the picture's edges.
pub(super) struct Blocks {
    picture: UVec2,
    side: u32,
    sums: Vec<Sums>,
}

impl Blocks {
    pub fn of_pixels(picture: UVec2, sums: Vec<Sums>) -> Self {
        Self { picture, side: 1, sums }
    }

    /// Joins blocks into ones whose side is a multiple of their own.
    pub fn merged_to(self, side: u32) -> Self {
        if side == self.side {
            return self;
        }
        let grid = self.picture.map(|pixels| pixels.div_ceil(side));
        let mut merged = vec![Sums::default(); grid.element_product() as usize];
        for (block, sums) in self.iter() {
            let parent = block.corner / side;
            let parent = &mut merged[(parent.y * grid.x + parent.x) as usize];
            parent.total += sums.total;
            parent.spread += sums.spread;
        }
        Self { picture: self.picture, side, sums: merged }
    }

    pub fn side(&self) -> u32 {
        self.side
    }

    pub fn len(&self) -> usize {
        self.sums.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Region, Sums)> {
        let starts = |pixels| (0..pixels).step_by(self.side as usize);
        let corners = starts(self.picture.y).flat_map(move |y| starts(self.picture.x).map(move |x| UVec2::new(x, y)));
        let regions =
            corners.map(|corner| Region { corner, size: (self.picture - corner).min(UVec2::splat(self.side)) });
        regions.zip(self.sums.iter().copied())
    }
}
