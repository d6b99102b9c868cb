//! A round of paths from the camera, spread over the whole picture.

use super::waves::Rounds;
use crate::render::integrator::{Integrator, RayRecord, RecordedRay, WaveRequest};
use crate::render::learned::Learned;
use crate::render::sampling::hash::uniform;
use crate::render::wavefront::SampleRequest;
use glam::{UVec2, Vec2};

/// Paths in a block of the picture. Their mean stands for the brightness of its pixels.
const PATHS_PER_BLOCK: u32 = 128;
/// No block counts as darker than this share of the whole picture.
const DARKEST_BLOCK: f64 = 0.25;

pub struct CameraPaths {
    pub count: u32,
    pub is_guided: bool,
    /// Their light is relative to the brightness of the picture around their pixels.
    pub rays: Vec<RecordedRay>,
    /// The picture's mean radiance, without the lamps in it.
    pub level: f32,
    /// The mean square of a path's relative light, less 1.
    pub relative_variance: f32,
}

impl CameraPaths {
    /// About `count` paths. `None` if it was cancelled.
    pub fn trace(rounds: &mut Rounds, learned: Learned, count: u32) -> Option<Self> {
        let is_guided = learned.guide.is_some();
        let context = rounds.next_context(learned);
        let size = context.camera.size();
        let columns = (count / PATHS_PER_BLOCK).isqrt();
        let blocks = UVec2::new(columns, count / PATHS_PER_BLOCK / columns);
        let count = blocks.element_product() * PATHS_PER_BLOCK;
        let request = |number: u32| {
            let block = number / PATHS_PER_BLOCK;
            let within = Vec2::from([0, 1].map(|axis| uniform([context.settings.seed as u32, number, axis])));
            let place = (UVec2::new(block % columns, block / columns).as_vec2() + within) / blocks.as_vec2();
            SampleRequest { pixel: (place * size).min(size - 1.0).as_uvec2(), numbers: number..number + 1 }
        };
        let waves = rounds.waves(
            count,
            || Integrator::new(&context),
            |integrator, numbers, is_cancelled| {
                let samples = &Vec::from_iter(numbers.clone().map(request));
                let mut record = RayRecord::default();
                let request = WaveRequest { record: Some(&mut record), ..WaveRequest::new(samples, is_cancelled) };
                let traced = integrator.trace(request)?;
                let lights = record.finish(&traced);
                record.rays.iter_mut().for_each(|ray| ray.slot += numbers.start);
                Some((record.rays, lights))
            },
        )?;
        let (rays, lights): (Vec<_>, Vec<_>) = waves.into_iter().unzip();
        Some(Self::relative_to_blocks(rays.concat(), &lights.concat(), is_guided))
    }

    fn relative_to_blocks(mut rays: Vec<RecordedRay>, lights: &[f32], is_guided: bool) -> Self {
        let mean = |lights: &[f32]| lights.iter().copied().map(f64::from).sum::<f64>() / lights.len() as f64;
        let level = mean(lights);
        let scale = |block| if level > 0.0 { 1.0 / mean(block).max(DARKEST_BLOCK * level) } else { 0.0 };
        let scales: Vec<f64> = lights.chunks(PATHS_PER_BLOCK as usize).map(scale).collect();
        let relative = |light: f32, slot: u32| (f64::from(light) * scales[(slot / PATHS_PER_BLOCK) as usize]) as f32;
        for ray in &mut rays {
            ray.light = relative(ray.light, ray.slot);
        }
        let squares: Vec<f32> =
            (0..).zip(lights).map(|(slot, &light)| relative(light, slot) * relative(light, slot)).collect();
        Self {
            count: lights.len() as u32,
            is_guided,
            rays,
            level: level as f32,
            relative_variance: mean(&squares) as f32 - 1.0,
        }
    }

    /// The rays that leave an opaque surface in a direction that could have been another.
    pub fn scattered_rays(&self) -> impl Iterator<Item = &RecordedRay> + Clone {
        self.rays.iter().filter(|ray| ray.bsdf_pdf.is_finite() && ray.normal != glam::Vec3::ZERO)
    }

    /// The median length of the scattered rays that meet something or, without any, of those from the camera.
    pub fn typical_ray_length(&self) -> Option<f32> {
        let median = |rays: &mut dyn Iterator<Item = &RecordedRay>| {
            let mut lengths: Vec<f32> = rays.map(|ray| ray.length).filter(|length| length.is_normal()).collect();
            let middle = lengths.len() / 2;
            (middle > 0).then(|| *lengths.select_nth_unstable_by(middle, f32::total_cmp).1)
        };
        median(&mut self.scattered_rays()).or_else(|| median(&mut self.rays.iter()))
    }
}
