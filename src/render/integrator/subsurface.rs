//! Stage: walks the paths that have gone under a surface from one scattering to the next, until they come out.
//!
//! A walk has a loop of its own, since it takes many short steps and samples no light. Its last ray goes back among the
//! paths, and is shaded from the outside where it meets the surface. What is opaque, and lies in its solid or against
//! that, turns it back.

use crate::accel::{Hit, Query, Ray, RayBatch, RayLanes, Tracer};
use crate::math::Vectors;
use crate::math::lanes::{Bits, Floats, LANES, Mask, safe_sqrt};
use crate::math::record::Record;
use crate::render::medium::{FreeFlight, MediumStacks};
use crate::render::prepared::{PlacementCache, PreparedScene};
use crate::render::sampling::hash::{mix_lanes, to_uniform};
use crate::render::sampling::polar;
use crate::render::wavefront::{Block, Boundaries, Entry, PathState, RayQueue, SampleIds, Walk, WalkLanes, Walks};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

/// From this step on, a walk is deep enough for longer steps to diffuse light alike. They double every so many.
const FIRST_LONG_STEP: u32 = 64;
const STEPS_PER_DOUBLING: u32 = 32;
const MOST_STEPS: u32 = 512;
/// A walk that has less than this share of its light left goes on by chance.
const ROULETTE_WEIGHT: f32 = 0.3;

/// What walks go through, and working memory.
pub(super) struct Walker<'a, 'b> {
    scene: &'a PreparedScene<'a>,
    tracer: &'b mut Tracer<'a>,
    ids: &'b SampleIds,
    stacks: &'b mut MediumStacks,
    hits: Vec<Hit>,
    solid_faces: Boundaries,
    cache: PlacementCache<'a>,
    ray_count: usize,
}

impl<'a, 'b> Walker<'a, 'b> {
    pub fn new(
        scene: &'a PreparedScene<'a>,
        tracer: &'b mut Tracer<'a>,
        ids: &'b SampleIds,
        stacks: &'b mut MediumStacks,
    ) -> Self {
        let (hits, solid_faces, cache) = Default::default();
        Self { scene, tracer, ids, stacks, hits, solid_faces, cache, ray_count: 0 }
    }

    /// Empties the walks, and returns how many rays they took.
    #[inline(never)]
    #[simd]
    pub fn walk<S: Simd>(&mut self, simd: S, walks: &mut Walks, next_paths: &mut RayQueue<PathState>) -> usize {
        let Walks { entries, queue, next_queue } = walks;
        for step in 1..=MOST_STEPS {
            if queue.is_empty() {
                break;
            }
            self.trace(queue, entries);
            next_queue.clear();
            for first in (0..self.hits.len()).step_by(LANES) {
                let block = Block::in_a_row(first, self.hits.len());
                let rays = RayLanes::gather(simd, queue.rays(), &block);
                let mut walks = Walk::gather(simd, |lane| &queue.payloads()[block.index(lane)]);
                let mut t = Floats::from_fn(simd, |lane| self.hits[block.index(lane)].t).min(rays.tmax);
                let hits = (0..block.count).filter(|lane| self.hits[first + lane].is_hit());
                let hits = hits.fold(0, |lanes, lane| lanes | 1 << lane);
                let free_flight = FreeFlight::new(walks.sigma_t, walks.sigma_s, walks.weight);
                walks.weight = walks.weight * free_flight.weight(t, !Mask::from_bitmask(simd, hits));

                let mut goes_on = block.mask(simd);
                // A walk that is lost stays so, and asking at every step would cost too much.
                if step.is_power_of_two() {
                    let ends = rays.origin + rays.direction * t;
                    for lane in Bits(goes_on.to_bitmask() & !hits).map(|lane| lane % LANES) {
                        let walk = &queue.payloads()[first + lane];
                        if entries[walk.entry as usize].has_lost(ends.lane(lane)) {
                            bring_back(walk, entries, next_paths);
                            goes_on.set(lane, false);
                        }
                    }
                }
                let mut normal = Vectors::splat(simd, Vec3::ZERO);
                for lane in Bits(hits).map(|lane| lane % LANES) {
                    let (ray, hit) = (queue.rays()[first + lane], self.hits[first + lane]);
                    let entry = &entries[walks.entry[lane] as usize];
                    let last_ray = ray.around(hit.t, self.scene.tie_window);
                    let weight = walks.weight.lane(lane);
                    if is_way_out(self.scene, entry, &hit) || self.scene.flags_at(&hit).emits {
                        let throughput = entry.path.throughput * weight;
                        next_paths.push_one(last_ray, PathState { throughput, ..entry.path });
                        goes_on.set(lane, false);
                    } else {
                        let obstacle = self.obstacle(entry, &ray, &hit);
                        t[lane] = last_ray.tmin.max(0.0);
                        normal.set_lane(lane, obstacle.normal);
                        walks.weight.set_lane(lane, weight * obstacle.color);
                    }
                }
                if step >= FIRST_LONG_STEP && step % STEPS_PER_DOUBLING == 0 {
                    walks.lengthen_steps();
                }
                scatter(walks, rays.origin + rays.direction * t, normal, goes_on, next_queue);
            }
            std::mem::swap(queue, next_queue);
        }
        queue.payloads().iter().for_each(|walk| bring_back(walk, entries, next_paths));
        queue.clear();
        entries.clear();
        self.ray_count
    }

    /// Finds what ends each step, if anything does, and takes its path into and out of the solids on its way.
    #[inline(never)]
    fn trace(&mut self, queue: &RayQueue<Walk>, entries: &mut [Entry]) {
        let Self { scene, tracer, ids, stacks, hits, solid_faces, cache, ray_count } = self;
        let rays = queue.rays();
        let entry = |ray: usize| &entries[queue.payloads()[ray].entry as usize];
        let times = &ids.times((0..rays.len()).map(|ray| entry(ray).path.slot));
        solid_faces.clear();
        let ends_step = |ray: usize, hit: &Hit| {
            if scene.flags_at(hit).has_subsurface {
                return hit.path == entry(ray).instance;
            }
            if scene.bounds_a_solid(hit) {
                solid_faces.note(ray, hit);
            }
            is_opaque(scene, hit)
        };
        hits.resize(rays.len(), Hit::MISS);
        tracer.run(RayBatch { filter: Some(&ends_step), times, ..RayBatch::new(Query::Closest, rays, hits) });

        // Something may lie against the way out.
        let leaving: Vec<usize> =
            (0..rays.len()).filter(|&ray| hits[ray].is_hit() && is_way_out(scene, entry(ray), &hits[ray])).collect();
        let probes: Vec<Ray> = leaving.iter().map(|&ray| rays[ray].around(hits[ray].t, scene.tie_window)).collect();
        let mut covers = vec![Hit::MISS; probes.len()];
        tracer.run(RayBatch {
            filter: Some(&|probe, hit| hit.path != entry(leaving[probe]).instance && is_opaque(scene, hit)),
            times: &ids.times(leaving.iter().map(|&ray| entry(ray).path.slot)),
            ..RayBatch::new(Query::Closest, &probes, &mut covers)
        });
        for (&ray, cover) in leaving.iter().zip(covers).filter(|(_, cover)| cover.is_hit()) {
            hits[ray] = Hit { t: cover.t.min(hits[ray].t), ..cover };
        }
        *ray_count += rays.len() + probes.len();

        for &(ray, face) in solid_faces.sorted().iter().filter(|(ray, face)| face.t <= hits[*ray as usize].t) {
            let path = &mut entries[queue.payloads()[ray as usize].entry as usize].path;
            let placement = cache.get(&scene.placements, face.path, ids.time(path.slot));
            if let Some(boundary) = scene.boundary(placement, &face, rays[ray as usize].direction) {
                path.medium = stacks.cross(&mut path.medium, &[boundary], None).beyond;
            }
        }
    }

    fn obstacle(&mut self, entry: &Entry, ray: &Ray, hit: &Hit) -> Obstacle {
        let scene = self.scene;
        let placement = self.cache.get(&scene.placements, hit.path, self.ids.time(entry.path.slot));
        let outwards = placement.outwards(hit).normalize_or_zero().as_vec3();
        let material = scene.part_at(scene.material_index(placement, hit), placement, hit, ray.direction);
        // Two pieces that touch give each other as much light as they take.
        let color = if scene.materials.flags[material].has_subsurface {
            Vec3::ONE
        } else {
            placement.point(hit).color(&scene.materials.all[material]).min(Vec3::ONE)
        };
        Obstacle { normal: outwards * -outwards.dot(ray.direction).signum(), color }
    }
}

/// A walk that has left through a hole, or has no solid at all, comes out where it went in, as from a matte surface.
fn bring_back(walk: &Walk, entries: &[Entry], next_paths: &mut RayQueue<PathState>) {
    let Entry { path, way_back, color, .. } = entries[walk.entry as usize];
    next_paths.push_one(way_back, PathState { throughput: path.throughput * walk.weight * color, ..path });
}

/// What turns a walk back, as a matte surface does.
struct Obstacle {
    /// On the walk's side.
    normal: Vec3,
    color: Vec3,
}

#[inline(always)]
fn is_way_out(scene: &PreparedScene, entry: &Entry, hit: &Hit) -> bool {
    hit.path == entry.instance && scene.flags_at(hit).has_subsurface
}

#[inline(always)]
fn is_opaque(scene: &PreparedScene, hit: &Hit) -> bool {
    let flags = scene.flags_at(hit);
    !(flags.transmits || flags.is_cut_out || flags.is_invisible || scene.is_on_curve(hit))
}

/// Plays Russian roulette, and queues a step: by its cosine to a normal, or in any direction where that is zero.
#[inline(always)]
fn scatter<S: Simd>(
    mut walks: WalkLanes<S>,
    origin: Vectors<S>,
    normal: Vectors<S>,
    is_inside: Mask<S>,
    queue: &mut RayQueue<Walk>,
) {
    let turn_bits = walks.next_bits();
    let z = 1.0 - 2.0 * to_uniform(turn_bits);
    let more_bits = mix_lanes(turn_bits);
    let [x, y] = polar(safe_sqrt(1.0 - z * z), to_uniform(more_bits));
    let survival = (walks.weight.max_element() * (1.0 / ROULETTE_WEIGHT)).min(1.0);
    let survives = to_uniform(mix_lanes(more_bits)).simd_lt(survival);
    walks.weight = walks.weight * (1.0 / survival);
    walks.push_step(origin, (normal + Vectors::new(x, y, z)).normalize(), is_inside & survives, queue);
}
