//! Loading every model that a scene uses: each file once, and all in parallel.

use super::context::ParseContext;
use super::diagnostic::{Diagnostic, Location};
use super::form::Located;
use super::meshes::{MeshTable, Normals, SHAPES, ShapeType, Up};
use super::values::narrow;
use crate::formats::{Files, model};
use crate::math::parallel;
use crate::mesh::Mesh;
use crate::scene::{Scene, SceneMesh, Shape};
use crate::{Error, Result};
use foldhash::HashMap;
use glam::{DAffine3, DMat3, DVec3};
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
    input_of_file: HashMap<PathBuf, usize>,
    /// `None` for a name whose problem has been reported.
    index_of_name: HashMap<String, Option<usize>>,
    count: usize,
}

/// A file or shape that is loaded once, and the models that are made from it.
struct ModelInput {
    geometry: MeshOrigin,
    variants: Vec<Variant>,
}

enum MeshOrigin {
    File(PathBuf),
    Shape { shape: Shape, segments: u32 },
}

/// An input with one set of options.
struct Variant {
    /// Among all the models.
    index: usize,
    name: String,
    location: Location,
    options: MeshOptions,
}

/// What is done to a model once it is read.
#[derive(Clone, Copy, PartialEq)]
struct MeshOptions {
    up: Up,
    subdivide: u32,
    normals: Normals,
    crease_angle: Option<f64>,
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
            self.add(name, &table.value, table.location)
        } else if let Some(shape) = shape_named(name) {
            self.add(name, &MeshTable { shape: Some(shape), ..MeshTable::default() }, location)
        } else if self.knows(name) {
            context.file(location, name).and_then(|path| self.add_file(name, path, location))
        } else {
            context.unknown(location, "mesh", name, self.names());
            return None;
        };
        self.index_of_name.insert(name.clone(), index);
        index
    }

    /// The index of a model file that is the whole scene.
    pub fn request_bare(&mut self, path: &Path) -> Option<usize> {
        self.add_file("", path.to_owned(), Location::File)
    }

    fn add_file(&mut self, name: &str, path: PathBuf, location: Location) -> Option<usize> {
        let table = MeshTable { file: Some(Located { value: path, location }), ..MeshTable::default() };
        self.add(name, &table, location)
    }

    /// `None` if the table has no usable `file` or `shape`, which has been reported.
    fn add(&mut self, name: &str, table: &MeshTable, location: Location) -> Option<usize> {
        let mut options = MeshOptions {
            up: Up::Y,
            subdivide: table.subdivide.map_or(0, narrow),
            normals: table.normals.unwrap_or_default(),
            crease_angle: table.crease_angle,
        };
        if let Some(kind) = table.shape {
            let segments = table.segments.map_or(Shape::SEGMENTS, narrow);
            let input = self.add_input(MeshOrigin::Shape { shape: table.shape(kind), segments });
            return Some(self.variant(input, options, name, location));
        }
        let file = table.file.as_ref()?;
        options.up = table.up.unwrap_or(self.up);
        let input = self.file_input(&file.value);
        Some(self.variant(input, options, name, file.location))
    }

    fn add_input(&mut self, geometry: MeshOrigin) -> usize {
        self.inputs.push(ModelInput { geometry, variants: Vec::new() });
        self.inputs.len() - 1
    }

    fn file_input(&mut self, path: &Path) -> usize {
        let canonical = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(&input) = self.input_of_file.get(&canonical) {
            return input;
        }
        let input = self.add_input(MeshOrigin::File(path.to_owned()));
        self.input_of_file.insert(canonical, input);
        input
    }

    /// The index of an input's model with these options, which is added if it is new.
    fn variant(&mut self, input: usize, options: MeshOptions, name: &str, location: Location) -> usize {
        let variants = &mut self.inputs[input].variants;
        if let Some(same) = variants.iter().find(|other| other.options == options) {
            return same.index;
        }
        let index = self.count;
        self.count += 1;
        variants.push(Variant { index, name: name.to_owned(), location, options });
        index
    }

    /// Every model that was asked for, by index.
    pub fn load(&self, files: &Files) -> Vec<Result<Scene, Diagnostic>> {
        let loaded = parallel::map_each(&self.inputs, |input| input.load(files));
        let mut by_index = Vec::new();
        by_index.resize_with(self.count, || None);
        for (input, models) in self.inputs.iter().zip(loaded) {
            for (variant, model) in input.variants.iter().zip(models) {
                by_index[variant.index] = Some(model);
            }
        }
        by_index.into_iter().flatten().collect()
    }
}

fn shape_named(name: &str) -> Option<ShapeType> {
    let (_, shape) = SHAPES.iter().find(|(known, _)| *known == name)?;
    Some(*shape)
}

impl ModelInput {
    /// A model for each variant.
    fn load(&self, files: &Files) -> Vec<Result<Scene, Diagnostic>> {
        let mut warn = |warning: Error| match &self.geometry {
            MeshOrigin::File(path) => files.warn(warning.in_file(path)),
            MeshOrigin::Shape { .. } => files.warn(warning),
        };
        // The last variant takes the original, so a file that has only one is never copied.
        let copies = std::iter::repeat_n(self.geometry.load(files), self.variants.len());
        let mut models = Vec::new();
        for (variant, copy) in self.variants.iter().zip(copies) {
            let model = copy.and_then(|model| variant.make(model, &mut warn));
            models.push(model.map_err(|error| variant.location.blame(error)));
        }
        models
    }
}

impl MeshOrigin {
    fn load(&self, files: &Files) -> Result<Scene> {
        match self {
            Self::File(path) => model::load(path, files),
            Self::Shape { shape, segments } => {
                let mut model = Scene::default();
                let mesh = model.add_mesh(shape.mesh(*segments)?);
                model[Scene::ROOT].mesh = Some(mesh);
                Ok(model)
            }
        }
    }
}

impl Variant {
    fn make(&self, mut model: Scene, warn: &mut dyn FnMut(Error)) -> Result<Scene> {
        for SceneMesh { mesh, .. } in &mut model.meshes {
            self.options.refine(mesh, warn)?;
        }
        if self.options.up == Up::Z {
            rotate_z_to_y(&mut model);
        }
        if let [only] = model.meshes.as_mut_slice()
            && !self.name.is_empty()
        {
            only.name.clone_from(&self.name);
        }
        Ok(model)
    }
}

impl MeshOptions {
    fn refine(self, mesh: &mut Mesh, warn: &mut dyn FnMut(Error)) -> Result<()> {
        if self.subdivide > 0 {
            *mesh = crate::mesh::subdivide(mesh, self.subdivide, warn)?;
        }
        match (self.crease_angle, self.normals) {
            (Some(degrees), _) => mesh.crease_normals(degrees as f32),
            (None, Normals::Smooth) => mesh.smooth_normals(),
            (None, Normals::Flat) => {
                mesh.normals = Vec::new();
                mesh.tangents = Vec::new();
            }
            (None, Normals::File) => {}
        }
        Ok(())
    }
}

fn rotate_z_to_y(model: &mut Scene) {
    let rotation = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);
    let root = &mut model[Scene::ROOT];
    root.transform = DAffine3::from_mat3(rotation) * root.transform;
    if let Some(camera) = &mut model.camera {
        camera.from = rotation * camera.from;
        camera.at = rotation * camera.at;
        camera.up = rotation * camera.up;
        *camera = camera.upright();
    }
}
