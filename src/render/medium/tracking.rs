//! Takes rays through grids, by tentative collisions under a majorant for each brick (Kutz et al. 2017).
//!
//! Sixteen rays are under way at a time, and a lane whose ray has ended takes the next.

use super::coefficients::Coefficients;
use super::volume::{PlacedGrid, Volume, jitter};
use crate::math::Vectors;
use crate::math::lanes::{Bits, Floats, Ints, LANES, Mask, ln, only};
use crate::render::sampling::hash::{mix, mix_lanes, to_uniform};
use crate::scene::VoxelGrid;
use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::{Affine3A, UVec3, Vec3, Vec3A};

/// A ray is taken this many voxels past the side of a brick, to be sure of being in the next.
const NUDGE: f32 = 0.01;
/// A voxel is never thicker than this optical depth, which bounds the steps. It is opaque long before.
const THICKEST_VOXEL: f32 = 200.0;
/// A glowing grid has at least this many tentative collisions along a brick of its largest density.
const GLOW_SAMPLES_PER_BRICK: f32 = 0.5;
/// A ray that has less than this share of its light left goes on by chance.
const ROULETTE_FACTOR: f32 = 0.05;
const GOLDEN_RATIO_BITS: u32 = 0x9e37_79b9;

/// A ray's way through one medium.
#[derive(Clone, Copy)]
pub(crate) struct Flight<'a> {
    pub volume: &'a Volume,
    /// These count, in place of the volume's own.
    pub coefficients: Coefficients,
    /// From the accelerator's space to that of its grids' files.
    pub to_file: Affine3A,
    pub origin: Vec3A,
    /// Of unit length.
    pub direction: Vec3A,
    pub length: f32,
    /// The path's throughput, if it may be scattered; zero if it is only to be dimmed.
    pub throughput: Vec3,
    pub rng_bits: u32,
    /// For the first distance, and for its colour.
    pub u: [f32; 2],
}

/// What has become of a [`Flight`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Outcome {
    /// On its light.
    pub factor: Vec3,
    /// What the medium has emitted towards its start.
    pub glow: Vec3,
    /// Where it was scattered, if it was.
    pub distance: Option<f32>,
    /// The density of the grid there, or 1.
    pub density: f32,
}

impl Flight<'_> {
    /// One voxel of a grid, near the point at some distance. White without a grid.
    #[inline]
    pub fn draw(&self, grid: Option<&PlacedGrid>, distance: f32, rng_bits: u32) -> Vec3 {
        let point = || self.to_file.transform_point3a(self.origin + self.direction * distance);
        grid.map_or(Vec3::ONE, |grid| grid.draw(point(), jitter(mix(rng_bits))))
    }
}

/// Rays under way, in the space of their voxels. Distances are the scene's.
struct Tracker<'a, S: Simd> {
    flights: &'a [Flight<'a>],
    /// Which flight each lane has, and its grid.
    indices: [usize; LANES],
    grids: [&'a VoxelGrid; LANES],
    /// How far each had gone when it came to its grid, which is where `origin` is.
    entry: Floats<S>,
    origin: Vectors<S>,
    direction: Vectors<S>,
    inverse_direction: Vectors<S>,
    /// The length of [`NUDGE`].
    nudge: Floats<S>,
    t: Floats<S>,
    end: Floats<S>,
    /// The optical depth, under the majorant, that is left until the next tentative collision.
    depth_left: Floats<S>,
    /// Tentative collisions per unit of length and of density.
    rate: Floats<S>,
    /// The coefficients over that rate.
    extinction: Vectors<S>,
    scattering: Vectors<S>,
    throughput: Vectors<S>,
    factor: Vectors<S>,
    rng_bits: Ints<S>,
    /// A bit for each lane that has a ray, and for each whose medium glows.
    busy: u64,
    glowing: u64,
}

/// Fills in the outcomes of the flights with some indices, whose media have grids of density.
#[inline(never)]
#[simd]
pub(crate) fn track<S: Simd>(simd: S, flights: &[Flight], indices: &[u32], outcomes: &mut [Outcome]) {
    let Some(grid) = indices.first().and_then(|&first| flights[first as usize].volume.density_grid.as_ref()) else {
        return;
    };
    let mut tracker = Tracker::idle(simd, flights, &grid.voxels);
    let mut pending = indices.iter().map(|&index| index as usize);
    loop {
        for lane in Bits(!tracker.busy & 0xffff) {
            pending.find(|&index| tracker.launch(lane % LANES, index, &mut outcomes[index]));
        }
        if tracker.busy == 0 {
            return;
        }
        tracker.step(simd, outcomes);
    }
}

impl<'a, S: Simd> Tracker<'a, S> {
    #[inline(always)]
    fn idle(simd: S, flights: &'a [Flight<'a>], any_grid: &'a VoxelGrid) -> Self {
        let one = Floats::splat(simd, 1.0);
        let ones = Vectors::grey(one);
        Self {
            flights,
            indices: [0; LANES],
            grids: [any_grid; LANES],
            entry: one,
            origin: ones,
            direction: ones,
            inverse_direction: ones,
            nudge: one,
            t: one,
            end: one,
            depth_left: one,
            rate: one,
            extinction: ones,
            scattering: ones,
            throughput: ones,
            factor: ones,
            rng_bits: Ints::splat(simd, 0),
            busy: 0,
            glowing: 0,
        }
    }

    /// Gives a lane a flight, unless that misses its grid.
    #[inline(always)]
    fn launch(&mut self, lane: usize, index: usize, outcome: &mut Outcome) -> bool {
        let flight = &self.flights[index];
        *outcome = Outcome { factor: Vec3::ONE, ..Outcome::default() };
        let Some(grid) = &flight.volume.density_grid else { return false };
        let Coefficients { sigma_t, sigma_s, emission, .. } = flight.coefficients;
        let origin = grid.to_voxels.transform_point3a(flight.to_file.transform_point3a(flight.origin));
        let direction = grid.to_voxels.transform_vector3a(flight.to_file.transform_vector3a(flight.direction));
        let speed = direction.abs().max_element();
        let direction = direction.abs().max(Vec3A::splat(speed * 1e-12)).copysign(direction);
        let inverse_direction = direction.recip();
        let low = -origin * inverse_direction;
        let high = (grid.voxels.size().as_vec3a() - origin) * inverse_direction;
        let entry = low.min(high).max_element().max(0.0);
        let length = low.max(high).min_element().min(flight.length) - entry;
        if !(length > 0.0 && inverse_direction.is_finite() && origin.is_finite()) {
            return false;
        }

        let glows = emission.max_element() > 0.0;
        let per_voxel = speed / grid.voxels.largest().max(f32::MIN_POSITIVE);
        let least_rate =
            if glows { per_voxel * GLOW_SAMPLES_PER_BRICK / VoxelGrid::BRICK as f32 } else { f32::MIN_POSITIVE };
        let wanted_rate = sigma_t.max_element().max(least_rate);
        self.indices[lane] = index;
        self.grids[lane] = &grid.voxels;
        self.entry[lane] = entry;
        self.origin.set_lane(lane, (origin + direction * entry).into());
        self.direction.set_lane(lane, direction.into());
        self.inverse_direction.set_lane(lane, inverse_direction.into());
        self.nudge[lane] = NUDGE / speed;
        self.t[lane] = 0.0;
        // From far away, the two ends are too coarse to bound the way by themselves.
        self.end[lane] = length.min(grid.voxels.size().max_element() as f32 / speed);
        self.depth_left[lane] = -libm::logf(1.0 - flight.u[0]);
        self.rate[lane] = wanted_rate.min(THICKEST_VOXEL * per_voxel);
        self.extinction.set_lane(lane, sigma_t / wanted_rate);
        self.scattering.set_lane(lane, sigma_s / wanted_rate);
        self.throughput.set_lane(lane, flight.throughput);
        self.factor.set_lane(lane, Vec3::ONE);
        self.rng_bits[lane] = flight.rng_bits;
        self.busy |= 1 << lane;
        self.glowing = self.glowing & !(1 << lane) | u64::from(glows) << lane;
        true
    }

    /// Takes each ray to its next tentative collision, or else to the end of its brick.
    #[inline(always)]
    fn step(&mut self, simd: S, outcomes: &mut [Outcome]) {
        const SIDE: f32 = VoxelGrid::BRICK as f32;
        let inside = self.origin + self.direction * (self.t + self.nudge);
        let mut exit = self.end;
        let mut brick = [self.t; 3];
        for (axis, brick) in brick.iter_mut().enumerate() {
            *brick = (inside.axis(axis) * (1.0 / SIDE)).floor();
            let side = (*brick + only(self.direction.axis(axis).simd_gt(0.0), Floats::splat(simd, 1.0))) * SIDE;
            exit = exit.min((side - self.origin.axis(axis)) * self.inverse_direction.axis(axis));
        }
        exit = exit.max(self.t + self.nudge).min(self.end);
        let brick = Cells::new(Vectors::new(brick[0], brick[1], brick[2]));
        let majorant = Floats::from_fn(simd, |lane| self.grids[lane].majorant(brick.lane(lane)));

        let rate = self.rate * majorant;
        let depth = rate * (exit - self.t);
        let collides = self.depth_left.simd_lt(depth) & Mask::from_bitmask(simd, self.busy);
        self.t = collides.select(self.t + self.depth_left / rate, exit);
        self.depth_left -= depth;
        let mut has_ended = !collides & self.t.simd_ge(self.end);
        if collides.any_true() {
            has_ended |= self.collide(simd, collides, majorant, outcomes);
        }
        for lane in Bits(has_ended.to_bitmask() & self.busy).map(|lane| lane % LANES) {
            outcomes[self.indices[lane]].factor = self.factor.lane(lane);
        }
        self.busy &= !has_ended.to_bitmask();
    }

    /// Decides some tentative collisions. Returns the rays that end there.
    #[inline(always)]
    fn collide(&mut self, simd: S, collides: Mask<S>, majorant: Floats<S>, outcomes: &mut [Outcome]) -> Mask<S> {
        self.rng_bits = collides.select(self.rng_bits + GOLDEN_RATIO_BITS, self.rng_bits);
        let voxel_bits = mix_lanes(self.rng_bits);
        let event_bits = mix_lanes(voxel_bits);
        let u_event = to_uniform(event_bits);
        self.depth_left = collides.select(-ln(1.0 - to_uniform(mix_lanes(event_bits))), self.depth_left);

        // A voxel that is drawn by its weight stands for the blend of eight.
        let shift = Vectors::new(to_uniform(voxel_bits), to_uniform(voxel_bits << 10), to_uniform(voxel_bits << 20));
        let voxel = Cells::new(self.origin + self.direction * self.t + shift - Vectors::splat(simd, Vec3::splat(0.5)));
        let density = Floats::from_fn(simd, |lane| self.grids[lane].value(voxel.lane(lane)));
        let share = (density / majorant.max(f32::MIN_POSITIVE)).min(1.0);
        for lane in Bits((collides & share.simd_gt(0.0)).to_bitmask() & self.glowing).map(|lane| lane % LANES) {
            let flight = &self.flights[self.indices[lane]];
            let tint =
                flight.draw(flight.volume.emission_grid.as_ref(), self.entry[lane] + self.t[lane], event_bits[lane]);
            let rate = self.rate[lane].max(flight.coefficients.sigma_t.max_element());
            outcomes[self.indices[lane]].glow +=
                self.factor.lane(lane) * flight.coefficients.emission * tint * share[lane] / rate;
        }

        let one = Floats::splat(simd, 1.0);
        let scattered = self.scattering * share;
        let passed = Vectors::grey(one) - self.extinction * share;
        let light = self.throughput * self.factor;
        let scattered_light = light.dot(scattered);
        let chance =
            only(scattered_light.simd_gt(0.0), scattered_light / (scattered_light + light.dot(passed).max(0.0)));
        let is_scattered = collides & u_event.simd_lt(chance);
        let factor =
            self.factor * Vectors::select(is_scattered, scattered * (1.0 / chance), passed * (1.0 / (1.0 - chance)));

        let survival = (factor.max_element() * (1.0 / ROULETTE_FACTOR)).min(1.0);
        let survives = is_scattered | (u_event - chance).simd_lt(survival * (1.0 - chance));
        let raised = (factor * is_scattered.select(one, 1.0 / survival)).only(survives);
        self.factor = Vectors::select(collides, raised, self.factor);
        for lane in Bits(is_scattered.to_bitmask()).map(|lane| lane % LANES) {
            let outcome = &mut outcomes[self.indices[lane]];
            outcome.distance = Some(self.entry[lane] + self.t[lane]);
            outcome.density = density[lane];
        }
        is_scattered | (collides & !survives)
    }
}

/// The voxels or bricks that sixteen points lie in.
struct Cells([[u32; LANES]; 3]);

impl Cells {
    #[inline(always)]
    fn new<S: Simd>(points: Vectors<S>) -> Self {
        let mut cells = [[0; LANES]; 3];
        for (axis, cells) in cells.iter_mut().enumerate() {
            *cells = points.axis(axis).max(0.0).to_int::<i32x16<S>>().cast_unsigned().to_array();
        }
        Self(cells)
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> UVec3 {
        UVec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }
}
