//! `raywright test`.

use super::command_line::{CommandLine, Definition};
use super::input::InputFlags;
use super::machine::TracingFlags;
use super::outcome::Outcome;
use super::progress::ProgressDisplay;
use super::values::parse_size;
use super::{console, json};
use clap::builder::styling::AnsiColor;
use raywright::formats::test_report::{self, Entry, Status};
use raywright::formats::{Loaded, check_extension};
use raywright::glam::UVec2;
use raywright::jobs::regression::{Case, Mode, Options, Suite};
use raywright::{Error, Result};
use std::path::PathBuf;

/// Render the scenes of a folder and hold them against their references
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A folder of scene files, or one scene file
    folder: PathBuf,
    /// The scenes to test [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Store each render as NAME.reference.exr beside its scene, and say what changed
    #[arg(long)]
    update: bool,
    /// Fail on any changed byte, even under another seed or way of sampling
    #[arg(long, conflicts_with = "update")]
    exact: bool,
    /// Write a self-contained page that shows each reference, result and difference
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write JUnit XML for a CI system
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Show no progress, and leave out the scenes that pass
    #[arg(long, short)]
    quiet: bool,
    /// Width and height for every scene; give the same as with --update
    #[arg(long, value_name = "WxH", value_parser = parse_size, help_heading = "Picture")]
    size: Option<UVec2>,
    /// Samples per pixel for new references; a test uses as many as its reference has
    #[arg(long, visible_alias = "spp", value_name = "N", help_heading = "Picture")]
    samples: Option<u32>,
    /// The seed for every scene
    #[arg(long, value_name = "N", help_heading = "Picture")]
    seed: Option<u64>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    tracing: TracingFlags,
}

const EXAMPLES: &str = "\
Examples:
  raywright test scenes --update               Store references
  raywright test scenes --report report.html   Test every scene, and show what changed
  raywright test scenes kitchen --update       Accept a change in scenes/kitchen.toml

Exit codes: 0 all passed, 1 a test failed, 2 error. Noise alone fails under one run in 1,000.";

/// The flags that have no place in the command that accepts a change.
const VERDICT_FLAGS: [&str; 6] = ["update", "exact", "report", "junit", "json", "quiet"];

pub fn run(arguments: &Arguments, definition: Definition) -> Result<Outcome> {
    let suite = Suite::find(&arguments.folder, &arguments.names)?;
    if let Some(path) = &arguments.report {
        check_extension(path, &["html", "htm"])?;
    }
    if let Some(path) = &arguments.junit {
        check_extension(path, &["xml"])?;
    }
    for orphan in &suite.orphans {
        console::warning(&Error::file(orphan, "this reference has no scene"));
    }
    arguments.tracing.cpu.threads.start()?;
    let mode = if arguments.update {
        Mode::Update
    } else if arguments.exact {
        Mode::Exact
    } else {
        Mode::Statistical
    };
    let options =
        Options { mode, pictures: arguments.report.is_some(), isa: arguments.tracing.cpu.simd, progress: None };

    let width = suite.cases.iter().map(|case| case.name.chars().count()).max().unwrap_or(0);
    let mut entries = Vec::new();
    for case in &suite.cases {
        let bar = ProgressDisplay::new(&case.name, arguments.quiet);
        let mut entry =
            case.run(Options { progress: Some(&|done| bar.set(done)), ..options }, |case| load(case, arguments));
        drop(bar);
        if entry.status == Status::Failed {
            let update = CommandLine::raywright().word("test").paths([&case.scene]).word("--update");
            entry.accept = Some(update.own_flags_except(definition, &VERDICT_FLAGS).to_string());
        }
        announce(&entry, width, arguments)?;
        entries.push(entry);
    }
    report(&entries, arguments)?;
    let any = |status| entries.iter().any(|entry| entry.status == status);
    if any(Status::Error) {
        return Ok(Outcome::Failed);
    }
    Ok(if any(Status::Failed) { Outcome::Different } else { Outcome::Done })
}

fn load(case: &Case, arguments: &Arguments) -> Result<Loaded> {
    let mut loaded = arguments.input.load(&case.scene)?;
    let settings = &mut loaded.scene.settings;
    settings.size = arguments.size.unwrap_or(settings.size);
    settings.samples = arguments.samples.unwrap_or(settings.samples);
    settings.seed = arguments.seed.unwrap_or(settings.seed);
    arguments.tracing.apply(&mut settings.accel);
    Ok(loaded)
}

/// A scene's line, as soon as it is known.
fn announce(entry: &Entry, width: usize, arguments: &Arguments) -> Result<()> {
    let color = match entry.status {
        Status::Failed | Status::Error => AnsiColor::Red,
        Status::Updated => AnsiColor::Blue,
        Status::Passed => AnsiColor::Green,
    };
    let mut summary = console::printable(&entry.summary);
    if entry.status == Status::Error {
        console::error(&Error::new(&summary));
        summary = "could not be tested".into();
    }
    if arguments.json || (arguments.quiet && entry.status == Status::Passed) {
        return Ok(());
    }
    let style = color.on_default().bold();
    let status = entry.status.name();
    let name = console::printable(&entry.name);
    console::print(format_args!("{style}{status:<7}{style:#}  {name:<width$}  {summary}"))
}

fn report(entries: &[Entry], arguments: &Arguments) -> Result<()> {
    let suite = arguments.folder.to_string_lossy();
    if let Some(path) = &arguments.report {
        test_report::write_html(path, &suite, entries)?;
    }
    if let Some(path) = &arguments.junit {
        test_report::write_junit(path, &suite, entries)?;
    }
    if arguments.json { json::print(&entries) } else { console::print(test_report::tally(entries)) }
}
