//! Loading every model that a scene uses: each file once, and all in parallel.

use super::context::ParseContext;
use super::diagnostic::{Diagnostic, Location};
use super::form::Located;
use super::meshes::{MeshTable, SHAPES, ShapeType, Up};
use super::points::PointShape;
use super::refinement::Refinement;
use super::side_files::canonical;
use super::texture_loader::TextureLoader;
use super::values::narrow;
use crate::formats::Files;
use crate::formats::model::{self, ModelOptions};
use crate::math::parallel;
use crate::scene::{ExactShape, Scene, SceneMesh, Shape};
use crate::{Error, Result};
use foldhash::HashMap;
use std::path::{Path, PathBuf};

/// The models that nodes ask for.
#[derive(Default)]
pub struct ModelRequests {
    /// For files whose table does not say.
    up: Up,
    /// Those of `[meshes]` that nothing has asked for yet.
    tables: HashMap<String, Located<MeshTable>>,
    inputs: Vec<ModelInput>,
    /// By canonical path.
    input_of_file: HashMap<(PathBuf, ModelOptions), usize>,
    /// `None` for a name whose problem has been reported.
    index_of_name: HashMap<String, Option<usize>>,
    count: usize,
}

/// A file or shape that is loaded once, and the models that are made from it.
struct ModelInput {
    geometry: MeshOrigin,
    models: Vec<ModelRequest>,
}

enum MeshOrigin {
    File { path: PathBuf, options: ModelOptions },
    Shape { shape: Shape, segments: u32 },
    ExactSphere { radius: f64 },
    Points(PointShape),
}

/// An input with one set of options.
struct ModelRequest {
    /// Among all the models.
    index: usize,
    name: String,
    location: Location,
    refinement: Refinement,
}

impl ModelRequests {
    pub fn new(tables: Vec<(String, Located<MeshTable>)>, up: Up) -> Self {
        Self { up, tables: tables.into_iter().collect(), ..Self::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let named = self.tables.keys().chain(self.index_of_name.keys());
        named.map(String::as_str).chain(SHAPES.map(|(name, _)| name))
    }

    /// Whether a name is that of a mesh, or looks like a path.
    pub fn knows(&self, name: &str) -> bool {
        let is_named = self.tables.contains_key(name) || self.index_of_name.contains_key(name);
        is_named || shape_named(name).is_some() || Path::new(name).extension().is_some()
    }

    /// The index of the model that a name in `[meshes]`, a shape's name or a path stands for.
    pub fn request(&mut self, name: &Located<String>, context: &mut ParseContext) -> Option<usize> {
        let location = name.location;
        let name = &name.value;
        if let Some(&index) = self.index_of_name.get(name) {
            return index;
        }
        let index = if let Some(table) = self.tables.remove(name) {
            self.add(name, table.value, table.location)
        } else if let Some(shape) = shape_named(name) {
            self.add(name, MeshTable { shape: Some(shape), ..MeshTable::default() }, location)
        } else if self.knows(name) {
            context.file(location, name).and_then(|path| self.add(name, table_of_file(path, location), location))
        } else {
            context.unknown(location, "mesh", name, self.names());
            return None;
        };
        self.index_of_name.insert(name.clone(), index);
        index
    }

    /// The index of a model file that is the whole scene.
    pub fn request_bare(&mut self, path: &Path, variant: Option<String>) -> Option<usize> {
        self.add("", MeshTable { variant, ..table_of_file(path.to_owned(), Location::File) }, Location::File)
    }

    /// `None` if the table has no usable `file` or `shape`, which has been reported.
    fn add(&mut self, name: &str, table: MeshTable, location: Location) -> Option<usize> {
        let input = if let Some(radius) = table.exact_sphere() {
            self.add_input(MeshOrigin::ExactSphere { radius })
        } else if let Some(shape) = table.shape() {
            self.add_input(MeshOrigin::Shape { shape, segments: table.segments.map_or(Shape::SEGMENTS, narrow) })
        } else if table.shape.is_some() {
            self.add_input(MeshOrigin::Points(table.point_shape()?))
        } else {
            let skips_materials = table.materials == Some(false);
            let options = ModelOptions { variant: table.variant.clone(), part: table.part, skips_materials };
            self.file_input(table.file.as_ref()?.value.clone(), options)
        };
        let location = table.file.as_ref().map_or(location, |file| file.location);
        Some(self.add_model(input, Refinement::new(table, self.up), name, location))
    }

    fn add_input(&mut self, geometry: MeshOrigin) -> usize {
        self.inputs.push(ModelInput { geometry, models: Vec::new() });
        self.inputs.len() - 1
    }

    fn file_input(&mut self, path: PathBuf, options: ModelOptions) -> usize {
        let canonical = (canonical(&path), options.clone());
        if let Some(&input) = self.input_of_file.get(&canonical) {
            return input;
        }
        let input = self.add_input(MeshOrigin::File { path, options });
        self.input_of_file.insert(canonical, input);
        input
    }

    /// The index of an input's model with this refinement, which is added if it is new.
    fn add_model(&mut self, input: usize, refinement: Refinement, name: &str, location: Location) -> usize {
        let models = &mut self.inputs[input].models;
        if let Some(same) = models.iter().find(|other| other.refinement.is_same_as(&refinement)) {
            return same.index;
        }
        let index = self.count;
        self.count += 1;
        models.push(ModelRequest { index, name: name.to_owned(), location, refinement });
        index
    }

    /// Every model that was asked for, by index.
    pub fn load(&self, textures: &TextureLoader, files: &Files) -> Vec<Result<Scene, Diagnostic>> {
        let loaded = parallel::map_each(&self.inputs, |input| input.load(textures, files));
        let mut by_index = Vec::new();
        by_index.resize_with(self.count, || None);
        for (input, models) in self.inputs.iter().zip(loaded) {
            for (request, model) in input.models.iter().zip(models) {
                by_index[request.index] = Some(model);
            }
        }
        by_index.into_iter().flatten().collect()
    }
}

fn shape_named(name: &str) -> Option<ShapeType> {
    let (_, shape) = SHAPES.iter().find(|(known, _)| *known == name)?;
    Some(*shape)
}

fn table_of_file(path: PathBuf, location: Location) -> MeshTable {
    MeshTable { file: Some(Located { value: path, location }), ..MeshTable::default() }
}

impl ModelInput {
    /// A model for each request.
    fn load(&self, textures: &TextureLoader, files: &Files) -> Vec<Result<Scene, Diagnostic>> {
        let mut warn = |warning: Error| match &self.geometry {
            MeshOrigin::File { path, .. } => files.warn(warning.in_file(path)),
            _ => files.warn(warning),
        };
        // The last request takes the original, so a file that has only one is never copied.
        let copies = std::iter::repeat_n(self.geometry.load(files), self.models.len());
        let mut models = Vec::new();
        for (request, copy) in self.models.iter().zip(copies) {
            let copy = copy.map_err(|error| request.location.blame(error));
            models.push(copy.and_then(|model| request.make(model, textures, &mut warn)));
        }
        models
    }
}

impl MeshOrigin {
    fn load(&self, files: &Files) -> Result<Scene> {
        let mesh: SceneMesh = match self {
            Self::File { path, options } => return model::load_with(path, files, options),
            Self::Shape { shape, segments } => shape.mesh(*segments)?.into(),
            Self::ExactSphere { radius } => ExactShape::sphere(*radius)?.into(),
            Self::Points(points) => points.load(files)?,
        };
        let mut model = Scene::default();
        model[Scene::ROOT].mesh = Some(model.add_mesh(mesh));
        Ok(model)
    }
}

impl ModelRequest {
    fn make(
        &self,
        mut model: Scene,
        textures: &TextureLoader,
        warn: &mut dyn FnMut(Error),
    ) -> Result<Scene, Diagnostic> {
        self.refinement.apply(&mut model, textures, self.location, warn)?;
        if let [only] = model.meshes.as_mut_slice()
            && !self.name.is_empty()
        {
            only.name.clone_from(&self.name);
        }
        Ok(model)
    }
}
