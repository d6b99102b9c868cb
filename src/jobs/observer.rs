//! What a run tells its caller, on the way and at the end.

use super::passes::Status;
use crate::Error;
use crate::picture::Picture;
use crate::render::Progress;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Why a run ends early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The caller wants it to end, as after Ctrl-C. The picture so far, not denoised, and a checkpoint are saved.
    Interrupted,
    /// The time is up. The picture so far and a checkpoint are saved.
    TimeLimit,
    /// The caller has no more use for it, as when the scene has changed. Nothing more is saved.
    Abandoned,
}

/// Follows a [run](super::RenderJob::run), and may stop it. Each method does nothing by default, and `()` is an
/// observer that leaves it at that.
pub trait RunObserver: Sync {
    /// Is asked every few milliseconds, from any thread, whether the run is to end.
    fn stop(&self) -> Option<Stop> {
        None
    }

    /// Is called every few milliseconds, from any thread. A turntable's fraction is of all its frames.
    fn progress(&self, _status: Status) {}

    /// The checkpoint and the outputs have been saved on the way, but for these failures. They stop nothing, since a
    /// full disk may have room again later.
    fn refreshed(&self, _failures: &[Error]) {}

    /// No more samples will be added, though files are still to be written.
    fn rendering_ended(&self) {}

    /// The last picture of a still or a frame has been written, and the run was not interrupted.
    fn picture_written(&self, _picture: &Picture) {}

    /// The run ends early or with an error, and can go on from this checkpoint.
    fn can_resume_from(&self, _checkpoint: &Path) {}

    /// The checkpoint could not be saved either, where the run is about to fail for an output.
    fn checkpoint_failed(&self, _error: &Error) {}
}

impl RunObserver for () {}

/// What a [run](super::RenderJob::run) has done.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunReport {
    /// Why it ended early; `None` if it finished.
    pub stop: Option<Stop>,
    /// If it ended early, the file to give as [`RunOptions::checkpoint`](super::RunOptions::checkpoint) to go on.
    pub resume_from: Option<PathBuf>,
    /// What is likely to be wrong with a finished picture, such as why no light reaches it.
    pub warnings: Vec<Error>,
    /// What it traced, without what a checkpoint held.
    pub work: Progress,
    /// The wall time spent on samples.
    pub render_time: Duration,
    /// The wall time spent on denoising and on files.
    pub write_time: Duration,
}
