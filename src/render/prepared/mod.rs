//! A scene as paths read it: tables of its materials, instances and lights. None of it depends on the view.

mod materials;
mod placement;

pub(super) use materials::Materials;
pub(super) use placement::{Placement, PlacementCache, PlacementTransform, Placements};

use super::lights::Lights;
use super::mesh_point::MeshPoint;
use super::sampling::hash::uniform;
use crate::Result;
use crate::accel::Hit;
use crate::math::parallel;
use crate::scene::{Scene, World};

/// More vertices than this do not stay in a core's cache.
const CACHED_VERTICES: usize = 10_000;

pub(super) struct PreparedScene<'a> {
    pub world: &'a World<'a>,
    pub description: &'a Scene,
    pub placements: Placements<'a>,
    pub materials: Materials,
    pub lights: Lights,
    /// Whether vertices are worth prefetching.
    pub has_large_meshes: bool,
}

impl<'a> PreparedScene<'a> {
    pub fn new(world: &'a World<'a>) -> Result<Self> {
        let description = world.scene();
        let survey = world.survey();
        let (placements, lights) = parallel::join(|| Placements::new(survey), || Lights::new(survey));
        let vertices: usize = description.meshes.iter().map(|stored| stored.mesh.positions.len()).sum();
        Ok(Self {
            world,
            description,
            placements,
            materials: Materials::new(description),
            lights: lights?,
            has_large_meshes: vertices > CACHED_VERTICES,
        })
    }

    /// Whether a hit stops its ray. It is a pure function, so every structure sees the same holes.
    pub fn alpha_test(&self, hit: &Hit, is_camera_ray: bool, rng_bits: u32) -> bool {
        let instance = self.placements.inherited(hit.path);
        if is_camera_ray && instance.hidden_from_camera {
            return false;
        }
        let material = &self.materials.all[self.materials.index(self.description, &instance, hit.triangle)];
        let point = MeshPoint::new(&self.description[instance.mesh].mesh, hit.triangle, hit.u, hit.v);
        let opacity = point.opacity(material);
        if opacity >= 1.0 {
            return true;
        }
        opacity > 0.0 && uniform([rng_bits, hit.path as u32, (hit.path >> 32) as u32, hit.triangle]) < opacity
    }
}
