//! One `.model` file of a package: its unit, its objects and its build.

use super::attributes::{bad_value, local_name, number, read_children, transform};
use super::mesh::read_mesh;
use super::package::Package;
use super::properties::Properties;
use crate::formats::model::errors::quoted;
use crate::formats::xml_reader::{Elements, Node};
use crate::scene::{Scene, SceneMesh};
use crate::{Error, Result};
use foldhash::HashMap;
use glam::DAffine3;
use std::path::Path;

pub struct Part {
    pub meters_per_unit: f64,
    pub objects: HashMap<u32, Object>,
    pub build: Vec<Placement>,
}

#[derive(Default)]
pub struct Object {
    /// It has the object's name, even if it has no triangles.
    pub mesh: SceneMesh,
    pub non_finite_faces: usize,
    pub components: Vec<Placement>,
}

/// An item of the build, or a component of an object.
pub struct Placement {
    pub object: u32,
    /// The part that has the object, if that is another.
    pub part: Option<String>,
    pub transform: DAffine3,
    pub line: usize,
}

impl Part {
    /// Its materials are added to the scene.
    pub fn read(path: &Path, package: &Package, scene: &mut Scene) -> Result<Self> {
        package.read_xml(path, |elements, model| {
            if local_name(model.tag) != "model" {
                return Err(Error::malformed("a 3MF model starts with `<model>`"));
            }
            let meters_per_unit = meters_per_unit(model.attribute("unit").unwrap_or("millimeter"))?;
            let mut part = Self { meters_per_unit, objects: HashMap::default(), build: Vec::new() };
            let mut properties = Properties::new(path, package, scene);
            while let Some(child) = elements.next_child(model)? {
                match local_name(child.tag) {
                    "resources" => part.read_resources(elements, &child, &mut properties)?,
                    "build" => part.build = read_placements(elements, &child, "item")?,
                    _ => {}
                }
            }
            Ok(part)
        })
    }

    fn read_resources(&mut self, elements: &mut Elements, resources: &Node, properties: &mut Properties) -> Result<()> {
        while let Some(resource) = elements.next_child(resources)? {
            if local_name(resource.tag) == "object" {
                let id = number(&resource, "id")?;
                let mut object = read_object(elements, &resource, properties)?;
                object.mesh.name = resource.attribute("name").map_or_else(|| format!("object {id}"), str::to_owned);
                self.objects.insert(id, object);
            } else {
                properties.read_resource(elements, &resource)?;
            }
        }
        Ok(())
    }
}

fn meters_per_unit(unit: &str) -> Result<f64> {
    Ok(match unit {
        "micron" => 1e-6,
        "millimeter" => 1e-3,
        "centimeter" => 1e-2,
        "inch" => 0.0254,
        "foot" => 0.3048,
        "meter" => 1.0,
        _ => return Err(bad_value("unit", unit)),
    })
}

fn read_object(elements: &mut Elements, node: &Node, properties: &mut Properties) -> Result<Object> {
    let mut object = Object::default();
    // Such an object is no part of what is printed.
    if node.attribute("type") == Some("other") {
        return Ok(object);
    }
    while let Some(child) = elements.next_child(node)? {
        match local_name(child.tag) {
            "mesh" => (object.mesh, object.non_finite_faces) = read_mesh(elements, &child, node, properties)?,
            "components" => object.components = read_placements(elements, &child, "component")?,
            shape @ ("booleanshape" | "displacementmesh" | "levelset") => {
                properties.warn(Error::unsupported(format!("an object's {} is left out", quoted(shape.as_bytes()))));
            }
            _ => {}
        }
    }
    Ok(object)
}

fn read_placements(elements: &mut Elements, list: &Node, tag: &str) -> Result<Vec<Placement>> {
    let line = elements.line;
    read_children(elements, list, tag, |node| {
        let part = node.attributes.iter().find(|(name, _)| local_name(name) == "path");
        let part = part.map(|(_, path)| path.to_string());
        Ok(Placement { object: number(node, "objectid")?, part, transform: transform(node)?, line })
    })
}
