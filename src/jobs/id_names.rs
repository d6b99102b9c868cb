//! What the ids in a picture's layers stand for.

use crate::limits;
use crate::render::layer_id;
use crate::scene::{Drawn, Scene, Survey};
use serde::Serialize;

/// The names for the layers `object.id` and `material.id`, in the order of their ids. A name may be empty, or repeated.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct IdNames {
    /// How many instances of meshes the scene has.
    pub object_count: u64,
    /// Each of them, up to [`limits::NAMED_OBJECTS`].
    pub objects: Vec<ObjectName>,
    /// The materials in use, and the one of faces that have none.
    pub materials: Vec<MaterialName>,
}

/// One instance of a mesh.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ObjectName {
    /// Its `object.id`.
    pub id: u32,
    /// The names of the nodes from the root down to it, of those that have one, joined by `/`.
    pub node: String,
    /// The name of its mesh.
    pub mesh: String,
}

/// One material.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MaterialName {
    /// Its `material.id`.
    pub id: u32,
    /// Its name.
    pub name: String,
}

impl IdNames {
    /// For the pictures of a scene, whatever the camera.
    pub fn of(survey: &Survey) -> Self {
        let scene = survey.scene();
        let object_count = survey.paths(Scene::ROOT);
        let named = object_count.min(limits::NAMED_OBJECTS.most);
        let objects = (0..named).map(|path| ObjectName::of(survey, path)).collect();

        let entry = |index: usize, name: &str| MaterialName { id: layer_id(index as u64), name: name.to_owned() };
        let mut materials: Vec<_> =
            Drawn::of(survey).materials.iter().map(|&id| entry(id.index(), &scene[id].name)).collect();
        materials.push(entry(scene.materials.len(), "(default)"));
        Self { object_count, objects, materials }
    }
}

impl ObjectName {
    fn of(survey: &Survey, path: u64) -> Self {
        let scene = survey.scene();
        let mut names = Vec::new();
        let instance = survey.follow(path, |node, _| names.push(scene[node].name.as_str()));
        names.retain(|name| !name.is_empty());
        Self { id: layer_id(path), node: names.join("/"), mesh: scene[instance.mesh].name.clone() }
    }
}
