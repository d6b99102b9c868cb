//! `raywright info`.

use super::input::InputFlags;
use super::machine::ThreadFlags;
use super::outcome::Outcome;
use super::{console, json};
use raywright::Result;
use raywright::jobs::info::SceneInfo;
use raywright::scene::{Measurements, Outline, Survey};
use std::path::PathBuf;

/// Describe a scene or model: counts, area, bounds and the graph as a tree
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  raywright info scene.toml
  raywright info model.obj --topology --json")]
pub struct Arguments {
    /// A scene file or a model
    scene: PathBuf,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Add each mesh's edges, components, genus, volume and faults
    #[arg(long)]
    topology: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    threads: ThreadFlags,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    arguments.threads.start()?;
    let scene = arguments.input.load(&arguments.scene)?.scene;
    let survey = Survey::new(&scene)?;
    let info = SceneInfo::new(&survey, arguments.topology);
    if arguments.json {
        json::print(&info)?;
    } else {
        let mut sections = vec![summary(&info.measurements), Outline(&survey).to_string()];
        for entry in info.topology.unwrap_or_default() {
            sections.push(format!("Topology of {}\n{}", entry.mesh, entry.topology));
        }
        console::print(console::printable(&sections.join("\n\n")))?;
    }
    Ok(Outcome::Done)
}

fn summary(measured: &Measurements) -> String {
    let mark = if measured.estimated { " (estimate)" } else { "" };
    let point = |point: [f64; 3]| format!("[{}]", point.map(figure).join(", "));
    let bounds = match measured.bounds {
        Some([min, max]) => format!("{} to {}{mark}", point(min), point(max)),
        None => "none".to_owned(),
    };
    let size = match measured.bounds {
        Some([min, max]) => [0, 1, 2].map(|axis| figure(max[axis] - min[axis])).join(" × "),
        None => "none".to_owned(),
    };
    let names = &measured.materials;
    let materials = match names.len() {
        0 => "0".to_owned(),
        count => format!("{count}: {}", names.join(", ")),
    };
    let mut rows = vec![("triangles", measured.triangles.to_string())];
    for (name, count) in [("spheres", measured.spheres), ("curves", measured.curves)] {
        if count > 0 {
            rows.push((name, count.to_string()));
        }
    }
    rows.extend([
        ("meshes", measured.meshes.to_string()),
        ("instances", measured.instances.to_string()),
        ("area", format!("{}{mark}", figure(measured.area))),
        ("bounds", bounds),
        ("size", size),
        ("materials", materials),
        ("textures", measured.textures.to_string()),
        ("lights", measured.lights.to_string()),
    ]);
    let lines: Vec<String> = rows.iter().map(|(name, value)| format!("{name:<11}{value}")).collect();
    lines.join("\n")
}

/// A number to the seven or so digits that models have.
fn figure(value: f64) -> String {
    (value as f32).to_string()
}
