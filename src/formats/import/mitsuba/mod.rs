//! Scenes of Mitsuba 3 and 2, and of 0.4 to 0.6, which the code calls legacy.
//!
//! The [`reader`] makes a [`document`] of the files, and an [`Importer`] then maps each [`plugin`] that the scene uses
//! onto our tables. Defaults and conventions are those of the version that a file names, but spectra are always read as
//! Mitsuba 3's RGB variants read them.

// From text to a document.
mod colors;
mod document;
mod element;
mod parameters;
mod plugin;
mod reader;
mod search_path;
mod transforms;
mod xml;

// From plugins to tables.
mod bsdfs;
mod curves;
mod emitters;
mod inputs;
mod materials;
mod media;
mod mesh_files;
mod primitives;
mod sensor;
mod settings;
mod shapes;
mod sunsky;
#[cfg(test)]
mod tests;
mod textures;
mod volumes;

use super::builder::{Name, SceneBuilder};
use super::group::Group;
use crate::Result;
use document::{Class, ObjectId};
use foldhash::HashMap;
use plugin::Plugin;
use std::fmt::Display;

/// `parameters` are the values of the scene's `$names`. One that it never uses is an error.
pub fn read(builder: &mut SceneBuilder, parameters: &[(&str, &str)]) -> Result<Group> {
    let document = reader::read(&mut builder.sources, parameters)?;
    let scene = Plugin::scene(&document);
    let integrator = settings::Integrator::of(scene, &mut builder.sources)?;
    let world = Importer { builder, integrator, made: Made::default() }.scene(scene)?;
    plugin::warn_of_unused(&document, &mut builder.sources);
    Ok(world)
}

struct Importer<'a, 'b> {
    builder: &'a mut SceneBuilder<'b>,
    integrator: settings::Integrator,
    made: Made<'a>,
}

/// What plugins have become, so that a shared one is mapped once.
#[derive(Default)]
struct Made<'a> {
    textures: HashMap<textures::TextureKey, inputs::Input>,
    surfaces: HashMap<bsdfs::SurfaceKey, bsdfs::Surface>,
    materials: HashMap<materials::MaterialKey, Name>,
    media: HashMap<ObjectId, media::Medium>,
    boundaries: media::Boundaries<'a>,
    primitives: HashMap<primitives::Primitive, Name>,
    /// For each mesh in a file.
    has_normals: HashMap<String, Vec<bool>>,
    groups: HashMap<ObjectId, Name>,
}

impl<'a> Importer<'a, '_> {
    fn scene(&mut self, scene: Plugin<'a>) -> Result<Group> {
        let mut world = Group::default();
        for shape in scene.children(Class::Shape) {
            self.add_shape(shape, &mut world)?;
        }
        let shows_environment = self.add_emitters(scene, &mut world)?;
        let sensor = scene.child(Class::Sensor);
        let film = self.set_render(scene, sensor, shows_environment)?;
        if let Some(sensor) = sensor {
            self.set_camera(sensor, &film)?;
        }
        self.set_fog(sensor)?;
        Ok(world)
    }

    fn warn(&mut self, plugin: Plugin, message: impl Display) {
        self.builder.sources.warn(plugin.source(), message);
    }

    /// Names a plugin that we have no match for. That covers whichever of its properties go unused.
    fn replace(&mut self, plugin: Plugin, outcome: &str) {
        self.warn(plugin, format!("{plugin} is not supported: {outcome}"));
        plugin.ignore_rest();
    }
}
