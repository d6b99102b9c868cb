//! Parts of a picture: a rectangle, and a share of its tiles.

use crate::render::Tile;
use crate::{Error, Result};
use glam::UVec2;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// A rectangle of pixels, written `X,Y,WIDTH,HEIGHT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crop {
    /// Its first column, from the left.
    pub x: u32,
    /// Its first row, from the top.
    pub y: u32,
    /// Its columns.
    pub width: u32,
    /// Its rows.
    pub height: u32,
}

impl Crop {
    /// Checks that it has pixels, all within a picture of this size. The methods on tiles rely on that.
    pub(super) fn validate(self, size: UVec2) -> Result<()> {
        let Self { x, y, width, height } = self;
        let fits = |start: u32, length: u32, side: u32| length > 0 && start < side && length <= side - start;
        if fits(x, width, size.x) && fits(y, height, size.y) {
            return Ok(());
        }
        let picture = format!("{}x{} picture", size.x, size.y);
        Err(Error::invalid(format!("the crop {x},{y},{width},{height} does not lie within the {picture}")))
    }

    pub(super) fn corner(self) -> UVec2 {
        UVec2::new(self.x, self.y)
    }

    pub(super) fn size(self) -> UVec2 {
        UVec2::new(self.width, self.height)
    }

    /// How many tiles it touches.
    pub(super) fn tile_count(self) -> usize {
        self.tile_grid().element_product() as usize
    }

    /// A tile's place among those that it touches, row by row, or `None` for a tile outside.
    pub(super) fn tile_index(self, tile: &Tile) -> Option<usize> {
        let grid = self.tile_grid();
        let place = (tile.corner / Tile::SIDE).checked_sub(self.corner() / Tile::SIDE)?;
        if place.cmplt(grid).all() { Some((place.y * grid.x + place.x) as usize) } else { None }
    }

    /// The columns and rows of the tiles that it touches.
    fn tile_grid(self) -> UVec2 {
        let last_pixel = self.corner() + self.size() - 1;
        last_pixel / Tile::SIDE - self.corner() / Tile::SIDE + 1
    }
}

impl FromStr for Crop {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers: Option<Vec<u32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[x, y, width, height]) if width > 0 && height > 0 => Ok(Self { x, y, width, height }),
            _ => Err(Error::invalid("expected X,Y,WIDTH,HEIGHT in pixels from the top left, such as 100,50,320,240")),
        }
    }
}

/// One of several equal shares of a picture's tiles, written `INDEX/COUNT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Which share, from 0.
    pub index: u32,
    /// How many shares there are.
    pub count: u32,
}

impl Shard {
    /// All of the tiles.
    pub(super) const WHOLE: Self = Self { index: 0, count: 1 };

    /// How many of so many tiles it gets.
    pub(super) fn share_of(self, tiles: usize) -> usize {
        tiles.saturating_sub(self.index as usize).div_ceil(self.count as usize)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some((index, count)) = text.split_once('/')
            && let Ok(index) = index.parse()
            && let Ok(count) = count.parse()
            && index < count
        {
            return Ok(Self { index, count });
        }
        Err(Error::invalid("expected I/N, with I from 0 to N - 1, such as 0/8"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
