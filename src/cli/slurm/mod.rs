//! `raywright slurm`: an array job of shards, and a merge that waits for it.
//!
//! Each shard's part is also its checkpoint. So a shard that is requeued or submitted again goes on where it was.

mod array;
mod sbatch;

use super::command_line::{CommandLine, Definition};
use super::console::{self, listed};
use super::machine::TracingFlags;
use super::outcome::Outcome;
use super::render::flags::{PictureFlags, parse_seconds};
use super::render::series::Series;
use array::ARRAY_SIZE;
use bstr::ByteSlice;
use raywright::formats::{FileSet, check_no_link, check_not_input};
use raywright::jobs::outputs::check_pictures;
use raywright::jobs::{Checkpoints, Shard};
use raywright::{Error, Result};
use sbatch::{Job, UserOptions};
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  raywright slurm scene.toml -o scene.exr --shards 16 --samples 4096
  raywright slurm scene.toml -o scene.png --shards 64 --cpus 8 --sbatch=--partition=batch --sbatch=--time=2:00:00

The nodes must see this program, the scene and the current folder under the same paths.
Run the same command again to go on after a failure, or with more --samples.";

/// With the merge, that many jobs fill Slurm's default `MaxJobCount`.
const MOST_SHARDS: i64 = 9_999;
/// The merge names every part. Linux allows a command 2 MiB by default, and Slurm allows a script twice that.
const LONGEST_MERGE_SCRIPT: usize = 2_000_000;
/// Every script that this command writes has it.
const SCRIPT_MARK: &[u8] = b" || exit 2\n";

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
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_SHARDS))]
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
    let options = UserOptions::sort(&arguments.sbatch)?;
    let folder = arguments.folder.clone().unwrap_or_else(|| arguments.output[0].with_added_extension("parts"));
    check_no_link(&folder, arguments.folder.as_ref().unwrap_or(&arguments.output[0]))?;
    let folder = std::path::absolute(&folder).map_err(|error| Error::file(&folder, error))?;
    check_folder(&folder)?;
    if let Some(array) = &options.array {
        array::check(array, arguments.shards, &|index| part(&folder, index).exists())?;
    }
    check(arguments, &folder)?;
    write_scripts(arguments, definition, &folder)?;

    let queue = Queue { arguments, folder: &folder };
    let mut arrays = Vec::new();
    queue.submit_shards(&options, &mut arrays).map_err(|error| match &arrays[..] {
        [] => error,
        _ => error.with_excerpt(format!("Some shards are queued. To stop them: scancel {}", numbers(&arrays, " "))),
    })?;
    let shards = numbers(&arrays, ", ");
    let merge = queue.submit_merge(&options, &arrays).map_err(|error| {
        let script = CommandLine::new("sh").word(folder.join("merge.sh"));
        error.with_excerpt(format!("The shards are job {shards}. Once they are done, merge them with: {script}"))
    })?;
    if !arguments.dry_run {
        let outputs = listed(&arguments.output);
        let folder = listed(&[folder]);
        let merge = merge.number;
        console::note(format_args!("Job {shards} renders the shards into {folder}; job {merge} then writes {outputs}"));
        console::print(merge)?;
    }
    Ok(Outcome::Done)
}

/// Refuses a folder in which a script, a part or a log would be written over somebody's file.
fn check_folder(folder: &Path) -> Result<()> {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        if path.extension().is_some_and(|extension| ["sh", "part", "log"].iter().any(|ours| extension == *ours)) {
            check_no_link(&path, folder)?;
        }
    }
    for script in ["shard.sh", "merge.sh"].map(|name| folder.join(name)) {
        if script.is_file() && std::fs::read(&script).is_ok_and(|text| !text.contains_str(SCRIPT_MARK)) {
            return Err(Error::file(script, "is not one of this command's scripts; name another --folder"));
        }
    }
    Ok(())
}

/// Finds now what would otherwise fail after a wait in the queue.
fn check(arguments: &Arguments, folder: &Path) -> Result<()> {
    let flags = &arguments.picture;
    flags.check()?;
    check_pictures(&arguments.output, flags.finish.layers)?;
    if let Some(cpus) = arguments.cpus
        && let Some(threads) = arguments.tracing.cpu.threads.count()
        && threads > cpus
    {
        return Err(Error::new(format!("--threads {threads} would take more than the --cpus {cpus} of each shard")));
    }
    arguments.tracing.cpu.threads.start()?;
    flags.finish.check_denoiser()?;
    let mut loaded = flags.input.load(&arguments.scene)?;
    let mut plan = flags.plan(&mut loaded.scene.settings)?;
    let series = Series::furnish(&mut loaded, &flags.studio, None, None)?;
    if let Series::Views(_) = series {
        return Err(Error::file(&arguments.scene, "its `[[cameras]]` cannot be sharded; -D cameras= leaves them out"));
    }
    for path in &arguments.output {
        check_not_input(path, &loaded.files)?;
    }
    let started: Vec<u32> = (0..arguments.shards).filter(|&index| part(folder, index).exists()).collect();
    if started.is_empty() {
        return Ok(());
    }
    flags.expose(&mut loaded, &series, arguments.tracing.cpu.simd, &mut plan)?;
    let mut checkpoints = Checkpoints::new(&loaded.scene, plan);
    for index in started {
        checkpoints.set_shard(Shard { index, count: arguments.shards });
        checkpoints.check(&part(folder, index))?;
    }
    Ok(())
}

fn part(folder: &Path, index: u32) -> PathBuf {
    folder.join(format!("{index}.part"))
}

fn write_scripts(arguments: &Arguments, definition: Definition, folder: &Path) -> Result<()> {
    let program = CommandLine::new(std::env::current_exe().map_err(Error::new)?);
    let enter = CommandLine::new("cd").word(std::env::current_dir().map_err(Error::new)?).quoted();
    let shard = shard_script(arguments, definition, program.clone(), folder);
    let merge = merge_script(arguments, program, folder);
    if merge.len() > LONGEST_MERGE_SCRIPT {
        return Err(Error::new(
            "the parts' paths are too long for one merge; give fewer --shards or a shorter --folder",
        ));
    }
    std::fs::create_dir_all(folder).map_err(|error| Error::file(folder, error))?;
    let scripts = FileSet::default();
    for (name, body) in [("shard.sh", shard), ("merge.sh", merge)] {
        let text = [b"#!/bin/sh\n", &enter[..], SCRIPT_MARK, &body, b"\n"].concat();
        scripts.add(&folder.join(name), |file| file.write_all(&text))?;
    }
    scripts.commit()
}

/// Its argument is the first shard of its array. With `exec`, Slurm's SIGTERM reaches the program itself, which saves
/// before it ends.
fn shard_script(arguments: &Arguments, definition: Definition, program: CommandLine, folder: &Path) -> Vec<u8> {
    let start = b"shard=$((${1:-0} + SLURM_ARRAY_TASK_ID))\nexec ";
    let render = program.word("render").paths([&arguments.scene]).own_flags_except(definition, &OWN_FLAGS).quoted();
    let mut flags = format!(" --shard \"$shard/{}\"", arguments.shards);
    // Unless a site has set that up, Slurm does not keep a job to the CPUs that it was given.
    if let Some(cpus) = arguments.cpus
        && arguments.tracing.cpu.threads.count().is_none()
    {
        flags += &format!(" --threads \"${{SLURM_CPUS_PER_TASK:-{cpus}}}\"");
    }
    let part = [&CommandLine::new(folder).quoted()[..], b"/\"$shard\".part"].concat();
    [start, &render[..], flags.as_bytes(), b" --output ", &part, b" --checkpoint ", &part].concat()
}

fn merge_script(arguments: &Arguments, program: CommandLine, folder: &Path) -> Vec<u8> {
    let parts = (0..arguments.shards).map(|index| part(folder, index));
    let mut merge = program.word("merge").paths(parts).outputs(&arguments.output);
    if arguments.time_limit.is_some() {
        merge = merge.word("--unfinished");
    }
    [b"exec ", &merge.quoted()[..], b" ${SLURM_CPUS_ON_NODE:+--threads=$SLURM_CPUS_ON_NODE}"].concat()
}

/// Submits the scripts of a folder, or in a dry run prints how it would.
struct Queue<'a> {
    arguments: &'a Arguments,
    folder: &'a Path,
}

impl Queue<'_> {
    /// Adds each array to `arrays` as it is accepted.
    fn submit_shards(&self, options: &UserOptions, arrays: &mut Vec<Job>) -> Result<()> {
        let &Arguments { shards, cpus, .. } = self.arguments;
        let cpus = cpus.map_or("--exclusive".to_owned(), |cpus| format!("--cpus-per-task={cpus}"));
        let array_size = if options.array.is_some() { shards } else { ARRAY_SIZE };
        for first in (0..shards).step_by(array_size as usize) {
            let log = if first == 0 { "shard-%a.log".to_owned() } else { format!("shard-{first}+%a.log") };
            let mut sbatch = self.sbatch("shard", &log).word(&cpus);
            if options.array.is_none() {
                sbatch = sbatch.word(format!("--array=0-{}", array_size.min(shards - first) - 1));
            }
            sbatch = on_cluster_of(arrays, sbatch.words(&options.for_shards)).word(self.folder.join("shard.sh"));
            if first > 0 {
                sbatch = sbatch.word(first.to_string());
            }
            arrays.push(self.submit(&sbatch, "the shards")?);
        }
        Ok(())
    }

    fn submit_merge(&self, options: &UserOptions, arrays: &[Job]) -> Result<Job> {
        let after = [format!("--dependency=afterok:{}", numbers(arrays, ":")), "--kill-on-invalid-dep=yes".to_owned()];
        let sbatch = self.sbatch("merge", "merge.log").words(after).words(&options.for_merge);
        self.submit(&on_cluster_of(arrays, sbatch).word(self.folder.join("merge.sh")), "the merge")
    }

    fn sbatch(&self, name: &str, log: &str) -> CommandLine {
        CommandLine::new("sbatch")
            .words(["--parsable", "--requeue", "--open-mode=append", "--nodes=1", "--ntasks=1"])
            .word(format!("--job-name=raywright-{name}"))
            .flag("output", sbatch::literal(self.folder).join(log))
    }

    fn submit(&self, sbatch: &CommandLine, what: &str) -> Result<Job> {
        if self.arguments.dry_run {
            console::print(sbatch)?;
            return Ok(Job { number: "JOB".to_owned(), cluster: None });
        }
        sbatch::submit(sbatch, what)
    }
}

/// A job's number means nothing on another cluster, so all jobs follow the first.
fn on_cluster_of(earlier: &[Job], sbatch: CommandLine) -> CommandLine {
    match earlier.first().and_then(|job| job.cluster.as_ref()) {
        Some(cluster) => sbatch.word(format!("--clusters={cluster}")),
        None => sbatch,
    }
}

fn numbers(jobs: &[Job], separator: &str) -> String {
    jobs.iter().map(|job| &*job.number).collect::<Vec<_>>().join(separator)
}
