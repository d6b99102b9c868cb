//! `--pixel`: prints what the paths of one pixel meet.

use super::arguments::Arguments;
use super::series::Series;
use crate::cli::console;
use crate::cli::outcome::Outcome;
use raywright::Result;
use raywright::glam::{DVec3, UVec2};
use raywright::render::{PathVertex, Renderer, TracedPath};
use raywright::scene::{Scene, World};

const DEFAULT_SAMPLES: u32 = 4;
/// Nobody reads more, and each is held in memory.
const MOST_SAMPLES: u32 = 4096;

pub fn run(arguments: &Arguments, pixel: UVec2) -> Result<Outcome> {
    let mut loaded = arguments.picture.input.load(&arguments.scenes[0])?;
    arguments.tracing.apply(&mut loaded.scene.settings.accel);
    let mut plan = arguments.picture.plan(&mut loaded.scene.settings)?;
    arguments.picture.studio.furnish(&mut loaded)?;
    arguments.picture.expose(&mut loaded, &Series::Still, arguments.tracing.cpu.simd, &mut plan)?;
    let camera = loaded.scene.camera_or_framing()?;
    let world = World::for_camera(&loaded.scene, &camera, arguments.tracing.cpu.simd)?;
    let samples = arguments.picture.samples.unwrap_or(DEFAULT_SAMPLES).min(MOST_SAMPLES);
    let paths = Renderer::new(&world)?.inspect(pixel, samples)?;

    let mean = paths.iter().map(|path| path.radiance.as_dvec3()).sum::<DVec3>() / f64::from(samples);
    let mut lines =
        vec![format!("pixel {},{}: radiance {} over samples 0 to {}", pixel.x, pixel.y, triple(mean), samples - 1)];
    for (number, path) in paths.iter().enumerate() {
        lines.extend(describe(&loaded.scene, number, path));
    }
    console::print(console::printable(&lines.join("\n")))?;
    Ok(Outcome::Done)
}

fn describe(scene: &Scene, number: usize, path: &TracedPath) -> Vec<String> {
    let mut lines = vec![format!("\nsample {number}: radiance {}", triple(path.radiance))];
    for (step, vertex) in (1..).zip(&path.vertices) {
        let position = triple(vertex.position);
        let throughput = triple(vertex.throughput);
        lines.push(format!("  {step:>2}. {}", surface(scene, vertex)));
        lines.push(format!("      at {position}, throughput {throughput}"));
    }
    lines.push(match path.escape {
        Some(direction) => format!("  leaves the scene along {}", triple(direction)),
        None => "  ends there".to_owned(),
    });
    lines
}

/// The named nodes down to a surface, its mesh and its material.
fn surface(scene: &Scene, vertex: &PathVertex) -> String {
    let names = vertex.nodes.iter().map(|&node| scene[node].name.as_str());
    let nodes = names.filter(|name| !name.is_empty()).collect::<Vec<_>>().join(" > ");
    let mesh = vertex.nodes.last().and_then(|&node| scene[node].mesh);
    let mesh = mesh.map_or("", |mesh| &scene[mesh].name);
    let material = vertex.material.map_or("(default)", |material| &scene[material].name);
    let mut facts = String::new();
    for (kind, name) in [("node", nodes.as_str()), ("mesh", mesh), ("material", material)] {
        if !name.is_empty() {
            facts += &format!("{kind} {name}, ");
        }
    }
    format!("{facts}instance {}, triangle {}", vertex.instance, vertex.triangle)
}

fn triple(value: impl Into<DVec3>) -> String {
    let DVec3 { x, y, z } = value.into();
    format!("({x:.4}, {y:.4}, {z:.4})")
}
