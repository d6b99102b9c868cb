//! `raywright render`.
//!
//! A `session` makes a job of each scene and runs it into its `targets`, and an `observer` tells how that goes.

pub mod arguments;
pub mod flags;
mod heatmap;
mod observer;
mod pixel;
pub mod series;
mod session;
mod summary;
mod targets;
mod watch;

use super::command_line::Definition;
use super::outcome::Outcome;
use arguments::Arguments;
use raywright::{Error, Result};
use session::Session;
use targets::Targets;

pub fn run(arguments: &Arguments, definition: Definition) -> Result<Outcome> {
    arguments.picture.check()?;
    if arguments.scenes.len() > 1 && (arguments.watch || arguments.pixel.is_some()) {
        return Err(Error::new("--watch and --pixel take one scene"));
    }
    arguments.tracing.cpu.threads.start()?;
    if let Some(pixel) = arguments.pixel {
        return pixel::run(arguments, pixel);
    }
    let targets = Targets::of_each_scene(arguments)?;
    let session = Session::start(arguments, definition)?;
    if arguments.watch { watch::run(&session, &targets[0]) } else { session.render_each(&targets) }
}
