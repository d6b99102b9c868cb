//! Stage: finds the media on both sides of the glass that rays have met, and the one that a path starts in.

use crate::accel::{Hit, Query, Ray, RayBatch, Tracer};
use crate::render::bsdf::BsdfKind;
use crate::render::medium::{Closure, MediumCrossing, MediumStacks};
use crate::render::prepared::{PlacementCache, PreparedScene};
use crate::render::wavefront::{AllHits, ClassifiedHits, Coincidences, PathState, RayQueue, RenderContext, Sight};
use glam::Vec3;

/// Upwards, to find the surface of a liquid, and askew, to miss the edges of tidy models.
const WAY_OUT: Vec3 = Vec3::new(0.0137, 1.0, 0.0291);
/// The most faces that are counted on the way out.
const MOST_FACES: usize = 1024;

/// The stage's working memory.
#[derive(Default)]
pub(super) struct MediumTracker<'a> {
    ways_out: Vec<Ray>,
    first_opaque_hits: Vec<Hit>,
    all_hits: AllHits,
    cache: PlacementCache<'a>,
}

impl<'a> MediumTracker<'a> {
    /// Puts paths from the camera or from lights into the solids that they start in.
    pub fn start(
        &mut self,
        context: &RenderContext<'a>,
        tracer: &mut Tracer,
        stacks: &mut MediumStacks,
        paths: &mut RayQueue<PathState>,
        sight: Sight,
    ) {
        let scene = context.scene;
        let is_camera = sight == Sight::Camera;
        stacks.clear();
        if !scene.materials.any_is_solid {
            return;
        }
        self.ways_out.clear();
        let way_out_of = |ray: &Ray| Ray::new(ray.origin + ray.direction * ray.tmin, WAY_OUT);
        match context.camera.common_start().filter(|_| is_camera) {
            Some(start) => self.ways_out.push(Ray::new(start, WAY_OUT)),
            None => self.ways_out.extend(paths.rays().iter().map(way_out_of)),
        }
        let is_opaque = |_: usize, hit: &Hit| !scene.bounds_a_solid(hit);
        self.first_opaque_hits.resize(self.ways_out.len(), Hit::MISS);
        let batch = RayBatch::new(Query::Closest, &self.ways_out, &mut self.first_opaque_hits);
        tracer.run(RayBatch { filter: Some(&is_opaque), ..batch });
        // Camera rays would never find the way out of a solid that is hidden from them.
        let is_hidden = |hit: &Hit| is_camera && scene.placements.inherited(hit.path).hidden_from_camera;
        let is_on_solid = |_: usize, hit: &Hit| scene.bounds_a_solid(hit) && !is_hidden(hit);
        let faces = self.all_hits.trace(tracer, &self.ways_out, MOST_FACES, &is_on_solid);

        // Each way out is followed backwards, from the air outside.
        let stack_at_start = |(faces, first_opaque): (&Vec<Hit>, &Hit)| {
            let mut stack = MediumStacks::AIR;
            for hit in faces.iter().rev() {
                let placement = self.cache.get(&scene.placements, hit.path);
                let Some(face) = scene.boundary(placement, hit, -WAY_OUT) else { continue };
                let is_sure = match face.shell.closure {
                    Closure::Watertight | Closure::Unoriented => true,
                    // It may as well be a greenhouse.
                    Closure::Leaky => false,
                    // A pool on the roof floods no room.
                    Closure::Open => !face.is_pane() && hit.t < first_opaque.t,
                };
                if is_sure {
                    stack = stacks.cross(&mut stack, &[face]).beyond;
                }
            }
            stack
        };
        let found: Vec<u32> = faces.iter().zip(&self.first_opaque_hits).map(stack_at_start).collect();
        for (path, &stack) in paths.payloads_mut().iter_mut().zip(found.iter().cycle()) {
            path.medium = stack;
        }
    }

    /// Fills in `classified.crossings` for the rays that have met glass.
    pub fn cross(
        &mut self,
        scene: &'a PreparedScene<'a>,
        stacks: &mut MediumStacks,
        paths: &mut RayQueue<PathState>,
        hits: &[Hit],
        coincidences: &Coincidences,
        classified: &mut ClassifiedHits,
    ) {
        let rays = &classified.by_bsdf[BsdfKind::Dielectric as usize];
        if rays.is_empty() {
            return;
        }
        classified.crossings.resize(hits.len(), MediumCrossing::default());
        let mut faces = Vec::new();
        for ray in rays.iter().map(|&ray| ray as usize) {
            let direction = paths.rays()[ray].direction;
            let together = coincidences.solid_faces_of(ray);
            faces.clear();
            for hit in if together.is_empty() { &hits[ray..=ray] } else { together } {
                faces.extend(scene.boundary(self.cache.get(&scene.placements, hit.path), hit, direction));
            }
            let stack = &mut paths.payloads_mut()[ray].medium;
            classified.crossings[ray] = if faces.is_empty() {
                // A thin wall.
                MediumCrossing { beyond: *stack, eta: 1.0, is_interface: true.into(), ..Default::default() }
            } else {
                stacks.cross(stack, &faces)
            };
        }
    }
}
