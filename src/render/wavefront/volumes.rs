//! Cuts rays into their stretches in fog and smoke, and takes them through those one after another.
//!
//! No ray ever stops at an invisible boundary. A filter notes those that it passes, and they are crossed here.

use super::context::RenderContext;
use crate::accel::{Hit, Ray};
use crate::math::{Aabb, with_simd};
use crate::render::medium::{Flight, MediumStacks, Outcome, Volume, fly};
use crate::render::prepared::PlacementCache;
use crate::render::sampling::hash::{mix, uniform};
use glam::{Vec3, Vec3A};
use std::cell::RefCell;

/// The invisible boundaries that the rays of one batch have been offered.
#[derive(Default)]
pub(crate) struct Boundaries(RefCell<Vec<(u32, Hit)>>);

impl Boundaries {
    pub fn clear(&mut self) {
        self.0.get_mut().clear();
    }

    pub fn note(&self, ray: usize, hit: &Hit) {
        self.0.borrow_mut().push((ray as u32, *hit));
    }

    /// By ray, from the nearest, and each once. Those before a ray's end are the same for every structure.
    pub fn sorted(&mut self) -> &[(u32, Hit)] {
        let all = self.0.get_mut();
        all.sort_unstable_by_key(|(ray, hit)| (*ray, hit.t.to_bits(), hit.path, hit.triangle));
        all.dedup();
        all
    }
}

/// A ray that is to go through the media on its way.
#[derive(Clone, Copy)]
pub(crate) struct Passage {
    /// Its index in its batch.
    pub index: u32,
    /// As far as it has still to go.
    pub ray: Ray,
    /// Boundaries from here on belong to the surface at its end.
    pub last_boundary: f32,
    pub time: f32,
    /// How many vertices lie behind it.
    pub depth: u32,
    /// The solids that it is in, which is brought up to date.
    pub stack: u32,
    /// That of its path, if it may be scattered; zero if it is only to be dimmed.
    pub throughput: Vec3,
    pub rng_bits: u32,
    /// Well-spread numbers for its first medium.
    pub u: Option<[f32; 2]>,
    /// What the media have left of its light so far.
    pub factor: Vec3,
}

impl Passage {
    /// For a ray that is only to be dimmed.
    pub fn new(index: usize, ray: Ray, time: f32, stack: u32, rng_bits: u32) -> Self {
        Self {
            index: index as u32,
            ray,
            last_boundary: f32::INFINITY,
            time,
            depth: 0,
            stack,
            throughput: Vec3::ZERO,
            rng_bits,
            u: None,
            factor: Vec3::ONE,
        }
    }
}

/// One stretch of a ray, and what has become of the ray there.
pub(crate) struct Stretch<'a, 'b> {
    /// As it came to the stretch.
    pub passage: &'b Passage,
    /// How far along the ray it starts.
    pub start: f32,
    /// That of the glass that the medium is in.
    pub absorption: Vec3,
    pub flight: &'b Flight<'a>,
    pub outcome: &'b Outcome,
}

/// Where a passage has come to.
#[derive(Clone, Copy)]
struct Cursor {
    passage: usize,
    /// Its next boundary.
    boundary: usize,
    /// That of the stretch that it is on, and the stack beyond that.
    start: f32,
    beyond: u32,
}

/// Working memory.
#[derive(Default)]
pub(crate) struct Volumes<'a> {
    pub boundaries: Boundaries,
    /// In the order of their rays.
    pub passages: Vec<Passage>,
    cursors: Vec<Cursor>,
    flights: Vec<Flight<'a>>,
    outcomes: Vec<Outcome>,
    cache: PlacementCache<'a>,
}

impl<'a> Volumes<'a> {
    /// Takes the passages to their ends, or to where they are scattered, and shows each stretch in a medium. `fog` is
    /// the volume outside all solids.
    pub fn pass(
        &mut self,
        context: &RenderContext<'a>,
        stacks: &mut MediumStacks,
        fog: u32,
        seen: &mut dyn FnMut(Stretch<'a, '_>),
    ) {
        let Self { boundaries, passages, cursors, flights, outcomes, cache } = self;
        let boundaries = boundaries.sorted();
        let mut boundary = 0;
        cursors.clear();
        for (index, passage) in passages.iter().enumerate() {
            boundary += boundaries[boundary..].iter().take_while(|(ray, _)| *ray < passage.index).count();
            cursors.push(Cursor { passage: index, boundary, start: 0.0, beyond: passage.stack });
        }
        let mut cutter = Cutter { context, stacks, boundaries, cache, fog };
        while !cursors.is_empty() {
            flights.clear();
            cursors.retain_mut(|cursor| cutter.push_next_flight(cursor, &mut passages[cursor.passage], flights));
            with_simd!(context.scene.world.accelerator().isa(), simd => fly(simd, flights, outcomes));

            let mut results = flights.iter().zip(outcomes.iter());
            cursors.retain(|cursor| {
                let (flight, outcome) = results.next().expect("each cursor has a flight");
                let passage = &mut passages[cursor.passage];
                let absorption = cutter.stacks.filling(passage.stack).absorption;
                seen(Stretch { passage, start: cursor.start, absorption, flight, outcome });
                passage.factor *= outcome.factor;
                if outcome.distance.is_none() {
                    passage.stack = cursor.beyond;
                }
                outcome.distance.is_none() && passage.ray.tmin < passage.ray.tmax
            });
        }
    }
}

struct Cutter<'a, 'b> {
    context: &'b RenderContext<'a>,
    stacks: &'b mut MediumStacks,
    boundaries: &'b [(u32, Hit)],
    cache: &'b mut PlacementCache<'a>,
    fog: u32,
}

impl<'a> Cutter<'a, '_> {
    /// Crosses boundaries until a passage comes to a medium, and says whether it has.
    #[inline(always)]
    fn push_next_flight(&mut self, cursor: &mut Cursor, passage: &mut Passage, flights: &mut Vec<Flight<'a>>) -> bool {
        let scene = self.context.scene;
        loop {
            let mut stretch = passage.ray;
            let is_on_its_way = |(ray, hit): &&(u32, Hit)| *ray == passage.index && hit.t < passage.last_boundary;
            let next = self.boundaries.get(cursor.boundary).filter(is_on_its_way);
            cursor.beyond = passage.stack;
            if let Some((_, hit)) = next {
                cursor.boundary += 1;
                stretch.tmax = hit.t;
                let placement = self.cache.get(&scene.placements, hit.path, passage.time);
                if let Some(face) = scene.boundary(placement, hit, stretch.direction) {
                    cursor.beyond = self.stacks.cross(&mut passage.stack, &[face], None).beyond;
                }
            }
            passage.ray.tmin = stretch.tmax;
            if let Some((start, flight)) = self.flight(passage, stretch) {
                cursor.start = start;
                flights.push(flight);
                return true;
            }
            passage.stack = cursor.beyond;
            if next.is_none() {
                return false;
            }
        }
    }

    /// The way through the medium that a passage is in, and where on its ray that starts.
    #[inline(always)]
    fn flight(&self, passage: &mut Passage, ray: Ray) -> Option<(f32, Flight<'a>)> {
        let media = &self.context.scene.media;
        let solid = self.stacks.volume(passage.stack);
        let (index, to_file) = solid.unwrap_or((self.fog, &media.fog_to_file));
        if index == Volume::VACUUM {
            return None;
        }
        let origin = Vec3A::from(ray.origin);
        let direction = Vec3A::from(ray.direction);
        let mut start = ray.tmin.max(0.0);
        let mut end = ray.tmax;
        // Fog ends with the scene, and so does what lies behind an open sheet.
        let is_within = |t: f32| self.context.fog_bounds.contains(Aabb::around([origin + direction * t]));
        if end == f32::INFINITY || (solid.is_none() && !(is_within(start) && is_within(end))) {
            let inverse = direction.abs().max(Vec3A::splat(1e-30)).copysign(direction).recip();
            let low = (self.context.fog_bounds.min - origin) * inverse;
            let high = (self.context.fog_bounds.max - origin) * inverse;
            start = start.max(low.min(high).max_element());
            end = end.min(low.max(high).min_element());
        }
        let speed = direction.length();
        if !((end - start) * speed).is_normal() || end < start {
            return None;
        }
        passage.rng_bits = mix(passage.rng_bits);
        let volume = &media.volumes[index as usize];
        // Where the number of bounces is given, each is taken as it is.
        let depth = if self.context.settings.glass_bounces > 0 { passage.depth } else { 0 };
        let thickness =
            self.stacks.thickness(passage.stack).unwrap_or_else(|| self.context.fog_bounds.size().min_element());
        let flight = Flight {
            volume,
            coefficients: volume.coefficients_for(origin + direction * start, thickness, depth),
            to_file: *to_file,
            origin: origin + direction * start,
            direction: direction / speed,
            length: (end - start) * speed,
            throughput: passage.throughput * passage.factor,
            rng_bits: passage.rng_bits,
            u: passage.u.take().unwrap_or_else(|| [0, 1].map(|axis| uniform([passage.rng_bits, axis]))),
        };
        Some((start, flight))
    }
}
