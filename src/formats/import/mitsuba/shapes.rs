//! Shapes, their groups and their instances.

use super::document::{Class, KeyFrame};
use super::importer::Importer;
use super::plugin::Plugin;
use crate::Result;
use crate::formats::import::builder::Name;
use crate::formats::import::group::{Group, Shown};
use crate::formats::import::value::{Value, table};
use glam::DAffine3;

impl<'a> Importer<'a, '_> {
    pub fn add_shape(&mut self, shape: Plugin<'a>, group: &mut Group) -> Result<()> {
        match shape.kind() {
            // It is drawn only through its instances.
            "shapegroup" => return Ok(()),
            "merge" => {
                group.add_instance(Shown::Node(self.node_of_shapes_in(shape)?), DAffine3::IDENTITY, shape.source());
                return Ok(());
            }
            _ => {}
        }
        let visibility = shape.choice("visibility", &["all", "primary", "secondary", "hidden"])?;
        if visibility == "hidden" {
            shape.ignore_rest();
            return Ok(());
        }
        if visibility == "primary" {
            self.warn(shape, "a shape cannot be seen by the camera alone: all rays meet it");
        }
        let is_hidden_lamp = self.integrator.hides_emitters && shape.child(Class::Emitter).is_some();
        let is_hidden_from_camera = visibility == "secondary" || is_hidden_lamp;
        if !is_hidden_from_camera && shape.key_frames().is_empty() {
            return self.add_geometry(shape, group);
        }
        let mut own = Group::default();
        self.add_geometry(shape, &mut own)?;
        self.add_node(shape, own, is_hidden_from_camera, group);
        Ok(())
    }

    /// Adds what a plugin has become as a node of its own, which follows any key frames.
    pub fn add_node(&mut self, plugin: Plugin, contents: Group, is_hidden_from_camera: bool, group: &mut Group) {
        let mut node = Shown::Node(contents.into_node(plugin.hint(), plugin.source(), self.builder)).to_node();
        if is_hidden_from_camera {
            node.set("hidden_from_camera", true);
        }
        let key = |frame: &KeyFrame| table! { "time" => frame.time, "matrix" => frame.to_world }.into();
        if let frames @ [_, ..] = plugin.key_frames() {
            node.set("keys", frames.iter().map(key).collect::<Vec<Value>>());
        }
        group.add_child(node, plugin.source());
    }

    fn add_geometry(&mut self, shape: Plugin<'a>, group: &mut Group) -> Result<()> {
        let node = match shape.kind() {
            "obj" | "ply" | "serialized" => return self.add_mesh_file(shape, group),
            "rectangle" => return self.add_rectangle(shape, group),
            "sphere" | "cube" | "disk" | "cylinder" => return self.add_primitive(shape, group),
            "heightfield" => return self.add_height_field(shape, group),
            "linearcurve" | "bsplinecurve" => return self.add_curves(shape, group),
            "hair" => return self.add_hair(shape, group),
            "instance" => {
                self.node_of_shapes_in(shape.child(Class::Shape).ok_or_else(|| shape.lacks("a shape group"))?)?
            }
            _ if shape.child(Class::Shape).is_some() => {
                self.replace(shape, "the shapes in it take its place");
                self.node_of_shapes_in(shape)?
            }
            _ => {
                self.replace(shape, "it is left out");
                return Ok(());
            }
        };
        group.add_instance(Shown::Node(node), shape.transform("to_world")?, shape.source());
        Ok(())
    }

    fn node_of_shapes_in(&mut self, parent: Plugin<'a>) -> Result<Name> {
        if let Some(name) = self.made.groups.get(&parent.id) {
            return Ok(name.clone());
        }
        if parent.child(Class::Shape).is_none() && !matches!(parent.kind(), "shapegroup" | "merge") {
            return Err(parent.lacks("a `shapegroup` around it to have instances"));
        }
        let mut group = Group::default();
        for shape in parent.children(Class::Shape) {
            self.add_shape(shape, &mut group)?;
        }
        let name = group.into_node(parent.hint(), parent.source(), self.builder);
        self.made.groups.insert(parent.id, name.clone());
        Ok(name)
    }
}
