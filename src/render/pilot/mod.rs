//! Learns about a scene's light, from pilot paths and photons.
//!
//! What is learned for a sample depends only on the scene, the view, the seed and the sample's number. Effort is
//! counted in paths, and sums are taken in a fixed order, so every shard, crop and resumed run learns the same.
//!
//! Learning happens in a few **stages**, which begin at fixed sample numbers. A stage with photons is cut further into
//! epochs, each with new ones.

mod aim;
mod brightness;
mod camera_paths;
mod casters;
mod fit;
mod guiding;
mod photons;
mod shadowing;
mod view;
mod waves;

use super::learned::{Grid, Learned};
use super::wavefront::RenderContext;
use crate::scene::Integrator;
use camera_paths::CameraPaths;
use casters::Casters;
use glam::UVec2;
use guiding::GuideTrainer;
use photons::PhotonPlan;
use shadowing::VisibilityTrainer;
use std::ops::Range;
use std::sync::Arc;
use waves::{IsCancelled, Rounds};

/// The first sample of each stage. The first picture waits for next to nothing, and a short render for little.
const STAGE_STARTS: [u32; 4] = [0, 1, 16, 128];
/// For each stage, its rounds of pilot paths, as multiples of the usual size. All but the first are taken only while
/// guiding looks promising.
const PILOT_ROUNDS: [&[u32]; 4] = [&[], &[1, 2, 4, 4], &[1, 8, 8, 8, 8], &[2, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8]];
/// For each stage, the shadow rays that learn which lamps are hidden.
const SHADOW_RAYS_PER_PATH: [usize; 4] = [0, 2, 24, 32];
/// The usual round has a path for each this many pixels, within some bounds.
const PIXELS_PER_PATH: u32 = 8;
const PILOT_PATHS: Range<u32> = 1024..8192;
/// This bounds the memory for a round's rays.
const LARGEST_ROUND: u32 = 20480;
/// The same for the glance that tells the first stage's photons where the camera looks.
const PIXELS_PER_GLANCE: u32 = 64;
const GLANCE_PATHS: Range<u32> = 256..4096;
/// Cells along a typical ray, for the guide and for the lamps.
const CELLS_PER_RAY: f32 = 2.0;
const VISIBILITY_CELLS_PER_RAY: f32 = 1.0;
/// From this sample on, all that blurs light shrinks with the sixth root of the sample's number (Knaus and Zwicker 2011).
const FIRST_SHRINKING_SAMPLE: u32 = 256;

/// Learns for one view of a scene, and remembers it.
pub(super) struct Learner {
    size: UVec2,
    seed: u64,
    /// Found when the first stage is.
    casters: Option<Casters>,
    stages: Vec<Knowledge>,
    latest: Option<Epoch>,
}

/// Some samples, and what is learned for them.
#[derive(Clone)]
pub(super) struct Epoch {
    pub samples: Range<u32>,
    pub learned: Arc<Learned>,
}

/// All that is known at the end of a stage's learning.
#[derive(Clone, Default)]
struct Knowledge {
    guide: Option<GuideTrainer>,
    visibility: Option<VisibilityTrainer>,
    photons: Option<PhotonPlan>,
}

impl Knowledge {
    fn learned(&self) -> Learned {
        Learned {
            guide: self.guide.as_ref().and_then(GuideTrainer::guide),
            visibility: self.visibility.as_ref().and_then(VisibilityTrainer::visibility),
            caustics: self.photons.as_ref().and_then(PhotonPlan::without_photons),
            ..Learned::default()
        }
    }
}

impl Learner {
    pub fn new(size: UVec2, seed: u64) -> Self {
        Self { size, seed, casters: None, stages: Vec::new(), latest: None }
    }

    pub fn is_for(&self, size: UVec2) -> bool {
        self.size == size
    }

    /// The epoch of a sample. `None` if it was cancelled, which loses only the work of this call.
    pub fn epoch(&mut self, context: &RenderContext, sample: u32, is_cancelled: IsCancelled) -> Option<Epoch> {
        if context.settings.integrator == Integrator::Path || context.settings.bounces == 0 {
            return Some(Epoch { samples: 0..u32::MAX, learned: Arc::default() });
        }
        if let Some(latest) = self.latest.take_if(|latest| latest.samples.contains(&sample)) {
            return Some(self.latest.insert(latest).clone());
        }
        // Two epochs' photons would take twice the memory.
        self.latest = None;
        let stage = STAGE_STARTS.partition_point(|&start| start <= sample) - 1;
        while self.stages.len() <= stage {
            let knowledge = self.learn_stage(context, is_cancelled)?;
            self.stages.push(knowledge);
        }

        let knowledge = &self.stages[stage];
        let mut samples = STAGE_STARTS[stage]..STAGE_STARTS.get(stage + 1).copied().unwrap_or(u32::MAX);
        let mut learned = knowledge.learned();
        if let Some(plan) = knowledge.photons.as_ref().filter(|plan| plan.sends_photons())
            && let Some(casters) = &self.casters
        {
            samples = plan.epoch(samples, sample);
            let shrinkage = libm::powf((samples.start as f32 / FIRST_SHRINKING_SAMPLE as f32).max(1.0), -1.0 / 6.0);
            learned.bend_limit *= shrinkage;
            let mut rounds = Rounds::new(context, self.seed, !samples.start, is_cancelled);
            learned.caustics = Some(plan.caustics(&mut rounds, casters, &samples, shrinkage, learned.bend_limit)?);
        }
        Some(self.latest.insert(Epoch { samples, learned: Arc::new(learned) }).clone())
    }

    fn learn_stage(&mut self, context: &RenderContext, is_cancelled: IsCancelled) -> Option<Knowledge> {
        let stage = self.stages.len();
        if stage == 0 {
            self.casters = Casters::find(context);
        }
        let mut knowledge = self.stages.last().cloned().unwrap_or_default();
        let mut rounds = Rounds::new(context, self.seed, stage as u32, is_cancelled);
        let pixels = self.size.element_product();
        let usual = (pixels / PIXELS_PER_PATH).clamp(PILOT_PATHS.start, PILOT_PATHS.end);

        let mut latest = None;
        for (round, multiple) in PILOT_ROUNDS[stage].iter().enumerate() {
            if round > 0 && !knowledge.guide.as_ref().is_some_and(GuideTrainer::is_promising) {
                break;
            }
            let mut learned = knowledge.learned();
            learned.guide = knowledge.guide.as_ref().and_then(GuideTrainer::guide_for_pilots);
            let paths = CameraPaths::trace(&mut rounds, learned, (usual * multiple).min(LARGEST_ROUND))?;
            let shadow_rays = if round == 0 { SHADOW_RAYS_PER_PATH[stage] } else { 0 };
            Self::train(&mut knowledge, &paths, &mut rounds, shadow_rays);
            latest = Some(paths);
        }

        if let Some(casters) = &self.casters {
            let glance = (pixels / PIXELS_PER_GLANCE).clamp(GLANCE_PATHS.start, GLANCE_PATHS.end);
            let paths = match latest {
                Some(paths) => paths,
                None => CameraPaths::trace(&mut rounds, Learned::default(), glance)?,
            };
            knowledge.photons = Some(PhotonPlan::learn(knowledge.photons.take(), &mut rounds, casters, &paths, stage)?);
        }
        Some(knowledge)
    }

    fn train(knowledge: &mut Knowledge, paths: &CameraPaths, rounds: &mut Rounds, shadow_rays: usize) {
        if knowledge.guide.is_none()
            && let Some(length) = paths.typical_ray_length()
        {
            let grid = Grid { cells_per_unit: CELLS_PER_RAY / length };
            knowledge.guide = Some(GuideTrainer::new(grid));
            knowledge.visibility =
                VisibilityTrainer::new(rounds.context, Grid { cells_per_unit: VISIBILITY_CELLS_PER_RAY / length });
        }
        let context = rounds.context;
        let seed = rounds.next_seed();
        let Knowledge { guide, visibility, .. } = knowledge;
        let train_guide = || guide.as_mut().map(|guide| guide.train(context, paths, seed as u32));
        let train_visibility =
            || visibility.as_mut().map(|visibility| visibility.train(context, paths, shadow_rays, seed));
        crate::math::parallel::join(train_guide, train_visibility);
    }
}
