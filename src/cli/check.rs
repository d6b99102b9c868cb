//! `raywright check`.

use super::console;
use super::input::InputFlags;
use super::outcome::Outcome;
use raywright::Result;
use raywright::formats::{LoadOptions, scene_file};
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
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let options = LoadOptions { keep_going: true, ..arguments.input.options() };
    let mut outcome = Outcome::Done;
    for path in &arguments.scenes {
        let (errors, warnings) = match scene_file::examine(path, &options) {
            Ok(loaded) => (Vec::new(), loaded.warnings),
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
