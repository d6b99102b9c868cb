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

/// The short options that take no value, so that another may follow in the same word.
const SHORT_FLAGS: [char; 6] = ['H', 'O', 'Q', 's', 'v', 'W'];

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
    /// Which shards to run, if they say.
    pub array: Option<String>,
}

impl UserOptions {
    pub fn sort(words: &[OsString]) -> Result<Self> {
        let mut sorted = Self::default();
        let mut words = words.iter().flat_map(|word| unbundled(word));
        while let Some(word) = words.next() {
            let mut option = vec![word.clone()];
            let mut goes_to = Jobs::Both;
            for special in &SPECIAL_OPTIONS {
                let Some(has_separate_value) = special.parse(&word) else { continue };
                if has_separate_value {
                    option.extend(words.next());
                }
                if special.long == "array" {
                    sorted.array = Some(value_of(&option));
                }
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

/// `-v` and `-a0-3` for `-va0-3`.
fn unbundled(word: &OsStr) -> Vec<OsString> {
    let Some(mut letters) = word.to_str().and_then(|word| word.strip_prefix('-')) else { return vec![word.into()] };
    let mut words = Vec::new();
    while letters.len() > 1 && letters.starts_with(SHORT_FLAGS) {
        let (flag, rest) = letters.split_at(1);
        words.push(format!("-{flag}").into());
        letters = rest;
    }
    words.push(format!("-{letters}").into());
    words
}

/// The value in `--name=VALUE`, in `-nVALUE`, or in the word after the name.
fn value_of(option: &[OsString]) -> String {
    let word = option[0].to_string_lossy();
    match option.get(1) {
        Some(value) => value.to_string_lossy().into_owned(),
        None if word.starts_with("--") => word.split_once('=').unwrap_or_default().1.to_owned(),
        None => word["-n".len()..].to_owned(),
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
    let printed = String::from_utf8_lossy(&answer.stdout);
    let mut lines: Vec<&str> = printed.lines().collect();
    let job = answer_line(&lines).and_then(|index| Job::parse(lines.remove(index)));
    for line in lines {
        console::note(console::printable(line));
    }
    if !answer.status.success() {
        return Err(Error::new(format!("sbatch refused {what}")));
    }
    job.ok_or_else(|| Error::new(format!("sbatch gave no job number for {what}; see `squeue --me`")))
}

/// Which line gives the job. A banner may have a number on a line of its own too, but indented or under a label.
fn answer_line(lines: &[&str]) -> Option<usize> {
    let is_indented = |index: usize| lines[index].starts_with(char::is_whitespace);
    let is_labelled = |index: usize| index > 0 && lines[index - 1].trim_end().ends_with(':');
    let candidates = (0..lines.len()).filter(|&index| Job::parse(lines[index]).is_some());
    candidates.min_by_key(|&index| (is_indented(index), is_labelled(index)))
}

/// A path as Slurm must be given it in a log's name, where `%` starts a pattern and a backslash turns patterns off.
pub fn literal(path: &Path) -> PathBuf {
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped = if bytes.contains(&b'\\') { bytes.replace(br"\", br"\\") } else { bytes.replace(b"%", b"%%") };
    escaped.into_path_buf_lossy()
}
