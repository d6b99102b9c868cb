//! All that a scene's files say, still in pbrt's own terms.

use super::declaration::{AnimatedTransform, Declaration};
use super::geometry::Geometry;
use super::names::{Moment, Names, Reference};
use super::parameters::Parameters;
use crate::formats::import::sources::Source;
use std::rc::Rc;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Version {
    V3,
    #[default]
    V4,
}

#[derive(Default)]
pub struct Declarations {
    pub all: Vec<Declaration>,
    pub names: Names,
}

#[derive(Clone, Default)]
pub enum MaterialChoice {
    #[default]
    Default,
    /// An index among the materials.
    Declared(usize),
    Named(Reference),
}

/// The state that gives a shape its material.
#[derive(Clone, Default)]
pub struct Appearance {
    pub material: MaterialChoice,
    pub area_light: Option<Rc<Declaration>>,
    /// The media behind its faces, and in front of them.
    pub inside: Option<Rc<str>>,
    pub outside: Option<Rc<str>>,
    pub is_reversed: bool,
}

pub struct Shape {
    pub geometry: Geometry,
    pub transform: AnimatedTransform,
    pub appearance: Rc<Appearance>,
    /// Those that the geometry has not used, such as `alpha`.
    pub parameters: Parameters,
    pub moment: Moment,
    pub source: Source,
}

pub struct Instance {
    pub object: Reference,
    pub transform: AnimatedTransform,
    pub source: Source,
}

/// What is drawn.
#[derive(Default)]
pub struct Contents {
    pub shapes: Vec<Shape>,
    pub objects: Vec<Vec<Shape>>,
    pub object_names: Names,
    pub instances: Vec<Instance>,
}

impl Contents {
    /// Those of the world, and of all objects.
    pub fn all_shapes(&self) -> impl Iterator<Item = &Shape> + Clone {
        self.shapes.iter().chain(self.objects.iter().flatten())
    }
}

#[derive(Default)]
pub struct Description {
    pub version: Version,
    /// Its transform is from its own space to the world.
    pub camera: Declaration,
    pub camera_medium: Option<Rc<str>>,
    pub film: Declaration,
    pub filter: Declaration,
    pub sampler: Declaration,
    pub integrator: Declaration,
    /// The scene's own `TransformTimes`, if it has any.
    pub transform_times: Option<[f64; 2]>,
    pub float_textures: Declarations,
    pub spectrum_textures: Declarations,
    pub materials: Declarations,
    pub media: Declarations,
    pub lights: Vec<Declaration>,
    pub contents: Contents,
}
