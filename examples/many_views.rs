//! Builds a scene once, and renders its picture, a draft from another place, and a turntable.
//!
//!     cargo run --release --example many_views -- scenes/cornell.toml

use raywright::formats::{self, LoadOptions};
use raywright::jobs::{self, Plan, RenderJob, RunOptions};
use raywright::scene::{Camera, Studio};

fn main() -> raywright::Result<()> {
    let path = std::env::args().nth(1).unwrap_or("scenes/cornell.toml".into());
    let mut loaded = formats::load(path.as_ref(), &LoadOptions::default())?;
    Studio::default().furnish(&mut loaded.scene, loaded.is_bare_model)?;
    let mut job = RenderJob::new(loaded.scene)?;

    // Killed and started again, this goes on from its checkpoint.
    let mut options = RunOptions::new(["many_views.png"]);
    options.checkpoint = Some("many_views.checkpoint".into());
    job.run(&options, &())?;

    job.set_settings(jobs::draft(job.settings()))?;
    let front = job.camera();
    let raised = front.from + front.up * front.from.distance(front.at) / 4.0;
    job.set_camera(Camera { from: raised, ..front })?;
    job.run(&RunOptions::new(["many_views-raised.png"]), &())?;

    job.set_plan(Plan { frames: Some(24), ..job.plan() })?;
    job.run(&RunOptions::new(["many_views-spin.png"]), &())?;
    Ok(())
}
