//! Stage: finds the media on both sides of the glass that rays have met, and the one that a path starts in.

use crate::accel::{Hit, Query, Ray, RayBatch, Tracer};
use crate::math::Track;
use crate::render::bsdf::BsdfKind;
use crate::render::medium::{Boundary, Closure, MediumCrossing, MediumStacks, color_of};
use crate::render::prepared::{PlacementCache, PreparedScene};
use crate::render::wavefront::{
    AllHits, ClassifiedHits, PathState, RayQueue, RenderContext, SampleIds, Sight, history,
};
use glam::Vec3;

/// Upwards, to find the surface of a liquid, and askew, to miss the edges of tidy models.
const WAY_OUT: Vec3 = Vec3::new(0.0137, 1.0, 0.0291);
/// A sheet that bounds a medium may also stand upright, or lie below. These are all but level, since lamps hang near
/// ceilings.
const WAYS_TO_SHEETS: [Vec3; 5] = [
    Vec3::new(1.0, -0.0029, 0.0013),
    Vec3::new(-1.0, -0.0029, 0.0013),
    Vec3::new(0.0013, -0.0029, 1.0),
    Vec3::new(0.0013, -0.0029, -1.0),
    Vec3::new(0.0137, -1.0, 0.0291),
];
/// The most faces that are counted on the way out.
const MOST_FACES: usize = 1024;
/// A camera that rests is asked at so many steps of the shutter whether a solid has come over it.
const TIME_STEPS: u32 = 32;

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
        ids: &SampleIds,
        tracer: &mut Tracer,
        stacks: &mut MediumStacks,
        paths: &mut RayQueue<PathState>,
        sight: Sight,
    ) {
        stacks.clear();
        if !context.scene.materials.any_is_solid {
            return;
        }
        let mut found = Vec::new();
        if let Some(start) = context.camera.common_start().filter(|_| sight == Sight::Camera) {
            let steps = (0..=TIME_STEPS).map(|step| step as f32 / TIME_STEPS as f32);
            let times = if context.scene.world.survey().has_motion() { steps.collect() } else { vec![Track::POSED] };
            self.ways_out = vec![Ray::new(start, WAY_OUT); times.len()];
            found = self.stacks_at_starts(context.scene, tracer, stacks, &times, sight);
            found.dedup();
        }
        if found.len() != 1 {
            self.ways_out.clear();
            self.ways_out
                .extend(paths.rays().iter().map(|ray| Ray::new(ray.origin + ray.direction * ray.tmin, WAY_OUT)));
            let times = ids.times(paths.payloads().iter().map(|path| path.slot));
            found = self.stacks_at_starts(context.scene, tracer, stacks, &times, sight);
        }
        for (path, &stack) in paths.payloads_mut().iter_mut().zip(found.iter().cycle()) {
            path.medium = stack;
        }
    }

    /// The solids around the start of each way out.
    fn stacks_at_starts(
        &mut self,
        scene: &'a PreparedScene<'a>,
        tracer: &mut Tracer,
        stacks: &mut MediumStacks,
        times: &[f32],
        sight: Sight,
    ) -> Vec<u32> {
        let is_camera = sight == Sight::Camera;
        let is_opaque = |_: usize, hit: &Hit| !scene.bounds_a_solid(hit);
        self.first_opaque_hits.resize(self.ways_out.len(), Hit::MISS);
        let batch = RayBatch::new(Query::Closest, &self.ways_out, &mut self.first_opaque_hits);
        tracer.run(RayBatch { filter: Some(&is_opaque), times, ..batch });
        // Camera rays would never find the way out of a solid that is hidden from them.
        let is_hidden = |hit: &Hit| is_camera && scene.placements.inherited(hit.path).hidden_from_camera;
        let is_on_solid = |_: usize, hit: &Hit| scene.bounds_a_solid(hit) && !is_hidden(hit);
        let faces = self.all_hits.trace(tracer, &self.ways_out, times, MOST_FACES, &is_on_solid);

        // Each way out is followed backwards, from the air outside.
        let stack_at_start = |(way, (faces, first_opaque)): (usize, (&Vec<Hit>, &Hit))| {
            let time = Track::time_of(times, way);
            let mut stack = MediumStacks::AIR;
            for hit in faces.iter().rev() {
                let placement = self.cache.get(&scene.placements, hit.path, time);
                let Some(face) = scene.boundary(placement, hit, -WAY_OUT) else { continue };
                let is_sure = match face.shell.closure {
                    Closure::Watertight | Closure::Unoriented => true,
                    // It may as well be a greenhouse.
                    Closure::Leaky => false,
                    // A pool on the roof floods no room.
                    Closure::Open => !face.is_pane() && hit.t < first_opaque.t,
                };
                if is_sure {
                    stack = stacks.cross(&mut stack, &[face], None).beyond;
                }
            }
            stack
        };
        let mut found: Vec<u32> = faces.iter().zip(&self.first_opaque_hits).enumerate().map(stack_at_start).collect();
        if scene.materials.any_is_invisible {
            for way in WAYS_TO_SHEETS {
                self.enter_sheets(scene, tracer, stacks, times, way, &mut found);
            }
        }
        found
    }

    /// Puts the starts that are in the air, and see the back of an invisible sheet along some way, into its medium.
    fn enter_sheets(
        &mut self,
        scene: &'a PreparedScene<'a>,
        tracer: &mut Tracer,
        stacks: &mut MediumStacks,
        times: &[f32],
        way: Vec3,
        found: &mut [u32],
    ) {
        self.ways_out.iter_mut().for_each(|ray| ray.direction = way);
        let batch = RayBatch::new(Query::Closest, &self.ways_out, &mut self.first_opaque_hits);
        tracer.run(RayBatch { filter: Some(&|_, hit| !scene.transmits(hit)), times, ..batch });
        for (index, (stack, hit)) in found.iter_mut().zip(&self.first_opaque_hits).enumerate() {
            if *stack != MediumStacks::AIR || !hit.is_hit() || !scene.flags_at(hit).is_invisible {
                continue;
            }
            let placement = self.cache.get(&scene.placements, hit.path, Track::time_of(times, index));
            if let Some(face) = scene.boundary(placement, hit, -way).filter(|face| face.shell.closure == Closure::Open)
            {
                *stack = stacks.cross(stack, &[face], None).beyond;
            }
        }
    }

    /// Fills in `classified.crossings` for the rays that have met glass.
    pub fn cross<'h>(
        &mut self,
        scene: &'a PreparedScene<'a>,
        ids: &SampleIds,
        stacks: &mut MediumStacks,
        paths: &mut RayQueue<PathState>,
        faces_of: impl Fn(usize) -> &'h [Hit],
        classified: &mut ClassifiedHits,
    ) {
        let rays = &classified.by_bsdf[BsdfKind::Dielectric as usize];
        if rays.is_empty() {
            return;
        }
        classified.crossings.resize(paths.rays().len(), MediumCrossing::default());
        let mut faces = Vec::new();
        for ray in rays.iter().map(|&ray| ray as usize) {
            let direction = paths.rays()[ray].direction;
            let path = &mut paths.payloads_mut()[ray];
            let time = ids.time(path.slot);
            faces.clear();
            for hit in faces_of(ray) {
                faces.extend(scene.boundary(self.cache.get(&scene.placements, hit.path, time), hit, direction));
            }
            classified.crossings[ray] = cross(stacks, &faces, ids.wavelength(path.slot), path);
        }
    }
}

/// Takes a path to the far side of some faces. If there are none that can be seen, it is at a thin wall.
fn cross(
    stacks: &mut MediumStacks,
    faces: &[Boundary],
    wavelength: Option<f32>,
    path: &mut PathState,
) -> MediumCrossing {
    let mut crossing = stacks.cross(&mut path.medium, faces, wavelength);
    if faces.iter().all(|face| face.filling.is_invisible()) {
        crossing.is_interface = true.into();
    }
    if let Some(wavelength) = wavelength
        && path.history & history::IS_MONOCHROME == 0
        && stacks.disperses(path.medium, &crossing, faces)
    {
        path.history |= history::IS_MONOCHROME;
        path.throughput *= color_of(wavelength);
    }
    crossing
}
