//! `raywright bench`.

use super::input::InputFlags;
use super::machine::{CpuFlags, KnobFlags};
use super::outcome::Outcome;
use super::{console, json};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use raywright::Result;
use raywright::accel::{Options, Structure};
use raywright::formats::{check_extension, check_not_input, write_atomically};
use raywright::jobs::bench::{Bench, Report};
use raywright::jobs::threads;
use std::io::{IsTerminal, Write};
use std::num::NonZeroU16;
use std::path::PathBuf;

/// Compare the acceleration structures on a scene
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A scene file or a model
    scene: PathBuf,
    /// The structures to compare [default: all]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    accel: Vec<Structure>,
    /// How often to time each; slow builds are timed fewer times
    #[arg(long, value_name = "N", default_value = "5")]
    repeats: NonZeroU16,
    /// Print a JSON list, with an entry for each structure
    #[arg(long)]
    json: bool,
    /// Also draw the results as a bar chart
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    knobs: KnobFlags,
    #[command(flatten)]
    cpu: CpuFlags,
}

const EXAMPLES: &str = "\
Examples:
  raywright bench scene.toml --chart structures.svg
  raywright bench model.obj --accel bvh,grid --density 8 --json

It exits with 1 if the structures do not all find the same hits.";

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    arguments.cpu.threads.start()?;
    if let Some(path) = &arguments.chart {
        check_extension(path, &["svg"])?;
    }
    let loaded = arguments.input.load(&arguments.scene)?;
    if let Some(path) = &arguments.chart {
        check_not_input(path, &loaded.files)?;
    }
    let mut knobs = loaded.scene.settings.accel;
    arguments.knobs.apply(&mut knobs);
    knobs.validate()?;

    let bench = Bench::new(&loaded.scene, arguments.cpu.simd).map_err(|error| error.in_file(&arguments.scene))?;
    let report = measure(&bench, knobs, arguments)?;
    if arguments.json {
        json::print(&report)?;
    } else {
        console::print(&report)?;
    }
    if let Some(path) = &arguments.chart {
        let threads = threads::count();
        let plural = if threads == 1 { "" } else { "s" };
        let title = format!("{}, on {threads} thread{plural}", arguments.scene.display());
        write_atomically(path, |file| write!(file, "{}", report.chart(&title)))?;
    }
    Ok(if report.entries().iter().all(|entry| entry.agrees) { Outcome::Done } else { Outcome::Different })
}

fn measure(bench: &Bench, knobs: Options, arguments: &Arguments) -> Result<Report> {
    let structures = if arguments.accel.is_empty() { &Structure::ALL[..] } else { &arguments.accel };
    // Not animated: nothing else should run while times are taken.
    let is_shown = !arguments.quiet && std::io::stderr().is_terminal();
    let progress = if is_shown { ProgressBar::no_length() } else { ProgressBar::hidden() };
    let progress = progress.with_style(ProgressStyle::default_spinner()).with_finish(ProgressFinish::AndClear);
    let mut entries = Vec::new();
    for (index, &structure) in structures.iter().enumerate() {
        progress.set_message(format!("measuring {structure} ({} of {})", index + 1, structures.len()));
        entries.push(bench.measure(&Options { structure, ..knobs }, arguments.repeats.get().into())?);
    }
    Ok(Report::new(entries))
}
