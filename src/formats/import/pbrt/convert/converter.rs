//! The state of a conversion. The files beside this one each give it the methods for one kind of declaration.

use super::records::{Medium, ShapeMaterial, Signal, Usage};
use super::survey::ImageSurvey;
use super::{memo, upsampling};
use crate::Result;
use crate::formats::import::builder::{Name, SceneBuilder};
use crate::formats::import::pbrt::description::{Contents, Description, Version};
use crate::formats::import::pbrt::names::Moment;
use crate::formats::import::pbrt::parameters::quoted;
use crate::formats::import::sources::Source;
use crate::formats::import::value::Table;
use foldhash::{HashMap, HashSet};
use glam::DMat3;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;

pub struct Converter<'a, 'b> {
    pub builder: &'a mut SceneBuilder<'b>,
    /// Without its contents.
    pub scene: &'a Description,
    /// Acts on the colours of lights, since we have no such setting for the picture.
    pub white_balance: DMat3,
    pub illuminant: upsampling::Illuminant,
    pub placement: memo::Placement,
    pub textures: memo::Memo<TextureKey, Signal>,
    /// By their indices in the scene.
    pub materials: memo::Memo<usize, Table>,
    /// Those of them that have a texture, in themselves or in a part.
    pub textured_materials: HashSet<usize>,
    /// How many textures and materials are being built within each other.
    pub depth: u64,
    /// By file name.
    pub surveys: HashMap<&'a str, ImageSurvey>,
    pub spectrum_files: HashMap<String, crate::formats::import::spectrum::SampledSpectrum>,
    pub media: Media,
    pub shape_materials: memo::Memo<AppearanceKey, Option<ShapeMaterial>>,
    /// The meshes of spheres and of other quadrics, by their forms.
    pub unit_forms: HashMap<FormKey, Name>,
    pub baked_quadrics: usize,
    pub has_motion: bool,
}

impl Converter<'_, '_> {
    pub fn is_v3(&self) -> bool {
        self.scene.version == Version::V3
    }

    pub fn warn(&mut self, source: Source, message: impl Display) {
        self.builder.sources.warn(source, message);
    }

    pub fn malformed<T>(&self, source: Source, message: impl Display) -> Result<T> {
        Err(self.builder.sources.malformed(source, message))
    }

    /// pbrt-v4 stops at a name that is not defined, and pbrt-v3 goes on without it.
    pub fn report_undefined(&mut self, noun: &str, name: &str, source: Source) -> Result<()> {
        let message = format!("there is no {noun} {}", quoted(name));
        if !self.is_v3() {
            return self.malformed(source, message);
        }
        self.warn(source, message);
        Ok(())
    }

    /// Builds a part of a texture or a material. A cycle ends at the limit.
    pub fn nested<T>(&mut self, source: Source, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if crate::limits::MATERIAL_DEPTH.check(self.depth).is_err() {
            return self.malformed(source, "a texture or a material contains itself, or is nested too deeply");
        }
        self.depth += 1;
        let built = build(self);
        self.depth -= 1;
        built
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TextureKey {
    pub usage: Usage,
    pub index: usize,
}

/// All that decides the material of most shapes.
#[derive(PartialEq, Eq, Hash)]
pub struct AppearanceKey {
    pub material: Option<usize>,
    /// When it was declared.
    pub area_light: Option<Moment>,
    pub inside: Option<Rc<str>>,
    pub outside: Option<Rc<str>>,
}

/// What the quadrics that share a mesh have in common.
#[derive(PartialEq, Eq, Hash)]
pub struct FormKey {
    /// `None` for a whole sphere.
    pub form: Option<String>,
    pub is_flipped: bool,
}

pub struct Media {
    /// Whether the scene's integrator knows of media.
    pub are_rendered: bool,
    /// Those that are behind the faces of some shape.
    pub enclosed: HashSet<Rc<str>>,
    pub fog: Option<Rc<str>>,
    /// By their indices in the scene.
    pub built: BTreeMap<usize, Medium>,
    /// Where each was first on one side of a shape and not the other.
    pub mentions: BTreeMap<usize, Source>,
}

impl Media {
    pub fn new(scene: &Description, contents: &Contents) -> Self {
        let are_rendered = match scene.integrator.kind.as_str() {
            "" => scene.version == Version::V4,
            kind => !matches!(kind, "path" | "simplepath" | "sppm" | "directlighting" | "whitted" | "lightpath"),
        };
        let boundaries =
            contents.all_shapes().map(|shape| &shape.appearance).filter(|sides| sides.inside != sides.outside);
        let enclosed: HashSet<_> = boundaries.filter_map(|sides| sides.inside.clone()).collect();
        let fog = scene.camera_medium.clone().filter(|name| !enclosed.contains(name));
        Self { are_rendered, enclosed, fog, built: BTreeMap::new(), mentions: BTreeMap::new() }
    }
}
