//! From node tables to a scene graph: names are resolved and the graph is checked before any model is read.

use super::context::ParseContext;
use super::copies::ScatterTable;
use super::diagnostic::{Diagnostic, Location};
use super::document::Document;
use super::form::Located;
use super::lights::{LightTable, build_lights};
use super::meshes::Up;
use super::models::ModelRequests;
use super::nesting::{BadEdge, find_bad_edges};
use super::nodes::{Child, NodeTable};
use super::texture_loader::TextureLoader;
use crate::formats::{Files, npy};
use crate::limits;
use crate::scene::{Light, Node, NodeId, Repeat, Scatter, Scene};
use foldhash::HashMap;
use glam::DAffine3;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A scene's nodes, still without their meshes, lights and copies.
pub struct Graph {
    scene: Scene,
    world: Location,
    node_ids: HashMap<String, NodeId>,
    /// Where each parent names each of its named children.
    mentions: HashMap<(NodeId, NodeId), Location>,
    models: ModelRequests,
    model_of_node: Vec<(NodeId, usize)>,
    repeats: Vec<(NodeId, Located<Repeat>)>,
    scatters: Vec<PlannedScatter>,
    /// Each file of matrices, with the nodes that it copies.
    copy_files: BTreeMap<PathBuf, Vec<Located<NodeId>>>,
    copies: u64,
    world_lights: Vec<LightTable>,
    lights_of_node: Vec<(NodeId, Vec<LightTable>)>,
}

struct PlannedScatter {
    node: NodeId,
    scatter: Scatter,
    surface: NodeId,
    /// Where the surface is named.
    location: Location,
}

impl Graph {
    /// Takes the nodes, meshes and lights out of a document.
    pub fn resolve(document: &mut Document, up: Up, context: &mut ParseContext) -> Self {
        let named = document.nodes.take().unwrap_or_default();
        let world = document.world.take().unwrap_or_default();
        let mut graph = Self {
            scene: Scene::default(),
            world: world.location,
            node_ids: HashMap::default(),
            mentions: HashMap::default(),
            models: ModelRequests::new(document.meshes.take().unwrap_or_default(), up),
            model_of_node: Vec::new(),
            repeats: Vec::new(),
            scatters: Vec::new(),
            copy_files: BTreeMap::new(),
            copies: 0,
            world_lights: document.lights.take().unwrap_or_default(),
            lights_of_node: Vec::new(),
        };
        // Every name has its node before any is filled, since a node may name a later one.
        graph.scene[Scene::ROOT].name = "world".to_owned();
        for (name, _) in &named {
            let id = graph.scene.add_node(Node { name: name.clone(), ..Node::default() });
            graph.node_ids.insert(name.clone(), id);
        }
        graph.fill(Scene::ROOT, world.value, context);
        for (name, table) in named {
            graph.fill(graph.node_ids[&name], table, context);
        }
        graph.check_nesting(context);
        graph
    }

    pub fn world(&self) -> Location {
        self.world
    }

    /// Makes a model file the root's mesh, and gives its index among the models.
    pub fn place_model(&mut self, path: &Path, variant: Option<String>) -> Option<usize> {
        let model = self.models.request_bare(path, variant)?;
        self.model_of_node.push((Scene::ROOT, model));
        Some(model)
    }

    fn fill(&mut self, id: NodeId, table: NodeTable, context: &mut ParseContext) {
        let node = &mut self.scene[id];
        node.transform = table.transform();
        node.keys = table.key_frames();
        node.material = table.material;
        node.hidden = table.visible == Some(false);
        node.hidden_from_camera = table.hidden_from_camera == Some(true);
        if let Some(lights) = table.lights {
            self.lights_of_node.push((id, lights));
        }
        if let Some(name) = &table.mesh {
            self.set_mesh(id, name, context);
        }
        if let Some(Located { value, location }) = &table.repeat
            && let Some(repeat) = value.build()
        {
            self.count_copies(repeat.count(), *location, context);
            self.repeats.push((id, Located { value: repeat, location: *location }));
        }
        if let Some(Located { value, location }) = &table.scatter {
            self.plan_scatter(id, value, *location, context);
        }
        if let Some(Located { value: path, location }) = table.copies {
            self.copy_files.entry(path).or_default().push(Located { value: id, location });
        }
        for child in table.children.unwrap_or_default() {
            self.add_child(id, child, context);
        }
    }

    fn add_child(&mut self, parent: NodeId, child: Child, context: &mut ParseContext) {
        let child = match child {
            Child::Named(name) => {
                let Some(&child) = self.node_ids.get(&name.value) else {
                    let known = self.node_ids.keys().map(String::as_str);
                    return context.unknown(name.location, "node", &name.value, known);
                };
                self.mentions.entry((parent, child)).or_insert(name.location);
                child
            }
            Child::Inline(table) => {
                let child = self.scene.add_node(Node::default());
                self.fill(child, *table, context);
                child
            }
        };
        self.scene[parent].children.push(child);
    }

    fn set_mesh(&mut self, id: NodeId, name: &Located<String>, context: &mut ParseContext) {
        if let Some(model) = self.models.request(name, context) {
            self.model_of_node.push((id, model));
        }
    }

    fn plan_scatter(&mut self, node: NodeId, table: &ScatterTable, location: Location, context: &mut ParseContext) {
        let Some(over) = &table.over else { return };
        let surface = self.surface_node(over, context);
        let scatter = table.build();
        self.count_copies(scatter.count, location, context);
        self.scatters.push(PlannedScatter { node, scatter, surface, location: over.location });
    }

    /// The node of this name, or else a new one with the mesh of this name.
    fn surface_node(&mut self, name: &Located<String>, context: &mut ParseContext) -> NodeId {
        if let Some(&named) = self.node_ids.get(&name.value) {
            return named;
        }
        let surface = self.scene.add_node(Node::default());
        if self.models.knows(&name.value) {
            self.set_mesh(surface, name, context);
        } else {
            let known = self.node_ids.keys().map(String::as_str).chain(self.models.names());
            context.unknown(name.location, "node or mesh", &name.value, known);
        }
        surface
    }

    /// Reports only the table that takes the total over the limit.
    fn count_copies(&mut self, count: u64, location: Location, context: &mut ParseContext) {
        let was_within = limits::COPIES.check(self.copies).is_ok();
        self.copies = self.copies.saturating_add(count);
        if was_within && let Err(error) = limits::COPIES.check(self.copies) {
            context.report_error(location, error);
        }
    }

    fn check_nesting(&self, context: &mut ParseContext) {
        for BadEdge { parent, child, error } in find_bad_edges(&self.scene) {
            let location = self.mentions.get(&(parent, child)).unwrap_or(&self.world);
            context.report_error(*location, error);
        }
    }

    /// Gives their copies to the nodes that have them in files.
    pub fn load_copies(&mut self, files: &Files, context: &mut ParseContext) {
        for (path, nodes) in std::mem::take(&mut self.copy_files) {
            let read = files.read(&path).and_then(|bytes| npy::parse_matrices(&bytes));
            let read = read.map_err(|error| nodes[0].location.blame(error.in_file(&path)));
            let Some(matrices) = context.accept(read) else { continue };
            for Located { value: id, location } in nodes {
                self.count_copies(matrices.len() as u64, location, context);
                if !context.has_errors() {
                    self.scene[id].copies = Some(matrices.clone());
                }
            }
        }
    }

    pub fn load_models(&self, textures: &TextureLoader, files: &Files) -> Vec<Result<Scene, Diagnostic>> {
        self.models.load(textures, files)
    }

    /// Gives its nodes to a scene that has the materials, profiles and shutter. It hangs the models and lights on them,
    /// poses them, and makes the copies.
    pub fn into_scene(self, base: Scene, models: Vec<Scene>, sun: Option<Light>) -> Result<Scene, Diagnostic> {
        let mut scene = Scene { nodes: self.scene.nodes, ..base };
        for (id, tables) in &self.lights_of_node {
            scene[*id].lights = build_lights(tables, &scene.profiles);
        }
        let mut world_lights = build_lights(&self.world_lights, &scene.profiles);
        world_lights.extend(sun);
        let roots: Vec<NodeId> = models.into_iter().map(|model| scene.absorb(model)).collect();
        for (id, model) in self.model_of_node {
            attach_model(&mut scene, id, roots[model]);
        }
        for (id, Located { value: repeat, location }) in self.repeats {
            scene[id].copies = Some(repeat.try_copies().map_err(|error| location.blame(error))?);
        }
        scene.pose(scene.shutter.time);
        scatter_copies(&mut scene, &self.scatters)?;
        // The `[[lights]]` are in the world's space, whatever `[world]` does to its own contents.
        if !world_lights.is_empty() && acts_on_contents(&scene[Scene::ROOT]) {
            scene.lower_root();
        }
        scene[Scene::ROOT].lights.extend(world_lights);
        Ok(scene)
    }
}

fn attach_model(scene: &mut Scene, id: NodeId, model_root: NodeId) {
    let root = &scene[model_root];
    let is_mesh_alone = root.children.is_empty() && root.lights.is_empty() && root.material.is_none();
    if is_mesh_alone && !acts_on_contents(root) {
        scene[id].mesh = root.mesh;
    } else {
        scene[id].children.insert(0, model_root);
    }
}

fn scatter_copies(scene: &mut Scene, plans: &[PlannedScatter]) -> Result<(), Diagnostic> {
    // Scattered copies are no part of any surface, so the order in which they were written does not matter.
    for plan in plans {
        scene[plan.node].copies = Some(Vec::new());
    }
    let mut scattered = Vec::new();
    for plan in plans {
        let copies = plan.scatter.copies(scene, plan.surface);
        scattered.push(copies.map_err(|error| plan.location.blame(error))?);
    }
    for (plan, copies) in plans.iter().zip(scattered) {
        scene[plan.node].copies = Some(copies);
    }
    Ok(())
}

fn acts_on_contents(node: &Node) -> bool {
    let moves = node.transform != DAffine3::IDENTITY || !node.keys.is_empty();
    moves || node.copies.is_some() || node.hidden || node.hidden_from_camera
}
