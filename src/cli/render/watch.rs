//! `--watch`: renders again whenever one of the scene's files changes.

use super::session::Session;
use super::targets::Targets;
use crate::cli::console::{self, listed};
use crate::cli::input::LoadAttempt;
use crate::cli::outcome::Outcome;
use crate::cli::stats::Stopwatch;
use raywright::jobs::watch::WatchedFiles;
use raywright::{Error, Result};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::SystemTime;

/// Goes on until a signal comes. A scene that fails leaves the last picture as it is.
pub fn run(session: &Session, targets: &Targets) -> Result<Outcome> {
    let Session { arguments, signals, is_stale, .. } = session;
    let source = &arguments.scenes[0];
    // It may lie within a zip.
    let on_disk = source.ancestors().find(|path| path.is_file()).unwrap_or(source);
    on_disk.metadata().map_err(|error| Error::io(source, error))?;
    loop {
        let start = SystemTime::now();
        let mut stopwatch = Stopwatch::start();
        let LoadAttempt { loaded, files } = stopwatch.time("load", || load(session, source));
        let mut watched = WatchedFiles::new(files);
        if watched.were_written_since(start) {
            watched.settle();
            continue;
        }

        is_stale.store(false, Relaxed);
        thread::scope(|scope| {
            scope.spawn(|| {
                watched.wait_for_change(&|| signals.caught().is_some());
                is_stale.store(true, Relaxed);
            });
            if let Err(error) = loaded.and_then(|loaded| session.render(source, loaded, targets, stopwatch)) {
                console::error(&error);
            }
            if !arguments.quiet && !is_stale.load(Relaxed) && signals.caught().is_none() {
                console::note(format_args!("Watching {} and its files; Ctrl-C stops", listed(&arguments.scenes)));
            }
        });
        if let Some(outcome) = signals.caught() {
            return Ok(outcome);
        }
        watched.settle();
    }
}

fn load(session: &Session, source: &Path) -> LoadAttempt {
    let flags = &session.arguments.picture;
    let mut attempt = flags.input.try_to_load(source);
    // An empty file is a valid scene, but far more often one that an editor is about to fill.
    if attempt.loaded.is_ok() && source.metadata().is_ok_and(|file| file.len() == 0) {
        attempt.loaded = Err(Error::file(source, "is empty"));
    }
    attempt.files.extend(flags.studio.sky_file().map(PathBuf::from));
    attempt
}
