//! `raywright cast`.

use super::input::InputFlags;
use super::machine::TracingFlags;
use super::outcome::Outcome;
use super::stats::{self, Stopwatch};
use super::{console, json};
use raywright::Result;
use raywright::accel::{Hit, Query};
use raywright::formats::{check_distinct, check_extension, check_not_input, npy};
use raywright::scene::World;
use std::path::PathBuf;

/// Trace rays from a NumPy file, and write their hits to another
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raywright cast model.obj --rays rays.npy -o hits.npy")]
pub struct Arguments {
    /// A scene file or a model
    scene: PathBuf,
    /// A float32 array of shape (N, 8): origin, direction, tmin, tmax; or (N, 6), for rays without ends
    #[arg(long, value_name = "IN.npy")]
    rays: PathBuf,
    /// The hits: records of t (infinite for a miss), instance, triangle, u and v
    #[arg(short, long, value_name = "OUT.npy")]
    output: PathBuf,
    /// Only ask whether each ray hits anything; t is then 0 for a hit
    #[arg(long)]
    any: bool,
    /// Write times and counts as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    tracing: TracingFlags,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let mut stopwatch = Stopwatch::start();
    arguments.tracing.cpu.threads.start()?;
    let outputs: Vec<_> = arguments.stats.iter().chain([&arguments.output]).cloned().collect();
    check_extension(&arguments.output, &["npy"])?;
    if let Some(path) = &arguments.stats {
        stats::check_output(path)?;
    }
    check_distinct(&outputs)?;
    let rays = stopwatch.time("load", || npy::read_rays(&arguments.rays))?;
    let mut loaded = stopwatch.time("load", || arguments.input.load(&arguments.scene))?;
    loaded.files.push(arguments.rays.clone());
    for path in &outputs {
        check_not_input(path, &loaded.files)?;
    }

    arguments.tracing.apply(&mut loaded.scene.settings.accel);
    let world = stopwatch.time("build", || World::new(&loaded.scene, arguments.tracing.cpu.simd))?;
    let query = if arguments.any { Query::Any } else { Query::Closest };
    let mut hits = stopwatch.time("load", || vec![Hit::MISS; rays.len()]);
    stopwatch.time("cast", || world.cast_into(query, &rays, &mut hits));
    stopwatch.time("write", || npy::write_hits(&arguments.output, &hits))?;

    let count = rays.len();
    let found = hits.iter().filter(|hit| hit.is_hit()).count();
    let rate = count as f64 / stopwatch.seconds("cast");
    if let Some(path) = &arguments.stats {
        let figures = json::object(&[
            ("rays", count.into()),
            ("hits", found.into()),
            ("rays_per_second", rate.into()),
            ("accelerator_bytes", world.accelerator().bytes().into()),
        ]);
        stopwatch.write(path, figures)?;
    }
    if !arguments.quiet {
        let seconds = stopwatch.total();
        console::note(format_args!("{found} of {count} rays hit, in {seconds:.2} s ({:.1} Mrays/s)", rate / 1e6));
    }
    Ok(Outcome::Done)
}
