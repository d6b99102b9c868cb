//! Progress on stderr: a bar in a terminal, and a line now and then in a log.

use super::console;
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use std::fmt::Write;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

const STEPS: u64 = 1_000_000;

/// When the first report came, and how far the work was then. A resumed render does not start at 0.
struct FirstReport {
    time: Instant,
    position: u64,
}

pub struct ProgressDisplay {
    bar: ProgressBar,
    first: Arc<OnceLock<FirstReport>>,
    is_quiet: bool,
}

impl ProgressDisplay {
    pub fn new(name: &str, is_quiet: bool) -> Self {
        let target = if is_quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr_with_hz(10) };
        let first = Arc::new(OnceLock::new());
        let shared = Arc::clone(&first);
        let write_left = move |state: &ProgressState, text: &mut dyn Write| {
            let _ = text.write_str(&time_left(shared.get(), state.pos()));
        };
        let style = ProgressStyle::with_template("{prefix} {wide_bar:.cyan/blue} {percent:>3}%, {left:<17}")
            .expect("the template is valid")
            .with_key("left", write_left)
            .progress_chars("━╸─");
        let bar = ProgressBar::with_draw_target(Some(STEPS), target).with_style(style);
        Self { bar: bar.with_prefix(console::printable(name)), first, is_quiet }
    }

    /// Cheap enough to call for every wave of samples.
    pub fn set(&self, fraction: f64) {
        let position = (fraction * STEPS as f64) as u64;
        self.first.get_or_init(|| FirstReport { time: Instant::now(), position });
        self.bar.set_position(position);
    }

    /// Prints where the work stands, if there is no terminal to draw the bar in.
    pub fn log(&self) {
        if self.bar.is_hidden() && !self.is_quiet {
            let position = self.bar.position();
            let percent = position * 100 / STEPS;
            let left = time_left(self.first.get(), position);
            console::note(format_args!("{}: {percent}%, {left}", self.bar.prefix()));
        }
    }

    /// Takes the bar away while something else is printed.
    pub fn suspend(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }

    /// Takes the bar away for good.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        self.clear();
    }
}

/// By the mean speed since the start, as a render's speed swings with the part of the picture that it is in.
fn time_left(first: Option<&FirstReport>, position: u64) -> String {
    let estimate = |first: &FirstReport| {
        let ratio = STEPS.saturating_sub(position) as f64 / position.checked_sub(first.position)? as f64;
        Duration::try_from_secs_f64(first.time.elapsed().as_secs_f64() * ratio).ok()
    };
    first.and_then(estimate).map_or("starting".to_owned(), |left| format!("{} left", HumanDuration(left)))
}

/// A span of time, to three or four figures.
pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        0..10 => format!("{seconds:.2} s"),
        10..120 => format!("{seconds:.1} s"),
        whole @ 120..3600 => format!("{} min {} s", whole / 60, whole % 60),
        whole => format!("{} h {} min", whole / 3600, whole / 60 % 60),
    }
}
