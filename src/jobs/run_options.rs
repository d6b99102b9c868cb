//! Where a run saves, how often, and for how long it goes on.

use super::outputs::{check_part, check_pictures, first_numbered};
use super::plan::Plan;
use crate::formats::{FileLock, check_checkpoint_writable, check_distinct, check_not_input};
use crate::{Error, Result};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Where a [run](super::RenderJob::run) saves, how often, and for how long it goes on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunOptions {
    /// PNG, JPEG or EXR files; for a shard, its one part.
    ///
    /// A turntable writes a PNG file as an animation. A run of `#` in a name makes numbered frames instead, and other
    /// formats get `-####` if they have none. [Views](super::Views) are always numbered, and their folders are made.
    pub outputs: Vec<PathBuf>,
    /// Where the samples are saved, on the way and at the end. If the file exists, the run goes on from it.
    ///
    /// Only one run at a time may use it. Without one, a run that ends early saves a checkpoint beside its first output,
    /// under a name that is free.
    pub checkpoint: Option<PathBuf>,
    /// How often to save on the way. By default after 10 seconds, later once a minute, and less often if that would
    /// take over 1% of the time.
    pub save_every: Option<Duration>,
    /// Stops the run after this long.
    pub time_limit: Option<Duration>,
    /// Whether somebody is waiting to look: the first save comes after a second, and a time limit only keeps the
    /// render short, so it leaves no checkpoint unasked.
    pub is_interactive: bool,
    /// The speed of an animated PNG; 30 by default.
    pub frames_per_second: u16,
    /// Files that must not be written over, such as [`Loaded::files`](crate::formats::Loaded::files).
    pub inputs: Vec<PathBuf>,
    /// The outputs before `{name}` was filled in, if it was. Only a `#` in these stands for a frame's number.
    pub output_patterns: Vec<PathBuf>,
    /// What `{name}` stands for in `output_patterns`.
    pub scene_name: PathBuf,
}

/// Writes no files.
impl Default for RunOptions {
    fn default() -> Self {
        Self {
            outputs: Vec::new(),
            checkpoint: None,
            save_every: None,
            time_limit: None,
            is_interactive: false,
            frames_per_second: 30,
            inputs: Vec::new(),
            output_patterns: Vec::new(),
            scene_name: PathBuf::new(),
        }
    }
}

impl RunOptions {
    /// Renders to these files, for as long as it takes.
    pub fn new(outputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { outputs: outputs.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Fails now if a file could not be written later, or would replace an input or another output.
    pub(super) fn check(&self, plan: &Plan) -> Result<()> {
        match plan.shard {
            _ if self.outputs.is_empty() => {}
            Some(_) => check_part(&self.outputs)?,
            None => check_pictures(&self.outputs, plan.finish.layers)?,
        }
        if self.frames_per_second == 0 {
            return Err(Error::invalid("an animation needs at least one frame per second"));
        }
        let mut files: Vec<&Path> = self.outputs.iter().map(PathBuf::as_path).collect();
        if let Some(checkpoint) = self.checkpoint.as_deref() {
            check_checkpoint_writable(checkpoint)?;
            // A part is a checkpoint too, so one file may serve as both.
            if self.part(plan) != Some(checkpoint) {
                files.push(checkpoint);
            }
        }
        for path in &files {
            check_not_input(path, &self.inputs)?;
        }
        check_distinct(files)
    }

    /// The output of a shard.
    pub(super) fn part(&self, plan: &Plan) -> Option<&Path> {
        if plan.shard.is_some() { self.outputs.first().map(PathBuf::as_path) } else { None }
    }

    /// Claims the first name beside the output that `is_free` accepts, and that is no link and in no other run's use.
    pub(super) fn claim_spare_checkpoint(
        &self,
        is_free: &dyn Fn(&Path) -> bool,
    ) -> Result<Option<(PathBuf, FileLock)>> {
        let Some(output) = self.outputs.first() else { return Ok(None) };
        let mut claim = Ok(None);
        let path = first_numbered(output, ".checkpoint", &mut |path| {
            if path.is_symlink() || path.is_dir() {
                return false;
            }
            claim = FileLock::try_to_claim(path);
            match &claim {
                Ok(lock) => lock.is_some() && is_free(path),
                Err(_) => true,
            }
        });
        Ok(claim?.map(|lock| (path, lock)))
    }
}
