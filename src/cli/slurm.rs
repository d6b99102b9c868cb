//! `raywright slurm`: an array job of shards, and a merge that waits for it.
//!
//! Each shard's part is also its checkpoint. So a shard that is requeued or submitted again goes on where it was.

use super::command_line::{CommandLine, Definition};
use super::console::{self, listed};
use super::machine::TracingFlags;
use super::outcome::Outcome;
use super::render::flags::{PictureFlags, parse_seconds};
use bstr::{ByteSlice, ByteVec};
use raywright::formats::{check_not_input, write_atomically};
use raywright::jobs::outputs::check_pictures;
use raywright::jobs::{Checkpoints, Denoiser, Plan, Shard};
use raywright::{Error, Result};
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  raywright slurm scene.toml -o scene.exr --shards 16 --samples 4096
  raywright slurm scene.toml -o scene.png --shards 64 --cpus 8 --sbatch=--partition=batch --sbatch=--time=2:00:00

The nodes must see this program, the scene and the current folder under the same paths.
Run the same command again to go on after a failure, or with more --samples.";

/// The flags that are not handed on to the shards.
const OWN_FLAGS: [&str; 6] = ["output", "shards", "cpus", "sbatch", "folder", "dry-run"];

/// Render on a Slurm cluster, in shards that are merged at the end
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A scene file or a model
    scene: PathBuf,
    /// A .png, .jpg or .exr file (repeatable)
    #[arg(short, long, value_name = "FILE", required = true)]
    output: Vec<PathBuf>,
    /// How many jobs share the picture
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    shards: u32,
    /// CPUs for each shard [default: a whole node]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    cpus: Option<u32>,
    /// An option for sbatch, as in --sbatch=--mem=8G (repeatable)
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<OsString>,
    /// Where scripts, parts and logs go [default: the first output's name with .parts added]
    #[arg(long, value_name = "FOLDER")]
    folder: Option<PathBuf>,
    /// Write the scripts and print the sbatch commands, but submit nothing
    #[arg(long)]
    dry_run: bool,
    /// How often each shard saves its part [default: after 10 s, later once a minute]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    checkpoint_every: Option<Duration>,
    /// Stop each shard after rendering for this long, and merge what there is
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    tracing: TracingFlags,
}

pub fn run(arguments: &Arguments, definition: Definition) -> Result<Outcome> {
    let folder = arguments.folder.clone().unwrap_or_else(|| arguments.output[0].with_added_extension("parts"));
    let folder = std::path::absolute(&folder).map_err(|error| Error::file(&folder, error))?;
    check(arguments, &folder)?;
    std::fs::create_dir_all(&folder).map_err(|error| Error::file(&folder, error))?;
    let program = CommandLine::new(std::env::current_exe().map_err(Error::new)?);
    write_script(&folder.join("shard.sh"), &shard_command(arguments, definition, program.clone(), &folder))?;
    write_script(&folder.join("merge.sh"), &merge_command(arguments, program, &folder))?;

    let cpus = arguments.cpus.map_or("--exclusive".to_owned(), |cpus| format!("--cpus-per-task={cpus}"));
    let array = [format!("--array=0-{}", arguments.shards - 1), cpus];
    let shards = submit(arguments, &folder, "shard", "shard-%a.log", &array)?;
    let after = [format!("--dependency=afterok:{shards}"), "--kill-on-invalid-dep=yes".to_owned()];
    let merge = submit(arguments, &folder, "merge", "merge.log", &after).map_err(|error| {
        let script = CommandLine::new("sh").word(folder.join("merge.sh"));
        error.with_excerpt(format!("The shards are job {shards}. Once they are done, merge them with: {script}"))
    })?;
    if !arguments.dry_run {
        let outputs = listed(&arguments.output);
        let folder = listed(&[folder]);
        console::note(format_args!("Job {shards} renders the shards into {folder}; job {merge} then writes {outputs}"));
        console::print(merge)?;
    }
    Ok(Outcome::Done)
}

/// Finds now what would otherwise fail after a wait in the queue.
fn check(arguments: &Arguments, folder: &Path) -> Result<()> {
    let flags = &arguments.picture;
    flags.check()?;
    check_pictures(&arguments.output, flags.finish.layers)?;
    arguments.tracing.cpu.threads.start()?;
    if flags.finish.denoise {
        Denoiser::load()?;
    }
    let mut loaded = flags.input.load(&arguments.scene)?;
    let mut plan = flags.plan(&mut loaded.scene.settings)?;
    flags.studio.furnish(&mut loaded)?;
    for path in &arguments.output {
        check_not_input(path, &loaded.files)?;
    }
    let Some(index) = (0..arguments.shards).find(|&index| part(folder, index).exists()) else { return Ok(()) };
    flags.expose(&mut loaded, None, arguments.tracing.cpu.simd, &mut plan)?;
    let shard = Some(Shard { index, count: arguments.shards });
    Checkpoints::new(&loaded.scene, Plan { shard, ..plan }).check(&part(folder, index))
}

fn part(folder: &Path, index: u32) -> PathBuf {
    folder.join(format!("{index}.part"))
}

fn shard_command(arguments: &Arguments, definition: Definition, program: CommandLine, folder: &Path) -> Vec<u8> {
    let render = program.word("render").paths([&arguments.scene]).own_flags_except(definition, &OWN_FLAGS).quoted();
    let shard = format!(" --shard \"$SLURM_ARRAY_TASK_ID/{}\"", arguments.shards);
    let part = [&CommandLine::new(folder).quoted()[..], b"/\"$SLURM_ARRAY_TASK_ID\".part"].concat();
    [&render[..], shard.as_bytes(), b" --output ", &part, b" --checkpoint ", &part].concat()
}

fn merge_command(arguments: &Arguments, program: CommandLine, folder: &Path) -> Vec<u8> {
    let parts = (0..arguments.shards).map(|index| part(folder, index));
    let mut merge = program.word("merge").paths(parts).outputs(&arguments.output);
    if arguments.time_limit.is_some() {
        merge = merge.word("--unfinished");
    }
    merge.quoted()
}

/// With `exec`, Slurm's SIGTERM reaches the program itself, which saves before it ends.
fn write_script(path: &Path, command: &[u8]) -> Result<()> {
    let enter = CommandLine::new("cd").word(std::env::current_dir().map_err(Error::new)?).quoted();
    write_atomically(path, |file| {
        file.write_all(&[b"#!/bin/sh\n", &enter[..], b" || exit 2\nexec ", command, b"\n"].concat())
    })
}

/// Submits one of the scripts, and returns the job's number.
fn submit(arguments: &Arguments, folder: &Path, script: &str, log: &str, options: &[String]) -> Result<String> {
    let sbatch = CommandLine::new("sbatch")
        .words(["--parsable", "--requeue", "--open-mode=append", "--nodes=1", "--ntasks=1"])
        .words(options)
        .word(format!("--job-name=raywright-{script}"))
        .flag("output", literal(folder).join(log))
        .words(&arguments.sbatch)
        .word(folder.join(format!("{script}.sh")));
    if arguments.dry_run {
        console::print(sbatch)?;
        return Ok("JOB".to_owned());
    }
    let answer = sbatch.to_command().stderr(Stdio::inherit()).output();
    let answer = answer.map_err(|error| Error::new(format!("cannot run sbatch, Slurm's submit command: {error}")))?;
    // The answer is NUMBER, or NUMBER;CLUSTER.
    let text = String::from_utf8_lossy(&answer.stdout);
    let number = text.trim().split(';').next().unwrap_or_default();
    match number.parse::<u64>() {
        Ok(job) if answer.status.success() => Ok(job.to_string()),
        _ => Err(Error::new(format!("sbatch refused the {script} job"))),
    }
}

/// A path as Slurm must be given it in a log's name, where `%` starts a pattern and a backslash turns patterns off.
fn literal(path: &Path) -> PathBuf {
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped = if bytes.contains(&b'\\') { bytes.replace(br"\", br"\\") } else { bytes.replace(b"%", b"%%") };
    escaped.into_path_buf_lossy()
}
