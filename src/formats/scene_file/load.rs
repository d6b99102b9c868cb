//! The steps of a load, from a path to a scene.

use super::assets::Assets;
use super::camera;
use super::context::ParseContext;
use super::diagnostic::Location;
use super::document::Document;
use super::graph::Graph;
use super::meshes::Up;
use super::model_materials;
use super::overrides::Override;
use super::text::SceneText;
use super::texture_loader::TextureLoader;
use crate::formats::{Files, import, model};
use crate::scene::{Camera, Scene, Studio, Survey};
use crate::{Error, Result};
use std::path::{Path, PathBuf};

/// How to read a scene.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Keys to set, whatever the file says.
    pub overrides: Vec<Override>,
    /// The axis that points up in model files, where the scene file does not say.
    pub up: Up,
    /// The name of one of a bare glTF model's material variants.
    pub variant: Option<String>,
    /// Makes every warning an error.
    pub strict: bool,
    /// Reads models and images even if the text has errors, to find theirs too.
    pub keep_going: bool,
    /// Folders that models may read from, besides their own and the folders of images next to those.
    pub allowed_folders: Vec<PathBuf>,
}

/// A scene, and what was learned while reading it.
#[derive(Debug)]
pub struct Loaded {
    /// The scene.
    pub scene: Scene,
    /// Whether it is a model file alone, with no scene file.
    pub is_bare_model: bool,
    /// Whether it is a bare model that no override gives an exposure, so that its own lights should set one.
    pub needs_exposure: bool,
    /// The file's `[[cameras]]`, for [`Views::listed`](crate::jobs::Views::listed).
    pub cameras: Vec<Camera>,
    /// Whether a scene file or an override says where the scene's camera stands.
    pub has_placed_camera: bool,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// Problems that did not stop the load.
    pub warnings: Vec<Error>,
}

/// Everything that was learned from a load that failed.
#[derive(Debug)]
pub struct LoadFailure {
    /// At least one error. Those of the scene file come in the order of its lines.
    pub errors: Vec<Error>,
    /// Problems that would not have stopped the load.
    pub warnings: Vec<Error>,
    /// Every file that was read or looked for. The load may succeed once one of them changes.
    pub files: Vec<PathBuf>,
}

/// Loads a scene file or a bare model. It fails with the first error; [`examine`] gives them all.
pub fn load(path: &Path, options: &LoadOptions) -> Result<Loaded> {
    examine(path, options).map_err(|mut failure| failure.errors.swap_remove(0))
}

/// Loads a scene file or a bare model, or says all that is wrong with it.
pub fn examine(path: &Path, options: &LoadOptions) -> Result<Loaded, LoadFailure> {
    let files = Files::allowing(options.allowed_folders.clone());
    files.note(path.to_owned());
    let is_bare_model = model::is_model(path);
    let mut options = options.clone();
    let mut context = ParseContext::new(path);
    let text = if is_bare_model {
        // It is the one mesh of an empty scene file, so that overrides apply to it too.
        Ok(SceneText::empty(path))
    } else if import::is_foreign(path) {
        translate(path, &mut options, &files, &mut context)
    } else {
        SceneText::read(path, &files)
    };
    let mut scene = None;
    let mut errors = match text {
        Ok(text) => {
            scene = build(&text, is_bare_model, &options, &files, &mut context);
            for named in context.files {
                files.note(named);
            }
            text.explain(context.diagnostics, &options.overrides)
        }
        Err(error) => vec![error],
    };

    let (files, mut warnings) = files.finish();
    if options.strict {
        errors.append(&mut warnings);
    }
    match scene {
        Some(Built { scene, has_exposure, cameras, has_placed_camera }) if errors.is_empty() => {
            let needs_exposure = is_bare_model && !has_exposure;
            Ok(Loaded { scene, is_bare_model, needs_exposure, cameras, has_placed_camera, files, warnings })
        }
        _ => Err(LoadFailure { errors, warnings, files }),
    }
}

/// A scene of pbrt's or Mitsuba's, as one of ours. Its parameters are taken out of the overrides.
fn translate(path: &Path, options: &mut LoadOptions, files: &Files, context: &mut ParseContext) -> Result<SceneText> {
    if options.up != Up::Y {
        return Err(Error::invalid("--up is for models: this scene says itself which way is up").in_file(path));
    }
    let takes_parameters = import::takes_parameters(path);
    let is_parameter = |change: &mut Override| takes_parameters && change.as_parameter().is_some();
    let given: Vec<Override> = options.overrides.extract_if(.., is_parameter).collect();
    let parameters: Vec<_> = given.iter().filter_map(Override::as_parameter).collect();
    let translation = import::translate(path, &parameters, files)?;

    // No file on disk can lie below another file.
    let folder = path.file_name().unwrap_or_default().to_string_lossy();
    let (text, origins) = translation.to_toml(&folder, &|name| Ok(name.to_owned()))?;
    for (name, bytes) in translation.into_generated() {
        let path = context.resolve(&format!("{folder}/{name}"));
        context.generated.insert(path.clone());
        files.add_generated(path, bytes);
    }
    Ok(SceneText::imported(path, text, origins))
}

struct Built {
    scene: Scene,
    /// Whether the text or an override sets `render.exposure`.
    has_exposure: bool,
    cameras: Vec<Camera>,
    has_placed_camera: bool,
}

/// Gives `None` only after telling `context` why.
fn build(
    text: &SceneText,
    is_bare_model: bool,
    options: &LoadOptions,
    files: &Files,
    context: &mut ParseContext,
) -> Option<Built> {
    let mut document = Document::parse(text, &options.overrides, context)?;
    let mut graph = Graph::resolve(&mut document, options.up, context);
    let bare_model = if is_bare_model { graph.place_model(text.path(), options.variant.clone()) } else { None };
    if options.variant.is_some() && !is_bare_model {
        let message = "a scene file has no material variants; give `variant` to a glTF file under `[meshes]`";
        context.report_error(Location::File, Error::invalid(message));
    }
    let textures = TextureLoader::new(document.textures.as_deref().unwrap_or_default(), files, context);
    if context.has_errors() && !options.keep_going {
        return None;
    }
    graph.load_copies(files, context);
    let mut assets = Assets::load(&document, &graph, &textures, files, context)?;

    let model_camera = bare_model.and_then(|index| assets.models[index].camera);
    let model_size = bare_model.map(|index| assets.models[index].settings.size);
    let world = graph.world();
    let render = document.render.unwrap_or_default();
    assets.scene.shutter = render.shutter();
    let own_materials = assets.scene.materials.len();
    let mut scene = context.accept(graph.into_scene(assets.scene, assets.models, assets.sun))?;
    let changes = document.model_materials.as_deref().unwrap_or_default();
    for warning in model_materials::apply(&mut scene, own_materials, changes, &assets.changes, context) {
        files.warn(warning.in_file(text.path()));
    }
    if context.has_errors() {
        return None;
    }
    let mut defaults = if is_bare_model { Studio::settings() } else { scene.settings };
    defaults.size = model_size.unwrap_or(defaults.size);
    scene.settings = render.over(defaults);

    let survey = context.accept(Survey::new(&scene).map_err(|error| world.blame(error)))?;
    let is_sky_alone = scene.environment.is_some() && scene.nodes.len() == 1;
    if survey.paths(Scene::ROOT) == 0 && !is_sky_alone {
        let warning = Error::malformed("there is nothing to see: `[world]` leads to no visible mesh");
        files.warn(warning.in_file(text.path()));
    }
    let listed = document.cameras.as_deref_mut().unwrap_or_default();
    let cameras = camera::list(listed, &survey, context)?;
    let has_placed_camera = document.camera.as_ref().or(listed.first()).is_some_and(|table| table.value.is_placed());
    match &mut document.camera {
        Some(table) => {
            table.value.find_target(&survey);
            let base = table.value.base(model_camera, &survey);
            camera::set_up(&mut scene, table, base, context)?;
        }
        None => scene.camera = cameras.first().copied().or(model_camera),
    }
    Some(Built { scene, has_exposure: render.exposure.is_some(), cameras, has_placed_camera })
}
