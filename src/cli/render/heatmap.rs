//! `--heatmap`: a picture of what each pixel's camera ray costs the acceleration structure.

use super::arguments::Arguments;
use super::targets::Targets;
use crate::cli::stats::Stopwatch;
use crate::cli::{console, json, preview};
use raywright::Result;
use raywright::formats::Loaded;
use raywright::formats::image_file::{self, Encoding};
use raywright::jobs::heatmap::{Heatmap, Measure};
use raywright::picture::Tone;
use raywright::scene::World;

pub fn draw(
    arguments: &Arguments,
    measure: Measure,
    mut loaded: Loaded,
    targets: &Targets,
    mut stopwatch: Stopwatch,
) -> Result<()> {
    // The map is of the model alone, without the studio's ground.
    loaded.is_bare_model = false;
    arguments.picture.studio.furnish(&mut loaded)?;
    let targets = targets.avoiding(&loaded.files, arguments)?;
    let world = stopwatch.time("build", || World::new(&loaded.scene, arguments.tracing.cpu.simd))?;
    let map = stopwatch.time("render", || Heatmap::new(&world, measure))?;

    let picture = map.picture(arguments.heatmap_top);
    let tone = Tone::CLIP;
    for path in &targets.outputs {
        image_file::save(path, &picture, Encoding { tone, sixteen_bit: false })?;
    }
    if let Some(path) = &targets.stats {
        stopwatch.write(path, json::object(&[("accelerator_bytes", world.accelerator().bytes().into())]))?;
    }
    if arguments.preview {
        preview::show(&picture, tone);
    }
    if !arguments.quiet {
        console::note(format_args!("Wrote {}: {map}", console::listed(&targets.outputs)));
    }
    Ok(())
}
