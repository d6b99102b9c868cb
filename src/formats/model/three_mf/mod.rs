//! 3MF: a zip of XML parts, whose objects a build places. An object is stored once, however often it is placed.

mod attributes;
mod mesh;
mod package;
mod part;
mod properties;

use super::triangulator::check_faces_left;
use crate::formats::Files;
use crate::formats::archive::Archive;
use crate::scene::{Node, NodeId, Scene, Survey};
use crate::{Error, Result, limits};
use foldhash::HashMap;
use glam::{DAffine3, DMat3, DVec3};
use package::Package;
use part::{Part, Placement};
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

pub fn load(path: &Path, files: &Files) -> Result<Scene> {
    files.within(Archive::open(path, files.open(path)?)?, |files| {
        let content_types = path.join("[Content_Types].xml");
        let package = Package::new(&content_types, files);
        let mut builder = GraphBuilder::new(&package);
        builder.add_build(package.root_part()?)?;
        // Finds cycles, and nesting past the limits.
        Survey::new(&builder.scene)?;
        check_faces_left(builder.triangles, builder.non_finite_faces, path, files)?;
        Ok(builder.scene)
    })
}

/// Reads the parts that the build leads to, and makes a node of each object that it uses.
struct GraphBuilder<'a> {
    package: &'a Package<'a>,
    scene: Scene,
    parts: HashMap<PathBuf, Part>,
    /// By part and id.
    object_nodes: HashMap<(PathBuf, u32), NodeId>,
    /// Placements that are yet to be made, each with its parent and the part that has it.
    pending: VecDeque<(Placement, NodeId, PathBuf)>,
    triangles: usize,
    non_finite_faces: usize,
}

impl<'a> GraphBuilder<'a> {
    fn new(package: &'a Package<'a>) -> Self {
        Self {
            package,
            scene: Scene::default(),
            parts: HashMap::default(),
            object_nodes: HashMap::default(),
            pending: VecDeque::new(),
            triangles: 0,
            non_finite_faces: 0,
        }
    }

    fn add_build(&mut self, root: PathBuf) -> Result<()> {
        let part = self.part(&root)?;
        let z_up_to_y_up = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);
        let to_meters = DAffine3::from_mat3(z_up_to_y_up * part.meters_per_unit);
        let items = std::mem::take(&mut part.build);
        if items.is_empty() {
            return Err(Error::malformed("its `build` has no items, so there is nothing to show").in_file(root));
        }
        self.scene[Scene::ROOT].transform = to_meters;
        self.pending.extend(items.into_iter().map(|item| (item, Scene::ROOT, root.clone())));
        while let Some((placement, parent, part)) = self.pending.pop_front() {
            let locate = |error: Error| match error.path() {
                Some(_) => error,
                None => error.in_file(&part).at_line(placement.line),
            };
            let children = vec![self.object_node(&placement, &part).map_err(locate)?];
            let node = self.scene.add_node(Node { transform: placement.transform, children, ..Node::default() });
            self.scene[parent].children.push(node);
        }
        Ok(())
    }

    fn part(&mut self, path: &Path) -> Result<&mut Part> {
        Ok(match self.parts.entry(path.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Part::read(path, self.package, &mut self.scene)?),
        })
    }

    fn object_node(&mut self, placement: &Placement, named_by: &Path) -> Result<NodeId> {
        let path = match &placement.part {
            Some(name) => self.package.find(name)?,
            None => named_by.to_owned(),
        };
        let key = (path.clone(), placement.object);
        if let Some(&node) = self.object_nodes.get(&key) {
            return Ok(node);
        }
        let Some(object) = self.part(&path)?.objects.remove(&placement.object) else {
            return Err(Error::malformed(format!("object {} is used, but does not exist", placement.object)));
        };
        self.triangles += object.mesh.mesh.triangles.len();
        self.non_finite_faces += object.non_finite_faces;
        limits::TRIANGLES.check(self.triangles as u64)?;
        let name = object.mesh.name.clone();
        let mesh = (!object.mesh.mesh.triangles.is_empty()).then(|| self.scene.add_mesh(object.mesh));
        let node = self.scene.add_node(Node { name, mesh, ..Node::default() });
        self.object_nodes.insert(key, node);
        self.pending.extend(object.components.into_iter().map(|component| (component, node, path.clone())));
        Ok(node)
    }
}
