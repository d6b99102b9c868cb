//! All that a scene's files say, still in pbrt's own terms.

use super::geometry::Geometry;
use super::names::{Moment, Names, Reference};
use super::parameters::{Parameters, quoted};
use crate::formats::import::sources::{Source, Sources};
use glam::DAffine3;
use std::rc::Rc;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Version {
    V3,
    #[default]
    V4,
}

/// The space in which `rgb` values are given.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum RgbSpace {
    #[default]
    Srgb,
    DciP3,
    Rec2020,
    Aces,
}

/// A transform at the two `TransformTimes`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct AnimatedTransform {
    pub start: DAffine3,
    pub end: DAffine3,
}

impl AnimatedTransform {
    pub fn moves(&self) -> bool {
        self.start != self.end
    }
}

/// A directive with a type and parameters, and the state in which it was given.
#[derive(Clone, Default)]
pub struct Declaration {
    /// Such as `diffuse`. It is empty for a setting that the scene leaves out.
    pub kind: String,
    /// Empty if it has none.
    pub name: String,
    pub parameters: Parameters,
    pub transform: AnimatedTransform,
    pub rgb_space: RgbSpace,
    pub moment: Moment,
    pub source: Source,
}

impl Declaration {
    /// `noun` says what is declared, such as `material`.
    pub fn report_unused(&self, noun: &str, sources: &mut Sources) {
        self.parameters.report_unused(format_args!("the {noun} {}", quoted(&self.kind)), sources);
    }

    /// Names a type that we lack. That covers its parameters too.
    pub fn report_unsupported(&self, noun: &str, instead: &str, sources: &mut Sources) {
        self.parameters.ignore_all();
        sources.warn(self.source, format!("the {noun} {} is not supported; {instead}", quoted(&self.kind)));
    }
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
