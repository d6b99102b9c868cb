//! Moving a simplified surface's vertices along their normals, so that the original's lie as close to it as can be.
//!
//! Quadrics measure the error at the new vertices only, while the worst of it is between them. This pass measures
//! it everywhere, and lowers the sum of its sixth powers, which is close to lowering the largest.

use super::interpolation::FacePoint;
use crate::math::{area_vector, parallel};
use crate::mesh::{FaceId, HalfEdgeMesh, VertexId};
use glam::{DVec3, Vec3};

const ITERATIONS: usize = 12;
/// The share of each iteration's least-squares step that is taken. Sixth powers start to swing above 0.4.
const RELAXATION: f64 = 0.35;
/// The share of the solution that is applied. The error has a sharp peak at each vertex, which samples mostly miss.
const DAMPING: f64 = 0.6;
/// The most faces that are crossed in search of the one under a point.
const MOST_STEPS: usize = 12;
/// A sample is over a face if no barycentric coordinate is below this.
const LEAST_WEIGHT: f32 = -0.25;
/// A sample is from another sheet of the surface unless the cosine between its normal and the face's is above this.
const LEAST_NORMAL_COSINE: f32 = 0.3;
const SAMPLES_PER_TASK: usize = 1 << 12;

/// A vertex of the original surface.
pub(super) struct OriginalVertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// A vertex of the simplified surface that is near it.
    pub near: VertexId,
}

/// How far a sample is above the surface, in units of the greatest distance, and how that depends on the unknowns.
#[derive(Clone, Copy)]
struct Residual {
    height: f32,
    terms: [Term; 3],
}

/// By how much raising one corner of the face below a sample lowers its height.
#[derive(Clone, Copy)]
struct Term {
    unknown: u32,
    coefficient: f32,
}

/// The offsets that are solved for: one for each vertex that may move, and a last one for all that stay.
/// They are numbered without gaps, since the iterations are bound by memory.
struct Unknowns {
    of_vertex: Vec<u32>,
    /// The direction of each, which is zero for the last.
    normals: Vec<DVec3>,
}

impl HalfEdgeMesh {
    /// A better place for each of the `free` vertices. Samples further off than `most_distance` are outliers.
    pub(super) fn fitted_positions(
        &self,
        free: &[VertexId],
        samples: &[OriginalVertex],
        most_distance: f64,
    ) -> Vec<Vec3> {
        let unknowns = self.unknowns(free);
        let residuals_by_task = parallel::map_ranges(samples.len(), SAMPLES_PER_TASK, |range| {
            let residuals = samples[range].iter().filter_map(|sample| self.residual(sample, &unknowns, most_distance));
            residuals.collect::<Vec<_>>()
        });
        let offsets = solve(&residuals_by_task, unknowns.normals.len());
        let mut positions = Vec::with_capacity(free.len());
        for (unknown, &vertex) in free.iter().enumerate() {
            let shift = unknowns.normals[unknown] * (DAMPING * offsets[unknown] * most_distance);
            positions.push(self.position(vertex) + shift.as_vec3());
        }
        positions
    }

    fn unknowns(&self, free: &[VertexId]) -> Unknowns {
        let mut of_vertex = vec![free.len() as u32; self.positions.len()];
        let mut normals = Vec::with_capacity(free.len() + 1);
        for (unknown, &vertex) in free.iter().enumerate() {
            of_vertex[vertex] = unknown as u32;
            let area_weighted: DVec3 = self.outgoing(vertex).map(|corner| area_vector(&self.triangle(corner))).sum();
            normals.push(area_weighted.normalize_or_zero());
        }
        normals.push(DVec3::ZERO);
        Unknowns { of_vertex, normals }
    }

    fn residual(&self, sample: &OriginalVertex, unknowns: &Unknowns, most_distance: f64) -> Option<Residual> {
        let foot = self.locate(sample)?;
        let triangle = self.triangle(foot.corner);
        let face_normal = area_vector(&triangle).normalize_or_zero();
        let height = (face_normal.dot(sample.position.as_dvec3() - triangle[0]) / most_distance) as f32;
        let terms = foot.corner.face().sides().map(|corner| {
            let unknown = unknowns.of_vertex[self.tail(corner)];
            let cosine = unknowns.normals[unknown as usize].dot(face_normal) as f32;
            Term { unknown, coefficient: foot.barycentrics[corner.place()] * cosine }
        });
        let is_inlier = height.abs() < 1.0 && face_normal.as_vec3().dot(sample.normal) > LEAST_NORMAL_COSINE;
        is_inlier.then_some(Residual { height, terms })
    }

    /// Walks towards a sample, and returns its foot on the face that it is over, from that face's first corner.
    fn locate(&self, sample: &OriginalVertex) -> Option<FacePoint> {
        let mut face = self.vertex_half_edges[sample.near].face();
        let mut previous = FaceId::NONE;
        for _ in 0..MOST_STEPS {
            let foot = self.project_onto_face(face.sides()[0], sample.position.as_dvec3());
            let furthest_corner = face.sides()[foot.barycentrics.min_position()];
            match self.twin(furthest_corner.next()) {
                // Over a ridge a point is beyond both faces, so the walk never turns back.
                Some(exit) if foot.least_weight() < 0.0 && exit.face() != previous => {
                    previous = face;
                    face = exit.face();
                }
                _ if foot.least_weight() > LEAST_WEIGHT => return Some(foot),
                _ => return None,
            }
        }
        None
    }
}

/// The weighted mean of the corrections that one unknown's residuals ask for.
struct Correction {
    sum: f64,
    weight: f64,
}

/// The weight under which least squares lower the sum of sixth powers.
fn weight_of(error: f64) -> f64 {
    (error * error) * (error * error)
}

/// How far to raise each vertex, by iteratively reweighted least squares.
fn solve(residuals_by_task: &[Vec<Residual>], unknowns: usize) -> Vec<f64> {
    let mut offsets = vec![0.0; unknowns];
    for _ in 0..ITERATIONS {
        // Each vertex is also held to where it was, for want of samples right at it.
        let hold_in_place = |&offset: &f64| Correction { sum: -offset * weight_of(offset), weight: weight_of(offset) };
        let mut corrections: Vec<_> = offsets.iter().map(hold_in_place).collect();
        for residuals in residuals_by_task {
            for residual in residuals {
                residual.add_to(&mut corrections, &offsets);
            }
        }
        for (offset, correction) in offsets.iter_mut().zip(corrections) {
            if correction.weight > 0.0 {
                *offset += RELAXATION * correction.sum / correction.weight;
            }
        }
    }
    offsets
}

impl Residual {
    #[inline]
    fn add_to(&self, corrections: &mut [Correction], offsets: &[f64]) {
        let mut error = f64::from(self.height);
        for term in self.terms {
            error -= f64::from(term.coefficient) * offsets[term.unknown as usize];
        }
        let weight = weight_of(error);
        for term in self.terms {
            let coefficient = f64::from(term.coefficient);
            let correction = &mut corrections[term.unknown as usize];
            correction.sum += weight * coefficient * error;
            correction.weight += weight * coefficient.abs();
        }
    }
}
