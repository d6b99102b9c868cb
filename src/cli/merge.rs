//! `raywright merge`.

use super::console::{self, listed};
use super::machine::ThreadFlags;
use super::outcome::Outcome;
use super::render::flags::FinishFlags;
use raywright::formats::{check_not_input, image_file};
use raywright::jobs::Parts;
use raywright::jobs::outputs::check_pictures;
use raywright::{Error, Result};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  raywright render scene.toml --shard 0/2 -o 0.part     On one machine
  raywright render scene.toml --shard 1/2 -o 1.part     On another
  raywright merge *.part -o scene.exr                   The bytes of a single run
  raywright merge a.checkpoint --unfinished -o a.png    What a checkpoint holds so far

The finish is the one that the shards were given, unless flags change it.";

/// Join the parts that shards have rendered into a picture
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// All parts of one render, in any order; or one checkpoint
    #[arg(value_name = "PART", required = true)]
    parts: Vec<PathBuf>,
    /// A .png, .jpg or .exr file (repeatable)
    #[arg(short, long, value_name = "FILE", required = true)]
    output: Vec<PathBuf>,
    /// Accept parts that were stopped before they had all their samples
    #[arg(long)]
    unfinished: bool,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    finish: FinishFlags,
    #[command(flatten)]
    threads: ThreadFlags,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    arguments.threads.start()?;
    check_pictures(&arguments.output, arguments.finish.layers)?;
    for path in &arguments.output {
        check_not_input(path, &arguments.parts)?;
    }
    let parts = Parts::open(&arguments.parts)?;
    let unfinished: Vec<_> = parts.unfinished().map(PathBuf::from).collect();
    if !(unfinished.is_empty() || arguments.unfinished) {
        let advice = "go on rendering with --checkpoint, or merge what there is with --unfinished";
        return Err(Error::new(format!("unfinished: {}; {advice}", listed(&unfinished))));
    }
    let mut finish = parts.plan().finish;
    arguments.finish.apply(&mut finish);
    let picture = parts.picture(finish)?;
    for path in &arguments.output {
        image_file::save(path, &picture, finish.encoding())?;
    }
    if picture.is_unlit() && unfinished.is_empty() && parts.plan().crop.is_none() {
        let advice = "render the scene with --quick and without --shard to learn why";
        console::warning(&Error::new(format!("no light reaches the camera; {advice}")));
    }
    if !arguments.quiet {
        console::note(format_args!("Wrote {}: {}x{}", listed(&arguments.output), picture.size.x, picture.size.y));
    }
    Ok(Outcome::Done)
}
