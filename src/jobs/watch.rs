//! Tells when a scene's files change.
//!
//! It polls, which needs nothing from the system and also works on network drives and across editors that save by
//! renaming.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

const POLL: Duration = Duration::from_millis(100);

/// Some files, and the state in which they were last seen. A file that is missing is watched for its coming.
#[derive(Clone, Debug)]
pub struct WatchedFiles {
    paths: Vec<PathBuf>,
    seen: Vec<Option<Stamp>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stamp {
    modified: SystemTime,
    length: u64,
}

impl WatchedFiles {
    /// Notes how the files are now.
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self { seen: stamps(&paths), paths }
    }

    /// Whether one had been written between `start` and now, as while it was being loaded.
    pub fn were_written_since(&self, start: SystemTime) -> bool {
        let span = start..=SystemTime::now();
        self.seen.iter().flatten().any(|stamp| span.contains(&stamp.modified))
    }

    /// Waits until one of them changes, or `gives_up` says so.
    pub fn wait_for_change(&self, gives_up: &dyn Fn() -> bool) {
        while !gives_up() && stamps(&self.paths) == self.seen {
            thread::sleep(POLL);
        }
    }

    /// Waits until whoever is writing the files has paused, and notes how they are then.
    pub fn settle(&mut self) {
        self.seen = stamps(&self.paths);
        loop {
            thread::sleep(POLL);
            let now = stamps(&self.paths);
            if now == self.seen {
                return;
            }
            self.seen = now;
        }
    }
}

fn stamps(paths: &[PathBuf]) -> Vec<Option<Stamp>> {
    paths.iter().map(|path| stamp(path)).collect()
}

fn stamp(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok()?;
    Some(Stamp { modified: file.modified().ok()?, length: file.len() })
}
