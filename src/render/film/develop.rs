//! From a film's sums to a picture.

use super::channels::Channels;
use super::samples::Aov;
use super::tile::Tile;
use super::tiles::Film;
use crate::math::parallel;
use crate::picture::denoise::Sampling;
use crate::picture::{Backdrop, Layer, Picture};
use glam::{UVec2, Vec3, Vec4};

impl Film {
    /// The picture. Pixels without samples are black and transparent.
    pub fn develop(&self) -> Picture {
        self.develop_part(UVec2::ZERO, self.size())
    }

    /// A rectangle of the picture, which must lie within it.
    pub(crate) fn develop_part(&self, corner: UVec2, size: UVec2) -> Picture {
        let channels = self.channels();
        let window = FilmWindow::new(self, corner, size);
        let sum = |tile: &Tile, pixel: usize, channel: usize| tile.sums[pixel * channels.count() + channel];
        let coverage = |tile: &Tile, pixel: usize| sum(tile, pixel, Channels::COVERAGE) / f64::from(tile.samples);

        let blank = if channels.alpha { Vec4::ZERO } else { Vec4::W };
        let pixels = window.map(blank, |tile, pixel| {
            let alpha = if channels.alpha { coverage(tile, pixel) } else { 1.0 };
            tile.mean(channels, pixel).extend(alpha).as_vec4()
        });

        let mut layers = Vec::new();
        for (index, &name) in channels.layer_names().iter().enumerate() {
            let values = window.map(0.0, |tile, pixel| {
                let count = if index < Aov::AVERAGED { f64::from(tile.samples) } else { 1.0 };
                (sum(tile, pixel, channels.first_layer() + index) / count) as f32
            });
            layers.push(Layer { name: name.to_owned(), values });
        }

        let backdrop = channels.backdrop.map(|color| Backdrop {
            color: color.into(),
            shares: window.map(0.0, |tile, pixel| 1.0 - coverage(tile, pixel) as f32),
        });
        Picture { size, pixels, has_alpha: channels.alpha, layers, backdrop }
    }

    /// Row by row, the variance of each pixel's single samples. It is 0 without [`Channels::variance`].
    pub fn variance(&self) -> Vec<Vec3> {
        let window = FilmWindow::new(self, UVec2::ZERO, self.size());
        window.map(Vec3::ZERO, |tile, pixel| tile.variance(self.channels(), pixel).as_vec3())
    }

    /// How well a rectangle of the picture, which must lie within it, has been sampled.
    pub(crate) fn sampling(&self, corner: UVec2, size: UVec2) -> Sampling {
        let channels = self.channels();
        let variance_of_mean = |tile: &Tile, pixel: usize| match tile.samples {
            1 => Vec3::INFINITY,
            samples => (tile.variance(channels, pixel) / f64::from(samples)).as_vec3(),
        };
        Sampling {
            variance: channels.variance.then(|| FilmWindow::new(self, corner, size).map(Vec3::ZERO, variance_of_mean)),
            samples: self.tiles().iter().map(|tile| tile.samples).max(),
        }
    }
}

/// A rectangle of a film.
struct FilmWindow<'a> {
    corner: UVec2,
    size: UVec2,
    /// The film's tiles that have samples, row by row.
    grid: Vec<Option<&'a Tile>>,
    columns: u32,
}

impl<'a> FilmWindow<'a> {
    fn new(film: &'a Film, corner: UVec2, size: UVec2) -> Self {
        let columns = film.size().x.div_ceil(Tile::SIDE);
        let rows = film.size().y.div_ceil(Tile::SIDE);
        let mut window = Self { corner, size, grid: vec![None; (columns * rows) as usize], columns };
        for tile in film.tiles().iter().filter(|tile| tile.samples > 0) {
            let index = window.tile_index(tile.corner);
            window.grid[index] = Some(tile);
        }
        window
    }

    fn tile_index(&self, pixel: UVec2) -> usize {
        (pixel.y / Tile::SIDE * self.columns + pixel.x / Tile::SIDE) as usize
    }

    /// A value for each pixel, row by row, from its tile and its place in that.
    fn map<T: Copy + Send + Sync>(&self, blank: T, value: impl Fn(&Tile, usize) -> T + Sync) -> Vec<T> {
        parallel::map(self.size.element_product() as usize, 1 << 12, |index| {
            let pixel = self.corner + UVec2::new(index as u32 % self.size.x, index as u32 / self.size.x);
            let within = pixel.y % Tile::SIDE * Tile::SIDE + pixel.x % Tile::SIDE;
            self.grid[self.tile_index(pixel)].map_or(blank, |tile| value(tile, within as usize))
        })
    }
}
