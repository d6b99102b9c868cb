//! Shows how a run goes, and stops it on a signal.

use crate::cli::command_line::{CommandLine, Definition};
use crate::cli::progress::ProgressDisplay;
use crate::cli::signals::Signals;
use crate::cli::{console, preview};
use raywright::Error;
use raywright::jobs::outputs::{with_name, without_name};
use raywright::jobs::{RunObserver, RunOptions, Status, Stop};
use raywright::picture::{Picture, Tone};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct ConsoleObserver<'a> {
    pub bar: ProgressDisplay,
    pub signals: &'a Signals,
    pub is_stale: &'a AtomicBool,
    /// The tone to show the finished picture in, if it is to be shown.
    pub preview: Option<Tone>,
    /// This and the rest make the command that goes on.
    pub definition: Definition,
    pub source: &'a Path,
    pub options: &'a RunOptions,
}

impl RunObserver for ConsoleObserver<'_> {
    fn stop(&self) -> Option<Stop> {
        if self.signals.caught().is_some() {
            Some(Stop::Interrupted)
        } else if self.is_stale.load(Relaxed) {
            Some(Stop::Abandoned)
        } else {
            None
        }
    }

    fn progress(&self, status: Status) {
        self.bar.set(status.fraction);
    }

    fn refreshed(&self, failures: &[Error]) {
        self.bar.suspend(|| console::warnings(failures));
        self.bar.log();
    }

    fn rendering_ended(&self) {
        self.bar.clear();
    }

    fn picture_written(&self, picture: &Picture) {
        if let Some(tone) = self.preview {
            preview::show(picture, tone);
        }
    }

    fn can_resume_from(&self, checkpoint: &Path) {
        let name = Path::new(raywright::formats::unpacked_name(self.source).file_stem().unwrap_or_default());
        let scene_name = without_name(&self.options.scene_name, name);
        let outputs: Vec<_> = self.options.output_patterns.iter().map(|typed| with_name(typed, &scene_name)).collect();
        let command = CommandLine::raywright()
            .word("render")
            .paths([self.source])
            .outputs(&outputs)
            .own_flags_except(self.definition, &["output", "checkpoint", "watch"])
            .flag("checkpoint", without_name(checkpoint, name));
        console::note(format_args!("The samples so far are saved. To go on:\n  {command}"));
    }

    fn checkpoint_failed(&self, error: &Error) {
        console::error(error);
    }
}
