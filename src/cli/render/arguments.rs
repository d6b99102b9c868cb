//! The arguments of `raywright render`.

use super::flags::{PictureFlags, parse_seconds};
use super::series::SpreadFlag;
use crate::cli::machine::TracingFlags;
use crate::cli::values::parse_pair;
use raywright::glam::UVec2;
use raywright::jobs::Shard;
use raywright::jobs::heatmap::Measure;
use raywright::{Error, Result};
use std::path::PathBuf;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  raywright render model.obj                              Frame, light and render to model.png
  raywright render *.glb -o '{name}.jpg'                  A picture of each model
  raywright render a.stl --material gold --view front     Another look
  raywright render a.toml --quick --watch --preview       A draft whenever the scene is saved
  raywright render a.toml -o a.png -o a.exr --layers      Two files from one render
  raywright render a.toml --noise 0.05 --checkpoint a.ck  A long render that loses nothing
  raywright render model.obj --turntable 60 -o spin.png   An animated PNG
  raywright render model.obj --views 100                  Pictures and cameras for NeRF

Ctrl-C saves the picture so far and a checkpoint, and prints the command that goes on.";

/// Render scene files or bare models
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Scene files (TOML, pbrt, Mitsuba) or models (OBJ, glTF, GLB, FBX, USD, 3MF, PLY, STL, OFF, or a zip of one).
    /// Each gives a picture, whether or not others fail
    #[arg(value_name = "SCENE", required = true)]
    pub scenes: Vec<PathBuf>,
    /// A .png, .jpg or .exr file, where {name} is the scene's name (repeatable) [default: {name}.png]
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// Write times, counts and peak memory as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// Print only warnings and errors
    #[arg(short, long)]
    pub quiet: bool,
    /// Render again whenever the scene or one of its files changes
    #[arg(long, conflicts_with_all = ["checkpoint", "shard", "turntable"])]
    pub watch: bool,
    /// Also show the picture in the terminal
    #[arg(long, conflicts_with_all = ["shard", "turntable"])]
    pub preview: bool,
    /// Write no picture, but print what one pixel's first 4 samples meet, or its first --samples
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel)]
    #[arg(conflicts_with_all = ["output", "stats", "watch", "preview", "LongFlags", "turntable", "denoise", "denoiser"])]
    pub pixel: Option<UVec2>,
    /// Draw what each pixel's camera ray costs the acceleration structure, in false colour
    #[arg(long, value_name = "MEASURE")]
    #[arg(conflicts_with_all = ["pixel", "LongFlags", "turntable", "crop", "noise", "layers", "denoise", "denoiser"])]
    #[arg(conflicts_with_all = ["exposure", "tone", "background"])]
    pub heatmap: Option<Measure>,
    /// The count at which the heat map's scale ends, so that maps can be compared
    #[arg(long, value_name = "N", requires = "heatmap", value_parser = clap::value_parser!(u32).range(1..))]
    pub heatmap_top: Option<u32>,
    /// Go once round the scene: into an animated PNG, or numbered frames if -o has ### or is no PNG
    #[arg(long, value_name = "FRAMES", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub turntable: Option<u32>,
    /// A data set: N views from around the scene, with their cameras as JSON. LOW and HIGH bound their elevation
    #[arg(long, value_name = "N[,LOW,HIGH]")]
    #[arg(conflicts_with_all = ["turntable", "view", "watch", "preview", "pixel", "heatmap", "shard"])]
    pub views: Option<SpreadFlag>,
    /// Frames per second of an animated PNG
    #[arg(long, value_name = "N", default_value = "30", requires = "turntable")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=100))]
    pub fps: u16,
    #[command(flatten)]
    pub picture: PictureFlags,
    #[command(flatten)]
    pub long: LongFlags,
    #[command(flatten)]
    pub tracing: TracingFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Long renders")]
pub struct LongFlags {
    /// Save the samples here now and then, on a signal and at the end; go on from them if the file exists
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// How often to save the checkpoint and refresh the picture [default: after 10 s, later once a minute]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, requires = "checkpoint")]
    pub checkpoint_every: Option<Duration>,
    /// Stop after rendering for this long, with the picture so far and a checkpoint
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub time_limit: Option<Duration>,
    /// Render share I of N, counted from 0, into a part for `raywright merge`
    #[arg(long, value_name = "I/N", conflicts_with = "turntable")]
    pub shard: Option<Shard>,
}

fn parse_pixel(text: &str) -> Result<UVec2> {
    parse_pair(text, &[',']).ok_or(Error::new("expected X,Y in pixels from the top left, such as 400,300"))
}
