//! `raywright draw`.

use super::input::InputFlags;
use super::machine::ThreadFlags;
use super::outcome::Outcome;
use super::stats::{self, Stopwatch};
use super::values::{parse_background, parse_size, parse_within};
use super::{console, json};
use clap::ValueEnum;
use raywright::accel::PlaneStrategy;
use raywright::draw::{Figure, Options, Stats, Style};
use raywright::formats::svg::{self, Page};
use raywright::formats::{check_distinct, check_extension, check_no_link, check_not_input, write_atomically};
use raywright::glam::{UVec2, Vec3};
use raywright::scene::{Background, Camera, Framing, Scene, Survey, View};
use raywright::{Error, Result};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// Draw a scene as an SVG figure: shaded, as a wireframe or as lines
#[derive(clap::Args)]
pub struct Arguments {
    /// A scene file or a model
    scene: PathBuf,
    /// The file to write [default: the scene's name with .svg, in the current folder]
    #[arg(short, long, value_name = "OUT.svg")]
    output: Option<PathBuf>,
    /// The size in pixels [default: the scene's]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<UVec2>,
    /// What to show
    #[arg(long, default_value = "shaded")]
    style: Style,
    /// Show the hidden parts of lines too, dashed
    #[arg(long)]
    hidden_lines: bool,
    /// Draw a line where faces meet at more than this angle
    #[arg(long, value_name = "DEGREES", default_value_t = Options::default().crease_angle, value_parser = within(0.0..=180.0))]
    crease_angle: f64,
    /// The width of lines in pixels [default: 1.25, or 0.5 in a wireframe]
    #[arg(long, value_name = "PIXELS", value_parser = within(0.001..=1000.0))]
    line_width: Option<f64>,
    /// The paper: a colour, or transparent [default: the scene's if it names one, else white]
    #[arg(long, value_name = "COLOR", value_parser = parse_background)]
    background: Option<Background>,
    /// Frame the scene from a side: three-quarter, front, back, left, right, top, bottom or AZIMUTH,ELEVATION
    #[arg(long, value_name = "SIDE", allow_hyphen_values = true)]
    view: Option<View>,
    /// Frame the scene without perspective
    #[arg(long)]
    orthographic: bool,
    /// How the BSP tree picks its planes
    #[arg(long, value_name = "STRATEGY", default_value = "sah")]
    planes: PlaneStrategy,
    /// Report nodes culled, and cuts and depth for each plane strategy: as a table, or as JSON in FILE
    #[arg(long, value_name = "FILE", num_args = 0..=1)]
    stats: Option<Option<PathBuf>>,
    /// Print nothing but warnings, errors and what --stats asks for
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    threads: ThreadFlags,
}

fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64> + Clone {
    move |text| parse_within(text, range.clone())
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let mut stopwatch = Stopwatch::start();
    arguments.threads.start()?;
    let output = arguments.output();
    let stats_file = arguments.stats.as_ref().and_then(Option::as_deref);
    let outputs: Vec<_> = stats_file.into_iter().chain([&*output]).map(Path::to_owned).collect();
    check_no_link(&output, arguments.output.as_deref().unwrap_or(Path::new("")))?;
    check_extension(&output, &["svg"])?;
    if let Some(path) = stats_file {
        stats::check_output(path)?;
    }
    check_distinct(&outputs)?;
    let mut loaded = stopwatch.time("load", || arguments.input.load(&arguments.scene))?;
    for path in &outputs {
        check_not_input(path, &loaded.files)?;
    }

    let scene = &mut loaded.scene;
    scene.settings.size = arguments.size.unwrap_or(scene.settings.size);
    scene.settings.validate()?;
    let in_scene = |error: Error| error.in_file(&arguments.scene);
    let figure = stopwatch.time("build", || Figure::new(scene, &arguments.camera(scene)?)).map_err(in_scene)?;
    let &Arguments { style, crease_angle, hidden_lines, planes, .. } = arguments;
    let options = Options { style, crease_angle, hidden_lines, planes };
    let drawing = stopwatch.time("draw", || figure.draw(&options)).map_err(in_scene)?;
    // A bare model's backdrop belongs to the studio, which only `render` has.
    let page = arguments.page(if loaded.is_bare_model { Background::default() } else { scene.settings.background });
    stopwatch.time("write", || write_atomically(&output, |file| svg::write(file, &drawing, page)))?;

    let faces = drawing.faces.len();
    let lines = drawing.lines.len() + drawing.hidden_lines.len();
    if faces + lines == 0 {
        console::warning(&Error::file(&arguments.scene, "the drawing is empty: nothing is in the camera's view"));
    } else if !arguments.quiet {
        console::note(format_args!("wrote {}: {faces} polygons and {lines} lines", output.display()));
    }
    if arguments.stats.is_some() {
        let stats = figure.stats(PlaneStrategy::value_variants())?;
        match stats_file {
            Some(path) => stopwatch.write(path, json::value_of(&stats)?)?,
            None => console::print(table(&stats))?,
        }
    }
    Ok(Outcome::Done)
}

impl Arguments {
    fn output(&self) -> PathBuf {
        let named_after_scene = || raywright::formats::unpacked_name(&self.scene).with_extension("svg");
        self.output.clone().unwrap_or_else(named_after_scene)
    }

    fn camera(&self, scene: &Scene) -> Result<Camera> {
        if self.view.is_none() && !self.orthographic {
            return scene.camera_or_framing();
        }
        let framing = Framing { view: self.view, is_orthographic: self.orthographic, ..Framing::default() };
        Ok(framing.camera(&Survey::new(scene)?))
    }

    fn page(&self, of_scene: Background) -> Page {
        let background = match self.background.unwrap_or(of_scene) {
            Background::Transparent => None,
            Background::Color(color) => Some(color),
            Background::Environment => Some(Vec3::ONE),
        };
        let usual_width = if self.style == Style::Wireframe { 0.5 } else { 1.25 };
        Page { background, line_width: self.line_width.unwrap_or(usual_width) as f32 }
    }
}

fn table(Stats { walk, triangles_visible, triangles_hidden, triangles_sorted, strategies }: &Stats) -> String {
    let mut lines = vec![
        format!("nodes culled       {} of {} tested", walk.nodes_culled, walk.nodes_tested),
        format!("triangles in view  {}", walk.triangles_in_view),
        format!("  wholly visible   {triangles_visible}"),
        format!("  wholly hidden    {triangles_hidden}"),
        format!("  in the BSP tree  {triangles_sorted}"),
        format!("\n{:<13}{:>9}{:>7}", "planes", "cuts", "depth"),
    ];
    for tree in strategies {
        let name = tree.strategy.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
        lines.push(format!("{name:<13}{:>9}{:>7}", tree.cuts, tree.depth));
    }
    lines.join("\n")
}
