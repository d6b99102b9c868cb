//! `raywright init`.

use super::console;
use super::input::{AccessFlags, StudioFlags};
use super::outcome::Outcome;
use raywright::formats::scene_file::{Override, Template, Up};
use raywright::formats::{self, Files, LoadOptions, import, model};
use raywright::jobs::{self, starter};
use raywright::math::Isa;
use raywright::{Error, Result};
use std::path::{Path, PathBuf};

/// Write a scene file to edit: a model with its camera, light and ground, or a pbrt or Mitsuba scene in our format
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  raywright init model.obj
  raywright init part.stl --up z --material steel -o shot.toml
  raywright init scene.xml -D spp=256")]
pub struct Arguments {
    /// A model (OBJ, glTF, GLB, FBX, USD, 3MF, PLY, STL, OFF, or a zip of one), or a scene of pbrt's or Mitsuba's
    model: PathBuf,
    /// The scene file to write, which must not exist [default: the model's name with .toml, in the current folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The axis that points up in the model
    #[arg(long, value_name = "AXIS", default_value = "y")]
    up: Up,
    /// Give a glTF model the materials of one of its variants
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Set a parameter of a Mitsuba scene (repeatable)
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE")]
    parameters: Vec<Override>,
    /// Make every warning an error
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    studio: StudioFlags,
    #[command(flatten)]
    access: AccessFlags,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let Arguments { model, parameters, .. } = arguments;
    if !model::is_model(model) && !import::is_foreign(model) {
        let message = format!("`init` takes a model ({}), or a pbrt or Mitsuba scene", model::FORMAT_NAMES);
        return Err(Error::file(model, message));
    }
    if let Some(other) = parameters.iter().find(|it| it.as_parameter().is_none() || !import::takes_parameters(model)) {
        return Err(Error::invalid(format!("-D {other}: `init` sets only the parameters of a Mitsuba scene")));
    }
    let default_output = || formats::unpacked_name(model).with_extension("toml");
    let output = arguments.output.clone().unwrap_or_else(default_output);
    if model::is_model(&output) || import::is_foreign(&output) {
        return Err(Error::file(&output, "a scene file is TOML, which this name does not suit"));
    }
    starter::check_output(&output)?;

    let mut written = output.display().to_string();
    if model::is_model(model) {
        write_model(arguments, &output)?;
    } else if let Some(folder) = write_scene(arguments, &output)? {
        written += &format!(", with its meshes in {}", folder.display());
    }
    console::note(console::printable(&format!("Wrote {written}; edit it, and give it to `raywright render`")));
    Ok(Outcome::Done)
}

/// Returns the folder of its generated files, if it has any.
fn write_scene(arguments: &Arguments, output: &Path) -> Result<Option<PathBuf>> {
    let Arguments { model: path, up, variant, parameters, studio, .. } = arguments;
    if *up != Up::Y || variant.is_some() || studio.is_given() {
        return Err(
            Error::invalid("--up, --variant and the studio's flags are for models; this is a scene").in_file(path)
        );
    }
    // A scene that cannot be rendered is not written.
    let options = LoadOptions { overrides: parameters.clone(), ..arguments.options() };
    console::warnings(&formats::load(path, &options)?.warnings);
    let parameters: Vec<_> = parameters.iter().filter_map(Override::as_parameter).collect();
    starter::write_translation(output, path, import::translate(path, &parameters, &Files::default())?)
}

impl Arguments {
    fn options(&self) -> LoadOptions {
        LoadOptions {
            up: self.up,
            variant: self.variant.clone(),
            strict: self.strict,
            allowed_folders: self.access.allowed_folders.clone(),
            ..LoadOptions::default()
        }
    }
}

fn write_model(arguments: &Arguments, output: &Path) -> Result<()> {
    let Arguments { model, up, variant, studio, .. } = arguments;
    let mut loaded = formats::load(model, &arguments.options())?;
    console::warnings(&loaded.warnings);
    studio.furnish(&mut loaded)?;
    jobs::expose(&mut loaded.scene, None, Isa::default())?;
    let sky_file = studio.sky_file().map(|path| starter::relative_path(output, path)).transpose()?;
    let model = &starter::relative_path(output, model)?;
    let template = Template {
        scene: &loaded.scene,
        model,
        up: *up,
        variant: variant.as_deref(),
        material: studio.material(),
        sky_file: sky_file.as_deref(),
    };
    starter::write(output, &template)
}
