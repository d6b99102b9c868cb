//! `raywright check`.

use super::console;
use super::input::InputFlags;
use super::machine::ThreadFlags;
use super::outcome::Outcome;
use raywright::Result;
use raywright::formats::{LoadOptions, scene_file};
use raywright::jobs;
use std::path::PathBuf;

/// List every problem in scene files and the files that they use, without rendering
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  raywright check scene.toml
  raywright check scenes/*.toml --strict")]
pub struct Arguments {
    /// Scene files or models
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    threads: ThreadFlags,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    arguments.threads.start()?;
    let options = LoadOptions { keep_going: true, ..arguments.input.options() };
    let mut outcome = Outcome::Done;
    for path in &arguments.scenes {
        let (errors, warnings) = match scene_file::examine(path, &options) {
            Ok(mut loaded) => {
                let warnings = std::mem::take(&mut loaded.warnings);
                let refusal = jobs::check(loaded).err().map(|error| error.in_file(path));
                (Vec::from_iter(refusal), warnings)
            }
            Err(failure) => (failure.errors, failure.warnings),
        };
        console::warnings(&warnings);
        console::errors(&errors);
        if !errors.is_empty() {
            outcome = Outcome::Failed;
        }
        let verdict =
            format!("{}: {}, {}", path.display(), count(errors.len(), "error"), count(warnings.len(), "warning"));
        console::note(console::printable(&verdict));
    }
    Ok(outcome)
}

fn count(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}
