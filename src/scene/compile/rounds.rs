//! Copies spheres and curves into a group's space.

use crate::accel::{Round, RoundKind};
use crate::math::parallel;
use crate::scene::description::exact::{CurveStyle, ExactShape};
use glam::{DAffine3, DMat3, DQuat, Quat, Vec4};

/// A matrix that stretches one way more than another by less than this share is as round as `f32` can tell.
const ROUND_ENOUGH: f64 = 1e-7;
const ROUNDS_PER_TASK: usize = 1 << 14;

/// A transform that keeps spheres round.
pub(super) struct Similarity {
    transform: DAffine3,
    scale: f64,
    is_mirrored: bool,
    undo_rotation: Quat,
}

impl Similarity {
    pub const IDENTITY: Self =
        Self { transform: DAffine3::IDENTITY, scale: 1.0, is_mirrored: false, undo_rotation: Quat::IDENTITY };

    /// `None` for a transform that squashes.
    pub fn of(transform: &DAffine3) -> Option<Self> {
        let scale = transform.matrix3.x_axis.length();
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let undo = transform.matrix3.transpose() / if is_mirrored { -scale } else { scale };
        let is_round = (undo * undo.transpose()).abs_diff_eq(DMat3::IDENTITY, 2.0 * ROUND_ENOUGH);
        is_round.then(|| Self {
            transform: *transform,
            scale,
            is_mirrored,
            undo_rotation: DQuat::from_mat3(&undo).as_quat(),
        })
    }

    /// Appends a shape's spheres or segments.
    pub fn copy(&self, shape: &ExactShape, path: u64, rounds: &mut Vec<Round>) {
        let kind = match shape.style() {
            None if self.is_mirrored => RoundKind::MirroredSphere,
            None => RoundKind::Sphere,
            Some(CurveStyle::Tube) => RoundKind::Tube,
            Some(CurveStyle::Ribbon) => RoundKind::Ribbon,
        };
        let moved = |end: Vec4| {
            let center = self.transform.transform_point3(end.truncate().as_dvec3());
            center.extend(f64::from(end.w) * self.scale).as_vec4()
        };
        let round = |index: usize| {
            let next = shape.continues(index + 1).then(|| moved(shape.ends(index + 1)[1]));
            let [start, end] = shape.ends(index);
            Round::new(kind, [moved(start), moved(end)], self.undo_rotation, index as u32, path)
                .joined(shape.continues(index), next)
        };
        if shape.len() <= ROUNDS_PER_TASK {
            rounds.extend((0..shape.len()).map(round));
        } else if rounds.is_empty() {
            *rounds = parallel::map(shape.len(), ROUNDS_PER_TASK, round);
        } else {
            rounds.append(&mut parallel::map(shape.len(), ROUNDS_PER_TASK, round));
        }
    }
}
