//! The state of an import. The files beside this one each give it the methods for one class of plugin.

use super::document::ObjectId;
use super::integrator::Integrator;
use super::plugin::Plugin;
use super::records::{Input, Medium, Role, Surface, UvLayout};
use crate::formats::import::builder::{Name, SceneBuilder};
use foldhash::{HashMap, HashSet};
use std::fmt::Display;

pub struct Importer<'a, 'b> {
    pub builder: &'a mut SceneBuilder<'b>,
    pub integrator: Integrator,
    pub made: Made<'a>,
}

/// What plugins have become, so that a shared one is mapped once.
#[derive(Default)]
pub struct Made<'a> {
    pub textures: HashMap<TextureKey, Input>,
    pub surfaces: HashMap<SurfaceKey, Surface>,
    pub materials: HashMap<MaterialKey, Name>,
    pub media: HashMap<ObjectId, Medium>,
    pub boundaries: Boundaries<'a>,
    pub primitives: HashMap<Primitive, Name>,
    /// For each mesh in a file.
    pub has_normals: HashMap<String, Vec<bool>>,
    pub has_uv_textures: HashMap<ObjectId, bool>,
    pub groups: HashMap<ObjectId, Name>,
}

impl Importer<'_, '_> {
    pub fn warn(&mut self, plugin: Plugin, message: impl Display) {
        self.builder.sources.warn(plugin.source(), message);
    }

    /// Names a plugin that we have no match for. That covers whichever of its properties go unused.
    pub fn replace(&mut self, plugin: Plugin, outcome: &str) {
        self.warn(plugin, format!("{plugin} is not supported: {outcome}"));
        plugin.ignore_rest();
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct TextureKey {
    pub texture: ObjectId,
    pub role: Role,
    pub layout: UvLayout,
}

#[derive(PartialEq, Eq, Hash)]
pub struct SurfaceKey {
    pub bsdf: ObjectId,
    pub layout: UvLayout,
    pub scale_bits: u64,
    pub is_two_sided: bool,
    pub relief: Option<ObjectId>,
}

/// A shape that has a BSDF or none, and nothing else that bears on its material.
#[derive(PartialEq, Eq, Hash)]
pub struct MaterialKey {
    pub bsdf: Option<ObjectId>,
    pub layout: UvLayout,
    pub has_back: bool,
}

/// The media that shapes have named.
#[derive(Default)]
pub struct Boundaries<'a> {
    pub interiors: HashSet<ObjectId>,
    pub exteriors: Vec<Plugin<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Sphere,
    Cube,
    Disk,
    Cylinder,
}

/// A mesh that all shapes of its kind are instances of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Primitive {
    pub form: Form,
    pub is_flipped: bool,
}
