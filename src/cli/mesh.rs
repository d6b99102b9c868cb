//! `raywright mesh`.

use super::console;
use super::input::InputFlags;
use super::machine::ThreadFlags;
use super::outcome::Outcome;
use raywright::formats::mesh_file::{self, MeshFile};
use raywright::mesh::{self, Mesh, Repairs};
use raywright::scene::{SceneMesh, Survey};
use raywright::{Error, Result};
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// Subdivide, simplify or repair a mesh
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    operation: Operation,
}

#[derive(clap::Subcommand)]
enum Operation {
    /// Smooth a mesh by Loop subdivision
    Subdivide {
        /// Rounds of subdivision; each makes four triangles of one
        #[arg(long, value_name = "N", default_value_t = 1)]
        levels: u32,
        #[command(flatten)]
        common: Common,
    },
    /// Reduce a mesh to fewer triangles, keeping its genus, boundaries and seams
    Simplify {
        /// The most triangles to keep
        #[arg(long, value_name = "N", required_unless_present = "ratio", conflicts_with = "ratio")]
        triangles: Option<NonZeroUsize>,
        /// The share of the triangles to keep, as in 0.05
        #[arg(long, value_name = "X", value_parser = parse_ratio)]
        ratio: Option<f64>,
        #[command(flatten)]
        common: Common,
    },
    /// Weld seams, drop degenerate and repeated faces, and turn all faces outwards
    Repair {
        #[command(flatten)]
        common: Common,
    },
}

#[derive(clap::Args)]
struct Common {
    /// A model or scene file; all of its instances become one mesh
    #[arg(value_name = "IN")]
    path: PathBuf,
    /// The .obj or .ply file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Print nothing but warnings and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    threads: ThreadFlags,
}

fn parse_ratio(text: &str) -> Result<f64> {
    match text.parse() {
        Ok(ratio) if ratio > 0.0 && ratio <= 1.0 => Ok(ratio),
        _ => Err(Error::new("expected above 0 and at most 1")),
    }
}

pub fn run(Arguments { operation }: &Arguments) -> Result<Outcome> {
    let (Operation::Subdivide { common, .. } | Operation::Simplify { common, .. } | Operation::Repair { common }) =
        operation;
    common.threads.start()?;
    mesh_file::check_output(&common.output)?;
    let mut loaded = common.input.load(&common.path)?;
    let in_input = |error: Error| error.in_file(&common.path);
    let SceneMesh { mesh, materials, .. } = Survey::new(&loaded.scene)?.merged_mesh().map_err(in_input)?;
    loaded.scene.meshes.clear();
    if mesh.triangles.is_empty() {
        return Err(in_input(Error::new("there are no triangles")));
    }

    let before = mesh.triangles.len();
    let mut warnings = Vec::new();
    let mut warn = |warning| warnings.push(in_input(warning));
    let materials: Vec<_> = materials.iter().map(|id| id.map(|id| &loaded.scene[id])).collect();
    let file = MeshFile::new(&common.output, &materials, &loaded.files, &mut warn)?;
    let (mesh, details) = operation.apply(mesh, &mut warn).map_err(in_input)?;
    if common.input.options().strict
        && let Some(first) = warnings.first()
    {
        return Err(first.clone());
    }
    console::warnings(&warnings);
    file.save(&mesh)?;
    if !common.quiet {
        let path = common.output.display();
        let after = mesh.triangles.len();
        console::note(format_args!("wrote {path}: {after} triangles from {before}{details}"));
    }
    Ok(Outcome::Done)
}

impl Operation {
    /// The new mesh, and what more there is to say about it.
    fn apply(&self, mut mesh: Mesh, warn: &mut dyn FnMut(Error)) -> Result<(Mesh, String)> {
        match *self {
            Self::Subdivide { levels, .. } => Ok((mesh::subdivide(&mesh, levels, warn)?, String::new())),
            Self::Simplify { triangles, ratio, .. } => {
                let share = (mesh.triangles.len() as f64 * ratio.unwrap_or(1.0)).round() as usize;
                Ok((mesh::simplify(&mesh, triangles.map_or(share, NonZeroUsize::get), warn)?, String::new()))
            }
            Self::Repair { .. } => {
                let Repairs { welded_vertices, degenerate_faces, repeated_faces, turned_faces } =
                    mesh::repair(&mut mesh)?;
                let details = format!(
                    "; welded {welded_vertices} vertices, dropped {degenerate_faces} degenerate and \
                     {repeated_faces} repeated faces, turned {turned_faces}"
                );
                Ok((mesh, details))
            }
        }
    }
}
