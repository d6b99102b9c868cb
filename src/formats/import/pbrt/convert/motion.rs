//! From animated transforms to key frames.

use super::converter::Converter;
use crate::formats::import::pbrt::declaration::AnimatedTransform;
use crate::formats::import::sources::Source;
use crate::formats::import::value::{Table, table};
use glam::{DAffine3, DMat3, DVec3};

impl Converter<'_, '_> {
    /// The times of a transform's start and end, unless it stays as it starts.
    pub(super) fn times_of(&mut self, transform: &AnimatedTransform) -> Option<[f64; 2]> {
        let [start, end] = self.scene.transform_times.unwrap_or([0.0, 1.0]);
        let moves = transform.moves() && start < end;
        self.has_motion |= moves;
        moves.then_some([start, end])
    }

    /// A node that carries another along a transform.
    pub(super) fn moved(&mut self, node: Table, transform: &AnimatedTransform, source: Source) -> Table {
        let Some(times) = self.times_of(transform) else { return node.placed(transform.start) };
        // Key frames take no shear, so that of the start goes to the child.
        let start = without_shear(transform.start);
        let shear = start.inverse() * transform.start;
        let sheared_end = transform.end * shear.inverse();
        let end = without_shear(sheared_end);
        if !shear.is_finite() || !end.inverse().is_finite() {
            self.warn(source, "something that moves to or from a flat transform stays where it starts");
            return node.placed(transform.start);
        }
        if !(end.inverse() * sheared_end).abs_diff_eq(DAffine3::IDENTITY, 1e-3) {
            self.warn(source, "a shear stays as it starts, while the rest of its transform moves");
        }
        let keys = [table! { "time" => times[0], "matrix" => start }, table! { "time" => times[1], "matrix" => end }];
        let has_shear = !shear.abs_diff_eq(DAffine3::IDENTITY, 1e-9);
        table! { "keys" => keys, "children" => [if has_shear { node.placed(shear) } else { node }] }
    }
}

/// Gram and Schmidt's process, without the normalising.
fn without_shear(matrix: DAffine3) -> DAffine3 {
    let DMat3 { x_axis, y_axis, z_axis } = matrix.matrix3;
    let across = |vector: DVec3, axis: DVec3| vector - axis * (vector.dot(axis) / axis.length_squared());
    let y_axis = across(y_axis, x_axis);
    let z_axis = across(across(z_axis, x_axis), y_axis);
    DAffine3 { matrix3: DMat3::from_cols(x_axis, y_axis, z_axis), ..matrix }
}
