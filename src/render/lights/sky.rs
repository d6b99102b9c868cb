//! The environment: its radiance by direction, and directions drawn where it is bright.
//!
//! Scattered rays find an even sky as well as anything can. So light samples go only to what is brighter than the
//! mean (Karlík et al. 2019), and a sky of one colour gets none.

use super::sample::LightSample;
use crate::math::lanes::{Floats, Ints, LANES, atan2, only, sin_cos, to_fields};
use crate::math::{Vectors, parallel};
use crate::picture::Bitmap;
use crate::render::sampling::{Cdf, Intervals};
use crate::scene::{Environment, Sky};
use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3, Vec4};
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

pub(crate) enum SkyLight {
    Uniform(Vec3),
    Image(SkyImage),
}

pub(crate) struct SkyImage {
    bitmap: Arc<Bitmap>,
    strength: f32,
    /// How far it is turned, in turns.
    rotation: f32,
    /// `None` if nothing stands out.
    distribution: Option<SkyDistribution>,
}

/// What the sky sends from some directions.
pub(crate) struct SkyEval<S: Simd> {
    pub radiance: Vectors<S>,
    /// With which [`SkyLight::sample`] draws them.
    pub pdf: Floats<S>,
}

impl SkyLight {
    pub fn new(environment: Option<&Environment>) -> Self {
        let Some(environment) = environment.filter(|environment| environment.strength > 0.0) else {
            return Self::Uniform(Vec3::ZERO);
        };
        match &environment.sky {
            Sky::Color(color) => Self::Uniform(color * environment.strength),
            Sky::Image(bitmap) => Self::Image(SkyImage {
                bitmap: bitmap.clone(),
                strength: environment.strength,
                rotation: (environment.rotate / 360.0).rem_euclid(1.0),
                distribution: SkyDistribution::new(bitmap),
            }),
        }
    }

    pub fn is_black(&self) -> bool {
        matches!(self, Self::Uniform(Vec3::ZERO))
    }

    pub fn can_sample(&self) -> bool {
        matches!(self, Self::Image(SkyImage { distribution: Some(_), .. }))
    }

    /// `wi` are unit vectors towards the sky.
    #[simd]
    pub fn eval<S: Simd>(&self, simd: S, wi: Vectors<S>) -> SkyEval<S> {
        let mut image_pdf = Floats::splat(simd, 0.0);
        let image = match self {
            Self::Uniform(color) => return SkyEval { radiance: Vectors::splat(simd, *color), pdf: image_pdf },
            Self::Image(image) => image,
        };
        let sin_theta = (wi.x * wi.x + wi.z * wi.z).sqrt();
        let across = atan2(wi.x, -wi.z) / TAU + image.rotation;
        let down = atan2(sin_theta, wi.y) / PI;
        let cells = image.cells(across - across.floor(), down);
        if let Some(distribution) = &image.distribution {
            let rows = Intervals::at(cells.row, |_| &distribution.marginal);
            let columns = Intervals::at(cells.column, |lane| &distribution.conditional[cells.row[lane] as usize]);
            image_pdf = distribution.pdf(&rows, &columns);
        }
        SkyEval { radiance: image.radiance(&cells), pdf: per_solid_angle(image_pdf, sin_theta) }
    }

    #[simd]
    pub fn sample<S: Simd>(&self, _simd: S, u: [Floats<S>; 2]) -> Option<LightSample<S>> {
        let Self::Image(image) = self else { return None };
        let distribution = image.distribution.as_ref()?;
        let rows = Intervals::sample(u[1], |_| &distribution.marginal);
        let columns = Intervals::sample(u[0], |lane| &distribution.conditional[rows.index[lane] as usize]);
        let column: Floats<S> = columns.index.cast_signed().to_float();
        let across = (column + 0.5 + columns.remap(u[0])) / distribution.size.x;
        let [top, bottom] = distribution.row_span(rows.index);
        let down = top + (bottom - top) * rows.remap(u[1]);

        let (sin_theta, cos_theta) = sin_cos(down * 0.5);
        let (sin_phi, cos_phi) = sin_cos(across - image.rotation);
        let wi = Vectors::new(sin_theta * sin_phi, cos_theta, -sin_theta * cos_phi);
        let pdf = per_solid_angle(distribution.pdf(&rows, &columns), sin_theta);
        let weight = image.radiance(&image.cells(across, down)) * only(pdf.simd_gt(0.0), 1.0 / pdf);
        Some(LightSample { wi, target: None, weight, pdf, inverse_range: Floats::splat(pdf.simd, 0.0) })
    }
}

#[inline(always)]
fn per_solid_angle<S: Simd>(image_pdf: Floats<S>, sin_theta: Floats<S>) -> Floats<S> {
    image_pdf / (2.0 * PI * PI * sin_theta.max(1e-7))
}

/// Sixteen places, each in a cell between four texel centres.
struct SkyCells<S: Simd> {
    column: Ints<S>,
    row: Ints<S>,
    /// Within the cell, from 0 to 1.
    across: Floats<S>,
    down: Floats<S>,
}

impl SkyImage {
    /// From places in the image, each from 0 to 1.
    #[inline(always)]
    fn cells<S: Simd>(&self, across: Floats<S>, down: Floats<S>) -> SkyCells<S> {
        let size = self.bitmap.size();
        let x = across * size.x as f32 - 0.5;
        let y = down * size.y as f32 + 0.5;
        let wrapped = x.simd_lt(0.0).select(x.floor() + size.x as f32, x.floor());
        SkyCells {
            column: wrapped.to_int::<i32x16<S>>().cast_unsigned().min(size.x - 1),
            row: y.to_int::<i32x16<S>>().cast_unsigned().min(size.y),
            across: x - x.floor(),
            down: y - y.floor(),
        }
    }

    /// The blend of the texels at each cell's corners.
    #[inline(always)]
    fn radiance<S: Simd>(&self, cells: &SkyCells<S>) -> Vectors<S> {
        let simd = cells.row.simd;
        let bitmap = &*self.bitmap;
        let last = bitmap.size() - 1;
        let left = cells.column;
        let right = left.simd_eq(last.x).select(Ints::splat(simd, 0), left + 1);
        let top = cells.row.max(1) - 1;
        let bottom = cells.row.min(last.y);
        let mut colors = [Vec4::ZERO; LANES];
        for (lane, color) in colors.iter_mut().enumerate() {
            let weights = [cells.across[lane], cells.down[lane]];
            *color = bitmap.blend([left[lane], right[lane]], [top[lane], bottom[lane]], weights, true);
        }
        let [a, b, c, d]: [[f32; LANES]; 4] = bytemuck::cast(colors);
        let [red, green, blue, _] =
            to_fields([a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)]);
        Vectors::new(red, green, blue) * Floats::splat(simd, self.strength)
    }
}

/// A distribution over the cells between texel centres, so that it covers each texel's bilinear spread.
/// There is one row more than the image has: the first and the last are half as high, and reach the poles.
struct SkyDistribution {
    /// The cdf over rows.
    marginal: Vec<f32>,
    /// Each row's cdf over its cells.
    conditional: Vec<Vec<f32>>,
    size: Vec2,
}

impl SkyDistribution {
    fn new(bitmap: &Bitmap) -> Option<Self> {
        let size = bitmap.size();
        let rows = parallel::map(size.y as usize + 1, 1, |row| SkyRow::new(bitmap, row as u32));
        let mean = rows.iter().map(|row| row.power).sum::<f64>() / (2.0 * f64::from(size.x));
        let conditional = parallel::map_each(rows, |row| {
            Cdf::new(row.brightness.iter().map(|&cell| (f64::from(cell) - mean).max(0.0) * row.height))
        });
        let marginal = Cdf::new(conditional.iter().map(|cdf| cdf.total));
        if marginal.total > 0.01 * mean * f64::from(size.x) {
            let conditional = conditional.into_iter().map(|cdf| cdf.values).collect();
            Some(Self { marginal: marginal.values, conditional, size: size.as_vec2() })
        } else {
            None
        }
    }

    /// Per unit of the image's area.
    #[inline(always)]
    fn pdf<S: Simd>(&self, rows: &Intervals<S>, columns: &Intervals<S>) -> Floats<S> {
        let [top, bottom] = self.row_span(rows.index);
        rows.pmf * columns.pmf * self.size.x / (bottom - top)
    }

    /// The tops and bottoms of rows, from 0 to 1.
    #[inline(always)]
    fn row_span<S: Simd>(&self, rows: Ints<S>) -> [Floats<S>; 2] {
        let middle: Floats<S> = rows.cast_signed().to_float();
        [(middle - 0.5).max(0.0) / self.size.y, (middle + 0.5).min(self.size.y) / self.size.y]
    }
}

/// One row of cells.
struct SkyRow {
    /// The mean of each cell.
    brightness: Vec<f32>,
    /// Its extent along the sphere's axis, which its solid angle is in proportion to.
    height: f64,
    /// Brightness times height, over all cells.
    power: f64,
}

impl SkyRow {
    fn new(bitmap: &Bitmap, row: u32) -> Self {
        let size = bitmap.size();
        let above = row.saturating_sub(1);
        let below = row.min(size.y - 1);
        let texel = |x: u32, y: u32| f64::from(bitmap.color(x, y).truncate().element_sum());
        let edges: Vec<_> = (0..size.x).map(|x| texel(x, above) + texel(x, below)).collect();
        let cell = |x: usize| ((edges[x] + edges[(x + 1) % edges.len()]) / 4.0) as f32;
        let brightness: Vec<_> = (0..edges.len()).map(cell).collect();

        let cos_theta = |edge: f64| libm::cos((edge / f64::from(size.y)).clamp(0.0, 1.0) * std::f64::consts::PI);
        let height = cos_theta(f64::from(row) - 0.5) - cos_theta(f64::from(row) + 0.5);
        let power = brightness.iter().map(|&cell| f64::from(cell)).sum::<f64>() * height;
        Self { brightness, height, power }
    }
}
