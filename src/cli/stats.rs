//! `--stats`: how long each stage of a command took.

use super::json;
use raywright::formats::image_file::Format;
use raywright::formats::{check_writable, import, model, write_atomically};
use raywright::{Error, Result};
use serde_json::Value;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

/// Fails now if statistics could not be written later, or would take the place of a model, a scene, a picture or
/// a checkpoint.
pub fn check_output(path: &Path) -> Result<()> {
    let is_scene = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    if is_scene || import::is_foreign(path) || model::is_model(path) || Format::of(path).is_ok() {
        return Err(Error::file(path, "statistics are JSON, which this name does not suit"));
    }
    check_writable(path)
}

/// Wall time, stage by stage.
pub struct Stopwatch {
    start: Instant,
    stages: Vec<Stage>,
}

struct Stage {
    name: &'static str,
    seconds: f64,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { start: Instant::now(), stages: Vec::new() }
    }

    /// Does some work and counts its time towards a stage.
    pub fn time<T>(&mut self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add(stage, start.elapsed());
        result
    }

    pub fn add(&mut self, name: &'static str, time: Duration) {
        let seconds = time.as_secs_f64();
        match self.stages.iter_mut().find(|stage| stage.name == name) {
            Some(stage) => stage.seconds += seconds,
            None => self.stages.push(Stage { name, seconds }),
        }
    }

    pub fn seconds(&self, name: &str) -> f64 {
        self.stages.iter().find(|stage| stage.name == name).map_or(0.0, |stage| stage.seconds)
    }

    pub fn total(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    /// Writes a JSON object of figures, with the times added under `seconds`, and the peak memory.
    pub fn write(&self, path: &Path, mut figures: Value) -> Result<()> {
        let mut seconds = json::object(&[]);
        for stage in &self.stages {
            seconds[stage.name] = stage.seconds.into();
        }
        seconds["total"] = self.total().into();
        figures["seconds"] = seconds;
        figures["peak_memory_bytes"] = peak_memory().into();
        let text = json::pretty(&figures)?;
        write_atomically(path, |file| file.write_all(text.as_bytes()))
    }
}

/// The most memory that the process has held, on systems that tell it in `/proc`.
fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? * 1024)
}
