//! The threads that all parallel work runs on.
//!
//! They are those of rayon's current pool, which starts by itself with a thread for each core.

use crate::{Error, ErrorKind, Result};
use std::num::NonZeroU16;

/// Scene graphs are walked recursively, to the limit of their depth.
const STACK_BYTES: usize = 16 << 20;

/// Starts the global pool with so many threads, or one for each core. It fails once any work has been done.
pub fn start(count: Option<NonZeroU16>) -> Result<()> {
    let count = count.map_or(0, |count| count.get().into());
    let started = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).build_global();
    started.map_err(|error| Error::of_kind(ErrorKind::Unavailable, format!("cannot start the threads: {error}")))
}

/// How many threads the current pool has.
pub fn count() -> usize {
    rayon::current_num_threads()
}
