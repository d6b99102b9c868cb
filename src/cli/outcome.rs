//! Exit codes.

/// How a command ended, and its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done = 0,
    /// Pictures differ, or a test failed.
    Different = 1,
    /// Errors were met, and have been reported.
    Failed = 2,
    #[cfg(unix)]
    HungUp = 129,
    Interrupted = 130,
    Terminated = 143,
}
