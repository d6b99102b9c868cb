//! From the stage's prims to the scene's nodes.

use super::bindings::{Appearance, Bindings};
use super::geometry::{Form, Geometry};
use super::gprims::read_gprim;
use super::instancer::read_instances;
use super::meshes::read_mesh;
use super::shaders::PreviewSurface;
use super::transforms::local_transform;
use super::values::{Reader, damaged, name_of, type_name};
use crate::scene::{MaterialId, MeshId, Node, NodeId, Scene, Shape};
use crate::{Error, Result, limits};
use openusd::sdf::{self, Specifier};
use openusd::usd::Prim;
use std::collections::HashMap;

/// What a stage shows.
pub struct Contents {
    /// It has no meshes yet: those of its nodes are places in `geometry`.
    pub scene: Scene,
    pub geometry: Vec<Geometry>,
    /// What some of the scene's materials are still to be made from.
    pub surfaces: Vec<(MaterialId, PreviewSurface)>,
}

pub struct PrimWalker<'a> {
    reader: &'a Reader,
    scene: Scene,
    geometry: Vec<Geometry>,
    bindings: Bindings<'a>,
    /// The children of instances, by their prototype and what they inherit.
    instances: HashMap<(sdf::Path, Appearance), Vec<NodeId>>,
    /// The prototypes of point instancers.
    prototypes: HashMap<sdf::Path, Option<NodeId>>,
    shapes: HashMap<(String, Option<MaterialId>), MeshId>,
    prims: u64,
    copies: u64,
    triangles: u64,
}

impl<'a> PrimWalker<'a> {
    pub fn read_stage(reader: &'a Reader) -> Result<Contents> {
        let mut walker = Self {
            reader,
            scene: Scene::default(),
            geometry: Vec::new(),
            bindings: Bindings::new(reader),
            instances: HashMap::new(),
            prototypes: HashMap::new(),
            shapes: HashMap::new(),
            prims: 0,
            copies: 0,
            triangles: 0,
        };
        let roots = walker.children(&reader.prim(&sdf::Path::abs_root())?, Appearance::default(), 0)?;
        let Self { mut scene, geometry, bindings, .. } = walker;
        scene[Scene::ROOT].children.extend(roots);
        scene.materials = bindings.materials;
        Ok(Contents { scene, geometry, surfaces: bindings.surfaces })
    }

    fn children(&mut self, prim: &Prim, appearance: Appearance, depth: u64) -> Result<Vec<NodeId>> {
        let mut nodes = Vec::new();
        for child in prim.children().map_err(damaged)? {
            self.prims += 1;
            limits::USD_PRIMS.check(self.prims)?;
            // Classes and overs are there only to be referred to.
            if child.specifier().map_err(damaged)? == Some(Specifier::Def) {
                nodes.extend(self.node(&child, appearance, depth + 1)?);
            }
        }
        Ok(nodes)
    }

    /// The node for a prim's parent to hold, if there is anything to draw.
    fn node(&mut self, prim: &Prim, inherited: Appearance, depth: u64) -> Result<Option<NodeId>> {
        limits::GRAPH_DEPTH.check(depth)?;
        let type_name = type_name(prim)?;
        if matches!(type_name.as_str(), "Material" | "Shader" | "NodeGraph" | "GeomSubset") || !self.is_drawn(prim)? {
            return Ok(None);
        }
        let appearance = self.bindings.appearance(prim, inherited)?;
        let mut node = Node { name: name_of(prim), ..Node::default() };
        node.children = match type_name.as_str() {
            "PointInstancer" => self.point_instances(prim, depth)?,
            _ => self.shared_children(prim, appearance, depth)?,
        };
        self.add_geometry(&mut node, prim, &type_name, appearance)?;
        if node.mesh.is_none() && node.children.is_empty() {
            return Ok(None);
        }
        let local = local_transform(self.reader, prim)?;
        node.transform = local.matrix;
        if local.resets_stack {
            self.scene.place(node);
            return Ok(None);
        }
        Ok(Some(self.scene.add_node(node)))
    }

    fn is_drawn(&self, prim: &Prim) -> Result<bool> {
        Ok(prim.is_active().map_err(damaged)?
            && self.reader.word(prim, "visibility")? != "invisible"
            && !matches!(self.reader.word(prim, "purpose")?.as_str(), "guide" | "proxy"))
    }

    fn shared_children(&mut self, prim: &Prim, appearance: Appearance, depth: u64) -> Result<Vec<NodeId>> {
        let Some(prototype) = prim.prototype().map_err(damaged)? else { return self.children(prim, appearance, depth) };
        let key = (prototype, appearance);
        if !self.instances.contains_key(&key) {
            let mut children = self.children(prim, appearance, depth)?;
            // One node for all, so that each further instance costs the same however many children there are.
            if children.len() > 1 {
                children = vec![self.scene.add_node(Node { children, ..Node::default() })];
            }
            self.instances.insert(key.clone(), children);
        }
        Ok(self.instances[&key].clone())
    }

    fn point_instances(&mut self, prim: &Prim, depth: u64) -> Result<Vec<NodeId>> {
        let mut nodes = Vec::new();
        for (path, copies) in read_instances(self.reader, prim)? {
            self.copies += copies.len() as u64;
            limits::COPIES.check(self.copies)?;
            if !self.prototypes.contains_key(&path) {
                let prototype = self.reader.prim(&path)?;
                let inherited = self.bindings.inherited_by(&prototype)?;
                let node = self.node(&prototype, inherited, depth + 1)?;
                self.prototypes.insert(path.clone(), node);
            }
            if let Some(prototype) = self.prototypes[&path] {
                let node = Node { copies: Some(copies), children: vec![prototype], ..Node::default() };
                nodes.push(self.scene.add_node(node));
            }
        }
        Ok(nodes)
    }

    fn add_geometry(&mut self, node: &mut Node, prim: &Prim, type_name: &str, appearance: Appearance) -> Result<()> {
        match type_name {
            "Mesh" => {
                let geometry = read_mesh(self.reader, prim, appearance, &mut self.bindings)?;
                node.mesh = geometry.map(|geometry| self.store(geometry)).transpose()?;
            }
            "Points" | "BasisCurves" | "HermiteCurves" | "NurbsCurves" | "NurbsPatch" | "TetMesh" | "Volume" => {
                self.reader.warn(Error::unsupported(format!("prims of type {type_name} are left out")));
            }
            _ => {
                if let Some((shape, transform)) = read_gprim(self.reader, prim, type_name)? {
                    let mesh = Some(self.shared_shape(shape, type_name, appearance)?);
                    node.children.push(self.scene.add_node(Node { transform, mesh, ..Node::default() }));
                }
            }
        }
        Ok(())
    }

    fn shared_shape(&mut self, shape: Shape, type_name: &str, appearance: Appearance) -> Result<MeshId> {
        let material = self.bindings.shape_material(appearance);
        let key = (format!("{shape:?}"), material);
        if !self.shapes.contains_key(&key) {
            let id = self.store(Geometry {
                name: type_name.to_owned(),
                form: Form::Shape(shape),
                materials: vec![material],
            })?;
            self.shapes.insert(key.clone(), id);
        }
        Ok(self.shapes[&key])
    }

    fn store(&mut self, geometry: Geometry) -> Result<MeshId> {
        self.triangles += geometry.most_triangles();
        limits::TRIANGLES.check(self.triangles)?;
        self.geometry.push(geometry);
        Ok(MeshId(self.geometry.len() as u32 - 1))
    }
}
