//! The flags that say how to read a scene and how to furnish it, shared by the commands that take one.

use super::console;
use clap::builder::{PathBufValueParser, TypedValueParser};
use raywright::formats::scene_file::{self, LoadFailure, Override, Up};
use raywright::formats::{Files, LoadOptions, Loaded};
use raywright::scene::{Background, Material, Sky, SkyPreset, Studio, View, parse_color};
use raywright::{Error, Result};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use std::path::{Path, PathBuf};

/// Commands other than `check` show at most this many errors.
const MOST_ERRORS: usize = 10;

#[derive(clap::Args, Clone, Debug, Default)]
pub struct InputFlags {
    /// Set a key of the scene file, as in -D camera.fov=30, or a parameter of a Mitsuba scene (repeatable)
    #[arg(short = 'D', long = "define", value_name = "KEY=VALUE", help_heading = "Input")]
    overrides: Vec<Override>,
    /// The axis that points up in model files
    #[arg(long, value_name = "AXIS", default_value = "y", help_heading = "Input")]
    up: Up,
    /// Give a glTF model the materials of one of its variants
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    variant: Option<String>,
    /// Make every warning an error
    #[arg(long, help_heading = "Input")]
    strict: bool,
    #[command(flatten)]
    access: AccessFlags,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct AccessFlags {
    /// Let models read files from this folder as well as from their own (repeatable)
    #[arg(long = "allow-folder", value_name = "FOLDER", value_parser = PathBufValueParser::new().try_map(folder))]
    #[arg(help_heading = "Input")]
    pub allowed_folders: Vec<PathBuf>,
}

fn folder(path: PathBuf) -> Result<PathBuf> {
    if path.is_dir() { Ok(path) } else { Err(Error::new("expected a folder that exists")) }
}

impl InputFlags {
    pub fn options(&self) -> LoadOptions {
        LoadOptions {
            overrides: self.overrides.clone(),
            up: self.up,
            variant: self.variant.clone(),
            strict: self.strict,
            keep_going: false,
            allowed_folders: self.access.allowed_folders.clone(),
        }
    }

    /// Loads a scene file or a bare model, and prints its warnings.
    pub fn load(&self, path: &Path) -> Result<Loaded> {
        self.try_to_load(path).loaded
    }

    /// Like [`Self::load`]. Of several errors it prints all but the last, which is left to the caller like any other.
    pub fn try_to_load(&self, path: &Path) -> LoadAttempt {
        match scene_file::examine(path, &self.options()) {
            Ok(loaded) => {
                console::warnings(&loaded.warnings);
                LoadAttempt { files: loaded.files.clone(), loaded: Ok(loaded) }
            }
            Err(LoadFailure { mut errors, warnings, files, .. }) => {
                let last = if errors.len() > MOST_ERRORS {
                    errors.truncate(MOST_ERRORS);
                    Error::file(path, "there are more errors; `raywright check` lists them all")
                } else {
                    errors.remove(errors.len() - 1)
                };
                console::warnings(&warnings);
                console::errors(&errors);
                LoadAttempt { files, loaded: Err(last) }
            }
        }
    }
}

pub struct LoadAttempt {
    pub loaded: Result<Loaded>,
    /// The files that were read or tried.
    pub files: Vec<PathBuf>,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct StudioFlags {
    /// Frame the scene from a side: three-quarter, front, back, left, right, top, bottom or AZIMUTH,ELEVATION
    #[arg(long, value_name = "SIDE", allow_hyphen_values = true, help_heading = "Studio")]
    view: Option<View>,
    /// Light the scene with studio, daylight, sunset, a colour or an equirectangular image
    #[arg(long, value_name = "SKY", value_parser = parse_sky, help_heading = "Studio")]
    environment: Option<SkyFlag>,
    /// Replace materials by clay, plastic, porcelain, rubber, gold, copper, steel, chrome, glass, frosted, wax, marble,
    /// jade or a colour
    #[arg(long, value_name = "NAME", help_heading = "Studio")]
    material: Option<Material>,
}

#[derive(Clone, Debug)]
enum SkyFlag {
    Preset(SkyPreset),
    Color(raywright::glam::Vec3),
    Image(PathBuf),
}

fn parse_sky(text: &str) -> Result<SkyFlag> {
    let preset: Result<SkyPreset, serde::de::value::Error> = SkyPreset::deserialize(text.into_deserializer());
    if let Ok(preset) = preset {
        Ok(SkyFlag::Preset(preset))
    } else if let Some(color) = parse_color(text) {
        Ok(SkyFlag::Color(color))
    } else if Path::new(text).extension().is_some() {
        Ok(SkyFlag::Image(text.into()))
    } else {
        Err(Error::new("expected studio, daylight, sunset, a colour or an image file"))
    }
}

impl StudioFlags {
    pub fn is_given(&self) -> bool {
        self.view.is_some() || self.environment.is_some() || self.material.is_some()
    }

    pub fn material(&self) -> Option<&Material> {
        self.material.as_ref()
    }

    /// The image that `--environment` names.
    pub fn sky_file(&self) -> Option<&Path> {
        if let Some(SkyFlag::Image(path)) = &self.environment { Some(path) } else { None }
    }

    /// Applies the flags, and gives the scene what it still lacks. Apply `--size` first, as framing depends on it.
    pub fn furnish(&self, loaded: &mut Loaded) -> Result<()> {
        self.studio_for(loaded)?.furnish(&mut loaded.scene, loaded.is_bare_model)
    }

    /// The studio that the flags describe. A sky image joins the scene's files, and may become its background.
    pub fn studio_for(&self, loaded: &mut Loaded) -> Result<Studio> {
        let sky = match &self.environment {
            None => None,
            Some(SkyFlag::Preset(preset)) => Some(preset.sky()),
            Some(SkyFlag::Color(color)) => Some(Sky::Color(*color)),
            Some(SkyFlag::Image(path)) => {
                let files = Files::default();
                loaded.files.push(path.clone());
                let image = files.image(path)?;
                let (_, warnings) = files.finish();
                console::warnings(&warnings);
                // Whoever brings a sky wants to see it, unless they have asked for a backdrop too.
                if loaded.scene.settings.background == Studio::settings().background {
                    loaded.scene.settings.background = Background::Environment;
                }
                Some(Sky::Image(image))
            }
        };
        Ok(Studio { view: self.view, environment: sky.map(Into::into), material: self.material.clone(), turns: false })
    }
}
