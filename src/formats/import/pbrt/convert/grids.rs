//! Media whose density varies.

use super::colors::{blackbody, light_rgb, surface_rgb};
use super::converter::Converter;
use super::media::scattering;
use super::records::{Medium, cut};
use super::textures::CLOUD_GAIN;
use crate::Result;
use crate::formats::grid_file::{self, encode_vol};
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::pbrt::parameters::ParameterType;
use crate::formats::import::spectrum::light_color;
use crate::formats::import::value::{Value, table};
use crate::scene::{Noise, VoxelGrid};
use foldhash::HashMap;
use glam::{DAffine3, DMat3, DVec3, UVec3};

/// The integral of CIE Y over nanometres. pbrt divides lamps by it, but not the light of most grids.
const CIE_Y_INTEGRAL: f64 = 106.857;
/// The voxels along each side of a procedural cloud.
const CLOUD_SIDE: u32 = 96;
/// The most voxels along a side of the colours that are made from a NanoVDB grid of temperatures.
const FIRE_SIDE: u32 = 192;

/// From the values of a grid of temperatures to radiance.
struct Glow {
    offset: f64,
    scale: f64,
    white_balance: DMat3,
    /// By the logarithm of the temperature, in thousandths.
    known: HashMap<u32, DVec3>,
}

impl Glow {
    fn new(medium: &Declaration, white_balance: DMat3) -> Self {
        let given = &medium.parameters;
        let offset = given.number_or("temperatureoffset", given.number_or("temperaturecutoff", 0.0));
        Self { offset, scale: given.number_or("temperaturescale", 1.0), white_balance, known: HashMap::default() }
    }

    fn at(&mut self, value: f64) -> DVec3 {
        let kelvin = (value - self.offset) * self.scale;
        if kelvin <= 100.0 {
            return DVec3::ZERO;
        }
        let step = (libm::log(kelvin.min(1e6)) * 1e3).round();
        let color = || self.white_balance * light_color(&blackbody(libm::exp(step / 1e3))) * CIE_Y_INTEGRAL;
        *self.known.entry(step as u32).or_insert_with(color)
    }
}

impl Converter<'_, '_> {
    pub(super) fn uniform_grid(&mut self, medium: &Declaration) -> Result<Medium> {
        let given = &medium.parameters;
        let [densities, temperatures, strengths] =
            ["density", "temperature", "Lescale"].map(|name| given.numbers(name));
        let size = self.grid_size(medium, &[densities.len(), temperatures.len(), strengths.len()])?;
        if densities.is_empty() {
            return self.malformed(medium.source, "a grid needs a `density`");
        }
        let coefficients = self.coefficients(medium)?;
        let mut table =
            scattering(coefficients).with("density_grid", self.number_grid(size, densities.iter().copied()));
        if !temperatures.is_empty() {
            let mut glow = Glow::new(medium, self.white_balance);
            let strengths = strengths.iter().chain(std::iter::repeat(&1.0));
            let colors = temperatures.iter().zip(strengths).map(|(&value, strength)| glow.at(value) * strength);
            table.set("emission", coefficients.sigma_a);
            table.set("emission_grid", self.color_grid(size, colors));
        } else if given.has("Le") {
            table.set("emission", cut(self.emission(medium, "Le")? * coefficients.sigma_a));
            if !strengths.is_empty() {
                table.set("emission_grid", self.number_grid(size, strengths.iter().copied()));
            }
        }
        Ok(Medium { table, to_world: Some(box_to_world(medium)) })
    }

    pub(super) fn rgb_grid(&mut self, medium: &Declaration) -> Result<Medium> {
        let given = &medium.parameters;
        let colors = |name: &str| given.list(name, ParameterType::Rgb).as_chunks::<3>().0;
        let [absorbing, scattering, emitting] = ["sigma_a", "sigma_s", "Le"].map(colors);
        let size = self.grid_size(medium, &[absorbing.len(), scattering.len(), emitting.len()])?;
        let voxels = 0..size.element_product() as usize;
        let coefficient = |colors: &[[f64; 3]], voxel: usize| {
            colors.get(voxel).map_or(DVec3::ONE, |&rgb| cut(surface_rgb(rgb.into(), medium.rgb_space)))
        };
        let sigma_t = |voxel| coefficient(absorbing, voxel) + coefficient(scattering, voxel);

        // Our density has one hue throughout.
        let total: DVec3 = voxels.clone().map(sigma_t).sum();
        let hue = cut(total / total.element_sum());
        let density = |voxel| sigma_t(voxel).element_sum();
        let error: f64 = voxels.clone().map(|voxel| (sigma_t(voxel) - hue * density(voxel)).abs().element_sum()).sum();
        if error > 0.02 * total.element_sum() {
            self.warn(medium.source, "the sum of a grid's `sigma_a` and `sigma_s` has its mean hue throughout");
        }
        let scale = given.number_or("scale", 1.0);
        let albedos = voxels.clone().map(|voxel| coefficient(scattering, voxel) / sigma_t(voxel));
        let mut table = table! {
            "density" => cut(hue * scale),
            "density_grid" => self.number_grid(size, voxels.clone().map(density)),
            "color_grid" => self.color_grid(size, albedos),
        };
        let strength = given.number_or("Lescale", 1.0) * CIE_Y_INTEGRAL * scale;
        if !emitting.is_empty() {
            let white_balance = self.white_balance;
            let radiance =
                |voxel: usize| white_balance * light_rgb(emitting[voxel].into(), medium.rgb_space) * strength;
            let emissions = voxels.map(|voxel| radiance(voxel) * coefficient(absorbing, voxel) / density(voxel));
            table.set("emission_grid", self.color_grid(size, emissions));
        }
        Ok(Medium { table, to_world: Some(box_to_world(medium)) })
    }

    pub(super) fn nanovdb(&mut self, medium: &Declaration) -> Result<Medium> {
        let given = &medium.parameters;
        let Some(name) = given.text("filename") else {
            return self.malformed(medium.source, "a `nanovdb` medium needs a `filename`");
        };
        let grid = table! { "file" => Value::File(name.into()), "name" => given.text("gridname").unwrap_or("density") };
        let coefficients = self.coefficients(medium)?;
        let mut table = scattering(coefficients).with("density_grid", grid);
        let emission = cut(coefficients.sigma_a * given.number_or("Lescale", 1.0));
        let mut glow = Glow::new(medium, self.white_balance);
        let temperature_name = given.text("temperaturename").unwrap_or("temperature");
        // A file need have no temperatures. The loader reports any other fault in it.
        if emission != DVec3::ZERO
            && let Ok(temperatures) = grid_file::read(&self.builder.sources.resolve(name), Some(temperature_name))
        {
            table.set("emission", emission);
            table.set("emission_grid", self.builder.generate("grid", "vol", fire(&temperatures, &mut glow)));
        }
        Ok(Medium { table, to_world: Some(medium.transform.start) })
    }

    /// pbrt's layer of cloud, which thins out upwards, from our own noise.
    pub(super) fn cloud(&mut self, medium: &Declaration) -> Result<Medium> {
        /// The sum of the weights of pbrt's five octaves.
        const AMPLITUDE: f64 = 31.0 / 32.0;
        let given = &medium.parameters;
        given.ignore(&["wispiness"]);
        self.warn(medium.source, "a `cloud` is replaced by a grid of other noise, with no wisps");
        let gain = 4.5 * given.number_or("density", 1.0) * AMPLITUDE / CLOUD_GAIN;
        let frequency = given.number_or("frequency", 5.0);
        let noise = Noise { octaves: 5, ..Noise::default() };
        let size = UVec3::splat(CLOUD_SIDE);
        let to_medium = unit_box(medium);
        let densities = centers(size).map(|center| {
            let point = to_medium.transform_point3(center);
            let billows = gain * (1.0 - point.y) * (f64::from(noise.at((point * frequency).as_vec3())) - 0.5);
            (billows.clamp(0.0, 1.0) + 2.0 * (0.5 - point.y).max(0.0)).min(1.0)
        });
        let table = scattering(self.coefficients(medium)?).with("density_grid", self.number_grid(size, densities));
        Ok(Medium { table, to_world: Some(box_to_world(medium)) })
    }

    /// `counts` are those of the values in each of its grids, with 0 for one that it leaves out.
    fn grid_size(&self, medium: &Declaration, counts: &[usize]) -> Result<UVec3> {
        let size = DVec3::from(["nx", "ny", "nz"].map(|name| medium.parameters.number_or(name, 1.0))).as_uvec3();
        let voxels = size.as_dvec3().element_product();
        let mut counts = counts.iter().filter(|&&count| count > 0).peekable();
        if counts.peek().is_none() || counts.any(|&count| count as f64 != voxels) {
            let message = format!("a grid of {} by {} by {} needs {voxels} values", size.x, size.y, size.z);
            return self.malformed(medium.source, message);
        }
        Ok(size)
    }

    fn number_grid(&mut self, size: UVec3, numbers: impl Iterator<Item = f64>) -> Value {
        let values: Vec<f32> = numbers.map(|number| cut(DVec3::splat(number)).x as f32).collect();
        self.builder.grid_file(size, 1, &values)
    }

    fn color_grid(&mut self, size: UVec3, colors: impl Iterator<Item = DVec3>) -> Value {
        self.builder.grid_file(size, 3, &channels(colors))
    }
}

fn channels(colors: impl Iterator<Item = DVec3>) -> Vec<f32> {
    colors.flat_map(|color| cut(color).as_vec3().to_array()).collect()
}

/// The middles of the voxels of a grid over the unit cube, with x fastest.
fn centers(size: UVec3) -> impl Iterator<Item = DVec3> + Clone {
    let voxel = move |index: u32| UVec3::new(index % size.x, index / size.x % size.y, index / size.x / size.y);
    (0..size.element_product()).map(move |index| (voxel(index).as_dvec3() + 0.5) / size.as_dvec3())
}

/// From the unit cube to the box between a medium's `p0` and `p1`.
fn unit_box(medium: &Declaration) -> DAffine3 {
    let one = medium.parameters.triple_or("p0", DVec3::ZERO);
    let other = medium.parameters.triple_or("p1", DVec3::ONE);
    DAffine3::from_translation(one.min(other)) * DAffine3::from_scale((other - one).abs())
}

fn box_to_world(medium: &Declaration) -> DAffine3 {
    medium.transform.start * unit_box(medium)
}

/// A `.vol` file of the light from a grid of temperatures, in the space of that grid's own file.
fn fire(temperatures: &VoxelGrid, glow: &mut Glow) -> Vec<u8> {
    let extent = temperatures.size().as_dvec3();
    let corners =
        centers(UVec3::splat(2)).map(|center| temperatures.to_file().transform_point3(center.round() * extent));
    let low = corners.clone().fold(DVec3::INFINITY, DVec3::min);
    let high = corners.fold(DVec3::NEG_INFINITY, DVec3::max);
    let to_voxel = temperatures.to_file().inverse();
    let size = temperatures.size().min(UVec3::splat(FIRE_SIDE));
    let voxels = centers(size).map(|center| to_voxel.transform_point3(low + center * (high - low)).as_uvec3());
    encode_vol(size, [low, high], 3, &channels(voxels.map(|voxel| glow.at(temperatures.value(voxel).into()))))
}
