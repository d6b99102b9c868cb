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
mod importer;
mod inputs;
mod integrator;
mod materials;
mod media;
mod mesh_files;
mod primitives;
mod records;
mod sensor;
mod settings;
mod shapes;
mod sunsky;
#[cfg(test)]
mod tests;
mod textures;
mod volumes;

use super::builder::SceneBuilder;
use super::group::Group;
use crate::Result;
use document::Class;
use importer::{Importer, Made};
use integrator::Integrator;
use plugin::Plugin;

/// `parameters` are the values of the scene's `$names`. One that it never uses is an error.
pub fn read(builder: &mut SceneBuilder, parameters: &[(&str, &str)]) -> Result<Group> {
    let document = reader::read(&mut builder.sources, parameters)?;
    let scene = Plugin::scene(&document);
    let integrator = Integrator::of(scene, &mut builder.sources)?;
    let world = Importer { builder, integrator, made: Made::default() }.scene(scene)?;
    if scene.is_legacy() && !document.objects.iter().any(|object| object.class == Class::Emitter) {
        builder
            .sources
            .warn(scene.source(), "the sun and sky that Mitsuba 0.6 gives a scene with no emitter are left out");
    }
    plugin::warn_of_unused(&document, &mut builder.sources);
    Ok(world)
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
}
