//! Ctrl-C, SIGTERM and SIGHUP. They end the program at once, unless there is work to be saved first.

use super::outcome::Outcome;
use raywright::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

const SIGNALS: &[(i32, Outcome)] = &[
    (SIGINT, Outcome::Interrupted),
    (SIGTERM, Outcome::Terminated),
    #[cfg(unix)]
    (libc::SIGHUP, Outcome::HungUp),
];

/// Under `nohup`, a closed terminal is not meant to stop anything.
fn is_ignored(_signal: i32) -> bool {
    #[cfg(unix)]
    if _signal == libc::SIGHUP {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads the current one.
        return unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(_signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
        };
    }
    false
}

pub struct Signals {
    caught: Arc<AtomicUsize>,
    exits_at_once: Arc<AtomicBool>,
}

impl Signals {
    pub fn install() -> Result<Self> {
        let signals = Self { caught: Arc::default(), exits_at_once: Arc::new(true.into()) };
        for &(signal, outcome) in SIGNALS {
            if is_ignored(signal) {
                continue;
            }
            let exits_at_once = Arc::clone(&signals.exits_at_once);
            flag::register_conditional_shutdown(signal, outcome as i32, exits_at_once).map_err(Error::new)?;
            flag::register_usize(signal, Arc::clone(&signals.caught), outcome as usize).map_err(Error::new)?;
        }
        Ok(signals)
    }

    /// Does work during which signals are only noted. That goes for a second one too, since `timeout` and job
    /// schedulers send theirs to a process and again to its group.
    pub fn defer<T>(&self, work: impl FnOnce() -> T) -> T {
        self.exits_at_once.store(false, SeqCst);
        let result = work();
        self.exits_at_once.store(self.caught().is_none(), SeqCst);
        result
    }

    /// How the program is to end, if a signal has been noted.
    pub fn caught(&self) -> Option<Outcome> {
        let caught = self.caught.load(SeqCst);
        SIGNALS.iter().map(|&(_, outcome)| outcome).find(|&outcome| outcome as usize == caught)
    }
}
