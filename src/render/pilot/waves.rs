//! What every round of learning shares: a seed of its own, and waves on all cores.

use crate::math::parallel;
use crate::render::learned::Learned;
use crate::render::wavefront::{RenderContext, WAVE_SIZE};
use crate::scene::Settings;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(crate) type IsCancelled<'a> = &'a (dyn Fn() -> bool + Sync);

/// A series of rounds.
pub struct Rounds<'a> {
    pub context: &'a RenderContext<'a>,
    seed: u64,
    is_cancelled: IsCancelled<'a>,
}

impl<'a> Rounds<'a> {
    /// `series` tells it from the others that have the same seed.
    pub fn new(context: &'a RenderContext<'a>, seed: u64, series: u32, is_cancelled: IsCancelled<'a>) -> Self {
        Self { context, seed: xxh3_64_with_seed(&series.to_le_bytes(), seed), is_cancelled }
    }

    pub fn next_seed(&mut self) -> u64 {
        self.seed = xxh3_64_with_seed(&[], self.seed);
        self.seed
    }

    /// The view with other knowledge, and random numbers that no sample of the picture has.
    pub fn next_context(&mut self, learned: Learned) -> RenderContext<'a> {
        let settings = Settings { seed: self.next_seed(), ..self.context.settings };
        RenderContext { settings, learned: Arc::new(learned), ..self.context.clone() }
    }

    /// Cuts the numbers below `count` into waves, and gives what `trace` makes of each, in order. Each thread reuses a
    /// tracer that `new_tracer` has made.
    pub fn waves<Tracer: Send, T: Send>(
        &self,
        count: u32,
        new_tracer: impl Fn() -> Tracer + Sync,
        trace: impl Fn(&mut Tracer, Range<u32>, IsCancelled) -> Option<T> + Sync,
    ) -> Option<Vec<T>> {
        let idle = Mutex::new(Vec::new());
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let traced = parallel::map_ranges(count as usize, WAVE_SIZE, |numbers| {
            if (self.is_cancelled)() {
                return None;
            }
            let tracer = idle().pop();
            let mut tracer = tracer.unwrap_or_else(&new_tracer);
            let traced = trace(&mut tracer, numbers.start as u32..numbers.end as u32, self.is_cancelled);
            idle().push(tracer);
            traced
        });
        traced.into_iter().collect()
    }
}
