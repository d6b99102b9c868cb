//! The tiles that make up a film.

use super::channels::Channels;
use super::tile::Tile;
use crate::math::parallel;
use crate::{Error, Result, limits};
use glam::UVec2;

/// The bits of a tile's column or row in the largest picture.
const HILBERT_ORDER: u8 = 14;

/// The samples of a picture, or of some of its tiles.
#[derive(Clone, Debug, PartialEq)]
pub struct Film {
    size: UVec2,
    channels: Channels,
    tiles: Vec<Tile>,
}

impl Film {
    /// A film with every tile and no samples. A size over the [`limits`] gives one of 0 by 0: see [`Self::try_new`].
    pub fn new(size: UVec2, channels: Channels) -> Self {
        Self::try_new(size, channels).unwrap_or(Self { size: UVec2::ZERO, channels, tiles: Vec::new() })
    }

    /// Like [`Self::new`], but a size over the [`limits`] is an error.
    pub fn try_new(size: UVec2, channels: Channels) -> Result<Self> {
        limits::check_picture_size(size)?;
        let columns = size.x.div_ceil(Tile::SIDE);
        let rows = size.y.div_ceil(Tile::SIDE);
        let place = |index: u32| UVec2::new(index % columns, index / columns);
        // Tiles follow a Hilbert curve, so that neighbours share caches. Each key has its tile's index below it.
        let mut keys = parallel::map((columns * rows) as usize, 1 << 12, |index| {
            let UVec2 { x, y } = place(index as u32);
            fast_hilbert::xy2h(x, y, HILBERT_ORDER) << 32 | index as u64
        });
        keys.sort_unstable();
        let tile = |key: u64| Tile { corner: place(key as u32) * Tile::SIDE, samples: 0, sums: Vec::new() };
        Ok(Self { size, channels, tiles: keys.into_iter().map(tile).collect() })
    }

    /// A film of tiles that were stored or rendered elsewhere.
    pub(crate) fn from_tiles(size: UVec2, channels: Channels, tiles: Vec<Tile>) -> Result<Self> {
        let fits = |tile: &Tile| {
            let sums = if tile.samples == 0 { 0 } else { Tile::PIXELS * channels.count() };
            tile.corner % Tile::SIDE == UVec2::ZERO && tile.corner.cmplt(size).all() && tile.sums.len() == sums
        };
        if !tiles.iter().all(fits) {
            return Err(Error::malformed("a tile does not fit the picture"));
        }
        Ok(Self { size, channels, tiles })
    }

    /// The width and height of the whole picture.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// What it keeps beside colour.
    pub fn channels(&self) -> Channels {
        self.channels
    }

    /// Its tiles.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    pub(crate) fn tiles_mut(&mut self) -> &mut [Tile] {
        &mut self.tiles
    }

    /// The pixels that its tiles cover.
    pub fn area(&self) -> u64 {
        self.tiles.iter().map(|tile| tile.area(self.size)).sum()
    }

    /// The samples that it holds, over all pixels.
    pub fn samples(&self) -> u64 {
        self.tiles.iter().map(|tile| tile.area(self.size) * u64::from(tile.samples)).sum()
    }

    /// Gives up its tiles.
    pub(crate) fn into_tiles(self) -> Vec<Tile> {
        self.tiles
    }

    /// Keeps only some tiles, such as a shard's or a crop's.
    pub(crate) fn retain(&mut self, keep: impl FnMut(&Tile) -> bool) {
        self.tiles.retain(keep);
    }
}
