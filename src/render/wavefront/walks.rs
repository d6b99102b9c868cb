//! Paths that wander beneath a surface.

use super::hit_batch::HitBlock;
use super::interaction::SurfaceInteraction;
use super::path::PathState;
use super::queue::RayQueue;
use super::sample_ids::WAVE_SIZE;
use super::scattering::Scattered;
use crate::accel::{Ray, RayLanes};
use crate::math::Vectors;
use crate::math::lanes::{Bits, Floats, Ints, LANES, Mask, saturate};
use crate::math::record::{Record, record};
use crate::render::medium::FreeFlight;
use crate::render::prepared::{Placement, PreparedScene};
use crate::render::sampling::Dimension;
use crate::render::sampling::hash::{mix_lanes, to_uniform};
use crate::scene::Surface;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Affine3A, Vec3, Vec3A};

/// No colour's distance counts as less than this share of the longest.
const SHORTEST_DISTANCE: f32 = 1e-3;
/// Nor as less than this many times the depth at which a walk starts, which rounding sets.
const LEAST_OFFSETS: f32 = 16.0;
/// A black solid still scatters this share, so that distances can be drawn by scattering.
const LEAST_ALBEDO: f32 = 1e-4;
const BOX_MARGIN: f32 = 1e-4;

record! {
    #[repr(align(64))]
    pub(crate) struct Walk / WalkLanes {
        /// What is left of the light that went in.
        weight: Vec3,
        sigma_t: Vec3,
        sigma_s: Vec3,
        rng_bits: u32,
        /// Its index in [`Walks::entries`].
        entry: u32,
    }
}

/// A path as it has gone under a surface.
pub(crate) struct Entry {
    pub path: PathState,
    /// The path number of the instance that it is in.
    pub instance: u64,
    /// From where it went in back to the surface, whose colour this is.
    pub way_back: Ray,
    pub color: Vec3,
    /// From the accelerator's space to one in which the box around its mesh spans -1 to 1.
    to_box: Affine3A,
}

impl Entry {
    /// Whether a point is outside the box around its mesh, and so surely not in its solid.
    #[inline]
    pub fn has_lost(&self, point: Vec3) -> bool {
        self.to_box.transform_point3a(point.into()).abs().cmpgt(Vec3A::ONE).any()
    }
}

/// The box is widened by a share of its size, and of its distance from the origin, to cover rounding.
fn to_box(scene: &PreparedScene, placement: &Placement) -> Affine3A {
    let bounds = scene.world.survey().mesh_bounds(placement.inherited.mesh);
    let center = (bounds.center() - placement.stored.mesh.origin).as_vec3();
    let half_size = (0.5 * bounds.size()).as_vec3();
    let to_mesh = placement.transform.affine().inverse();
    let margin = BOX_MARGIN * (half_size + center.abs() + Vec3::from(to_mesh.translation.abs())).max_element();
    Affine3A::from_scale((half_size + margin).recip()) * Affine3A::from_translation(-center) * to_mesh
}

/// Those of one round.
pub(crate) struct Walks {
    pub entries: Vec<Entry>,
    /// Each ray ends where its walk is scattered, unless it has come out by then.
    pub queue: RayQueue<Walk>,
    pub next_queue: RayQueue<Walk>,
}

impl Walks {
    pub fn new(is_needed: bool) -> Self {
        let capacity = if is_needed { WAVE_SIZE } else { 0 };
        Self { entries: Vec::new(), queue: RayQueue::new(capacity), next_queue: RayQueue::new(capacity) }
    }

    /// Starts a walk for each path that goes in. A thick, evenly lit solid is to have the surface's colour.
    #[inline(never)]
    #[simd]
    pub fn start<S: Simd>(
        &mut self,
        simd: S,
        hits: &HitBlock,
        surface: &SurfaceInteraction<S>,
        scattered: &Scattered<S>,
    ) {
        let color = surface.color;
        let least_distance = LEAST_OFFSETS * (scattered.rays.origin - surface.position).length();
        let goes_in = scattered.goes_on & scattered.goes_in;
        let paths = PathState::scatter(simd, &scattered.paths);
        let mut entry = Ints::splat(simd, 0);
        let mut sigma_t = Vectors::splat(simd, Vec3::ONE);
        for lane in Bits(goes_in.to_bitmask()).map(|lane| lane % LANES) {
            let Surface::Subsurface(subsurface) = &hits.material(lane).surface else { continue };
            let shortest = (SHORTEST_DISTANCE * subsurface.distance.max_element()).max(least_distance[lane]).max(1e-18);
            sigma_t.set_lane(lane, subsurface.distance.max(Vec3::splat(shortest)).recip());
            entry[lane] = self.entries.len() as u32;
            let outwards = Ray::new(scattered.rays.origin.lane(lane), surface.geometric_normal.lane(lane));
            self.entries.push(Entry {
                path: paths[lane],
                instance: hits.hit(lane).path,
                way_back: Ray { tmax: least_distance[lane], ..outwards },
                color: color.lane(lane),
                to_box: to_box(hits.batch.scene, hits.placement(lane)),
            });
        }
        let albedo = Vectors::new(single_albedo(color.x), single_albedo(color.y), single_albedo(color.z));
        let walks = WalkLanes {
            weight: Vectors::splat(simd, Vec3::ONE),
            sigma_t,
            sigma_s: sigma_t * albedo,
            rng_bits: scattered.paths.sampler().bits(Dimension::Walk),
            entry,
        };
        walks.push_step(scattered.rays.origin, scattered.rays.direction, goes_in, &mut self.queue);
    }
}

/// The albedo of one scattering that gives a half space some albedo in all. It inverts van de Hulst's
/// `(1 - s) * (1 - 0.139 * s) / (1 + 1.17 * s)`, in which `s` is the root of the share that is absorbed.
#[inline(always)]
fn single_albedo<S: Simd>(albedo: Floats<S>) -> Floats<S> {
    let absorbed = 1.0 - saturate(albedo);
    let b = 1.139 + 1.17 * (1.0 - absorbed);
    let s = 2.0 * absorbed / (b + (b * b - 4.0 * 0.139 * absorbed).sqrt());
    (1.0 - s * s).max(LEAST_ALBEDO)
}

impl<S: Simd> WalkLanes<S> {
    #[inline(always)]
    pub fn next_bits(&mut self) -> Ints<S> {
        self.rng_bits += 0x9e37_79b9;
        mix_lanes(self.rng_bits)
    }

    /// Draws how far each goes, and queues the rays of some.
    #[inline(always)]
    pub fn push_step(
        mut self,
        origin: Vectors<S>,
        direction: Vectors<S>,
        goes_on: Mask<S>,
        queue: &mut RayQueue<Walk>,
    ) {
        let bits = self.next_bits();
        let u = [to_uniform(bits), to_uniform(mix_lanes(bits))];
        let tmax = FreeFlight::new(self.sigma_t, self.sigma_s, self.weight).sample(u);
        queue.push(
            goes_on & tmax.simd_lt(f32::INFINITY),
            &RayLanes { tmax, ..RayLanes::endless(origin, direction) },
            &self,
        );
    }

    /// Halves the extinction and doubles the absorption, which leaves the distance that light diffuses as it is.
    #[inline(always)]
    pub fn lengthen_steps(&mut self) {
        let half = Floats::splat(self.rng_bits.simd, 0.5);
        let sigma_a = self.sigma_t - self.sigma_s;
        self.sigma_t = self.sigma_t * half;
        let Vectors { x, y, z } = self.sigma_t - sigma_a - sigma_a;
        let least = self.sigma_t * (half * LEAST_ALBEDO);
        self.sigma_s = Vectors::new(x.max(least.x), y.max(least.y), z.max(least.z));
    }
}
