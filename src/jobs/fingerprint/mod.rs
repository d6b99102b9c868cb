//! Hashes of all that gives a sample its value.
//!
//! They are taken from the scene in memory, not from its files. So they are the same on every machine, wherever
//! the files lie and whatever has happened to them since, and comments, names and the sample count do not count.

mod fields;
mod input;
mod materials;
mod textures;

use crate::math::parallel;
use crate::picture::Bitmap;
use crate::scene::{Camera, Material, Scene, Settings, Sky, Texture, VoxelGrid};
use glam::DVec3;
use input::{Encode, HashInput, Numbers};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A hash for each aspect of a scene, so that a refusal can say what differs. An aspect without bytes is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Fingerprint(pub BTreeMap<String, u64>);

impl Fingerprint {
    /// The aspects that can change without a new build. `axis` is a turntable's, if that is not the camera's `up`.
    pub fn of_view(camera: Option<Camera>, settings: &Settings, axis: Option<DVec3>) -> Self {
        let Settings {
            size,
            bounces,
            glass_bounces,
            filter,
            integrator,
            seed,
            clamp,
            background,
            fade_shadows,
            flat_shadows,
            samples: _,
            tone: _,
            accel: _,
        } = settings;
        let mut fingerprint = Self::default();
        fingerprint.add("size", size);
        fingerprint.add("bounces", &glam::UVec2::new(*bounces, *glass_bounces));
        fingerprint.add("filter", filter);
        fingerprint.add("integrator", &(*integrator == crate::scene::Integrator::Path).then_some(true));
        fingerprint.add("seed", seed);
        fingerprint.add("clamp", clamp);
        fingerprint.add("background", background);
        fingerprint.add("fade_shadows", &fade_shadows.then_some(true));
        fingerprint.add("flat_shadows", &flat_shadows.then_some(true));
        fingerprint.add("camera", &camera);
        fingerprint.add("turntable axis", &axis);
        fingerprint
    }

    /// These aspects, and the cameras of a data set if there are any.
    pub fn with_views(mut self, cameras: Option<&Arc<Vec<Camera>>>) -> Self {
        self.add("views", &cameras.cloned());
        self
    }

    /// The aspects that are built, and that take time to hash.
    pub fn of_contents(scene: &Scene) -> Self {
        let Scene {
            settings: _,
            camera: _,
            environment,
            nodes,
            meshes,
            materials,
            profiles,
            fog,
            shutter,
            camera_keys,
        } = scene;
        let mut fingerprint = Self::default();
        fingerprint.add("environment", environment);
        fingerprint.add_list("nodes and lights", &hashes(nodes.len(), 256, &|index| &nodes[index]));
        fingerprint.add_list("meshes", &hashes(meshes.len(), 1, &|index| &meshes[index]));
        fingerprint.add_list("materials", &hashes(materials.len(), 256, &|index| &materials[index]));
        fingerprint.add_list("images", &shared_hashes(&images(scene)));
        fingerprint.add_list("grids", &shared_hashes(&grids(scene)));
        fingerprint.add("light profiles", profiles);
        fingerprint.add("fog", fog);
        fingerprint.add("shutter", shutter);
        fingerprint.add("camera keys", camera_keys);
        fingerprint
    }

    /// The aspects of both.
    pub fn with(mut self, other: &Self) -> Self {
        for (aspect, hash) in &other.0 {
            self.0.insert(aspect.clone(), *hash);
        }
        self
    }

    /// The aspects in which another differs, as a list for people.
    pub fn differences(&self, other: &Self) -> Option<String> {
        let mut changed = BTreeSet::new();
        for aspect in self.0.keys().chain(other.0.keys()) {
            if self.0.get(aspect) != other.0.get(aspect) {
                changed.insert(aspect.as_str());
            }
        }
        if changed.is_empty() { None } else { Some(Vec::from_iter(changed).join(", ")) }
    }

    fn add(&mut self, aspect: &str, value: &dyn Encode) {
        if let Some(hash) = HashInput::of(value).hash() {
            self.0.insert(aspect.to_owned(), hash);
        }
    }

    fn add_list(&mut self, aspect: &str, hashes: &[u64]) {
        self.add(aspect, &Numbers::new(hashes, size_of::<u64>()));
    }
}

/// The hash of each item of a list, on all cores.
fn hashes<'a>(count: usize, grain: usize, item: &(dyn Sync + Fn(usize) -> &'a dyn Encode)) -> Vec<u64> {
    parallel::map(count, grain, |index| HashInput::of(item(index)).hash().unwrap_or(0))
}

/// Every image, in order of use.
fn images(scene: &Scene) -> Vec<&Arc<Bitmap>> {
    let textures = scene.materials.iter().flat_map(Material::textures);
    let mut uses: Vec<_> = textures.flat_map(Texture::images).collect();
    if let Some(environment) = &scene.environment
        && let Sky::Image(bitmap) = &environment.sky
    {
        uses.push(bitmap);
    }
    uses
}

/// Every grid, in order of use.
fn grids(scene: &Scene) -> Vec<&Arc<VoxelGrid>> {
    let media = scene.materials.iter().filter_map(|material| material.medium.as_ref());
    media.chain(&scene.fog).flat_map(|medium| medium.grids()).collect()
}

/// The hash at each use of some shared values. One that is used many times is hashed once.
fn shared_hashes<T: Encode + Send + Sync>(uses: &[&Arc<T>]) -> Vec<u64> {
    let mut distinct = Vec::new();
    let mut place_by_address = foldhash::HashMap::default();
    let mut places = Vec::new();
    for &value in uses {
        let place = *place_by_address.entry(Arc::as_ptr(value).addr()).or_insert(distinct.len());
        if place == distinct.len() {
            distinct.push(value);
        }
        places.push(place);
    }
    let hashes = hashes(distinct.len(), 1, &|index| distinct[index]);
    places.iter().map(|&place| hashes[place]).collect()
}

#[cfg(test)]
mod tests;
