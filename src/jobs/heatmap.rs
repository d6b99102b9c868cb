//! A picture of what each pixel's camera ray costs.

use super::pinhole;
use crate::Result;
use crate::accel::{Hit, Query};
use crate::math::parallel;
use crate::picture::Picture;
use crate::scene::World;
use glam::UVec2;

/// The rows that share a tracer.
const ROWS_PER_TASK: usize = 8;

/// What a heat map shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Measure {
    /// Nodes, cells and instances visited
    Steps,
    /// Triangles tested
    Tests,
}

/// The cost of the ray through the centre of each pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct Heatmap {
    /// What was counted.
    pub measure: Measure,
    /// Width and height.
    pub size: UVec2,
    /// Row by row from the top.
    pub counts: Vec<u32>,
}

impl Heatmap {
    /// Counts on all cores, at the size of the scene's picture.
    pub fn new(world: &World, measure: Measure) -> Result<Self> {
        let settings = &world.scene().settings;
        settings.validate()?;
        let size = settings.size;
        let camera = pinhole::camera(world.survey(), size)?;
        let bands = parallel::map_ranges(size.y as usize, ROWS_PER_TASK, |rows| {
            let mut tracer = world.accelerator().tracer();
            let mut hits = vec![Hit::MISS; size.x as usize];
            let mut counts = Vec::new();
            for y in rows {
                let pixels: Vec<_> = (0..size.x).map(|x| UVec2::new(x, y as u32)).collect();
                let rays = camera.central_rays(&pixels);
                for work in tracer.count(Query::Closest, &rays, &mut hits) {
                    counts.push(if measure == Measure::Steps { work.steps } else { work.tests });
                }
            }
            counts
        });
        Ok(Self { measure, size, counts: bands.concat() })
    }

    /// In false colour with a legend, to be shown through [`ToneCurve::Clip`].
    ///
    /// The scale ends at `top`, which lets several maps share one, or else where nearly all counts are below.
    /// A map without a count for each pixel gives an empty picture.
    ///
    /// [`ToneCurve::Clip`]: crate::picture::ToneCurve::Clip
    pub fn picture(&self, top: Option<u32>) -> Picture {
        if self.counts.is_empty() || self.counts.len() as u64 != self.size.as_u64vec2().element_product() {
            return Picture::default();
        }
        let title = if self.measure == Measure::Steps { "STEPS" } else { "TESTS" };
        Picture::heatmap(self.size, &self.counts, top, title)
    }
}

/// The mean and the largest count, in a line.
impl std::fmt::Display for Heatmap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mean = self.counts.iter().map(|&count| f64::from(count)).sum::<f64>() / self.counts.len() as f64;
        let what = if self.measure == Measure::Steps { "steps" } else { "triangle tests" };
        write!(f, "{mean:.1} {what} per ray, and at most {}", self.counts.iter().max().unwrap_or(&0))
    }
}
