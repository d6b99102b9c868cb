//! Decides which lights send photons, where to and how many, and makes each epoch's maps of them.

use super::aim::{Aim, AimTrainer, Boldness};
use super::camera_paths::CameraPaths;
use super::casters::Casters;
use super::view::ViewImportance;
use super::waves::Rounds;
use crate::math::parallel;
use crate::render::integrator::PhotonTracer;
use crate::render::learned::{Caustics, Landing, Learned, PhotonMap};
use crate::render::sampling::hash::uniform;
use std::f32::consts::PI;
use std::ops::Range;

/// Lights up to this many times as bright as the picture are left to scattered rays.
const THRESHOLD: f32 = 12.0;
/// The relative variance that scattered rays must get from caustics, for photons to take those over. Between these
/// bounds it is a share of all the paths' variance, since photons take about that share more time.
const WORTHWHILE_VARIANCE: Range<f32> = 0.15..0.5;
const WORTHWHILE_SHARE: f32 = 0.25;
/// That of a typical surface.
const ALBEDO: f32 = 0.5;
/// For each stage, the usual and the most rounds that improve the aim, and the photons of each.
const AIM_ROUNDS: [(u32, u32, u32); 4] = [(1, 1, 512), (2, 8, 2048), (2, 8, 8192), (3, 8, 16384)];
/// The aim has settled once the caustics' light is spread over this many photons.
const SETTLED_PHOTONS: f64 = 64.0;
const LEAST_PHOTONS: f32 = 256.0;
/// Photons for each sample of the picture. Between these bounds, it is the caustics' share of the picture's light.
const PHOTONS_PER_SAMPLE: Range<f32> = 0.004..0.4;
/// The most for the first sample.
const FIRST_PHOTONS_PER_SAMPLE: f32 = 0.04;
/// A smaller picture gets as many photons as one of this many pixels.
const LEAST_PIXELS: f32 = 4096.0;
/// The most in an epoch, which bounds the memory.
const MOST_PHOTONS: f32 = 500_000.0;
/// No epoch is cut shorter than this many samples for that bound, since thin passes are slow.
const SHORTEST_EPOCH: u32 = 16;
/// In a cell of the sharp map, for each sample of an epoch, over the root of the number of samples so far.
const PHOTONS_PER_CELL: f32 = 2.0;
/// The side of a cell of the sharp map, in pixels.
const CELL_PIXELS: Range<f32> = 0.7..32.0;
/// The coarse map has this share of the photons, in cells at least this many times as wide and of this many radians.
const COARSE_SHARE: f32 = 0.125;
const COARSE_FACTOR: f32 = 4.0;
const COARSE_ANGLE: f32 = 1.0 / 64.0;

#[derive(Clone)]
pub struct PhotonPlan {
    aim: AimTrainer,
    view: ViewImportance,
    /// See [`Caustics::threshold`].
    threshold: f32,
    /// What photons add to the picture's mean radiance.
    level: f32,
    has_sharp_lights: bool,
    /// For one sample of every pixel.
    photons_per_pass: f32,
}

/// What photons would add to the picture's mean radiance.
#[derive(Default)]
struct PhotonLight {
    level: f64,
    /// The part from suns, points and spots.
    sharp_level: f64,
    /// The rest, with each light's part times its radiance.
    level_times_brightness: f64,
}

impl PhotonPlan {
    /// Goes on from the plan of the stage before.
    pub fn learn(
        earlier: Option<Self>,
        rounds: &mut Rounds,
        casters: &Casters,
        paths: &CameraPaths,
        stage: usize,
    ) -> Option<Self> {
        let context = rounds.context;
        let camera = &context.camera;
        let earlier_level = earlier.as_ref().filter(|plan| plan.sends_photons()).map_or(0.0, |plan| plan.level);
        let mut plan = Self {
            aim: earlier.map(|plan| plan.aim).unwrap_or_default(),
            view: ViewImportance::new(camera, paths),
            threshold: THRESHOLD * (paths.level + earlier_level),
            level: 0.0,
            has_sharp_lights: context.scene.lights.any_is_sharp(),
            photons_per_pass: 0.0,
        };

        let found = plan.take_aim(rounds, casters, stage)?;
        plan.level = found.level as f32;

        // A scattered ray that finds the light brings its radiance times the albedo.
        let picture_level = f64::from(paths.level + plan.level);
        let variance = found.level_times_brightness * f64::from(ALBEDO) / (picture_level * picture_level);
        let least =
            (WORTHWHILE_SHARE * paths.relative_variance).clamp(WORTHWHILE_VARIANCE.start, WORTHWHILE_VARIANCE.end);
        // Photons cannot take over from scattered rays if they miss some of the glass.
        let is_worthwhile = casters.are_all && variance > f64::from(least);
        if !is_worthwhile {
            plan.threshold = f32::INFINITY;
            plan.level = found.sharp_level as f32;
        }
        let most = if stage == 0 { FIRST_PHOTONS_PER_SAMPLE } else { PHOTONS_PER_SAMPLE.end };
        let per_sample = (plan.level / picture_level as f32).max(PHOTONS_PER_SAMPLE.start).min(most);
        plan.photons_per_pass = per_sample * camera.size().element_product().max(LEAST_PIXELS);
        Some(plan)
    }

    fn take_aim(&mut self, rounds: &mut Rounds, casters: &Casters, stage: usize) -> Option<PhotonLight> {
        let camera = &rounds.context.camera;
        let (usual_rounds, most_rounds, count) = AIM_ROUNDS[stage];
        let mut sums = PhotonLight::default();
        let mut round_count = 0;
        loop {
            let aim = self.aim.aim(Boldness::EXPLORING);
            let mut worths = Vec::new();
            for landing in self.trace(rounds, casters, &aim, count, Learned::default().bend_limit)? {
                let radiance = self.view.worth(camera, &landing) * ALBEDO / PI;
                worths.push((landing.tag, radiance));
                sums.level += f64::from(radiance);
                match landing.photon.brightness {
                    f32::INFINITY => sums.sharp_level += f64::from(radiance),
                    brightness => sums.level_times_brightness += f64::from(radiance) * f64::from(brightness),
                }
            }
            let sum_of = |power: i32| worths.iter().map(|&(_, worth)| f64::from(worth).powi(power)).sum::<f64>();
            let is_settled = sum_of(1).powi(2) > SETTLED_PHOTONS * sum_of(2);
            self.aim.train(&aim, count, worths.into_iter());
            round_count += 1;
            // What photons miss of a sharp light, nothing else finds.
            if round_count >= if is_settled || !self.has_sharp_lights { usual_rounds } else { most_rounds } {
                let mean = |sum: f64| sum / f64::from(round_count);
                return Some(PhotonLight {
                    level: mean(sums.level),
                    sharp_level: mean(sums.sharp_level),
                    level_times_brightness: mean(sums.level_times_brightness),
                });
            }
        }
    }

    pub fn sends_photons(&self) -> bool {
        self.has_sharp_lights || self.threshold.is_finite()
    }

    /// For pilot paths, which are not to learn of the light that photons carry.
    pub fn without_photons(&self) -> Option<Caustics> {
        self.sends_photons().then(|| Caustics { threshold: self.threshold, ..Caustics::default() })
    }

    /// The epoch that holds a sample of a stage. Epochs double until their photons fill the memory, and then grow
    /// slowly, so that photons become a smaller share of a long render.
    pub fn epoch(&self, stage: Range<u32>, sample: u32) -> Range<u32> {
        let full = (MOST_PHOTONS / self.photons_per_pass).max(SHORTEST_EPOCH as f32);
        let mut start = stage.start;
        loop {
            let longest = full * libm::cbrtf((start as f32 / (16.0 * full)).max(1.0));
            let length = if start < SHORTEST_EPOCH { SHORTEST_EPOCH } else { 1 << start.min(longest as u32).ilog2() };
            let end = start.saturating_add(length).min(stage.end);
            if sample < end || end == stage.end {
                return start..end;
            }
            start = end;
        }
    }

    pub fn caustics(
        &self,
        rounds: &mut Rounds,
        casters: &Casters,
        samples: &Range<u32>,
        shrinkage: f32,
        bend_limit: f32,
    ) -> Option<Caustics> {
        let camera = &rounds.context.camera;
        let count = (self.photons_per_pass * samples.len() as f32).clamp(LEAST_PHOTONS, MOST_PHOTONS) as u32;
        let landings = self.trace(rounds, casters, &self.aim.aim(Boldness::RENDERING), count, bend_limit)?;
        let rng_bits = rounds.next_seed() as u32;

        // The noise of other epochs evens out that of this one, and nothing evens out blur.
        let photons_per_cell = (samples.end as f32).sqrt().recip() * samples.len() as f32 * PHOTONS_PER_CELL;
        let pixels = (photons_per_cell.min(64.0) / self.view.photons_per_pixel(camera, &landings)).sqrt();
        let pixels = pixels.clamp(CELL_PIXELS.start, CELL_PIXELS.end) * shrinkage;
        let wide = if camera.pixel_angle() > 0.0 {
            COARSE_ANGLE / camera.pixel_angle()
        } else {
            COARSE_ANGLE * camera.size().x
        };
        let coarse_pixels = (wide * shrinkage).max(COARSE_FACTOR * pixels);
        let fewer = thinned(&landings, rng_bits);
        let (sharp_map, coarse_map) = parallel::join(
            || PhotonMap::new(landings, camera, pixels, rng_bits),
            || PhotonMap::new(fewer, camera, coarse_pixels, !rng_bits),
        );
        Some(Caustics { threshold: self.threshold, sharp_map, coarse_map })
    }

    fn trace(
        &self,
        rounds: &mut Rounds,
        casters: &Casters,
        aim: &Aim,
        count: u32,
        bend_limit: f32,
    ) -> Option<Vec<Landing>> {
        let caustics = Some(Caustics { threshold: self.threshold, ..Caustics::default() });
        let context = rounds.next_context(Learned { caustics, bend_limit, ..Learned::default() });
        let seed = context.settings.seed;
        let target = |number: u32| {
            let jitter = f64::from(uniform([seed as u32, number]));
            let aimed = aim.warp((f64::from(number) + jitter) / f64::from(count));
            casters.target(context.scene, aimed.u, aimed.inverse_density / f64::from(count), aimed.span)
        };
        let waves = rounds.waves(
            count,
            || PhotonTracer::new(&context),
            |tracer, numbers, _| Some(tracer.trace(&Vec::from_iter(numbers.clone().map(target)), numbers.start, seed)),
        )?;
        let mut landings = Vec::with_capacity(waves.iter().map(Vec::len).sum());
        landings.extend(waves.into_iter().flatten());
        Some(landings)
    }
}

/// Fewer photons with the same light, by Russian roulette on their flux.
fn thinned(landings: &[Landing], rng_bits: u32) -> Vec<Landing> {
    let total: f64 = landings.iter().map(|landing| f64::from(landing.flux())).sum();
    let least_flux = (total / f64::from((COARSE_SHARE * landings.len() as f32).max(4096.0))) as f32;
    let mut kept = Vec::new();
    for (index, landing) in (0..).zip(landings) {
        let survival = (landing.flux() / least_flux).min(1.0);
        if uniform([rng_bits, index]) < survival {
            let mut landing = *landing;
            landing.photon.weight /= survival;
            kept.push(landing);
        }
    }
    kept
}
