//! A scene as paths read it: tables of its materials, instances and lights. None of it depends on the view.

mod materials;
mod media;
mod placement;
mod solids;

pub(super) use materials::{MaterialFlags, Materials};
pub(super) use placement::{Placement, PlacementCache, PlacementTransform, PlacementTransformLanes, Placements};

use super::bsdf::{BsdfKind, CLEAR_ROUGHNESS, transmitted_share};
use super::lights::Lights;
use super::medium::Boundary;
use super::mesh_point::MeshPoint;
use super::sampling::hash::uniform;
use crate::Result;
use crate::accel::{Hit, TieWindow};
use crate::math::{Aabb, parallel};
use crate::scene::{Inherited, Scene, Surface, World};
use glam::Vec3;
use media::Media;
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
    pub media: Media,
    pub lights: Lights,
    solids: Solids,
    /// Where behind a hit a face may lie that coincides with it.
    pub tie_window: TieWindow,
    /// Whether vertices are worth prefetching.
    pub has_large_meshes: bool,
    pub has_exact_shapes: bool,
    pub has_curves: bool,
}

impl<'a> PreparedScene<'a> {
    pub fn new(world: &'a World<'a>) -> Result<Self> {
        let description = world.scene();
        let survey = world.survey();
        let (placements, lights) = parallel::join(|| Placements::new(survey), || Lights::new(survey));
        let vertices: usize = description.meshes.iter().map(|stored| stored.mesh.positions.len()).sum();
        let shapes = || description.meshes.iter().filter_map(|stored| stored.exact.as_ref());
        let media = Media::new(survey);
        let materials = Materials::new(description, &media);
        let bounds = survey.bounds(Scene::ROOT);
        let reach = (bounds.min - survey.origin()).abs().max((bounds.max - survey.origin()).abs()).max_element();
        Ok(Self {
            world,
            description,
            placements,
            solids: Solids::new(description, &materials),
            materials,
            media,
            tie_window: TieWindow::new(if bounds.is_empty() { 0.0 } else { (reach * TIE_MARGIN) as f32 }),
            lights: lights?,
            has_large_meshes: vertices > CACHED_VERTICES,
            has_exact_shapes: shapes().next().is_some(),
            has_curves: shapes().any(|shape| shape.style().is_some()),
        })
    }

    #[inline(always)]
    pub fn material_index(&self, placement: &Placement, hit: &Hit) -> usize {
        self.materials.index(self.description, &placement.inherited, hit.triangle)
    }

    /// The box around the meshes, the lamps and a camera, with a little room.
    pub fn fog_bounds(&self, camera: Aabb) -> Aabb {
        let survey = self.world.survey();
        let meshes = survey.bounds(Scene::ROOT);
        let [min, max] = [meshes.min, meshes.max].map(|corner| (corner - survey.origin()).as_vec3a());
        let lamps = self.lights.lamps.as_ref().map_or(Aabb::EMPTY, |tree| tree.bounds);
        let all = Aabb { min, max }.join(lamps).join(camera);
        Aabb { min: all.min - self.tie_window.margin, max: all.max + self.tie_window.margin }
    }

    /// The flags of a hit's whole material.
    #[inline(always)]
    pub fn flags_at(&self, hit: &Hit) -> MaterialFlags {
        self.materials.flags[self.materials.index(self.description, &self.placements.inherited(hit.path), hit.triangle)]
    }

    /// The part of a material that a ray in some direction finds at a hit.
    #[inline(always)]
    pub fn part_at(&self, material: usize, placement: &Placement, hit: &Hit, direction: Vec3) -> usize {
        if !self.materials.flags[material].has_parts {
            return material;
        }
        let is_back = || placement.outwards(hit).dot(direction.as_dvec3()) > 0.0;
        self.parts(material, &placement.point(hit), hit, &is_back).last().unwrap_or(material)
    }

    /// A material, the part of it that is at a hit, that part's part, and so on. A mix chooses by a hash of the hit, so
    /// all that ask agree.
    fn parts(
        &self,
        material: usize,
        point: &MeshPoint,
        hit: &Hit,
        is_back: &dyn Fn() -> bool,
    ) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(material), move |&index| {
            let material = &self.materials.all[index];
            let part = match (&material.surface, material.back) {
                (_, Some(back)) if is_back() => back,
                (Surface::Mix(mix), _) => {
                    let u = uniform([hit.u.to_bits(), hit.v.to_bits(), hit.t.to_bits(), index as u32]);
                    mix.materials[usize::from(u < mix.amount.at(point.uv()))]
                }
                _ => return None,
            };
            Some(part.index())
        })
    }

    /// The BSDF that shades a hit on a material without parts. Where that transmits in part, it is drawn with
    /// `rng_bits`.
    #[inline(always)]
    pub fn bsdf_at(&self, material: usize, placement: &Placement, hit: &Hit, rng_bits: impl Fn() -> u32) -> BsdfKind {
        let flags = self.materials.flags[material];
        if flags.transmits_in_part
            && let Surface::Pbr(pbr) = &self.materials.all[material].surface
            && uniform([rng_bits()]) < transmitted_share(pbr, placement.point(hit).uv())
        {
            return BsdfKind::Dielectric;
        }
        // Curves have no inside.
        if flags.has_subsurface && placement.curves().is_some() { BsdfKind::Diffuse } else { flags.bsdf }
    }

    /// The solid that a hit is on, for a ray in some direction. `None` if its material bounds no solid.
    pub fn boundary(&self, placement: &Placement, hit: &Hit, direction: Vec3) -> Option<Boundary<'_>> {
        let part = self.part_at(self.material_index(placement, hit), placement, hit, direction);
        self.solids.boundary(self.description, &self.materials, placement, hit, part, direction)
    }

    pub fn bounds_a_solid(&self, hit: &Hit) -> bool {
        let material = self.materials.index(self.description, &self.placements.inherited(hit.path), hit.triangle);
        self.materials.filling_ids[material].is_some()
    }

    /// Whether a hit may be shaded as glass.
    #[inline(always)]
    pub fn transmits(&self, hit: &Hit) -> bool {
        self.flags_at(hit).transmits
    }

    /// Whether a hit is on a boundary that no ray stops at, and that a ray of its kind crosses.
    #[inline(always)]
    pub fn is_invisible_boundary(&self, hit: &Hit, is_camera_ray: bool) -> bool {
        self.materials.any_is_invisible
            && self.flags_at(hit).is_invisible
            && !(is_camera_ray && self.placements.inherited(hit.path).hidden_from_camera)
    }

    #[inline(always)]
    pub fn is_on_curve(&self, hit: &Hit) -> bool {
        self.has_curves && self.point(&self.placements.inherited(hit.path), hit).is_on_curve()
    }

    /// Whether a hit stops its ray, and is not on glass.
    pub fn is_opaque(&self, hit: &Hit, rng_bits: u32) -> bool {
        !self.transmits(hit) && self.alpha_test(hit, false, rng_bits)
    }

    #[inline(always)]
    fn point(&self, instance: &Inherited, hit: &Hit) -> MeshPoint<'a> {
        MeshPoint::of(&self.description[instance.mesh], hit.triangle, hit.u, hit.v)
    }

    /// Roughly the share of light that goes through a hit, if it is on clear glass; else 0.
    pub fn clear_transmittance(&self, hit: &Hit) -> f32 {
        let instance = self.placements.inherited(hit.path);
        let whole = self.materials.index(self.description, &instance, hit.triangle);
        let point = self.point(&instance, hit);
        let material = &self.materials.all[self.parts(whole, &point, hit, &|| false).last().unwrap_or(whole)];
        let uv = || point.uv();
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
        // Faces of one material at one distance share their holes, so that a two-sided wall is one layer.
        let distance = hit.t.to_bits() >> ROUNDED_DISTANCE_BITS;
        self.is_more_opaque_than(hit, is_camera_ray, |material| uniform([rng_bits, material as u32, distance]))
    }

    /// Whether a hit stops a camera ray that leaves nothing to chance.
    pub fn is_at_least_half_opaque(&self, hit: &Hit) -> bool {
        self.is_more_opaque_than(hit, true, |_| 0.5_f32.next_down())
    }

    /// `threshold` is given the material's index, and is asked only where that is partly there.
    #[inline(always)]
    fn is_more_opaque_than(&self, hit: &Hit, is_camera_ray: bool, threshold: impl Fn(usize) -> f32) -> bool {
        let instance = self.placements.inherited(hit.path);
        if is_camera_ray && instance.hidden_from_camera {
            return false;
        }
        let material = self.materials.index(self.description, &instance, hit.triangle);
        let flags = self.materials.flags[material];
        if !flags.is_cut_out {
            return true;
        }
        let point = self.point(&instance, hit);
        let opacity_of = |part: usize| point.opacity(&self.materials.all[part]);
        let opacity = if flags.has_parts {
            self.parts(material, &point, hit, &|| false).map(opacity_of).product()
        } else {
            opacity_of(material)
        };
        if opacity >= 1.0 {
            return true;
        }
        opacity > 0.0 && threshold(material) < opacity
    }
}
