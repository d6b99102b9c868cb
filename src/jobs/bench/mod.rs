//! Compares acceleration structures on one scene: how long they take to build and to trace, and whether they agree.

mod rays;
mod report;

pub use report::{Entry, PerKind, Report, Spread, Workload};

use crate::Result;
use crate::accel::{Accelerator, Hit, Options, Query, Ray, Work};
use crate::math::{Isa, parallel};
use crate::scene::{Geometry, Scene, Survey};
use rays::RaySet;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

/// A timing takes about this many seconds at least, and so a slow structure gets fewer rays.
const TRACING_SECONDS: f64 = 0.04;
/// A build is not repeated once this many seconds have gone into it.
const BUILDING_SECONDS: f64 = 1.0;
const BATCH: usize = 4096;
const MOST_REPEATS: usize = u16::MAX as usize;

/// A scene with its rays, ready to measure structures on.
pub struct Bench<'a> {
    geometry: Geometry<'a>,
    /// Camera, bounce and shadow rays.
    sets: [RaySet; 3],
    isa: Isa,
    /// In the scene's picture.
    pixels: f64,
}

impl<'a> Bench<'a> {
    /// Makes the rays, and finds their hits with the default structure.
    pub fn new(scene: &'a Scene, isa: Isa) -> Result<Self> {
        scene.settings.validate()?;
        let survey = Survey::new(scene)?;
        let geometry = Geometry::new(&survey)?;
        let sets = rays::make(&survey, &geometry.build(&Options::default(), isa)?)?;
        Ok(Self { geometry, sets, isa, pixels: scene.settings.size.as_dvec2().element_product() })
    }

    /// Builds and traces one structure on all cores. Each time is the median of up to `repeats`.
    pub fn measure(&self, options: &Options, repeats: usize) -> Result<Entry> {
        let repeats = repeats.clamp(1, MOST_REPEATS);
        let (accelerator, builds) = self.build(options, repeats)?;
        let traces = self.sets.each_ref().map(|set| Traces::new(&accelerator, set, repeats));
        let per_kind = |figure: fn(&Traces) -> f64| PerKind::from(traces.each_ref().map(figure));
        let build_seconds = builds.median();
        let rays_per_second = per_kind(|traces| traces.rates.median());
        let seconds_for = |workload: Workload| build_seconds + workload.tracing_seconds(self.pixels, &rays_per_second);
        Ok(Entry {
            accel: options.structure,
            build_seconds,
            bytes: accelerator.bytes(),
            statistics: accelerator.statistics(),
            rays: PerKind::from(traces.each_ref().map(|traces| traces.rays)),
            steps_per_ray: per_kind(|traces| traces.steps),
            tests_per_ray: per_kind(|traces| traces.tests),
            rays_per_second,
            spread: Spread {
                build: builds.spread(),
                rays_per_second: PerKind::from(traces.each_ref().map(|traces| traces.rates.spread())),
            },
            agrees: traces.iter().all(|traces| traces.agrees),
            draft_seconds: seconds_for(Workload::Draft),
            long_seconds: seconds_for(Workload::Long),
            best_for: Vec::new(),
        })
    }

    fn build(&self, options: &Options, repeats: usize) -> Result<(Accelerator, Timings)> {
        let mut times = Vec::new();
        loop {
            let (accelerator, seconds) = timed(|| self.geometry.build(options, self.isa));
            times.push(seconds);
            if accelerator.is_err() || times.len() >= repeats || times.iter().sum::<f64>() > BUILDING_SECONDS {
                return Ok((accelerator?, Timings::new(times)));
            }
        }
    }
}

/// One structure's results on one kind of ray.
struct Traces {
    /// In each repeat.
    rays: usize,
    rates: Timings,
    steps: f64,
    tests: f64,
    agrees: bool,
}

impl Traces {
    fn new(accelerator: &Accelerator, set: &RaySet, repeats: usize) -> Self {
        let all = set.rays.len();
        let mut agrees = true;
        let mut hits = vec![Hit::MISS; all];
        let mut time = |range: Range<usize>| {
            let rays = &set.rays[range.clone()];
            let hits = &mut hits[range.clone()];
            let ((), seconds) = timed(|| trace_on_all_cores(accelerator, set.query, rays, hits));
            agrees &= bytemuck::cast_slice::<_, u8>(hits) == bytemuck::cast_slice::<_, u8>(&set.hits[range]);
            seconds
        };
        let mut rays = all.min(8);
        while time(0..rays) < TRACING_SECONDS && rays < all {
            rays = all.min(2 * rays);
        }
        // Each repeat takes other rays if there are enough, so that none finds its nodes waiting in the cache.
        let starts = (1..=repeats).map(|repeat| repeat % (all / rays) * rays);
        let rates = Timings::new(starts.map(|start| rays as f64 / time(start..start + rays)).collect());

        let counted = &set.rays[..rays.min(8 * BATCH)];
        let work = accelerator.tracer().count(set.query, counted, &mut hits[..counted.len()]);
        let mean =
            |count: fn(&Work) -> u32| work.iter().map(|work| f64::from(count(work))).sum::<f64>() / work.len() as f64;
        Self { rays, rates, steps: mean(|work| work.steps), tests: mean(|work| work.tests), agrees }
    }
}

/// Each thread keeps one tracer, so that making tracers is no part of a structure's time.
fn trace_on_all_cores(accelerator: &Accelerator, query: Query, rays: &[Ray], hits: &mut [Hit]) {
    let threads = rayon::current_num_threads();
    let batch = rays.len().div_ceil(threads).min(BATCH);
    let batches = Mutex::new(rays.chunks(batch).zip(hits.chunks_mut(batch)));
    let next_batch = || batches.lock().expect("no thread panics while it holds the list").next();
    parallel::tasks(threads.min(rays.len().div_ceil(batch)), &|_| {
        let mut tracer = accelerator.tracer();
        while let Some((rays, hits)) = next_batch() {
            tracer.trace(query, rays, hits);
        }
    });
}

/// Repeated measurements, in order.
struct Timings(Vec<f64>);

impl Timings {
    fn new(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        Self(values)
    }

    fn median(&self) -> f64 {
        self.0[(self.0.len() - 1) / 2].midpoint(self.0[self.0.len() / 2])
    }

    fn spread(&self) -> Option<f64> {
        let [lowest, .., highest] = self.0[..] else { return None };
        Some((highest - lowest) / 2.0 / self.median())
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64().max(1e-9))
}
