//! A scene as paths read it: tables of its materials, instances and lights. None of it depends on the view.

mod materials;
mod placement;
mod solids;

pub(super) use materials::Materials;
pub(super) use placement::{Placement, PlacementCache, PlacementTransform, PlacementTransformLanes, Placements};

use super::bsdf::{BsdfKind, CLEAR_ROUGHNESS, transmitted_share};
use super::lights::Lights;
use super::medium::Boundary;
use super::mesh_point::MeshPoint;
use super::sampling::hash::uniform;
use crate::Result;
use crate::accel::{Hit, TieWindow};
use crate::math::parallel;
use crate::scene::{Scene, Surface, World};
use glam::Vec3;
use solids::Solids;

/// More vertices than this do not stay in a core's cache.
const CACHED_VERTICES: usize = 10_000;
/// How far apart rounding may put coincident faces along all but grazing rays, as a share of the scene's size.
const TIE_MARGIN: f64 = 64.0 * f32::EPSILON as f64;
/// The low bits of a distance in which faces in one plane may differ.
const ROUNDED_DISTANCE_BITS: u32 = 7;
/// The share of light that a face of clear glass lets through, over all angles.
const FACE_TRANSMITTANCE: f32 = 0.9;

pub(super) struct PreparedScene<'a> {
    pub world: &'a World<'a>,
    pub description: &'a Scene,
    pub placements: Placements<'a>,
    pub materials: Materials,
    pub lights: Lights,
    solids: Solids,
    /// Where behind a hit a face may lie that coincides with it.
    pub tie_window: TieWindow,
    /// Whether vertices are worth prefetching.
    pub has_large_meshes: bool,
}

impl<'a> PreparedScene<'a> {
    pub fn new(world: &'a World<'a>) -> Result<Self> {
        let description = world.scene();
        let survey = world.survey();
        let (placements, lights) = parallel::join(|| Placements::new(survey), || Lights::new(survey));
        let vertices: usize = description.meshes.iter().map(|stored| stored.mesh.positions.len()).sum();
        let materials = Materials::new(description);
        let bounds = survey.bounds(Scene::ROOT);
        let reach = (bounds.min - survey.origin()).abs().max((bounds.max - survey.origin()).abs()).max_element();
        Ok(Self {
            world,
            description,
            placements,
            solids: Solids::new(description, &materials),
            materials,
            tie_window: TieWindow::new(if bounds.is_empty() { 0.0 } else { (reach * TIE_MARGIN) as f32 }),
            lights: lights?,
            has_large_meshes: vertices > CACHED_VERTICES,
        })
    }

    #[inline(always)]
    pub fn material_index(&self, placement: &Placement, hit: &Hit) -> usize {
        self.materials.index(self.description, &placement.inherited, hit.triangle)
    }

    /// The BSDF that shades a hit. Where a material transmits in part, that is drawn with `rng_bits`.
    #[inline(always)]
    pub fn bsdf_at(&self, material: usize, placement: &Placement, hit: &Hit, rng_bits: impl Fn() -> u32) -> BsdfKind {
        let flags = self.materials.flags[material];
        if flags.transmits_in_part
            && let Surface::Pbr(pbr) = &self.materials.all[material].surface
        {
            let uv = MeshPoint::new(placement.mesh, hit.triangle, hit.u, hit.v).uv();
            if uniform([rng_bits()]) < transmitted_share(pbr, uv) {
                return BsdfKind::Dielectric;
            }
        }
        flags.bsdf
    }

    /// The solid that a hit is on, for a ray in some direction. `None` if its material bounds no solid.
    pub fn boundary(&self, placement: &Placement, hit: &Hit, direction: Vec3) -> Option<Boundary<'_>> {
        self.solids.boundary(self.description, &self.materials, placement, hit, direction)
    }

    pub fn bounds_a_solid(&self, hit: &Hit) -> bool {
        let material = self.materials.index(self.description, &self.placements.inherited(hit.path), hit.triangle);
        self.materials.filling_ids[material].is_some()
    }

    /// Whether a hit may be shaded as glass.
    #[inline(always)]
    pub fn transmits(&self, hit: &Hit) -> bool {
        let material = self.materials.index(self.description, &self.placements.inherited(hit.path), hit.triangle);
        self.materials.flags[material].transmits()
    }

    /// Roughly the share of light that goes through a hit, if it is on clear glass; else 0.
    pub fn clear_transmittance(&self, hit: &Hit) -> f32 {
        let instance = self.placements.inherited(hit.path);
        let material = &self.materials.all[self.materials.index(self.description, &instance, hit.triangle)];
        let uv = || MeshPoint::new(&self.description[instance.mesh].mesh, hit.triangle, hit.u, hit.v).uv();
        let share = match &material.surface {
            Surface::Glass(glass) if glass.roughness <= CLEAR_ROUGHNESS => 1.0,
            Surface::Pbr(pbr) if pbr.transmission.value > 0.0 && pbr.roughness.at(uv()) <= CLEAR_ROUGHNESS => {
                transmitted_share(pbr, uv())
            }
            _ => return 0.0,
        };
        let mut tint = material.color.at(uv());
        if self.materials.any_absorbs
            && let Some(solid) = self.boundary(&self.placements.get(hit.path), hit, Vec3::Y)
        {
            // Each of two faces stands for half the way through.
            let half_width = libm::cbrt(solid.volume()) as f32 / 2.0;
            tint /= 1.0 + solid.filling.absorption * half_width;
        }
        share * FACE_TRANSMITTANCE * tint.element_sum() / 3.0
    }

    /// Whether a hit stops its ray. It is a pure function, so every structure sees the same holes.
    pub fn alpha_test(&self, hit: &Hit, is_camera_ray: bool, rng_bits: u32) -> bool {
        let instance = self.placements.inherited(hit.path);
        if is_camera_ray && instance.hidden_from_camera {
            return false;
        }
        let material = self.materials.index(self.description, &instance, hit.triangle);
        let point = MeshPoint::new(&self.description[instance.mesh].mesh, hit.triangle, hit.u, hit.v);
        let opacity = point.opacity(&self.materials.all[material]);
        if opacity >= 1.0 {
            return true;
        }
        // Faces of one material at one distance share their holes, so that a two-sided wall is one layer.
        let distance = hit.t.to_bits() >> ROUNDED_DISTANCE_BITS;
        opacity > 0.0 && uniform([rng_bits, material as u32, distance]) < opacity
    }
}
