//! Stage: writes down the rays of a pilot's paths, and how much light each has led to.

use crate::render::film::Samples;
use crate::render::wavefront::{HitBatch, SampleRadiance, WAVE_SIZE, history};
use glam::Vec3;

#[derive(Clone, Copy)]
pub(crate) struct RecordedRay {
    pub origin: Vec3,
    pub direction: Vec3,
    /// Infinite for a miss.
    pub length: f32,
    /// Of the surface that it leaves; zero for glass and for the camera.
    pub normal: Vec3,
    /// With which the BSDF would draw its direction.
    pub bsdf_pdf: f32,
    /// Whether its end is what the camera sees, itself or by way of glass and mirrors.
    pub is_seen: bool,
    pub slot: u32,
    /// How many vertices lie behind it.
    pub depth: u32,
    /// What its sample has gained along it and from there on, as the mean of the colours.
    pub light: f32,
    /// The same over the throughput at its start: what it has brought to that vertex. Not finite for the camera.
    pub radiance: f32,
}

/// The rays of a wave.
#[derive(Default)]
pub(crate) struct RayRecord {
    pub rays: Vec<RecordedRay>,
    /// By slot, the light of the lamps that the camera sees directly.
    seen_emission: Vec<f32>,
    /// By slot, that of the last ray.
    throughputs: Vec<f32>,
}

impl RayRecord {
    /// Before the light at the rays' ends is added.
    pub(super) fn record(&mut self, batch: &HitBatch, radiance: &SampleRadiance) {
        self.throughputs.resize(WAVE_SIZE, 0.0);
        for ((ray, path), hit) in batch.rays.iter().zip(batch.paths).zip(batch.hits) {
            let throughput = std::mem::replace(&mut self.throughputs[path.slot as usize], mean(path.throughput));
            self.rays.push(RecordedRay {
                origin: ray.origin,
                direction: ray.direction,
                length: hit.t,
                normal: path.normal,
                bsdf_pdf: path.pdf,
                is_seen: path.is_delta() && path.history & history::HAS_RECEIVER == 0,
                slot: path.slot,
                depth: path.depth,
                light: -mean(radiance.get(path.slot)),
                radiance: 1.0 / throughput,
            });
        }
    }

    /// After the light at the ends of the camera's rays is added.
    pub(super) fn record_seen_emission(&mut self, batch: &HitBatch, radiance: &SampleRadiance) {
        self.seen_emission = vec![0.0; batch.paths.len()];
        for &ray in &batch.classified.emitters {
            let slot = batch.paths[ray as usize].slot;
            self.seen_emission[slot as usize] = mean(radiance.get(slot));
        }
    }

    /// Completes the rays, and returns each sample's light without the lamps that it sees directly.
    pub fn finish(&mut self, samples: &Samples) -> Vec<f32> {
        let totals: Vec<f32> = samples.colors.iter().map(|color| mean(color.truncate())).collect();
        for ray in &mut self.rays {
            ray.light = (ray.light + totals[ray.slot as usize]).max(0.0);
            ray.radiance *= ray.light;
        }
        totals.iter().zip(&self.seen_emission).map(|(total, seen)| (total - seen).max(0.0)).collect()
    }
}

fn mean(color: Vec3) -> f32 {
    color.element_sum() / 3.0
}
