//! Talking to `sbatch`: which of the user's options go with which job, and what its answer means.

use crate::cli::command_line::CommandLine;
use crate::cli::console;
use bstr::{ByteSlice, ByteVec};
use raywright::{Error, Result};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Stdio;

/// An option that does not suit both jobs.
struct SpecialOption {
    long: &'static str,
    /// `sbatch` takes any start of a long name that is this long, and so no other option's.
    shortest: usize,
    short: Option<char>,
    takes_value: bool,
    goes_to: Jobs,
}

#[derive(Clone, Copy, PartialEq)]
enum Jobs {
    Both,
    Shards,
    Merge,
    Neither,
    /// With the reason.
    Refused(&'static str),
}

const fn flag(long: &'static str, shortest: usize, short: Option<char>, goes_to: Jobs) -> SpecialOption {
    SpecialOption { long, shortest, short, takes_value: false, goes_to }
}

const fn valued(long: &'static str, shortest: usize, short: Option<char>, goes_to: Jobs) -> SpecialOption {
    SpecialOption { takes_value: true, ..flag(long, shortest, short, goes_to) }
}

const SPECIAL_OPTIONS: [SpecialOption; 8] = [
    valued("array", 2, Some('a'), Jobs::Shards),
    // The merge waits for the shards, and so for whatever they wait for.
    valued("dependency", 3, Some('d'), Jobs::Shards),
    valued("kill-on-invalid-dep", 1, None, Jobs::Shards),
    flag("hold", 2, Some('H'), Jobs::Shards),
    flag("wait", 4, Some('W'), Jobs::Merge),
    // It would hide the job's number.
    flag("quiet", 2, Some('Q'), Jobs::Neither),
    flag("test-only", 2, None, Jobs::Refused("gives no job for the merge to wait for; use --dry-run")),
    valued("wrap", 2, None, Jobs::Refused("would take the place of the scripts")),
];

impl SpecialOption {
    /// If a word is this option, whether the next word is its value.
    fn parse(&self, word: &OsStr) -> Option<bool> {
        let word = word.to_string_lossy();
        if let Some(long) = word.strip_prefix("--") {
            let name = long.split('=').next()?;
            let is_this = name.len() >= self.shortest && self.long.starts_with(name);
            return is_this.then_some(self.takes_value && name == long);
        }
        let rest = word.strip_prefix('-')?.strip_prefix(self.short?)?;
        (self.takes_value || rest.is_empty()).then_some(self.takes_value && rest.is_empty())
    }
}

/// The options of `--sbatch`, sorted by job.
#[derive(Default)]
pub struct UserOptions {
    pub for_shards: Vec<OsString>,
    pub for_merge: Vec<OsString>,
    /// Whether they say which shards to run.
    pub has_array: bool,
}

impl UserOptions {
    pub fn sort(words: &[OsString]) -> Result<Self> {
        let mut sorted = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let mut option = vec![word.clone()];
            let mut goes_to = Jobs::Both;
            for special in &SPECIAL_OPTIONS {
                let Some(has_separate_value) = special.parse(word) else { continue };
                if has_separate_value {
                    option.extend(words.next().cloned());
                }
                sorted.has_array |= special.long == "array";
                goes_to = special.goes_to;
            }
            if let Jobs::Refused(reason) = goes_to {
                return Err(Error::new(format!("sbatch's {} {reason}", word.display())));
            }
            if matches!(goes_to, Jobs::Both | Jobs::Shards) {
                sorted.for_shards.extend_from_slice(&option);
            }
            if matches!(goes_to, Jobs::Both | Jobs::Merge) {
                sorted.for_merge.extend_from_slice(&option);
            }
        }
        Ok(sorted)
    }
}

/// A job that Slurm has accepted.
pub struct Job {
    pub number: String,
    /// Where it went, if several clusters were on offer.
    pub cluster: Option<String>,
}

impl Job {
    /// From `NUMBER` or `NUMBER;CLUSTER`, or from the sentence of a wrapper that leaves out `--parsable`.
    fn parse(line: &str) -> Option<Self> {
        let line = line.trim();
        let line = line.strip_prefix("Submitted batch job ").unwrap_or(line).replace(" on cluster ", ";");
        let (number, cluster) = line.split_once(';').map_or((&*line, None), |(number, name)| (number, Some(name)));
        let number = number.parse::<u64>().ok()?.to_string();
        Some(Self { number, cluster: cluster.map(str::to_owned) })
    }
}

/// Runs `sbatch`. Many sites have it print a banner too, which is passed on.
pub fn submit(sbatch: &CommandLine, what: &str) -> Result<Job> {
    // Left by some other use of `sbatch`, this would make an array of the merge.
    let answer = sbatch.to_command().env_remove("SBATCH_ARRAY_INX").stderr(Stdio::inherit()).output();
    let answer = answer.map_err(|error| Error::new(format!("cannot run sbatch, Slurm's submit command: {error}")))?;
    let mut job = None;
    for line in String::from_utf8_lossy(&answer.stdout).lines() {
        match Job::parse(line) {
            Some(parsed) => job = Some(parsed),
            None => console::note(console::printable(line)),
        }
    }
    if !answer.status.success() {
        return Err(Error::new(format!("sbatch refused {what}")));
    }
    job.ok_or_else(|| Error::new(format!("sbatch gave no job number for {what}; see `squeue --me`")))
}

/// A path as Slurm must be given it in a log's name, where `%` starts a pattern and a backslash turns patterns off.
pub fn literal(path: &Path) -> PathBuf {
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped = if bytes.contains(&b'\\') { bytes.replace(br"\", br"\\") } else { bytes.replace(b"%", b"%%") };
    escaped.into_path_buf_lossy()
}
