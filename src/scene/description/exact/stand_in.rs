//! Triangles that stand in for spheres and curves.

use super::polylines::Polylines;
use super::rows::{CurveFrame, MeshSize, add_rung, add_vertex, direction, join_rows};
use crate::mesh::Mesh;
use crate::scene::description::shapes::Shape;
use glam::{Vec2, Vec4, vec2};
use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, TAU};
use std::ops::Range;

/// Shapes get coarser to stay under this many triangles, until they are octahedra and three-sided tubes.
const BUDGET: u64 = 1_000_000;
const MOST_SIDES: u64 = 24;
/// A tube that turns more sharply would be pinched, so it ends there and another starts.
const CORNER_COSINE: f32 = FRAC_1_SQRT_2;

/// Faces around each of some spheres.
fn sphere_segments(count: usize) -> u64 {
    let affordable = (BUDGET / count.max(1) as u64).isqrt();
    affordable.clamp(4, Shape::SEGMENTS.into()) / 2 * 2
}

pub(super) fn size_of_spheres(count: usize) -> MeshSize {
    let segments = sphere_segments(count);
    let count = count as u64;
    MeshSize { vertices: count * (segments + 1) * (segments / 2 + 1), triangles: count * segments * (segments - 2) }
}

pub(super) fn spheres(points: &[Vec4], colors: &[Vec4]) -> Mesh {
    let unit = Shape::Sphere { radius: 1.0 }.mesh(sphere_segments(points.len()) as u32).unwrap_or_default();
    let mut mesh = size_of_spheres(points.len()).reserved();
    for (index, point) in points.iter().enumerate().filter(|(_, point)| point.w > 0.0) {
        let first = mesh.positions.len() as u32;
        mesh.positions.extend(unit.positions.iter().map(|&position| point.truncate() + position * point.w));
        mesh.normals.extend_from_slice(&unit.normals);
        mesh.uvs.extend_from_slice(&unit.uvs);
        if let Some(&color) = colors.get(index) {
            mesh.colors.resize(mesh.positions.len(), color);
        }
        mesh.triangles.extend(unit.triangles.iter().map(|triangle| triangle.map(|vertex| first + vertex)));
    }
    mesh
}

/// The points of each chain. One also ends where the cosine of its turn is under `least_cosine`.
fn chains(lines: &Polylines, least_cosine: f32) -> impl Iterator<Item = Range<usize>> {
    let heading = |first: u32| direction(lines.points[first as usize], lines.points[first as usize + 1]);
    let are_joined = move |&a: &u32, &b: &u32| a + 1 == b && heading(a).dot(heading(b)) >= least_cosine;
    lines.segments.chunk_by(are_joined).map(|run| run[0] as usize..run[0] as usize + run.len() + 1)
}

pub(super) fn size_of_ribbons(lines: &Polylines) -> MeshSize {
    MeshSize { vertices: 2 * lines.points.len() as u64, triangles: 2 * lines.segments.len() as u64 }
}

pub(super) fn ribbons(lines: &Polylines) -> Mesh {
    let mut mesh = size_of_ribbons(lines).reserved();
    for chain in chains(lines, f32::NEG_INFINITY) {
        let first = mesh.positions.len();
        let points = &lines.points[chain.clone()];
        let mut frame = CurveFrame::first(points);
        for (index, &u) in lines.along[chain].iter().enumerate() {
            frame = frame.moved_to(points, index);
            add_rung(&mut mesh, points[index], frame, u);
        }
        join_rows(&mut mesh, first, 2);
    }
    mesh
}

/// How finely some tubes are made.
struct TubePlan {
    sides: u64,
    segments: u64,
    chains: u64,
}

impl TubePlan {
    fn of(lines: &Polylines) -> Self {
        let chains = chains(lines, CORNER_COSINE).count() as u64;
        let mut plan = Self { sides: MOST_SIDES, segments: lines.segments.len() as u64, chains };
        while plan.sides > 3 && plan.size().triangles > BUDGET {
            plan.sides -= 1;
        }
        plan
    }

    /// The rings that round off each end, with its tip.
    fn cap_rings(&self) -> u64 {
        (self.sides / 4).max(1)
    }

    fn size(&self) -> MeshSize {
        let rings = self.segments + self.chains * (2 * self.cap_rings() + 1);
        // The two bands at the tips have half as many triangles as the others.
        MeshSize { vertices: rings * (self.sides + 1), triangles: 2 * self.sides * (rings - 2 * self.chains) }
    }
}

pub(super) fn size_of_tubes(lines: &Polylines) -> MeshSize {
    TubePlan::of(lines).size()
}

pub(super) fn tubes(lines: &Polylines) -> Mesh {
    let plan = TubePlan::of(lines);
    let on_circle = |angle: f32| vec2(libm::cosf(angle), libm::sinf(angle));
    let share = |step: u64, steps: u64| step as f32 / steps as f32;
    let circle = (0..=plan.sides).map(|side| on_circle(TAU * share(side % plan.sides, plan.sides))).collect();
    let latitudes = (1..plan.cap_rings()).map(|ring| on_circle(FRAC_PI_2 * share(ring, plan.cap_rings())));
    let mut builder = TubeBuilder { mesh: plan.size().reserved(), circle, cap: latitudes.chain([Vec2::Y]).collect() };
    for chain in chains(lines, CORNER_COSINE) {
        builder.add_tube(&lines.points[chain.clone()], &lines.along[chain]);
    }
    builder.mesh
}

struct TubeBuilder {
    mesh: Mesh,
    /// Cosines and sines once around. The last equals the first.
    circle: Vec<Vec2>,
    /// Cosines and sines of the latitudes of an end's rings, out to its tip.
    cap: Vec<Vec2>,
}

impl TubeBuilder {
    fn add_tube(&mut self, points: &[Vec4], along: &[f32]) {
        let first = self.mesh.positions.len();
        let last = points.len() - 1;
        let mut frame = CurveFrame::first(points);
        for ring in (0..self.cap.len()).rev() {
            let latitude = self.cap[ring] * vec2(1.0, -1.0);
            self.add_ring(points[0], frame, along[0], latitude, latitude);
        }
        for index in 0..=last {
            frame = frame.moved_to(points, index);
            let change = points[(index + 1).min(last)] - points[index.saturating_sub(1)];
            let taper = vec2(change.truncate().length(), -change.w).normalize_or(Vec2::X);
            self.add_ring(points[index], frame, along[index], Vec2::X, taper);
        }
        for ring in 0..self.cap.len() {
            self.add_ring(points[last], frame, along[last], self.cap[ring], self.cap[ring]);
        }
        join_rows(&mut self.mesh, first, self.circle.len());
    }

    /// `place` and `normal` are unit vectors, with `x` away from the curve and `y` along it.
    fn add_ring(&mut self, point: Vec4, frame: CurveFrame, u: f32, place: Vec2, normal: Vec2) {
        let sides = self.circle.len() - 1;
        for (side, around) in self.circle.iter().enumerate() {
            let outwards = frame.normal() * around.x + frame.side * around.y;
            let revolved = |vector: Vec2| outwards * vector.x + frame.tangent * vector.y;
            let position = point.truncate() + revolved(place) * point.w;
            add_vertex(&mut self.mesh, position, revolved(normal), vec2(u, side as f32 / sides as f32));
        }
    }
}
